import { operationIn } from '../names.ts';
import type { Operation, Toolset } from '../operation.ts';
import { type Entry, type Index, indexOf, termsNear } from './index-tools.ts';
import { askedVerbs, isPlainVerb, MYSELF, synonymsOf, termsOf, type Verb, verbsIn, wordsOf } from './words.ts';

// An operation is ranked by how much of the query it covers, how little else it is about, and whether it does what the verb asks.
// Counting words misses the last two: "create refund" is `post_refunds`, and not a longer operation that says "refund" more often.

export interface SearchedSet {
  connection: string;
  label: string;
  toolset: Toolset;
}

export interface Found {
  connection: string;
  operation: Operation;
}

interface Wanted {
  /** The term and its synonyms, each with how well it stands for the word. */
  forms: [term: string, fit: number][];
  weight: number;
}

interface Query {
  wanted: Wanted[];
  /** Every form of every wanted word. */
  terms: Set<string>;
  /** Likeliest first. */
  verbs: Verb[];
  /** The connections that it names. */
  named: Set<string>;
  aboutMyself: boolean;
}

const SYNONYM = 0.85;
const NEAR = 0.7;
const MOST_WORDS = 30;

/** The tools that best fit the words, best first, across all the sets. With no word but a connection's name, its plainest tools. */
export function searchTools(sets: readonly SearchedSet[], words: string, limit: number): Found[] {
  const query = queryOf(words, sets);
  const best: (Found & { score: number })[] = [];
  const onlyNames = query.wanted.length === 0 && query.named.size > 0;
  for (const { connection, toolset } of sets) {
    if (onlyNames && !query.named.has(connection)) continue;
    const index = indexOf(toolset);
    const theme = Math.max(0, ...Array.from(query.terms, index.themeOf));
    const service = (query.named.size > 0 && !query.named.has(connection) ? 0.4 : 1) * (1 + Math.min(theme, 0.25));
    const covered = coverage(index, query);
    const byName = toolset.get(operationIn(connection, words.trim()) ?? words.trim());
    index.operations.forEach((operation, position) => {
      const most = operation === byName && words.includes('_') ? Infinity : (covered[position] ?? 0) * service;
      const toBeat = best[limit - 1]?.score ?? 0;
      if (most <= toBeat) return;
      const entry = index.entryOf(operation);
      const score = most * focus(entry, query) * verbFit(entry, query.verbs);
      if (score <= toBeat) return;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { connection, operation, score });
      best.splice(limit);
    });
  }
  return best.map(({ connection, operation }) => ({ connection, operation }));
}

function queryOf(text: string, sets: readonly SearchedSet[]): Query {
  const said = ` ${wordsOf(text.slice(0, 1000)).slice(0, MOST_WORDS).join(' ')} `;
  const names = sets.flatMap(({ connection, label }) => {
    const spellings = [wordsOf(connection), wordsOf(label)].flatMap((parts) => [parts.join(' '), parts.join('')]);
    return spellings.filter((name) => name && said.includes(` ${name} `)).map((name) => ({ connection, name }));
  });
  const words = wordsOf(names.reduce((rest, { name }) => rest.replace(` ${name} `, ' '), said));

  const indexes = sets.map(({ toolset }) => indexOf(toolset));
  const total = indexes.reduce((sum, { operations }) => sum + operations.length, 0);
  const uses = (term: string): number =>
    indexes.reduce((sum, index) => sum + (index.postingsBeside(term).get(term)?.positions.length ?? 0), 0);
  const verb = words.find(verbsIn) ?? '';
  const wanted = Array.from(
    new Set(words.filter((word) => word !== verb || !isPlainVerb(word)).flatMap(termsOf)),
    (term): Wanted => {
      const forms: Wanted['forms'] = [[term, 1], ...synonymsOf(term).map((other): [string, number] => [other, SYNONYM])];
      if (forms.every(([form]) => uses(form) === 0)) {
        for (const near of new Set(indexes.flatMap((index) => termsNear(term, index)))) forms.push([near, NEAR]);
      }
      const count = Math.max(...forms.map(([form]) => uses(form)));
      const rarity = count === 0 ? 0 : Math.sqrt(Math.log(1 + total / count));
      return { forms, weight: termsOf(verb).includes(term) ? rarity / 2 : rarity };
    },
  );
  return {
    wanted,
    terms: new Set(wanted.flatMap(({ forms }) => forms.map(([term]) => term))),
    verbs: askedVerbs(words),
    named: new Set(names.map(({ connection }) => connection)),
    aboutMyself: MYSELF.test(said),
  };
}

/** How much of the query each operation covers. */
function coverage({ postingsBeside, operations }: Index, { wanted }: Query): Float64Array {
  const covered = new Float64Array(operations.length).fill(wanted.length === 0 ? 1 : 0);
  for (const { forms, weight } of wanted) {
    const matches = new Float64Array(operations.length);
    for (const [term, fit] of forms) {
      const { positions = [], prominences = [] } = postingsBeside(term).get(term) ?? {};
      positions.forEach((position, at) => {
        const [before, match] = [matches[position] ?? 0, (prominences[at] ?? 0) * fit];
        if (match <= before) return;
        covered[position] = (covered[position] ?? 0) + (match - before) * weight;
        matches[position] = match;
      });
    }
  }
  return covered;
}

/** At most 1, for an operation that is about nothing but what was asked. */
function focus({ subjects, object, aboutCaller, operation }: Entry, { terms, aboutMyself }: Query): number {
  const extra = Math.min(...subjects.map((subject) => subject.filter((term) => !terms.has(term)).length));
  const onObject = terms.size === 0 || terms.has(object ?? '') ? 1 : 0.85;
  return (0.5 + 0.5 / (1 + extra / 2)) * onObject * (aboutCaller === aboutMyself ? 1 : 0.9) * (operation.deprecated ? 0.8 : 1);
}

function verbFit({ verb, operation }: Entry, verbs: Verb[]): number {
  if (verbs.length === 0) return operation.effect === 'read' ? 1 : 0.95;
  if (verbs.includes(verb)) return verb === verbs[0] ? 1 : 0.85;
  const reading = verbs.some((wanted) => wanted === 'list' || wanted === 'get' || wanted === 'search');
  return reading === (operation.effect === 'read') ? 0.65 : 0.45;
}
