import { digest } from '../../../core/ids.ts';
import type { World } from '../../support/world.ts';
import { get, serveNewco } from '../own-specs.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

const binary = { type: 'string', format: 'binary' };
const post = (operationId: string, type: string, schema: object) => ({
  post: { operationId, requestBody: { content: { [type]: { schema } } }, responses: { 200: {} } },
});
const paths = {
  '/scan': get('getScan', 'Get the scan'),
  '/raw': post('raw', 'image/png', binary),
  '/form': post('form', 'multipart/form-data', { type: 'object', properties: { scan: binary, note: { type: 'object' } } }),
  '/json': post('json', 'application/json', { type: 'object' }),
};
const bytes = Buffer.alloc(100_000, 'ff00d8', 'hex');
const file = { base64: bytes.toString('base64'), filename: 'scan.png' };

let world: World;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent] = [each, hand];
});

beforeEach(async () => {
  const { url } = await agent.calls('connection_ask', { spec: serveNewco(world, { paths }).spec() });
  await world.ada.signsIn('newco', { token: url.split('/').at(-1), levels: { reads: 'allow', writes: 'ask' } });
  const served = world.service.intercept!;
  const scan = { json: { base64: file.base64 } };
  world.service.intercept = (seen) => served(seen) ?? (seen.method === 'GET' ? scan : { json: {} });
});

const posts = async (action: string, body: object) =>
  JSON.stringify(await agent.calls('composio_exec', { toolkit: 'newco', action, arguments: { body } }));

test.each([
  ['raw', file],
  ['form', { scan: file }],
])('a binary file in a %s body is approved by its name, size and digest', async (action, body) => {
  expect(await posts(action, body)).toContain('approval_pending');
  expect(world.ada.dm.last.content.body).toContain(`a binary file of 98 KB, with sha256 ${digest(bytes)}`);
  expect(world.ada.dm.last.content.body).toContain('scan.png');
  expect(world.service.writes()).toEqual([]);
  await world.ada.says('yes');
  expect(world.service.writes()).toHaveLength(1);
});

test.each([
  ['a text file', 'raw', { base64: Buffer.from('word '.repeat(9000)).toString('base64') }],
  ['a field of JSON', 'json', file],
  ['a field beside a file', 'form', { scan: file, note: { base64: 'word '.repeat(9000) } }],
])('%s must still be shown whole', async (_, action, body) => {
  expect(await posts(action, body)).toContain('card can show whole');
});

test.each([
  ['composio_exec', { toolkit: 'newco', action: 'get_scan' }],
  ['station_call', { tool: 'newco_get_scan' }],
])('%s gives a file whole or not at all', async (tool, given) => {
  expect(await agent.calls(tool, given)).toEqual({ 'base64…': '133336 characters' });
  expect(await agent.calls(tool, { ...given, max_characters: 200_000 })).toEqual({ base64: file.base64 });
});
