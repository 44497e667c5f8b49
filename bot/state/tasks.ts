import type { SelectQueryBuilder } from 'kysely';
import type { Origin } from '../../core/cards.ts';
import { digest, timedId } from '../../core/ids.ts';
import { passFilesOn } from '../../store/files.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import { prepared } from '../../store/prepared.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row, Tables } from '../../store/tables.ts';
import { carry, listCarried, type Pointed } from './carried.ts';

export type Task = Row<'tasks'>;
export type Ending = Row<'endings'>['kind'];

/** What a task is to do, kept across its pauses. */
export type Plan =
  /** `sentAt` is that of a later message whose text it is. `goesOn`: it is resumed even if its approval is declined or lapses. */
  | { kind: 'agent'; text: string; sentAt?: number; state?: unknown; goesOn?: boolean }
  | { kind: 'call'; app: string; operation: string; args: string }
  /** The request was only to connect or switch. */
  | { kind: 'report'; apps: string[] };

export type NewTask = Pick<
  Task,
  'source' | 'access_tier' | 'collaborator' | 'user_id' | 'room' | 'channel_kind' | 'text' | 'sent_at'
> &
  Partial<
    Pick<Task, 'source_message_id' | 'thread_root' | 'reply_to' | 'problem' | 'unproven' | 'outer_relation' | 'later_event'>
  >;

/** One sender's tasks in one room run in order. */
export function queueOf({ room, user_id }: Pick<Task, 'room' | 'user_id'>): string {
  return `${room} ${user_id}`;
}

export async function addTask(tx: Tx, task: NewTask, plan?: Plan, pointed: readonly Pointed[] = []): Promise<string> {
  const id = `task-${timedId(tx.now)}`;
  // The same words about another file are another request.
  const beside = [...(plan ? [plan] : []), ...pointed.map(({ event }) => event)];
  const fingerprint = beside.length > 0 ? digest(JSON.stringify([fingerprintOf(task), ...beside])) : fingerprintOf(task);
  // Seen now, because by the time this task runs its duplicate may have been answered.
  const duplicate = await findWaitingDuplicate(tx.db, { id, fingerprint });
  await tx.db
    .insertInto('tasks')
    .values({
      ...task,
      id,
      fingerprint,
      plan: plan && JSON.stringify(plan),
      duplicate_of: duplicate?.id,
      tainted: 0,
      pauses: 0,
      created_at: tx.now,
    })
    .execute();
  await carry(tx, id, task.room, pointed);
  await addJob(tx, queueOf(task), { kind: 'message', task: id });
  return id;
}

/**
 * Gives the task a second job, which waits only for its lane. Whichever job ends the task first has done it, and the one in the
 * queue keeps later requests from starting before that.
 */
export function queueUrgently(tx: Tx, task: Pick<Task, 'id' | 'room' | 'user_id'>, lane: string, dueAt?: number): Promise<void> {
  return addJob(tx, `${queueOf(task)} ${lane}`, { kind: 'urgent', task: task.id, lane }, dueAt);
}

/** A request that has had its ending runs again as a new task, under the same message. `answer` is the message that it goes on with. */
export async function rerunTask(tx: Tx, old: Task, plan?: Plan, answer?: Task): Promise<string> {
  const { source, access_tier, collaborator, user_id, room, channel_kind, source_message_id, thread_root, text, sent_at } = old;
  const same = { source, access_tier, collaborator, user_id, room, channel_kind, source_message_id, thread_root, text, sent_at };
  const later_event = answer?.source_message_id ?? old.later_event;
  const own = await listCarried(tx.db, old.id);
  const pointed = own.length === 0 && answer ? await listCarried(tx.db, answer.id) : own;
  const id = await addTask(tx, { ...same, unproven: old.unproven, later_event }, plan, pointed);
  await passFilesOn(tx, old.id, id);
  return id;
}

/** Case, spacing, the width of characters and closing punctuation make no other request. Other signs may: "C++" is not "C#". */
function fingerprintOf(task: NewTask): string {
  const words = task.text.normalize('NFKC').toLowerCase().replaceAll('’', "'").replace(/\s+/g, ' ');
  return digest(`${queueOf(task)} ${words.replace(/(?<![ .!?。؟।])[ .!?。؟।]+$/, '')}`);
}

/** An equal request of the same sender and room, which is in a wait or being resumed from one. */
export async function findWaitingDuplicate(db: Db, task: Pick<Task, 'id' | 'fingerprint'>): Promise<Task | undefined> {
  return (await waitingLike(db, task))[0];
}

const waitingLike = prepared((db, { id, fingerprint }: Pick<Task, 'id' | 'fingerprint'>) =>
  openTasks(db).where('fingerprint', '=', fingerprint).where('tasks.id', '!=', id).where('wait', 'is not', null),
);

export function taskById(db: Db, id: string): Promise<Task | undefined> {
  return db.selectFrom('tasks').selectAll().where('id', '=', id).executeTakeFirst();
}

const openById = prepared((db, { id }: Pick<Task, 'id'>) => openTasks(db).where('tasks.id', '=', id));

export async function openTask(db: Db, id: string): Promise<Task | undefined> {
  return (await openById(db, { id }))[0];
}

export function listOpenDuplicates(db: Db, id: string): Promise<Task[]> {
  return openTasks(db).where('duplicate_of', '=', id).orderBy('tasks.id').execute();
}

/** The sender's requests from before this one that have no ending yet, in any room; oldest first. */
export function earlierTasks(db: Db, { id, user_id, sent_at }: Task): Promise<Task[]> {
  return openTasks(db)
    .where('user_id', '=', user_id)
    .where((task) => task.or([task('tasks.id', '<', id), task('sent_at', '<', sent_at)]))
    .orderBy('tasks.id')
    .execute();
}

/** Whether an open request has sent a write, or is in an outside agent's hands. */
export async function mayHaveActed(db: Db, id: string): Promise<boolean> {
  const writes = db.selectFrom('calls').select('step').where('request', '=', id).where('effect', '=', 'write');
  const handoffs = db.selectFrom('handoffs').select('id').where('task', '=', id).where('state', '=', 'open');
  return ((await writes.executeTakeFirst()) ?? (await handoffs.executeTakeFirst())) !== undefined;
}

function openTasks(db: Db): SelectQueryBuilder<Tables, 'tasks', Task> {
  return db
    .selectFrom('tasks')
    .selectAll('tasks')
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom('endings').select('endings.id').whereRef('endings.id', '=', 'tasks.id'))),
    );
}

export async function findEnding(db: Db, id: string): Promise<Ending | undefined> {
  return (await db.selectFrom('endings').select('kind').where('id', '=', id).executeTakeFirst())?.kind;
}

export async function updateTask(
  tx: Tx,
  id: string,
  {
    plan,
    ...change
  }: Partial<
    Pick<Task, 'workspace' | 'tainted' | 'pauses' | 'wait' | 'duplicate_of' | 'unproven' | 'outer_relation' | 'rule'>
  > & {
    plan?: Plan;
  },
): Promise<void> {
  await tx.db
    .updateTable('tasks')
    .set({ ...change, plan: plan && JSON.stringify(plan) })
    .where('id', '=', id)
    .execute();
}

export function planOf(task: Task): Plan {
  return task.plan ? (JSON.parse(task.plan) as Plan) : { kind: 'agent', text: task.text };
}

/**
 * Writes the task's one ending, and says whether this call did: only then may the caller add its answer, in the same transaction.
 * Repeats end with it, unless its message was deleted or edited.
 */
export async function endTask(tx: Tx, id: string, kind: Ending): Promise<boolean> {
  const written = await tx.db
    .insertInto('endings')
    .values({ id, kind, at: tx.now })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  if (!written) return false;
  await tx.db.updateTable('tasks').set({ plan: null }).where('id', '=', id).execute();
  if (kind !== 'redacted' && kind !== 'edited')
    for (const duplicate of await listOpenDuplicates(tx.db, id)) await endTask(tx, duplicate.id, 'duplicate');
  return true;
}

export function originOf({ room, source_message_id, thread_root }: Task): Origin | undefined {
  return source_message_id ? { room, event: source_message_id, thread: thread_root ?? undefined } : undefined;
}

export function isOwners(task: Task): boolean {
  return task.access_tier === 'owner' && !task.collaborator;
}

/** The `source` of a rule's run. */
export const FROM_RULE = 'rule';

export const isUnprompted = ({ source }: Pick<Task, 'source'>): boolean => source === FROM_RULE;

/** Who gets a card and a wait. */
export function mayWait(task: Task): boolean {
  return isOwners(task) && (task.source === 'matrix' || task.source === 'ag2space') && task.source_message_id !== null;
}

/** In milliseconds. Most requests that wait for no slow service are answered within it, so rules give way for this long. */
export const TIME_TO_ANSWER = 300;

/** The ids of requests sort by age, and those of rules' runs before them. */
const newestRequest = prepared((db) =>
  db.selectFrom('tasks').select('created_at').where('id', '>', 'task-').orderBy('id', 'desc').limit(1),
);

export async function findLastRequestTime(db: Db): Promise<number | undefined> {
  return (await newestRequest(db, {}))[0]?.created_at;
}
