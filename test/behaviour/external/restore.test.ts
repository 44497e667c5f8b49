import { writeFileSync } from 'node:fs';
import { closePast } from '../../../app/operator/close-past.ts';
import type { World } from '../../support/world.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

let world: World;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  world = each;
  agent = hand;
});

test('a restore clears the tasks from before and after its backup, and leaves those of other programs', async () => {
  const open = await agent.given('make a widget');
  const later = 'task-1900000000000-0a1b2c3d';
  writeFileSync(agent.path('tasks', later), open.source.replace(open.id, later));
  writeFileSync(agent.path('results', later), 'Made it.');
  agent.drops('task-nightly', { source: 'cron', access_tier: 'owner' });
  await world.store.write((tx) => closePast(tx, { owners: [world.ada.id], team: [], collaborators: [] }, tx.now));
  await world.restart();
  expect(agent.names()).toEqual(['task-nightly']);
  expect(agent.names('results')).toEqual([]);
});

test('an ordinary start leaves an open task', async () => {
  const open = await agent.given('make a widget');
  await world.restart();
  expect(agent.names()).toEqual([open.id]);
});
