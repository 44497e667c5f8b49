import { forgetApprovals } from '../../../connections/gate/asking/approvals.ts';
import { type Card, withoutValues } from '../../../core/cards.ts';
import type { Tx } from '../../../store/store.ts';
import { parsedRow } from '../../outbox/outbox.ts';

/**
 * Erases what the owner asked, was answered in private and did in the workspaces that they have left by starting over.
 * Rows that stand for a Matrix event stay, emptied, since the bot must go on knowing its own events.
 */
export async function eraseRetired(tx: Tx, owner: string): Promise<void> {
  const { db } = tx;
  const retired = await db
    .selectFrom('workspaces')
    .selectAll()
    .where('owner', '=', owner)
    .where('retired_at', 'is not', null)
    .execute();
  if (retired.length === 0) return;
  const workspaces = retired.map(({ id }) => id);
  const until = Math.max(...retired.map(({ retired_at }) => retired_at ?? 0));
  const connections = db.selectFrom('connections').select('id').where('workspace', 'in', workspaces);
  // A message that no job has looked at yet has no workspace, and belongs to the new one.
  const tasks = db
    .selectFrom('tasks')
    .select('id')
    .where('user_id', '=', owner)
    .where(({ eb, exists, selectFrom }) => {
      const ended = selectFrom('endings').select('at').whereRef('endings.id', '=', 'tasks.id').where('at', '<=', until);
      return eb.or([eb('workspace', 'in', workspaces), exists(ended)]);
    });

  for (const workspace of workspaces) await forgetApprovals(tx, workspace);
  const cards = db.selectFrom('cards').select(['id', 'card']).where('owner', '=', owner).where('created_at', '<=', until);
  for (const { id, card } of await cards.execute()) {
    const change = { card: JSON.stringify(emptied(JSON.parse(card) as Card)) };
    await db.updateTable('cards').set(change).where('id', '=', id).execute();
  }
  const messages = db
    .selectFrom('outbox')
    .selectAll()
    .where('user_id', '=', owner)
    .where('room', 'is', null)
    .where((row) => row('done_at', '<=', until).or('task', 'in', tasks));
  for (const { id, payload, task, done_at } of (await messages.execute()).map(parsedRow)) {
    if (!('message' in payload)) continue;
    const { card } = payload.message;
    // An answer that has not gone out yet is still owed.
    if (card.kind === 'text' && done_at === null) continue;
    const change = {
      payload: JSON.stringify({ ...payload, message: { ...payload.message, card: emptied(card) } }),
      // With no task, it is nothing that `!share` can post.
      task: card.kind === 'text' ? null : task,
    };
    await db.updateTable('outbox').set(change).where('id', '=', id).execute();
  }
  const steps = [
    db.updateTable('tasks').set({ text: '', plan: null }).where('id', 'in', tasks),
    db.deleteFrom('answer_sources').where('id', 'in', tasks),
    db.deleteFrom('carried').where('task', 'in', tasks),
    db.deleteFrom('prompts').where('id', '=', owner),
    db.deleteFrom('levels').where((level) => level('scope', 'in', connections).or('scope', 'in', workspaces)),
    db.deleteFrom('metered_consents').where('connection', 'in', connections),
    db.deleteFrom('events').where('workspace', 'in', workspaces),
    db.deleteFrom('connections').where('workspace', 'in', workspaces),
  ];
  for (const step of steps) await step.execute();
}

function emptied(card: Card): Card {
  switch (card.kind) {
    case 'text':
      return { kind: 'text', markdown: '' };
    case 'approval':
      return { ...card, question: { ...withoutValues(card.question), account: undefined }, lines: [] };
    case 'connect': {
      // The last line is all that a card with no event in the DM says of how it ended.
      const lines = card.status === 'user_changed' ? card.lines.slice(-1) : [];
      return {
        ...card,
        promise: undefined,
        intro: undefined,
        reconnect: card.reconnect && { ...card.reconnect, account: '', reason: undefined },
        lines,
      };
    }
  }
}
