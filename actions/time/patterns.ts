// Patterns run on lower-case words with one space after each, so that a match always ends at the end of a word.

const ONES = 'zero one two three four five six seven eight nine'.split(' ');
const TEENS = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const FIRSTS = 'first second third fourth fifth sixth seventh eighth ninth'.split(' ');
const TENTHS = 'tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth'.split(' ');

const VALUES = new Map<string, number>([
  ...[...ONES, ...TEENS].map((word, at) => [word, at] as const),
  ...TENS.map((word, at) => [word, 20 + 10 * at] as const),
  ...[...FIRSTS, ...TENTHS, 'twentieth'].map((word, at) => [word, at + 1] as const),
  ...Object.entries({ thirtieth: 30, a: 1, an: 1, couple: 2, few: 3, oh: 0 }),
]);

export const anyOf = (words: readonly string[]): string => `(?:${words.join('|')})`;

export const SPELT_HOUR = anyOf([...TEENS.slice(0, 3), ...ONES.slice(1)]);
export const SPELT_MINUTES = `(?:${anyOf(TENS.slice(0, 4))}(?:[ -]${anyOf(ONES)})?|${anyOf(TEENS)}|oh ${anyOf(ONES)})`;
export const CARDINAL = `(?:\\d{1,3}|${anyOf(TENS)}(?:[ -]${anyOf(ONES)})?|${anyOf(TEENS)}|${anyOf(ONES)})`;
export const ORDINAL = `(?:\\d{1,3}(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?${anyOf(FIRSTS)}|${anyOf(TENTHS)}|twentieth|thirtieth)`;
export const AMOUNT = `(?:${CARDINAL}|(?:a )?couple(?: of)?|(?:a )?few|an?)`;

/** The value of anything that the patterns above match. */
export function numberIn(text: string): number {
  const words = text.replace(/^a (?=couple|few)| of$/g, '').split(/[ -]/);
  return words.reduce((sum, word) => sum + (VALUES.get(word) ?? Number.parseInt(word, 10)), 0);
}

/** A pattern, and what its groups mean. A group that did not take part is empty. */
export type Rule<T> = readonly [pattern: RegExp, read: (...groups: string[]) => T | undefined];

export interface Taken<T> {
  value: T;
  rest: string;
}

export function rule<T>(pattern: string, read: Rule<T>[1]): Rule<T> {
  return [new RegExp(`^(?:${pattern}) `), read];
}

/** Each way in which one of the rules reads the start of the text. */
export function take<T>(rules: readonly Rule<T>[], text: string): Taken<T>[] {
  return rules.flatMap(([pattern, read]) => {
    const [whole, ...groups] = pattern.exec(text) ?? [];
    const value = whole === undefined ? undefined : read(...groups.map((group) => group ?? ''));
    return whole === undefined || value === undefined ? [] : [{ value, rest: text.slice(whole.length) }];
  });
}

/** The word among these that the text starts with, or none, and the text after it. */
export function lead(words: RegExp, text: string): [word: string, rest: string] {
  const found = words.exec(text)?.[0] ?? '';
  return [found.trim(), text.slice(found.length)];
}
