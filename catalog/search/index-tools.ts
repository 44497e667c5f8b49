import { distance } from 'fastest-levenshtein';
import type { Contents } from '../documents/compiled.ts';
import type { Operation, Posting, Postings, Toolset } from '../operation.ts';
import { inputWords } from '../requests/input-schema.ts';
import {
  INITIALS,
  initialOf,
  isPlainVerb,
  spelledOut,
  THE_CALLER,
  termsOf,
  type Verb,
  verbOf,
  verbsIn,
  wordsOf,
  wordsUnder,
} from './words.ts';

export interface Entry {
  operation: Operation;
  verb: Verb;
  /** What it is about, by its name and by its summary. */
  subjects: string[][];
  /** The thing that it acts on: the last word of its path, or of its name. */
  object?: string;
  /** It is about whoever is signed in. */
  aboutCaller: boolean;
}

type Searched = Pick<Operation, 'name' | 'summary' | 'path' | 'tags' | 'description' | 'inputs'>;

export interface Index {
  operations: readonly Operation[];
  /** Made on first use: a search looks closely at few operations. */
  entryOf(operation: Operation): Entry;
  /** Those of all terms that begin as this one does. They are gathered on first use, since a search needs few of the letters. */
  postingsBeside(term: string): Map<string, Posting>;
  /** The share of the operations that have the term in their name: what the service as a whole is about. */
  themeOf(term: string): number;
}

const indexes = new WeakMap<Toolset, Index>();

/** Built when a toolset is first searched, and kept as long as the toolset is. */
export function indexOf(toolset: Toolset): Index {
  const index = indexes.get(toolset) ?? build(toolset);
  indexes.set(toolset, index);
  return index;
}

function remembered<Key, T>(make: (key: Key) => T, made = new Map<Key, T>()): (key: Key) => T {
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as T);
}

const titleOf = (text: string): string => wordsOf(text).join(' ');
const fixedPartOf = (path = ''): string => path.replace(/\{[^}]*\}|#.*/g, '');

/** How much a word counts in each of `textsOf`. A term counts where an operation has it first. */
const PROMINENCES = [1, 0.85, 0.6, 0.35, 0.3];
const END_OF_TEXT = '\0';

function textsOf({ name, summary, path, tags = [], description = '', inputs = '' }: Searched): string[] {
  const texts = [name, summary, `${fixedPartOf(path)} ${tags.join(' ')}`, description.slice(0, 250), inputs];
  return texts.map((text) => text.replaceAll(END_OF_TEXT, ' '));
}

/** Gives the postings of the terms with one initial. */
function postingsOf(operations: readonly Searched[]): (initial: string) => Map<string, Posting> {
  const stemsOf = remembered(termsOf);
  const texts = spelledOut(operations.flatMap(textsOf).join(END_OF_TEXT));
  return (initial) => {
    const postings = new Map<string, Posting>();
    const postingOf = remembered((_term: string): Posting => ({ positions: [], prominences: [] }), postings);
    const postingsOfWord = remembered((word: string) =>
      stemsOf(word)
        .filter((term) => initialOf(term) === initial)
        .map(postingOf),
    );
    let text = 0;
    for (const word of texts.match(new RegExp(`${END_OF_TEXT}|${wordsUnder(initial)}`, 'g')) ?? []) {
      if (word === END_OF_TEXT) text++;
      else for (const posting of postingsOfWord(word)) post(posting, text);
    }
    return postings;
  };
}

/** The whole index of a document, to be cached with it. */
export function indexDocument({ operations, definitions }: Contents): Postings {
  const filedUnder = postingsOf(operations.map((operation) => ({ ...operation, inputs: inputWords(operation, definitions) })));
  return new Map(INITIALS.map((initial) => [initial, filedUnder(initial)]));
}

function build({ operations, indexed }: Toolset): Index {
  const stemsOf = remembered(termsOf);
  const subjectOf = (title: string): string[] => {
    const terms = new Set<string>();
    for (const word of title.replace(THE_CALLER, '').split(' ')) {
      if (word && word !== 'id' && !isPlainVerb(word)) for (const term of stemsOf(word)) terms.add(term);
    }
    return [...terms];
  };

  const ownPostings = postingsOf(operations.slice(0, indexed?.first));
  const filedUnder = remembered((initial: string): Map<string, Posting> => {
    const postings = ownPostings(initial);
    for (const [term, { positions, prominences }] of indexed?.postings.get(initial) ?? []) {
      const posting = postings.get(term) ?? { positions: [], prominences: [] };
      positions.forEach((inDocument, at) => {
        const position = indexed?.positions[inDocument];
        if (position === undefined) return;
        posting.positions.push(position);
        posting.prominences.push(prominences[at] ?? 0);
      });
      if (posting.positions.length > 0) postings.set(term, posting);
    }
    return postings;
  });
  const postingsBeside = (term: string): Map<string, Posting> => filedUnder(initialOf(term));

  const themes = remembered((term: string): number => {
    const { positions = [], prominences = [] } = postingsBeside(term).get(term) ?? {};
    const named = positions.filter((_, at) => prominences[at] === 1).map((position) => operations[position]?.name ?? '');
    return named.filter((name) => subjectOf(titleOf(name)).includes(term)).length / operations.length;
  });

  const entryOf = remembered((operation: Operation): Entry => {
    const { name, summary } = operation;
    const [path, titles] = [fixedPartOf(operation.path), [name, summary].map(titleOf)];
    const noun = wordsOf(/[a-z]{3}/i.test(path) ? path : name).findLast((word) => !verbsIn(word) && stemsOf(word).length > 0);
    return {
      operation,
      verb: verbOf(operation),
      subjects: titles.map(subjectOf),
      object: noun && stemsOf(noun).at(-1),
      aboutCaller: titles.some((title) => title.search(THE_CALLER) >= 0),
    };
  });
  return { operations, entryOf, postingsBeside, themeOf: (term) => (postingsBeside(term).has(term) ? themes(term) : 0) };
}

function post({ positions, prominences }: Posting, text: number): void {
  const position = Math.floor(text / PROMINENCES.length);
  if (positions.at(-1) === position) return;
  positions.push(position);
  prominences.push(PROMINENCES[text % PROMINENCES.length] ?? 0);
}

/** For a term that no operation has: those that it begins, or is a slip of the finger away from. */
export function termsNear(term: string, index: Index): string[] {
  if (term.length < 4) return [];
  const letters = (word: string): string => [...word].sort().join('');
  const slip = (other: string): boolean => {
    const edits = distance(term, other);
    return edits === 1 || (edits === 2 && letters(term) === letters(other));
  };
  const near = (other: string): boolean =>
    other[0] === term[0] && (other.startsWith(term) || (other.length > 4 && (term.startsWith(other) || slip(other))));
  return [...index.postingsBeside(term).keys()].filter(near).slice(0, 5);
}
