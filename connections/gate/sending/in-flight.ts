import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../core/clock.ts';
import { isDiskFull } from '../../../store/dialect.ts';
import { isOutage } from '../../../store/postgres/errors.ts';
import type { Store, Write } from '../../../store/store.ts';
import type { Row } from '../../../store/tables.ts';
import { entryAt } from '../journal.ts';

// On PostgreSQL, a worker that loses its connections loses its job, but may live and still get the service's answer.
// Processes do all this in real time, whatever the store's clock says.

type Place = { id: string; step: number };

const BEAT = SECOND;
const LOOK_EVERY = 200;

/** While the work goes on, the time of the write's journal entry keeps changing. */
export async function whileInFlight<T>({ db, postgres }: Store, place: Place | undefined, work: () => Promise<T>): Promise<T> {
  if (!postgres || !place) return work();
  const touch = db
    .updateTable('calls')
    .set((row) => ({ at: row('at', '+', BEAT) }))
    .where('request', '=', place.id)
    .where('step', '=', place.step)
    .where('state', '=', 'started');
  let beating: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    beating ??= Promise.allSettled([touch.execute()]).then(() => (beating = undefined));
  }, BEAT).unref();
  return work().finally(() => clearInterval(timer));
}

/** The entry, once whoever started it has finished it or shows no more sign of life. */
export async function entryAtRest({ db, postgres }: Store, place: Place): Promise<Row<'calls'> | undefined> {
  let entry = await entryAt(db, place);
  for (let quiet = 0; entry?.state === 'started' && quiet < (postgres?.comeback ?? 0); ) {
    await sleep(LOOK_EVERY);
    const { at } = entry;
    entry = await entryAt(db, place);
    quiet = entry?.at === at ? quiet + LOOK_EVERY : 0;
  }
  return entry;
}

/**
 * For what only this process knows, which it keeps until the database is back or the disk has room. The work must bear being done
 * twice, since a commit's own answer can be lost.
 */
export function throughOutages(store: Store): Write {
  return async (work) => {
    for (;;) {
      try {
        return await store.write(work);
      } catch (error) {
        if (!isDiskFull(error) && !(store.postgres && isOutage(error))) throw error;
        await sleep(LOOK_EVERY);
      }
    }
  };
}
