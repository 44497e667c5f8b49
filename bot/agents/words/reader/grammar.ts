import type { Action, Phrasing } from '../../../../actions/action.ts';
import { isTime } from '../../../../actions/slots.ts';
import { SLOT, wordingsOf } from '../../../../catalog/spec/recipe.ts';
import { ARTICLES, ASKING_VERBS, CONTRACTING, IDLE, INTRODUCERS, isSmall, LIGHT, PREPOSITIONS, singular } from './lexicon.ts';
import { keyOf, keysOf, trimEnd } from './words.ts';

/** As much of an action as it takes to recognise it. */
export type Recognisable = Phrasing & Pick<Action, 'slots' | 'effect'>;

/** What one example cannot do without. */
export interface Signature {
  words: string[];
  /** All of these must be given. */
  slots: string[];
  /** The verb that a write starts with. */
  head?: string;
  vague: boolean;
}

/** How a slot stands among its neighbours, in any example. */
interface Neighbours {
  /** The word or `{slot}` before it, `^` at the start, and with " a" where an article came between. */
  before: Set<string>;
  /** For each of those, the words of the examples in which it stands there. */
  company: Map<string, Set<string[]>>;
  next: Set<string>;
}

/** What an action's examples teach. */
export interface Grammar {
  /** A question may use the plural for the singular. An order may not. */
  fold(key: string): string;
  vocabulary: Set<string>;
  /** Words of examples that need all their words. They mean nothing in other company, as "day" in "my day". */
  bound: Set<string>;
  /** The words and slots that follow one another, as `pairOf` writes them. */
  pairs: Set<string>;
  signatures: Signature[];
  neighbours: Map<string, Neighbours>;
  /** Slots inside one word, as in `{owner}/{repo}`: text and slot names in turn. */
  compounds: string[][];
  /** The phrases of each choice, under their first word. */
  choices: Map<string, { slot: string; value: string; keys: string[] }[]>;
}

type Element = { key: string } | { slots: string[]; parts?: string[] };

const CONTRACTED = new RegExp(`\\b(${[...CONTRACTING].join('|')}) is\\b`, 'gi');

const learnt = new WeakMap<object, Grammar>();

export function grammarOf(action: Recognisable): Grammar {
  const grammar = learnt.get(action.examples) ?? learn(action);
  learnt.set(action.examples, grammar);
  return grammar;
}

function learn(action: Recognisable): Grammar {
  const fold = action.effect === 'read' ? singular : String;
  const grammar: Grammar = {
    fold,
    vocabulary: new Set(keysOf(action.also ?? '').map(fold)),
    bound: new Set(),
    pairs: new Set(),
    signatures: [],
    neighbours: new Map(
      Object.keys(action.slots).map((slot) => [slot, { before: new Set(), company: new Map(), next: new Set() }]),
    ),
    compounds: [],
    choices: new Map(),
  };
  for (const [slot, { choices = {} }] of Object.entries(action.slots)) {
    for (const [value, phrases] of Object.entries(choices)) {
      for (const keys of phrases.split(',').map(keysOf))
        grammar.choices.set(keys[0] ?? '', [...(grammar.choices.get(keys[0] ?? '') ?? []), { slot, value, keys }]);
    }
  }
  const free = new Set(grammar.vocabulary);
  const signatures = new Map<string, Signature>();
  const compounds = new Map<string, string[]>();
  // Thousands of signatures are made of the same few lists, so each is held once.
  const lists = new Map<string, string[]>();
  const kept = (list: string[]): string[] => {
    const name = list.join(' ');
    // A copy through JSON has no spare room, and shares its short strings.
    if (!lists.has(name)) lists.set(name, JSON.parse(JSON.stringify(list)));
    return lists.get(name) as string[];
  };
  for (const [examples, vague] of [[action.examples, false] as const, [action.vague ?? [], true] as const]) {
    for (const example of examples) {
      const isWhole = !action.literal && example.startsWith('=');
      for (const wording of wordingsOf(example.slice(Number(isWhole)))) {
        const elements = elementsOf(action.effect === 'read' ? wording.replace(CONTRACTED, '$1') : wording, fold);
        for (const element of elements) {
          if ('key' in element) grammar.vocabulary.add(element.key);
          else if (element.parts) compounds.set(element.parts.join(' '), element.parts);
          if ('key' in element && !isWhole && !vague) free.add(element.key);
        }
        const own = signaturesOf(elements, action, isWhole);
        noteNeighbours(grammar, elements, action, kept(own[0]?.words ?? []));
        for (const signature of own) {
          const name = JSON.stringify(signature);
          if (!signatures.has(name))
            signatures.set(name, { words: kept(signature.words), slots: kept(signature.slots), head: signature.head, vague });
        }
      }
    }
  }
  const chosen = new Set([...grammar.choices.values()].flatMap((phrases) => phrases.flatMap(({ keys }) => keys.map(fold))));
  const bound = new Set([...grammar.vocabulary].filter((key) => !free.has(key) && !isSmall(key) && !chosen.has(key)));
  return { ...grammar, bound, signatures: [...signatures.values()], compounds: [...compounds.values()] };
}

function elementsOf(wording: string, fold: Grammar['fold']): Element[] {
  return wording.split(' ').flatMap((word): Element[] => {
    if (!word.includes('{')) return keyOf(word) ? [{ key: fold(keyOf(word)) }] : [];
    const parts = trimEnd(word, '.,;:!?"”\'')
      .replace(/^["“']/, '')
      .split(SLOT);
    const isPlain = parts.length === 3 && !parts[0] && !parts[2];
    return [{ slots: parts.filter((_, at) => at % 2 === 1), parts: isPlain ? undefined : parts }];
  });
}

export const pairOf = (last: string, key: string): string => `${last} ${ARTICLES.has(key) ? 'a' : key}`;

function noteNeighbours({ neighbours, pairs }: Grammar, elements: Element[], { effect }: Recognisable, words: string[]): void {
  let [last, article] = ['^', false];
  let open: Neighbours | undefined;
  for (const element of elements) {
    if ('key' in element) {
      pairs.add(pairOf(last, element.key));
      article = ARTICLES.has(element.key);
      if (!article && !IDLE.has(element.key) && element.key !== 'me') last = element.key;
      continue;
    }
    for (const slot of element.slots) open?.next.add(slot);
    const own = element.parts ? undefined : neighbours.get(element.slots[0] ?? '');
    // One way of asking to see something is as good as another.
    const company = (own?.company.get(last) ?? new Set<string[]>()).add(words);
    for (const word of effect === 'read' && ASKING_VERBS.has(last) ? ASKING_VERBS : [last]) {
      own?.before.add(word);
      own?.company.set(word, company);
      if (article) own?.before.add(`${word} a`);
    }
    [open, last, article] = [own, `{${element.slots.at(-1)}}`, false];
  }
}

function signaturesOf(elements: Element[], action: Recognisable, isWhole: boolean): Omit<Signature, 'vague'>[] {
  const slots = elements.flatMap((element) => ('slots' in element ? element.slots : []));
  const keys = elements.flatMap((element, at) => {
    if (!('key' in element) || IDLE.has(element.key) || (ARTICLES.has(element.key) && !(isWhole && element.key === 'my')))
      return [];
    const next = elements.slice(at + 1).find((later) => !('key' in later && ARTICLES.has(later.key)));
    const introduces = INTRODUCERS.has(element.key) && next && 'slots' in next;
    // In a spec's own phrase, "on" may be all that tells "turn it on" from "turn it off".
    return !isWhole && (introduces || (!action.literal && PREPOSITIONS.has(element.key))) ? [] : element.key;
  });
  const telling = keys.filter((key) => !LIGHT.has(key));
  const reads = action.effect === 'read';
  const keepsLight = isWhole || !reads || (telling.length === 0 && (action.literal || slots.length === 0));
  const words = keepsLight ? keys : telling;
  const [first] = elements;
  const head = !reads && first && 'key' in first ? words[0] : undefined;
  if (!action.literal) return [{ words, slots, head }];

  // Enough must be left to tell what is meant: "create an issue" is a request, and "create" is not.
  const typed = slots.filter((name) => {
    const slot = action.slots[name];
    return slot && (isTime(slot) || slot.distinct || slot.type === 'number' || slot.type === 'email');
  });
  const count = keys.filter((key) => key !== 'what').length;
  const needs = count >= 2 ? [[]] : [slots, ...(count === 1 ? typed.map((slot) => [slot]) : [])];
  // "New folder titled Trips". Without a title, "new meeting link" might as well be a question.
  const isTitled = head === 'create' && elements.some((element) => 'key' in element && element.key === 'titled');
  const heading = isTitled ? [{ words: words.with(0, 'new'), slots: slots.slice(-1), head: 'new' }] : [];
  return [...needs.map((needed) => ({ words, slots: needed, head })), ...heading];
}
