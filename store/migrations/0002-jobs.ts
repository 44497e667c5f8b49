import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'jobs', {
    id: 'serial',
    key: 'text',
    payload: 'text',
    due_at: 'int',
    failures: 'int',
    lease: 'text?',
  }).execute();
  await index(db, 'jobs', ['due_at']);
  await index(db, 'jobs', ['key', 'due_at']);
  await index(db, 'jobs', ['lease'], { whereSet: 'lease' });
}
