import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Handoff } from '../state/handoffs.ts';

// The bot cannot see what an outside agent remembers, so it keeps what the agent has been shown.

/**
 * `private`: something that no room may hear. `room ID`: a request that was made there, where a DM is a room like any other.
 * `shown APP`: that the app is connected. `called APP`: a public result of it, which shows as much to the room that hears it.
 */
export type Fact = Row<'agent_knowledge'>['fact'];

/** For what a call or a command tells the agent, which is at hand for every task that is open. */
export async function noteShown(tx: Tx, owner: string, facts: Iterable<Fact>): Promise<void> {
  const live = tx.db.selectFrom('handoffs').select('id').where('owner', '=', owner).where('closed_at', 'is', null);
  const handoff = (await live.orderBy('id', 'desc').limit(1).executeTakeFirst())?.id ?? 0;
  for (const fact of new Set(facts)) {
    await tx.db
      .insertInto('agent_knowledge')
      .values({ owner, fact, handoff })
      .onConflict((conflict) => conflict.columns(['owner', 'fact']).doUpdateSet({ handoff }))
      .execute();
  }
}

/** For what only an agent that remembers can bring to another task, such as a task's own text. */
export async function noteRemembered(tx: Tx, owner: string, fact: Fact): Promise<void> {
  await tx.db
    .insertInto('agent_knowledge')
    .values({ owner, fact, handoff: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** What the agent may know as it answers. One that starts each task afresh knows only what it was shown since this one came. */
export async function knowledgeFor(db: Db, { id, owner }: Handoff, fresh: boolean): Promise<Fact[]> {
  const facts = db.selectFrom('agent_knowledge').select('fact').where('owner', '=', owner);
  return (await facts.where('handoff', '>=', fresh ? id : 0).execute()).map(({ fact }) => fact);
}

export function mayHearAll(room: string, facts: readonly Fact[]): boolean {
  const called = facts.filter((fact) => fact.startsWith('called '));
  const harmless = new Set([`room ${room}`, ...called, ...called.map((fact) => fact.replace('called', 'shown'))]);
  return facts.every((fact) => harmless.has(fact));
}
