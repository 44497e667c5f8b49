import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  // The bytes come last, so that SQLite reads the other columns without them.
  await table(db, 'files', {
    workspace: 'text',
    digest: 'text',
    part: 'int',
    holder: 'text',
    kept_until: 'int',
    bytes: 'bytes',
  }).execute();
  await index(db, 'files', ['workspace', 'digest', 'part']);
  for (const column of ['holder', 'kept_until']) await index(db, 'files', [column]);
}
