import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedMutex } from '../core/concurrency/keyed-mutex.ts';
import type { Session } from './postgres/session.ts';
import type { Store } from './store.ts';

/** Other processes work in real time, whatever the store's clock says. */
const ASK_EVERY = 50;

/** Locks for work that does network I/O, and so cannot be a transaction. A process that dies holds none. */
export class ProcessLocks {
  readonly #store: Pick<Store, 'postgres'>;
  readonly #here = new KeyedMutex();
  /** Open while there is work. */
  #session: Promise<Session> | undefined;

  constructor(store: Pick<Store, 'postgres'>) {
    this.#store = store;
  }

  holding<T>(name: string, work: () => Promise<T>): Promise<T> {
    return this.#here.take(name, () => this.#amongProcesses(name, work)).finally(() => this.#here.busy || this.#disconnect());
  }

  async #amongProcesses<T>(name: string, work: () => Promise<T>): Promise<T> {
    const session = await this.#connect();
    // A SQLite database has one process.
    if (!session) return work();
    while (!(await session.tryLock(name))) await sleep(ASK_EVERY);
    // A session that fails has ended, and its locks with it.
    return work().finally(() => session.unlock(name).catch(() => {}));
  }

  #connect(): Promise<Session> | undefined {
    if (this.#session || !this.#store.postgres) return this.#session;
    const opening = this.#store.postgres.session();
    const forget = (): void => {
      if (this.#session === opening) this.#session = undefined;
    };
    opening.then(({ ended }) => ended).then(forget, forget);
    this.#session = opening;
    return opening;
  }

  async #disconnect(): Promise<void> {
    const opening = this.#session;
    this.#session = undefined;
    await opening?.then((session) => session.close()).catch(() => {});
  }
}
