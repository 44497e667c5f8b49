import { eachInAWorld, type World } from '../support/world.ts';

let world: World;
eachInAWorld({}, (each) => (world = each));

test('an owner hears of a message that could not be taken in, and a guest’s gets no word', async () => {
  const { ada, gus } = world;
  const room = world.room([ada, gus]);
  const sentAt = world.clock.now();
  world.matrix.unsynced.push({ kind: 'failed', room: ada.dm.id, id: '$lost', sender: ada.id, sentAt });
  world.matrix.unsynced.push({ kind: 'failed', room: room.id, id: '$other', sender: gus.id, sentAt });
  await world.settle();
  expect(ada.dm.answersTo('$lost')).toEqual([expect.stringContaining('I haven’t acted on it')]);
  expect(room.texts).toEqual([]);
});
