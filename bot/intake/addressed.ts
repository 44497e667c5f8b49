import type { Db } from '../../store/store.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import type { ParsedEvent } from './parse-event.ts';

/** In a shared room it takes a real mention, a `!command`, a reply to the bot, or a thread of this sender and the bot alone. */
export async function isAddressed(db: Db, sender: string, said: ParsedEvent & { kind: 'message' }): Promise<boolean> {
  if (said.mentionsBot || /^![a-z]/i.test(said.text ?? '')) return true;
  if (said.replyTo && (await rowByEvent(db, said.replyTo))) return true;
  return said.thread !== undefined && isTheirThread(db, sender, said.thread);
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
