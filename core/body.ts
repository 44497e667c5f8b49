import { LARGE_BYTES } from './concurrency/byte-budget.ts';
import { Refusal } from './refusal.ts';

/** Throws `too_large`, naming the `limit`, without reading past it. */
export async function readBody(request: Request, most: number, limit: string): Promise<Buffer> {
  const tooLarge = (): Refusal => new Refusal('too_large', `The request's body has more than ${most} bytes (${limit}).`);
  const declared = request.headers.get('content-length');
  if (Number(declared) > most) throw tooLarge();
  // Node holds a request to its declared length, and reading it whole spares a stream.
  if (declared !== null) return Buffer.from(await request.arrayBuffer());
  const body = await bytesUpTo(request.body?.values({ preventCancel: true }), most);
  if (!body) throw tooLarge();
  return body;
}

/** The whole stream, or nothing as soon as it has more than `most` bytes. */
export async function bytesUpTo(stream: AsyncIterable<Uint8Array> | null | undefined, most: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The JSON object or list that the text holds, if it holds one. */
export function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

const MOST_MEMBERS = 10_000;

/** For a service's text, of which only the top level is wanted. In a long one, each list or object within is left out unparsed. */
export function topLevelIn(text: string): object | undefined {
  if (text.length <= LARGE_BYTES) return objectIn(text);
  let [kept, from, depth, members] = ['', 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') at = endOfString(text, at);
    else if (sign === ',' && depth === 1 && ++members > MOST_MEMBERS) return undefined;
    else if ((sign === '{' || sign === '[') && ++depth === 2) {
      if (++members > MOST_MEMBERS) return undefined;
      kept += `${text.slice(from, at)}null`;
    } else if ((sign === '}' || sign === ']') && --depth === 1) from = at + 1;
  }
  return depth === 0 ? objectIn(kept + text.slice(from)) : undefined;
}

const BACKSLASH = '\\'.charCodeAt(0);

/** Where the JSON string that begins at `start` has its closing quote. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}
