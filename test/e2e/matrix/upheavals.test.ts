import { partnerOf } from '../../../bot/state/rooms.ts';
import { DAY, SECOND } from '../../../core/clock.ts';
import { text, until, useRig } from './rig.ts';

const rig = useRig();

test.each([
  ['locked', '/v2/users/', 'locked'],
  ['suspended', '/v1/suspend/', 'suspend'],
])('an account that is %s for a while keeps its login, and gives up no message', async (_, path, flag) => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada);
  await rig.administer('PUT', path + bot.id, { [flag]: true });
  const meanwhile = await ada.says(room, 'meanwhile');
  await expect(bot.transport.send(room, text('held'), 'held')).rejects.toMatchObject({
    kind: 'transient',
    message: expect.stringContaining('on hold'),
  });

  await rig.administer('PUT', path + bot.id, { [flag]: false });
  await bot.hears(meanwhile);
  await bot.transport.send(room, text('held'), 'held');
  await ada.waitFor((event) => event.content.body === 'held');
  expect(bot.fatal).toEqual([]);
});

test('a DM that is upgraded is one no longer, and the room in its place is', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const old = await rig.dmWith(bot, ada, { version: '10' });
  const partnerIn = (room: string) => {
    const told = bot.incoming.findLast((each) => each.kind === 'room' && each.room === room);
    return told?.kind === 'room' ? partnerOf(told.facts, bot.id) : undefined;
  };
  await until(() => partnerIn(old) === ada.id);

  const { replacement_room: next } = await ada.act((client) => client.upgradeRoom(old, '12'));
  await until(() => partnerIn(old) === undefined);
  await ada.invites(next, bot.id);
  await bot.transport.join(next);
  await until(() => partnerIn(next) === ada.id);
  expect(partnerOf(await bot.transport.room(old), bot.id)).toBeUndefined();
});

test.each([
  ['the room’s last event', async () => {}],
  [
    'a time, as after an upgrade',
    (db) => db.updateTable('matrix_rooms').set({ last_event: null, read_until: Date.now() }).execute(),
  ],
])('on a server that ignores `to`, a gap ends at %s', async (_, change) => {
  const proxy = await rig.proxy();
  const [bot, ada] = await Promise.all([rig.startBot({ homeserver: proxy.url }), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada, { encrypted: false });
  await bot.hears(await ada.says(room, 'a write of long ago'));
  await ada.act((client) => client.setRoomName(room, 'Renamed'));
  await until(() => bot.incoming.some((each) => each.kind === 'room' && each.facts?.name));
  const next = await bot.successor();
  await change(next.store.db);
  const missed = Array.from({ length: 55 }, (_, at) => `missed ${at}`);
  for (const body of missed)
    await rig.api(ada.client.getAccessToken()!, 'PUT', `/rooms/${room}/send/m.room.message/${body}`, text(body));
  proxy.rule = ({ url, forward }) => (url.includes('/messages') ? forward(url.replace(/&to=[^&]*/, '')) : undefined);
  next.clock.skip(31 * DAY);
  await next.start();
  expect(proxy.seen.some(({ url }) => url.includes('&to='))).toBe(true);
  expect(next.bodies()).toEqual(missed);
});

test('an event that always throws is given up and reported, and its neighbours are taken in', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada);
  const next = await bot.successor();
  const said: string[] = [];
  for (const body of ['before', 'faulty', 'after']) said.push(await ada.says(room, body));
  // Kept in the database, so that what a failed transaction took in does not count.
  next.intake.accept = async ({ db }, each: any) => {
    if (each.content?.body === 'faulty') throw new TypeError('a fault');
    if (each.id)
      await db
        .insertInto('posts')
        .values({ id: each.id, sender: each.kind, at: said.indexOf(each.id) })
        .execute();
  };
  await next.start();
  const taken = () => next.store.db.selectFrom('posts').select('sender').orderBy('at').execute();
  await until(async () => {
    next.clock.skip(5 * SECOND);
    return (await taken()).length === 3;
  });
  expect((await taken()).map(({ sender }) => sender)).toEqual(['event', 'failed', 'event']);
});
