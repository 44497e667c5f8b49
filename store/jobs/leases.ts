import { type Compilable, type SelectQueryBuilder, sql } from 'kysely';
import { SECOND } from '../../core/clock.ts';
import { isSqlite } from '../dialect.ts';
import { prepared } from '../prepared.ts';
import type { Db, Tx } from '../store.ts';
import type { Row, Tables } from '../tables.ts';

export type JobRow = Row<'jobs'>;
type Ready = SelectQueryBuilder<Tables & { job: Tables['jobs'] }, 'job', { id: number }>;

/** Processes are killed for many reasons, so this many deaths under a job say nothing about the job. */
const BLAMELESS_TAKEOVERS = 5;
const LONGEST_SCATTER = 30 * SECOND;
/** A prime, so that neighbouring ids get times far apart. */
const STRIDE = 7919;

/** How many jobs of one share run at once, over all processes. The other slots stay free for other owners. */
export const SHARE_SLOTS = 8;
/** Once a process runs so many jobs, it keeps its other slots for the owners who have few. */
export const BUSY_FROM = 64;
const SHARE_SLOTS_WHEN_BUSY = 2;

/** How many jobs a share may have, for a process that runs so many to start one of them. */
export function shareSlotsOf(running: number): number {
  return running < BUSY_FROM ? SHARE_SLOTS : SHARE_SLOTS_WHEN_BUSY;
}

/** Leases jobs and has them run. */
export interface JobSource {
  readonly busy: boolean;
  start(): Promise<void>;
  /** Called when jobs have changed, and at the time that it last returned. */
  step(): Promise<number | undefined>;
  /** Takes no more jobs, and waits for those that run. */
  stop(): Promise<void>;
}

/** The due jobs that are first in their key, where their share has room. One that waits for a retry keeps its place; one planned for later holds nobody up. */
export function readyJobs(db: Db, now: number, slots: number = SHARE_SLOTS): Ready {
  const full = db
    .selectFrom('jobs')
    .select('share')
    .where('lease', 'is not', null)
    .groupBy('share')
    .having(sql<boolean>`count(*) >= ${slots}`);
  return db
    .selectFrom('jobs as job')
    .select('job.id')
    .where('job.due_at', '<=', now)
    .where('job.lease', 'is', null)
    .where('job.share', 'not in', full)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('jobs as other')
            .select('other.id')
            .whereRef('other.key', '=', 'job.key')
            .where((other) =>
              other.or([
                other('other.lease', 'is not', null),
                other.and([
                  other('other.id', '<', other.ref('job.id')),
                  other.or([other('other.due_at', '<=', now), other('other.failures', '>', 0)]),
                ]),
              ]),
            ),
        ),
      ),
    )
    .orderBy('job.due_at');
}

type Taking = { lease: string; now: number; slots: number };

const take = (db: Db, lease: string, ready: Ready): Compilable<JobRow> =>
  db.updateTable('jobs').set({ lease }).where('id', 'in', ready).returningAll();

/** Together they may be more than a share has room for. */
export const takeJobs = prepared((db, { lease, now, slots, most }: Taking & { most: number }) =>
  take(db, lease, readyJobs(db, now, slots).limit(most)),
);

export const takeJobOf = prepared((db, { lease, now, slots, share }: Taking & { share: string }) =>
  take(db, lease, readyJobs(db, now, slots).where('job.share', '=', share).limit(1)),
);

/**
 * Frees jobs whose process has gone. One that this keeps happening to may be the cause, so it then counts as a failure. Such jobs
 * come back at scattered times, so that those which only ran beside the cause get to finish.
 */
export async function takeOver({ db, now }: Tx, jobs: readonly Pick<JobRow, 'id' | 'failures' | 'takeovers'>[]): Promise<void> {
  for (const { id, failures, takeovers } of jobs) {
    const blame = takeovers >= BLAMELESS_TAKEOVERS && { failures: failures + 1, due_at: now + ((id * STRIDE) % LONGEST_SCATTER) };
    await db
      .updateTable('jobs')
      .set({ lease: null, takeovers: takeovers + 1, ...blame })
      .where('id', '=', id)
      .execute();
  }
}

const dueAfter = prepared((db, { now }: { now: number }) =>
  db.selectFrom('jobs').select('due_at').where('due_at', '>', now).orderBy('due_at').limit(1),
);

export async function nextDue({ db, now }: Tx): Promise<number | undefined> {
  return (await dueAfter(db, { now }))[0]?.due_at;
}

const leased = prepared((db, { id, lease }: Pick<JobRow, 'id' | 'lease'>) => {
  const row = db.selectFrom('jobs').select('id').where('id', '=', id).where('lease', '=', lease);
  return isSqlite(db) ? row : row.forUpdate();
});

/** Says whether the lease still stands. If so, nobody can take it before this transaction ends. */
export async function holdLease({ db }: Tx, job: JobRow): Promise<boolean> {
  return (await leased(db, job)).length > 0;
}
