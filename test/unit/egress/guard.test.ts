// Nothing in this file opens a socket: the guard is a pure classifier and a look-up over a stub resolver.
import { isIP } from 'node:net';
import { classifyAddress } from '../../../egress/guard/address.ts';
import { Guard } from '../../../egress/guard/guard.ts';

const ONES = 'ffff:ffff:ffff:ffff:ffff:ffff:ffff';

describe('the classifier', () => {
  test.each([
    // just below, first, last, just above
    ['private', '9.255.255.255', '10.0.0.0', '10.255.255.255', '11.0.0.0'],
    ['private', '100.63.255.255', '100.64.0.0', '100.127.255.255', '100.128.0.0'],
    ['loopback', '126.255.255.255', '127.0.0.0', '127.255.255.255', '128.0.0.0'],
    ['link-local', '169.253.255.255', '169.254.0.0', '169.254.255.255', '169.255.0.0'],
    ['private', '172.15.255.255', '172.16.0.0', '172.31.255.255', '172.32.0.0'],
    ['private', '192.167.255.255', '192.168.0.0', '192.168.255.255', '192.169.0.0'],
    ['reserved', '191.255.255.255', '192.0.0.0', '192.0.0.255', '192.0.1.0'],
    ['reserved', '192.0.1.255', '192.0.2.0', '192.0.2.255', '192.0.3.0'],
    ['reserved', '198.17.255.255', '198.18.0.0', '198.19.255.255', '198.20.0.0'],
    ['reserved', '198.51.99.255', '198.51.100.0', '198.51.100.255', '198.51.101.0'],
    ['reserved', '203.0.112.255', '203.0.113.0', '203.0.113.255', '203.0.114.0'],
    ['metadata', '168.63.129.15', '168.63.129.16', '168.63.129.16', '168.63.129.17'],
  ])('%s between %s and the like, also inside IPv6', (verdict, ...addresses) => {
    for (const prefix of ['', '::ffff:', '64:ff9b::']) {
      expect(addresses.map((address) => classifyAddress(prefix + address))).toEqual(['public', verdict, verdict, 'public']);
    }
  });

  test.each(
    Object.entries({
      public: ['1.0.0.0', '223.255.255.255', '2000::', '2001:200::', '2001:db7::1', '2001:db9::', '2003::', '2606:4700::1111'],
      loopback: ['::1', '0:0:0:0:0:0:0:1', '::ffff:7f00:1', '::FFFF:7F00:1'],
      private: ['fc00::', `fdff:${ONES}`, 'fec0::1'],
      'link-local': ['fe80::', `febf:${ONES}`, 'fe80::1%eth0', '169.254.169.253'],
      metadata: ['169.254.169.254', '169.254.170.2', '100.100.100.200', '192.0.0.192', 'fd00:ec2:0::254', '::ffff:a9fe:a9fe'],
      reserved: [
        ...['0.0.0.0', '0.255.255.255', '224.0.0.0', '239.255.255.255', '240.0.0.0', '255.255.255.255', '::', '::2', '::7f00:1'],
        ...['2002:7f00:1::', '2001::1', '2001:db8::1', '64:ff9b:1::a00:1', '::ffff:0:a00:1', `1fff:${ONES}`, '4000::', 'ff02::1'],
        ...[`fbff:${ONES}`, 'fe00::'],
      ],
      malformed: ['', 'localhost', '127.1', '0177.0.0.1', '0x7f.0.0.1', '2130706433', '1.2.3.256', '1.2.3.4 ', '[::1]'],
    }),
  )('%s', (verdict, addresses) => {
    expect(addresses.map((address) => [address, classifyAddress(address)])).toEqual(
      addresses.map((address) => [address, verdict]),
    );
  });
});

describe('a URL', () => {
  const guard = new Guard(['10.0.0.5:3000', 'Git.Lan:80', '[0:0::1]:8443'], async () => []);

  test.each([
    ['https://127.1', 'loopback'],
    ['https://0177.0.0.1', 'loopback'],
    ['https://0x7f000001', 'loopback'],
    ['https://2130706433', 'loopback'],
    ['https://127.0.0.1.', 'loopback'],
    ['https://%31%32%37.0.0.1', 'loopback'],
    ['https://①②⑦.0.0.1', 'loopback'],
    ['https://[::ffff:127.0.0.1]', 'loopback'],
    ['https://[::1]', 'loopback'],
    ['https://0', 'reserved'],
    ['http://169.254.169.254', 'metadata'],
    ['https://10.0.0.5:3001', 'list 10.0.0.5:3001 under egress.allow_private'],
    ['http://api.acme.example', 'plain http'],
    ['http://git.lan:81', 'plain http'],
    ['file:///notes', 'Only https'],
    ['ftp://10.0.0.5:3000', 'Only https'],
    ['https://ada:pw@api.acme.example', 'user name or password'],
  ])('%s is refused: %s', (url, words) => {
    expect(() => guard.admit(new URL(url))).toThrow(words);
  });

  test.each(['https://api.acme.example', 'https://11.0.0.0', 'http://10.0.0.5:3000', 'http://git.lan', 'https://[::1]:8443'])(
    '%s is admitted',
    (url) => expect(() => guard.admit(new URL(url))).not.toThrow(),
  );

  test.each(['git.lan', 'http://git.lan:80', '10.0.0.0/8'])('allow_private cannot list %s', (entry) => {
    expect(() => new Guard([entry], async () => [])).toThrow('not a host and a port');
  });
});

describe("the socket's look-up", () => {
  function lookUp(listed: string[], ...answers: string[][]) {
    const guard = new Guard(listed, async () => answers.shift()!.map((address) => ({ address, family: isIP(address) })));
    const lookup = guard.socketLookup(new URL('https://api.acme.example'));
    return (all = true) =>
      new Promise((resolve) =>
        lookup('api.acme.example', { all }, (error, found) =>
          resolve(error?.code ?? (typeof found === 'string' ? found : found.map(({ address }) => address))),
        ),
      );
  }

  test('a name that turns private is refused at the next dial, and each dial asks once', async () => {
    const dial = lookUp([], ['11.0.0.1'], ['10.0.0.1'], ['11.0.0.2']);
    expect([await dial(), await dial(), await dial(false)]).toEqual([['11.0.0.1'], 'host_refused', '11.0.0.2']);
  });

  test('of mixed addresses the socket is given only the public ones', async () => {
    expect(await lookUp([], ['127.0.0.1', '11.0.0.1', '::1', '2003::1', '0x7f.1'])()).toEqual(['11.0.0.1', '2003::1']);
    expect(await lookUp([], ['127.0.0.1', '11.0.0.1'])(false)).toBe('11.0.0.1');
  });

  test('a listed address counts on its own port only', async () => {
    expect(await lookUp(['10.0.0.5:443', '[fc00::5]:443'], ['10.0.0.5', '10.0.0.6', 'fc00::5'])()).toEqual([
      '10.0.0.5',
      'fc00::5',
    ]);
    expect(await lookUp(['10.0.0.5:3000'], ['10.0.0.5'])()).toBe('host_refused');
  });

  test('a listed name may be private, but may not lead to metadata', async () => {
    const dial = lookUp(['api.acme.example:443'], ['10.0.0.5'], ['169.254.169.254']);
    expect([await dial(), await dial()]).toEqual([['10.0.0.5'], 'host_refused']);
  });

  test('a name with no address is not found', async () => {
    expect(await lookUp([], [])()).toBe('ENOTFOUND');
  });
});
