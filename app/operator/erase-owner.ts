import { eraseRows } from '../../bot/handlers/upkeep/lifecycle.ts';
import { CARDS_TOPIC, cardsTopic } from '../../bot/state/cards.ts';
import { ACCOUNT_REMOVED } from '../../connections/workspaces.ts';
import type { Tx } from '../../store/store.ts';

/** Deletes the owner's workspaces, past ones too, and their conversation. Says whether a request was left without its answer. */
export async function eraseOwner(tx: Tx, owner: string): Promise<{ dropped: boolean }> {
  const { db, notify } = tx;
  const tasks = db.selectFrom('tasks').select('id').where('user_id', '=', owner);
  const unsent = db.selectFrom('outbox').select('task').where('user_id', '=', owner).where('done_at', 'is', null);
  const unanswered = await tasks
    .where((task) => task('id', 'not in', db.selectFrom('endings').select('id')).or('id', 'in', unsent))
    .limit(1)
    .executeTakeFirst();

  await eraseRows(tx, owner);
  notify(ACCOUNT_REMOVED);
  notify(CARDS_TOPIC);
  notify(cardsTopic(owner));
  return { dropped: unanswered !== undefined };
}
