import { type Kysely, sql } from 'kysely';
import { index, table, textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'pins', {
    id: 'id',
    identity: 'text?',
    pinned_at: 'int',
    changed: 'text?',
  }).execute();
  await table(db, 'matrix_ciphertexts', { id: 'id', event_id: 'text' }).execute();

  for (const [name, column] of [
    ['rooms', 'encrypted'],
    ['tasks', 'outer_relation'],
    ['posts', 'addressed'],
  ] as const) {
    await db.schema
      .alterTable(name)
      .addColumn(column, 'bigint', (added) => added.notNull().defaultTo(0))
      .execute();
  }
  // Any of them may have been a request, which an edit must not run again.
  await sql`update posts set addressed = 1`.execute(db);
  await db.schema.alterTable('tasks').addColumn('unproven', textType(db)).execute();
  await db.schema.alterTable('tasks').addColumn('later_event', textType(db)).execute();
  await index(db, 'tasks', ['later_event'], { whereSet: 'later_event' });
  await db.schema.alterTable('outbox').addColumn('shown_at', 'bigint').execute();

  // Ahead of all that waits in each room: whether it is encrypted, and which ciphertexts it already holds.
  for (const [position, kind] of ['facts', 'ciphertexts'].entries()) {
    await sql`
      insert into matrix_inbox (room, batch, position, item)
      select id, -1, ${sql.lit(position)}, ${sql.lit(JSON.stringify({ kind }))} from rooms`.execute(db);
  }
  await numberOpenApprovals(db);
}

async function numberOpenApprovals(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ id: string; card: string; number: number }>`
    select id, card, row_number() over (partition by owner order by id) as number from cards
    where id in (select id from approvals where state = 'open')`.execute(db);
  for (const { id, card, number } of rows) {
    const numbered = JSON.stringify({ ...JSON.parse(card), number: Number(number) });
    await sql`update cards set card = ${numbered} where id = ${id}`.execute(db);
  }
}
