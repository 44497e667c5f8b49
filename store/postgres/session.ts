import pg from 'pg';
import { SECOND } from '../../core/clock.ts';

/** A process that says nothing for this long is frozen or cut off, and the server frees its locks. */
export const SILENCE = 15 * SECOND;
const HEARTBEAT = 2 * SECOND;

/** A connection of its own, for locks and notifications, which end with it. */
export class Session {
  readonly #client: pg.Client;
  /** Resolves when the connection is lost or closed. */
  readonly ended: Promise<void>;

  private constructor(client: pg.Client) {
    this.#client = client;
    const heartbeat = setInterval(() => client.query('select 1').catch(() => this.close()), HEARTBEAT);
    this.ended = new Promise<void>((resolve) => client.once('end', resolve)).then(() => clearInterval(heartbeat));
  }

  static async open(config: pg.ClientConfig): Promise<Session> {
    const client = new pg.Client({ ...config, query_timeout: SILENCE });
    client.on('error', () => void client.end());
    await client.connect();
    const session = new Session(client);
    await session.#query(`set idle_session_timeout = ${SILENCE}`);
    return session;
  }

  /** Says whether the lock is now this session's. Names are those of `lockName`. */
  async tryLock(name: string): Promise<boolean> {
    const { rows } = await this.#query('select pg_try_advisory_lock(hashtextextended($1, 0)) as held', [name]);
    return rows[0].held;
  }

  async unlock(name: string): Promise<void> {
    await this.#query('select pg_advisory_unlock(hashtextextended($1, 0))', [name]);
  }

  async listen(channel: string, hear: (payload: string) => void): Promise<void> {
    this.#client.on('notification', ({ payload }) => hear(payload ?? ''));
    await this.#query(`listen ${pg.escapeIdentifier(channel)}`);
  }

  close(): Promise<void> {
    return this.#client.end();
  }

  async #query(text: string, values?: string[]): Promise<pg.QueryResult> {
    try {
      return await this.#client.query(text, values);
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
