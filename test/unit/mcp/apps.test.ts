import { MINUTE } from '../../../core/clock.ts';
import { PENDING, problem } from './client.ts';
import { rig } from './rig.ts';

test("the owner's app lives under app_domains, gets the key that was handed over once, and starts at deny", async () => {
  const { api, agent, notes, exposes, store } = await rig({ appDomains: ['127.0.0.1'] });
  const added = await api('/api/apps', { name: 'mine', url: `${notes.url}/` });
  expect(added).toEqual({ name: 'mine', url: notes.url, key: expect.stringMatching(/^cbk_/), tools: 6 });
  expect(await api('/api/apps')).toEqual({ apps: [{ name: 'mine', url: notes.url }] });
  expect(JSON.stringify(await store.db.selectFrom('accounts').selectAll().execute())).not.toContain(added.key);
  expect(await agent.runs('mine_list_tokens')).toEqual(problem('denied'));
  await exposes('mine_list_tokens', 'allow');
  expect(await agent.runs('mine_list_tokens')).toEqual({ yours: 'Bearer {{mine.key}}' });
  expect(notes.calls()).toMatchObject([{ headers: { authorization: `Bearer ${added.key}` } }]);

  const { spec } = await store.db.selectFrom('connections').select('spec').executeTakeFirstOrThrow();
  expect(await agent.call('connection_ask', { name: 'copy', spec })).toEqual(problem('app_host'));
});

test('a read that the app’s next deployment turns into a DELETE is no longer allowed', async () => {
  const { api, agent, notes, clock, answers } = await rig();
  await api('/api/apps', { name: 'mine', url: notes.url });
  await agent.sets('mine_list_trash', 'allow');
  await answers('approved');
  notes.paths['/notes/trash'] = { delete: { operationId: 'listTrash' } };
  clock.advance(2 * MINUTE);
  expect(await agent.runs('mine_list_trash')).toEqual(problem('denied'));
  expect(notes.calls()).toEqual([]);
});

test('an app needs a free name and an address that the egress may reach', async () => {
  const { api, notes, url, newAgent } = await rig();
  const adds = (name: string, address = notes.url, token?: string) => api('/api/apps', { name, url: address }, token);
  const twins = await Promise.all([adds('mine'), adds('mine')]);
  expect(twins.map(({ error }) => error).sort()).toEqual(['taken', undefined]);
  expect(await adds('almanac')).toEqual(problem('taken'));
  expect(await adds('My App')).toEqual(problem('invalid', 'my-app'));
  for (const address of ['ftp://mine.example', 'https://me:pw@mine.example', 'https://mine.example/?a=b', 'not a url']) {
    expect(await adds('other', address)).toEqual(problem('invalid', 'URL'));
  }
  // This test's own server, which is not under allow_private.
  expect(await adds('other', url)).toEqual(problem('host_refused'));
  expect(await adds('other', notes.url, (await newAgent({ preview: true })).token)).toEqual(problem('preview'));
  expect((await api('/api/apps')).apps).toHaveLength(1);
});

test('an app that is not up yet still gets its key', async () => {
  const { api, notes } = await rig();
  await notes.close();
  expect(await api('/api/apps', { name: 'mine', url: notes.url })).toMatchObject({
    key: expect.any(String),
    tools: 0,
    unavailable: expect.stringContaining('could not be reached'),
  });
});

test('archiving the app archives the connection: at once for the operator, with the owner for a token', async () => {
  const { api, agent, notes, connects } = await rig();
  await api('/api/apps', { name: 'mine', url: notes.url });
  await connects();
  expect(await api('/api/apps/archive', { name: 'notes' })).toEqual(problem('unknown_app'));
  expect(await api('/api/apps/archive', { name: 'mine' }, agent.token)).toEqual(PENDING);
  expect(await api('/api/apps/archive', { name: 'mine' })).toEqual({ name: 'mine', archived: true });
  expect(await agent.call('connection_show', { name: 'mine' })).toMatchObject({ status: 'archived', accounts: [] });
  expect(await api('/api/apps')).toEqual({ apps: [] });
});
