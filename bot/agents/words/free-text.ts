import type { Slot } from '../../../actions/slots.ts';
import { type Grammar, pairOf, type Recognisable } from './grammar.ts';
import { EDGE, type Heard } from './heard.ts';
import {
  ARTICLES,
  INTRODUCERS,
  isSmall,
  NEGATIONS,
  NOUNS_TOO,
  POINTERS,
  PREPOSITIONS,
  QUALIFIERS,
  TEXT_OPENERS,
} from './lexicon.ts';
import { COST, type Path } from './path.ts';
import { startsLine, trimEnd, typedOf, unquote } from './words.ts';

const LONGEST_NAME = 8;

export interface Reader {
  heard: Heard;
  action: Recognisable;
  grammar: Grammar;
}

/** Every way in which a title, a message or a name to look for can start here. */
export function freeTexts(reader: Reader, path: Path, name: string, slot: Slot): Path[] {
  const { heard, action, grammar } = reader;
  const { words } = heard.sentence;
  const { at } = path;
  const entry = entryCost(reader, path, name, slot);
  if (entry === undefined) return [];
  const filled = (to: number, said: string, cost: number, open: boolean): Path[] => {
    const value = said.trim() ? (slot.parse ? slot.parse(said) : said) : undefined;
    if (value === undefined) return [];
    const texts = open ? [...path.texts, { slot: name, from: at, to }] : path.texts;
    const debt = open && action.effect === 'write' && slot.type !== 'name' ? { slot: name, words: [] } : undefined;
    const entries = open ? { ...path.entries, [name]: path.last } : path.entries;
    return [
      {
        ...path,
        at: to,
        cost: path.cost + entry + cost,
        values: { ...path.values, [name]: value },
        last: `{${name}}`,
        texts,
        debt,
        entries,
      },
    ];
  };

  const paths = words[at]?.quoted ? filled(at + 1, unquote(typedOf(heard.sentence, at, at + 1)), 0, false) : [];
  const types = Object.values(action.slots).map(({ type }) => type);
  const [takesTime, takesAddress] = [types.includes('time') || types.includes('period'), types.includes('email')];
  // A phrase that opens with free text would otherwise take "don't" for part of it.
  const guarded = path.last === '^' && action.effect === 'write';
  // A title is more than small words and times.
  let [cost, isEmpty, timeEnd, isOwn] = [0, true, 0, slot.type === 'name' && action.effect === 'write'];
  for (let to = at + 1; to <= words.length; to++) {
    const { key = '' } = words[to - 1] ?? {};
    if (guarded && NEGATIONS.has(key)) break;
    if (
      slot.type === 'name' &&
      (to - at > LONGEST_NAME || QUALIFIERS.has(key) || heard.isTime(to - 1) || (to === at + 1 && isSmall(key)))
    )
      break;
    if (slot.type === 'text' && takesTime && to > at + 1 && heard.timesAt(to - 1).some(({ parts }) => parts.repeats)) break;
    cost += COST.freeWord;
    if (takesTime && isEmpty && to > timeEnd) timeEnd = to - 1 + (heard.timesAt(to - 1)[0]?.words ?? 0);
    isEmpty &&= to <= timeEnd || (isSmall(key) && !POINTERS.has(key) && key !== '');
    // "Remove all events" names none.
    if (slot.type === 'name' && action.effect === 'write')
      isOwn &&= isSmall(key) || grammar.vocabulary.has(key) || grammar.choices.has(key);
    if (slot.type === 'text' && !heard.isInner(to)) {
      const isAddress = takesAddress && typedOf(heard.sentence, to - 1, to).includes('@');
      if (isAddress || (takesTime && heard.isTime(to - 1)) || (to > at + 1 && startsLine(heard.sentence, to - 1)))
        cost += COST.valueInText;
    }
    if (
      isOwn ||
      (isEmpty && slot.type === 'text' && !action.literal) ||
      (slot.type === 'name' && isSmall(key) && !NOUNS_TOO.has(key))
    )
      continue;
    if (!heard.isInner(to) && mayEndAt(reader, to, name, slot))
      paths.push(...filled(to, saidIn(reader, slot, at, to), cost, true));
  }
  return paths;
}

/** Nothing, if no example lets the slot start here. */
function entryCost(
  { heard, action, grammar }: Reader,
  { at, last, texts, evidence }: Path,
  name: string,
  slot: Slot,
): number | undefined {
  const { sentence } = heard;
  const { words } = sentence;
  const before = grammar.neighbours.get(name)?.before ?? new Set();
  const typed = typedOf(sentence, at, at + 1);
  if (at < sentence.from || at > EDGE * 2 || /^[:,–—-]$/.test(typed)) return undefined;
  const previous = words[at - 1]?.key ?? '';
  const afterText = texts.at(-1)?.to === at;
  // What stood between the word that introduces a text and this one would be lost from it.
  const skipped =
    previous !== '' && at > sentence.from && !last.startsWith('{') && grammar.fold(heard.corrected[at - 1] ?? '') !== last;
  const mayHaveSkipped = slot.type === 'name' || previous === 'me' || (ARTICLES.has(previous) && before.has(`${last} a`));
  const afterArticle = last.startsWith('{') && evidence.at(-1) === previous && ARTICLES.has(previous) && !before.has(`${last} a`);
  // "Add an event to ..." has no title that starts with "to".
  const dangles = slot.type === 'text' && !action.literal && !INTRODUCERS.has(last) && PREPOSITIONS.has(words[at]?.key ?? '');
  if (before.has(last) && !dangles && (!skipped || mayHaveSkipped) && !afterArticle) return 0;
  if (slot.laterLines && startsLine(sentence, at) && last.startsWith('{')) return COST.quotation / 2;
  const opens = (other: string, word: string): boolean => grammar.neighbours.get(other)?.before.has(word) === true;
  if (words[at]?.quoted)
    return slot.type === 'name' || TEXT_OPENERS.some((word) => opens(name, word)) ? COST.quotation : undefined;
  // Not after free text, since the colon of "about Re: lunch" belongs to that.
  const afterComma =
    slot.type === 'message' && last.startsWith('{') && typedOf(sentence, at - 1, at).endsWith(',') && at < sentence.to;
  const isMarked = /:$|^[–—-]$/.test(typedOf(sentence, at - 1, at)) || startsLine(sentence, at) || afterComma;
  const opener = TEXT_OPENERS.find((word) => Object.keys(action.slots).some((other) => opens(other, word)));
  return isMarked && texts.length === 0 && !afterText && opener && opens(name, opener) ? 0 : undefined;
}

/** A first look at what follows. For an order, the path's debt then sees to it that no word of the text is lost. */
function mayEndAt({ heard, action, grammar }: Reader, to: number, name: string, slot: Slot): boolean {
  const { sentence } = heard;
  const key = heard.corrected[to];
  if (key === undefined) return true;
  const neighbours = grammar.neighbours.get(name);
  if (grammar.pairs.has(pairOf(`{${name}}`, grammar.fold(key))) && !ARTICLES.has(key)) return true;
  if (slot.type === 'message') return grammar.choices.get(key)?.some((choice) => neighbours?.next.has(choice.slot)) === true;
  if (action.effect === 'write' && slot.type === 'text') return true;
  const isPunctuated = /[,;:.!?]$/.test(typedOf(sentence, to - 1, to));
  const introduces = [...grammar.neighbours.values()].some(({ before }) => before.has(key));
  return (
    isPunctuated ||
    to >= sentence.to ||
    heard.isTime(to) ||
    (!NOUNS_TOO.has(key) && (isSmall(key) || introduces || QUALIFIERS.has(key)))
  );
}

/** The words as typed, less the punctuation that belongs to the sentence around them. */
function saidIn({ heard: { sentence }, action }: Reader, slot: Slot, from: number, to: number): string {
  const text = typedOf(sentence, from, to);
  if (action.effect === 'read' || slot.type === 'name') return trimEnd(text, '.,;!?');
  if (to < sentence.words.length) return trimEnd(text, ',;');
  return sentence.asksPolitely && slot.type !== 'message' ? text.replace(/\?$/, '') : text;
}
