import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Browser, Page } from 'playwright-core';
import { packagePath } from '../../core/paths.ts';
import { type Bot, startBot } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { type Clients, panelUrl, serveClients } from '../../dev/servers/clients.ts';
import { type Login, type Synapse, startSynapse } from '../../dev/servers/synapse.ts';
import { ASSISTANT, asks, hears, linkIn, opensDm, pairingCode, saidAbout, showsHeading } from '../support/chat.ts';
import { newProfile } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';
import { keyOf, specOf, startService } from '../support/world-service.ts';
import { photograph } from './web/browser.ts';

// Ada's laptop holds her cross-signing identity. The thief is another login of hers, made with her password alone.
// The tests run in order, as one story.

const running = new Running();
const apps = mkdtempSync(join(tmpdir(), 'trust-'));
let synapse: Synapse;
let service: Awaited<ReturnType<typeof startService>>;
let clients: Clients;
let browser: Browser;
let bot: Bot;
let account: Login;
let botAccount: Login;
let laptop: MatrixUser;
let thief: MatrixUser;
let phone: MatrixUser;
/** Paired before the pin, and after it. */
let oldPage: Page;
let page: Page;
let dm: string;

const made = () => service.writes().map(({ body }) => JSON.parse(body).name);
const logsIn = (login = account) => running.add(MatrixUser.login(synapse.url, login));
const told = (user: MatrixUser, words: RegExp) =>
  user.waitFor(({ sender, content }) => sender === ASSISTANT && words.test(content?.body ?? ''));
const operator = async (...args: string[]) =>
  JSON.parse(
    (await promisify(execFile)(process.execPath, [packagePath('dist/app/cli.js'), ...args, '--config', bot.configFile])).stdout,
  );

/** Once it has had the bot's newest event, and so every key that came before. */
async function allReadBy(user: MatrixUser, reader = laptop) {
  const { id } = await hears(reader, await reader.says(dm, '!timezone'));
  await user.waitFor((event) => event.id === id);
  await new Promise((resolve) => setTimeout(resolve, 500));
  return JSON.stringify(user.received.filter(({ sender }) => sender === ASSISTANT).map(({ content }) => content));
}

/** Past the client, which would encrypt. */
async function postsRaw({ client }: MatrixUser, type: string, content: object): Promise<string> {
  const url = `${synapse.url}/_matrix/client/v3/rooms/${encodeURIComponent(dm)}/send/${type}/${randomUUID()}`;
  const headers = { authorization: `Bearer ${client.getAccessToken()}` };
  return ((await (await fetch(url, { method: 'PUT', headers, body: JSON.stringify(content) })).json()) as any).event_id;
}

async function pairs(user: MatrixUser) {
  const fresh = await newProfile(browser);
  await fresh.goto(`${bot.url}/settings`);
  return { page: fresh, sent: await user.says(dm, await pairingCode(fresh)) };
}

beforeAll(async () => {
  [synapse, service, browser] = await running.all([startSynapse(), startService(), startBrowser()]);
  clients = await running.add(serveClients(synapse.url));
  [botAccount, account] = await Promise.all(['assistant', 'ada'].map((name) => synapse.register(name)));
  for (const [name, things] of [
    ['acme', 'widgets'],
    ['birch', 'letters'],
  ])
    writeFileSync(join(apps, `${name}.json`), JSON.stringify(specOf(service.host, name, things)));
  const config = {
    catalog: { dirs: [apps], fetch_documents: false },
    egress: { allow_private: [service.host] },
    cards: { private: ['dm', 'panel'] },
  };
  bot = await running.add(startBot({ homeserver: synapse.url, login: botAccount, owners: [account.userId], config }));
  [laptop, thief] = await Promise.all([logsIn(), logsIn()]);
  dm = await opensDm(laptop);
  await thief.sees(dm, ASSISTANT, 'join');
});

afterAll(async () => {
  await running.stop();
  rmSync(apps, { recursive: true });
});

test('with no cross-signing, every device of the owner’s works', async () => {
  const request = await laptop.says(dm, 'find widgets videos');
  oldPage = await newProfile(browser);
  await oldPage.goto(linkIn(await hears(laptop, request, 'Connect Acme')));
  await laptop.says(dm, await pairingCode(oldPage));
  await oldPage.getByLabel('API key').fill(keyOf('ada'));
  await oldPage.getByRole('button', { name: 'Connect', exact: true }).click();
  await showsHeading(oldPage, 'Connected');
  await asks(thief, dm, '!level acme_* allow');
  expect(await asks(thief, dm, 'find widgets videos')).toBe('Found: a public video');
  expect(await operator('trust', 'list')).toEqual({ owners: [{ owner: account.userId, protection: 'none' }] });
});

test('the first message from a cross-signed device pins, and the device that is shut out can read that', async () => {
  await laptop.setsUpCrossSigning(account.password);
  expect(await asks(laptop, dm, 'list my widgets')).toMatch(/secret acme data/);
  const { content } = await told(thief, /only your verified Matrix devices/);
  expect(content.body).toContain(thief.client.getDeviceId());
  expect(content.body).not.toContain(laptop.client.getDeviceId());
  expect(await allReadBy(thief)).not.toMatch(/secret/);
});

describe('a login that is not signed', () => {
  test('asks for private data, and is told to verify itself', async () => {
    await hears(laptop, await thief.says(dm, 'count my widgets'), 'secret acme data');
    await told(thief, /verify it in your Matrix app/);
    await told(laptop, /If it isn’t yours, change your Matrix password/);
    expect(await allReadBy(thief)).not.toMatch(/secret/);
  });

  test('asks for a write at allow, says yes and reacts', async () => {
    const request = await thief.says(dm, 'make a widgets called theirs');
    const card = await hears(laptop, request, 'device that you haven’t verified');
    for (const text of ['yes', 'yes 1']) await hears(laptop, await thief.says(dm, text), 'settles nothing');
    await thief.reacts(dm, card.id!, '✅');
    await told(laptop, /reaction can’t approve/);
    await laptop.says(dm, 'no');
    await hears(laptop, request, 'haven’t done that');
    expect(made()).toEqual([]);
  });

  test('sends a pairing code', async () => {
    const theirs = await pairs(thief);
    await hears(laptop, theirs.sent, 'no browser was signed in');
    await theirs.page.reload();
    expect(await pairingCode(theirs.page)).toMatch(/-/);
  });

  test('opens the panel', async () => {
    const sam = await synapse.register('sam');
    const room = await laptop.createsRoom({ name: 'Team', invite: [ASSISTANT, sam.userId], encrypted: false });
    await laptop.sees(room, ASSISTANT, 'join');
    await hears(laptop, await laptop.says(room, 'list my letters', { mention: ASSISTANT }), 'Connect Birch');
    await hears(laptop, await laptop.says(room, 'make a widgets called bolt', { mention: ASSISTANT }), 'came unencrypted');
    const theirs = await newProfile(browser);
    await theirs.goto(await clients.widgetHostUrl(account, panelUrl(bot.url, room)));
    const panel = theirs.frameLocator('iframe');
    await panel.getByRole('link', { name: 'Open our DM' }).waitFor();
    await photograph(theirs, 'panel-pinned');
    expect(await panel.locator('main').innerHTML()).not.toMatch(/birch|acme|bolt|widgets|letters/i);
    const [tab] = await Promise.all([
      theirs.context().waitForEvent('page'),
      panel.getByRole('button', { name: 'Open its page' }).click(),
    ]);
    await pairingCode(tab);
    expect(await tab.content()).not.toMatch(/birch/i);
    await asks(laptop, dm, '!cancel all');
  });

  test('writes unencrypted into the DM', async () => {
    const plain = await postsRaw(thief, 'm.room.message', { msgtype: 'm.text', body: 'make a widgets called plain' });
    await told(laptop, /came unencrypted, in a room that is encrypted/);
    await allReadBy(thief);
    expect(saidAbout(laptop, plain)).toEqual([]);
    expect(made()).toEqual([]);
  });

  test('posts the owner’s ciphertexts again, also after a restart and in another spelling', async () => {
    const ciphertextOf = async (id: string) => (await thief.waitFor((event) => event.id === id)).raw.content;
    const write = await laptop.says(dm, 'make a widgets called once');
    await hears(laptop, write, 'Made once');
    const yes = await laptop.says(dm, 'yes');
    await hears(laptop, yes, 'Nothing is waiting');
    await bot.restart();
    const card = await hears(laptop, await thief.says(dm, 'make a widgets called theirs'), 'Shall I do this');
    const original = await ciphertextOf(write);
    const padded = original.ciphertext.padEnd(Math.ceil(original.ciphertext.length / 4) * 4, '=');
    const replays = [
      await postsRaw(thief, 'm.room.encrypted', original),
      await postsRaw(thief, 'm.room.encrypted', { ...original, ciphertext: padded }),
      await postsRaw(thief, 'm.room.encrypted', {
        ...(await ciphertextOf(yes)),
        'm.relates_to': { 'm.in_reply_to': { event_id: card.id } },
      }),
    ];
    await asks(laptop, dm, '!cancel all');
    await allReadBy(thief);
    expect(made()).toEqual(['once']);
    expect(replays.flatMap((replay) => saidAbout(laptop, replay))).toEqual([]);
  });
});

test('another login of the bot’s own account gets no key', async () => {
  const other = await logsIn(botAccount);
  await asks(laptop, dm, 'list my widgets');
  expect(await allReadBy(other)).not.toMatch(/secret/);
});

test('the owner’s second device works as soon as it is signed', async () => {
  phone = await logsIn();
  await laptop.signs(phone);
  expect(await asks(phone, dm, 'make a widgets called mobile')).toBe('Made mobile');
  await asks(phone, dm, '!level acme_create ask');
  const request = await phone.says(dm, 'make a widgets called Thursday');
  await hears(phone, request, 'Thursday');
  await phone.edits(dm, request, 'make a widgets called Friday');
  const card = await hears(phone, request, 'Friday');
  await phone.says(dm, 'yes', { replyTo: card.id });
  await hears(phone, request, 'Made Friday');
  expect(made().slice(-2)).toEqual(['mobile', 'Friday']);
  await asks(phone, dm, '!level acme_create allow');
  page = (await pairs(phone)).page;
  await page.getByRole('link', { name: 'Workspace' }).waitFor();
});

test('a pasted key is deleted from the DM', async () => {
  const pasted = await laptop.says(dm, `ghp_${'a1B2'.repeat(9)}`);
  const redaction = await laptop.waitFor(({ type, sender }) => type === 'm.room.redaction' && sender === ASSISTANT);
  expect(redaction.raw.redacts ?? redaction.content.redacts).toBe(pasted);
});

test('the thief resets the identity: the owner is told, and her devices go on working', async () => {
  await thief.setsUpCrossSigning(account.password);
  const [accept] = /!trust accept [\dA-F-]+/.exec((await told(laptop, /identity has been reset/)).content.body)!;
  for (const text of [accept, '!trust off']) await hears(laptop, await thief.says(dm, text), 'Only an encrypted message');
  await hears(laptop, await thief.says(dm, 'make a widgets called theirs'), 'Shall I do this');
  await asks(laptop, dm, '!cancel all');
  await bot.restart();
  expect(await asks(phone, dm, 'make a widgets called still')).toBe('Made still');
  expect(await asks(laptop, dm, 'list my widgets')).toMatch(/secret/);
  expect(made()).not.toContain('theirs');
  expect(await allReadBy(thief)).not.toMatch(/secret|Made /);
});

describe('a real reset', () => {
  /** On a new device, which is told the way back in a form that it can read. */
  async function resets() {
    const fresh = await logsIn();
    await fresh.setsUpCrossSigning(account.password);
    await fresh.says(dm, 'list my widgets');
    const { content } = await told(fresh, /A message came from[\s\S]+accept the new identity/);
    return { fresh, code: /!trust accept ([\dA-F-]+)/.exec(content.body)![1] };
  }

  test('is accepted in a browser that was paired since the pin, and in no other', async () => {
    const { fresh, code } = await resets();
    await oldPage.goto(`${bot.url}/settings/workspace`);
    await oldPage.getByText('so it cannot change that').waitFor();
    const headers = { origin: bot.url };
    await oldPage.request.post(`${bot.url}/settings/workspace/identity/accept`, { form: { code }, headers });
    await oldPage.request.post(`${bot.url}/settings/workspace/identity/off`, { form: {}, headers });
    expect((await operator('trust', 'list')).owners).toMatchObject([{ protection: 'on', changed: { code } }]);

    await page.goto(`${bot.url}/settings/workspace`);
    await photograph(page, 'settings-identity');
    await page.getByRole('button', { name: 'Accept the new identity' }).click();
    await page.getByText('Your new identity is accepted.').waitFor();
    expect(await asks(fresh, dm, 'make a widgets called anew')).toBe('Made anew');
    expect(await allReadBy(laptop, fresh)).not.toMatch(/Made anew/);
    laptop = fresh;
  });

  test('is accepted from a device that was verified before, where it was made', async () => {
    const before = laptop.received.length;
    await laptop.setsUpCrossSigning(account.password);
    const { content } = await laptop.waitFor(
      (event) => laptop.received.indexOf(event) >= before && /^⚠️ Your Matrix identity/.test(event.content?.body ?? ''),
    );
    await laptop.says(dm, /!trust accept [\dA-F-]+/.exec(content.body)![0]);
    expect(await asks(laptop, dm, '!timezone').then(() => asks(laptop, dm, '!trust'))).toBe(
      'Only your verified devices speak for you.',
    );
  });

  test('is accepted by the operator', async () => {
    const { fresh, code } = await resets();
    expect(await operator('trust', 'accept', account.userId, code)).toMatchObject({ protection: 'on' });
    expect(await asks(fresh, dm, 'make a widgets called last')).toBe('Made last');
    expect(await allReadBy(thief, fresh)).not.toMatch(/secret|Made /);
  });
});
