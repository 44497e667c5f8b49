import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { parse, stringify } from 'yaml';
import { appserviceTransport } from '../../bot/matrix/bot-sdk/appservice.ts';
import { packagePath } from '../../core/paths.ts';
import { type Bot, startBot } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { freePort } from '../../dev/servers/machine.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { findSynapse } from '../../dev/servers/synapse-install.ts';
import { logEntries } from '../support/bot-process.ts';
import { ASSISTANT, asks, hears, linkIn, opensDm, pairingCode, saidAbout, showsHeading, submitsToken } from '../support/chat.ts';
import { newProfile } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { startRecorder } from '../support/recorder.ts';
import { Running } from '../support/running.ts';

const PLAIN = { encrypted: false };
const running = new Running();
let folder: string;
let matrix: any;
let registration: any;
let bot: Bot;
let gitea: Gitea;
let page: Page;
let ada: MatrixUser;
let bea: MatrixUser;
let guest: MatrixUser;
let dm: string;
/** What happens while Gitea works on its next request. */
const meanwhile: (() => unknown)[] = [];

async function cli(command: string, section: object) {
  const file = join(folder, 'connect-bot.yaml');
  const listen = `127.0.0.1:${await freePort()}`;
  writeFileSync(file, stringify({ matrix: section, owners: '@ada:localhost', listen, catalog: { fetch_documents: false } }));
  return spawnSync(process.execPath, [packagePath('dist/app/cli.js'), command, '--config', file], {
    encoding: 'utf8',
    timeout: 60_000,
  });
}

function push(body: string, token = registration.hs_token) {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(`${registration.url}/_matrix/app/v1/transactions/1`, { method: 'PUT', headers, body });
}

/** It mentions the bot, so it is a request whether or not the room still counts as a DM. */
const messageOf = (id: string, body: string) => ({
  type: 'm.room.message',
  room_id: dm,
  event_id: id,
  sender: ada.id,
  origin_server_ts: Date.now(),
  content: { msgtype: 'm.text', body, 'm.mentions': { user_ids: [ASSISTANT] } },
});

async function allAbout(request: string) {
  await asks(ada, dm, '!timezone');
  return saidAbout(ada, request).map(({ content }) => content.body);
}

beforeAll(async () => {
  // Synapse may run in a chroot, and has to see the file.
  const { root = '' } = await findSynapse();
  folder = mkdtempSync(join(root ? join(root, 'tmp') : tmpdir(), 'appservice-'));
  const file = join(folder, 'registration.yaml');
  const appservice = { registration: file, listen: `127.0.0.1:${await freePort()}` };
  matrix = { homeserver: 'http://127.0.0.1:1', user: ASSISTANT, appservice };
  expect(JSON.parse((await cli('registration', matrix)).stdout)).toMatchObject({ file, tokens: 'new' });
  registration = parse(readFileSync(file, 'utf8'));

  const settings = { app_service_config_files: [file.slice(root.length)] };
  const started = await running.all([startSynapse({ rateLimits: 'default', settings }), startGitea(), startBrowser()]);
  const [synapse, , browser] = started;
  const { url } = await running.add(startRecorder(started[1].url, () => meanwhile.shift()?.()));
  gitea = { ...started[1], url };
  matrix.homeserver = synapse.url;
  const people = await Promise.all(['ada', 'bea', 'guest'].map((name) => synapse.register(name)));
  for (const { userId } of people) await synapse.unlimit(userId);
  const config = { matrix, limits: { requests_per_minute: 1000 } };
  const owners = [people[0].userId, people[1].userId];
  [bot, ada, bea, guest] = await running.all([
    startBot({ homeserver: synapse.url, login: { userId: ASSISTANT, password: '' }, owners, gitea, config }),
    MatrixUser.login(synapse.url, people[0]),
    MatrixUser.login(synapse.url, people[1]),
    MatrixUser.login(synapse.url, people[2]),
  ]);
  page = await newProfile(browser);
});

afterAll(async () => {
  await running.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('the registration is private, claims the bot alone, and keeps its tokens when it is written again', async () => {
  expect(JSON.parse((await cli('registration', matrix)).stdout).tokens).toBe('kept');
  expect(parse(readFileSync(matrix.appservice.registration, 'utf8'))).toEqual(registration);
  expect(statSync(matrix.appservice.registration).mode & 0o777).toBe(0o600);
  const claimed = new RegExp(registration.namespaces.users[0].regex);
  expect([ASSISTANT, '@assistant2:localhost', `${ASSISTANT}.org`].map((id) => claimed.test(id))).toEqual([true, false, false]);
});

test('a registration that is missing, or that the homeserver has not been given, stops the start with the cure', async () => {
  const other = { ...matrix, appservice: { ...matrix.appservice, registration: 'other.yaml' } };
  expect((await cli('start', other)).stderr).toContain('Run "connect-bot registration" first.');
  await cli('registration', other);
  expect((await cli('start', other)).stderr).toContain('app_service_config_files');
});

test('files and earlier messages are reached with the service’s own token', async () => {
  const transport = (await appserviceTransport(matrix, undefined as never, undefined as never))!;
  const bytes = Buffer.from([0, 255, 13, 10]);
  const uploaded = await transport.upload({ name: 'a b.bin', bytes }, false, 10_000);
  expect(Buffer.from(await transport.download(uploaded, 10_000))).toEqual(bytes);
  expect(await transport.uploadLimit()).toBe(50 * 1024 * 1024);
  const room = await bea.createsRoom({ ...PLAIN, history: 'world_readable' });
  const found = await transport.message(room, await bea.says(room, 'earlier'));
  expect(found).toMatchObject({ sender: bea.id, content: { body: 'earlier' } });
  await transport.stop();
});

test('what was said between the invitation and the join is answered', async () => {
  await bot.kill();
  dm = await ada.createsDm(ASSISTANT, PLAIN);
  const early = await ada.says(dm, '!timezone');
  await bot.restart();
  await hears(ada, early);
  expect(await allAbout(early)).toHaveLength(1);
});

describe('a request in a shared room', () => {
  let room: string;
  let request: string;

  test('gets its card in the DM, and after connecting its answer, while the room gets a pointer', async () => {
    room = await ada.createsRoom({ invite: [ASSISTANT, guest.id], ...PLAIN });
    await guest.joins(room);
    await ada.sees(room, ASSISTANT, 'join');
    request = await ada.says(room, 'list my repositories', { mention: ASSISTANT });
    const card = await hears(ada, request, 'Connect Gitea');
    expect(card.room).toBe(dm);

    await page.goto(linkIn(card));
    await ada.says(dm, await pairingCode(page));
    await showsHeading(page, 'Connect Gitea');
    await submitsToken(page, gitea.token);
    expect((await hears(ada, request, 'sample/private-notes')).room).toBe(dm);
    await hears(guest, request, 'your DM');
    expect(guest.messages(room, ASSISTANT)).toHaveLength(1);
    expect(guest.syncs.join()).not.toMatch(/\/connect\/|private-notes|Gitea/);
  });

  test('from an owner with no DM makes an unencrypted one, where the card leads to one answer', async () => {
    await ada.invites(room, bea.id);
    await bea.joins(room);
    await bea.says(room, '!timezone');
    const made = await bea.invitedBy(ASSISTANT);
    await bea.joins(made);
    expect(bea.client.getRoom(made)?.hasEncryptionStateEvent()).toBe(false);

    const asked = await bea.says(made, 'list my repositories');
    const card = await hears(bea, asked, 'Connect Gitea');
    await page.context().clearCookies();
    await page.goto(linkIn(card));
    await bea.says(made, await pairingCode(page));
    await showsHeading(page, 'Connect Gitea');
    await submitsToken(page, gitea.token);
    await hears(bea, asked, 'sample/private-notes');
    await asks(bea, made, '!timezone');
    expect(saidAbout(bea, asked).map((said) => said.room)).toEqual([made, made]);
  });
});

test('a burst well past Synapse’s default limit is answered with no wait', async () => {
  const requests = [];
  for (let count = 0; count < 25; count++) requests.push(await ada.says(dm, '!timezone'));
  // At the default rate, 15 messages past the burst of 10 would take 75 s, and `hears` gives up after 30.
  await Promise.all(requests.map((request) => hears(ada, request)));
  expect(requests.map((request) => saidAbout(ada, request).length)).toEqual(Array(25).fill(1));
});

test('a transaction that was acknowledged outlives SIGKILL, and one that is repeated is answered once', async () => {
  const body = JSON.stringify({ events: [null, { room_id: dm, type: 7 }, messageOf('$pushed', '!timezone')] });
  expect((await push(body)).status).toBe(200);
  await bot.kill('SIGKILL');
  const meanwhile = await ada.says(dm, 'list my repositories');
  await bot.restart();
  await Promise.all([hears(ada, '$pushed'), hears(ada, meanwhile)]);
  expect((await Promise.all([push(body), push(body)])).map(({ status }) => status)).toEqual([200, 200]);
  expect([await allAbout('$pushed'), await allAbout(meanwhile)]).toMatchObject([{ length: 1 }, { length: 1 }]);
});

test('only the homeserver’s token is heard, and a body that does not read is refused', async () => {
  const body = JSON.stringify({ events: [messageOf('$unheard', '!timezone')] });
  const answers = await Promise.all([push(body, 'wrong'), push(body, registration.as_token), push('{'), push('{"events":1}')]);
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 400, 400]);
  expect(await allAbout('$unheard')).toEqual([]);
});

test('in an encrypted DM nothing is sent, the bot’s name says why, and each message is answered in the other DM', async () => {
  const encrypted = await opensDm(ada);
  await ada.waitFor(({ room, content }) => room === encrypted && content.displayname?.includes('can’t read encrypted rooms'));
  for (const text of ['list my repositories', 'hello?']) {
    const request = await ada.says(encrypted, text);
    expect((await hears(ada, request, 'That room is encrypted')).room).toBe(dm);
    expect(await allAbout(request)).toHaveLength(1);
  }
  expect(ada.messages(encrypted, ASSISTANT)).toEqual([]);
});

test('an answer that is due in a DM which has since been encrypted goes to a new one', async () => {
  const request = await ada.says(dm, 'list my repositories');
  await hears(ada, request);
  const before = ada.messages(dm, ASSISTANT).length;
  meanwhile.push(() =>
    ada.act((client) => client.sendStateEvent(dm, 'm.room.encryption' as any, { algorithm: 'm.megolm.v1.aes-sha2' })),
  );
  await ada.says(dm, 'list my repositories');
  const made = await ada.invitedBy(ASSISTANT);
  await ada.joins(made);
  expect((await ada.waitFor(({ room, content }) => room === made && content.body)).content.body).toContain('private-notes');
  expect(ada.messages(dm, ASSISTANT)).toHaveLength(before);
});

test('it stops cleanly, having logged no error and no token', async () => {
  expect(await bot.kill('SIGTERM')).toBe(0);
  expect(logEntries(bot).filter(({ level }) => level === 'error')).toEqual([]);
  for (const token of [registration.as_token, registration.hs_token]) expect(bot.log()).not.toContain(token);
});
