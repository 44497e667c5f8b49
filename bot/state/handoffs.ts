import type { SelectQueryBuilder } from 'kysely';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row, Tables } from '../../store/tables.ts';
import type { Task } from './tasks.ts';

export type Handoff = Row<'handoffs'>;

/** A task file is due to be written or removed. */
export const HANDOFFS_TOPIC = 'handoffs';

const FILES = { request: 'due', resume: 'due', claim: 'gone', dropped: 'there' } as const;

export async function addHandoff(
  tx: Tx,
  task: Pick<Task, 'id' | 'user_id' | 'tainted'>,
  fresh: Pick<Handoff, 'workspace' | 'name' | 'kind' | 'deadline_at'> & Partial<Pick<Handoff, 'wait' | 'carrier'>>,
): Promise<void> {
  const saw = task.tainted ? 'private' : 'nothing';
  const { id } = await tx.db
    .insertInto('handoffs')
    .values({ ...fresh, owner: task.user_id, task: task.id, state: 'open', file: FILES[fresh.kind], saw, created_at: tx.now })
    .returning('id')
    .executeTakeFirstOrThrow();
  await addJob(tx, `handoff ${id}`, { kind: 'handoff_deadline', handoff: id }, fresh.deadline_at);
  tx.notify(HANDOFFS_TOPIC);
}

export async function changeHandoff(tx: Tx, id: number, change: Partial<Omit<Handoff, 'id' | 'closed_at'>>): Promise<void> {
  const closed_at = change.state === 'closed' ? tx.now : undefined;
  await tx.db
    .updateTable('handoffs')
    .set({ ...change, closed_at })
    .where('id', '=', id)
    .execute();
  tx.notify(HANDOFFS_TOPIC);
}

export function handoffById(db: Db, id: number): Promise<Handoff | undefined> {
  return db.selectFrom('handoffs').selectAll().where('id', '=', id).executeTakeFirst();
}

/** The newest: a schedule may drop a task under the same name every day. */
export function handoffNamed(db: Db, owner: string, name: string): Promise<Handoff | undefined> {
  return db
    .selectFrom('handoffs')
    .selectAll()
    .where('name', '=', name)
    .where('owner', '=', owner)
    .orderBy('id', 'desc')
    .executeTakeFirst();
}

/** Oldest first. */
export function listHandoffs(db: Db, task: string): Promise<Handoff[]> {
  return db.selectFrom('handoffs').selectAll().where('task', '=', task).orderBy('id').execute();
}

export type Placed = Handoff & Pick<Task, 'room' | 'fingerprint'>;

/** Each handoff with its request's room and fingerprint. */
export function placedHandoffs(db: Db): SelectQueryBuilder<Tables, 'handoffs' | 'tasks', Placed> {
  const joined = db.selectFrom('handoffs').innerJoin('tasks', 'tasks.id', 'handoffs.task');
  return joined.selectAll('handoffs').select(['room', 'fingerprint']);
}

/** Those that are not closed; oldest first. */
export function liveHandoffs(db: Db, owner: string): Promise<Placed[]> {
  return placedHandoffs(db).where('owner', '=', owner).where('closed_at', 'is', null).orderBy('handoffs.id').execute();
}

/** The resume task and the operation id for one of a wait's requests. Further requests of a merged wait are numbered from 2. */
export function resumeIds(wait: { id: string; tasks: readonly string[] }, task: string): { name: string; operation: string } {
  const number = wait.tasks.indexOf(task) + 1;
  const numbered = (base: string, sign: string): string => (number > 1 ? `${base}${sign}${number}` : base);
  return { name: numbered(`task-connect-${wait.id}`, '-'), operation: numbered(`${wait.id}:answer`, ':') };
}
