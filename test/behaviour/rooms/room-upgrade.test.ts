import { MINUTE } from '../../../core/clock.ts';
import { BOT, eachInAWorld, type World } from '../../support/world.ts';

let world: World;
eachInAWorld({}, (each) => (world = each));

test('after a guest’s upgrade the bot stays out, and once asks the owners who used it there', async () => {
  const { ada, bob, gus } = world;
  const room = world.room([ada, bob, gus], { name: 'The *team*' });
  await ada.says('!help', { in: room });
  const next = world.matrix.create({ members: [ada.id, gus.id], joinRule: 'public' });
  for (const name of ['The *team*', 'Renamed']) world.matrix.change(room.id, { name, replaced: { room: next, by: gus.id } });
  await world.passes(MINUTE);
  const asked = world.matrix.events.filter(({ content }) => content.body?.includes('was upgraded'));
  expect(asked.map(({ audience }) => audience.toSorted())).toEqual([[ada.id, BOT]]);
  expect(asked[0].content.formatted_body).toContain('The *team*');
  expect(world.matrix.rooms.get(next)!.members).not.toContain(BOT);
});
