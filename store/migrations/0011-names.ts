import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema.alterTable('tasks').renameColumn('gist', 'fingerprint').execute();
  await db.schema.alterTable('tasks').renameColumn('twin_of', 'duplicate_of').execute();
  await db.schema.alterTable('approvals').renameColumn('action', 'subject').execute();
  await db.schema.alterTable('outbox').renameColumn('action', 'payload').execute();
  await sql`update endings set kind = 'duplicate' where kind = 'twin'`.execute(db);
}
