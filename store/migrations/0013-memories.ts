import { type Kysely, sql } from 'kysely';
import { index, table } from './schema.ts';

interface Errand {
  choices: { recipe: string }[];
}

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'memories', {
    id: 'serial',
    task: 'text',
    owner: 'text',
    account: 'text?',
    content: 'text',
    private: 'int',
    at: 'int',
  })
    .addForeignKeyConstraint('memories_of_task', ['task'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .addForeignKeyConstraint('memories_of_account', ['account'], 'accounts', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  for (const column of ['task', 'account', 'owner']) await index(db, 'memories', [column]);

  // A paused request with one recipe makes the same calls at the same steps as before, so it goes on. Any other is read afresh.
  const { rows } = await sql<{ id: string; plan: string }>`select id, plan from tasks where plan is not null`.execute(db);
  for (const { id, plan: text } of rows) {
    const plan = JSON.parse(text) as { state?: { errands?: Errand[]; question?: unknown } };
    const [only, other] = plan.state?.errands?.flatMap(({ choices }) => choices) ?? [];
    if (!only || other || plan.state?.question) continue;
    const { recipe, ...choice } = only;
    const state = { requests: [{ choices: [{ action: recipe, ...choice }] }] };
    await sql`update tasks set plan = ${JSON.stringify({ ...plan, state })} where id = ${id}`.execute(db);
  }
}
