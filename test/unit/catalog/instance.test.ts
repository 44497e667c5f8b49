import { checkPlainFields, hostsOf } from '../../../catalog/spec/fields.ts';
import { specAt, withOverride } from '../../../catalog/spec/instance.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';

const fields = { server: { label: 'Server', instance: true }, further: { label: 'Further host', optional: true } };
const operations = { openapi: '3.0.3', paths: { '/': { get: { operationId: 'root' } } } };
const read = (more = {}) =>
  readSpec(JSON.stringify({ label: 'Dav', fields, hosts: ['{further}'], operations, ...more }), {
    limits: DEFAULT_LIMITS,
    appDomains: [],
  });

test.each([
  ['dav.example.org', 'https://dav.example.org'],
  [' HTTPS://Dav.Example.org:443/ ', 'https://dav.example.org'],
  ['dav.example.org:8443/remote.php//dav/?x=1#y', 'https://dav.example.org:8443/remote.php/dav'],
  ['http://dav.example.org:5232', 'http://dav.example.org:5232'],
  ['bücher.example/a/../{b}', 'https://xn--bcher-kva.example/%7Bb%7D'],
])('%s is the instance %s', (server, stored) => {
  const account = checkPlainFields(read(), { server });
  expect(account).toEqual({ server: stored });
  expect(toolsetOf(read(), DEFAULT_LIMITS).request('root', {}, account).url).toBe(`${stored}/`);
});

test.each([
  [{ server: '' }, 'Server is needed'],
  [{ server: 'my server' }, 'must be a web address'],
  [{ server: 'ftp://dav.example.org' }, 'must be a web address'],
  [{ server: '*.example.org' }, 'must be a web address'],
  [{ server: '{further}' }, 'must be a web address'],
  [{ server: 'ada:secret@dav.example.org' }, 'no user name or password'],
  [{ server: 'x.apps.example' }, 'agent-written code'],
  [{ server: 'dav.example.org', further: '*.example.org' }, 'must be a host name'],
])('%j is refused', (typed, reason) => {
  expect(() => checkPlainFields(read(), typed, ['apps.example'])).toThrow(reason);
});

test('the secret goes to the instance and a further host that was typed, and not to the vendor', () => {
  const spec = read({ hosts: ['vendor.example', '{further}'], base_url: 'https://vendor.example/api' });
  expect(hostsOf(spec, { server: 'https://a.example', further: 'b.example' })).toEqual(['a.example', 'b.example']);
  expect(hostsOf(spec, {})).toEqual(['vendor.example']);
});

test('the operator’s own addresses do not hold at an owner’s instance', () => {
  const oauth = { authorize_url: '/authorize', token_url: '/token' };
  const written = read({ hosts: ['vendor.example'], base_url: 'https://vendor.example/api', oauth });
  const spec = withOverride(written, { base_url: 'https://op.example/sub', token_url: 'https://inner.example/token' });
  const moved = specAt(spec, { server: 'https://a.example/x' });
  expect(moved).toMatchObject({ base_url: 'https://a.example/x/api', oauth: { token_url: 'https://a.example/x/token' } });
});
