// Recurrence rules (RFC 5545, 3.3.10), which Google and CalDAV both take as text.
import { DateTime } from 'luxon';
import type { Run } from '../run.ts';
import type { Recurrence } from '../time/repeats.ts';
import type { Span } from '../time/span.ts';

const DAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];
const FREQUENCIES = { day: 'DAILY', week: 'WEEKLY', month: 'MONTHLY', year: 'YEARLY' };

export const compactDate = (time: DateTime): string => time.toFormat('yyyyMMdd', { locale: 'en-US' });
export const compactUtc = (time: DateTime): string => time.toUTC().toFormat("yyyyMMdd'T'HHmmss'Z'", { locale: 'en-US' });

export function ruleOf({ unit, every, weekdays, nth, count, lastDay }: Recurrence, timed: boolean): string {
  const parts = [
    `FREQ=${FREQUENCIES[unit]}`,
    every > 1 && `INTERVAL=${every}`,
    weekdays && `BYDAY=${weekdays.map((day) => `${nth ?? ''}${DAYS[day - 1]}`).join(',')}`,
    count && `COUNT=${count}`,
    lastDay && `UNTIL=${timed ? compactUtc(lastDay.endOf('day')) : compactDate(lastDay)}`,
  ];
  return parts.filter(Boolean).join(';');
}

/** A distance on the wall clock, which stays the same across a change of the clocks. */
export interface Distance {
  days: number;
  minutes: number;
}

const wall = (time: DateTime): DateTime => time.setZone('utc', { keepLocalTime: true });

/** Both are in the zone of their series. */
export function distanceOf(from: DateTime, to: DateTime): Distance {
  const days = wall(to).startOf('day').diff(wall(from).startOf('day'), 'days').days;
  return { days, minutes: wall(to).diff(wall(from).plus({ days }), 'minutes').minutes };
}

export function movedBy(time: DateTime, distance: Distance): DateTime {
  return wall(time).plus(distance).setZone(time.zone, { keepLocalTime: true });
}

/** The span at another start, with its length. */
export function startingAt({ start, end, timed }: Span, other: DateTime): Span {
  return { start: other, end: timed ? other.plus(+end - +start) : other.plus({ days: distanceOf(start, end).days }), timed };
}

/** The rule of a series that moves so far. It is refused where the other occurrences would not follow. */
export function movedRule(run: Run, rule: string, distance: Distance): string {
  const isSimple = /FREQ=(?:DAILY|WEEKLY)/.test(rule) && !/BY(?!DAY)|BYDAY=[^;]*,/.test(rule);
  if (/BY(?:HOUR|MINUTE)/.test(rule) || (distance.days !== 0 && !isSimple))
    run.fail(`I can move this series only to another time on the same days. Please change its days in ${run.app.spec.label}.`);
  const day = (name: string): string => DAYS[(((DAYS.indexOf(name) + distance.days) % 7) + 7) % 7] ?? name;
  return rule.replace(/(?<=BYDAY=)[A-Z]{2}(?=;|$)/, day).replace(/(?<=UNTIL=)\d{8}(T\d{6})?/, (until, time) => {
    const moved = DateTime.fromISO(until, { zone: 'utc' }).plus(time ? distance : { days: distance.days });
    return time ? compactUtc(moved).slice(0, -1) : compactDate(moved);
  });
}
