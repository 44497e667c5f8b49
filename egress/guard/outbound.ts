import { type Clock, SECOND } from '../../core/clock.ts';
import type { Admit } from '../../core/concurrency/byte-budget.ts';
import { type Download, fileTooLarge, MOST_ENCODED_BYTES, MOST_FILE_BYTES } from '../../core/files.ts';
import { retryWaitOf } from '../../core/http.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { RedirectRefusal } from '../protocol.ts';
import { ACCEPT_ENCODING, type Answer, decode } from './decode.ts';
import type { Dialler } from './dialler.ts';
import { onlyResponse, untilResponse } from './event-stream.ts';
import { roundTrip, TripFailure } from './round-trip.ts';

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer;
  /** See the `call` order in `schemas.ts`. */
  rpcId?: string;
}

/** What one order may take, over all its hops and tries. */
export interface Allowance {
  deadline: number;
  size: 'answer_bytes' | 'document_bytes';
  time: 'answer_seconds' | 'file_seconds';
  /** The answer is a file, whose limit takes the place of `size`. */
  download?: Pick<Download, 'field'>;
  admit?: Admit;
}

/** How a request treats each hop. */
export interface Route {
  effect: 'read' | 'write';
  /** Whether the first request carries a credential. */
  signed: boolean;
  /** Throws for a URL that the request may not visit. */
  check(url: URL): void;
  /** The request as it is sent. `home` is false from the first hop that leaves the first origin. */
  addCredentials(request: Outgoing, home: boolean): Outgoing;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_RETRIES = 2;

/** The service closed the connection, as it may do to a pooled one just when a request sets out. */
class HungUp extends Refusal {}
const HANG_UPS = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);

/** Sends requests within the limits, and turns each way of failing into a refusal. */
export class Outbound {
  readonly #dialler: Dialler;
  readonly #limits: Limits;
  readonly #clock: Clock;

  constructor(dialler: Dialler, limits: Limits, clock: Clock) {
    this.#dialler = dialler;
    this.#limits = limits;
    this.#clock = clock;
  }

  allowance(size: Allowance['size'], time: Allowance['time'] = 'answer_seconds'): Allowance {
    return { deadline: this.#clock.now() + this.#limits[time] * SECOND, size, time };
  }

  /** One request: no redirect is followed and nothing is sent again. */
  async once(
    { method, url, headers, body, rpcId }: Outgoing,
    { deadline, size, time, download, admit }: Allowance,
  ): Promise<Answer> {
    const bytes = !download ? this.#limits[size] : download.field ? MOST_ENCODED_BYTES : MOST_FILE_BYTES;
    // A compressed event stream could be read only once it has ended, and some servers call a gzip file's own packing a coding.
    const coding = rpcId || (download && !download.field) ? 'identity' : ACCEPT_ENCODING;
    const request = {
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: { 'user-agent': 'matrix-connect-bot', ...headers, 'accept-encoding': coding },
      body,
    };
    let answer: Awaited<ReturnType<typeof decode>>;
    try {
      answer = await decode(
        await roundTrip(this.#dialler.dispatcherFor(url), request, {
          clock: this.#clock,
          deadline,
          bytes,
          admit,
          completes: rpcId ? untilResponse(rpcId) : undefined,
        }),
        bytes,
        admit,
      );
    } catch (error) {
      if (!(error instanceof TripFailure)) throw error;
      if (error.reason !== 'large') throw this.#refusalOf(error, url, time);
      answer = 'large';
    }
    if (answer === 'large') {
      if (download) throw fileTooLarge();
      const [what, cure] =
        size === 'document_bytes'
          ? ['The document at', 'The bot’s operator can raise that limit, or the spec can name a smaller document.']
          : ['The answer of', 'Ask for less.'];
      throw new Refusal('too_large', `${what} ${url.host} is larger than ${bytes} bytes (limits.${size}). ${cure}`);
    }
    if (answer === 'unreadable') {
      throw new Refusal('no_answer', `The answer of ${url.host} is compressed in a way that cannot be read, so it is withheld.`);
    }
    return rpcId ? onlyResponse(answer, rpcId) : answer;
  }

  /** A request with its redirects and, for a read, a second try after a hang-up and the waits that the service asks for. */
  async sendWithRedirects(first: Outgoing, route: Route, allowance: Allowance): Promise<Answer> {
    let request = first;
    let home = true;
    let redirects = 0;
    let retries = 0;
    try {
      for (;;) {
        route.check(request.url);
        const hop = route.addCredentials(request, home);
        const answer = await this.once(hop, allowance).catch((error: unknown) => {
          if (!(error instanceof HungUp) || route.effect === 'write' || retries > 0) throw error;
          retries++;
          return this.once(hop, allowance);
        });
        if (REDIRECTS.has(answer.status) && answer.headers.location) {
          if (++redirects > this.#limits.redirects) {
            throw new Refusal('too_large', `${first.url.host} redirected more than ${redirects - 1} times (limits.redirects).`);
          }
          request = redirected(request, answer.status, answer.headers.location);
          home &&= request.url.origin === first.url.origin;
          continue;
        }
        // A caller reads 401 as "the credential is dead and nothing was done". After these redirects it means neither.
        if (route.signed && answer.status === 401 && (!home || request.method !== first.method)) {
          const why = home ? 'refused to show the result' : 'wants a sign-in, and no secret follows a redirect to another origin';
          throw new Refusal(home ? 'no_answer' : 'host_refused', `${request.url.host} ${why}.`);
        }
        const now = this.#clock.now();
        const wait = route.effect === 'read' && retries < MOST_RETRIES ? retryAfter(answer, now) : undefined;
        // A wait that leaves the next try too little time would trade the service's clear answer for a timeout.
        if (wait === undefined || wait > (allowance.deadline - now) / 2) return answer;
        retries++;
        await new Promise<void>((resume) => this.#clock.after(wait, resume));
      }
    } catch (error) {
      if (!(error instanceof Refusal) || redirects + retries === 0) throw error;
      if (error.code === 'unreachable') throw new Refusal('no_answer', error.message);
      if (error.code !== 'host_refused') throw error;
      throw new RedirectRefusal(`${first.url.host} took the request and redirected it. ${error.message}`);
    }
  }

  #refusalOf(failure: TripFailure, url: URL, time: Allowance['time']): Refusal {
    if (failure.cause instanceof Refusal) return failure.cause;
    if (failure.reason === 'crowded')
      return new Refusal(
        'no_answer',
        `The answer of ${url.host} waited too long behind other large ones. Ask for fewer at once.`,
      );
    const why = failure.reason === 'late' ? `limits.${time} allows ${this.#limits[time]} s` : failure.message;
    if (failure.sent) {
      const message = `${url.host} was sent the request and gave no whole answer (${why}).`;
      return HANG_UPS.has(why) ? new HungUp('no_answer', message) : new Refusal('no_answer', message);
    }
    const cure = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(why)
      ? 'If its certificate is from a private authority, the operator can name that in egress.ca_file.'
      : 'Check its address, or try again later.';
    return new Refusal('unreachable', `${url.host} could not be reached (${why}). ${cure}`);
  }
}

/** The next hop, by RFC 9110, 15.4. Another origin gets a bare GET or HEAD and nothing else. */
function redirected(request: Outgoing, status: number, location: string): Outgoing {
  const url = URL.parse(location, request.url.href);
  if (!url) throw new Refusal('no_answer', `${request.url.host} redirected to something that is not a URL.`);
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
  const method = becomesGet ? 'GET' : request.method;
  if (request.rpcId && becomesGet) {
    throw new Refusal('host_refused', `A call cannot follow HTTP ${status}. Use the server's final address, on ${url.host}.`);
  }
  if (url.origin !== request.url.origin) {
    // Without its body, it would be another question.
    const hasBody = request.body !== undefined && status !== 303 && request.method === 'GET';
    if ((method === 'GET' || method === 'HEAD') && !hasBody) return { method, url, headers: {} };
    throw new Refusal(
      'host_refused',
      `A ${method}${hasBody ? ' with a body' : ''} is never repeated at another origin, here ${url.host}.`,
    );
  }
  if (!becomesGet) return { ...request, url };
  const headers = Object.entries(request.headers).filter(([name]) => !name.startsWith('content-'));
  return { method, url, headers: Object.fromEntries(headers) };
}

function retryAfter({ status, headers }: Answer, now: number): number | undefined {
  return status === 429 || status === 503 ? retryWaitOf(headers['retry-after'], now) : undefined;
}
