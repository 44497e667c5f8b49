import { stemmer } from 'stemmer';
import { wordsOf } from '../catalog/names.ts';
import { slipOf } from './spelling.ts';

const SMALL = new Set('a an the my our s of with for and to at in on about'.split(' '));

export interface Likeness<T> {
  /** Their names say no more than what was said. */
  exact: T[];
  /** Every word that was said is in their name or in what else is known of them. It includes `exact`. */
  close: T[];
  /** At least half of the words are. */
  near: T[];
  /** Only general words were said, as in "the meeting", so every thing is close. */
  isUnnamed: boolean;
}

interface Naming<T> {
  name(thing: T): string;
  more?(thing: T): string;
  /** Words that people add or leave out, such as "meeting". */
  general?: ReadonlySet<string>;
}

const isSame = (said: string, word: string): boolean => stemmer(said) === stemmer(word) || slipOf(said, word);

/** The things that a loose name could mean. */
export function likeness<T>(said: string, things: readonly T[], { name, more, general }: Naming<T>): Likeness<T> {
  const telling = (text: string): string[] =>
    wordsOf(text.normalize('NFD').replace(/[\u0300-\u036f]/g, '')).filter(
      (word) => !SMALL.has(word) && !general?.has(stemmer(word)),
    );
  const wanted = telling(said);
  const found: Likeness<T> = { exact: [], close: [], near: [], isUnnamed: wanted.length === 0 };
  for (const thing of things) {
    const own = telling(name(thing));
    const all = [...own, ...telling(more?.(thing) ?? '')];
    const hits = wanted.filter((word) => all.some((other) => isSame(word, other))).length;
    if (hits === wanted.length) found.close.push(thing);
    else if (2 * hits >= wanted.length) found.near.push(thing);
    if (hits === wanted.length && own.every((word) => wanted.some((other) => isSame(other, word)))) found.exact.push(thing);
  }
  return found;
}
