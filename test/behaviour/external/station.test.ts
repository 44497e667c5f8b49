import { expose } from '../../../connections/toolsets/levels.ts';
import { PENDING, problem } from '../../unit/mcp/client.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

let world, ada;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada] = [each, hand, each.ada];
});

const STATION = ['composio_find', 'composio_exec', 'station_find', 'station_call', 'room.message.send', 'room.action.execute'];

test('the tools are there only with mcp.station', async () => {
  const listed = async () =>
    (await agent.mcp.client.listTools()).tools.map(({ name }) => name).filter((name) => STATION.includes(name));
  expect(await listed()).toEqual(STATION);
  await world.restart({ config: { mcp: {} } });
  await agent.signIn();
  expect(await listed()).toEqual([]);
  await expect(agent.execs('acme', 'list')).rejects.toMatchObject({ data: problem('unknown_tool') });
});

test('composio_find lists actions for connected apps, and for an exact toolkit', async () => {
  await ada.connects('my-notes');
  const app = (toolkit: string, connected: boolean) => expect.objectContaining({ toolkit, connected });
  const videos = (toolkit: string) => ({
    toolkit,
    action: 'videos',
    description: 'Search public videos',
    inputSchema: expect.objectContaining({ type: 'object' }),
  });
  expect(await agent.calls('composio_find', { query: 'search videos', apps: ['My Notes', 'acme'], limit: 1 })).toEqual({
    apps: [app('my_notes', true), app('acme', false)],
    actions: [videos('my_notes')],
    next_step: expect.stringContaining('Not connected: acme'),
  });
  expect((await agent.calls('composio_find', { query: 'search videos', toolkit: 'acme', limit: 1 })).actions).toEqual([
    videos('acme'),
  ]);
  expect(await agent.calls('composio_find', { query: 'videos of my notes' })).toEqual({
    apps: [app('my_notes', true)],
    actions: expect.arrayContaining([videos('my_notes')]),
  });
  expect((await agent.calls('composio_find', { toolkit: 'my_notes' })).actions).toHaveLength(6);
  expect(await agent.calls('composio_find', { toolkit: 'acne' })).toEqual(problem('unknown_app', 'acme'));
});

test('composio_find keeps what is only near apart from its matches', async () => {
  for (const given of [{ query: 'acne' }, { apps: ['acne'] }])
    expect(await agent.calls('composio_find', given)).toEqual({
      apps: [],
      suggestions: expect.arrayContaining([expect.objectContaining({ toolkit: 'acme' })]),
      actions: [],
    });
});

test('composio_exec runs an action, whatever its punctuation, as the named account', async () => {
  expect(await agent.execs('my_notes', 'list')).toEqual(problem('connect_required'));
  await ada.connects('my-notes');
  await ada.connects('my-notes', { account: 'work' });
  expect(await agent.execs('mynotes', 'MY_NOTES_LIST', { limit: 3 })).toEqual({ text: 'secret my-notes data of ada' });
  expect(world.service.seen.at(-1).path).toBe('/my-notes/things?limit=3');
  expect(await agent.calls('composio_exec', { toolkit: 'my_notes', action: 'list', account: 'work' })).toEqual({
    text: 'secret my-notes data of work',
  });
  expect(await agent.calls('composio_exec', { toolkit: 'my_notes' })).toEqual(problem('invalid', 'action is missing'));
});

test('nothing runs that the owner has not exposed', async () => {
  await ada.connects('acme');
  const before = world.service.seen.length;
  expect(await agent.execs('acme', 'keys')).toEqual(problem('denied'));
  expect(await agent.execs('acme', 'create', { body: { name: 'Cog' } })).toEqual(PENDING);
  expect(await agent.calls('station_call', { tool: 'tool_level_set', arguments: { tool: '*', level: 'allow' } })).toEqual(
    problem('unknown_tool'),
  );
  const { id } = await ada.workspace();
  await world.store.write((tx) => expose(tx, id, ['tool_call', 'tool_search'], { level: 'deny' }));
  for (const [tool, given] of [
    ['composio_exec', { toolkit: 'acme', action: 'list' }],
    ['station_call', { tool: 'acme_list' }],
    ['composio_find', { toolkit: 'acme' }],
    ['station_find', {}],
  ] as const)
    expect(await agent.calls(tool, given)).toEqual(problem('denied'));
  expect(world.service.seen).toHaveLength(before);
});

test('station_find shows a tool that was added a moment ago, with its price, and station_call asks before it runs', async () => {
  expect(await agent.calls('station_find', { query: 'report' })).toEqual({ tools: [] });
  await ada.connects('acme');
  expect((await agent.calls('station_find', { query: 'report' })).tools).toMatchObject([
    { name: 'acme_report', confirm_before_call: true, pricing: '5 cents a call' },
  ]);
  expect((await agent.calls('station_find', { query: 'acme_list' })).tools).toMatchObject([{ confirm_before_call: false }]);
  expect(await agent.calls('station_call', { tool: 'acme_report' })).toEqual(PENDING);
  await ada.reacts(ada.dm.last, '✅');
  expect(await agent.calls('station_call', { tool: 'acme_report' })).toEqual({ text: 'secret acme data of ada' });
});
