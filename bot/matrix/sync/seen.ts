import { DAY, HOUR } from '../../../core/clock.ts';
import type { Tx } from '../../../store/store.ts';

/** How long an event's id is remembered, and an event waits for its key. */
const KEPT = 30 * DAY;

/** True once for each event, however often the homeserver gives it. */
export async function isNew({ db, now }: Tx, event_id: string): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('matrix_seen')
    .values({ event_id, seen_at: now })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return numInsertedOrUpdatedRows === 1n;
}

/** Gives a function that forgets old events, once an hour at most. */
export function hourlyPruning(): (tx: Tx) => Promise<void> {
  let prunedAt = Number.NEGATIVE_INFINITY;
  return async (tx) => {
    if (tx.now < prunedAt + HOUR) return;
    prunedAt = tx.now;
    await prune(tx);
  };
}

async function prune({ db, now }: Tx): Promise<void> {
  await db
    .deleteFrom('matrix_seen')
    .where('seen_at', '<', now - KEPT)
    .execute();
  await db
    .deleteFrom('matrix_locked')
    .where('locked_at', '<', now - KEPT)
    .where('tell_at', 'is', null)
    .execute();
}
