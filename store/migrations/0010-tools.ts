import { type Kysely, sql } from 'kysely';
import { table, textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema.alterTable('levels').addColumn('impact', textType(db)).execute();

  await table(db, 'agent_knowledge', { owner: 'text', fact: 'text', handoff: 'int' })
    .addPrimaryKeyConstraint('agent_knowledge_key', ['owner', 'fact'])
    .execute();
  // Nobody recorded what an agent has read so far.
  await sql`insert into agent_knowledge (owner, fact, handoff) select distinct owner, 'private', 0 from workspaces`.execute(db);
}
