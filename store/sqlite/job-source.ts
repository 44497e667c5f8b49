import { randomId } from '../../core/ids.ts';
import { type JobRow, type JobSource, nextDue, takeJobs, takeOver } from '../jobs/leases.ts';
import type { Store } from '../store.ts';

interface Parts {
  store: Store;
  concurrency: number;
  run(row: JobRow): Promise<void>;
  wake(): void;
}

/** Jobs for the one process that has a SQLite file. */
export class SqliteJobSource implements JobSource {
  readonly #parts: Parts;
  readonly #running = new Set<Promise<void>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  /** Every lease found here belongs to a process that died. */
  async start(): Promise<void> {
    const { store } = this.#parts;
    await store.write(async (tx) =>
      takeOver(tx, await tx.db.selectFrom('jobs').selectAll().where('lease', 'is not', null).execute()),
    );
  }

  async step(): Promise<number | undefined> {
    const { store, concurrency, run, wake } = this.#parts;
    const { taken, next } = await store.write(async (tx) => ({
      taken: await takeJobs(tx.db, { lease: randomId(), now: tx.now, most: concurrency - this.#running.size }),
      next: await nextDue(tx),
    }));
    for (const row of taken) {
      const running = run(row).finally(() => {
        this.#running.delete(running);
        wake();
      });
      this.#running.add(running);
    }
    return next;
  }

  async stop(): Promise<void> {
    await Promise.all(this.#running);
  }
}
