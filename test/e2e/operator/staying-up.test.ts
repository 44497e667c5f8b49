import { readFileSync } from 'node:fs';
import { startSynapse } from '../../../dev/servers/synapse.ts';
import { until } from '../../support/bot-process.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { Running } from '../../support/running.ts';
import { startProxy } from '../matrix/proxy.ts';
import { logIn, matrixCall, published, Site } from './site.ts';

const LIFETIME = 20_000;
const running = new Running();
let synapse, ada: MatrixUser;

beforeAll(async () => {
  const settings = { refreshable_access_token_lifetime: LIFETIME, nonrefreshable_access_token_lifetime: LIFETIME };
  synapse = await running.add(startSynapse({ settings }));
  const adasLogin = await synapse.register('ada');
  ada = await running.add(MatrixUser.login(synapse.url, adasLogin));
  // Ada's tokens expire too, so she keeps taking new ones for her device.
  const renewing = setInterval(async () => {
    ada.client.setAccessToken((await logIn(synapse.url, adasLogin, { device_id: ada.client.deviceId })).access_token);
  }, LIFETIME / 4);
  await running.add(Promise.resolve({ stop: async () => clearInterval(renewing) }));
});
afterAll(() => running.stop());

// Ada asks again and again until a token has expired, as fast as the machine lets her.
const usual = { log: { level: 'debug' }, limits: { requests_per_minute: 100_000 } };
const siteWith = (matrix: object, more = {}) =>
  running.add(Site.make({ matrix: { homeserver: synapse.url, ...matrix }, owners: [ada.id], ...usual, ...more }));
const devicesOf = async (user: string) => (await published(synapse.url, ada.client.getAccessToken()!, user)).devices;

async function chatWith(bot: string) {
  const room = await ada.createsDm(bot);
  await ada.sees(room, bot, 'join');
  const hears = (request: string) =>
    ada.waitFor(({ content }) => content['m.relates_to']?.['m.in_reply_to']?.event_id === request, 90_000);
  return { says: () => ada.says(room, '!status'), hears, answers: async () => hears(await ada.says(room, '!status')) };
}

const expiryOf = (token: string) =>
  until('the token to expire', async () => (await matrixCall(synapse.url, '/account/whoami', undefined, token)).errcode);

test.concurrent('a refresh token keeps the device going, also over a restart after the configured one is spent', async () => {
  const login = await synapse.register('refreshing');
  const { access_token, refresh_token, device_id } = await logIn(synapse.url, login, { refresh_token: true });
  const site = await siteWith({ user: login.userId, access_token, refresh_token });
  await expiryOf(access_token);
  expect((await site.doctor('--skip-rate-limit')).login).toMatch(/^warn: The access token has expired/);
  const bot = await site.start();
  const chat = await chatWith(login.userId);
  await until('a refresh', async () => (await chat.answers()) && bot.log().includes('was refreshed'));
  await chat.answers();
  await bot.stop('SIGKILL');
  expect(await matrixCall(synapse.url, '/refresh', { refresh_token })).toHaveProperty('errcode');
  await site.start();
  await chat.answers();
  expect(await devicesOf(login.userId)).toEqual([{ id: device_id, signed: true }]);
}, 240_000);

test.concurrent('with a password, the bot logs in again on the same device', async () => {
  const { userId: user, password } = await synapse.register('relogging');
  const bot = await (await siteWith({ user, password })).start();
  const [chat, before] = await Promise.all([chatWith(user), devicesOf(user)]);
  await until('a new login', async () => (await chat.answers()) && bot.log().includes('logged in again'));
  await chat.answers();
  expect(await devicesOf(user)).toEqual(before);
}, 240_000);

test('with a token alone the bot stops loudly, and init --relogin mends that and keeps the rest of the file', async () => {
  const login = await synapse.register('expiring');
  const site = await siteWith({ user: login.userId, access_token: (await logIn(synapse.url, login)).access_token });
  const bot = site.begin('start');
  expect([await bot.exited, bot.output()]).toEqual([1, expect.stringMatching(/accepts? matrix.access_token.*init --relogin/)]);
  const { matrix, ...rest } = site.settings;
  site.env = { MATRIX_PASSWORD: login.password };
  expect(await site.run('init', '--relogin')).toMatchObject({ code: 0 });
  expect(site.settings).toMatchObject(rest);
  expect(readFileSync(site.file, 'utf8')).not.toContain(matrix.access_token);
  await site.start();
  await (await chatWith(login.userId)).answers();
});

test('a homeserver that is down is waited for, /readyz says so, and plain http is explained', async () => {
  const [{ userId: user, password }, door] = await Promise.all([
    synapse.register('patient'),
    running.add(startProxy(synapse.url)),
  ]);
  const site = await siteWith({ homeserver: door.url, user, password }, { public_url: 'http://bot.example.org' });
  const ready = async () => (await fetch(`http://${site.listen}/readyz`)).ok;
  await door.stop();
  const bot = await site.start('healthz');
  await until('the warning', () => bot.log().includes('waiting for the homeserver'));
  expect(await ready()).toBe(false);
  expect(bot.log()).toMatch(/plain http.*cannot seal a key/);
  await door.listen();
  await until('readiness', ready);
  const chat = await chatWith(user);

  await door.stop();
  await until('the outage to show', async () => !(await ready()));
  const request = await chat.says();
  await door.listen();
  await chat.hears(request);
  expect(await bot.stop()).toBe(0);
});
