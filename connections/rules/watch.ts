import type { Choice } from '../../actions/memory.ts';
import { type Means, performChoice } from '../../actions/perform-choice.ts';
import type { Row } from '../../actions/row.ts';
import type { Stop } from '../../actions/stop.ts';
import { DAY, MINUTE } from '../../core/clock.ts';
import { digest } from '../../core/ids.ts';
import type { Watched } from './rule.ts';

/** Each look goes back so far before the last, for a service whose clock or search index lags. */
const OVERLAP = 15 * MINUTE;
/** In one look. A longer one goes on at the next. */
const MOST_PAGES = 25;
const MOST_KNOWN = 5000;
/** How far back looks go while the service leaves each of them incomplete. */
const LONGEST_INCOMPLETE = DAY;

export const TOO_LONG = `That list has more than the ${MOST_PAGES} pages that I read at once, so I could not tell what is new in it. Please narrow it down.`;

export interface Look {
  kind: 'look';
  watched: Watched;
  /** What had not been listed before. */
  news: Row[];
  subject: string | undefined;
  private: boolean;
  /** What could not be read, in Markdown. */
  gap: string;
}

export const shortKey = (key: string): string => digest(key).slice(0, 12);

/** Reads the lists for what is new. If a page fails, nothing counts as seen, and the next look finds it all again. */
export async function lookForNews(
  choices: readonly Choice[],
  means: Means,
  before: Watched,
  now: number,
): Promise<Look | (Stop & { choice: number })> {
  const known = new Set(before.known);
  const watching = { since: before.at - OVERLAP, isKnown: (key: string): boolean => known.has(shortKey(key)) };
  const from = before.unfinished ?? { choice: 0, cursor: undefined, at: now };
  let { at } = from;
  const news: Row[] = [];
  const subjects = new Set<string>();
  const accounts = new Set(before.accounts);
  // An account that is read for the first time starts from what is there.
  const isFirstRead = ({ item }: Row): boolean => before.accounts?.includes(item.account ?? '') === false;
  let [{ choice, cursor }, isPrivate, gap] = [from, false, ''];
  for (let page = 0; choice < choices.length && page < MOST_PAGES; page++) {
    const ran = await performChoice({ ...(choices[choice] as Choice), cursor }, { ...means, watching }, page);
    if (ran.kind !== 'done') return { ...ran, choice };
    for (const row of ran.rows) {
      const key = shortKey(row.key);
      if (!known.delete(key) && !(ran.coverage && isFirstRead(row))) news.push(row);
      known.add(key);
    }
    if (ran.incomplete) at = Math.max(before.at, now - LONGEST_INCOMPLETE);
    for (const account of ran.coverage?.accounts ?? []) accounts.add(account);
    gap ||= ran.coverage?.gap ?? '';
    if (ran.subject) subjects.add(ran.subject);
    isPrivate ||= ran.private === true;
    cursor = ran.cursor;
    if (cursor === undefined) choice++;
  }
  const progress = choice < choices.length ? { unfinished: { choice, cursor, at } } : { at, unfinished: undefined };
  const watched = {
    ...before,
    ...progress,
    accounts: accounts.size > 0 ? [...accounts] : undefined,
    known: [...known].slice(-MOST_KNOWN),
  };
  return { kind: 'look', watched, news, subject: [...subjects].join(', and ') || undefined, private: isPrivate, gap };
}
