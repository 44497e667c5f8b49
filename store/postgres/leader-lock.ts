import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { SECOND } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import type { Db, Store, Tx } from '../store.ts';
import type { Postgres } from './postgres.ts';
import type { Session } from './session.ts';

const LOCK = 'matrix';
const STARTED = 'matrix started';
const HOLDER = 'holder';
const LOST = 'This process has lost the database lock on the Matrix device, and stops. Start it again to stand by.';

/** Whether some process is the Matrix device, and has found the database to be no old copy. */
export function hasDeviceStarted({ db }: Store): Promise<boolean> {
  return isHeld(db, STARTED);
}

/** Whether some process, of whichever version, is the Matrix device. */
export function isSeatTaken(db: Db): Promise<boolean> {
  return isHeld(db, LOCK);
}

async function isHeld(db: Db, lock: string): Promise<boolean> {
  const probe = sql<{ free: boolean }>`select pg_try_advisory_xact_lock_shared(hashtextextended(${lock}, 0)) as free`;
  return (await probe.execute(db)).rows[0]?.free === false;
}

/** The right to be the Matrix device, which one process has at a time. */
export class LeaderLock {
  /** Writes only while no other process has taken the leader's lock. */
  readonly store: Store;
  readonly #plain: Store;
  readonly #postgres: Postgres;
  readonly #onFatal: (error: Error) => void;
  readonly #id = randomId();
  #session: Session | undefined;
  #started = false;
  #left = false;

  constructor(store: Store, postgres: Postgres, onFatal: (error: Error) => void) {
    this.store = store.fenced((tx) => this.#check(tx));
    this.#plain = store;
    this.#postgres = postgres;
    this.#onFatal = onFatal;
  }

  /** Takes the leader's lock if it is free. Once it has, all that the last holder will ever write has been written. */
  async take(): Promise<boolean> {
    const session = this.#session ?? (await this.#connect());
    if (this.#left) await session.close();
    if (!(await session.tryLock(LOCK))) return false;
    const value = JSON.stringify(this.#id);
    await this.#plain
      .write(({ db }) =>
        db
          .insertInto('matrix_state')
          .values({ key: HOLDER, value })
          .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
          .execute(),
      )
      .catch(async (error: unknown) => {
        await session.close();
        throw error;
      });
    void this.#keep(session);
    return true;
  }

  /** Waits for the leader's lock, through any outage of the database, and then does the work. */
  standBy(work: () => Promise<void>): void {
    const waiting = async (): Promise<void> => {
      while (!this.#left && !(await this.take().catch(() => false))) await sleep(SECOND);
      if (!this.#left) await work();
    };
    waiting().catch(this.#onFatal);
  }

  /** From now until this process ends, `hasDeviceStarted` is true. It is a lock, so that no dump of the database holds it. */
  async announceStart(): Promise<void> {
    this.#started = true;
    while (this.#session && !this.#left && !(await this.#session.tryLock(STARTED))) await sleep(10);
  }

  async leave(): Promise<void> {
    this.#left = true;
    await this.#session?.close();
  }

  /** Takes the lock again after each outage, unless another process has held it meanwhile. */
  async #keep(first: Session): Promise<void> {
    for (let session: Session | undefined = first; ; ) {
      await (session?.ended ?? sleep(SECOND / 2));
      if (this.#left) return;
      const regained = await this.#regain().catch(() => 'later' as const);
      if (regained === 'lost') return this.#onFatal(new Error(LOST));
      session = regained === 'later' ? undefined : regained;
    }
  }

  async #regain(): Promise<Session | 'later' | 'lost'> {
    const session = this.#session ?? (await this.#connect());
    const held = !this.#left && (await session.tryLock(LOCK));
    const stands = await this.#isHolder();
    if (this.#left || !stands) await session.close();
    if (!stands && !this.#left) return 'lost';
    if (held && this.#started) await this.announceStart();
    return held ? session : 'later';
  }

  async #isHolder(): Promise<boolean> {
    const row = await this.#plain.db.selectFrom('matrix_state').select('value').where('key', '=', HOLDER).executeTakeFirst();
    return row?.value === JSON.stringify(this.#id);
  }

  async #connect(): Promise<Session> {
    const session = await this.#postgres.session();
    this.#session = session;
    void session.ended.then(() => {
      this.#session = undefined;
    });
    return session;
  }

  /** The row stays locked until the commit, so a successor's claim waits for this transaction. */
  async #check({ db }: Tx): Promise<void> {
    const row = await db.selectFrom('matrix_state').select('value').where('key', '=', HOLDER).forShare().executeTakeFirst();
    if (row?.value !== JSON.stringify(this.#id)) throw new Error(LOST);
  }
}
