import type { Readable, Writable } from 'node:stream';
import { objectIn } from '../core/body.ts';
import { Refusal } from '../core/refusal.ts';

/** A client of the running bot. */
interface Endpoint {
  fetch(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response>;
  refusalOf(status: number, answer: unknown): Refusal;
}

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: unknown; requestId?: string | number; _meta?: Record<string, unknown> };
}

const PARSE_ERROR = -32700;
const SERVER_ERROR = -32000;

/** JSON may hold these as they are, and Node 24's readline, which a client may use, ends a line at them. */
const SEPARATORS = /[\u2028\u2029]/g;
const escaped = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16)}`;

/** MCP over stdio, until `input` ends. Each line goes to the bot as it came and each answer back, so no number is rounded. */
export async function serveStdio(endpoint: Endpoint, input: Readable, output: Writable): Promise<void> {
  const write = (line: string): void => void output.write(`${line.replace(SEPARATORS, escaped)}\n`);
  const fail = (id: Message['id'] | null, error: object): void => write(JSON.stringify({ jsonrpc: '2.0', id, error }));
  const open = new Set<{ message: Message; stop: AbortController; done: Promise<void> }>();

  for await (const line of linesOf(input.setEncoding('utf8'))) {
    if (!line.trim()) continue;
    const message = objectIn(line) as Message | undefined;
    if (!message) {
      fail(null, { code: PARSE_ERROR, message: 'Each line must be one JSON-RPC message.' });
    } else if (message.method === 'notifications/cancelled') {
      for (const call of open) if (call.message.id === message.params?.requestId) call.stop.abort();
    } else {
      const stop = new AbortController();
      const done = relay(endpoint, line, message, stop.signal, write).catch((error: Error) => {
        if (message.id === undefined || stop.signal.aborted) return;
        const refusal = error instanceof Refusal ? error : new Refusal('cloud_error', "The bot's answer broke off.");
        fail(message.id, { code: SERVER_ERROR, message: `${refusal.code}: ${refusal.message}`, data: refusal });
      });
      const call = { message, stop, done };
      open.add(call);
      void done.then(() => open.delete(call));
    }
  }
  for (const { message, stop } of open) if (message.method === 'subscriptions/listen') stop.abort();
  await Promise.all(Array.from(open, ({ done }) => done));
}

/** Not readline, because of `SEPARATORS`. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncIterable<string> {
  let line = '';
  for await (const chunk of chunks) {
    const [first, ...others] = chunk.split('\n');
    line += first;
    for (const next of others) {
      yield line;
      line = next;
    }
  }
  yield line;
}

async function relay(
  endpoint: Endpoint,
  line: string,
  message: Message,
  signal: AbortSignal,
  write: (line: string) => void,
): Promise<void> {
  const response = await endpoint.fetch('/mcp', { method: 'POST', body: line, headers: headersOf(message), signal });
  if (response.body && response.headers.get('content-type')?.startsWith('text/event-stream')) {
    for await (const event of linesOf(response.body.pipeThrough(new TextDecoderStream())))
      if (event.startsWith('data: {')) write(event.slice('data: '.length));
    return;
  }
  const text = await response.text();
  if (response.status === 202) return;
  const answer = objectIn(text);
  if (!answer || !(Array.isArray(answer) || 'jsonrpc' in answer)) throw endpoint.refusalOf(response.status, answer);
  if (response.ok) write(text);
  // An error made before the message was read has no id, and the client would wait for ever.
  else if (message.id !== undefined) write(JSON.stringify({ ...answer, id: message.id }));
}

/** From revision 2026-07-28 on, HTTP repeats the revision, the method and the tool's name in headers. */
function headersOf({ method, params }: Message): Record<string, string> {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const revision = params?._meta?.['io.modelcontextprotocol/protocolVersion'];
  if (revision === undefined) return headers;
  const repeated = Object.entries({ 'mcp-protocol-version': revision, 'mcp-method': method, 'mcp-name': params?.name });
  return {
    ...headers,
    ...Object.fromEntries(repeated.filter(([, value]) => typeof value === 'string' && /^[!-~]+$/.test(value))),
  };
}
