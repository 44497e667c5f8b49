import { DateTime } from 'luxon';
import { MINUTE } from '../../core/clock.ts';
import { counted } from '../../core/text/plain.ts';
import type { Unit } from './days.ts';
import { type Repeat, recurrenceLabel } from './repeats.ts';
import { partsSaid, resolveTime, type SaidTime } from './resolve.ts';
import { readShift } from './shift.ts';
import { clockLabel, clockText, dayLabel, isUnclear, type Moment, nowOf, type Unclear, unclear } from './span.ts';

/** When something is next due, and how it goes on from there. JSON. */
export type Schedule =
  /** A moment, which no zone changes. With `minutes`, it comes again after so many. */
  | { at: number; minutes?: number }
  /** A reading of the owner's clock, as 2027-03-28T02:30. With a `zone`, it is that zone's clock. */
  | { wall: string; zone?: string; series?: Series };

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

export const SHORTEST_MINUTES = 5;

/** For a day or a part of one that is named with no hour. */
const USUAL_HOURS = { morning: '9am', afternoon: '2pm', evening: '6pm', night: '8pm' };
const WALL = "yyyy-MM-dd'T'HH:mm";
const ICAL_DAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];

const floating = (wall: string): DateTime => DateTime.fromISO(wall, { zone: 'utc', locale: 'en-US' });

export const repeats = (schedule: Schedule): boolean => ('at' in schedule ? schedule.minutes : schedule.series) !== undefined;

/** The schedule that the words mean, or the question to ask. */
export function scheduleOf(said: SaidTime, moment: Moment): Schedule | Unclear {
  const sentAt = said.at ?? moment.sentAt;
  const parts = readShift(said.text) ? {} : partsSaid(said);
  if (!parts || parts.length) return unclear(`I can’t read “${said.text}” as one time. When do you mean?`);
  const { repeats: repeat, fromNow, clock, part, days, ends } = parts;
  if (repeat && !repeat.unit) {
    if (!repeat.minutes) return unclear('How often?');
    if (clock || part || days || ends)
      return unclear('I can keep to hours or minutes only round the clock, and with no end. How often shall it be?');
    if (repeat.minutes < SHORTEST_MINUTES)
      return unclear(`I repeat nothing more often than every ${SHORTEST_MINUTES} minutes. How often shall it be?`);
    return { at: sentAt + repeat.minutes * MINUTE, minutes: repeat.minutes };
  }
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
  const wall = found.start.setZone(clock?.zone ?? steady.timezone).toFormat(WALL);
  const { count, lastDay, ...recurrence } = found.recurrence ?? {};
  const series =
    'unit' in recurrence ? { ...recurrence, first: wall, said, left: count, lastDay: lastDay?.toISODate() } : undefined;
  return { wall, zone: clock?.zone, series: series as Series | undefined };
}

/** New words as a correction of the schedule, so that "at 10" keeps its days. */
export function changeOf(schedule: Schedule, text: string, at: number, zoneAt: ZoneAt): SaidTime {
  if ('at' in schedule && schedule.minutes) return { text, at };
  const due = dueOf(schedule, zoneAt);
  const time = 'at' in schedule ? nowOf({ sentAt: due, timezone: zoneAt(due) }) : floating(schedule.wall);
  const earlier = 'at' in schedule ? undefined : schedule.series?.said;
  return { text, at, earlier: { text: `${time.toISODate()} at ${clockText(time)}`, at, earlier } };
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
  const { series } = schedule;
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
  for (let step = 1; (unit === 'month' || unit === 'year') && !nth; step++) {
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

export function minutesLabel(minutes: number): string {
  return minutes % 60 === 0 ? counted(minutes / 60, 'hour') : counted(minutes, 'minute');
}

/** "every week on weekdays at 09:00". Nothing, if it happens once. */
export function repeatLabel(schedule: Schedule): string | undefined {
  if ('at' in schedule) return schedule.minutes ? `every ${minutesLabel(schedule.minutes).replace(/^1 /, '')}` : undefined;
  const { wall, zone, series } = schedule;
  if (!series) return undefined;
  const { unit, weekdays, left, lastDay } = series;
  const first = floating(series.first);
  const own = { ...series, weekdays: weekdays ?? (unit === 'week' ? [first.weekday] : undefined), lastDay: undefined };
  const [often] = recurrenceLabel(own, first).split(', with no end');
  const date = weekdays ? '' : { day: '', week: '', month: ` on day ${first.day}`, year: first.toFormat(" 'on' d LLL") }[unit];
  const end = left ? `, ${counted(left, 'more time')}` : lastDay ? `, until ${dayLabel(floating(lastDay), first)}` : '';
  return `${often?.replace('every week on weekdays', 'every weekday')}${date} at ${wall.slice(11)}${zone ? ` ${zone} time` : ''}${end}`;
}
