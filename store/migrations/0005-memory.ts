import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'answer_sources', { id: 'id', sources: 'text' })
    .addForeignKeyConstraint('answer_sources_of', ['id'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  await table(db, 'typing', { id: 'id' })
    .addForeignKeyConstraint('typing_of', ['id'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  await index(db, 'tasks', ['room', 'created_at']);
}
