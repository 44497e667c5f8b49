import { randomUUID } from 'node:crypto';
import { copyRows } from '../../../app/operator/snapshot.ts';
import { retireDevice } from '../../../bot/matrix/crypto/retire.ts';
import { nextStamp } from '../../../bot/outbox/stamp.ts';
import { Store } from '../../../store/store.ts';
import { text, until, useRig } from './rig.ts';

const rig = useRig();

/** As the outbox does. Nothing but the stamp is stored, as after a crash or once retention has deleted the row. */
async function sends(bot, room: string) {
  return bot.transport.send(room, text('hello'), randomUUID(), undefined, await bot.store.write(nextStamp));
}

async function copyOf(bot) {
  const copy = await Store.open(':memory:');
  rig.afterTest(() => copy.close());
  await bot.store.write(({ db }) => copy.write((to) => copyRows(db, to.db)));
  return copy;
}

async function takesForOldCopy(bot) {
  let taken = false;
  await bot.transport.start(bot.intake, async () => (taken = true));
  return taken;
}

async function botInRoom(settings?: object) {
  const [bot, account] = await Promise.all([rig.startBot(settings), rig.register('ada')]);
  const { access_token } = await rig.newToken(account);
  const { room_id: room } = await rig.api(access_token, 'POST', '/createRoom', { invite: [bot.id] });
  await bot.transport.join(room);
  const says = async (body: string) =>
    (await rig.api(access_token, 'PUT', `/rooms/${room}/send/m.room.message/${randomUUID()}`, text(body))).event_id;
  await bot.hears(await says('first'));
  return { bot, room, says };
}

test('a copy is found out by a send that it does not know, however much was said afterwards', async () => {
  const { bot, room, says } = await botInRoom();
  const store = await copyOf(bot);
  await bot.hears(await says('make a widget'));
  await sends(bot, room);
  for (let count = 0; count < 60; count++) await says('chatter');
  const copy = await bot.successor({ store });
  expect(await takesForOldCopy(copy)).toBe(true);
  await copy.hears(await says('new'));
  expect(copy.bodies()).toEqual(['new']);
  expect(copy.transport.deviceId).not.toBe(bot.transport.deviceId);
  expect(await takesForOldCopy(await copy.successor())).toBe(false);
});

test('a copy is found out by a start that it does not know', async () => {
  const bot = await rig.startBot();
  const store = await copyOf(bot);
  const restarted = await (await bot.successor()).start();
  expect(await takesForOldCopy(await restarted.successor({ store }))).toBe(true);
});

test('no copy is suspected after sends that were never synced, a clock that went back, another client’s send or a new login', async () => {
  const proxy = await rig.proxy();
  const { bot, room } = await botInRoom({ homeserver: proxy.url });
  const held = proxy.hold('/sync');
  await sends(bot, room);
  await held;
  await sends(bot, room);
  bot.clock.skip(-3_600_000);
  await sends(bot, room);
  const { access_token } = await rig.newToken(bot.account);
  await rig.api(access_token, 'PUT', `/rooms/${room}/send/m.room.message/1`, text('from a client'));
  const next = await bot.successor();
  await rig.api(access_token, 'POST', '/logout/all', {});
  proxy.rule = undefined;
  expect(await takesForOldCopy(next)).toBe(false);
});

test('a copy that is started beside its bot stops that bot', async () => {
  const bot = await rig.startBot();
  await rig.startBot({ account: bot.account, store: await copyOf(bot) });
  await until(() => bot.fatal.length);
  expect(bot.fatal[0].message).toContain('connect-bot take-over');
});

test('a bot that was down while it was replaced leaves no device, and then does not ask the homeserver again', async () => {
  const proxy = await rig.proxy();
  const bot = await rig.startBot({ homeserver: proxy.url });
  const store = await copyOf(bot);
  await store.write(({ db }) => retireDevice(db));
  const old = await bot.successor();
  const restored = await rig.startBot({ account: bot.account, store });
  const { access_token } = await rig.newToken(bot.account);
  const devices = async () => (await rig.api(access_token, 'GET', '/devices')).devices.map(({ device_id }) => device_id).sort();
  const before = await devices();
  expect(before).not.toContain(bot.transport.deviceId);

  await expect(old.start()).rejects.toThrow('Another installation has taken over');
  proxy.seen.length = 0;
  await expect((await old.successor()).start()).rejects.toThrow('Another installation has taken over');
  expect(proxy.seen).toEqual([]);
  expect(await devices()).toEqual(before);
  expect(restored.fatal).toEqual([]);
});
