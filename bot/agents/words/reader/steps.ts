import type { ActionApp } from '../../../../actions/calls.ts';
import { isAfterMark, markedSlot, type Reader } from './free-text.ts';
import { pairOf } from './grammar.ts';
import { ARTICLES, CONTRACTING, IDLE, INTRODUCERS, isSmall, LIGHT, PREPOSITIONS } from './lexicon.ts';
import { COST, isOwing, type Path } from './path.ts';
import { valueSteps } from './value-steps.ts';
import { type Sentence, typedOf } from './words.ts';

const MOST_UNUSED = 4;

/** Every way to account for the next word: as evidence, as filler, as part of a value, or not at all. */
export function stepsFrom(reader: Reader, path: Path, apps: readonly ActionApp[]): Path[] {
  const anew = [...asRepeat(reader, path), ...asChoice(reader, path), ...valueSteps(reader, path)];
  for (const next of anew) next.skipped = [];
  return isAtText(reader, path) ? anew : [...asWord(reader, path), ...asAppOrAccount(reader, path, apps), ...anew];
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
  if (typed === '' || IDLE.has(typed))
    return debt?.words.length === 0 ? paths : [...paths, { ...next, skipped: typed ? [...path.skipped, typed] : path.skipped }];

  if (typed === 'is' && action.effect === 'read' && CONTRACTING.has(path.last)) return [next];

  const slipped = corrected[at] !== typed;
  const key = grammar.fold(corrected[at] ?? '');
  const reads = action.effect === 'read';
  const following = sentence.words[at + 1]?.key;
  // A list says how many there are, and "a new issue" is "an issue".
  const counts = reads && ((key === 'how' && following === 'many') || (key === 'many' && path.last === 'how'));
  // But right where a text may start, they are its first words.
  const opensText =
    path.last !== '^' && openTexts(reader, path).some((name) => grammar.neighbours.get(name)?.before.has(path.last));
  const isNew = key === 'new' && !reads && (path.last === 'create' || path.last === '^');
  const isLight = LIGHT.has(key) || (!action.literal && PREPOSITIONS.has(key) && key !== 'but');
  const isFiller = ARTICLES.has(key) || (counts && !opensText) || isNew || (reads && isLight);
  const isOwn = grammar.vocabulary.has(key) && !(slipped && action.literal && !reads);
  const goesOn = debt !== undefined && grammar.pairs.has(pairOf(path.last, key));
  const isPassed = ARTICLES.has(key) || key === 'me';
  const pays = goesOn || !isOwing(path);
  // "Next" narrows a request wherever it stands, so it is never mere evidence.
  const narrows = grammar.choices
    .get(corrected[at] ?? '')
    ?.some(({ keys, slot }) => keys.length === 1 && path.values[slot] === undefined);
  if (narrows && !isSmall(key) && !debt) return paths;
  if (!quoted && (isFiller || isOwn) && pays && !startsText(reader, path, key)) {
    paths.push({
      ...next,
      cost: path.cost + (slipped ? COST.slip : 0) + (!isSmall(key) && heard.timesAt(at).length > 0 ? COST.outOfPlace : 0),
      slipped: path.slipped || slipped,
      evidence: [...path.evidence, key],
      last: isPassed ? path.last : key,
      skipped: isPassed ? [...path.skipped, key] : [],
      debt: debt && goesOn ? { ...debt, words: [...debt.words, key] } : debt,
    });
  } else if (path.unused.length < MOST_UNUSED && debt?.words.length !== 0 && path.texts.at(-1)?.to !== at) {
    paths.push({ ...next, cost: path.cost + COST.unused, unused: [...path.unused, { from: at, to: at + 1 }], last: '?' });
  }
  return paths;
}

/** Where no slot takes it, "every Monday" is set aside whole. */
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

function openTexts({ action: { slots } }: Reader, { values }: Path): string[] {
  return Object.keys(slots).filter(
    (name) => (slots[name]?.type === 'text' || slots[name]?.type === 'message') && values[name] === undefined,
  );
}

/** Whatever follows "comment on issue 4:" is the text. */
function isAtText(reader: Reader, path: Path): boolean {
  const { sentence } = reader.heard;
  const follows = reader.action.effect === 'write' && path.last !== '^' && sentence.words[path.at]?.key !== '';
  return (
    follows &&
    /:$|^[–—-]$/.test(typedOf(sentence, path.at - 1, path.at)) &&
    openTexts(reader, path).some((name) => markedSlot(reader, path, name))
  );
}

/** Whether this is the first word of an order's text, as "About" is in "titled About us" and "Bug" after a colon. */
function startsText(reader: Reader, path: Path, key: string): boolean {
  const { heard, action, grammar } = reader;
  const { at, last } = path;
  if (action.effect === 'read' || last === '^') return false;
  const open = openTexts(reader, path);
  const isSubject =
    key === 'that' && /^(?:is|was|will|would|should|sounds|works|looks|seems)$/.test(heard.corrected[at + 1] ?? '');
  if (grammar.pairs.has(pairOf(last, key)) && !isSubject) return false;
  if (isAfterMark(reader, at)) return open.some((name) => markedSlot(reader, path, name));
  const introduces = last === 'about' || !PREPOSITIONS.has(last);
  return (
    introduces &&
    (INTRODUCERS.has(last) || last === 'that' || last.startsWith('{') || (key !== 'new' && !ARTICLES.has(key))) &&
    open.some((name) => grammar.neighbours.get(name)?.before.has(last))
  );
}

/** Little is taken off the end of a title: "again" or "for me" may well be part of it. */
function closesText(sentence: Sentence, at: number): boolean {
  const key = sentence.words[at]?.key ?? '';
  return key === 'please' || (key.startsWith('thank') && /[,.!?]$/.test(typedOf(sentence, at - 1, at)));
}

function asChoice({ heard, grammar }: Reader, path: Path): Path[] {
  const { at, debt } = path;
  // The "last" of "last Tuesday" is part of the time.
  if (!isSmall(heard.corrected[at] ?? '') && heard.timesAt(at).some(({ words }) => words > 1)) return [];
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
  const names = named.map(({ to, app, accountPart }): Path => {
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
      accountPart: path.accountPart ?? accountPart,
      evidence,
      last: isLast ? (said.at(-1) ?? '') : path.last,
      skipped: isLast ? [] : [...path.skipped, ...said],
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
