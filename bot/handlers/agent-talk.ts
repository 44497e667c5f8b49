import { DAY } from '../../core/clock.ts';
import type { Db } from '../../store/store.ts';
import { type OutboxRow, parsedRow } from '../outbox/outbox.ts';
import { listHandoffs } from '../state/handoffs.ts';
import { type Task, taskById } from '../state/tasks.ts';
import { intentOf } from './commands/reading/intent.ts';
import type { Context } from './context.ts';

// Tells the words of a model or an outside agent from the bot's own, so that the owner's answer goes to whoever asked.

const TALK_LASTS = 7 * DAY;
/** An answer may be followed by its files, and a card by its edits. */
const LOOKS_BACK = 30;

export async function isAgentSpeaking({ converses }: Context, db: Db, { payload, task, urgency }: OutboxRow): Promise<boolean> {
  if (!converses || !task || payload.kind !== 'message' || payload.message.card.kind !== 'text') return false;
  if ((await listHandoffs(db, task)).length > 0) return true;
  const intent = intentOf((await taskById(db, task))?.text ?? '');
  return urgency === 'answer' && (!intent || intent.sentence === true);
}

export async function hasAgentSpokenSince(context: Context, db: Db, { id, user_id }: OutboxRow): Promise<boolean> {
  const later = db.selectFrom('outbox').selectAll().where('id', '>', id).where('user_id', '=', user_id);
  for (const row of await later.where('tried_at', 'is not', null).execute()) {
    if (await isAgentSpeaking(context, db, parsedRow(row))) return true;
  }
  return false;
}

/** The last text or card that the owner had from the bot, in the task's room and thread, when they wrote. */
export async function lastSaidBefore(db: Db, task: Task): Promise<OutboxRow | undefined> {
  const rows = await db
    .selectFrom('tasks')
    .innerJoin('outbox', 'outbox.task', 'tasks.id')
    .selectAll('outbox')
    .where('tasks.user_id', '=', task.user_id)
    .where('tasks.created_at', '>', task.created_at - TALK_LASTS)
    .where('tried_room', '=', task.room)
    .where('tried_at', '<=', task.created_at)
    .orderBy('outbox.id', 'desc')
    .limit(LOOKS_BACK)
    .execute();
  return rows.map(parsedRow).find(({ payload, task: answered }) => {
    if (payload.kind !== 'message' || answered === task.id) return false;
    const { card, origin } = payload.message;
    const thread = origin?.room === task.room ? origin.thread : undefined;
    return !(card.kind === 'text' && card.file) && (thread ?? null) === task.thread_root;
  });
}

/** Its Markdown, unless it is a card. */
export function textOf({ payload }: OutboxRow): string | undefined {
  return payload.kind === 'message' && payload.message.card.kind === 'text' ? payload.message.card.markdown : undefined;
}
