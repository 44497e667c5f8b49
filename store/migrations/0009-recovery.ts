import { type Kysely, sql } from 'kysely';
import { table, textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'account_claim', { generation: 'int', starts: 'int', last_sent: 'int', replaced: 'int' }).execute();
  // A database that is in use goes on as the account's first, unless it was restored and has not been started since.
  await sql`
    insert into account_claim select 0, 0, 0, 0
    where exists (select 1 from rooms) and not exists (select 1 from matrix_state where key = 'retired')
  `.execute(db);

  await table(db, 'master_keys', { id: 'id' }).execute();
  await db.schema.alterTable('api_tokens').addColumn('suspended_at', 'bigint').execute();
  await db.schema.alterTable('rooms').addColumn('replaced_by', textType(db)).execute();

  await db.schema.alterTable('matrix_rooms').addColumn('last_event', textType(db)).execute();
  await db.schema.alterTable('matrix_rooms').addColumn('read_until', 'bigint').execute();
  // When the bot last took an event or, if that is forgotten, a day before it last ran.
  await sql`
    update matrix_rooms set read_until = coalesce(
      (select max(seen_at) from matrix_seen),
      (select max(due_at) - 86400000 from jobs where key = 'sweep')
    )
  `.execute(db);
}
