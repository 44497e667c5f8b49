import type { MatrixClient } from 'matrix-bot-sdk';
import { SECOND } from '../../../core/clock.ts';
import { MatrixFailure } from '../../transport.ts';
import { type Call, failureOf, Homeserver, type MediaCall } from '../client/homeserver.ts';

/** The SDK cannot abort a request, so this is also the longest that one can hold up a stop. */
const TIMEOUT = 30 * SECOND;
const V3 = '/_matrix/client/v3';

/** A MatrixError or the HTTP response itself, or else an error of the connection. */
interface Thrown {
  statusCode?: number;
  body?: unknown;
  code?: string;
}

/** The client-server API through a matrix-bot-sdk client. Each request is made once, and fails with a `MatrixFailure`. */
export class ClientApi {
  readonly user: string;
  readonly client: MatrixClient;
  readonly #server: Homeserver;

  constructor(client: MatrixClient, user: string) {
    this.client = client;
    this.user = user;
    this.#server = new Homeserver(client.homeserverUrl);
  }

  get<T>(endpoint: string, query?: Call['query']): Promise<T> {
    return this.request('GET', V3 + endpoint, { query });
  }

  post<T>(endpoint: string, body: Call['body'] = {}): Promise<T> {
    return this.request('POST', V3 + endpoint, { body });
  }

  put<T>(endpoint: string, body: Call['body']): Promise<T> {
    return this.request('PUT', V3 + endpoint, { body });
  }

  /** Past the SDK, which reads an answer of any size. `user_id` is for a client that acts for one of an application service's users. */
  media(endpoint: string, call?: MediaCall): Promise<Buffer | undefined> {
    return this.#server.media(this.client.accessToken, endpoint, { ...call, query: { ...call?.query, user_id: this.user } });
  }

  close(): void {
    this.#server.close();
  }

  /** The time by the homeserver's clock, to compare events' times with. It gives whole seconds, and `ours` decides within that one. */
  async now(ours: () => number): Promise<number> {
    const { headers } = await this.request<{ headers: { date?: string } }>('GET', `${V3}/account/whoami`, {}, 'with headers');
    const second = Date.parse(headers.date ?? '');
    return Number.isNaN(second) ? ours() : Math.min(Math.max(ours(), second), second + SECOND - 1);
  }

  async request<T>(method: 'GET' | 'POST' | 'PUT', endpoint: string, { query, body }: Call, whole?: 'with headers'): Promise<T> {
    const url = this.client.homeserverUrl;
    let answer: unknown;
    try {
      answer = await this.client.doRequest(method, endpoint, query, body, TIMEOUT, whole !== undefined);
    } catch (error) {
      const { statusCode, body: said, code } = error as Thrown;
      if (!statusCode) throw new MatrixFailure('transient', `${url} cannot be reached (${code ?? 'no answer'}).`);
      throw failureOf(url, { statusCode, headers: {} }, Object(said));
    }
    if (typeof answer === 'object' && answer !== null) return answer as T;
    throw failureOf(url, { statusCode: 200, headers: {} }, {});
  }
}
