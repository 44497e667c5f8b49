import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'token_memories', {
    workspace: 'text',
    conversation: 'text',
    name: 'text',
    account: 'text?',
    content: 'text',
    private: 'int',
    at: 'int',
  })
    .addPrimaryKeyConstraint('token_memories_key', ['workspace', 'conversation', 'name'])
    .addForeignKeyConstraint('token_memories_of_account', ['account'], 'accounts', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  for (const column of ['account', 'at']) await index(db, 'token_memories', [column]);
}
