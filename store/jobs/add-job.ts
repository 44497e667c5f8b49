import type { Job } from '../../core/jobs.ts';
import { isSqlite } from '../dialect.ts';
import { addTicket } from '../postgres/tickets.ts';
import type { Tx } from '../store.ts';

export const JOBS_TOPIC = 'jobs';

/** A key's first word is a room or the like. What follows says whose work it is, and for an urgent job in which lane. */
export function shareOf(key: string): string {
  return key.slice(key.indexOf(' ') + 1);
}

/** Jobs that have one key run one at a time, in the order they were added, each once it is due. */
export async function addJob(tx: Tx, key: string, job: Job, dueAt: number = tx.now): Promise<void> {
  await tx.db
    .insertInto('jobs')
    .values({ key, share: shareOf(key), payload: JSON.stringify(job), due_at: dueAt, failures: 0 })
    .execute();
  if (isSqlite(tx.db) || dueAt > tx.now) tx.notify(JOBS_TOPIC);
  else await addTicket(tx.db, key);
}
