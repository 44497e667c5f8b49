import type { Item, Slot, Value } from '../../../../actions/slots.ts';
import { CARDINAL, numberIn, ORDINAL } from '../../../../actions/time/patterns.ts';
import { LONGEST_PIECE, type Piece, piecesAt, timeWord } from '../../../../actions/time/pieces.ts';
import { isSmall, POINTERS, QUALIFIERS } from './lexicon.ts';
import { type Sentence, trimEnd, typedOf, unquote } from './words.ts';

/** Words that could be a slot's value, up to but not including `to`. */
export interface Span {
  to: number;
  value: Value;
}

/** "it", "them", or an item by its number. -1 is the last. */
export type Pointer = 'it' | 'them' | number;

/** The items that a pointer could mean. */
export type Pointing = (pointer: Pointer) => readonly Item[];

export type IsKnown = (key: string, position: number) => boolean;

const ADDRESS = /^[\w.+%'=-]+@[\w-]+(?:\.[\w-]+)+$/;
const IS_CARDINAL = new RegExp(`^${CARDINAL}$`);
const IS_ORDINAL = new RegExp(`^${ORDINAL}$`);
const MOST_LISTED = 25;
const LONGEST_NAME = 3;

/** The typed spans of one sentence, each found when it is first asked for. */
export class Spans {
  readonly #sentence: Sentence;
  readonly #times = new Map<number, Piece[]>();
  readonly #timeWords = new Map<number, string>();

  constructor(sentence: Sentence) {
    this.#sentence = sentence;
  }

  timesAt(at: number): Piece[] {
    let pieces = this.#times.get(at);
    if (!pieces) {
      const count = Math.min(LONGEST_PIECE, this.#sentence.words.length - at);
      pieces = count > 0 && at >= 0 ? piecesAt(Array.from({ length: count }, (_, offset) => this.#timeWord(at + offset))) : [];
      this.#times.set(at, pieces);
    }
    return pieces;
  }

  /** Whether a time starts here that could be nothing else. */
  isTime(at: number): boolean {
    return this.timesAt(at).some(({ faint }) => !faint);
  }

  /** For a number, an address, a word or a person. `isKnown` words are the action's own, and nobody's name. */
  valuesAt(slot: Slot, at: number, isKnown: IsKnown): Span[] {
    const singles = this.#singlesAt(slot, at, isKnown);
    if (!slot.many) return singles;
    const lists = singles.map(({ to, value }) => ({ to, value: [value] }));
    for (const list of lists) {
      const joined = /^(?:and|or|)$/.test(this.#sentence.words[list.to]?.key ?? '.');
      if (lists.length >= MOST_LISTED || !(joined || this.#typed(list.to - 1).endsWith(','))) continue;
      for (const next of this.#singlesAt(slot, list.to + Number(joined), isKnown))
        lists.push({ to: next.to, value: [...list.value, next.value] });
    }
    return lists as Span[];
  }

  pointersAt(at: number): { to: number; pointer: Pointer }[] {
    const key = (offset: number): string => this.#sentence.words[at + offset]?.key ?? '';
    const to = at + 1 + Number(key(1) === 'one');
    if (POINTERS.has(key(0))) return [{ to, pointer: 'it' }];
    if (IS_ORDINAL.test(key(0))) return [{ to, pointer: numberIn(key(0)) }];
    if (key(1) === 'one' && /^(?:last|top)$/.test(key(0))) return [{ to, pointer: key(0) === 'top' ? 1 : -1 }];
    if (/^(?:number|item)$/.test(key(0)) && IS_CARDINAL.test(key(1))) return [{ to: at + 2, pointer: numberIn(key(1)) }];
    // "2 to 4pm" may also be where the second one goes.
    const startsTime = this.timesAt(at).some(({ faint, parts }) => !faint && !parts.clock?.until);
    const isHour = this.timesAt(at - 1).some(({ words }) => words > 1) || startsTime;
    return /^\d{1,3}[.,:!?)]?$/.test(this.#typed(at)) && !isHour ? [{ to: at + 1, pointer: Number(key(0)) }] : [];
  }

  /** Several items: "them", "1 to 3", "the first two", "2, 3 and the fifth one". */
  pointerListsAt(at: number): { to: number; pointers: Pointer[] }[] {
    const key = (position: number): string => this.#sentence.words[position]?.key ?? '.';
    const said = [0, 1, 2].map((offset) => `${key(at + offset)} `).join('');
    const all =
      /^(?:(?:all|both) of (?:them|these|those)|(?:them|these|those) (?:all|both)|all (?:these|those)|them|these|those|both) /.exec(
        said,
      );
    if (all) return [{ to: at + all[0].split(' ').length - 1, pointers: ['them'] }];
    const upTo = (first: number, last: number): number[] =>
      last > first && last - first < MOST_LISTED ? Array.from({ length: last - first + 1 }, (_, offset) => first + offset) : [];
    const runsAt = (from: number): { to: number; pointers: Pointer[] }[] => {
      const dashed = /^(\d{1,3})[-–](\d{1,3})[.,!?]?$/.exec(this.#typed(from));
      if (dashed) return [{ to: from + 1, pointers: upTo(Number(dashed[1]), Number(dashed[2])) }];
      if (/^\d{1,3} (?:to|through) \d{1,3}$/.test([0, 1, 2].map((offset) => key(from + offset)).join(' ')))
        return [{ to: from + 3, pointers: upTo(Number(key(from)), Number(key(from + 2))) }];
      if (/^(?:first|top)$/.test(key(from)) && key(from + 1) !== 'one' && IS_CARDINAL.test(key(from + 1)))
        return [{ to: from + 2, pointers: upTo(1, numberIn(key(from + 1))) }];
      return this.pointersAt(from).map(({ to, pointer }) => ({ to, pointers: [pointer] }));
    };
    const lists = runsAt(at).filter(({ pointers }) => pointers.length > 0);
    for (const { to, pointers } of lists) {
      const next = to + Number(key(to) === 'and');
      if (pointers.length >= MOST_LISTED || pointers[0] === 'it' || (next === to && !this.#typed(to - 1).endsWith(','))) continue;
      for (const run of runsAt(next + Number(key(next) === 'the')).filter((each) => typeof each.pointers[0] === 'number'))
        lists.push({ to: run.to, pointers: [...new Set([...pointers, ...run.pointers])] });
    }
    return lists;
  }

  /** The items that the rest of the sentence picks, if that is all it does: "2, 3 and the fifth one". */
  numbersFrom(from: number): number[] | undefined {
    const numbers: number[] = [];
    for (let at = from; at < this.#sentence.to && numbers.length < MOST_LISTED; ) {
      while (/^(?:and|the)$/.test(this.#sentence.words[at]?.key ?? '')) at++;
      const [found] = this.pointersAt(at);
      if (typeof found?.pointer !== 'number') return undefined;
      numbers.push(found.pointer);
      at = found.to;
    }
    return numbers.length > 0 ? numbers : undefined;
  }

  #singlesAt(slot: Slot, at: number, isKnown: IsKnown): Span[] {
    const word = this.#sentence.words[at];
    if (!word?.key) return [];
    const text = word.quoted ? unquote(this.#typed(at)) : trimEnd(this.#typed(at), '.,;:!?');
    // "Kim <kim@example.org>".
    const bracketed =
      slot.type === 'email' || (slot.type === 'person' && !slot.noun)
        ? [1, 2, 3].find((offset) => /^<[^\s<>]+@[^\s<>]+>[.,;:]?$/.test(this.#typed(at + offset)))
        : undefined;
    if (bracketed && /^\p{Lu}/u.test(text)) return this.#singlesAt(slot, at + bracketed, isKnown);
    const address = text.replace(/^<(.*)>$|^mailto:/, '$1');
    const isAddress = address.length <= 254 && ADDRESS.test(address);
    const one = (value: Value | undefined): Span[] => (value === undefined ? [] : [{ to: at + 1, value }]);
    const parsed = (said: string): Value | undefined => (slot.parse ? slot.parse(said) : said);
    if (slot.type === 'email') return one(isAddress ? parsed(address) : undefined);
    if (slot.type === 'word') return one(parsed(text));
    if (slot.type === 'number') {
      const isSpelt = IS_CARDINAL.test(text.toLowerCase());
      return one(/^#?\d{1,15}$/.test(text) ? Number(text.replace('#', '')) : isSpelt ? numberIn(text.toLowerCase()) : undefined);
    }
    if (word.quoted || (isAddress && slot.type === 'person' && !slot.noun)) return one(word.quoted ? text : address);
    const names: Span[] = [];
    for (let to = at + 1; to <= at + LONGEST_NAME; to++) {
      const { key = '', quoted } = this.#sentence.words[to - 1] ?? {};
      const typed = this.#typed(to - 1);
      const isName =
        /^\p{L}[\p{L}\p{M}\p{N}.'’_-]*[.,;:!?]*$/u.test(typed) && !isSmall(key) && !QUALIFIERS.has(key) && key !== 'or';
      if (quoted || !isName || isKnown(key, to - 1) || this.isTime(to - 1)) break;
      names.push({ to, value: trimEnd(typedOf(this.#sentence, at, to), '.,;:!?').replace(/['’]s$/, '') });
      if (/[,;:!?]$|['’]s$/.test(typed)) break;
    }
    return names;
  }

  #typed(at: number): string {
    return typedOf(this.#sentence, at, at + 1);
  }

  #timeWord(at: number): string {
    const word = this.#timeWords.get(at) ?? (this.#sentence.words[at]?.quoted ? '"' : timeWord(this.#typed(at)));
    this.#timeWords.set(at, word);
    return word;
  }
}
