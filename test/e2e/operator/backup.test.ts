import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { startBrowser } from '../../../dev/servers/browser.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { startPostgres } from '../../../dev/servers/postgres.ts';
import { startSynapse } from '../../../dev/servers/synapse.ts';
import { until } from '../../support/bot-process.ts';
import { ASSISTANT, asks, hears, linkIn, opensDm, pairingCode, saidAbout, showsHeading } from '../../support/chat.ts';
import { gate } from '../../support/gate.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { Running } from '../../support/running.ts';
import { keyOf, specOf, startService } from '../../support/world-service.ts';
import { published, Site } from './site.ts';

// One installation, moved from SQLite to SQLite, on to PostgreSQL, and back.

const running = new Running();
let replaced: Site;
let synapse, postgres, service, settings, site: Site, bot, ada: MatrixUser, dm: string, metrics: string, firstBackup: string;

const seen = () => published(synapse.url, ada.client.getAccessToken()!, ASSISTANT);
const written = () => service.writes().map(({ body }) => JSON.parse(body).name);
const notes = () => ada.messages(dm, ASSISTANT).filter(({ content }) => content.body.includes('restored from a backup'));

const copyNotes = () =>
  ada.messages(dm, ASSISTANT).flatMap(({ content: { body } }) => (body.includes('from an old copy') ? [body] : []));
const holds = ({ folder }: Site, words: string) =>
  ['bot.db', 'bot.db-wal'].some((file) => readFileSync(join(folder, 'data', file)).includes(words));

async function newSite(more = {}) {
  const next = await running.add(Site.make({ ...settings, ...more }));
  mkdirSync(join(next.folder, 'apps'));
  for (const [name, things] of Object.entries({ acme: 'widgets', birch: 'letters' })) {
    writeFileSync(join(next.folder, `apps/${name}.yaml`), JSON.stringify(specOf(service.host, name, things)));
  }
  return next;
}

/** Restores into an empty folder, starts there, and returns the note that Ada gets. */
async function moves(backup: string, more = {}) {
  const before = notes().length;
  site = await newSite(more);
  expect(await site.json('restore', backup)).toHaveProperty('restored');
  bot = await site.start();
  await until('the note', () => notes().length > before);
  return notes().at(-1)!.content.body;
}

beforeAll(async () => {
  let browser;
  [synapse, postgres, service, browser] = await running.all([startSynapse(), startPostgres(), startService(), startBrowser()]);
  const { userId: user, password } = await synapse.register('assistant');
  ada = await running.add(MatrixUser.login(synapse.url, await synapse.register('ada')));
  metrics = `127.0.0.1:${await freePort()}`;
  settings = {
    matrix: { homeserver: synapse.url, user, password },
    owners: [ada.id],
    catalog: { dirs: ['apps'], fetch_documents: false },
    egress: { allow_private: [service.host] },
  };
  site = await newSite({ metrics: { listen: metrics } });
  bot = await site.start();
  dm = await opensDm(ada);
  const request = await ada.says(dm, 'list my widgets');
  const [link, page] = [linkIn(await hears(ada, request, 'Connect Acme')), await browser.newPage()];
  await page.goto(link);
  await asks(ada, dm, await pairingCode(page));
  await showsHeading(page, 'Connect Acme');
  await page.getByLabel('API key').fill(keyOf('ada'));
  await page.getByRole('button', { name: 'Connect', exact: true }).click();
  await hears(ada, request, 'secret acme data of ada');
  await asks(ada, dm, '!level *create allow');
});
afterAll(() => running.stop());

test('metrics are on their own port, and the public one has nothing for operators without the token', async () => {
  const scrape = async () => (await fetch(`http://${metrics}/metrics`)).text();
  await until('the resume to count', async () => (await scrape()).includes('connect_bot_resume_seconds_count 1'));
  expect((await fetch(`http://${site.listen}/metrics`)).status).toBe(404);
  expect((await fetch(`http://${site.listen}/api/operator/snapshot`, { method: 'POST' })).status).toBe(401);
});

test('a second bot on the folder is refused', async () => {
  expect(await site.run('start')).toEqual({ code: 1, output: expect.stringContaining('in use by another process') });
});

test('a backup of a running bot, restored, answers in the same DM on a new device, and repeats no write', async () => {
  const waiting = await ada.says(dm, 'list my letters');
  const oldLink = linkIn(await hears(ada, waiting, 'Connect Birch'));
  const held = gate();
  service.intercept = () => held.opened.then(() => undefined);
  const requests = [await ada.says(dm, 'make a widgets called sent'), await ada.says(dm, 'make a widgets called queued')];
  await until('both to be taken in', async () => {
    const text = await (await fetch(`http://${metrics}/metrics`)).text();
    return written().length === 1 && text.includes('connect_bot_tasks_open 3');
  });
  firstBackup = (await site.json('backup', 'first.backup')).backup;
  expect(statSync(firstBackup).mode & 0o777).toBe(0o600);
  expect(readdirSync(join(site.folder, 'data')).join()).not.toContain('snapshot');
  held.open();
  requests.push(await ada.says(dm, 'make a widgets called later'));
  await hears(ada, requests[2], 'Made later');
  const before = await seen();
  await bot.stop('SIGKILL');
  const unheard = await ada.says(dm, 'make a widgets called unheard');

  const note = await moves(firstBackup);
  expect(note).toMatch(/were open.*list my letters.*called sent.*called queued/s);
  expect(await asks(ada, dm, 'list my widgets')).toContain('secret acme data of ada');
  expect(await asks(ada, dm, 'make a widgets called anew')).toContain('Made anew');
  expect(written()).toEqual(['sent', 'queued', 'later', 'anew']);
  expect([...requests, waiting, unheard].map((request) => saidAbout(ada, request).length)).toEqual([1, 1, 1, 1, 0]);
  expect(ada.messages(dm, ASSISTANT).filter(({ encrypted }) => !encrypted)).toEqual([]);
  expect(ada.client.getRooms()).toHaveLength(1);
  expect((await fetch(site.url + new URL(oldLink).pathname)).ok).toBe(false);
  const after = await seen();
  expect(after).toMatchObject({ identity: before.identity, devices: [{ signed: true }] });
  expect(after.devices[0].id).not.toBe(before.devices[0].id);
});

test('nothing is overwritten, and a bad file is named', async () => {
  const empty = await newSite();
  const variant = (name: string, change: (file: string) => void) => {
    cpSync(firstBackup, join(empty.folder, name));
    change(join(empty.folder, name));
    return name;
  };
  const cut = variant('cut', (file) => writeFileSync(file, readFileSync(file).subarray(0, 20_000)));
  const newer = variant('newer', (file) => new Sqlite(file).exec("insert into kysely_migration values ('9999', '2999')").close());
  expect((await site.json('backup', firstBackup)).detail).toContain('never replaces');
  expect((await site.json('restore', firstBackup)).detail).toContain('Stop it first');
  expect((await empty.json('backup', 'b')).detail).toContain('There is no database');
  expect((await empty.json('restore', 'missing')).detail).toContain('cannot be read');
  expect((await empty.json('restore', cut)).detail).toContain('is damaged');
  expect((await empty.json('restore', newer)).detail).toContain('newer version');
  expect(await empty.json('restore', firstBackup)).toMatchObject({ open_requests: 3 });
  expect((await empty.json('restore', firstBackup)).detail).toContain('not empty');
});

test('a backup moves a bot to PostgreSQL, where it stops the one that was left running', async () => {
  const [left, leftSite, database] = [bot, site, await postgres.create()];
  replaced = leftSite;
  expect(await moves((await site.json('backup', 'second.backup')).backup, { database })).toContain(
    'None of your requests was open',
  );
  expect(await left.exited).toBe(1);
  expect(await leftSite.run('start')).toEqual({ code: 1, output: expect.stringContaining('connect-bot take-over') });
  expect((await leftSite.doctor('--skip-rate-limit')).login).toContain('fail: Another installation');
  expect(await asks(ada, dm, 'make a widgets called moved')).toContain('Made moved');
  expect(await site.doctor('--skip-rate-limit')).toMatchObject({
    ok: true,
    database: expect.stringContaining('1 connected account'),
  });
  expect((await site.json('restore', firstBackup)).detail).toContain('Stop it first');
  expect((await site.json('workspace', 'list')).workspaces).toMatchObject([{ owner: ada.id, accounts: 1 }]);
});

test('a backup of a running PostgreSQL is the same kind of file', async () => {
  const { backup } = await site.json('backup', 'third.backup');
  await bot.stop();
  await moves(backup);
  expect(await asks(ada, dm, 'list my widgets')).toContain('secret acme data of ada');
  expect(written()).toEqual(['sent', 'queued', 'later', 'anew', 'moved']);
});

test('an installation that was replaced comes back when its operator says so, and repeats nothing', async () => {
  const other = bot;
  expect((await site.json('take-over')).detail).toContain('Stop it first');
  site = replaced;
  expect(await site.json('take-over')).toMatchObject({ open_requests: 0 });
  bot = await site.start();
  expect(await other.exited).toBe(1);
  expect(await asks(ada, dm, 'make a widgets called back')).toContain('Made back');
  expect(written().slice(4)).toEqual(['moved', 'back']);
});

test('a plain copy of data_dir is treated as a restored backup', async () => {
  const [told, done] = [copyNotes().length, written().length];
  const { token } = await site.json('token', 'create');
  const held = gate();
  service.intercept = () => held.opened.then(() => undefined);
  await ada.says(dm, 'make a widgets called first');
  const queued = await ada.says(dm, 'make a widgets called second');
  await until('both to be taken in', () => written().length > done && holds(site, 'called second'));
  const copy = await newSite();
  cpSync(join(site.folder, 'data'), join(copy.folder, 'data'), { recursive: true, filter: (file) => !file.endsWith('.sock') });
  held.open();
  await hears(ada, queued, 'Made second');
  await asks(ada, dm, 'make a widgets called third');
  await bot.stop('SIGKILL');

  site = copy;
  await (await site.start()).stop('SIGKILL');
  bot = await site.start();
  expect(await asks(ada, dm, 'make a widgets called fourth')).toContain('Made fourth');
  expect(written().slice(done)).toEqual(['first', 'second', 'third', 'fourth']);
  expect(copyNotes().slice(told)).toEqual([expect.stringMatching(/were open.*called first.*called second/s)]);
  const answer = await fetch(`${site.url}/mcp`, { method: 'POST', headers: { authorization: `Bearer ${token}` } });
  expect(await answer.text()).toContain('suspended');
});

test('workspaces are exported and reset while the bot runs, and deleted while it does not', async () => {
  expect((await site.json('workspace', 'export', ada.id)).connections).toMatchObject([{ name: 'acme' }]);
  expect((await site.json('workspace', 'reset', ada.id)).detail).toContain('--yes');
  await site.json('workspace', 'reset', ada.id, '--yes');
  await ada.waitFor(({ content }) => content.body?.includes('has reset your workspace'));
  expect(await asks(ada, dm, 'list my widgets')).toContain('Connect Acme');
  await bot.stop();
  expect(await site.json('workspace', 'delete', ada.id, '--yes')).toEqual({ deleted: ada.id });
  expect(await site.json('workspace', 'list')).toEqual({ workspaces: [] });
  expect(readFileSync(join(site.folder, 'data/bot.db')).includes('ada@acme.example')).toBe(false);
});
