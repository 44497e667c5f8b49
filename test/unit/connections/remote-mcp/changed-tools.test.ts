import { MINUTE } from '../../../../core/clock.ts';
import { rig } from './rig.ts';

const DESTRUCTIVE = { readOnlyHint: false, destructiveHint: true };

async function connected(levels: { reads: string; writes: string }) {
  const scene = await rig();
  await scene.connects({ levels: levels as any });
  async function turns(name: string, annotations: object) {
    scene.server.tools = scene.server.tools.map((tool) => (tool.name === name ? { ...tool, annotations } : tool));
    await scene.world.passes(6 * MINUTE);
  }
  return { ...scene, turns, notes: () => scene.ada.dm.texts.filter((text) => text.includes('more than when you chose')) };
}

test.each([
  ['ask', 'needs_approval'],
  ['deny', 'failed'],
])('a read at allow that turns destructive falls to %s, as the writes are, and the owner is told once', async (writes, kind) => {
  const { world, server, call, turns, notes } = await connected({ reads: 'allow', writes });
  await turns('searchIssues', DESTRUCTIVE);
  expect((await call('search_issues')).kind).toBe(kind);
  await call('search_issues');
  await world.settle();
  expect(server.calls).toEqual([]);
  expect(notes()).toEqual([expect.stringMatching(new RegExp(`tracker_search_issues.* can now delete.* at ${writes}`))]);
});

test('a list of tools shows the lower level before any call, and leaves the other reads alone', async () => {
  const { levels, turns } = await connected({ reads: 'allow', writes: 'ask' });
  await turns('searchIssues', {});
  expect(await levels()).toMatchObject({ tracker_search_issues: 'ask', tracker_whoami: 'allow' });
});

test('a level is never raised to that of the writes', async () => {
  const { levels, turns } = await connected({ reads: 'ask', writes: 'allow' });
  await turns('searchIssues', DESTRUCTIVE);
  expect(await levels()).toMatchObject({ tracker_search_issues: 'ask' });
});

test('a write that the owner allowed falls too when it turns destructive', async () => {
  const { ada, levels, turns } = await connected({ reads: 'allow', writes: 'ask' });
  await turns('create-issue', { destructiveHint: false });
  await ada.says('!level tracker_create_issue allow');
  await turns('create-issue', DESTRUCTIVE);
  expect(await levels()).toMatchObject({ tracker_create_issue: 'ask' });
});

test('the owner can allow the changed tool', async () => {
  const { ada, call, turns } = await connected({ reads: 'allow', writes: 'ask' });
  await turns('searchIssues', DESTRUCTIVE);
  await ada.says('!level tracker_search_issues allow');
  expect((await call('search_issues')).kind).toBe('ok');
});

test('an approval that was given to the read does not run what it has become', async () => {
  const { ada, server, turns } = await connected({ reads: 'ask', writes: 'ask' });
  const request = await ada.says('!call tracker_search_issues');
  const card = ada.dm.last;
  await turns('searchIssues', DESTRUCTIVE);
  await ada.says('yes', { replyTo: card.id });
  expect(ada.dm.answersTo(request).at(-1)).toContain('does more now than when this was approved');
  expect(server.calls).toEqual([]);
});

test('a level with no recorded impact keeps working, and the others are watched from then on', async () => {
  const { world, call, turns } = await connected({ reads: 'allow', writes: 'ask' });
  await world.store.write(({ db }) => db.updateTable('levels').set({ impact: null }).execute());
  expect((await call('whoami')).kind).toBe('ok');
  await turns('searchIssues', DESTRUCTIVE);
  expect((await call('search_issues')).kind).toBe('needs_approval');
});
