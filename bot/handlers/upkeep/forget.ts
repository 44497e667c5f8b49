import { forgetApprovals } from '../../../connections/gate/asking/approvals.ts';
import { type Card, withoutValues } from '../../../core/cards.ts';
import type { Tx } from '../../../store/store.ts';
import type { Payload } from '../../outbox/outbox.ts';
import type { Task } from '../../state/tasks.ts';
import { forgetItems } from '../memory.ts';

/** Takes a redacted request's words out of its cards and approvals. A card that is edited afterwards shows none of them. */
export async function forgetWords(tx: Tx, { id, user_id, workspace }: Task): Promise<void> {
  const { db } = tx;
  if (workspace) await forgetApprovals(tx, workspace, id);
  await forgetItems(tx, id);
  await db.updateTable('last_writes').set({ undo: null }).where('task', '=', id).execute();
  await db.deleteFrom('files').where('holder', '=', id).execute();
  const cards = await db.selectFrom('cards').select(['id', 'card']).where('owner', '=', user_id).where('task', '=', id).execute();
  for (const row of cards) {
    const card = JSON.stringify(wordless(JSON.parse(row.card) as Card));
    await db.updateTable('cards').set({ card }).where('id', '=', row.id).execute();
  }
  for (const row of await db.selectFrom('outbox').select(['id', 'payload']).where('task', '=', id).execute()) {
    const sent = JSON.parse(row.payload) as Payload;
    if (!('message' in sent) || sent.message.card.kind === 'text') continue;
    const payload = JSON.stringify({ ...sent, message: { ...sent.message, card: wordless(sent.message.card) } });
    await db.updateTable('outbox').set({ payload }).where('id', '=', row.id).execute();
  }
}

function wordless(card: Card): Card {
  if (card.kind === 'approval') return { ...card, question: withoutValues(card.question) };
  return card.kind === 'connect' ? { ...card, promise: undefined } : card;
}
