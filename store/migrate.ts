import { type Kysely, type Migration, Migrator } from 'kysely';
import * as matrix from './migrations/0001-matrix.ts';
import * as jobs from './migrations/0002-jobs.ts';
import * as connections from './migrations/0003-connections.ts';
import * as bot from './migrations/0004-bot.ts';
import * as memory from './migrations/0005-memory.ts';
import * as outside from './migrations/0006-outside.ts';
import * as upkeep from './migrations/0007-upkeep.ts';
import * as trust from './migrations/0008-trust.ts';
import * as recovery from './migrations/0009-recovery.ts';
import * as tools from './migrations/0010-tools.ts';
import type { Tables } from './tables.ts';

/** Once released, a migration is never edited: a change is a new one. */
const MIGRATIONS: Record<string, Migration> = {
  '0001-matrix': matrix,
  '0002-jobs': jobs,
  '0003-connections': connections,
  '0004-bot': bot,
  '0005-memory': memory,
  '0006-outside': outside,
  '0007-upkeep': upkeep,
  '0008-trust': trust,
  '0009-recovery': recovery,
  '0010-tools': tools,
};

export async function migrate(db: Kysely<Tables>): Promise<void> {
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateToLatest();
  if (!error) return;
  if (error instanceof Error && error.message.startsWith('corrupted migrations')) {
    throw new Error('The database was written by a newer version of connect-bot. Upgrade, or restore a backup.');
  }
  throw error;
}
