import { paragraphs } from '../../../actions/layout.ts';
import type { Row } from '../../../actions/row.ts';
import { quietUntil } from '../../../connections/rules/quiet-hours.ts';
import type { Watched } from '../../../connections/rules/rule.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { News, Occasion } from './result.ts';

// What the rules that look again and again have seen, and how they tell of it.

/** A shorter outage of one account among several is not worth a message. */
const GAP_TOLD_AFTER = 30 * MINUTE;

export const watchedOf = ({ rule, now }: Occasion): Watched => rule.watched ?? { at: now, known: [], held: [] };

export function newsOf(heading: string, rows: readonly Pick<Row, 'item' | 'line'>[], last?: string | false): News {
  const items = rows.map(({ item }) => item);
  return {
    markdown: paragraphs(heading, rows.map(({ line }, at) => `${at + 1}. ${line}`).join('\n'), last),
    memory: { choices: [], items, focus: items.length === 1 ? items[0] : undefined, private: true },
  };
}

/** `missing` says what this look could not read. The owner gets a `note` of it once, when it has lasted. */
export function gapNoted({ rule, now, workspace }: Occasion, missing = ''): Pick<Watched, 'gap'> & { note?: string } {
  if (!missing) return {};
  const gap = rule.watched?.gap ?? { since: now };
  if (gap.isTold || now - gap.since < GAP_TOLD_AFTER || quietUntil(workspace, now)) return { gap };
  return { gap: { ...gap, isTold: true }, note: paragraphs(missing, 'This rule goes on with the rest.') };
}

export function withNote(news: News | undefined, note: string | undefined): News | undefined {
  return note ? { ...news, markdown: paragraphs(news?.markdown, note), private: true } : news;
}
