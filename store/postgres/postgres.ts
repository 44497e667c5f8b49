import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, run, runMigrations } from 'graphile-worker';
import { Kysely, sql } from 'kysely';
import pg from 'pg';
import { SECOND } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import type { Log } from '../../core/log.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db, Tables } from '../tables.ts';
import { NUMBERS, TolerantDialect } from './dialect.ts';
import { Session, SILENCE } from './session.ts';
import { TICKET } from './tickets.ts';

const CHANNEL = 'connect_bot';
const CONNECTIONS = 10;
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
  readonly #config: pg.ClientConfig;
  readonly #pool: pg.Pool;
  /** Marks this store's own notifications, which its listeners have had already. */
  readonly #id = randomId();
  #listening: Session | undefined;
  #closed = false;

  private constructor(url: string) {
    this.#config = { connectionString: url, fallback_application_name: 'connect-bot', connectionTimeoutMillis: 2 * SILENCE };
    const limits = { max: CONNECTIONS, idle_in_transaction_session_timeout: SILENCE, keepAlive: true };
    // A connection that breaks fails its next query and leaves the pool, so the events need no more than a listener.
    this.#pool = new pg.Pool({ ...this.#config, ...limits, types: NUMBERS })
      .on('error', () => {})
      .on('connect', (client) => client.on('error', () => {}));
    this.db = new Kysely<Tables>({ dialect: new TolerantDialect({ pool: this.#pool }) });
  }

  static async open(url: string, prepare: Prepare, hear: Hear): Promise<Postgres> {
    const postgres = new Postgres(url);
    try {
      await postgres.#check();
      await postgres.#migrate(prepare);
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

  /** Has graphile-worker hand this process its share of the tickets. Returns a function that stops that. */
  async consume(concurrency: number, handle: (key: string) => Promise<void>, log: Log): Promise<() => Promise<void>> {
    const runner = await run({
      pgPool: this.#pool,
      concurrency,
      // Notifications wake it. Each of its slots polls by itself, in case one was lost.
      pollInterval: 30 * SECOND,
      noHandleSignals: true,
      parsedCronItems: [],
      taskList: { [TICKET]: (key) => handle((key as { key: string }).key) },
      logger: new Logger(() => (level, message) => log[level === 'error' ? 'warn' : 'debug']({ message }, 'graphile-worker')),
    });
    runner.promise.catch((err: unknown) => log.error({ err }, 'graphile-worker has stopped'));
    return () => runner.stop();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#listening?.close(), this.#pool.end()]);
  }

  async #check(): Promise<void> {
    const settings = sql<{ version: string; encoding: string }>`
      select current_setting('server_version') as version, current_setting('server_encoding') as encoding`;
    const { rows } = await settings.execute(this.db).catch((error: NodeJS.ErrnoException) => {
      throw new Refusal('unavailable', `PostgreSQL cannot be used (${error.message || error.code}). Check "database".`);
    });
    const { version = '', encoding } = rows[0] ?? {};
    if (Number.parseInt(version, 10) < OLDEST_VERSION)
      throw new Refusal('invalid', `PostgreSQL ${version} is too old. The bot needs ${OLDEST_VERSION} or later.`);
    if (encoding !== 'UTF8')
      throw new Refusal('invalid', `The database is encoded in ${encoding}. Make one with: createdb -E UTF8 -T template0 NAME`);
  }

  /** Processes that start together take turns, and all but the first find nothing to do. */
  async #migrate(prepare: Prepare): Promise<void> {
    const session = await this.session();
    try {
      while (!(await session.tryLock('migrations'))) await sleep(100);
      if (await prepare(this.db)) await runMigrations({ pgPool: this.#pool, logger: SILENT });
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
    await first.ended;
    while (!this.#closed) {
      const session = await this.#listen(hear).catch(() => undefined);
      if (session) hear();
      await (session?.ended ?? sleep(SECOND));
    }
  }
}
