import { gzipSync } from 'node:zlib';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { gate } from '../../support/gate.ts';
import { callWith, KEY, rig, service, textOf, WORKSPACE } from './rig.ts';

const BODY = `{"note":"${KEY}"},`.repeat(30_000);

test.each([
  ['with its length', (response) => response.end(BODY)],
  ['in chunks', (response) => response.write(BODY, () => response.end())],
  ['compressed', (response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(BODY))],
  ['before a hang-up', (response) => response.setHeader('connection', 'close').end(BODY)],
])('an owner’s large answers that come %s take turns, whole and scrubbed, while small ones pass', async (_, send) => {
  const api = await service((response, { url }) => (url === '/small' ? response.end('ok') : send(response)));
  const { egress, connect } = await rig({ allowPrivate: [api.host], limits: { ...DEFAULT_LIMITS, answer_bytes: 1_500_000 } });
  const credential = await connect({ hosts: [api.host] });
  const call = (path: string, admit) =>
    egress.call(
      { workspace: WORKSPACE, credential, effect: 'read', request: { method: 'GET', url: api.url + path, headers: {} } },
      admit,
    );
  const [room, asked] = [gate(), gate()];
  let offered = 0;
  const admit = () => {
    offered++;
    asked.open();
    return room.opened;
  };
  const large = Array.from({ length: 4 }, () => call('/large', admit));
  await asked.opened;
  for (let count = 0; count < 20; count++) expect(textOf(await call('/small', admit))).toBe('ok');
  expect(offered).toBe(1);
  room.open();
  for (const answer of await Promise.all(large)) expect(textOf(answer) === BODY.replaceAll(KEY, '{{acme.api_key}}')).toBe(true);
});

test('documents that stall on many hosts take no room from an owner’s calls', async () => {
  const stalling = await Promise.all(Array.from({ length: 6 }, () => service((response) => response.write(BODY))));
  const api = await service((response) => response.end(BODY));
  const { egress, connect } = await rig({ allowPrivate: [api, ...stalling].map(({ host }) => host) });
  const credential = await connect({ hosts: [api.host] });
  let ended = 0;
  const fetches = stalling.map(({ url }) => egress.fetch(url).catch(() => ended++));
  // Each call takes as long as a document's start does.
  for (let count = 0; count < 3; count++) expect((await callWith(egress, credential, api.url)).status).toBe(200);
  expect(ended).toBe(0);
  await Promise.all([...stalling.map(({ close }) => close()), ...fetches]);
});
