import type { Catalog } from '../../../../catalog/catalog.ts';
import { isObject } from '../../../../catalog/json.ts';

/**
 * Whose data a model has seen, each with the words that it returned. A source is a service, or `UNKNOWN`.
 * Pairs, since a service's name could be any key.
 */
export type Sources = [source: string, words: string[]][];

/** Other members, account labels, and answers whose making nobody recorded. */
export const UNKNOWN = '';

/** A call needs a few page sizes and dates, and a long run of numbers can spell anything. */
const MOST_FIGURES = 8;
const FIGURE = /\b\d{4}[-/]\d\d[-/]\d\d(?:T\d\d:\d\d(?::\d\d(?:\.0{1,3})?)?(?:Z|[+-]\d\d:\d\d)?)?\b|\b\d{1,3}[dhmy]?\b/g;
/** Signs outside ASCII count one by one: emoji and invisible characters can carry text too. */
const WORD = /[\p{L}\p{N}\p{M}]+|[^\s -~‘’“”–—…]/gu;

/** A provider's apps count as one service, but only on the catalog's word. */
export function sourceOf(catalog: Catalog, app: string): string {
  const provider = catalog.get(app)?.spec.oauth?.provider;
  return provider ? `provider ${provider}` : app;
}

/** Every key and value in some JSON, as text. */
export function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => [key, ...textsIn(inner)]);
  return value === null || value === undefined || typeof value === 'boolean' ? [] : [String(value)];
}

export function wordsIn(value: unknown): string[] {
  return textsIn(value).flatMap((text) => text.toLowerCase().match(WORD) ?? []);
}

export function merged(...all: Sources[]): Sources {
  const words = new Map<string, string[]>();
  for (const [source, more] of all.flat()) words.set(source, [...new Set([...(words.get(source) ?? []), ...more])]);
  return [...words];
}

interface Outgoing {
  /** The source that the call goes to. */
  to: string;
  effect: 'read' | 'write';
  params: unknown;
  /** JSON that holds nothing of any source's: what the owner wrote, and the tool's own description. */
  harmless: unknown;
}

/**
 * Whether a call could take something that the model has read to where the owner did not send it. Looking for the data itself
 * would miss it reworded or encoded, so every word must be accounted for instead. A read may give a service its own words back;
 * a write may not, since it can mail them to anybody.
 */
export function mayCarry(seen: Sources, { to, effect, params, harmless }: Outgoing): boolean {
  const own = seen.filter(([source]) => effect === 'read' && source === to);
  if (seen.length === own.length) return false;
  const known = new Set([...wordsIn(harmless), ...own.flatMap(([, words]) => words)]);
  let figures = 0;
  const rest = textsIn(params).map((text) =>
    text.replace(FIGURE, () => {
      figures++;
      return ' ';
    }),
  );
  return figures > MOST_FIGURES || wordsIn(rest).some((word) => !known.has(word));
}
