import { stringify } from 'yaml';
import { MINUTE } from '../../../core/clock.ts';
import { PENDING, problem } from './client.ts';
import { KEY } from './notes.ts';
import { ADA, BOB, rig } from './rig.ts';

test('a spec gives a link, and nothing is connected or fetched until the owner has used it', async () => {
  const { agent, notes, signsIn, url } = await rig();
  const invitation = await agent.call('connection_ask', { spec: stringify(notes.spec), name: 'my-notes' });
  expect(invitation).toMatchObject({ name: 'my-notes', url: expect.stringContaining(`${url}/connect/`), expires_in: 900 });
  expect(await agent.call('connection_show', { name: 'my-notes' })).toEqual(problem('unknown_app'));
  expect(notes.seen).toEqual([]);
  await signsIn(invitation);
  expect(await agent.call('connection_show', { name: 'my-notes' })).toMatchObject({
    origin: 'agent',
    status: 'connected',
    hosts: [notes.host],
    accounts: [{ label: 'Account 1', status: 'active', default: true }],
    tools: { deny: 6, ask: 0, allow: 0 },
  });
});

test('each bad name and spec has its code', async () => {
  const { agent, notes, connects } = await rig({ appDomains: ['apps.example'] });
  await connects();
  const asks = (name: string, more = {}) => agent.call('connection_ask', { name, spec: { ...notes.spec, ...more } });
  for (const name of ['Notes', 'a--b', '1up', 'a_b', 'a-', 'a'.repeat(32)])
    expect(await asks(name)).toEqual(problem('invalid', 'name'));
  for (const name of ['connection', 'tool', 'composio', 'station', 'almanac', 'notes'])
    expect(await asks(name)).toEqual(problem('taken', name));
  expect(await asks('a'.repeat(31))).toHaveProperty('url');
  expect(await asks('b', { hosts: ['mine.apps.example'] })).toEqual(problem('app_host', 'hosts'));
  expect(await asks('b', { label: undefined })).toEqual(problem('invalid', 'label'));
  expect(await asks('b', { about: 'x'.repeat(300_000) })).toEqual(problem('too_large', 'spec_bytes'));
  expect(await agent.call('connection_ask', {})).toEqual(problem('invalid', 'a service or a spec'));
  expect(await agent.call('connection_ask', { app: 'x' })).toEqual(problem('invalid', 'has no key app'));
  expect(await agent.call('connection_ask', { service: 'almanak' })).toEqual(problem('unknown_app', 'almanac'));
  expect(await agent.call('connection_ask', { service: 'later' })).toEqual(problem('coming_soon'));
});

test('a field that the owner types cannot lead a key under app_domains', async () => {
  const { connects, notes } = await rig({ appDomains: ['apps.example'] });
  const spec = { ...notes.spec, fields: { ...notes.spec.fields, site: { label: 'Site' } }, hosts: ['{site}'] };
  await expect(connects(spec, { site: 'mine.apps.example' })).rejects.toMatchObject({ code: 'app_host' });
});

test("an agent's spec cannot make an answer public", async () => {
  const { connects, notes, connections, workspace } = await rig();
  await connects({ ...notes.spec, public: ['*'] });
  const { tools } = await connections.tools.matching(workspace.id, 'notes_list_notes');
  expect(tools).toMatchObject([{ visibility: 'private' }]);
});

test('an app is asked for by its label, and a second link adds an account that a call can name', async () => {
  const { agent, signsIn, exposes } = await rig();
  expect(await agent.runs('almanac_list_notes')).toEqual(problem('connect_required', '{"service":"almanac"}'));
  await signsIn(await agent.call('connection_ask', { service: 'farm almanac' }));
  const second = await agent.call('connection_ask', { service: 'almanac' });
  expect(second.purpose).toBe('add');
  await signsIn(second, {}, `${KEY}2`);
  await exposes('almanac_*', 'allow');
  expect(await agent.runs('almanac_get_note', { id: 7 }, { account: 'Account 2' })).toEqual({ id: 7 });
  expect(await agent.runs('almanac_get_note', { id: 7 }, { account: 'Account' })).toEqual(
    problem('invalid', 'Which Farm Almanac account'),
  );
  expect(await agent.call('connection_ask', { service: 'almanac', account: 'Account 2' })).toMatchObject({
    purpose: 'reconnect',
  });
});

test("connection_search lists connections first, and only the caller's own", async () => {
  const { agent, connects, newAgent } = await rig({ owners: [ADA, BOB] });
  await connects();
  const found = async (who: typeof agent, keyword?: string) =>
    (await who.call('connection_search', { keyword })).connections.map(({ name, status }: any) => `${name} ${status}`);
  expect(await found(agent)).toEqual(['notes connected', 'almanac not_connected', 'later coming_soon']);
  expect(await found(agent, 'weather')).toEqual(['almanac not_connected']);
  const bobs = await newAgent({ owner: BOB });
  expect(await found(bobs, 'my notes')).toEqual([]);
  expect(await bobs.runs('notes_list_notes')).toEqual(problem('unknown_app'));
});

test('archiving needs the owner, keeps the events and frees the name, and a namesake inherits nothing', async () => {
  const { agent, connects, exposes, answers, events, store } = await rig();
  const archives = () => agent.call('connection_archive', { name: 'notes' });
  await connects();
  await exposes('notes_*', 'allow');
  expect(await archives()).toEqual(PENDING);
  expect(await agent.runs('notes_get_note', { id: 1 })).toEqual({ id: 1 });
  await answers('approved');
  expect(await archives()).toEqual({ name: 'notes', archived: true });
  expect(await agent.runs('notes_get_note', { id: 1 })).toEqual(problem('unknown_app'));
  expect(await store.db.selectFrom('accounts').selectAll().execute()).toEqual([]);
  expect(await events()).toEqual(expect.arrayContaining(['notes_get_note allowed', 'notes archived']));
  await connects();
  expect(await agent.runs('notes_get_note', { id: 1 })).toEqual(problem('denied'));
  expect(await archives()).toEqual(PENDING);
});

test('an approval to archive does not reach a namesake', async () => {
  const { agent, connects, exposes, answers, newAgent } = await rig();
  await connects();
  await agent.call('connection_archive', { name: 'notes' });
  await exposes('connection_archive', 'allow');
  await (await newAgent()).call('connection_archive', { name: 'notes' });
  await connects();
  await answers('approved');
  expect(await agent.call('connection_show', { name: 'notes' })).toMatchObject({ status: 'connected' });
});

test('an approved link is stored nowhere, and its 15 minutes start when it is fetched', async () => {
  const { agent, exposes, answers, store, clock, signsIn } = await rig();
  await exposes('connection_ask', 'ask');
  expect(await agent.call('connection_ask', { service: 'almanac' })).toEqual(PENDING);
  await answers('approved');
  clock.advance(20 * MINUTE);
  const invitation = await agent.call('connection_ask', { service: 'almanac' });
  const tables = await Promise.all(
    (['approvals', 'calls', 'link_tokens'] as const).map((name) => store.db.selectFrom(name).selectAll().execute()),
  );
  expect(JSON.stringify(tables)).not.toContain(invitation.url.split('/').at(-1));
  expect(await signsIn(invitation)).toMatchObject({ kind: 'connected' });
});

test('a connection whose document has changed is unavailable, with the reason', async () => {
  const { agent, notes, connects, store } = await rig();
  await connects();
  const spec = JSON.stringify({ ...notes.spec, openapi: { ...notes.spec.openapi, digest: 'a'.repeat(64) } });
  await store.write(({ db }) => db.updateTable('connections').set({ spec }).execute());
  expect(await agent.call('tool_search', { keyword: 'notes' })).toEqual({
    tools: [],
    unavailable: [{ connection: 'notes', reason: expect.stringContaining('digest') }],
  });
  expect(await agent.runs('notes_list_notes')).toEqual(problem('unavailable'));
  expect(await agent.sets('notes_*', 'allow')).toEqual(problem('unavailable'));
});

test('a preview reads what needs no secret, and opens and changes nothing', async () => {
  const { notes, connects, exposes, newAgent, clock, asked } = await rig();
  await connects();
  await connects(notes.graphSpec);
  await exposes('notes_*', 'allow');
  // Past the life of the introspection that signing in made.
  clock.advance(25 * 60 * MINUTE);
  const before = notes.calls().length;
  const preview = await newAgent({ preview: true });
  expect(await preview.call('tool_search', { keyword: 'create a note', limit: 1 })).toMatchObject({
    tools: [{ name: 'notes_create_note' }],
    unavailable: [{ connection: 'graph', reason: expect.stringContaining('preview') }],
  });
  expect(await preview.call('connection_show', { name: 'graph' })).toMatchObject({ status: 'connected' });
  await exposes('connection_search', 'ask');
  const refused = [
    await preview.runs('notes_list_notes'),
    await preview.runs('graph_motto'),
    await preview.sets('notes_*', 'deny'),
    await preview.call('connection_ask', { service: 'almanac' }),
    await preview.call('connection_archive', { name: 'notes' }),
    await preview.call('connection_search'),
  ];
  expect(refused).toEqual(Array(6).fill(problem('preview')));
  expect(notes.calls()).toHaveLength(before);
  expect(await asked()).toEqual([]);
});
