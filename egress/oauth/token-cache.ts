import { LRUCache } from 'lru-cache';
import { type Clock, MINUTE, SECOND } from '../../core/clock.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Allowance, Outbound } from '../guard/outbound.ts';
import type { Account } from '../keys/account.ts';
import { fill } from '../keys/placement.ts';
import type { Binding } from '../protocol.ts';
import { parseUrl } from '../schemas.ts';
import { readTokenAnswer, tokenRequest } from './token-answer.ts';

type Exchange = NonNullable<Binding['token']>;

/** For a service that does not say how long its token lasts. */
const ASSUMED_LIFE = 10 * MINUTE;

/** Runs a binding's `token` exchange, and keeps the result until it expires. `id` names the whole sealed credential. */
export class TokenCache {
  readonly #kept = new LRUCache<string, { token: string; until: number }>({ max: 1000 });
  readonly #pending = new Map<string, Promise<string>>();
  readonly #outbound: Outbound;
  readonly #clock: Clock;

  constructor(outbound: Outbound, clock: Clock) {
    this.#outbound = outbound;
    this.#clock = clock;
  }

  /** Calls that find no token share one exchange. */
  async get(id: string, account: Account, exchange: Exchange, allowance: Allowance): Promise<{ token: string; fresh: boolean }> {
    const kept = this.#kept.get(id);
    if (kept && kept.until > this.#clock.now()) return { token: kept.token, fresh: false };
    let pending = this.#pending.get(id);
    if (!pending) {
      pending = this.#exchange(id, account, exchange, allowance).finally(() => this.#pending.delete(id));
      this.#pending.set(id, pending);
    }
    return { token: await pending, fresh: true };
  }

  /** For a token that the service no longer takes. A newer one that another call got meanwhile stays. */
  forget(id: string, token: string): void {
    if (this.#kept.peek(id)?.token === token) this.#kept.delete(id);
  }

  async #exchange(id: string, account: Account, exchange: Exchange, allowance: Allowance): Promise<string> {
    const url = parseUrl(exchange.url, 'token URL');
    const form = Object.entries(exchange.form).flatMap(([name, format]) => {
      const value = fill(format, (field) => account.values.get(field));
      return value === undefined ? [] : [[name, value]];
    });
    const asked = this.#clock.now();
    const request = { method: 'POST', url, ...tokenRequest(Object.fromEntries(form), 'form') };
    const answer = await this.#outbound.once(request, allowance).catch((error: unknown) => {
      // Whatever became of the exchange, the call that it was for has not been sent.
      throw error instanceof Refusal && error.code === 'no_answer' ? new Refusal('unreachable', error.message) : error;
    });

    const { outcome, tokens, summary } = readTokenAnswer(answer, account.binding.name, account.known);
    if (!tokens) {
      throw outcome === 'refused' && [200, 400, 401, 403].includes(answer.status)
        ? new Refusal('rejected', `${url.host} turned the key down (${summary}). Check it and connect again.`)
        : new Refusal('unavailable', `${url.host} gave no token (${summary}). Try again later, or check the token URL.`);
    }
    const life = tokens.expiresIn ? tokens.expiresIn * SECOND : ASSUMED_LIFE;
    // Early enough that it does not expire on its way to the service.
    this.#kept.set(id, { token: tokens.access, until: asked + life - Math.min(life / 10, MINUTE) });
    return tokens.access;
  }
}
