import { type Kysely, sql } from 'kysely';
import { index, textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema.alterTable('outbox').addColumn('purpose', textType(db)).execute();
  await db.schema.alterTable('outbox').addColumn('first_key', textType(db)).execute();
  await index(db, 'outbox', ['first_key'], { whereSet: 'first_key' });

  // Until now, only the end of a row's key said what it was for.
  await sql`update outbox set purpose = 'offer' where key like '%:offer'`.execute(db);
  await sql`update outbox set purpose = 'share', first_key = substr(key, 1, length(key) - 7) where key like '%:shared'`.execute(
    db,
  );
  const cards = await sql<{ message: string }>`select message from cards where message is not null`.execute(db);
  for (const { message } of cards.rows) {
    await sql`update outbox set purpose = 'card', first_key = ${message.replace(/:\d+$/, '')} where key = ${message}`.execute(db);
  }
}
