import { EventEmitter } from 'node:events';
import { type Clock, systemClock } from '../core/clock.ts';
import { isPostgresUrl } from './dialect.ts';
import { migrate, type OnOutdated } from './migrate.ts';
import type { Postgres } from './postgres/postgres.ts';
import { GroupCommit } from './sqlite/group-commit.ts';
import { openSqlite } from './sqlite/sqlite.ts';
import type { Db } from './tables.ts';

export type { Db };

/** A write transaction. It does no network I/O, and changes nothing outside the database: a deadlock has it run again. */
export interface Tx {
  db: Db;
  /** When the transaction began. */
  now: number;
  /** Wakes those who listen to the topic, once the transaction has committed. */
  notify(topic: string): void;
}

/** Runs a transaction. A job's own is fenced by its lease. */
export type Write = <T>(work: (tx: Tx) => Promise<T>) => Promise<T>;

/** Throws if the transaction may not go on. */
type Fence = (tx: Tx) => Promise<void>;

const DEADLOCK = '40P01';
const DEADLOCK_ATTEMPTS = 5;

export class Store {
  /** For reads outside a transaction. Inside one, use `tx.db`: SQLite has one connection, so this would wait for ever. */
  readonly db: Db;
  readonly clock: Clock;
  /** Absent on SQLite. */
  readonly postgres: Postgres | undefined;
  /** The newest migration of a database that was left as an earlier version wrote it. `Tables` does not describe that one. */
  readonly outdated: string | undefined;
  readonly #topics: EventEmitter;
  #group: GroupCommit | undefined;
  #fence: Fence | undefined;

  private constructor(db: Db, clock: Clock, topics: EventEmitter, outdated: string | undefined, postgres?: Postgres) {
    this.outdated = outdated;
    this.db = db;
    this.clock = clock;
    this.#topics = topics;
    this.postgres = postgres;
    this.#group = postgres ? undefined : new GroupCommit(db);
  }

  /** Opens a SQLite file, `:memory:` or a `postgres://` URL, and brings its schema up to date unless `onOutdated` says no. */
  static async open(location: string, clock: Clock = systemClock, onOutdated?: OnOutdated): Promise<Store> {
    const topics = new EventEmitter().setMaxListeners(0);
    let outdated: string | undefined;
    const prepare = async (db: Db): Promise<boolean> => {
      outdated = await migrate(db, onOutdated);
      return outdated === undefined;
    };
    if (!isPostgresUrl(location)) {
      const db = await openSqlite(location, prepare);
      return new Store(db, clock, topics, outdated);
    }
    const { Postgres } = await import('./postgres/postgres.ts');
    const postgres = await Postgres.open(location, prepare, (topic) => {
      for (const each of topic === undefined ? topics.eventNames() : [topic]) topics.emit(each);
    });
    return new Store(postgres.db, clock, topics, outdated, postgres);
  }

  /** The same store, with `fence` at the start of each transaction. */
  fenced(fence: Fence): Store {
    const store = new Store(this.db, this.clock, this.#topics, this.outdated, this.postgres);
    store.#group = this.#group;
    store.#fence = fence;
    return store;
  }

  readonly write: Write = async (work) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#attempt(work);
      } catch (error) {
        if ((error as { code?: string } | undefined)?.code !== DEADLOCK || attempt === DEADLOCK_ATTEMPTS) throw error;
      }
    }
  };

  async #attempt<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    const topics = new Set<string>();
    const result = await (this.#group ?? this.db.transaction()).execute(async (db) => {
      const tx: Tx = { db, now: this.clock.now(), notify: (topic) => topics.add(topic) };
      await this.#fence?.(tx);
      const done = await work(tx);
      await this.postgres?.announce(db, [...topics]);
      return done;
    });
    for (const topic of topics) this.#topics.emit(topic);
    return result;
  }

  /** Returns a function that stops listening. After a lost connection to PostgreSQL, every listener is called. */
  listen(topic: string, listener: () => void): () => void {
    this.#topics.on(topic, listener);
    return () => this.#topics.off(topic, listener);
  }

  /** Resolves when the topic is next notified, or after `timeout` milliseconds. Call it before reading what may change. */
  changed(topic: string, timeout: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        stopListening();
        cancelTimer();
        resolve();
      };
      const stopListening = this.listen(topic, done);
      const cancelTimer = this.clock.after(timeout, done);
    });
  }

  async close(): Promise<void> {
    await this.#group?.drained;
    return this.postgres?.close() ?? this.db.destroy();
  }
}
