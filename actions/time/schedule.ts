import { DateTime } from 'luxon';
import { DAY, MINUTE } from '../../core/clock.ts';
import { counted } from '../../core/text/plain.ts';
import type { Unit } from './days.ts';
import { type Interval, intervalLabel, intervalOf, timesAfter } from './intervals.ts';
import type { TimeParts } from './pieces.ts';
import { type Repeat, recurrenceLabel } from './repeats.ts';
import { partsSaid, resolveTime, type SaidTime } from './resolve.ts';
import { readShift } from './shift.ts';
import { clockLabel, dayLabel, isUnclear, type Moment, nowOf, type Unclear, unclear } from './span.ts';

/** When something is next due, and how it goes on from there. JSON. */
export type Schedule =
  /** A moment, which no zone changes. With `minutes`, it comes again after so many. */
  { at: number; minutes?: number } | ByClock;

/** A reading of the owner's clock, as 2027-03-28T02:30. With a `zone`, it is that zone's clock. */
interface ByClock {
  wall: string;
  zone?: string;
  series?: Series;
  /** In place of a series: one that keeps to certain hours or days. */
  interval?: Interval;
}

interface Series extends Repeat {
  unit: Unit;
  first: string;
  /** The words that it came from, for a later change to go on from. */
  said: SaidTime;
  /** How many are still to come, the next one included. */
  left?: number;
  lastDay?: string;
}

/** The owner's zone at a moment. */
export type ZoneAt = (at: number) => string;

/** For a day or a part of one that is named with no hour. */
const USUAL_HOURS = { morning: '9am', afternoon: '2pm', evening: '6pm', night: '8pm' };
const WALL = "yyyy-MM-dd'T'HH:mm";
const ICAL_DAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];

export const floating = (wall: string): DateTime => DateTime.fromISO(wall, { zone: 'utc', locale: 'en-US' });

export const repeats = (schedule: Schedule): boolean => Boolean(intervalIn(schedule) ?? ('wall' in schedule && schedule.series));

export function intervalIn(schedule: Schedule): Interval | undefined {
  if ('wall' in schedule) return schedule.interval;
  return schedule.minutes ? { minutes: schedule.minutes } : undefined;
}

/** The schedule that the words mean, or the question to ask. */
export function scheduleOf(said: SaidTime, moment: Moment): Schedule | Unclear {
  const sentAt = said.at ?? moment.sentAt;
  const parts = readShift(said.text) ? {} : partsSaid(said);
  if (parts?.repeats && !parts.repeats.unit) {
    const interval = intervalOf(parts);
    return isUnclear(interval) ? interval : scheduleEvery(interval, { ...moment, sentAt }, parts.clock?.zone);
  }
  if (!parts || parts.length) return unclear(`I can’t read “${said.text}” as one time. When do you mean?`);
  const { repeats: repeat, fromNow, clock, part } = parts;
  if (fromNow && !repeat && fromNow.until === undefined)
    return fromNow.at > 0
      ? { at: sentAt + Math.round(fromNow.at * MINUTE) }
      : unclear('That is not in the future. When shall it be?');

  const now = nowOf({ ...moment, sentAt });
  // Only the clock's reading is wanted here, so no hour is skipped or doubled.
  const steady = { ...moment, timezone: `UTC${now.toFormat('Z')}` };
  const asSaid = resolveTime(said, steady, 'planned');
  const needsHour = !clock && !fromNow && !readShift(said.text) && (part !== undefined || !isUnclear(asSaid));
  const hour = { text: `at ${USUAL_HOURS[part ?? 'morning']}`, at: said.at, earlier: said };
  const found = needsHour ? resolveTime(hour, steady, 'planned') : asSaid;
  if (isUnclear(found)) return needsHour && found.question.includes('has passed') ? unclear('At what time?') : found;
  const wallOf = (time: DateTime): string => time.setZone(clock?.zone ?? steady.timezone).toFormat(WALL);
  const first = wallOf(found.start);
  const wall = shortMonthBefore(first, parts, wallOf(now)) ?? first;
  const { count, lastDay, ...recurrence } = found.recurrence ?? {};
  const series = 'unit' in recurrence ? { ...recurrence, first, said, left: count, lastDay: lastDay?.toISODate() } : undefined;
  return { wall, zone: clock?.zone, series: series as Series | undefined };
}

/** A monthly series for the 31st that is set in February starts on the 28th, and not in March. */
function shortMonthBefore(first: string, { repeats: repeat, days }: TimeParts, now: string): string | undefined {
  const day = days?.first;
  if (
    repeat?.unit !== 'month' ||
    repeat.every > 1 ||
    repeat.nth ||
    day?.kind !== 'date' ||
    (day.month ?? day.months) !== undefined
  )
    return undefined;
  const before = floating(first).minus({ months: 1 });
  return before.day < day.day && before.toFormat(WALL) > now ? before.toFormat(WALL) : undefined;
}

/** Round the clock, an interval counts from now. Within hours or days, it keeps to the clock, which is that of `zone` if given. */
export function scheduleEvery(interval: Interval, { sentAt, timezone }: Moment, zone?: string): Schedule {
  const { minutes, hours, weekdays } = interval;
  if (!hours && !weekdays) return { at: sentAt + minutes * MINUTE, minutes };
  const now = nowOf({ sentAt, timezone: zone ?? timezone }).toFormat(WALL);
  return nextOfInterval({ wall: now, zone, interval }, sentAt, () => timezone);
}

function nextOfInterval(schedule: ByClock & { interval: Interval }, now: number, zoneAt: ZoneAt): Schedule {
  // No zone's clock is a whole day behind UTC.
  const after = DateTime.max(floating(schedule.wall), DateTime.fromMillis(now - DAY, { zone: 'utc' }));
  const times = timesAfter(after, schedule.interval);
  for (;;) {
    const next = { ...schedule, wall: times.next().value.toFormat(WALL) };
    if (dueOf(next, zoneAt) > now) return next;
  }
}

/** An hour that the clocks skip is due as they land, and one that they double is due the first time. */
export function dueOf(schedule: Schedule, zoneAt: ZoneAt): number {
  if ('at' in schedule) return schedule.at;
  const { wall } = schedule;
  const inZone = (zone: string): number => Math.min(...DateTime.fromISO(wall, { zone }).getPossibleOffsets().map(Number));
  // Where the owner will be depends on the moment, which depends on where they will be.
  return inZone(schedule.zone ?? zoneAt(inZone(zoneAt(+floating(wall)))));
}

/** The schedule at its first time after `now`, if it has one. However many were missed, they are all passed over. */
export async function nextAfter(schedule: Schedule, now: number, zoneAt: ZoneAt): Promise<Schedule | undefined> {
  if (dueOf(schedule, zoneAt) > now) return schedule;
  if ('at' in schedule) {
    const step = (schedule.minutes ?? 0) * MINUTE;
    return step > 0 ? { ...schedule, at: schedule.at + (Math.floor((now - schedule.at) / step) + 1) * step } : undefined;
  }
  const { series, interval } = schedule;
  if (interval) return nextOfInterval({ ...schedule, interval }, now, zoneAt);
  if (!series) return undefined;
  let { left } = series;
  for await (const wall of wallsAfter(schedule.wall, series)) {
    left &&= left - 1;
    if (left === 0 || (series.lastDay && wall.slice(0, 10) > series.lastDay)) break;
    const next = { ...schedule, wall, series: { ...series, left } };
    if (dueOf(next, zoneAt) > now) return next;
  }
  return undefined;
}

async function* wallsAfter(wall: string, { unit, every, weekdays, nth, first }: Series): AsyncGenerator<string> {
  // iCalendar leaves out a month that has no 31st. Whoever pays the rent then wants to hear of it on the last day.
  for (let step = 0; (unit === 'month' || unit === 'year') && !nth; step++) {
    const next = floating(first)
      .plus({ [unit]: step * every })
      .toFormat(WALL);
    if (next > wall) yield next;
  }
  const { default: ICAL } = await import('ical.js');
  const days = weekdays?.map((day) => `${nth ?? ''}${ICAL_DAYS[day - 1]}`).join(',');
  const frequency = { day: 'DAILY', week: 'WEEKLY', month: 'MONTHLY', year: 'YEARLY' }[unit];
  const recurrence = ICAL.Recur.fromString(`FREQ=${frequency};INTERVAL=${every}${days ? `;BYDAY=${days}` : ''}`);
  const times = recurrence.iterator(ICAL.Time.fromDateTimeString(`${wall}:00`));
  for (let time = times.next(); time; time = times.next()) {
    const next = time.toString().slice(0, 16);
    if (next > wall) yield next;
  }
}

/** "Mon 4 Jan, 09:00". An owner whose zone is not known is told that it is UTC. */
export function dueLabel(at: number, now: number, zoneAt: ZoneAt): string {
  const timezone = zoneAt(at);
  const [time, today] = [nowOf({ sentAt: at, timezone }), nowOf({ sentAt: now, timezone })];
  const zone = timezone === 'UTC' || timezone !== zoneAt(now) ? ` (${timezone})` : '';
  return `${dayLabel(time, today)}, ${clockLabel(time)}${zone}`;
}

/** "every week on weekdays at 09:00". Nothing, if it happens once. */
export function repeatLabel(schedule: Schedule): string | undefined {
  const interval = intervalIn(schedule);
  if ('at' in schedule) return interval && intervalLabel(interval);
  const { wall, zone, series } = schedule;
  if (interval) return intervalLabel(interval, zone);
  if (!series) return undefined;
  const { unit, weekdays, left, lastDay } = series;
  const first = floating(series.first);
  const own = { ...series, weekdays: weekdays ?? (unit === 'week' ? [first.weekday] : undefined), lastDay: undefined };
  const [often] = recurrenceLabel(own, first).split(', with no end');
  const date = weekdays ? '' : { day: '', week: '', month: ` on day ${first.day}`, year: first.toFormat(" 'on' d LLL") }[unit];
  const end = left ? `, ${counted(left, 'more time')}` : lastDay ? `, until ${dayLabel(floating(lastDay), first)}` : '';
  return `${often?.replace('every week on weekdays', 'every weekday')}${date} at ${wall.slice(11)}${zone ? ` ${zone} time` : ''}${end}`;
}
