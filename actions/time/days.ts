import { DateTime } from 'luxon';
import { AMOUNT, CARDINAL, numberIn, ORDINAL, type Rule, rule } from './patterns.ts';

/** What has happened is looked for in the `past`, a `coming` time is looked at, and a `planned` one is booked. */
export type Tense = 'past' | 'coming' | 'planned';

export type Unit = 'day' | 'week' | 'month' | 'year';

/** One day or several, as they were named. */
export type Days =
  | { kind: 'offset'; unit: Unit; amount: number }
  /** With `weeks`, that many calendar weeks from this one. */
  | { kind: 'weekday'; weekday: number; weeks?: number; last?: true; plusWeeks?: number }
  /** `swappable`: written as 3/2, which people read in either order. */
  | { kind: 'date'; day: number; month?: number; year?: number; months?: number; weekday?: number; swappable?: boolean }
  | { kind: 'whole'; unit: Unit | 'weekend'; shift: number; rest?: true }
  | { kind: 'month'; month: number; year?: number }
  /** So many from today, or up to today if negative. */
  | { kind: 'stretch'; unit: Unit; amount: number };

export interface DayRange {
  start: DateTime;
  /** Exclusive. */
  end: DateTime;
}

export const WEEKDAY = '(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thur?s?|fri)';
const MONTH_NAME = '(?:january|february|march|april|may|june|july|august|september|october|november|december)';
const MONTH = `(?:${MONTH_NAME}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
const DAY = `(?:${ORDINAL}|${CARDINAL})`;
const YEAR = `(?: (20\\d\\d|(?:two thousand(?: and)?|twenty) ${CARDINAL}))?`;
const NAMED = `(?:(${WEEKDAY}|sat|sun) )?`;
const UNIT = '(day|week|month|year)';

export const weekdayIn = (word: string): number => 'montuewedthufrisatsun'.indexOf(word.slice(0, 3)) / 3 + 1;
const monthIn = (word: string): number => 'janfebmaraprmayjunjulaugsepoctnovdec'.indexOf(word.slice(0, 3)) / 3 + 1;
const shiftIn = (word: string): number => (/next|following/.test(word) ? 1 : /last|previous/.test(word) ? -1 : 0);
const offset = (amount: number, unit = 'day'): Days => ({ kind: 'offset', unit: unit as Unit, amount });

function yearIn(text: string): number | undefined {
  return text ? 2000 + (numberIn(text.replace(/^(?:two thousand(?: and)?|twenty) /, '')) % 100) : undefined;
}

function date(day: string, month: number | undefined, year: string, weekday = ''): (Days & { kind: 'date' }) | undefined {
  const parts = { day: numberIn(day), month, year: yearIn(year) };
  // 2028 has a 29 February.
  if (!DateTime.utc(parts.year ?? 2028, month ?? 1, parts.day).isValid) return undefined;
  return { kind: 'date', ...parts, weekday: weekday ? weekdayIn(weekday) : undefined };
}

export const DAY_RULES: Rule<Days>[] = [
  rule('todays?|(?:the )?rest of (?:the|my|this) day|(?:the|this) day', () => offset(0)),
  rule('tomorrows?', () => offset(1)),
  rule('yesterdays?', () => offset(-1)),
  rule('(?:the )?day after tomorrow', () => offset(2)),
  rule('(?:the )?day before yesterday', () => offset(-2)),
  rule(`in (${AMOUNT}) ${UNIT}s?(?: time)?`, (amount, unit) => offset(numberIn(amount), unit)),
  rule(`(${AMOUNT}) ${UNIT}s? (ago|from now|from today)`, (amount, unit, way) =>
    offset(numberIn(amount) * (way === 'ago' ? -1 : 1), unit),
  ),
  rule(`(${AMOUNT}) weeks? from tomorrow`, (amount) => offset(7 * numberIn(amount) + 1)),
  rule(`(${AMOUNT}) weeks? (?:from|on) (${WEEKDAY})`, (amount, day) => ({
    kind: 'weekday',
    weekday: weekdayIn(day),
    plusWeeks: numberIn(amount),
  })),
  rule(`(?:(?:this |the )?coming |this )?(${WEEKDAY})`, (day) => ({ kind: 'weekday', weekday: weekdayIn(day) })),
  rule(`next (${WEEKDAY}|sat|sun)`, (day) => ({ kind: 'weekday', weekday: weekdayIn(day), weeks: 1 })),
  rule(`(?:last|this past) (${WEEKDAY}|sat|sun)`, (day) => ({ kind: 'weekday', weekday: weekdayIn(day), last: true })),
  rule(`${NAMED}(?:the )?(${DAY}) (?:of )?(${MONTH})${YEAR}`, (named, day, month, year) =>
    date(day, monthIn(month), year, named),
  ),
  rule(`${NAMED}(${MONTH}) (?:the )?(${DAY})${YEAR}`, (named, month, day, year) => date(day, monthIn(month), year, named)),
  rule(`${NAMED}the (${ORDINAL})(?! one )`, (named, day) => date(day, undefined, '', named)),
  rule(`(?:the )?(${ORDINAL}) of (this|next|last) month`, (day, shift) => {
    const found = date(day, undefined, '');
    return found && { ...found, months: shiftIn(shift) };
  }),
  rule('(20\\d\\d)-(\\d\\d)-(\\d\\d)', (year, month, day) => date(day, Number(month), year)),
  rule('(\\d\\d?)\\.(\\d\\d?)\\.((?:20)?\\d\\d)', (day, month, year) => date(day, Number(month), year)),
  rule('(\\d\\d?)/(\\d\\d?)(?:/((?:20)?\\d\\d))?', (first, second, year) => {
    const [dayFirst, monthFirst] = [date(first, Number(second), year), date(second, Number(first), year)];
    return dayFirst && monthFirst ? { ...dayFirst, swappable: dayFirst.day !== dayFirst.month } : (dayFirst ?? monthFirst);
  }),
  rule('(this|next|last|the|my|(?:the )?(?:current|following|previous)) (week|weekend|month|year)s?', (shift, unit) => ({
    kind: 'whole',
    unit: unit as Unit,
    shift: shiftIn(shift),
  })),
  rule('(?:(?:the )?rest of (?:the|this|my)|later this) (week|month|year)', (unit) => ({
    kind: 'whole',
    unit: unit as Unit,
    shift: 0,
    rest: true,
  })),
  rule(`(?:the |this |my )?(next|coming|upcoming|last|past|previous) (${AMOUNT}) ${UNIT}s?`, stretch),
  rule(`(?:(?:the |this |my )?(coming|upcoming|past)|the (next|last)) ${UNIT}`, (one, other, unit) =>
    stretch(one || other, 'one', unit),
  ),
  rule(`(?:in|for|during|of|from(?! (?:april|may|june|august) (?!20))) (${MONTH_NAME})${YEAR}`, (month, year) => ({
    kind: 'month',
    month: monthIn(month),
    year: yearIn(year),
  })),
];

function stretch(way: string, amount: string, unit: string): Days {
  return { kind: 'stretch', unit: unit as Unit, amount: numberIn(amount) * (/next|coming/.test(way) ? 1 : -1) };
}

/** "11 to 15 March" and "March 11 to 15", which name the month once. */
export const DATE_RANGE_RULES: Rule<[Days | undefined, Days | undefined]>[] = [
  rule(`(?:the )?(${DAY})(?: ?- ?| (?:to|until|and) )(?:the )?(${DAY}) (?:of )?(${MONTH})`, (first, last, month) => [
    date(first, monthIn(month), ''),
    date(last, monthIn(month), ''),
  ]),
  rule(`(${MONTH}) (${DAY})(?: ?- ?| (?:to|until|and) )(${DAY})`, (month, first, last) => [
    date(first, monthIn(month), ''),
    date(last, monthIn(month), ''),
  ]),
];

/** The days that were meant, seen from `today`. Nothing for a date that does not exist. Weeks start on Monday. */
export function rangeOf(days: Days, today: DateTime, tense: Tense): DayRange | undefined {
  const range = roughRangeOf(days, today, tense);
  return range && { start: range.start.startOf('day'), end: range.end.startOf('day') };
}

/** Where the clocks skip midnight, a day starts at 01:00, and so would every day that is counted from it. */
function roughRangeOf(days: Days, today: DateTime, tense: Tense): DayRange | undefined {
  const one = (start: DateTime | undefined): DayRange | undefined => start && { start, end: start.plus({ days: 1 }) };
  switch (days.kind) {
    case 'offset':
      return one(today.plus({ [days.unit]: days.amount }));
    case 'weekday':
      return one(weekdayOf(days, today, tense));
    case 'date': {
      const shifts = days.year !== undefined ? [0] : days.months !== undefined ? [days.months] : [-4, -3, -2, -1, 0, 1, 2, 3, 4];
      const candidates = shifts.map((shift) => {
        const around = today.startOf('month').plus(days.month ? { years: shift } : { months: shift });
        const parts = { year: days.year ?? around.year, month: days.month ?? around.month, day: days.day };
        return DateTime.fromObject(parts, { zone: today.zone });
      });
      return one(chosen(candidates, today, days.month === undefined && tense === 'coming' ? 'planned' : tense));
    }
    case 'month': {
      const first = today.startOf('month');
      const candidates = [-1, 0, 1].map((shift) => first.set({ year: days.year ?? today.year + shift, month: days.month }));
      const start = chosen(candidates, first, tense === 'past' ? tense : 'planned');
      return start && { start, end: start.plus({ months: 1 }) };
    }
    case 'whole': {
      const unit = days.unit === 'weekend' ? 'week' : days.unit;
      const first = today.startOf(unit).plus({ [unit]: days.shift });
      const start = days.rest ? today : days.unit === 'weekend' ? first.plus({ days: 5 }) : first;
      return { start, end: first.plus({ [unit]: 1 }) };
    }
    case 'stretch': {
      const edge = days.amount > 0 ? today : today.plus({ days: 1 });
      const other = edge.plus({ [days.unit]: days.amount });
      return { start: DateTime.min(edge, other), end: DateTime.max(edge, other) };
    }
  }
}

function weekdayOf({ weekday, weeks, last, plusWeeks }: Days & { kind: 'weekday' }, today: DateTime, tense: Tense): DateTime {
  if (weeks !== undefined) return today.startOf('week').plus({ weeks, days: weekday - 1 });
  const ahead = (weekday - today.weekday + 7) % 7;
  const back = last || (tense === 'past' && ahead > 0 && !plusWeeks);
  return today.plus({ days: back ? ahead - 7 : ahead, weeks: plusWeeks ?? 0 });
}

/** `candidates` are in order. A date that is only looked at may lie a little way back. */
function chosen(candidates: DateTime[], today: DateTime, tense: Tense): DateTime | undefined {
  const real = candidates.filter(({ isValid }) => isValid);
  if (tense === 'past') return real.findLast((day) => day <= today) ?? real[0];
  const earliest = tense === 'coming' ? today.minus({ months: 2 }) : today;
  return real.find((day) => day >= earliest) ?? real.at(-1);
}
