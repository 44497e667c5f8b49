import { addJob } from '../../store/jobs/add-job.ts';
import type { Db, Tx } from '../../store/store.ts';
import { forgetCarried } from '../state/carried.ts';
import { dropQuestionOf } from '../state/prompts.ts';
import { endTask, findEnding, mayHaveActed, queueOf, type Task } from '../state/tasks.ts';
import { withdrawUnsent } from '../state/unsent-approvals.ts';
import type { RoomEvent } from '../transport.ts';

// What deleting or editing a message does to its request. The ending is written here and not by a job, which would queue up
// behind the very request that it stops.

/** Why an edit runs nothing. */
const EDIT_PROBLEMS = ['edit_late', 'edit_begun', 'edit_of_answer', 'edit_to_reply'] as const;
export type EditProblem = (typeof EDIT_PROBLEMS)[number];

export async function redact(tx: Tx, room: string, event: string): Promise<void> {
  const tasks = await tx.db
    .selectFrom('tasks')
    .selectAll()
    .where((task) => task.or([task('source_message_id', '=', event), task('later_event', '=', event)]))
    .where('room', '=', room)
    .execute();
  for (const user of new Set(tasks.map(({ user_id }) => user_id))) await lockWorkspaceOf(tx, user);
  for (const task of tasks) await withdraw(tx, task, 'redacted');
  await forgetCarried(tx, room, event);
}

/** The newest task that the sender's message has made. */
export function requestAt(
  db: Db,
  { room, sender }: Pick<RoomEvent, 'room' | 'sender'>,
  message: string,
): Promise<Task | undefined> {
  return db
    .selectFrom('tasks')
    .selectAll()
    .where((task) => task.and({ source_message_id: message, room, user_id: sender }))
    .orderBy('id', 'desc')
    .executeTakeFirst();
}

/** Sees to it that the request's old words never run. Returns why the new ones may not either, if they may not. */
export async function supersede(tx: Tx, edit: RoomEvent, request: Task): Promise<EditProblem | undefined> {
  if (EDIT_PROBLEMS.some((problem) => problem === request.problem)) return 'edit_late';
  await lockWorkspaceOf(tx, request.user_id);
  const continued = await requestAnsweredBy(tx.db, edit, request);
  const task = continued ?? request;
  const ending = await findEnding(tx.db, task.id);
  const asking = await dropQuestionOf(tx, task);
  const acted = !ending && (await mayHaveActed(tx.db, task.id));
  await withdraw(tx, task, 'edited');
  if (acted) return 'edit_begun';
  if (ending && !asking && ending !== 'not_understood') return 'edit_late';
  return continued ? 'edit_of_answer' : undefined;
}

/** Where the message was the answer to a question: the request that went on with it, as it now stands. */
async function requestAnsweredBy(db: Db, edit: RoomEvent, { source_message_id }: Task): Promise<Task | undefined> {
  const next = await db.selectFrom('tasks').selectAll().where('later_event', '=', source_message_id).executeTakeFirst();
  return next?.source_message_id ? requestAt(db, { ...edit, room: next.room }, next.source_message_id) : undefined;
}

async function withdraw(tx: Tx, task: Task, cause: 'redacted' | 'edited'): Promise<void> {
  await tx.db.updateTable('tasks').set({ text: '' }).where('id', '=', task.id).execute();
  if (await endTask(tx, task.id, cause)) await withdrawUnsent(tx, task.id);
  await addJob(tx, queueOf(task), { kind: 'redacted', task: task.id });
}

/** As every job on a task does, before the task. */
async function lockWorkspaceOf(tx: Tx, user: string): Promise<void> {
  await tx.db
    .updateTable('workspaces')
    .set((row) => ({ revision: row('revision', '+', 1) }))
    .where('owner', '=', user)
    .where('retired_at', 'is', null)
    .execute();
}
