import type { Db, Tx } from '../../store/store.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import { tell } from '../outbox/tell.ts';
import { unfinishedCards } from '../state/cards.ts';
import type { ParsedEvent } from './parse-event.ts';

/** In a shared room it takes a real mention, a `!command`, a reply to the bot, or a thread of this sender and the bot alone. */
export async function isAddressed(db: Db, sender: string, said: ParsedEvent & { kind: 'message' }): Promise<boolean> {
  if (said.mentionsBot || /^![a-z]/i.test(said.text ?? '')) return true;
  if (said.replyTo && (await rowByEvent(db, said.replyTo))) return true;
  return said.thread !== undefined && isTheirThread(db, sender, said.thread);
}

/** A bare "yes" in the room that asked may be meant for anybody, so it settles nothing. Its sender is told so, once for each card. */
export async function hintAtDm(tx: Tx, owner: string, room: string): Promise<void> {
  const open = await unfinishedCards(tx.db, owner);
  const asked = open.findLast(({ card, origin }) => card.kind === 'approval' && origin?.room === room);
  if (asked?.card.kind !== 'approval') return;
  const { number } = asked.card;
  const markdown = `If what you said in the room was meant for me, please answer here, in our DM: “yes ${number}” or “no ${number}”.`;
  await tell(tx, owner, markdown, { key: `${asked.id}:hint` });
}

async function isTheirThread(db: Db, sender: string, root: string): Promise<boolean> {
  const opener = await db.selectFrom('posts').select('sender').where('id', '=', root).executeTakeFirst();
  // A root that the bot never saw may be anybody's.
  const mine = !opener && (await rowByEvent(db, root)) !== undefined;
  if (!mine && opener?.sender !== sender) return false;
  // Two ranges of the index, so that a long thread costs no more than a short one.
  for (const side of ['<', '>'] as const) {
    const other = db.selectFrom('posts').select('id').where('thread_root', '=', root).where('sender', side, sender).limit(1);
    if (await other.executeTakeFirst()) return false;
  }
  if (mine) return true;
  const task = await db
    .selectFrom('tasks')
    .select('id')
    .where((row) => row.or([row('source_message_id', '=', root), row('thread_root', '=', root)]))
    .limit(1)
    .executeTakeFirst();
  return task !== undefined;
}
