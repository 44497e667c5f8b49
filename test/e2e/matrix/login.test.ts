import { newRecoveryKey } from '../../../bot/matrix/crypto/secret-storage.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { Login } from '../../../dev/servers/synapse.ts';
import { text, until, useRig } from './rig.ts';

const rig = useRig();

/** As the homeserver shows it to others. */
async function identityOf(account: Login) {
  const { access_token } = await rig.newToken(account);
  const keys = await rig.api(access_token, 'POST', '/keys/query', { device_keys: { [account.userId]: [] } });
  await rig.api(access_token, 'POST', '/logout', {});
  const [signer] = Object.keys(keys.self_signing_keys[account.userId].keys);
  const devices = Object.values<any>(keys.device_keys[account.userId]);
  return {
    master: Object.values(keys.master_keys[account.userId].keys)[0],
    signed: devices.filter((device) => device.signatures[account.userId][signer!]).map((device) => device.device_id),
  };
}

const tokenOnly = async (account: Login) => ({
  account,
  password: undefined,
  accessToken: (await rig.newToken(account)).access_token,
});

test('with the store gone, the password gives a new device under the same identity, and old messages are left alone', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada);
  await bot.hears(await ada.says(room, 'old'));
  const before = await identityOf(bot.account);
  expect(before.signed).toEqual([bot.transport.deviceId]);

  const next = await (await bot.successor({ store: undefined })).start();
  expect(next.transport.deviceId).not.toBe(bot.transport.deviceId);
  expect(await identityOf(bot.account)).toEqual({
    master: before.master,
    signed: expect.arrayContaining([next.transport.deviceId]),
  });
  await next.transport.send(room, text('back'), 'back');
  await ada.waitFor((event) => event.content.body === 'back');
  await next.hears(await ada.says(room, 'new'));
  expect(next.bodies()).toEqual(['new']);
});

test('with the store gone, a token alone is a clear stop, and a new token with the recovery key keeps the identity', async () => {
  const account = await rig.register('bot');
  const recoveryKey = newRecoveryKey();
  const bot = await rig.startBot({ ...(await tokenOnly(account)), recoveryKey });
  const { master } = await identityOf(account);
  const lost = await bot.successor({ store: undefined });
  await expect(lost.start()).rejects.toThrow(
    `the device ${bot.transport.deviceId}, whose encryption keys are not in this database`,
  );

  const wrong = await lost.successor({ ...(await tokenOnly(account)), recoveryKey: newRecoveryKey() });
  await expect(wrong.start()).rejects.toThrow('matrix.recovery_key does not open');
  const right = await (await wrong.successor({ recoveryKey: ` ${recoveryKey.replace(' ', '\n')}\n` })).start();
  expect(await identityOf(account)).toEqual({ master, signed: expect.arrayContaining([right.transport.deviceId]) });
  expect([...lost.fatal, ...wrong.fatal]).toEqual([]);
});

test("another device's token is a clear stop that leaves the keys whole", async () => {
  const [account, ada] = await Promise.all([rig.register('bot'), rig.person('ada')]);
  const own = await tokenOnly(account);
  const bot = await rig.startBot(own);
  const room = await rig.dmWith(bot, ada);
  await bot.hears(await ada.says(room, 'shares a key'));
  const client = await rig.login(account);

  const mixed = await bot.successor({ accessToken: client.client.getAccessToken() });
  await expect(mixed.start()).rejects.toThrow(`belongs to the device ${client.client.getDeviceId()}`);
  const withPassword = await (await mixed.successor({ password: account.password })).start();
  expect(withPassword.transport.deviceId).toBe(bot.transport.deviceId);
  await withPassword.hears(await ada.says(room, 'uses that key'));
});

test('the token of an unused device gets keys of its own, and what was missed meanwhile is reported', async () => {
  const [account, ada] = await Promise.all([rig.register('bot'), rig.person('ada')]);
  const bot = await rig.startBot(await tokenOnly(account));
  const room = await rig.dmWith(bot, ada);
  await bot.hears(await ada.says(room, 'heard'));
  const { master } = await identityOf(account);
  const next = await bot.successor(await tokenOnly(account));
  const missed = await ada.says(room, 'for the old device');
  await next.start();

  expect(await identityOf(account)).toEqual({ master, signed: expect.arrayContaining([next.transport.deviceId]) });
  next.clock.skip(5 * MINUTE);
  await until(() => next.incoming.length);
  expect(next.incoming).toMatchObject([{ kind: 'undecryptable', id: missed }]);
});

test('an identity made in a client is joined with its recovery key, and never reset', async () => {
  const account = await rig.register('bot');
  const person = await rig.login(account);
  const key = await person.act(async (client) => {
    const crypto = client.getCrypto()!;
    const made = await crypto.createRecoveryKeyFromPassphrase();
    client.cryptoCallbacks.getSecretStorageKey = async ({ keys }) => [Object.keys(keys)[0]!, made.privateKey];
    await crypto.bootstrapCrossSigning({});
    await crypto.bootstrapSecretStorage({ createSecretStorageKey: async () => made });
    return made.encodedPrivateKey;
  });
  const { master } = await identityOf(account);

  const without = await rig.newBot({ account });
  await expect(without.start()).rejects.toThrow('Set matrix.recovery_key');
  const bot = await (await without.successor({ recoveryKey: key })).start();
  expect(bot.transport.deviceId).toBe(without.transport.deviceId);
  expect(await identityOf(account)).toEqual({ master, signed: expect.arrayContaining([bot.transport.deviceId]) });

  await (await bot.successor({ recoveryKey: undefined })).start();
  await rig.startBot({ account, recoveryKey: key });
});

test('a recovery key that is added later takes over from the password', async () => {
  const bot = await rig.startBot();
  const recoveryKey = 'a long passphrase of my own';
  const next = await (await bot.successor({ recoveryKey })).start();
  await expect((await next.successor({ store: undefined, recoveryKey: undefined })).start()).rejects.toThrow('cannot open');
  const recovered = await rig.startBot({ account: bot.account, recoveryKey });
  expect((await identityOf(bot.account)).signed).toContain(recovered.transport.deviceId);
});

test('mistakes in the settings are named', async () => {
  const [bot, other] = await Promise.all([rig.startBot(), rig.register('other')]);
  const startWith = async (changes: object) => (await bot.successor(changes)).start();
  await expect(startWith({ account: other })).rejects.toThrow(`The database belongs to ${bot.id}`);
  await expect(startWith({ store: undefined, password: 'wrong' })).rejects.toThrow('Check matrix.user and matrix.password');
  await expect(startWith({ store: undefined, password: undefined, accessToken: 'wrong' })).rejects.toThrow('does not accept');
  await expect(startWith({ accessToken: 'two\nlines' })).rejects.toThrow('a line break');
  await expect(startWith({ accessToken: (await rig.newToken(other)).access_token })).rejects.toThrow(
    `belongs to ${other.userId}`,
  );
});

test('a device that is signed out stops the bot loudly, and the next start makes a new one', async () => {
  const bot = await rig.startBot();
  const { access_token } = await rig.newToken(bot.account);
  await rig.api(access_token, 'POST', '/logout/all', {});
  await expect(bot.transport.createDm((await rig.register('ada')).userId)).rejects.toMatchObject({ kind: 'transient' });
  expect(bot.fatal.map((error) => error.message)).toEqual([expect.stringContaining('was signed out')]);
  expect(bot.transport.isSyncing()).toBe(false);

  const next = await (await bot.successor()).start();
  expect(next.transport.deviceId).not.toBe(bot.transport.deviceId);
  expect((await identityOf(bot.account)).signed).toEqual([next.transport.deviceId]);
});

test('a homeserver that is down is waited for, at the start and later', async () => {
  const proxy = await rig.proxy();
  await proxy.stop();
  const [bot, ada] = await Promise.all([rig.newBot({ homeserver: proxy.url }), rig.person('ada')]);
  const starting = bot.start();
  await until(() => bot.logged.some((line) => line.includes('ECONNREFUSED')));
  await expect(bot.transport.send('!any', text('early'), 'early')).rejects.toMatchObject({ kind: 'transient' });
  await proxy.listen();
  await starting;
  const room = await rig.dmWith(bot, ada);
  expect(bot.transport.isSyncing()).toBe(true);

  await proxy.stop();
  await until(() => !bot.transport.isSyncing());
  const meanwhile = await ada.says(room, 'meanwhile');
  await proxy.listen();
  await bot.hears(meanwhile);
  expect([bot.transport.isSyncing(), bot.fatal]).toEqual([true, []]);
});

test('stopping ends a start that is waiting', async () => {
  const proxy = await rig.proxy();
  proxy.rule = () => ({ status: 404, body: 'no such backend' });
  const bot = await rig.newBot({ homeserver: proxy.url });
  const starting = expect(bot.start()).rejects.toThrow('has stopped');
  await until(() => bot.logged.some((line) => line.includes('check matrix.homeserver')));
  await bot.transport.stop();
  await starting;
});
