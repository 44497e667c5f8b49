import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { EgressClient } from '../../../egress/client.ts';
import { afterTest, folder, refusal, refused, rig, service, textOf, until } from './rig.ts';

function clientOf(...address: ConstructorParameters<typeof EgressClient>) {
  const client = new EgressClient(...address);
  afterTest(() => client.close());
  return client;
}

test('over HTTP it serves those who hold the token and nobody else', async () => {
  const token = 'a-token-of-some-length';
  const api = await service();
  const { running, connect, call } = await rig({ listen: { host: '127.0.0.1', port: 0, token }, allowPrivate: [api.host] });
  expect(textOf(await call(await connect({ hosts: [api.host] }), api.url))).toBe('ok');

  const { url } = running.address as { url: string };
  expect(await refusal(clientOf({ url, token: `${token}x` }).fetch(api.url))).toEqual(refused('unreachable', 'egress.token'));
  expect((await fetch(`${url}/v1/fetch`, { method: 'POST', body: JSON.stringify({ url: api.url }) })).status).toBe(401);
  expect(api.seen).toHaveLength(1);

  const post = async (path: string, body: string) =>
    (await fetch(url + path, { method: 'POST', body, headers: { authorization: `Bearer ${token}` } })).json();
  expect(await post('/v1/call', '{"a')).toMatchObject({ error: 'invalid', detail: 'The order is not JSON.' });
  expect(await post('/v1/close', '{}')).toMatchObject({ error: 'invalid', detail: expect.stringContaining('no such order') });
});

test('it does not listen on a port without a token', async () => {
  expect(await refusal(rig({ listen: { host: '127.0.0.1', port: 0, token: '' } }))).toEqual(refused('invalid', 'egress.token'));
});

test('its socket is private, and a second egress does not take it', async () => {
  const { egress, settings } = await rig();
  expect(statSync((settings.listen as { socket: string }).socket).mode & 0o777).toBe(0o600);
  expect(await refusal(rig(settings))).toEqual(refused('taken', 'Another egress'));
  await egress.ping();
});

test('a file in the place of the socket is kept, and a path too long for one is refused', async () => {
  const socket = join(folder(), 'notes');
  writeFileSync(socket, 'mine');
  expect((await refusal(rig({ listen: { socket } }))).code).toBe('taken');
  expect(readFileSync(socket, 'utf8')).toBe('mine');
  expect(await refusal(rig({ listen: { socket: socket + 'x'.repeat(100) } }))).toEqual(refused('invalid', 'shorter'));
});

test('a stop lets the call under way finish, and later orders are unreachable', async () => {
  let finish: (() => void) | undefined;
  const api = await service((response) => {
    finish = () => response.end('late');
  });
  const { egress, running } = await rig({ allowPrivate: [api.host] });
  const answer = egress.fetch(api.url);
  await until(() => finish);
  const stopping = running.stop();
  finish!();
  expect(textOf(await answer)).toBe('late');
  await stopping;
  expect((await refusal(egress.ping())).code).toBe('unreachable');
});

test.each<[string, Parameters<typeof service>[0], number?]>([
  ['a web page', (response) => response.end('<html>Welcome</html>')],
  ["a reverse proxy's 502", (response) => response.writeHead(502).end()],
  ['silence', () => {}, 1000],
])('%s in place of the egress is no_answer', async (_, answer, patience = undefined) => {
  const { url, seen } = await service(answer);
  expect((await refusal(clientOf({ url: `${url}/egress/`, token: 't' }, patience).publicKey('a'))).code).toBe('no_answer');
  expect(seen[0].url).toBe('/egress/v1/publicKey');
});

test('the client brings in no code that opens a secret', async () => {
  const { metafile } = await build({
    entryPoints: ['egress/client.ts'],
    bundle: true,
    packages: 'external',
    write: false,
    metafile: true,
  });
  const ours = Object.keys(metafile.inputs).filter((path) => path.startsWith('egress/'));
  expect(ours.sort()).toEqual(['egress/client.ts', 'egress/guard/round-trip.ts', 'egress/protocol.ts', 'egress/wire.ts']);
});
