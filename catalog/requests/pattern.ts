import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

const LARGEST = 150_000;

/** Such as `^[a-z]{1,64}$`. However large its program, one instruction at a time is live. */
const ONE_REPEAT = /^\^(?:\[(?:[^\]\\]|\\.)*\]|\\\w|\.)\{[\d,]+\}\$?$/;

export interface Pattern {
  /** The instructions of its program. */
  size: number;
  /** How many of them may run on one character. */
  width: number;
  test(text: string): boolean;
}

const REPEAT = /\{(?:\d*,)?(\d+),?\}/g;
const MOST_COPIES = 1000;
/** A counted repeat, an escape, a class, or one character. */
const PART = new RegExp(String.raw`${REPEAT.source}|\\.|\[(?:[^\]\\]|\\.)*\]|.`, 'gs');
/** Quoting, flags and some classes, with which `PART` cannot tell what a repeat applies to. */
const UNCLEAR = /\\Q|\(\?[\w-]*\)|\[\^?\]|\[:/;

/** More than its program's size, found without compiling it. A counted repeat copies the one part or group before it. */
export function sizeBound(source: string): number {
  const copiesOf = (count: string | undefined): number => Math.min(Number(count) || 1, MOST_COPIES);
  const most = source.length * MOST_COPIES;
  if (UNCLEAR.test(source))
    return Array.from(source.matchAll(REPEAT)).reduce((size, [, count]) => Math.min(size * copiesOf(count), most), source.length);
  const groupStarts: number[] = [];
  let [size, last] = [0, 0];
  for (const [part, count] of source.matchAll(PART)) {
    if (part === '(') groupStarts.push(size);
    size = Math.min(size + last * (copiesOf(count) - 1) + part.length, most);
    last = part === ')' ? size - (groupStarts.pop() ?? 0) : part.length;
  }
  return size;
}

/** A regular expression that runs in linear time, or nothing if it does not read, is too large, or needs look-around or a back-reference. */
export function linearPattern(source: string): Pattern | undefined {
  if (sizeBound(source) > LARGEST) return undefined;
  // Loaded on first use: most commands meet no pattern.
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
    const size = compiled.programSize();
    return { size, width: ONE_REPEAT.test(source) ? 1 : size, test: (text) => compiled.matcher(text).find() };
  } catch {
    return undefined;
  }
}
