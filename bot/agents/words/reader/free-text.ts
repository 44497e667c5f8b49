import type { Slot } from '../../../../actions/slots.ts';
import { type Grammar, pairOf, type Recognisable } from './grammar.ts';
import type { Heard } from './heard.ts';
import {
  ARTICLES,
  EXCLUDERS,
  INTRODUCERS,
  isSmall,
  NEGATIONS,
  NOUNS_TOO,
  OPENS_A_DESCRIPTION,
  POINTERS,
  PREPOSITIONS,
  QUALIFIERS,
  SELECTING,
  singular,
  TEXT_OPENERS,
} from './lexicon.ts';
import { COST, type Path } from './path.ts';
import { startsLine, trimEnd, typedOf, unquote } from './words.ts';

const LONGEST_NAME = 8;
const LONGEST_DESCRIPTION = 3;
const LONGEST_TITLE = 200;

export interface Reader {
  heard: Heard;
  action: Recognisable;
  grammar: Grammar;
}

/** Where a text could end, and what it costs beyond its words. */
type Extent = [to: number, cost: number];

/** Every way in which a title, a message or a name to look for can start here. */
export function freeTexts(reader: Reader, path: Path, name: string, slot: Slot): Path[] {
  const { heard, action } = reader;
  const { at } = path;
  const filled = (to: number, said: string, cost: number, more: Partial<Path>): Path[] => {
    const value = said.trim() ? (slot.parse ? slot.parse(said) : said) : undefined;
    const values = { ...path.values, [name]: value };
    return value === undefined
      ? []
      : [{ ...path, at: to, cost: path.cost + cost, values, last: `{${name}}`, debt: undefined, ...more }];
  };
  const entry = entryCost(reader, path, name, slot);
  const isQuoted = heard.sentence.words[at]?.quoted && (entry !== undefined || mayBeQuoted(reader, path, name, slot));
  const paths = isQuoted ? filled(at + 1, unquote(typedOf(heard.sentence, at, at + 1)), entry ?? COST.quotation, {}) : [];
  const noun = nounAfter(reader, at, slot);
  if (noun) paths.push(...filled(noun, typedOf(heard.sentence, at, noun), COST.describing * (noun - at), {}));
  if (entry === undefined) return paths;

  const extents = slot.type === 'name' ? namesFrom(reader, at) : textsFrom(reader, path, slot);
  for (const [to, cost] of extents) {
    if (heard.isInner(to) || !mayEndAt(reader, to, name, slot)) continue;
    const open = {
      texts: [...path.texts, { slot: name, from: at, to }],
      entries: { ...path.entries, [name]: path.last },
      debt: action.effect === 'write' && slot.type !== 'name' ? { slot: name, words: [] } : undefined,
    };
    paths.push(
      ...filled(
        to,
        saidIn(reader, slot, at, endsVerb(reader, path, to) ? to - 1 : to),
        entry + cost + (slot.type === 'message' ? COST.messageWord : COST.freeWord) * (to - at),
        open,
      ),
    );
  }
  return paths;
}

/** Where the slot's noun stands, if the words up to it say what that thing is about: "the boiler email". */
function nounAfter({ heard, grammar }: Reader, from: number, { noun }: Slot): number | undefined {
  if (!noun || !OPENS_A_DESCRIPTION.has(heard.corrected[from - 1] ?? '')) return undefined;
  for (const [offset, { key, quoted }] of heard.sentence.words.slice(from, from + LONGEST_DESCRIPTION + 1).entries()) {
    const at = from + offset;
    if (offset > 0 && noun.split(',').includes(singular(key))) return at;
    const isOwn = grammar.vocabulary.has(grammar.fold(key)) || grammar.choices.has(key);
    const isOther =
      isSmall(key) || QUALIFIERS.has(key) || SELECTING.has(key) || heard.isTime(at) || heard.pointersAt(at).length > 0;
    if (quoted || isOwn || isOther || /['’]s$|[,;:]$/.test(typedOf(heard.sentence, at, at + 1))) return undefined;
  }
  return undefined;
}

/** A name has no time and no clause in it, and no small word at either end. */
function* namesFrom({ heard, action, grammar }: Reader, from: number): Generator<Extent> {
  // "Remove all events" names none.
  let isOwn = action.effect === 'write';
  for (const [offset, { key }] of heard.sentence.words.slice(from, from + LONGEST_NAME).entries()) {
    if (QUALIFIERS.has(key) || heard.isTime(from + offset) || (offset === 0 && isSmall(key))) return;
    isOwn &&= isSmall(key) || grammar.vocabulary.has(key) || grammar.choices.has(key);
    if (!isOwn && (!isSmall(key) || NOUNS_TOO.has(key))) yield [from + offset + 1, 0];
  }
}

/** A message is any words. A title may hold a time, an address or a new line, but only if nothing else can use them. */
function* textsFrom({ heard, action }: Reader, { at: from, last }: Path, slot: Slot): Generator<Extent> {
  const { sentence } = heard;
  const types = Object.values(action.slots).map(({ type }) => type);
  const isTitle = slot.type === 'text';
  const takesTime = isTitle && (types.includes('time') || types.includes('period'));
  const end = isTitle && !action.literal ? Math.min(from + LONGEST_TITLE, sentence.words.length) : sentence.words.length;
  // The "at" of "at 10" introduces no place.
  if (takesTime && heard.timesAt(from - 1).some(({ words }) => words > 1) && PREPOSITIONS.has(last)) return;
  // A title is more than small words and times.
  let [cost, isEmpty, timeEnd] = [0, isTitle && !action.literal, 0];
  for (let at = from; at < end; at++) {
    const key = sentence.words[at]?.key ?? '';
    // A phrase that opens with free text would otherwise take "don't" for part of it.
    if (last === '^' && action.effect === 'write' && NEGATIONS.has(key)) return;
    // The "not" of "yoga, not on Friday" is about the time.
    const following = PREPOSITIONS.has(heard.corrected[at + 1] ?? '') ? [at + 1, at + 2] : [at + 1];
    if (takesTime && EXCLUDERS.has(key) && following.some((next) => heard.isTime(next))) return;
    const times = takesTime && !heard.isInner(at) ? heard.timesAt(at) : [];
    // No title has an hour or a repeat in it, nor a second quotation after its first: those start another request.
    if (at > from && times.some(({ parts }) => parts.repeats || (parts.clock && !action.literal))) return;
    if (at > from && sentence.words[from]?.quoted && sentence.words[at]?.quoted) return;
    if (at >= timeEnd) timeEnd = at + (times[0]?.words ?? 0);
    isEmpty &&= at < timeEnd || (key !== '' && isSmall(key) && !POINTERS.has(key));
    const isAddress = isTitle && types.includes('email') && typedOf(sentence, at, at + 1).includes('@');
    if (isAddress || times.some(({ faint }) => !faint) || (isTitle && at > from && startsLine(sentence, at)))
      cost += COST.valueInText;
    if (!isEmpty) yield [at + 1, cost];
  }
}

const opens = ({ neighbours }: Grammar, slot: string, word: string): boolean => neighbours.get(slot)?.before.has(word) === true;

/** A quotation needs no word such as "titled" before it. */
function mayBeQuoted({ grammar }: Reader, { skipped }: Path, name: string, slot: Slot): boolean {
  return slot.type === 'name' || (skipped.length === 0 && TEXT_OPENERS.some((word) => opens(grammar, name, word)));
}

/** Nothing, if no example lets the slot start here. */
function entryCost(reader: Reader, path: Path, name: string, slot: Slot): number | undefined {
  const { heard, action, grammar } = reader;
  const { sentence } = heard;
  const { at, last, skipped } = path;
  if (at < sentence.from || heard.isInner(at) || /^[:,–—-]$/.test(typedOf(sentence, at, at + 1))) return undefined;
  if (action.literal && slot.type === 'text' && isAskedAbout(reader, path)) return undefined;
  // What was passed over since the word that introduces a text would be lost from it.
  const maySkip = (key: string): boolean =>
    (key === 'me' && !INTRODUCERS.has(last) && !last.startsWith('{')) ||
    (ARTICLES.has(key) && (slot.type === 'name' || opens(grammar, name, `${last} a`)));
  // "Add an event to ..." has no title that starts with "to".
  const dangles =
    slot.type === 'text' && !action.literal && !INTRODUCERS.has(last) && PREPOSITIONS.has(sentence.words[at]?.key ?? '');
  if (opens(grammar, name, last) && !dangles && skipped.every(maySkip)) return 0;
  if (slot.laterLines && startsLine(sentence, at) && last.startsWith('{')) return COST.quotation / 2;
  const afterComma =
    slot.type === 'message' && last.startsWith('{') && at < sentence.to && typedOf(sentence, at - 1, at).endsWith(',');
  return (afterComma || isAfterMark(reader, at)) && markedSlot(reader, path, name) ? 0 : undefined;
}

/** In "how many pages long is it" and "what page is it on", the noun is what is asked about, and no title follows it. */
function isAskedAbout({ heard, grammar }: Reader, { at, last, evidence }: Path): boolean {
  if (isSmall(last) || INTRODUCERS.has(last)) return false;
  const isCounted = evidence.includes('many') && !grammar.vocabulary.has('many');
  return isCounted || (evidence.at(-2) === 'what' && QUALIFIERS.has(heard.corrected[at] ?? ''));
}

/** After a colon, a dash or a line break. */
export function isAfterMark({ heard: { sentence } }: Reader, at: number): boolean {
  return /:$|^[–—-]$/.test(typedOf(sentence, at - 1, at)) || startsLine(sentence, at);
}

/** Whether a mark would open this slot. Not after free text, since the colon of "about Re: lunch" belongs to that. */
export function markedSlot({ action, grammar }: Reader, { texts }: Path, name: string): boolean {
  const opener = TEXT_OPENERS.find((word) => Object.keys(action.slots).some((other) => opens(grammar, other, word)));
  return texts.length === 0 && opener !== undefined && opens(grammar, name, opener);
}

/** A first look at what follows. For an order, the path's debt then sees to it that no word of the text is lost. */
function mayEndAt({ heard, action, grammar }: Reader, to: number, name: string, slot: Slot): boolean {
  const { sentence } = heard;
  const key = heard.corrected[to];
  if (key === undefined || (grammar.pairs.has(pairOf(`{${name}}`, grammar.fold(key))) && !ARTICLES.has(key))) return true;
  // One word is too little to end a message on: "here is the draft".
  if (slot.type === 'message')
    return (
      grammar.choices
        .get(key)
        ?.some(({ slot: other, keys }) => keys.length > 1 && grammar.neighbours.get(name)?.next.has(other)) === true
    );
  if (action.effect === 'write' && slot.type === 'text') return true;
  if (to >= sentence.to || /[,;:.!?]$/.test(typedOf(sentence, to - 1, to)) || heard.isTime(to)) return true;
  if (grammar.choices.get(key)?.some((choice) => action.slots[choice.slot]?.sets)) return true;
  const introduces = Object.keys(action.slots).some((other) => opens(grammar, other, key));
  return !NOUNS_TOO.has(key) && (isSmall(key) || introduces || QUALIFIERS.has(key));
}

/** Whether a title's last word belongs to the verb before it: "put gym in on Monday" is "put in gym on Monday". */
function endsVerb({ heard, grammar }: Reader, { at, last, evidence }: Path, to: number): boolean {
  const key = heard.corrected[to - 1] ?? '';
  return (
    to > at + 1 && evidence[0] === last && /^(?:in|down)$/.test(key) && grammar.pairs.has(pairOf(last, key)) && heard.isTime(to)
  );
}

/** The words as typed, less the punctuation that belongs to the sentence around them. */
function saidIn({ heard: { sentence }, action }: Reader, slot: Slot, from: number, to: number): string {
  const text = typedOf(sentence, from, to);
  if (action.effect === 'read' || slot.type === 'name') return trimEnd(text, '.,;!?');
  // A quotation with quotes inside it.
  if (sentence.words[from]?.quoted && to > from + 1 && /^["“].*["”]$/s.test(text)) return text.slice(1, -1);
  if (to < sentence.words.length) return trimEnd(text, ',;');
  return sentence.asksPolitely && slot.type !== 'message' ? text.replace(/\?$/, '') : text;
}
