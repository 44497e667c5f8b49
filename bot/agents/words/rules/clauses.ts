import { readTime, type TimeParts } from '../../../../actions/time/pieces.ts';
import { Spans } from '../reader/spans.ts';
import { type Sentence, trimEnd, typedOf } from '../reader/words.ts';

/** Words of a sentence that say a time. `to` is exclusive. */
export interface Clause {
  from: number;
  to: number;
  text: string;
  parts: TimeParts;
}

const LONGEST = 20;
/** In a long message, a time is looked for only so near to its ends. */
const EDGE = 30;

export const saidIn = (sentence: Sentence, from: number, to: number): string =>
  trimEnd(typedOf(sentence, from, to).trim(), '.,;:!? ');

/** The keys, with a space between, for a pattern to read. */
export const keysIn = ({ words }: Sentence, from: number, to: number): string =>
  words
    .slice(from, Math.min(to, from + 2 * EDGE))
    .map(({ key }) => key || '_')
    .join(' ');

/** Each as long as it can be. "Tomorrow's" belongs to its noun. */
export function clausesIn(sentence: Sentence, from: number, to: number): Clause[] {
  const spans = new Spans(sentence);
  const clauses: Clause[] = [];
  for (let at = from; at < to; at++) {
    if ((at > from + EDGE && at < to - EDGE) || !spans.isTime(at)) continue;
    for (let end = Math.min(to, at + LONGEST); end > at; end--) {
      const text = saidIn(sentence, at, end);
      const parts = /['’]s\b/.test(text) ? undefined : readTime(text);
      if (!parts) continue;
      clauses.push({ from: at, to: end, text, parts });
      at = end - 1;
      break;
    }
  }
  return clauses;
}

/** Whether it can say when to do something, as "on Friday" can and "for Friday" and "since 9" cannot. */
export function saysWhen({ text, parts: { length, days, clock, fromNow, repeats } }: Clause): boolean {
  if (repeats?.minutes && clock?.until) return true;
  if (length || /^(?:for|from|of|to|by|between|during|over|within)\b/i.test(text)) return false;
  if (fromNow) return fromNow.at > 0 && fromNow.until === undefined;
  return repeats !== undefined || !(days?.bound ?? days?.last ?? clock?.bound ?? clock?.until);
}

export const hasHour = ({ parts }: Clause): boolean =>
  Boolean(parts.clock ?? parts.fromNow ?? parts.part ?? parts.repeats?.minutes);
