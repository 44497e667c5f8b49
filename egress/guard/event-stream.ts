import { StringDecoder } from 'node:string_decoder';
import { topLevelIn } from '../../core/body.ts';
import { yielder } from '../../core/concurrency/yielding.ts';
import { LAST_EVENT, RETRY_AFTER_MS } from '../../core/http.ts';
import type { Answer } from './decode.ts';
import type { Bounds } from './round-trip.ts';

const SLICE = 16 * 1024;

function isEventStream(type: string | string[] | undefined): boolean {
  return /^text\/event-stream\b/i.test(String(type));
}

/** Reads server-sent events (HTML, 9.2.6) as they come, and finds the JSON-RPC response that has this id. */
export class ResponseFinder {
  /** What it takes to go on from where the stream ends, as headers. */
  readonly resumption: Record<string, string> = {};
  readonly #id: string;
  readonly #decoder = new StringDecoder();
  #line = '';
  #afterReturn = false;
  #data: string[] = [];

  constructor(id: string) {
    this.#id = id;
  }

  /** The response's JSON, if this chunk completes it. */
  take(chunk: Buffer): string | undefined {
    const text = this.#decoder.write(chunk);
    const [first = '', ...others] = (this.#afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n|\r|\n/);
    this.#afterReturn = text.endsWith('\r');
    this.#line += first;
    for (const next of others) {
      const found = this.#endLine(this.#line);
      if (found) return found;
      this.#line = next;
    }
    return undefined;
  }

  #endLine(line: string): string | undefined {
    const field = /^\uFEFF?data: ?/.exec(line);
    if (field) this.#data.push(line.slice(field[0].length));
    const [, id, retry] = /^\uFEFF?(?:id: ?([!-~][ -~]{0,999})|retry: ?(\d{1,9}))$/.exec(line) ?? [];
    if (id) this.resumption[LAST_EVENT] = id;
    if (retry) this.resumption[RETRY_AFTER_MS] = retry;
    if (line !== '') return undefined;
    const data = this.#data.splice(0).join('\n');
    if (!data.includes(this.#id)) return undefined;
    const message: { id?: unknown; method?: unknown } = topLevelIn(data) ?? {};
    // The server's own requests have ids too.
    return message.id === this.#id && message.method === undefined ? data : undefined;
  }
}

export function untilResponse(id: string): Bounds['completes'] {
  const finder = new ResponseFinder(id);
  return (chunk, headers) => isEventStream(headers['content-type']) && finder.take(chunk) !== undefined;
}

/** An event stream becomes the one response in it, as JSON, so that what is scrubbed is what the caller reads. With none, it is empty. */
export async function onlyResponse(answer: Answer, id: string): Promise<Answer> {
  if (!isEventStream(answer.headers['content-type'])) return answer;
  const [finder, pause] = [new ResponseFinder(id), yielder()];
  let response: string | undefined;
  for (let from = 0; from < answer.body.length && response === undefined; from += SLICE) {
    await pause();
    response = finder.take(answer.body.subarray(from, from + SLICE));
  }
  response ??= finder.take(Buffer.from('\n\n')) ?? '';
  const headers = { ...answer.headers, ...(!response && finder.resumption), 'content-type': 'application/json' };
  return { ...answer, headers, body: Buffer.from(response) };
}
