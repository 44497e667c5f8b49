import { listSessions } from '../../connections/sign-in/sessions.ts';
import { resetWorkspace } from '../../connections/workspaces.ts';
import { eachInAWorld } from '../support/world.ts';
import { everything } from '../unit/connections/remote-mcp/rig.ts';

let world, ada, bob, room;
eachInAWorld({}, (each) => {
  [world, ada, bob] = [each, each.ada, each.bob];
  room = world.room([ada, world.gus]);
});

async function startsOver() {
  const workspace = await ada.workspace();
  await world.store.write((tx) => resetWorkspace(tx, workspace));
  await world.settle();
}

test('no request, private answer, approved value or account of the owner’s stays stored', async () => {
  await ada.connects('acme');
  await ada.says('list my widgets');
  await ada.says('!status');
  await ada.says('make a widgets called Zebra');
  await ada.says('yes');
  await ada.says('make a widgets called Yak');
  await ada.says('count my letters');
  const traces = /secret acme data|list my widgets|count my letters|Zebra|Yak|ada\\*@acme|acme_list/g;
  expect(new Set((await everything(world)).match(traces)).size).toBeGreaterThanOrEqual(7);
  await startsOver();
  expect((await everything(world)).match(traces)).toBeNull();
});

test('the owner’s browsers are signed out, and another owner keeps all that is theirs', async () => {
  await ada.connects('acme');
  await bob.connects('acme');
  await bob.says('list my widgets');
  await startsOver();
  const browsers = ({ id }) => listSessions(world.store.db, id, world.clock.now());
  expect(await browsers(ada)).toEqual([]);
  expect(await browsers(bob)).toHaveLength(1);
  expect(await everything(world)).toContain('secret acme data of bob');
});

test('an erased answer cannot be shared', async () => {
  await ada.connects('acme');
  await ada.says('list my widgets', { in: room });
  const answer = ada.dm.last;
  await startsOver();
  expect(await ada.asks('!share', { replyTo: answer.id })).toContain('as a reply to one of my answers');
  expect(room.texts).toEqual(['I’ve sent the answer to your DM.']);
});
