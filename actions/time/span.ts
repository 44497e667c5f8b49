import { DateTime } from 'luxon';

/** Where and when the words were said. */
export interface Moment {
  sentAt: number;
  /** An IANA name. */
  timezone: string;
}

/** A stretch of time in the owner's zone. */
export interface Span {
  start: DateTime;
  /** Exclusive. */
  end: DateTime;
  /** False for whole days. */
  timed: boolean;
  /** Only its start was said. */
  point?: boolean;
}

/** Each option's `text` corrects what was said into one reading. */
export interface Unclear {
  question: string;
  options: { label: string; text: string }[];
}

export const unclear = (question: string): Unclear => ({ question, options: [] });
export const isUnclear = (found: object): found is Unclear => 'question' in found;

/** The start of "before Monday", for what has happened. */
export const LONG_AGO = 0;

export function nowOf({ sentAt, timezone }: Moment): DateTime {
  return DateTime.fromMillis(sentAt, { zone: timezone, locale: 'en-US' });
}

export function nextDay(time: DateTime): DateTime {
  return time.plus({ days: 1 }).startOf('day');
}

export function isOneDay({ start, end }: Pick<Span, 'start' | 'end'>): boolean {
  return start.hasSame(end.minus(1), 'day');
}

export function dayLabel(time: DateTime, now: DateTime): string {
  return time.toFormat(time.hasSame(now, 'year') ? 'ccc d LLL' : 'ccc d LLL yyyy', { locale: 'en-US' });
}

export function clockLabel(time: DateTime): string {
  return time.toFormat('HH:mm', { locale: 'en-US' });
}

/** "3:00PM", which has one reading when it is read again. */
export function clockText(time: DateTime): string {
  return time.toFormat('h:mma', { locale: 'en-US' });
}

export function momentLabel(time: DateTime, now: DateTime): string {
  return `${time.hasSame(now, 'day') ? 'today' : dayLabel(time, now)} ${clockLabel(time)}`;
}

const isMidnight = (time: DateTime): boolean => +time === +time.startOf('day');

/** "13:00–14:00", "13:00 to midnight", or with the day on which it ends. */
export function hoursLabel({ start, end }: Span, now: DateTime): string {
  if (start.hasSame(end, 'day')) return `${clockLabel(start)}–${clockLabel(end)}`;
  const toMidnight = isMidnight(end) && start.hasSame(end.minus(1), 'day');
  return `${clockLabel(start)} to ${toMidnight ? 'midnight' : `${dayLabel(end, now)}, ${clockLabel(end)}`}`;
}

/** What was really looked at or booked. An owner whose zone is not known is told that it is UTC. */
export function spanLabel(span: Span, now: DateTime): string {
  const { start, end, timed } = span;
  const zone = now.zoneName === 'UTC' ? ' (UTC)' : '';
  if (+start === LONG_AGO) return `before ${dayLabel(end, now)}${timed ? `, ${clockLabel(end)}` : ''}${zone}`;
  const [first, second] = timed ? start.getPossibleOffsets() : [];
  const which = second ? `, starting ${+start === +(first ?? 0) ? 'before' : 'after'} the clocks go back` : '';
  if (timed) return `${dayLabel(start, now)}, ${hoursLabel(span, now)}${which}${zone}`;
  const last = end.minus(1);
  return `${dayLabel(start, now)}${last.hasSame(start, 'day') ? '' : ` to ${dayLabel(last, now)}`}${zone}`;
}
