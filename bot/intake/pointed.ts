import { MINUTE } from '../../core/clock.ts';
import type { Attachment } from '../../core/files.ts';
import type { Db, Tx } from '../../store/store.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import { listCarried, type Pointed } from '../state/carried.ts';
import { findEnding, type NewTask, type Task, taskById } from '../state/tasks.ts';
import { requestAt } from './amendments.ts';

/** How long a file that came alone waits for the words that say what to do with it. */
const FILE_WAITS = 30 * MINUTE;
const MOST_FILES = 10;

type Asking = Omit<NewTask, 'text'>;

/** What "this" means in an owner's message. It is settled as the message comes in, so that nothing said later can change it. */
export async function findPointed(tx: Tx, task: Asking, attachment: Attachment | undefined, bot: string): Promise<Pointed[]> {
  if (attachment) {
    const message = { sender: task.user_id, attachment, doubted: Boolean(task.unproven) };
    const own = { event: task.source_message_id ?? '', message, own: !task.unproven };
    // Clients send several files as one message each, and at most one of them has the caption.
    const before = task.problem === 'file_alone' && !task.unproven ? await findWaitingFiles(tx, task, false) : [];
    return [...before, own].slice(-MOST_FILES);
  }
  if (task.reply_to) {
    const found = await findRepliedTo(tx.db, task, task.reply_to, bot);
    return found.map((each) => ({ ...each, own: each.own && !task.outer_relation && !task.unproven }));
  }
  const waiting = task.unproven ? [] : await findWaitingFiles(tx, task, true);
  return waiting.length > 0 ? waiting : findThreadRoot(tx.db, task);
}

async function findRepliedTo(db: Db, task: Asking, event: string, bot: string): Promise<Pointed[]> {
  const sent = await rowByEvent(db, event);
  if (sent) {
    const card = sent.payload.kind === 'message' ? sent.payload.message.card : undefined;
    const attachment = card?.kind === 'text' && sent.tried_room === task.room ? card.file?.uploaded : undefined;
    if (attachment) return [{ event, message: { sender: bot, attachment } }];
    // Any other answer of the bot's is remembered with its items.
    const asker = sent.task ? await taskById(db, sent.task) : undefined;
    const isAboutFiles = asker?.problem === 'file_alone' && asker.user_id === task.user_id && asker.room === task.room;
    return isAboutFiles ? filesOf(db, asker) : [];
  }
  const earlier = await requestAt(db, { room: task.room, sender: task.user_id }, event);
  const [file] = earlier ? (await filesOf(db, earlier)).filter((each) => each.event === event) : [];
  if (!earlier || !(earlier.text || file)) return [{ event }];
  const message = { sender: task.user_id, doubted: Boolean(earlier.unproven), ...file?.message, text: earlier.text || undefined };
  return [{ event, message, own: !message.doubted }];
}

/** The files that came alone just before. With `retried`, also those of a request for them that was not understood. */
async function findWaitingFiles({ db, now }: Tx, task: Asking, retried: boolean): Promise<Pointed[]> {
  const last = await db
    .selectFrom('tasks')
    .selectAll()
    .where('user_id', '=', task.user_id)
    .where('created_at', '>', now - FILE_WAITS)
    .where('room', '=', task.room)
    .where('thread_root', task.thread_root ? '=' : 'is', task.thread_root ?? null)
    .where('unproven', 'is', null)
    .orderBy('created_at', 'desc')
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  const files = last ? await filesOf(db, last) : [];
  if (!last || files.length === 0) return [];
  return last.problem === 'file_alone' || (retried && (await findEnding(db, last.id)) === 'not_understood') ? files : [];
}

/** In the first request under somebody's message, "this" is that message. Later it is the bot's last answer there. */
async function findThreadRoot(db: Db, { thread_root, user_id }: Asking): Promise<Pointed[]> {
  if (!thread_root || (await rowByEvent(db, thread_root))) return [];
  const earlier = await db
    .selectFrom('tasks')
    .select('id')
    .where((row) => row.or([row('source_message_id', '=', thread_root), row('thread_root', '=', thread_root)]))
    .where('user_id', '=', user_id)
    .limit(1)
    .executeTakeFirst();
  return earlier ? [] : [{ event: thread_root }];
}

async function filesOf(db: Db, { id }: Task): Promise<Pointed[]> {
  return (await listCarried(db, id)).filter(({ message }) => message?.attachment);
}
