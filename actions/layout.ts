import { objectOf, stringifyJson } from '../catalog/json.ts';
import { escapeMarkdown } from '../core/text/markdown.ts';
import { clipped } from '../core/text/plain.ts';

/** One page of a service's list. With a `cursor`, there is more. */
export interface Page<T> {
  things: T[];
  cursor?: string;
}

export const MORE = 'There is more. Say “more” to see it.';

/** A link if the address is http or https, and otherwise the text alone. */
export function link(text: string, address: unknown): string {
  const url = typeof address === 'string' && URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') return escapeMarkdown(text);
  return `[${escapeMarkdown(text || url.href)}](${url.href.replace(/[\\()<>&`]/g, '\\$&')})`;
}

/** Somebody else's text, as a block quotation. */
export function quotation(text: string): string {
  const lines = text.split(/[\r\n]+/).map((line) => escapeMarkdown(line.trim()));
  return lines
    .filter(Boolean)
    .map((line) => `> ${line}`)
    .join('\n>\n');
}

/** A short piece of a service's text, for a line of a list. */
export function brief(text: string, most = 120): string {
  return escapeMarkdown(clipped(text.trim(), most));
}

/** What tells an entry of any service's list from the others: its id, or else all of it. */
export function keyOfEntry(entry: unknown): string {
  const { id, uuid, key, number } = objectOf(entry);
  return stringifyJson(id ?? uuid ?? key ?? number ?? entry);
}

type Maybe = string | false | 0 | null | undefined;

export const paragraphs = (...parts: Maybe[]): string => parts.filter(Boolean).join('\n\n');
export const dotted = (...parts: Maybe[]): string => parts.filter(Boolean).join(' · ');

/** The rows of a card, without those that have no value. */
export function rows(values: Record<string, Maybe>): { name: string; value: string }[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? [{ name, value }] : []));
}

/** A service may send a short page, or an empty one, and still have more. So many pages are followed for one list. */
const MOST_PAGES = 8;

/** Follows the cursor until there are `enough` things, or no more. */
export async function gather<T>(page: (cursor?: string) => Promise<Page<T>>, enough: number, from?: string): Promise<Page<T>> {
  const all: Page<T> = { things: [], cursor: from };
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const { things, cursor } = await page(all.cursor);
    all.things.push(...things);
    all.cursor = cursor || undefined;
    if (!cursor || all.things.length >= enough) break;
  }
  return all;
}
