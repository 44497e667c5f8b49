import { closePast } from '../../../app/operator/close-past.ts';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { EXTERNAL, eachWithAnAgent, type Hand, REMEMBERING } from './rig.ts';

let world, ada, dm, room;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada, dm] = [each, hand, each.ada, each.ada.dm];
  room = world.room([ada, world.gus]);
});
beforeEach(() => ada.connects('acme'));

const POINTER = 'I’ve sent the answer to your DM.';

async function answers(action: string, text: string, where = room) {
  const task = await agent.given('anything?', { in: where });
  await agent.execs('acme', action);
  await agent.answers(task, text);
}

describe('by default', () => {
  beforeEach(() => world.restart({ config: { agent: REMEMBERING } }));

  test('an agent that has only ever worked in the open for a room answers there', async () => {
    await answers('videos', 'One');
    await answers('videos', 'Two');
    expect(room.texts).toEqual(['One', 'Two']);
  });

  test.each([
    ['a private read for the same room', () => answers('list', 'Earlier')],
    ['a private read outside any task', () => agent.execs('acme', 'list')],
    ['a request in the DM', () => answers('videos', 'Earlier', dm)],
    ['a request in another room', () => answers('videos', 'Earlier', world.room([ada, world.tim]))],
    [
      'a task from another network',
      async () => agent.drops('task-1', { source: 'slack', access_tier: 'owner', channel_id: 'C1' }),
    ],
  ])('after %s, a later answer goes to the owner first', async (_, earlier) => {
    await earlier();
    await world.restart();
    await answers('videos', 'Later');
    expect(room.texts.at(-1)).toBe(POINTER);
  });

  test('the owner is told of !share, which posts the answer and not that hint', async () => {
    await answers('list', 'Earlier', dm);
    await answers('videos', 'Later');
    expect(dm.last.content.body).toContain('reply to it with !share');
    await ada.says('!share', { replyTo: dm.last.id });
    expect(room.texts).toEqual([POINTER, 'Later']);
  });

  test('starting over does not make the agent forget', async () => {
    await agent.execs('acme', 'list');
    const workspace = await ada.workspace();
    await world.store.write((tx) => resetWorkspace(tx, workspace));
    await agent.signIn();
    await ada.connects('acme');
    await answers('videos', 'Later');
    expect(room.texts).toEqual([POINTER]);
  });

  test('after a restore, the agent may know what the backup does not', async () => {
    await world.store.write((tx) => closePast(tx, world.connections.people, tx.now));
    await world.restart();
    await agent.signIn();
    await answers('videos', 'Later');
    expect(room.texts).toEqual([POINTER]);
  });

  test('what a client read before it became the agent counts too', async () => {
    await world.restart({ config: { agent: { kind: 'recipes' } } });
    await agent.execs('acme', 'list');
    await world.restart({ config: { agent: REMEMBERING } });
    await answers('videos', 'Later');
    expect(room.texts).toEqual([POINTER]);
  });
});

test('an agent that is declared to start each task afresh answers the room after a private task', async () => {
  await world.restart({ config: EXTERNAL });
  await answers('list', 'Earlier', dm);
  await answers('videos', 'Later');
  expect(room.texts).toEqual(['Later']);
});
