import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'handoffs', {
    id: 'serial',
    owner: 'text',
    workspace: 'text',
    name: 'text',
    task: 'text',
    kind: 'text',
    wait: 'text?',
    carrier: 'int?',
    state: 'text',
    file: 'text',
    saw: 'text',
    needs: 'text?',
    delivered: 'text?',
    operation: 'text?',
    created_at: 'int',
    deadline_at: 'int',
    closed_at: 'int?',
  })
    .addForeignKeyConstraint('handoffs_of', ['task'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  for (const columns of [['name'], ['task'], ['wait'], ['file']]) await index(db, 'handoffs', columns);
  await index(db, 'handoffs', ['owner'], { whereNull: 'closed_at' });
}
