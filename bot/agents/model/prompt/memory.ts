import { DAY } from '../../../../core/clock.ts';
import { clipped } from '../../../../core/text/plain.ts';
import type { Db, Tx } from '../../../../store/store.ts';
import { intentOf } from '../../../handlers/commands/reading/intent.ts';
import { type OutboxRow, parsedRow, rowsSharing } from '../../../outbox/outbox.ts';
import { isOwners, type Task } from '../../../state/tasks.ts';
import { type Sources, UNKNOWN } from '../guards/exfiltration.ts';
import type { PastRequest } from '../types.ts';

// Memory is read from the requests and the outbox, so it holds what was really posted, and forgets what was redacted or swept.

const REMEMBERED_FOR = DAY;
const MOST_EXCHANGES = 20;
const MOST_CHARACTERS = 16_000;
/** Of one request or answer. */
const LONGEST_TEXT = 4000;

interface Remembered extends PastRequest {
  sources: Sources;
}

type Earlier = Task & { sources: string | null };

/** The conversation that leads up to a task, oldest first. */
export async function recall(db: Db, task: Task): Promise<Remembered[]> {
  const earlier = await candidates(db, task);
  const posted = await postedFor(db, task, earlier);
  const memory: Remembered[] = [];
  let room = MOST_CHARACTERS;
  const byEvent = new Map(earlier.map((each) => [each.source_message_id ?? each.id, each]));
  // In the order of the answers, as the room shows them.
  for (const event of new Set(posted.map(originIn).reverse())) {
    const each = byEvent.get(event ?? '');
    if (!each) continue;
    const rows = posted.filter((row) => originIn(row) === event);
    if (isCommand(each) || !isInThread(task, each, rows)) continue;
    const past = { request: clipped(each.text, LONGEST_TEXT), answer: clipped(rows.map(textOf).join('\n\n'), LONGEST_TEXT) };
    room -= past.request.length + past.answer.length;
    if (room < 0 || memory.length === MOST_EXCHANGES) break;
    const other = each.user_id === task.user_id ? undefined : each.user_id;
    // A note of the bot's own, such as that an approval lapsed, holds nobody's data.
    const isNote = rows.every(({ urgency }) => urgency === 'card');
    const recorded = each.sources === null ? (isNote ? [] : undefined) : (JSON.parse(each.sources) as Sources);
    memory.unshift({ ...past, other, sources: (other === undefined ? recorded : undefined) ?? [[UNKNOWN, []]] });
  }
  return memory;
}

export async function keepSources(tx: Tx, id: string, sources: Sources): Promise<void> {
  const row = { sources: JSON.stringify(sources) };
  await tx.db
    .insertInto('answer_sources')
    .values({ id, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

/** Newest first. A deleted or edited request and a pasted key have no text. */
function candidates(db: Db, task: Task): Promise<Earlier[]> {
  const { user_id, access_tier, collaborator, room, channel_kind } = task;
  const all = db
    .selectFrom('tasks')
    .leftJoin('answer_sources', 'answer_sources.id', 'tasks.id')
    .selectAll('tasks')
    .select('sources')
    .where('tasks.id', '!=', task.id)
    .where('text', '!=', '')
    .where('unproven', 'is', null)
    .where('created_at', '>', task.created_at - REMEMBERED_FOR)
    .orderBy('created_at', 'desc')
    .limit(10 * MOST_EXCHANGES);
  // Somebody who was an owner yesterday is not shown what they were told as one.
  if (!isOwners(task)) return all.where((row) => row.and({ user_id, access_tier, collaborator, room, channel_kind })).execute();
  // What was said while the room was a DM stays out of it once it is shared.
  if (channel_kind === 'room')
    return all
      .where((row) => row.and({ room, channel_kind }))
      .where('access_tier', '!=', 'guest')
      .execute();
  return all.where((row) => row.and({ user_id, workspace: task.workspace ?? '' })).execute();
}

/** The bot's replies to these tasks that are in the task's room, or on their way there. */
async function postedFor(db: Db, task: Task, earlier: readonly Task[]): Promise<OutboxRow[]> {
  if (earlier.length === 0) return [];
  const ids = earlier.map(({ id }) => id);
  const own = (await db.selectFrom('outbox').selectAll().where('task', 'in', ids).execute()).map(parsedRow);
  const keys = own.map(({ key }) => key);
  const shared = (await rowsSharing(db, keys)).filter(({ key }) => !keys.includes(key));
  const rows = [...own, ...shared].sort((one, other) => one.id - other.id);
  const isDm = task.channel_kind === 'dm' && isOwners(task);
  return rows.filter((row) => {
    if (textOf(row) === undefined || (row.done_at !== null && row.event_id === null)) return false;
    return row.room === null ? isDm && (row.tried_room ?? task.room) === task.room : row.room === task.room;
  });
}

/** A pairing code is a secret, and what the other commands answer is of no use to a model. Everyday words may have gone to it. */
function isCommand(task: Earlier): boolean {
  const intent = intentOf(task.text);
  if (!intent || intent.command === 'call') return false;
  return isOwners(task) ? task.sources === null : !intent.sentence;
}

/** A private answer to a shared room's request stands in the DM's main timeline. */
function isInThread({ room, thread_root }: Task, earlier: Task, rows: readonly OutboxRow[]): boolean {
  const isRoot = earlier.source_message_id === thread_root || rows.some(({ event_id }) => event_id === thread_root);
  return (earlier.room === room ? earlier.thread_root : null) === thread_root || (thread_root !== null && isRoot);
}

function originIn({ payload }: OutboxRow): string | undefined {
  return payload.kind === 'message' ? payload.message.origin?.event : undefined;
}

function textOf({ payload }: OutboxRow): string | undefined {
  return payload.kind === 'message' && payload.message.card.kind === 'text' ? payload.message.card.markdown : undefined;
}
