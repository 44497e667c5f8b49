import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { packagePath } from '../../../core/paths.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { startPostgres } from '../../../dev/servers/postgres.ts';
import { ensureKeyFile } from '../../../egress/keys/key-file.ts';
import { until } from '../../support/bot-process.ts';
import { Running } from '../../support/running.ts';
import { Site } from './site.ts';

// What stands between an operator's mistake and the data. All of it comes before the homeserver, so there is none.

const running = new Running();
let postgres, settings;
beforeAll(async () => {
  postgres = await running.add(startPostgres());
  const homeserver = `http://127.0.0.1:${await freePort()}`;
  settings = { matrix: { homeserver, user: '@bot:test', password: 'unused' }, owners: ['@ada:test'] };
});
afterAll(() => running.stop());

const inData = (site: Site, name = '') => join(site.folder, 'data', name);
const refusal = (words: string) => ({ code: 2, output: expect.stringContaining(words) });
const startsAndStops = async (site: Site) => (await site.start('healthz')).stop();

/** As release 0.1.0 left it, with one connected account. */
async function oldSite(more = {}) {
  const site = await running.add(Site.make({ ...settings, ...more }));
  const released = (name: string) => readFileSync(packagePath('test/unit/release', name), 'utf8');
  mkdirSync(inData(site));
  new Sqlite(inData(site, 'bot.db')).exec(`BEGIN; ${released('0.1.0.sql')} COMMIT;`).close();
  writeFileSync(inData(site, 'master.key'), released('test.key'));
  return site;
}

function ask(file: string, query: string) {
  const database = new Sqlite(file);
  const answer = database.prepare(query).pluck().get();
  database.close();
  return answer;
}
const versionOf = (file: string) => ask(file, 'select max(name) from kysely_migration');

test('only start upgrades a database, after a backup that restores and that goes with the conversations', async () => {
  const site = await oldSite();
  expect((await site.doctor()).database).toMatch(/^ok: .*1 connected account.*the next start upgrades it/);
  expect((await site.json('workspace', 'list')).detail).toContain('Run "connect-bot start" once');
  expect(versionOf((await site.json('backup', 'old.backup')).backup)).toBe('0007-upkeep');
  expect(versionOf(inData(site, 'bot.db'))).toBe('0007-upkeep');

  await startsAndStops(site);
  const kept = inData(site, 'before-upgrade-0007-upkeep.backup');
  expect(versionOf(inData(site, 'bot.db'))).not.toBe('0007-upkeep');
  expect(versionOf(kept)).toBe('0007-upkeep');
  const other = await running.add(Site.make(settings));
  expect(await other.json('restore', kept)).toMatchObject({ open_requests: 1 });

  utimesSync(kept, 0, new Date(Date.now() - 8 * 86_400_000));
  await startsAndStops(site);
  expect(existsSync(kept)).toBe(false);
});

test('what a killed backup left is removed, and what a running one uses is not', async () => {
  const site = await oldSite();
  const ended = site.begin('--version');
  await ended.exited;
  const id = 'a'.repeat(24);
  const [left, used] = [[`snapshot-${id}.db`, `snapshot-${ended.pid}-${id}.db-journal`], `snapshot-${process.pid}-${id}.db`];
  const snapshotsIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith('snapshot'));
  for (const name of [...left, used]) writeFileSync(join(site.folder, name), '');
  await site.json('backup', 'one.backup');
  expect(snapshotsIn(site.folder)).toEqual([used]);
  for (const name of [...left, used]) writeFileSync(inData(site, name), '');
  await startsAndStops(site);
  expect(snapshotsIn(inData(site))).toEqual([used]);
});

test('backup refuses keys that do not open the accounts, and a folder that is not there', async () => {
  const site = await oldSite();
  rmSync(inData(site, 'master.key'));
  await ensureKeyFile(inData(site, 'master.key'));
  expect(await site.run('backup', 'b')).toEqual(refusal('lacks the master key of 1 of the 1 connected accounts'));
  expect(readdirSync(site.folder).sort()).toEqual(['connect-bot.yaml', 'data']);
  expect(await site.json('backup', '--no-keys', 'b')).toMatchObject({ master_keys: false });
  expect(await site.run('backup', 'missing/b')).toEqual(refusal('There is no folder'));
});

test('start refuses a master key that is missing or wrong, until it is told that the key is lost', async () => {
  const site = await oldSite();
  const keyFile = inData(site, 'master.key');
  rmSync(keyFile);
  expect(await site.run('start')).toEqual(refusal(`There is no ${keyFile}, which held the master key of 1 connected account`));
  expect(existsSync(keyFile)).toBe(false);
  await ensureKeyFile(keyFile);
  expect(await site.run('start')).toEqual(refusal(`${keyFile} lacks the master key`));

  expect(await site.json('keys-lost')).toEqual({ signed_out: 1 });
  expect(ask(inData(site, 'bot.db'), 'select status from accounts')).toBe('signed_out');
  await startsAndStops(site);
});

test('an egress that is started again makes no new key in place of one that has gone', async () => {
  const site = await oldSite();
  const bot = await site.start('healthz');
  await until('the egress', () => bot.log().includes('the egress is listening'));
  rmSync(inData(site, 'master.key'));
  process.kill(Number(/"pid":(\d+),"name":"egress"/.exec(bot.log())![1]), 'SIGKILL');
  await until('the complaint', () => bot.log().includes('There is no key file'));
  expect(existsSync(inData(site, 'master.key'))).toBe(false);
  await bot.stop();
});

test('a bot stops when an egress that runs alone comes up without the key, and starts once that has it', async () => {
  const listen = `127.0.0.1:${await freePort()}`;
  const site = await oldSite({ egress: { listen, url: `http://${listen}`, token: 'a-token-of-this-test', key_file: 'own.key' } });
  const bot = site.begin('start');
  await bot.shows('waiting for the homeserver');
  await site.begin('egress').shows('listening');
  expect(await bot.exited).toBe(2);
  expect(bot.output()).toContain('the egress at egress.url lacks the master key');
  expect(await site.run('start')).toEqual(refusal('the egress at egress.url lacks the master key'));
  renameSync(inData(site, 'master.key'), join(site.folder, 'own.key'));
  expect(await site.json('keys-lost')).toEqual({ signed_out: 0 });
  await startsAndStops(site);
});

test('"database" beside a bot.db is refused, and the steps that the refusal gives move the data', async () => {
  const database = await postgres.create();
  const site = await oldSite({ database });
  expect(await site.run('start')).toEqual(refusal('take "database" out'));
  expect((await site.json('backup', 'b')).detail).toContain('take "database" out');
  site.configure(settings);
  await site.json('backup', 'b');
  site.configure({ ...settings, database });
  await site.json('restore', 'b');
  await startsAndStops(site);
  expect((await site.json('workspace', 'list')).workspaces).toMatchObject([{ accounts: 1 }]);
});

test('a database is not upgraded under an earlier version that is still running', async () => {
  const database = await postgres.create();
  const earlier = new pg.Client(database);
  await earlier.connect();
  await earlier.query(
    String(brotliDecompressSync(readFileSync(packagePath('test/unit/release/fixtures/0.1.0-postgres/database.br')))),
  );
  await earlier.query("select pg_advisory_lock(hashtextextended('matrix', 0))");
  const site = await running.add(Site.make({ ...settings, database }));
  expect(await site.run('start').finally(() => earlier.end())).toEqual(refusal('An earlier version is running'));
});

test('a second process on one database is refused an egress of its own, unless that has the same key', async () => {
  const database = await postgres.create();
  const [first, second] = await running.all([Site.make({ ...settings, database }), Site.make({ ...settings, database })]);
  await first.start('healthz');
  expect(await second.run('start')).toEqual(refusal('Processes that share a database need one egress'));
  expect(existsSync(inData(second, 'master.key'))).toBe(false);
  second.configure({ ...settings, database, egress: { key_file: inData(first, 'master.key') } });
  await startsAndStops(second);
});
