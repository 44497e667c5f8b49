import { Readable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { type Dispatcher, Pool } from 'undici';
import { MINUTE, SECOND, systemClock } from '../core/clock.ts';
import type { Admit } from '../core/concurrency/byte-budget.ts';
import type { ServiceResponse } from '../core/http.ts';
import { Refusal } from '../core/refusal.ts';
import { type RawAnswer, roundTrip, TripFailure } from './guard/round-trip.ts';
import type { Credential, Egress, EgressAddress, Exchanged, Order, WorkspaceKey } from './protocol.ts';
import { fromFrame, lengthOf, PATH, REFUSED, refusalFromWire, toFrame } from './wire.ts';

const PING_PATIENCE = 5 * SECOND;
const KNOCK_EVERY = 100;

/** The egress in another process. */
export class EgressClient implements Egress {
  readonly #pool: Pool;
  readonly #path: string;
  readonly #headers: Record<string, string>;
  readonly #patience: number;
  #comeback = 0;

  /** `patience`, in milliseconds, is for an egress that hangs. It should be well over `limits.file_seconds`. */
  constructor(address: EgressAddress, patience: number = 5 * MINUTE) {
    const url = new URL('url' in address ? address.url : 'http://egress');
    const socketPath = 'socket' in address ? address.socket : undefined;
    this.#pool = new Pool(url.origin, { socketPath, headersTimeout: 0, bodyTimeout: 0 });
    this.#path = url.pathname.replace(/\/$/, '') + PATH;
    this.#headers = 'token' in address ? { authorization: `Bearer ${address.token}` } : {};
    this.#patience = patience;
  }

  /** For an egress that is restarted when it dies: an order that could not be handed over waits this long for the next one. */
  awaitComebacks(milliseconds: number): void {
    this.#comeback = milliseconds;
  }

  async publicKey(workspace: string): Promise<WorkspaceKey> {
    return (await this.#order<WorkspaceKey>('publicKey', { workspace })).value;
  }

  call(order: Order<'call'>, admit?: Admit): Promise<ServiceResponse> {
    return this.#response('call', order, admit);
  }

  async exchange(order: Order<'exchange'>): Promise<Exchanged> {
    return (await this.#order<Exchanged>('exchange', order)).value;
  }

  fetch(url: string, options?: Omit<Order<'fetch'>, 'url'>, admit?: Admit): Promise<ServiceResponse> {
    return this.#response('fetch', { url, ...options }, admit);
  }

  async reseal(order: Order<'reseal'>): Promise<Credential> {
    return (await this.#order<Credential>('reseal', order)).value;
  }

  async compare(order: Order<'compare'>): Promise<boolean[]> {
    return (await this.#order<boolean[]>('compare', order)).value;
  }

  async ping(): Promise<void> {
    await this.#order('ping', {}, { patience: PING_PATIENCE });
  }

  /** Resolves once the orders under way are answered. */
  async close(): Promise<void> {
    if (!this.#pool.destroyed) await this.#pool.close();
  }

  async #response(method: 'call' | 'fetch', order: object, admit: Admit | undefined): Promise<ServiceResponse> {
    const { value, body } = await this.#order<Omit<ServiceResponse, 'body'>>(method, order, { admit });
    return { status: value.status, headers: value.headers, body };
  }

  #requestOf(method: keyof Egress, { upload, ...order }: Pick<Order<'call'>, 'upload'>): Dispatcher.DispatchOptions {
    if (!upload) return { method: 'POST', path: this.#path + method, headers: this.#headers, body: JSON.stringify(order) };
    const frame = toFrame(order, ...upload);
    const headers = { ...this.#headers, 'content-length': String(lengthOf(frame)) };
    return { method: 'POST', path: `${this.#path}upload`, headers, body: Readable.from(frame) };
  }

  async #order<T>(
    method: keyof Egress,
    order: object,
    { patience = this.#patience, admit }: { patience?: number; admit?: Admit } = {},
  ): Promise<{ value: T; body: Buffer }> {
    const lastKnock = Date.now() + (method === 'ping' ? 0 : this.#comeback);
    let answer: RawAnswer | undefined;
    while (!answer) {
      const request = this.#requestOf(method, order);
      try {
        answer = await roundTrip(this.#pool, request, {
          clock: systemClock,
          deadline: Date.now() + patience,
          bytes: Infinity,
          admit,
        });
      } catch (error) {
        if (!(error instanceof TripFailure)) throw error;
        if (error.sent) throw new Refusal('no_answer', `The egress took the request and gave no answer (${error.message}).`);
        if (Date.now() >= lastKnock)
          throw new Refusal('unreachable', `The egress cannot be reached (${error.message}). Try again in a moment.`);
        await pause(KNOCK_EVERY);
      }
    }
    if (answer.status === 401)
      throw new Refusal('unreachable', 'The egress does not take this token. Give both sides the same egress.token.');

    let refusal: Refusal | undefined;
    try {
      if (answer.status === 200) return fromFrame<T>(answer.body);
      if (answer.status === REFUSED) refusal = refusalFromWire(answer.body);
    } catch {
      throw new Refusal('no_answer', 'What answered is not an egress. Check egress.url.');
    }
    throw refusal ?? new Refusal('no_answer', `The egress failed with HTTP ${answer.status}. Its log says where.`);
  }
}
