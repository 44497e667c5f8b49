import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findPostgres, startPostgres } from '../../../dev/servers/postgres.ts';
import { testUpgrades } from './upgrade.ts';

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

/** Plain SQL that any version takes: without comments, psql's own commands, and the timeouts that a later version may not know. */
async function dump(url: string, ...flags: string[]) {
  const words = ['--no-owner', '--no-privileges', ...flags, url];
  const { stdout } = await promisify(execFile)(join(await findPostgres(), 'pg_dump'), words, { maxBuffer: 2 ** 26 });
  return stdout.replace(/^(--.*|\\(un)?restrict .*|SET \w+_timeout = 0;)\n/gm, '');
}

testUpgrades({
  name: 'postgres',
  create: () => server.create(),
  save: async ({ database }) => Buffer.from(await dump(database!, '--inserts')),
  async load({ database }, saved) {
    const client = new pg.Client(database);
    await client.connect();
    await client.query(String(saved)).finally(() => client.end());
  },
  schema: ({ database }) => dump(database!, '--schema-only', '--schema=public'),
});
