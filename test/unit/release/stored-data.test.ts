import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { loadCatalog } from '../../../catalog/catalog.ts';
import { credentialOf, listAccounts } from '../../../connections/accounts/accounts.ts';
import { lacksScopes } from '../../../connections/accounts/scopes.ts';
import { readExposure } from '../../../connections/toolsets/levels.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { packagePath } from '../../../core/paths.ts';
import { Keyring, openSecrets } from '../../../egress/keys/keyring.ts';
import { type Db, Store } from '../../../store/store.ts';
import { database } from '../../support/database.ts';
import { World } from '../../support/world.ts';

// The quick check of a migration, with no server. 0.1.0.sql is a database as that release left it, and is never edited.
// It is sealed under test.key, which opens nothing else.

const HERE = packagePath('test/unit/release');
const KEY_FILE = join(HERE, 'test.key');

const folder = mkdtempSync(join(tmpdir(), 'release-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function worldOn(location: string): Promise<World> {
  database.create = async () => ({ location, drop: async () => {} });
  const world = await World.start();
  copyFileSync(KEY_FILE, join(world.folder, 'data/master.key'));
  return world;
}

async function schemaOf(db: Db) {
  const all = sql<any>`select type, name, sql from sqlite_master where name not like 'sqlite%' order by rowid`;
  return (await all.execute(db)).rows;
}

describe.each(readdirSync(HERE).filter((file) => file.endsWith('.sql')))('the database of %s', (file) => {
  let world: World;
  beforeAll(async () => {
    const location = join(folder, `${file}.db`);
    new Sqlite(location).exec(`BEGIN; ${readFileSync(join(HERE, file), 'utf8')} COMMIT;`).close();
    world = await worldOn(location);
  });
  afterAll(() => world.stop().then(() => world.store.close()));

  test('gets the schema of a new one, so no released migration was edited', async () => {
    const fresh = await Store.open(':memory:');
    expect(await schemaOf(world.store.db)).toEqual(await schemaOf(fresh.db).finally(() => fresh.close()));
  });

  test('keeps its levels, and its account opens', async () => {
    const { id } = await world.ada.workspace();
    const [account] = await listAccounts(world.store.db, id, 'acme');
    const levels = ['list', 'create', 'videos'].map((name) => readExposure(world.store.db, account.connection, name));
    expect((await Promise.all(levels)).map(({ level }) => level)).toEqual(['allow', 'ask', 'deny']);
    const credential = credentialOf(account);
    const key = await (await Keyring.load(KEY_FILE)).named(id, credential.key);
    expect(await openSecrets(key, credential)).toEqual(new Map([['api_key', 'key-ada']]));
  });

  test('answers the request that was waiting', async () => {
    const { dm } = world.ada;
    await world.ada.connects('birch');
    expect([dm.texts, world.errors]).toEqual([['Birch is connected.\n\nFound: secret birch data of ada'], []]);
  });
});

test.each([
  ['task-1:answer', null, null],
  ['task-1:answer:2:shared', 'share', 'task-1:answer:2'],
  ['wait-1:offer', 'offer', null],
  ['task-1:connect-card:2', 'card', 'task-1:connect-card'],
])('an outbox row that 0.1.0 stored as %s gets its purpose', async (key, purpose, first_key) => {
  const location = join(mkdtempSync(join(folder, 'purpose-')), 'old.db');
  const old = new Sqlite(location).exec(`BEGIN; ${readFileSync(join(HERE, '0.1.0.sql'), 'utf8')} COMMIT;`);
  old.prepare('update outbox set key = ? where id = 2').run(key);
  if (purpose === 'card') old.prepare('update cards set message = ?').run(key);
  old.close();
  const store = await Store.open(location);
  const row = store.db.selectFrom('outbox').select(['purpose', 'first_key']).where('id', '=', 2);
  expect(await row.executeTakeFirst().finally(() => store.close())).toEqual({ purpose, first_key });
});

test.each([
  ['gmail', true],
  ['github', false],
])('an OAuth account of %s from 0.1.0 needs a wider sign-in: %s', async (app, lacks) => {
  const location = join(folder, `${app}.db`);
  const renamed = `${readFileSync(join(HERE, '0.1.0.sql'), 'utf8')} UPDATE connections SET name = '${app}';`;
  new Sqlite(location).exec(`BEGIN; ${renamed} COMMIT;`).close();
  const store = await Store.open(location);
  const stored = await store.db.selectFrom('accounts').selectAll().executeTakeFirstOrThrow();
  await store.close();
  const { spec } = (await loadCatalog({ dirs: [], overrides: {}, limits: DEFAULT_LIMITS, appDomains: [] })).get(app)!;
  expect(lacksScopes(spec, { ...stored, app, credential: JSON.stringify({ binding: '{"oauth":{}}' }) })).toBe(lacks);
});
