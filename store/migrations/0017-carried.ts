import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'carried', {
    id: 'serial',
    task: 'text',
    room: 'text',
    event: 'text',
    message: 'text?',
    own: 'int',
    wanted: 'text?',
    file: 'text?',
    problem: 'text?',
  })
    .addForeignKeyConstraint('carried_by_task', ['task'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  for (const column of ['task', 'event']) await index(db, 'carried', [column]);
  await index(db, 'carried', ['wanted'], { whereSet: 'wanted' });
}
