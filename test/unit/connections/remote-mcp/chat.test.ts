import { appAt } from '../../../../connections/remote-mcp/typed-address.ts';
import { refusal, refused } from '../../egress/rig.ts';
import { everything, rig } from './rig.ts';

test('a name comes from the host unless one is given, and never takes an app of the catalog', async () => {
  const { world, caller } = await rig({ config: { app_domains: ['apps.test'] } });
  const at = (text: string) => appAt(world.connections, world.store.db, caller.workspace, text);
  for (const [typed, name] of [
    ['https://mcp.example.org/mcp', 'example'],
    ['<HTTPS://Example.org/mcp>.', 'example'],
    ['https://mcp.acme.test/v1/mcp', 'acme-mcp'],
    ['https://mcp.composio.test/mcp', 'mcp'],
    ['https://mcp.example.org/mcp as Work Tracker', 'work-tracker'],
  ])
    expect([typed, (await at(typed)).name]).toEqual([typed, name]);
  expect(await refusal(at('https://mcp.example.org/mcp acme'))).toEqual(refused('taken'));
  expect(await refusal(at('https://mine.apps.test/mcp'))).toEqual(refused('app_host'));
  expect(await refusal(at('https://'))).toEqual(refused('invalid', 'does not read'));
});

test.each([
  'https://mcp.example.org/mcp?k=hunter2',
  'https://ada:hunter2@mcp.example.org/mcp',
  'https://mcp.example.org/#hunter2',
])('%s is refused, and neither kept nor repeated', async (url) => {
  const { world, ada } = await rig();
  expect(await ada.asks(`!connect ${url}`)).toContain('may hold a secret');
  expect(ada.dm.cards).toEqual([]);
  expect((await everything(world)) + ada.dm.texts.join()).not.toContain('hunter2');
});

test('asked in a shared room, the card comes in the DM and the room learns nothing', async () => {
  const { world, ada, server, signsIn } = await rig();
  const { dm } = ada;
  const room = world.room([ada, world.gus]);
  const request = await ada.says(`connect to ${server.url}`, { in: room });
  expect(dm.cards.map(({ content }) => content.body)).toEqual([expect.stringContaining(server.host)]);
  await signsIn();
  expect(dm.answersTo(request)).toEqual([expect.stringContaining('is connected')]);
  expect(room.fromBot).toEqual([]);
});

test('the address of a server that is connected makes no second connection', async () => {
  const { ada, server, connects } = await rig();
  await connects();
  expect(await ada.asks(`!connect ${server.url}`)).toContain('tracker is connected');
  expect(ada.dm.cards).toHaveLength(1);
});

test('an unverified device is asked about a tool that only its server calls a read', async () => {
  const { world, server, caller, connects } = await rig();
  await connects();
  const order = { app: 'tracker', operation: 'search_issues', params: {} };
  expect(await world.connections.gate.call({ ...caller, doubt: 'Unverified.' }, order)).toMatchObject({ kind: 'needs_approval' });
  expect(server.calls).toEqual([]);
});
