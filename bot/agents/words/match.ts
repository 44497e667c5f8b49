import { distance } from 'fastest-levenshtein';
import type { Slot } from '../../../catalog/spec/recipe.ts';
import type { App } from '../../../catalog/spec/spec.ts';
import type { Moment } from './dates.ts';
import type { Element, Entry } from './phrasebook.ts';
import { mostWords, slotValue, type Value } from './slots.ts';
import { keyOf, keysOf, type Sentence, trimEnd, unquote } from './words.ts';

/** Word positions; `to` is exclusive. */
export interface Range {
  from: number;
  to: number;
}

interface Filled extends Range {
  name: string;
  value: Value;
  /** Free text that no quotes bound. */
  open: boolean;
}

export interface Match {
  entry: Entry;
  values: Record<string, Value>;
  /** The sentence names the app. */
  named: boolean;
  /** No plural or slip had to be forgiven. */
  exact: boolean;
  /** Words taken as free text: the fewer, the more of the sentence the phrase explains. */
  freeWords: number;
  /** The kind of free text that ends the sentence, which an "and" after it may belong to. */
  openEnd?: Slot['type'];
}

const PREPOSITIONS = new Set(keysOf('on in from with using via at to'));
const DETERMINERS = new Set(keysOf('my the our'));
const NEGATIONS = new Set(keysOf("no not never don't didn't doesn't won't shouldn't can't cannot stop undo"));
/** Fillers that are nouns too. After free text they belong to it, as in "packing list". */
const NOUNS = new Set(keysOf('list show display view check'));
const MOST_SKIPPED = 10;
/** Reading a date is slow, and no real sentence offers this many places for one. */
const MOST_DATES = 60;

/** Matches one sentence against phrases, in time linear in its length for each. `aside` is a clause to pass over. */
export class Matcher {
  readonly #sentence: Sentence;
  readonly #moment: Moment;
  readonly #aside: Range;
  readonly #keys: Set<string>;
  readonly #near = new Map<string, boolean>();
  readonly #dates = new Map<string, Value | undefined>();
  readonly #naming = new Map<App, { words: Set<number>; full: number[] }>();

  constructor(sentence: Sentence, moment: Moment, aside: Range = { from: 0, to: 0 }) {
    this.#sentence = sentence;
    this.#moment = moment;
    this.#aside = aside;
    this.#keys = new Set(sentence.words.map(({ key }) => key));
  }

  /** One match for each wording that fits. */
  matches(entry: Entry): Match[] {
    return entry.wordings.flatMap((elements) => {
      const hasWords = (loosely: boolean): boolean =>
        elements.every((part) => part.kind !== 'word' || this.#has(part.key, loosely));
      const filled = hasWords(entry.reads) && this.#fit(entry, elements);
      if (!filled) return [];
      const last = filled.at(-1);
      const endsOpen = last?.open && elements.at(-1)?.kind === 'slot';
      return {
        entry,
        values: Object.fromEntries(filled.map(({ name, value }) => [name, value])),
        named: this.#namesOf(entry.app).full.some((at) => !filled.some(({ from, to }) => from <= at && at < to)),
        exact: hasWords(false),
        freeWords: filled.reduce((sum, { open, from, to }) => sum + (open ? to - from : 0), 0),
        openEnd: endsOpen ? entry.slots.get(last.name)?.type : undefined,
      };
    });
  }

  #has(key: string, loosely: boolean): boolean {
    if (this.#keys.has(key)) return true;
    if (!loosely) return false;
    const found = this.#near.get(key) ?? [...this.#keys].some((said) => isSame(said, key, true));
    this.#near.set(key, found);
    return found;
  }

  #fit(entry: Entry, elements: Element[]): Filled[] | undefined {
    const { words, from: opening } = this.#sentence;
    const failed = new Set<number>();
    /** Free text that found no end from one start finds none from a later one. */
    const hopelessFrom: number[] = [];

    const fit = (index: number, position: number): Filled[] | undefined => {
      const state = index * (words.length + 1) + position;
      if (failed.has(state)) return undefined;
      const element = elements[index];
      const slot = element?.kind === 'slot' ? entry.slots.get(element.name) : undefined;
      const isFree = slot && !mostWords(slot);
      for (let at = position; at <= Math.max(position, opening) + MOST_SKIPPED; at++) {
        if (at === words.length) return element ? undefined : [];
        const passed = this.#isAside(at) || (isFree && (at < opening || /^[:,–—-]$/.test(this.#text(at, at + 1))));
        const filled = element && !passed ? take(element, index, at) : undefined;
        if (filled) return filled;
        if (!passed && (isFree || !this.#isSkippable(entry, at))) break;
      }
      failed.add(state);
      return undefined;
    };

    const take = (element: Element, index: number, at: number): Filled[] | undefined => {
      if (element.kind === 'mark') return this.#opensText(at) ? fit(index + 1, at) : undefined;
      if (element.kind === 'word') {
        // "New issue titled X" is an order, and "the new issue titled X" is not.
        if (index === 0 && element.key === 'new' && !entry.reads && at !== opening) return undefined;
        return isSame(words[at]?.key ?? '', element.key, entry.reads) ? fit(index + 1, at + 1) : undefined;
      }
      if (element.kind === 'compound') {
        const rest = fit(index + 1, at + 1);
        const parts = rest && this.#compound(entry, element.parts, at);
        return parts && [...parts, ...rest];
      }
      const slot = entry.slots.get(element.name) as Slot;
      const most = mostWords(slot);
      if (!most && at >= (hopelessFrom[index] ?? Infinity)) return undefined;
      const isLast = index === elements.length - 1;
      // A phrase that opens with free text would otherwise take "don't" for part of it.
      const guarded = index === 0 && !entry.reads;
      for (let to = at + 1; to <= Math.min(at + (most ?? Infinity), words.length); to++) {
        if (this.#isAside(to - 1) || (guarded && NEGATIONS.has(words[to - 1]?.key ?? ''))) break;
        const quoted = to === at + 1 && words[at]?.quoted === true;
        const open = !most && !quoted;
        if (open && isLast && !entry.reads && to < this.#endOfText(slot)) continue;
        if (open && entry.reads && NOUNS.has(words[to]?.key ?? '') && !this.#isAside(to)) continue;
        const rest = fit(index + 1, to);
        if (!rest) continue;
        const said = quoted ? unquote(this.#text(at, to)) : this.#said(entry, slot, { from: at, to }, isLast);
        const value = this.#value(slot, said);
        if (value !== undefined) return [{ name: element.name, value, from: at, to, open }, ...rest];
        if (open) break;
      }
      if (!most) hopelessFrom[index] = at;
      return undefined;
    };

    return fit(0, 0);
  }

  #opensText(at: number): boolean {
    return this.#sentence.words[at]?.quoted === true || /:$|^[–—-]$/.test(this.#text(at - 1, at));
  }

  /** Where the closing free text of a write ends. Little is taken off: "on GitHub" or "again" may well be part of a title. */
  #endOfText(slot: Slot): number {
    const { words, to } = this.#sentence;
    if (slot.type === 'message') return words.length;
    if (this.#aside.to >= to && this.#aside.from > 0) return this.#aside.from;
    for (let at = to; at < Math.min(words.length, to + MOST_SKIPPED); at++) {
      const key = words[at]?.key ?? '';
      if (key === 'please' || (key.startsWith('thank') && /[,.!?]$/.test(this.#text(at - 1, at)))) return at;
    }
    return words.length;
  }

  /** The words as typed, less the punctuation that belongs to the sentence around them. */
  #said(entry: Entry, slot: Slot, { from, to }: Range, isLast: boolean): string {
    const text = this.#text(from, to);
    const endsSentence = to === this.#sentence.words.length;
    if (entry.reads && isLast) return trimEnd(text, '.,;!?');
    if (!endsSentence) return trimEnd(text, ',;');
    return this.#sentence.asksPolitely && slot.type !== 'message' ? text.replace(/\?$/, '') : text;
  }

  #value(slot: Slot, said: string): Value | undefined {
    if (slot.type !== 'period' && slot.type !== 'time') return slotValue(slot, said, this.#moment);
    const key = `${slot.type} ${said}`;
    if (!this.#dates.has(key) && this.#dates.size < MOST_DATES && said.length < 100) {
      this.#dates.set(key, slotValue(slot, said, this.#moment));
    }
    return this.#dates.get(key);
  }

  #compound(entry: Entry, [prefix = '', ...parts]: string[], at: number): Filled[] | undefined {
    const word = trimEnd(this.#text(at, at + 1), '.,;:!?');
    if (word.slice(0, prefix.length).toLowerCase() !== prefix.toLowerCase()) return undefined;
    const filled: Filled[] = [];
    let start = prefix.length;
    for (let index = 0; index < parts.length; index += 2) {
      const [name = '', after = ''] = parts.slice(index);
      const end = index + 2 < parts.length ? word.indexOf(after, start + 1) : word.length - after.length;
      const value =
        end > start && word.startsWith(after, end) && this.#value(entry.slots.get(name) as Slot, word.slice(start, end));
      if (value === undefined || value === false) return undefined;
      filled.push({ name, value, from: at, to: at + 1, open: false });
      start = end + after.length;
    }
    return filled;
  }

  #isSkippable(entry: Entry, at: number): boolean {
    const { words, from, to } = this.#sentence;
    const key = words[at]?.key ?? '';
    if (at < from || at >= to || key === '' || entry.fillers.has(key)) return true;
    const next = words[at + 1]?.key;
    // A list says how many there are.
    const counts = (key === 'how' && next === 'many') || (key === 'many' && words[at - 1]?.key === 'how');
    if (counts) return entry.reads;
    if ((key === 'a' && next === 'list' && entry.reads) || this.#namesOf(entry.app).words.has(at)) return true;
    // "a new issue" is "an issue", and "new issues" are not all of them.
    return (
      key === 'new' &&
      !entry.reads &&
      words
        .slice(from, at)
        .slice(0, 2)
        .some((word) => word.key === 'create')
    );
  }

  /** Where the app's name stands, with the "on my" before it, and where it stands in full. */
  #namesOf(app: App): { words: Set<number>; full: number[] } {
    const known = this.#naming.get(app);
    if (known) return known;
    const { words } = this.#sentence;
    const label = keysOf(app.spec.label);
    const name = keyOf(app.name);
    const naming = { words: new Set<number>(), full: [] as number[] };
    for (const [at, { key }] of words.entries()) {
      if (key !== name && !label.includes(key)) continue;
      if (key === name || label.every((part, offset) => words[at + offset]?.key === part)) naming.full.push(at);
      const before = DETERMINERS.has(words[at - 1]?.key ?? '') ? at - 2 : at - 1;
      naming.words.add(at);
      if (PREPOSITIONS.has(words[before]?.key ?? '')) naming.words.add(before);
    }
    this.#naming.set(app, naming);
    return naming;
  }

  #isAside(at: number): boolean {
    return at >= this.#aside.from && at < this.#aside.to;
  }

  #text(from: number, to: number): string {
    const { text, words } = this.#sentence;
    return text.slice(words[from]?.start, words[to - 1]?.end);
  }
}

export function singular(key: string): string {
  return key.endsWith('ies') ? `${key.slice(0, -3)}y` : key.endsWith('s') ? key.slice(0, -1) : key;
}

/** Loosely, a plural is its singular, and a long word may have one slip. */
function isSame(said: string, expected: string, loosely: boolean): boolean {
  if (said === expected) return true;
  if (!loosely || said[0] !== expected[0]) return false;
  if (expected.length > 2 && singular(said) === singular(expected)) return true;
  return expected.length >= 6 && Math.abs(said.length - expected.length) <= 1 && distance(said, expected) === 1;
}
