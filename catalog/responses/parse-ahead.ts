// Answers are judged by plain functions. So a large one is parsed in slices as it arrives, and they find the result here.
import { LARGE_BYTES } from '../../core/concurrency/byte-budget.ts';
import { bufferOf, type ServiceResponse } from '../../core/http.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { isJsonType } from '../documents/bodies.ts';
import { isNested, listOf, objectOf, parseJson, textOf } from '../json.ts';
import { slicedParser, TooManyValues } from './sliced-json.ts';

/** By a body, or by a block of an MCP result: its value, or why it has none. */
const outcomes = new WeakMap<object, unknown>();
/** By a parsed value: the text that it came from. */
const sources = new WeakMap<object, Buffer>();

const BYTE_ORDER_MARK = '\uFEFF';
const BEGINS_AS_JSON = /^\s*[{[]/;

/** One that is not UTF-8, if the type names one. */
export function charsetOf(type: string): string | undefined {
  return /charset="?(iso-8859-\d|windows-125\d|utf-16(?:le|be)?|shift_jis|euc-(?:jp|kr)|gbk|big5)\b/i.exec(type)?.[1];
}

export async function parseAhead(response: ServiceResponse, limits: Limits): Promise<void> {
  const { headers, body } = response;
  if (body.length <= LARGE_BYTES) return;
  const type = headers['content-type'] ?? '';
  const charset = charsetOf(type);
  const utf8 = charset ? Buffer.from(new TextDecoder(charset).decode(body)) : bufferOf(response);
  const bytes = utf8.subarray(utf8.toString('utf8', 0, 3) === BYTE_ORDER_MARK ? 3 : 0);
  // A start that is all blank is tried too.
  if (!isJsonType(type) && !BEGINS_AS_JSON.test(`${bytes.toString('latin1', 0, 1024)}{`)) return;
  const value = await noted(body, slicedParser(limits)(bytes));
  if (isNested(value)) sources.set(value, bytes);
  const blocks = listOf(objectOf(objectOf(value).result).content).map(objectOf);
  // Their values count together, as if the answer held them itself.
  const parse = slicedParser(limits);
  for (const block of blocks.filter(({ text }) => BEGINS_AS_JSON.test(textOf(text)))) {
    const outcome = await noted(block, parse(Buffer.from(textOf(block.text))));
    if (outcome instanceof TooManyValues) return void outcomes.set(body, outcome);
  }
}

async function noted(holder: object, parsing: Promise<unknown>): Promise<unknown> {
  const outcome = await parsing.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  outcomes.set(holder, outcome);
  return outcome;
}

/**
 * The JSON that a body or a block holds, or `undefined`: the call has happened, so what does not parse is passed on as text.
 * `text` gives its text, if that may be JSON. Throws `TooManyValues`.
 */
export function jsonIn(holder: object, text: () => string | undefined, nesting: number): unknown {
  try {
    const known = outcomes.get(holder);
    if (known instanceof Refusal) throw known;
    if (known !== undefined) return known;
    const json = text();
    return json === undefined ? undefined : parseJson(json, nesting);
  } catch (error) {
    if (error instanceof TooManyValues || !(error instanceof Refusal)) throw error;
    return undefined;
  }
}

/** The JSON of a large answer's data, which is far quicker to have than to write again. */
export function sourceOf(data: unknown): Buffer | undefined {
  return isNested(data) ? sources.get(data) : undefined;
}
