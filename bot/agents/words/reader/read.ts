import type { ActionApp } from '../../../../actions/calls.ts';
import { type Grammar, grammarOf, type Recognisable, type Signature } from './grammar.ts';
import type { Heard } from './heard.ts';
import { isSmall, PREPOSITIONS } from './lexicon.ts';
import { type Path, startOf } from './path.ts';
import { stepsFrom } from './steps.ts';

/** How many paths are followed on from each word. */
const BEAM = 16;
/** No request needs more words than this beside its values. */
const MOST_EVIDENCE = 25;
/** A time or an app's name may come before an order's verb. */
const LATEST_VERB = 10;

/** A path through the whole sentence, and the example that it is nearest to. */
export interface Reading extends Path {
  signature: Signature;
}

/** Every way to take the sentence for this action, cheapest first. It takes time linear in the sentence's length. */
export function readingsOf(heard: Heard, action: Recognisable, apps: readonly ActionApp[]): Reading[] {
  const grammar = grammarOf(action);
  const { from } = heard.sentence;
  const opening = heard.corrected.slice(from, from + LATEST_VERB);
  const possible = grammar.signatures.filter(
    ({ words, head }) => words.every((word) => heard.keys.has(word)) && (!head || opening.includes(head)),
  );
  if (possible.length === 0) return [];
  return pathsThrough(heard, action, apps).flatMap((path) => {
    const [signature] = possible
      .filter((each) => isMet(each, path, action, grammar))
      .sort((one, other) => Number(one.vague) - Number(other.vague) || other.words.length - one.words.length);
    return signature ? Object.assign(path, { signature }) : [];
  });
}

/** `last` is what the sentence is taken to follow. */
export function pathsThrough(heard: Heard, action: Recognisable, apps: readonly ActionApp[], last?: string): Path[] {
  const reader = { heard, action, grammar: grammarOf(action) };
  const { length } = heard.sentence.words;
  const reached = new Map<number, Path[]>([[0, [startOf(last)]]]);
  const cheapest = (at: number): Path[] => (reached.get(at) ?? []).sort((one, other) => one.cost - other.cost);
  for (let at = 0; at < length; at++) {
    if (!reached.has(at) || heard.isInner(at)) continue;
    for (const path of cheapest(at).slice(0, BEAM)) {
      if (path.evidence.length > MOST_EVIDENCE) continue;
      for (const next of stepsFrom(reader, path, apps)) reached.get(next.at)?.push(next) ?? reached.set(next.at, [next]);
    }
  }
  return cheapest(length).slice(0, 4 * BEAM);
}

function isMet({ words, slots, head }: Signature, path: Path, action: Recognisable, grammar: Grammar): boolean {
  const { evidence, incidental, values, debt, unused } = path;
  if (!slots.every((slot) => values[slot] !== undefined)) return false;
  if (head && evidence.find((key) => !PREPOSITIONS.has(key)) !== head) return false;
  if (evidence.some((key) => grammar.bound.has(key) && !words.includes(key))) return false;
  if (debt?.words.length) {
    const telling = debt.words.filter((key) => !isSmall(key) || (action.literal && words.includes(key)));
    if (telling.length === 0 || !telling.every((key) => words.includes(key))) return false;
  }
  // A sentence that is little more than unknown words is about something else.
  if (unused.length > 0 && (words.length === 0 || !words.some((word) => grammar.vocabulary.has(word) && !isSmall(word))))
    return false;
  const has = (word: string): boolean => evidence.includes(word) || incidental.includes(word);
  // "To" introduces a name in "who is coming to ...", and not in every question.
  const isInPlace = ([slot, entry]: [string, string]): boolean =>
    [...(grammar.neighbours.get(slot)?.company.get(entry) ?? [[]])].some((company) => company.every(has));
  if (!action.literal) return words.every(has) && (action.effect === 'write' || Object.entries(path.entries).every(isInPlace));
  let from = 0;
  return words.every((word) => {
    from = evidence.indexOf(word, from) + 1;
    return from > 0;
  });
}
