import { isTime, type Slot, type Value } from '../../../../actions/slots.ts';
import { ORDINAL } from '../../../../actions/time/patterns.ts';
import { merged, type Piece, readTime } from '../../../../actions/time/pieces.ts';
import type { SaidTime } from '../../../../actions/time/resolve.ts';
import { freeTexts, type Reader } from './free-text.ts';
import { ARTICLES, isSmall, PREPOSITIONS } from './lexicon.ts';
import { COST, type Path } from './path.ts';
import { pointedAt, sourcesAt } from './pointers.ts';
import type { IsKnown, Span } from './spans.ts';
import { keysOf, startsLine, trimEnd, typedOf } from './words.ts';

const BARE_ORDINAL = new RegExp(`^(?:the )?${ORDINAL}$`, 'i');

/** Every way in which the next words can be a slot's value. */
export function valueSteps(reader: Reader, path: Path): Path[] {
  const paths = asCompound(reader, path);
  for (const [name, slot] of Object.entries(reader.action.slots)) {
    if ((path.values[name] === undefined || isTime(slot)) && mayFill(reader, path, name, slot))
      paths.push(...asValue(reader, path, name, slot));
  }
  return paths;
}

function asCompound({ heard, action, grammar }: Reader, path: Path): Path[] {
  const word = trimEnd(typedOf(heard.sentence, path.at, path.at + 1), '.,;:!?');
  return grammar.compounds.flatMap(([prefix = '', ...parts]) => {
    if (word.slice(0, prefix.length).toLowerCase() !== prefix.toLowerCase()) return [];
    const values = { ...path.values };
    let [start, name] = [prefix.length, ''];
    for (let index = 0; index < parts.length; index += 2) {
      const after = parts[index + 1] ?? '';
      name = parts[index] ?? '';
      const end = index + 2 < parts.length ? word.indexOf(after, start + 1) : word.length - after.length;
      const slot = action.slots[name];
      const value = end > start && word.startsWith(after, end) && slot && partOf(slot, word.slice(start, end));
      if (value === undefined || value === false || values[name] !== undefined) return [];
      values[name] = value;
      start = end + after.length;
    }
    return { ...path, at: path.at + 1, values, last: `{${name}}`, debt: undefined };
  });
}

function partOf(slot: Slot, text: string): Value | undefined {
  if (slot.type === 'number') return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
  return isTime(slot) ? { text } : slot.parse ? slot.parse(text) : text;
}

function mayFill({ heard, action, grammar }: Reader, path: Path, name: string, slot: Slot): boolean {
  const { debt, values, at, last } = path;
  // In "choir to my calendar at St Mary's", the title has ended well before the word that introduces this value.
  const hasEnded = debt?.words.slice(0, last === debt.words.at(-1) ? -1 : undefined).some((word) => !isSmall(word));
  if (hasEnded) return true;
  if (slot.late && Object.keys(values).length < 2) return false;
  if (!debt) return true;
  if (isTime(slot)) return action.slots[debt.slot]?.type === 'text';
  const follows = grammar.neighbours.get(debt.slot)?.next.has(name) === true && (debt.words.length > 0 || !slot.distinct);
  return follows || (slot.laterLines === true && startsLine(heard.sentence, at));
}

function asValue(reader: Reader, path: Path, name: string, slot: Slot): Path[] {
  const { heard, grammar } = reader;
  const { at } = path;
  const inPlace = grammar.neighbours.get(name)?.before.has(path.last) === true;
  const filled = (to: number, value: Value | undefined, cost: number): Path => {
    return {
      ...path,
      at: to,
      cost: path.cost + cost,
      values: { ...path.values, [name]: value },
      last: `{${name}}`,
      debt: undefined,
    };
  };
  switch (slot.type) {
    case 'choice':
      return [];
    case 'text':
    case 'message':
    case 'name':
      return freeTexts(reader, path, name, slot);
    case 'period':
    case 'time':
      if (slot.lead && path.last !== `{${name}}` && !slot.lead.split(',').includes(heard.corrected[at] ?? '')) return [];
      return asTime(reader, path, name, inPlace);
    case 'item':
      return pointedAt(reader, path, name, slot).map(({ to, value, among }) => ({ ...filled(to, value, COST.item), among }));
    case 'source':
      return (inPlace ? sourcesAt(reader, path, name, slot) : []).map(({ to, value, among }) => ({
        ...filled(to, value, COST.item),
        among: among ?? path.among,
      }));
    default:
      if (slot.lead) return afterLead(reader, at, slot).map(({ to, value }) => filled(to, value, COST.freeWord));
      if (!inPlace && !slot.distinct && !slot.possessive && !slot.noun) return [];
      return heard.valuesAt(slot, at, isKnownTo(reader)).flatMap(({ to, value }) => {
        const isOwners = /['’]s$/.test(typedOf(heard.sentence, to - 1, to));
        const previous = heard.corrected[at - 1] ?? '';
        const isMine = isOwners || ARTICLES.has(previous) || PREPOSITIONS.has(previous);
        if (slot.noun && (grammar.fold(heard.corrected[to] ?? '') !== slot.noun || !isMine)) return [];
        if (slot.type === 'person' && /^an?$/.test(previous)) return [];
        const standsAlone = slot.distinct || (isOwners && (slot.possessive || slot.noun));
        if (!inPlace && !standsAlone) return [];
        const isName = slot.type === 'person' || (slot.type === 'word' && !slot.distinct);
        const entries =
          slot.type === 'person' && !standsAlone && !slot.noun ? { ...path.entries, [name]: path.last } : path.entries;
        const next = filled(to, value, (inPlace ? 0 : COST.outOfPlace / 2) + (isName ? COST.freeWord * 0.9 * (to - at) : 0));
        return { ...next, entries };
      });
  }
}

function isKnownTo({ heard, grammar }: Reader): IsKnown {
  return (key, at) =>
    grammar.vocabulary.has(grammar.fold(key)) || grammar.choices.has(key) || PREPOSITIONS.has(heard.corrected[at] ?? '');
}

function afterLead(reader: Reader, at: number, slot: Slot): Span[] {
  const { heard } = reader;
  const lead = slot.lead
    ?.split(',')
    .find((phrase) => phrase.split(' ').every((key, offset) => heard.corrected[at + offset] === key));
  return lead ? heard.valuesAt(slot, at + lead.split(' ').length, isKnownTo(reader)) : [];
}

const LONGEST_PARSED = 6;

/** What only this slot takes for a time. One such as "an hour later" is whole, and stands as a moment that nothing can join. */
function parsedAt({ heard }: Reader, at: number, { parse }: Slot): (Piece & { text?: string })[] {
  const most = parse ? Math.min(LONGEST_PARSED, heard.sentence.words.length - at) : 0;
  return Array.from({ length: most }, (_, index) => index + 1).flatMap((words) => {
    const { text } = (parse?.(trimEnd(typedOf(heard.sentence, at, at + words), '.,;:!?')) ?? {}) as Partial<SaidTime>;
    return text ? { words, text, parts: readTime(text) ?? { fromNow: { at: 0 } } } : [];
  });
}

/** The pieces of one time add up, wherever they stand: "lunch at 1pm ... tomorrow". */
function asTime(reader: Reader, path: Path, name: string, inPlace: boolean): Path[] {
  const { heard, action, grammar } = reader;
  const { at } = path;
  const goesOn = path.last === `{${name}}`;
  const slot = action.slots[name] as Slot;
  const rivals = Object.values(action.slots).filter((other) => isTime(other) && other !== slot);
  // A time that is set has its place, and a correction is about it. So any other is the one that says which thing is meant.
  const isCorrection = path.last === '?' && at === 0;
  const fits =
    inPlace ||
    goesOn ||
    (isCorrection ? slot.sets || rivals.length === 0 : rivals.every(({ sets }) => sets) && !(slot.sets && rivals.length > 0));
  const pieces: ReturnType<typeof parsedAt> = [...(fits ? heard.timesAt(at) : []), ...parsedAt(reader, at, slot)];
  return pieces.flatMap(({ parts, words, faint, text }) => {
    const all = merged(path.times[name] ?? {}, parts);
    if (slot.past && parts.fromNow && parts.fromNow.at >= 0) return [];
    if (
      !all ||
      (all.repeats && !slot.repeats) ||
      (faint && !parts.ends && !goesOn && !heard.isTime(at + 1) && path.evidence.at(-1) !== 'my')
    )
      return [];
    const said = text ?? trimEnd(typedOf(heard.sentence, at, at + words), '.,;:!?');
    // "Weekly review" is a title, and the "daily" of "to my daily schedule" is about the schedule.
    const isOfNoun = path.texts.length > 0 && !isSmall(heard.corrected[at + 1] ?? '') && heard.timesAt(at + 1).length === 0;
    if (parts.repeats && /^\w+ly$/.test(said) && (isOfNoun || /^\p{Lu}/u.test(said))) return [];
    // "The first email" counts mails, and "on the first" days.
    const next = heard.corrected[at + words] ?? '';
    const counts = next !== '' && !isSmall(next) && grammar.vocabulary.has(grammar.fold(next)) && !heard.isTime(at + words);
    if (counts && BARE_ORDINAL.test(said)) return [];
    const earlier = (path.values[name] as SaidTime | undefined)?.text;
    return {
      ...path,
      at: at + words,
      // In "tomorrow to Friday at 3", the hour goes with Friday.
      cost: path.cost + (rivals.length > 0 && !inPlace && !goesOn && !text ? COST.outOfPlace / 2 : 0),
      values: { ...path.values, [name]: { text: earlier ? `${earlier} ${said}` : said } },
      times: { ...path.times, [name]: all },
      incidental: [...path.incidental, ...keysOf(said).map(grammar.fold)],
      last: `{${name}}`,
      // Words between a title and a time must still lead somewhere.
      debt: path.debt?.words.length ? path.debt : undefined,
    };
  });
}
