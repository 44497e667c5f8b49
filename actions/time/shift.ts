import { AMOUNT, numberIn, type Rule, rule, take } from './patterns.ts';
import { LENGTH, minutesIn, timeWord } from './pieces.ts';
import { clockText, isOneDay, type Span } from './span.ts';

/** "An hour later", "the day after". It means something only beside a time that was said before. */
export type Shift = { minutes: number } | { days: number };

const signOf = (way: string): number => (/earlier|before|previous/.test(way) ? -1 : 1);
const daysIn = (unit: string): number => (unit === 'week' ? 7 : 1);

const RULES: Rule<Shift>[] = [
  rule(`${LENGTH} (later|earlier)`, (amount, half, step, halfAfter, way) => ({
    minutes: minutesIn(amount, half, step, halfAfter) * signOf(way),
  })),
  rule(`(${AMOUNT}) (day|week)s? (later|earlier)`, (amount, unit, way) => ({
    days: numberIn(amount) * daysIn(unit) * signOf(way),
  })),
  rule('(?:on )?the (day|week) (after|before)(?: that)?', (unit, way) => ({ days: daysIn(unit) * signOf(way) })),
  rule('(?:on )?the (following|previous|next(?= day)) (day|week)', (way, unit) => ({ days: daysIn(unit) * signOf(way) })),
];

/** Nothing, unless the whole text is one. */
export function readShift(text: string): Shift | undefined {
  const words = text.trim().split(/\s+/, 9).map(timeWord);
  return take(RULES, `${words.join(' ')} `).find(({ rest }) => rest === '')?.value;
}

/** The span after the shift, in words that have one reading. Nothing where it has no sense, as "an hour later" than a whole day. */
export function shiftedText(span: Span, shift: Shift): string | undefined {
  const [start, end] = [span.start.plus(shift), span.end.plus(shift)];
  if (span.timed) {
    if (end.diff(start, 'hours').hours >= 24) return undefined;
    return `${start.toISODate()} ${span.point ? `at ${clockText(start)}` : `from ${clockText(start)} to ${clockText(end)}`}`;
  }
  if (!('days' in shift)) return undefined;
  if (isOneDay(span)) return `${start.toISODate()}`;
  const isWeekly = shift.days % 7 === 0 && end <= start.plus({ weeks: 1 });
  return isWeekly ? `from ${start.toISODate()} to ${end.minus(1).toISODate()}` : undefined;
}
