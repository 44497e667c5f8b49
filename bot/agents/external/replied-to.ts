import { unescapeMarkdown } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import { isAgentSpeaking, lastSaidBefore, textOf } from '../../handlers/agent-talk.ts';
import { intentOf } from '../../handlers/commands/reading/intent.ts';
import type { Context } from '../../handlers/context.ts';
import { type OutboxRow, rowByEvent } from '../../outbox/outbox.ts';
import { listCarried } from '../../state/carried.ts';
import { listHandoffs } from '../../state/handoffs.ts';
import type { Task } from '../../state/tasks.ts';

const LONGEST_QUOTE = 8000;
const ANSWERS = ['yes', 'no', 'done', 'small_talk'];

type Headers = Partial<Record<`in_reply_to${'' | '_sender' | '_task' | '_text'}`, string | null>>;

/** What a message replies to, so that an agent with no memory understands a "yes". It is always a message of the task's own room. */
export async function replyHeadersOf(context: Context, task: Task): Promise<Headers> {
  const { db } = context.store;
  const row = task.reply_to ? await rowByEvent(db, task.reply_to) : await questionBefore(context, task);
  if (row?.tried_room === task.room) {
    const text = textOf(row);
    return {
      in_reply_to: row.event_id,
      in_reply_to_sender: context.settings.user,
      in_reply_to_task: row.task && (await listHandoffs(db, row.task)).at(-1)?.name,
      in_reply_to_text: quoted(text && unescapeMarkdown(text)),
    };
  }
  const event = task.reply_to ?? task.thread_root;
  const carried = (await listCarried(db, task.id)).find((each) => each.event === event);
  const { sender, text, doubted } = carried?.message ?? {};
  return {
    in_reply_to: task.reply_to ?? carried?.event,
    in_reply_to_sender: doubted ? undefined : sender,
    in_reply_to_text: quoted(text),
  };
}

/** Few people use their client's reply to answer what was said last. */
async function questionBefore(context: Context, task: Task): Promise<OutboxRow | undefined> {
  const last = await lastSaidBefore(context.store.db, task);
  if (!last || !(await isAgentSpeaking(context, context.store.db, last))) return undefined;
  return /[?？؟](?!\w)/.test(textOf(last) ?? '') || ANSWERS.includes(intentOf(task.text)?.command ?? '') ? last : undefined;
}

const quoted = (text: string | undefined): string | undefined => text && JSON.stringify(clipped(text, LONGEST_QUOTE));
