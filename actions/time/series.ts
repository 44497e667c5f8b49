import type { DateTime } from 'luxon';
import { type DayRange, rangeOf } from './days.ts';
import type { TimeParts } from './pieces.ts';
import { fallsOn, type Recurrence, type Repeat } from './repeats.ts';
import { isUnclear, type Span, spanLabel, type Unclear, unclear } from './span.ts';

/** A span, and how it repeats if it is the first of a series. */
export interface Planned extends Span {
  recurrence?: Recurrence;
}

/** Every weekday of a month comes round within so many days. */
const DAYS_SEARCHED = 70;

/** `from` are the days that were named as its start, and `spanOn` gives what the other words mean on one day. */
export function firstOfSeries(
  { repeats, ends, days, clock }: TimeParts & { repeats: Repeat },
  from: DayRange,
  now: DateTime,
  spanOn: (day: DateTime) => Span | Unclear,
): Planned | Unclear {
  const { unit, every, weekdays } = repeats;
  if (!unit || every < 1) return unclear('How often? An event can repeat by the day, week, month or year.');
  const isAnyDay = unit === 'day' || weekdays !== undefined;
  if (!isAnyDay && (!days || from.end > from.start.plus({ days: 1 }))) return unclear('On which day is the first one?');
  const candidates = Array.from({ length: isAnyDay ? DAYS_SEARCHED : 1 }, (_, at) => from.start.plus({ days: at }));
  for (const day of candidates.filter((each) => fallsOn(repeats, each))) {
    const span = spanOn(day);
    if (isUnclear(span)) return span;
    if (span.timed ? span.start < now.startOf('minute') : span.end <= now) continue;
    // "Mondays at midnight" fall on Tuesdays.
    const late = span.start.setZone(seriesZone(clock?.zone, now)).weekday - day.weekday;
    const recurrence = { ...repeats, unit, weekdays: weekdays?.map((weekday) => ((weekday + late + 13) % 7) + 1) };
    if (!ends) return { ...span, recurrence };
    if ('count' in ends) return ends.count > 0 ? { ...span, recurrence: { ...recurrence, ...ends } } : unclear('How many times?');
    const range =
      'days' in ends ? rangeOf(ends.days, ends.days.kind === 'date' ? day : now.startOf('day'), 'planned') : undefined;
    const end = 'days' in ends ? range?.[ends.before ? 'start' : 'end'] : day.plus({ [ends.unit]: ends.amount });
    if ('days' in ends && ends.days.kind === 'date' && ends.days.swappable) return unclear('Until when? Please name the month.');
    if (!end || end <= day) return unclear(`That ends before the first one, ${spanLabel(span, now)}. Until when?`);
    return { ...span, recurrence: { ...recurrence, lastDay: end.minus({ days: 1 }) } };
  }
  return unclear('That has passed. When is the first one?');
}

/** The zone whose clocks a series follows. A bare offset has none. */
export function seriesZone(said: string | undefined, now: DateTime): string {
  return said && !/^UTC[+-]/.test(said) ? said : (now.zoneName ?? 'UTC');
}
