import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { listOf, objectOf, parseJson, stringifyJson, textOf } from '../../catalog/json.ts';
import { readRpc } from '../../catalog/mcp/parse-response.ts';
import { mcpHeaderValue } from '../../catalog/mcp/tools.ts';
import { rpcRequest } from '../../catalog/mcp/toolset.ts';
import { readResponse } from '../../catalog/responses/parse-response.ts';
import type { ServiceResponse } from '../../core/http.ts';
import { digest, randomId } from '../../core/ids.ts';
import { packagePath } from '../../core/paths.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Egress, Order } from '../../egress/protocol.ts';
import type { Parts } from '../parts.ts';

/** The revision that has no handshake and no sessions. */
const STATELESS = '2026-07-28';
/** The revisions that start with `initialize`. */
const WITH_HANDSHAKE = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
/** A client that offers the next one may be hung up on during a call, and must then poll for the result. */
const OFFERED = '2025-06-18';
const UNSUPPORTED_REVISION = -32022;
/** These are about the account, whatever was asked, so the caller gets them as the answer to its own request. */
const TURNED_AWAY = new Set([401, 403, 429]);

const { name, version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { name: string; version: string };
const CLIENT = { name, version };

/** What was agreed with a server. Before the handshake, nothing is. */
interface Terms {
  revision?: string;
  session?: string;
}

/** MCP's Streamable HTTP over the egress. It takes the egress's own order, for a request from `rpcRequest`. */
export class Channel implements Pick<Egress, 'call'> {
  readonly #parts: Pick<Parts, 'egress' | 'limits'>;
  readonly #terms = new LRUCache<string, Promise<Terms | ServiceResponse>>({ max: 1000 });

  constructor(parts: Pick<Parts, 'egress' | 'limits'>) {
    this.#parts = parts;
  }

  async call(order: Order<'call'>): Promise<ServiceResponse> {
    const key = digest(JSON.stringify([order.request.url, order.credential]));
    for (let again = false; ; again = true) {
      const agreeing = this.#terms.get(key) ?? this.#agree(order);
      this.#terms.set(key, agreeing);
      const forget = (): unknown => this.#terms.peek(key) === agreeing && this.#terms.delete(key);
      const terms = await agreeing.catch((error: unknown) => {
        forget();
        throw beforeSending(error);
      });
      if ('status' in terms) {
        forget();
        return terms;
      }
      const response = await this.#send(order, terms);
      const lost = this.#outlived(terms, response);
      if (lost || response.status === 400) forget();
      // The server turned the request away unread, so even a write may go again.
      if (!lost || again) return response;
    }
  }

  async #agree(order: Order<'call'>): Promise<Terms | ServiceResponse> {
    const { url } = order.request;
    const { host } = new URL(url);
    const ask = (method: string, params: object, terms: Terms): Promise<ServiceResponse> =>
      this.#send({ ...order, request: rpcRequest(url, method, params), effect: 'read' }, terms);

    const probe = await ask('server/discover', {}, { revision: STATELESS });
    if (probe.status === 401 || probe.status === 429) return probe;
    if (listOf(objectOf(this.#message(probe).result).supportedVersions).includes(STATELESS)) return { revision: STATELESS };

    const greeting = await ask('initialize', { protocolVersion: OFFERED, capabilities: {}, clientInfo: CLIENT }, {});
    if (TURNED_AWAY.has(greeting.status)) return greeting;
    if (probe.status === 403 && greeting.status >= 300) return probe;
    if (greeting.status === 404 || greeting.status === 405 || (greeting.status < 300 && !this.#message(greeting).jsonrpc)) {
      const cure = 'Check the address: it often ends in /mcp. The older transport, at /sse, is not supported.';
      throw new Refusal('unavailable', `No MCP server answers at that address on ${host} (HTTP ${greeting.status}). ${cure}`);
    }
    const reading = readRpc(greeting, this.#parts.limits.nesting);
    if (reading.kind === 'failed') throw new Refusal('unavailable', `${host} did not start an MCP session: ${reading.message}`);
    const revision = textOf(objectOf(reading.data).protocolVersion);
    if (!WITH_HANDSHAKE.includes(revision))
      throw new Refusal('unavailable', `${host} speaks a revision of MCP that this bot does not (${revision.slice(0, 20)}).`);
    const terms = { revision, session: greeting.headers['mcp-session-id'] };
    await ask('notifications/initialized', {}, terms);
    return terms;
  }

  #send(order: Order<'call'>, { revision, session }: Terms): Promise<ServiceResponse> {
    const message = objectOf(parseJson(order.request.body ?? '', Infinity));
    const method = textOf(message.method);
    const params = objectOf(message.params);
    const headers: Record<string, string> = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(revision && { 'mcp-protocol-version': revision }),
      ...(session && { 'mcp-session-id': session }),
    };
    if (revision === STATELESS) {
      Object.assign(headers, order.request.headers, { 'mcp-method': method });
      if (typeof params.name === 'string') headers['mcp-name'] = mcpHeaderValue(params.name);
      params._meta = {
        'io.modelcontextprotocol/protocolVersion': revision,
        'io.modelcontextprotocol/clientInfo': CLIENT,
        'io.modelcontextprotocol/clientCapabilities': {},
      };
    }
    const id = method.startsWith('notifications/') ? undefined : randomId();
    const body = stringifyJson({ ...message, id, params });
    return this.#parts.egress.call({ ...order, request: { ...order.request, headers, body }, rpcId: id });
  }

  /** The specification has 404 for a session that is gone. Many servers say it with 400. */
  #outlived({ session }: Terms, response: ServiceResponse): boolean {
    if (response.status !== 400) return response.status === 404 && session !== undefined;
    const { code, message } = objectOf(this.#message(response).error);
    return code === UNSUPPORTED_REVISION || (session !== undefined && /session|not initialized/i.test(textOf(message)));
  }

  #message(response: ServiceResponse): Record<string, unknown> {
    return objectOf(readResponse(response, this.#parts.limits.nesting).data);
  }
}

/** Whatever became of the handshake, the call that needed it was not sent, so its outcome is not in doubt. */
function beforeSending(error: unknown): unknown {
  if (!(error instanceof Refusal)) return error;
  return new Refusal(error.code === 'no_answer' || error.code === 'too_large' ? 'unreachable' : error.code, error.message);
}
