import { objectOf, parseJson, stringifyJson, textOf } from '../../catalog/json.ts';
import { mcpHeaderValue } from '../../catalog/mcp/tools.ts';
import { readResponse } from '../../catalog/responses/parse-response.ts';
import { SECOND } from '../../core/clock.ts';
import { LAST_EVENT, RETRY_AFTER_MS, type ServiceResponse } from '../../core/http.ts';
import { randomId } from '../../core/ids.ts';
import { PACKAGE } from '../../core/paths.ts';
import { ifRefused } from '../../core/refusal.ts';
import type { Order } from '../../egress/protocol.ts';
import type { Parts } from '../parts.ts';

/** The revision that has no handshake and no sessions. */
export const STATELESS = '2026-07-28';

export const CLIENT = { name: PACKAGE.name, version: PACKAGE.version };

const SHORTEST_PAUSE = 100;

export type TransportParts = Pick<Parts, 'egress' | 'limits' | 'store'>;

/** What was agreed with a server. Before the handshake, nothing is. */
export interface Terms {
  revision?: string;
  session?: string;
}

/** Sends one message of Streamable HTTP, with `more` beside its parameters, and gives the response to it. */
export async function sendMessage(
  parts: TransportParts,
  order: Order<'call'>,
  { revision, session }: Terms,
  more: object = {},
): Promise<ServiceResponse> {
  const message = objectOf(parseJson(order.request.body ?? '', Infinity));
  const method = textOf(message.method);
  const params: Record<string, unknown> = { ...objectOf(message.params), ...more };
  const agreed = { ...(revision && { 'mcp-protocol-version': revision }), ...(session && { 'mcp-session-id': session }) };
  const headers: Record<string, string> = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...agreed,
  };
  if (revision === STATELESS) {
    Object.assign(headers, order.request.headers, { 'mcp-method': method });
    if (typeof params.name === 'string') headers['mcp-name'] = mcpHeaderValue(params.name);
    params._meta = {
      'io.modelcontextprotocol/protocolVersion': revision,
      'io.modelcontextprotocol/clientInfo': CLIENT,
      'io.modelcontextprotocol/clientCapabilities': { elicitation: { url: {} } },
    };
  }
  const id = method.startsWith('notifications/') ? undefined : randomId();
  const body = stringifyJson({ ...message, id, params });
  const response = await parts.egress.call({ ...order, request: { ...order.request, headers, body }, rpcId: id });
  return revision === STATELESS ? response : resumed(parts, { ...order, rpcId: id }, agreed, response);
}

/**
 * A server may end a stream before its response, which is then fetched from the last event on (MCP 2025-11-25, "Resumability").
 * If that fails, the cut answer stands: the request was taken, and no status of a later one may say otherwise.
 */
async function resumed(
  { egress, limits, store: { clock } }: TransportParts,
  order: Order<'call'>,
  agreed: Record<string, string>,
  cut: ServiceResponse,
): Promise<ServiceResponse> {
  const deadline = clock.now() + limits.answer_seconds * SECOND;
  let [response, pause] = [cut, SECOND];
  let last: string | undefined;
  while (response.status === 200 && response.body.length === 0) {
    last = response.headers[LAST_EVENT] ?? last;
    pause = Math.max(Number(response.headers[RETRY_AFTER_MS]) || pause, SHORTEST_PAUSE);
    if (!last || clock.now() + pause >= deadline) return cut;
    await new Promise<void>((resume) => clock.after(pause, resume));
    const headers = { accept: 'text/event-stream', 'last-event-id': last, ...agreed };
    const request = { method: 'GET', url: order.request.url, headers };
    const next = await egress.call({ ...order, request, effect: 'read' }).catch(ifRefused());
    if (next?.status !== 200) return cut;
    response = next;
  }
  return response;
}

export function messageIn({ limits }: TransportParts, response: ServiceResponse): Record<string, unknown> {
  return objectOf(readResponse(response, limits.nesting).data);
}
