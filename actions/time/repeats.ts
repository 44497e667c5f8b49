import type { DateTime } from 'luxon';
import type { PartOfDay } from './clocks.ts';
import { DAY_RULES, type Days, type Unit, WEEKDAY, weekdayIn } from './days.ts';
import { AMOUNT, CARDINAL, lead, numberIn, ORDINAL, type Rule, rule, type Taken, take } from './patterns.ts';
import { dayLabel } from './span.ts';

/** How often. With no `unit`, it is nothing that an event can do: "every hour", or only "recurring". */
export interface Repeat {
  unit?: Unit;
  every: number;
  /** Monday is 1. */
  weekdays?: number[];
  /** Which such weekday of the month. -1 is the last. */
  nth?: number;
  /** With no `unit`: the time from one to the next, if that was said. */
  minutes?: number;
  /** With `minutes`: the days that it keeps to, as in "every hour on weekdays". */
  on?: Repeat;
}

/** When a repeat stops. With `before`, none falls on those days. */
export type RepeatEnd = { days: Days; before: boolean } | { count: number } | { unit: Unit; amount: number };

/** A repeat whose first day is known. */
export interface Recurrence extends Repeat {
  unit: Unit;
  count?: number;
  /** The start of the last day that it may fall on. */
  lastDay?: DateTime;
}

const NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const GROUPS: Record<string, number[]> = { weekday: [1, 2, 3, 4, 5], workday: [1, 2, 3, 4, 5], weekend: [6, 7] };
const UNITS: Record<string, Unit> = { daily: 'day', everyday: 'day', weekly: 'week', monthly: 'month' };
const EVERY = `(?:every|each) (?:(other|${CARDINAL}) )?`;
const PLURAL = '(?:mon|tues|wednes|thurs|fri|satur|sun)days';
const SAID = '(?:(?:repeating|recurring|repeats?) )?';

const intervalIn = (said: string): number => (said === 'other' ? 2 : said ? numberIn(said) : 1);

function weekly(every: number, said: string): { repeats: Repeat } {
  const days = said.split(' ').flatMap((word) => (word === 'and' ? [] : (GROUPS[word.replace(/s$/, '')] ?? weekdayIn(word))));
  return { repeats: { unit: 'week', every, weekdays: [...new Set(days)].sort() } };
}

export const REPEAT_RULES: Rule<{ repeats: Repeat; part?: PartOfDay; days?: { first: Days } }>[] = [
  rule(`${SAID}${EVERY}(day|week|month|year)s?`, (every, unit) => ({
    repeats: { unit: unit as Unit, every: intervalIn(every) },
  })),
  rule(`${SAID}${EVERY}(morning|afternoon|evening|night)`, (every, part) => ({
    repeats: { unit: 'day', every: intervalIn(every) },
    part: part as PartOfDay,
  })),
  rule(`${SAID}${EVERY}((?:weekday|workday|weekend)s?|${WEEKDAY}(?: (?:and )?(?:${WEEKDAY}|sat|sun))*)`, (every, days) =>
    weekly(intervalIn(every), days),
  ),
  rule(`${SAID}(?:on )?(weekdays|${PLURAL}(?: (?:and )?${PLURAL})*)`, (days) => weekly(1, days)),
  rule(`(?:every|each|(?:on )?the) (first|second|third|fourth|last) (${WEEKDAY}) of (?:the|every|each) month`, (nth, day) => ({
    repeats: { unit: 'month', every: 1, weekdays: [weekdayIn(day)], nth: nth === 'last' ? -1 : numberIn(nth) },
  })),
  rule(
    `(?:(?:on )?the (${ORDINAL})(?: day)? of (?:every|each)|(?:every|each) (${ORDINAL}) of the) month`,
    (one, other, day = one || other) =>
      numberIn(day) > 31
        ? undefined
        : { repeats: { unit: 'month', every: 1 }, days: { first: { kind: 'date', day: numberIn(day) } } },
  ),
  rule(`${SAID}(everyday|daily|weekly|monthly|yearly|annually)`, (word) => ({
    repeats: { unit: UNITS[word] ?? 'year', every: 1 },
  })),
  rule(`${SAID}(?:fortnightly|every fortnight)`, () => ({ repeats: { unit: 'week', every: 2 } })),
  rule(`${EVERY}(hour|hr|minute|min)s?`, (every, step) => ({
    repeats: { every: 1, minutes: intervalIn(every) * (step.startsWith('h') ? 60 : 1) },
  })),
  rule('(hourly|once an hour)|every half (?:an )?hour', (hourly) => ({ repeats: { every: 1, minutes: hourly ? 60 : 30 } })),
  rule('repeating|recurring', () => ({ repeats: { every: 1 } })),
];

const END_RULES: Rule<RepeatEnd>[] = [
  rule(`(?:for )?(${CARDINAL}) times`, (count) => ({ count: numberIn(count) })),
  rule(`for (?:the next )?(${AMOUNT}) (day|week|month|year)s?`, (amount, unit) => ({
    unit: unit as Unit,
    amount: numberIn(amount),
  })),
];

/** "until June" stops as June begins, and "until Friday" and "until the end of June" take those days in. */
export function takeRepeatEnd(text: string): Taken<RepeatEnd>[] {
  const [word, after] = lead(/^(?:until (?:the )?end of|until|through) /, text);
  const days = word ? [...take(DAY_RULES, after), ...take(DAY_RULES, `in ${after}`)] : [];
  return [
    ...take(END_RULES, text),
    ...days.map(({ value, rest }) => ({
      value: { days: value, before: word === 'until' && (value.kind === 'month' || value.kind === 'whole') },
      rest,
    })),
  ];
}

export function fallsOn({ weekdays, nth }: Repeat, day: DateTime): boolean {
  if (weekdays && !weekdays.includes(day.weekday)) return false;
  return nth === undefined || (nth < 0 ? day.plus({ weeks: 1 }).month !== day.month : Math.ceil(day.day / 7) === nth);
}

export function weekdaysLabel(weekdays: readonly number[]): string {
  return weekdays.join() === GROUPS.weekday?.join() ? 'weekdays' : weekdays.map((day) => NAMES[day - 1]).join(', ');
}

/** "every 2 weeks on Tuesday, until Mon 31 May". */
export function recurrenceLabel({ unit, every, weekdays, nth, count, lastDay }: Recurrence, now: DateTime): string {
  const days = weekdays && weekdaysLabel(weekdays);
  const which = nth ? `the ${['first', 'second', 'third', 'fourth'][nth - 1] ?? 'last'} ` : '';
  const end = count ? `${count} times` : lastDay ? `until ${dayLabel(lastDay, now)}` : 'with no end';
  return `every ${every > 1 ? `${every} ${unit}s` : unit}${days ? ` on ${which}${days}` : ''}, ${end}`;
}
