import type { ActionApp } from '../../../actions/calls.ts';
import { isTime, type Slot, type Value } from '../../../actions/slots.ts';
import { merged } from '../../../actions/time/pieces.ts';
import type { SaidTime } from '../../../actions/time/resolve.ts';
import { freeTexts, type Reader } from './free-text.ts';
import { pairOf } from './grammar.ts';
import { ARTICLES, IDLE, isSmall, LIGHT, PREPOSITIONS } from './lexicon.ts';
import { COST, isOwing, type Path } from './path.ts';
import { keysOf, type Sentence, startsLine, trimEnd, typedOf } from './words.ts';

const MOST_UNUSED = 4;

/** Every way to account for the next word: as evidence, as filler, as part of a value, or not at all. */
export function stepsFrom(reader: Reader, path: Path, apps: readonly ActionApp[]): Path[] {
  const open = Object.entries(reader.action.slots).filter(([name, slot]) => path.values[name] === undefined || isTime(slot));
  return [
    ...asWord(reader, path),
    ...asRepeat(reader, path),
    ...asChoice(reader, path),
    ...asAppOrAccount(reader, path, apps),
    ...asCompound(reader, path),
    ...open.flatMap(([name, slot]) => (mayFill(reader, path, name, slot) ? asValue(reader, path, name, slot) : [])),
  ];
}

function asWord(reader: Reader, path: Path): Path[] {
  const { heard, action, grammar } = reader;
  const { sentence, corrected } = heard;
  const { at, debt } = path;
  const { key: typed = '', quoted } = sentence.words[at] ?? {};
  const next = { ...path, at: at + 1 };
  const paths: Path[] = [];
  if (at < sentence.from || (at >= sentence.to && (!debt || debt.words.length > 0 || closesText(sentence, at))))
    paths.push({ ...next, cost: path.cost + COST.politeness, debt: debt?.words.length === 0 ? undefined : debt });
  if (typed === '' || IDLE.has(typed)) return debt?.words.length === 0 ? paths : [...paths, next];

  const slipped = corrected[at] !== typed;
  const key = grammar.fold(corrected[at] ?? '');
  const reads = action.effect === 'read';
  const following = sentence.words[at + 1]?.key;
  // A list says how many there are, and "a new issue" is "an issue".
  const counts = reads && ((key === 'how' && following === 'many') || (key === 'many' && path.last === 'how'));
  const isNew = key === 'new' && !reads && (path.last === 'create' || path.last === '^');
  const isLight =
    LIGHT.has(key) || (key === 'one' && path.last.startsWith('{')) || (!action.literal && PREPOSITIONS.has(key) && key !== 'but');
  const isFiller = ARTICLES.has(key) || counts || isNew || (reads && isLight);
  const isOwn = grammar.vocabulary.has(key) && !(slipped && action.literal && !reads);
  const goesOn = debt !== undefined && grammar.pairs.has(pairOf(path.last, key));
  const pays = goesOn || !isOwing(path);
  if (!quoted && (isFiller || isOwn) && pays && !startsText(reader, path, key)) {
    paths.push({
      ...next,
      cost: path.cost + (slipped ? COST.slip : 0) + (!isSmall(key) && heard.timesAt(at).length > 0 ? COST.outOfPlace : 0),
      slipped: path.slipped || slipped,
      evidence: [...path.evidence, key],
      last: ARTICLES.has(key) || key === 'me' ? path.last : key,
      debt: debt && goesOn ? { ...debt, words: [...debt.words, key] } : debt,
    });
  } else if (path.unused.length < MOST_UNUSED && debt?.words.length !== 0 && path.texts.at(-1)?.to !== at) {
    paths.push({ ...next, cost: path.cost + COST.unused, unused: [...path.unused, { from: at, to: at + 1 }], last: '?' });
  }
  return paths;
}

/** No action repeats, so "every Monday" is set aside whole. */
function asRepeat({ heard }: Reader, path: Path): Path[] {
  const { at, debt } = path;
  return heard.timesAt(at).flatMap(({ parts, words }) => {
    const unused = [...path.unused, { from: at, to: at + words }];
    return parts.repeats
      ? {
          ...path,
          at: at + words,
          cost: path.cost + COST.unused + COST.choice,
          unused,
          last: '?',
          debt: debt?.words.length ? debt : undefined,
        }
      : [];
  });
}

/** Whether this is the first word of an order's text, as "About" is in "titled About us". */
function startsText({ action, grammar }: Reader, { last, values }: Path, key: string): boolean {
  if (
    action.effect === 'read' ||
    key === 'new' ||
    ARTICLES.has(key) ||
    last === '^' ||
    last.startsWith('{') ||
    grammar.pairs.has(pairOf(last, key))
  )
    return false;
  const opens = ([name, { type }]: [string, Slot]): boolean =>
    (type === 'text' || type === 'message') &&
    values[name] === undefined &&
    grammar.neighbours.get(name)?.before.has(last) === true;
  return (last === 'about' || !PREPOSITIONS.has(last)) && Object.entries(action.slots).some(opens);
}

/** Little is taken off the end of a title: "again" or "for me" may well be part of it. */
function closesText(sentence: Sentence, at: number): boolean {
  const key = sentence.words[at]?.key ?? '';
  return key === 'please' || (key.startsWith('thank') && /[,.!?]$/.test(typedOf(sentence, at - 1, at)));
}

function asChoice({ heard, grammar }: Reader, path: Path): Path[] {
  const { at, debt } = path;
  return (grammar.choices.get(heard.corrected[at] ?? '') ?? []).flatMap(({ slot, value, keys }) => {
    const fits = keys.every((key, offset) => heard.corrected[at + offset] === key) && (path.values[slot] ?? value) === value;
    if (!fits || (debt && !grammar.neighbours.get(debt.slot)?.next.has(slot))) return [];
    const slipped = keys.some((key, offset) => heard.sentence.words[at + offset]?.key !== key);
    return {
      ...path,
      at: at + keys.length,
      cost: path.cost + COST.choice * keys.length + (slipped ? COST.slip : 0),
      slipped: path.slipped || slipped,
      values: { ...path.values, [slot]: value },
      evidence: [...path.evidence, ...keys.map(grammar.fold)],
      last: keys.findLast((key) => !ARTICLES.has(key) && key !== 'me') ?? path.last,
      debt: undefined,
    };
  });
}

function asAppOrAccount({ heard, action, grammar }: Reader, path: Path, apps: readonly ActionApp[]): Path[] {
  const { at, debt } = path;
  const keys = heard.corrected;
  // "on my Gitea".
  const afterLead = PREPOSITIONS.has(keys[at] ?? '') ? at + 1 + Number(ARTICLES.has(keys[at + 1] ?? '')) : at;
  // "Broken on Gitea" is a title.
  const named = debt?.words.length === 0 ? [] : heard.namesAt(afterLead, apps);
  const names = named.map(({ to, app }): Path => {
    const said = keys.slice(at, to).map(grammar.fold);
    const own = said.filter((key) => grammar.vocabulary.has(key));
    const evidence = action.effect === 'read' || path.evidence.length > 0 ? [...path.evidence, ...own] : path.evidence;
    const isLast = grammar.vocabulary.has(said.at(-1) ?? '');
    const owed = debt && { ...debt, words: [...debt.words, ...own] };
    return {
      ...path,
      at: to,
      cost: path.cost + (app ? COST.choice : 0),
      app: app ?? path.app,
      evidence,
      last: isLast ? (said.at(-1) ?? '') : path.last,
      debt: owed,
    };
  });
  const accounts = heard.accountsAt(at, apps).flatMap(({ to, part, known, certain, app }): Path[] => {
    // "as ada" is part of a title before it is an account.
    const isText = debt?.words.length === 0 || (path.texts.at(-1)?.to === at && !certain);
    if (path.accountPart || (isText && !(known && certain))) return [];
    const cost = path.cost + (known || !part ? 0 : COST.unknownAccount);
    return [{ ...path, at: to, cost, app: app ?? path.app, accountPart: part || undefined, debt: isText ? undefined : debt }];
  });
  return [...names, ...accounts];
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
  const { debt, times, at, last } = path;
  if (slot.afterTime && Object.keys(times).length === 0) return false;
  if (!debt || (!isOwing(path) && last !== debt.words.at(-1))) return true;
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
      return asTime(reader, path, name, inPlace);
    case 'item':
      return heard.pointersAt(at).flatMap(({ to, pointer }) => {
        const items = heard.itemsFor(pointer).filter(({ kind, data }) => (slot.of ? kind === slot.of : data?.details));
        // "issue 2" is that issue, wherever it stands in the list.
        const isOwnNumber = typeof pointer === 'number' && to === at + 1 && takesNumber(reader, path);
        if (items.length === 0 || (isOwnNumber && /^\d/.test(heard.corrected[at] ?? ''))) return [];
        return { ...filled(to, items[0], COST.item), among: items.length > 1 ? { slot: name, items } : undefined };
      });
    default:
      return heard
        .valuesAt(
          slot,
          at,
          (key, position) =>
            grammar.vocabulary.has(grammar.fold(key)) ||
            grammar.choices.has(key) ||
            PREPOSITIONS.has(heard.corrected[position] ?? ''),
        )
        .flatMap(({ to, value }) => {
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

function takesNumber({ action, grammar }: Reader, { last }: Path): boolean {
  return Object.entries(action.slots).some(
    ([name, { type }]) => type === 'number' && grammar.neighbours.get(name)?.before.has(last),
  );
}

/** The pieces of one time add up, wherever they stand: "lunch at 1pm ... tomorrow". */
function asTime({ heard, action, grammar }: Reader, path: Path, name: string, inPlace: boolean): Path[] {
  const { at } = path;
  const goesOn = path.last === `{${name}}`;
  const hasRival = Object.values(action.slots).filter(isTime).length > 1;
  if (hasRival && !inPlace && !goesOn) return [];
  return heard.timesAt(at).flatMap(({ parts, words, faint }) => {
    const all = merged(path.times[name] ?? {}, parts);
    if (action.slots[name]?.past && parts.fromNow && parts.fromNow.at >= 0) return [];
    if (!all || all.repeats || (faint && !goesOn && !heard.isTime(at + 1) && path.evidence.at(-1) !== 'my')) return [];
    const said = trimEnd(typedOf(heard.sentence, at, at + words), '.,;:!?');
    const earlier = (path.values[name] as SaidTime | undefined)?.text;
    return {
      ...path,
      at: at + words,
      values: { ...path.values, [name]: { text: earlier ? `${earlier} ${said}` : said } },
      times: { ...path.times, [name]: all },
      incidental: [...path.incidental, ...keysOf(said).map(grammar.fold)],
      last: `{${name}}`,
      // Words between a title and a time must still lead somewhere.
      debt: path.debt?.words.length ? path.debt : undefined,
    };
  });
}
