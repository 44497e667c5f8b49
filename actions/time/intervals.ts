import { DateTime } from 'luxon';
import { counted } from '../../core/text/plain.ts';
import { rangeReadingsOf, WHOLE_DAY } from './clocks.ts';
import type { TimeParts } from './pieces.ts';
import { weekdaysLabel } from './repeats.ts';
import { clockLabel, clockText, type Unclear, unclear } from './span.ts';

/** "Every hour", perhaps "from 9 to 5" and "on weekdays". JSON. */
export interface Interval {
  minutes: number;
  /** The first time of a day and the latest, in minutes from midnight. An end on the next day is past `WHOLE_DAY`. */
  hours?: [number, number];
  /** The days on which its hours start. Monday is 1. */
  weekdays?: number[];
}

export const SHORTEST_MINUTES = 5;

const HOW_OFTEN = 'How often shall it be?';
const onClock = (minutes: number): DateTime => DateTime.utc(2000).plus({ minutes });

/** The interval that the words mean, or the question to ask. Whatever they leave out stays as it is in `old`. */
export function intervalOf({ repeats, clock, part, days, ends, fromNow, length }: TimeParts, old?: Interval): Interval | Unclear {
  const minutes = repeats?.minutes ?? old?.minutes;
  if (minutes === undefined) return unclear('How often?');
  const on = repeats?.unit ? repeats : repeats?.on;
  const isPlainDays = !on || (on.every === 1 && (on.unit === 'day' || (on.unit === 'week' && on.weekdays)));
  if (days || ends || fromNow || !isPlainDays || (!clock?.until && (clock || part || typeof length === 'number')))
    return unclear(
      `I can keep an interval to two hours and to days of the week, as in “every hour from 9 to 5 on weekdays”, and it has no end. ${HOW_OFTEN}`,
    );
  if (minutes < SHORTEST_MINUTES)
    return unclear(`I repeat nothing more often than every ${SHORTEST_MINUTES} minutes. ${HOW_OFTEN}`);
  const readings = clock?.until ? rangeReadingsOf(clock.at, clock.until, part) : [];
  if (readings.length > 1) {
    const options = readings.map((each) => ({
      label: hoursLabel(each),
      text: `from ${each.map((time) => clockText(onClock(time))).join(' to ')}`,
    }));
    return { question: 'Which do you mean?', options };
  }
  const hours = readings[0] ?? (length === 'all day' ? undefined : old?.hours);
  const weekdays = on ? on.weekdays : old?.weekdays;
  if ((hours || weekdays) && minutes > (hours ? hours[1] - hours[0] : WHOLE_DAY))
    return unclear(`That interval is longer than the hours that it has. ${HOW_OFTEN}`);
  return { minutes, hours, weekdays };
}

/** Its readings of the clock after this one, without end. They are all in UTC, where no hour is skipped or doubled. */
export function* timesAfter(after: DateTime, { minutes, hours = [0, WHOLE_DAY], weekdays }: Interval): Generator<DateTime> {
  const [from, until] = hours;
  for (let day = after.startOf('day').minus({ days: 1 }); ; day = day.plus({ days: 1 })) {
    if (weekdays && !weekdays.includes(day.weekday)) continue;
    const passed = after.diff(day, 'minutes').minutes;
    for (let time = from; time <= until && time < from + WHOLE_DAY; time += minutes) {
      if (time > passed) yield day.plus({ minutes: time });
    }
  }
}

export function minutesLabel(minutes: number): string {
  return minutes % 60 === 0 ? counted(minutes / 60, 'hour') : counted(minutes, 'minute');
}

const hoursLabel = (hours: number[]): string => `from ${hours.map((time) => clockLabel(onClock(time))).join(' to ')}`;

/** "every hour from 09:00 to 17:00 on weekdays". */
export function intervalLabel({ minutes, hours, weekdays }: Interval, zone?: string): string {
  const often = `every ${minutesLabel(minutes).replace(/^1 /, '')}`;
  return [often, hours && hoursLabel(hours), zone && `${zone} time`, weekdays && `on ${weekdaysLabel(weekdays)}`]
    .filter(Boolean)
    .join(' ');
}
