// JSON.parse holds the event loop for as long as the text takes. Here one pass finds where a text may be cut, and it parses the slices.

import { yielder } from '../../core/concurrency/yielding.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { type JsonObject, parseJson, tooDeep } from '../json.ts';

const SLICE = 32 * 1024;
const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');

type Bounds = Pick<Limits, 'nesting' | 'answer_values'>;

/** A value that is longer than a slice. A string has no `parts`. */
interface Long {
  start: number;
  end: number;
  parts?: Part[];
}

/** Members of a list or an object, without the commas around them: several short ones, or one with a `long` value. */
interface Part {
  from: number;
  to: number;
  long?: Long;
}

/** A list or an object whose end has not been reached. */
interface Open {
  start: number;
  /** Where the members that are in no part yet begin, and the last of them. */
  from: number;
  member: number;
  isAtKey: boolean;
  long?: Long;
  parts: Part[];
}

export class TooManyValues extends Refusal {
  constructor(most: number) {
    super('too_large', `The answer holds more than ${most} values (limits.answer_values). Ask for less.`);
  }
}

const notJson = (): Refusal => new Refusal('invalid', 'This is not valid JSON.');
const opened = (start: number, isAtKey: boolean): Open => ({ start, from: start + 1, member: start + 1, isAtKey, parts: [] });

/**
 * It gives what `parseJson` does for the same text in UTF-8. Too many values are refused before any is made. The texts that one
 * parser is given count together, both in values and in the time between two rests.
 */
export function slicedParser(bounds: Bounds, slice: number = SLICE): (bytes: Buffer) => Promise<unknown> {
  const [pause, count] = [yielder(), { values: 0 }];
  return (bytes) => parseInSlices(bytes, new Outline(bytes, bounds, slice, count), pause);
}

async function parseInSlices(bytes: Buffer, outline: Outline, pause: ReturnType<typeof yielder>): Promise<unknown> {
  do await pause();
  while (outline.advance());
  const textOf = (from: number, to: number): string => bytes.toString('utf8', from, to);

  async function read({ start, end, parts }: Long): Promise<unknown> {
    if (!parts) return stringIn(textOf(start, end));
    const isList = bytes[start] !== OPEN_OBJECT;
    const whole = isList ? [] : {};
    for (const { from, to, long } of parts) {
      const text = long ? `${textOf(from, long.start)}""${textOf(long.end, to)}` : textOf(from, to);
      if (parts.length > 1 && !/\S/.test(text)) throw notJson();
      const members = parseJson(isList ? `[${text}]` : `{${text}}`, Infinity) as JsonObject | unknown[];
      const inner = long && (await read(long));
      if (Array.isArray(whole)) for (const member of members as unknown[]) whole.push(long ? inner : member);
      else for (const [key, member] of Object.entries(members)) define(whole, key, long ? inner : member);
      await pause();
    }
    return whole;
  }

  const roots = (await read(outline.root())) as unknown[];
  if (roots.length !== 1) throw notJson();
  return roots[0];
}

function stringIn(text: string): string {
  try {
    return JSON.parse(text) as string;
  } catch {
    throw notJson();
  }
}

/** `__proto__` is a key like any other. */
function define(object: object, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Follows strings, brackets and commas. Everything else is left to the parser of the slice that it lies in. */
class Outline {
  readonly #bytes: Buffer;
  readonly #bounds: Bounds;
  readonly #slice: number;
  readonly #count: { values: number };
  readonly #outer: Open[] = [];
  /** At first, a list around the whole text. */
  #open = opened(-1, false);
  #at = 0;
  /** Where the string that is being read began. */
  #quoted: number | undefined;

  constructor(bytes: Buffer, bounds: Bounds, slice: number, count: { values: number }) {
    this.#count = count;
    this.#bytes = bytes;
    this.#bounds = bounds;
    this.#slice = slice;
  }

  /** Reads one slice, and says whether more is left. */
  advance(): boolean {
    const bytes = this.#bytes;
    const until = Math.min(this.#at + this.#slice, bytes.length);
    let at = this.#at;
    for (; at < until; at++) {
      if (this.#quoted !== undefined) {
        while (at < until && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
        if (at >= until) break;
        if (at - this.#quoted > this.#slice && !this.#open.isAtKey) this.#holdLong({ start: this.#quoted, end: at + 1 });
        this.#quoted = undefined;
        continue;
      }
      const byte = bytes[at];
      if (byte === QUOTE) this.#quoted = at;
      else if (byte === COLON) this.#open.isAtKey = false;
      else if (byte === COMMA) this.#endMember(at, false);
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) this.#enter(at);
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) this.#leave(at);
    }
    this.#at = at;
    if (this.#count.values > this.#bounds.answer_values) throw new TooManyValues(this.#bounds.answer_values);
    return at < bytes.length;
  }

  root(): Long {
    if (this.#outer.length > 0 || this.#quoted !== undefined) throw notJson();
    this.#endMember(this.#bytes.length, true);
    return { start: -1, end: this.#bytes.length, parts: this.#open.parts };
  }

  #enter(at: number): void {
    if (this.#outer.push(this.#open) > this.#bounds.nesting) throw tooDeep(this.#bounds.nesting);
    this.#open = opened(at, this.#bytes[at] === OPEN_OBJECT);
    this.#count.values++;
  }

  #leave(at: number): void {
    const { start, parts } = this.#open;
    const outer = this.#outer.pop();
    if (!outer || (this.#bytes[start] === OPEN_LIST) !== (this.#bytes[at] === CLOSE_LIST)) throw notJson();
    const isLong = at - start > this.#slice;
    if (isLong) this.#endMember(at, true);
    this.#open = outer;
    if (isLong) this.#holdLong({ start, end: at + 1, parts });
  }

  #holdLong(long: Long): void {
    if (this.#open.long || this.#open.isAtKey) throw notJson();
    this.#open.long = long;
  }

  #endMember(at: number, isLast: boolean): void {
    const open = this.#open;
    const { from, member, long } = open;
    if (long && member > from) open.parts.push({ from, to: member - 1 });
    if (long || isLast || at - from > this.#slice) {
      open.parts.push({ from: long ? member : from, to: at, long });
      open.from = at + 1;
    }
    open.member = at + 1;
    open.long = undefined;
    open.isAtKey = this.#bytes[open.start] === OPEN_OBJECT;
    if (!isLast) this.#count.values++;
  }
}
