import type { Kysely } from 'kysely';
import { textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .alterTable('accounts')
    .addColumn('untested', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
  await db.schema.alterTable('accounts').addColumn('accepted', textType(db)).execute();
  await db.schema.alterTable('accounts').addColumn('refusal', textType(db)).execute();
}
