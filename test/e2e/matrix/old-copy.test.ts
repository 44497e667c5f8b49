import { randomUUID } from 'node:crypto';
import { copyRows } from '../../../app/operator/snapshot.ts';
import { retireDevice } from '../../../bot/matrix/crypto/retire.ts';
import { nextStamp } from '../../../bot/outbox/stamp.ts';
import { acceptIdentity, codeOf, noteKeys, readProtection, turnOff, turnOn } from '../../../bot/trust/pins.ts';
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

describe('a restored database', () => {
  const identityOf = (name: string) => ({ master: `${name} master`, selfSigning: name });
  const [FIRST, SECOND, THIEF] = ['first', 'second', 'thief'].map(identityOf);
  const owner = (name: string) => `@${name}:example.org`;

  async function pins(store: Store, name: string, identity) {
    await store.write(async (tx) => {
      const pin = await noteKeys(tx, owner(name), { identity, devices: [] }, { signedBy: [identity.selfSigning] } as any);
      if (pin?.changed) await acceptIdentity(tx, owner(name), codeOf(identity));
    });
  }

  async function recordOf(bot) {
    const { access_token } = await rig.newToken(bot.account);
    const path = `/user/${encodeURIComponent(bot.id)}/account_data/matrix-connect-bot.pins`;
    return {
      holding: (part: string) =>
        until(async () => {
          const record = await rig.api(access_token, 'GET', path).catch(() => undefined);
          return record?.pins?.includes(part) && record;
        }),
      write: (record: object) => rig.api(access_token, 'PUT', path, record),
    };
  }

  async function starts(bot, store: Store, isRestored = true) {
    if (isRestored) await store.write(({ db }) => retireDevice(db));
    const next = await bot.successor({ store });
    next.intake.isOwner = (user: string) => user !== owner('stranger');
    return next.start();
  }

  async function held(store: Store, ...names: string[]) {
    const states = await Promise.all(names.map((name) => readProtection(store.db, owner(name))));
    return Object.fromEntries(
      states.map((each, at) => [names[at], each.state === 'on' ? each.identity.selfSigning : each.state]),
    );
  }

  test('gets back the pins that were made or changed since, and turns none off', async () => {
    const bot = await rig.startBot();
    for (const name of ['changed', 'off']) await pins(bot.store, name, FIRST);
    await bot.store.write((tx) => turnOff(tx, owner('on')));
    const backup = await copyOf(bot);
    bot.clock.skip(1000);
    await bot.store.write((tx) => turnOff(tx, owner('off')));
    await bot.store.write((tx) => turnOn(tx, owner('on')));
    for (const name of ['changed', 'on', 'stranger', 'new']) await pins(bot.store, name, SECOND);
    await (await recordOf(bot)).holding('@new');
    await starts(bot, backup);
    await backup.write((tx) => noteKeys(tx, owner('new'), { identity: THIEF, devices: [] }, { signedBy: ['thief'] } as any));
    expect(await held(backup, 'new', 'changed', 'on', 'off', 'stranger')).toEqual({
      new: 'second',
      changed: 'second',
      on: 'second',
      off: 'first',
      stranger: 'none',
    });
  });

  test('keeps its pin against a record that is forged or older', async () => {
    const bot = await rig.startBot();
    const record = await recordOf(bot);
    await pins(bot.store, 'ada', FIRST);
    const older = await record.holding('first');
    bot.clock.skip(1000);
    await pins(bot.store, 'ada', SECOND);
    const forged = {
      ...(await record.holding('second')),
      pins: JSON.stringify([{ owner: owner('ada'), at: 9e15, identity: THIEF }]),
    };
    let last = bot;
    for (const content of [older, forged, { pins: '{', mac: 7 }]) {
      const backup = await copyOf(last);
      await last.transport.stop();
      await record.write(content);
      last = await starts(last, backup);
      expect(await held(backup, 'ada')).toEqual({ ada: 'second' });
    }
  });

  test('takes an unsigned record only where it holds nothing, and an ordinary start takes none', async () => {
    const bot = await rig.startBot();
    const record = await recordOf(bot);
    const unsigned = { pins: JSON.stringify([{ owner: owner('ada'), at: 1, identity: FIRST }]) };
    await bot.transport.stop();
    await record.write(unsigned);
    const restarted = await starts(bot, bot.store, false);
    expect(await held(bot.store, 'ada')).toEqual({ ada: 'none' });
    await record.holding('[]');
    await restarted.transport.stop();
    await record.write(unsigned);
    await starts(restarted, bot.store);
    expect(await held(bot.store, 'ada')).toEqual({ ada: 'first' });
  });
});
