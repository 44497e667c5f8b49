import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'last_writes', { id: 'id', task: 'text', step: 'int', account: 'text', undo: 'text?' })
    .addForeignKeyConstraint('last_writes_of_task', ['task'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .addForeignKeyConstraint('last_writes_of_account', ['account'], 'accounts', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  for (const column of ['task', 'account']) await index(db, 'last_writes', [column]);
}
