import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, runMigrations } from 'graphile-worker';
import { Kysely, sql } from 'kysely';
import type pg from 'pg';
import { SECOND } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db, Tables } from '../tables.ts';
import { type Consumer, consume } from './consumer.ts';
import { TolerantDialect } from './dialect.ts';
import { explained, readOnly } from './errors.ts';
import { sameHistoryAs } from './history.ts';
import { Pool } from './pool.ts';
import { Session } from './session.ts';

const CHANNEL = 'connect_bot';
/** The first with `idle_session_timeout`. */
const OLDEST_VERSION = 14;
const SILENT = new Logger(() => () => {});

/** Without a topic, any may have been missed. */
type Hear = (topic?: string) => void;

/** Migrates our own tables, and says whether they are now up to date. */
type Prepare = (db: Db) => Promise<boolean>;

/** What a store has only on PostgreSQL, where other processes share it. */
export class Postgres {
  readonly db: Db;
  /** How long a process that lives may take to show it, once the database can be reached again. */
  readonly comeback: number = 3 * SECOND;
  readonly #config: pg.ClientConfig;
  readonly #pool: Pool;
  /** Marks this store's own notifications, which its listeners have had already. */
  readonly #id = randomId();
  #listening: Session | undefined;
  #closed = false;

  private constructor(url: string) {
    this.#config = { connectionString: url, fallback_application_name: 'connect-bot' };
    this.#pool = new Pool(this.#config);
    this.db = new Kysely<Tables>({ dialect: new TolerantDialect({ pool: this.#pool.pg }) });
  }

  static async open(url: string, prepare: Prepare, hear: Hear): Promise<Postgres> {
    const postgres = new Postgres(url);
    try {
      const names = await postgres.#check();
      await postgres.#migrate(prepare).catch((error: unknown) => Promise.reject(explained(error, names)));
      void postgres.#keepListening(await postgres.#listen(hear), hear);
      return postgres;
    } catch (error) {
      await postgres.close();
      throw error;
    }
  }

  session(): Promise<Session> {
    return Session.open(this.#config);
  }

  /** Other processes hear of the topics if, and when, the transaction commits. */
  async announce(db: Db, topics: readonly string[]): Promise<void> {
    const payloads = topics.map((topic) => this.#id + topic);
    if (payloads.length > 0) await sql`select pg_notify(${CHANNEL}, each) from unnest(${payloads}::text[]) each`.execute(db);
  }

  consume(consumer: Consumer): Promise<() => Promise<void>> {
    return consume(this.#pool, consumer);
  }

  /** For a running bot, none of whose queries is slow. */
  limitQueries(): void {
    this.#pool.limitQueries();
  }

  /** For a running bot. No query then reaches a promoted replica or a restored dump, which only a new start can check. */
  async keepToThisHistory(onChanged: (error: Error) => void): Promise<void> {
    this.#pool.checkNewConnections(await sameHistoryAs(this.#pool.pg, onChanged));
  }

  /** Throws, or hangs for some seconds, unless the connections that are open still work. */
  async checkReady(): Promise<void> {
    await Promise.all([this.#listening?.beat(), this.checkWritable()]);
  }

  async checkWritable(): Promise<void> {
    const { rows } = await sql<{ state: string }>`select current_setting('transaction_read_only') as state`.execute(this.db);
    if (rows[0]?.state === 'on') throw readOnly();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#listening?.close(), this.#pool.close()]);
  }

  /** Returns the names that it is connected under, as SQL would write them. */
  async #check(): Promise<{ role: string; database: string }> {
    const settings = sql<Record<'version' | 'encoding' | 'role' | 'database', string>>`
      select current_setting('server_version') as version, current_setting('server_encoding') as encoding,
        quote_ident(current_user) as role, quote_ident(current_database()) as database`;
    const { rows } = await settings.execute(this.db).catch((error: NodeJS.ErrnoException) => {
      throw new Refusal('unavailable', `PostgreSQL cannot be used (${error.message || error.code}). Check "database".`);
    });
    const { version = '', encoding, role = '', database = '' } = rows[0] ?? {};
    if (Number.parseInt(version, 10) < OLDEST_VERSION)
      throw new Refusal('invalid', `PostgreSQL ${version} is too old. The bot needs ${OLDEST_VERSION} or later.`);
    if (encoding !== 'UTF8')
      throw new Refusal('invalid', `The database is encoded in ${encoding}. Make one with: createdb -E UTF8 -T template0 NAME`);
    return { role, database };
  }

  /** Processes that start together take turns, and all but the first find nothing to do. */
  async #migrate(prepare: Prepare): Promise<void> {
    const session = await this.session();
    try {
      while (!(await session.tryLock('migrations'))) await sleep(100);
      if (await prepare(this.db)) await runMigrations({ pgPool: this.#pool.pg, logger: SILENT });
    } finally {
      await session.close();
    }
  }

  async #listen(hear: Hear): Promise<Session> {
    const session = await this.session();
    this.#listening = session;
    await session.listen(CHANNEL, (payload) => payload.startsWith(this.#id) || hear(payload.slice(this.#id.length)));
    if (this.#closed) await session.close();
    return session;
  }

  async #keepListening(first: Session, hear: Hear): Promise<void> {
    for (let session: Session | undefined = first; ; ) {
      await (session?.ended ?? sleep(SECOND));
      if (this.#closed) return;
      if (session) this.#pool.drop();
      // The query takes a new connection, so even an idle process learns at once that the database has been replaced.
      session = await this.checkWritable()
        .then(() => this.#listen(hear))
        .catch(() => undefined);
      if (session) hear();
    }
  }
}
