import type { Kysely } from 'kysely';
import { textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema.alterTable('workspaces').addColumn('stays', textType(db)).execute();
  await db.schema.alterTable('accounts').addColumn('replaced_at', 'bigint').execute();
}
