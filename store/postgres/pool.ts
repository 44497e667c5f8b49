import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { SECOND } from '../../core/clock.ts';
import { NUMBERS } from './dialect.ts';
import { READ_ONLY } from './errors.ts';
import type { ConnectionCheck } from './history.ts';
import { CONNECT_PATIENCE, cutOff, FAREWELL, SILENCE } from './session.ts';

const CONNECTIONS = 10;
/** Longer than `SILENCE`, for which a process that is cut off may keep the lock that a query waits for. */
const QUERY_SILENCE = 20 * SECOND;

/** The connections for queries and transactions. None of them is waited on for ever. */
export class Pool {
  readonly pg: pg.Pool;
  readonly #clients = new Set<pg.Client>();
  #limit = 0;
  #check: ConnectionCheck = async () => {};

  constructor(config: pg.ClientConfig) {
    const clients = this.#clients;
    const readOnly = new WeakSet<object>();
    class Client extends pg.Client {
      constructor() {
        const limits = { connectionTimeoutMillis: CONNECT_PATIENCE, idle_in_transaction_session_timeout: SILENCE };
        super({ ...config, ...limits, keepAlive: true, types: NUMBERS });
        clients.add(this);
        // A connection that breaks fails its next query and leaves the pool, so the event needs no more than a listener.
        this.on('error', () => {}).once('end', () => clients.delete(this));
        this.connection.on('errorMessage', ({ code }) => code === READ_ONLY && readOnly.add(this));
        this.once('connect', () => socketOf(this).on('timeout', () => cutOff(this)));
      }
    }
    const verify: pg.PoolConfig['verify'] = (client, done) => this.#check(client).then(() => done(), done);
    this.pg = new pg.Pool({ Client, verify, max: CONNECTIONS, connectionTimeoutMillis: 2 * SILENCE })
      .on('error', () => {})
      .on('connect', () => {})
      .on('acquire', (client) => socketOf(client).setTimeout(this.#limit))
      .on('release', (_, client) => {
        socketOf(client).setTimeout(0);
        // It may be to the former primary, while a new connection would reach the present one.
        if (readOnly.has(client)) void (client as unknown as pg.Client).end();
      });
  }

  /** Until this is called, a query may take as long as a migration or a restore needs. */
  limitQueries(): void {
    this.#limit = QUERY_SILENCE;
  }

  checkNewConnections(check: ConnectionCheck): void {
    this.#check = check;
  }

  /** A connection that is to wait for notifications, however long none comes. */
  async listener(): Promise<pg.PoolClient> {
    const client = await this.pg.connect();
    socketOf(client).setTimeout(0);
    return client;
  }

  /** What has ended one connection has probably ended them all, and the others may never say so. */
  drop(): void {
    for (const client of this.#clients) cutOff(client);
  }

  async close(): Promise<void> {
    await Promise.race([this.pg.end(), sleep(FAREWELL, undefined, { ref: false })]);
    this.drop();
  }
}

function socketOf(client: pg.ClientBase): Socket {
  return (client as pg.Client).connection.stream as Socket;
}
