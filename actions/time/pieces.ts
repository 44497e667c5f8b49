import { slipOf } from '../spelling.ts';
import { CLOCK_RULES, type Clock, type PartOfDay, takeZone } from './clocks.ts';
import { DATE_RANGE_RULES, DAY_RULES, type Days } from './days.ts';
import { AMOUNT, CARDINAL, lead, numberIn, type Rule, rule, type Taken, take } from './patterns.ts';
import { REPEAT_RULES, type Repeat, type RepeatEnd, takeRepeatEnd } from './repeats.ts';

export type Bound = 'before' | 'after' | 'until' | 'by' | 'since' | 'from';

/** What words say about time, before any calendar is consulted. "Friday" and "at 3" are a piece each, and add up. */
export interface TimeParts {
  /** `both`: "Monday and Friday", which leaves out the days between. `either`: the same, with "or". `opens`: "starting". */
  days?: { first: Days; last?: Days; both?: boolean; either?: boolean; bound?: Bound; opens?: true };
  clock?: { at: Clock; until?: Clock; bound?: Bound; zone?: string };
  part?: PartOfDay;
  /** In minutes. */
  length?: number | 'all day';
  /** In minutes. With no `until`, it is one moment. */
  fromNow?: { at: number; until?: number };
  repeats?: Repeat;
  ends?: RepeatEnd;
}

export interface Piece {
  parts: TimeParts;
  /** How many words it takes. */
  words: number;
  /** It counts only beside another piece, as the "morning" of "morning run" and the end of a repeat do. */
  faint?: boolean;
}

/** The most words in one piece. */
export const LONGEST_PIECE = 14;

const SHORT_FORMS: Record<string, string> = {
  tmrw: 'tomorrow',
  tmr: 'tomorrow',
  tonite: 'tonight',
  til: 'until',
  till: 'until',
  thru: 'through',
  '@': 'at',
};
/** Long ones only: "Frida" is one slip from "Friday". */
const CORRECTED = 'tomorrow yesterday tonight tuesday wednesday thursday saturday weekend afternoon january february'.split(' ');

/** A word as the rules expect it. */
export function timeWord(typed: string): string {
  const word = typed
    .slice(0, 40)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[–—]/g, '-')
    .replace(/^\(|[.,;:!?)]+$/g, '')
    .replace(/['’]s$|['’]/g, '')
    .replace(/([ap])\.m/, '$1m');
  if (Object.hasOwn(SHORT_FORMS, word)) return SHORT_FORMS[word] ?? word;
  return word.endsWith('s') ? word : (CORRECTED.find((right) => slipOf(word, right)) ?? word);
}

const PART = '(morning|afternoon|evening|night)';
const BARE_PART = new RegExp(`^${PART} `);
const STEP = '(h|hrs?|hours?|mins?|minutes?)';
export const LENGTH = `(${AMOUNT}|\\d\\.\\d\\d?|half an?)( and a half)?[ -]?${STEP}( and a half)?`;
const today = (amount: number): TimeParts['days'] => ({ first: { kind: 'offset', unit: 'day', amount } });

export function minutesIn(amount: string, half: string, step: string, halfAfter: string): number {
  const count = amount.startsWith('half') ? 0.5 : Number(amount) || numberIn(amount);
  return Math.round((count + (half || halfAfter ? 0.5 : 0)) * (step.startsWith('h') ? 60 : 1));
}

const OTHER_RULES: Rule<TimeParts>[] = [
  rule('(?:for |from )?tonight', () => ({ days: today(0), part: 'night' })),
  rule('(?:from )?last night', () => ({ days: today(-1), part: 'night' })),
  rule(`(?:for |from )?this ${PART}`, (part) => ({ days: today(0), part: part as PartOfDay })),
  rule(`(?:(?:in|for|during) the|at) ${PART}`, (part) => ({ part: part as PartOfDay })),
  rule(`(?:for|lasting) ${LENGTH}`, (...groups) => lengthOf(minutesIn(...(groups as [string, string, string, string])))),
  rule(`(${CARDINAL})[ -](minutes?|mins?|hours?)`, (amount, step) => lengthOf(minutesIn(amount, '', step, ''))),
  rule('(?:for )?(?:all[ -]day|the whole day)', () => ({ length: 'all day' })),
  rule(`in ${LENGTH}`, (...groups) => ({ fromNow: { at: minutesIn(...(groups as [string, string, string, string])) } })),
  rule(`in (${AMOUNT}) (?:secs?|seconds?)`, (amount) => ({ fromNow: { at: numberIn(amount) / 60 } })),
  rule(`${LENGTH} (ago|from now)`, (amount, half, step, halfAfter, way) => ({
    fromNow: { at: minutesIn(amount, half, step, halfAfter) * (way === 'ago' ? -1 : 1) },
  })),
  rule(
    `(?:(?:in|for|from|over|during|within) )?(?:the )?(next|coming|last|past) (?:(${AMOUNT}) )?${STEP}`,
    (way, amount, step) => {
      const minutes = minutesIn(amount || 'one', '', step, '');
      return { fromNow: /next|coming/.test(way) ? { at: 0, until: minutes } : { at: -minutes, until: 0 } };
    },
  ),
  rule('(?:right )?now|at the moment', () => ({ fromNow: { at: 0 } })),
  ...REPEAT_RULES,
];

const lengthOf = (length: number): TimeParts | undefined => (length > 0 ? { length } : undefined);

const DAY_LEAD = /^(?:on|for|in|during|over|at|of|within|from|between|starting|before|after|until|by|since) /;
const CLOCK_LEAD = /^(?:at around|at about|at|around|for|to|from|between|starting at|before|after|until|by|since) /;
const JOIN = /^(?:to|until|through|and|-) /;
const DAY_JOIN = /^(?:to|until|through|and|or|-) /;

function boundIn(word: string): Bound | undefined {
  return /^(?:before|after|until|by|since)$/.test(word) ? (word as Bound) : undefined;
}

function takeDays(text: string): Taken<TimeParts>[] {
  const [word, after] = lead(DAY_LEAD, text);
  const bound = boundIn(word);
  const firsts = [...take(DAY_RULES, after), ...(word ? take(DAY_RULES, text) : [])];
  const ranges = firsts.flatMap(({ value: first, rest }) => {
    const [join, next] = lead(DAY_JOIN, rest);
    const either = join === 'or';
    const both = either || (join === 'and' && word !== 'between');
    return join
      ? take(DAY_RULES, next).map((last) => ({ days: { first, last: last.value, both, either }, rest: last.rest }))
      : [];
  });
  const inMonth = take(DATE_RANGE_RULES, after).flatMap(({ value: [first, last], rest }) => {
    const both = word !== 'between' && after.slice(0, -rest.length || undefined).includes(' and ');
    return first && last ? [{ days: { first, last, both }, rest }] : [];
  });
  const opens = /^(?:from|starting)$/.test(word) ? { opens: true as const } : {};
  const single = word === 'between' ? [] : firsts.map(({ value, rest }) => ({ days: { first: value, bound, ...opens }, rest }));
  return [...single, ...(bound ? [] : [...ranges, ...inMonth])].map(({ days, rest }) => ({ value: { days }, rest }));
}

function takeClock(text: string): Taken<TimeParts>[] {
  const [word, after] = lead(CLOCK_LEAD, text);
  const bound = word === 'from' ? word : boundIn(word);
  // "2-4pm" is one word, which the rules read as three.
  const spaced = after.replace(/^(\d[\w:.]*(?: [ap]m)?)-(?=\d)/, '$1 - ');
  const found = take(CLOCK_RULES, spaced).flatMap(({ value: at, rest }) => {
    const [join, next] = lead(JOIN, rest);
    const joins = join && (join === 'and') === (word === 'between') && (!bound || bound === 'from');
    const ranges = joins ? take(CLOCK_RULES, next).map((until) => ({ clock: { at, until: until.value }, rest: until.rest })) : [];
    const marked = at.form !== 'bare' || !['', 'for', 'to'].includes(word);
    const alone = marked && word !== 'between' && rest.length <= after.length && !(spaced !== after && rest.startsWith('- '));
    return [...(alone ? [{ clock: { at, bound }, rest }] : []), ...ranges];
  });
  return found.map(({ clock, rest }) => {
    const zone = takeZone(rest);
    return { value: { clock: { ...clock, zone: zone?.value } }, rest: zone?.rest ?? rest };
  });
}

/** Every piece that these words start with, longest first. They have been through `timeWord`. */
export function piecesAt(words: readonly string[]): Piece[] {
  const text = `${words.slice(0, LONGEST_PIECE).join(' ')} `;
  const spaces = (part: string): number => part.split(' ').length;
  const pieces = [...takeDays(text), ...takeClock(text), ...take(OTHER_RULES, text)].map(
    ({ value, rest }): Piece => ({ parts: value, words: spaces(text) - spaces(rest) }),
  );
  const part = BARE_PART.exec(text)?.[1];
  if (part) pieces.push({ parts: { part: part as PartOfDay }, words: 1, faint: true });
  for (const { value, rest } of takeRepeatEnd(text))
    pieces.push({ parts: { ends: value }, words: spaces(text) - spaces(rest), faint: true });
  return pieces.sort((one, other) => other.words - one.words);
}

/** Both pieces as one, unless they say the same thing twice. */
export function merged(one: TimeParts, other: TimeParts): TimeParts | undefined {
  const all = { ...one, ...other };
  if (one.days && other.days) all.days = mergedDays(one.days, other.days) ?? mergedDays(other.days, one.days);
  if (one.clock && other.clock) all.clock = mergedClocks(one.clock, other.clock);
  // "A weekly call every Monday".
  if (one.repeats && other.repeats) all.repeats = mergedRepeats(one.repeats, other.repeats);
  const twice = (['part', 'length', 'fromNow', 'ends'] as const).some((key) => one[key] && other[key] && one[key] !== other[key]);
  const lost =
    (one.days && !all.days) || (one.clock && !all.clock) || (one.repeats && !all.repeats) || (all.ends && !all.repeats);
  return twice || lost || (all.fromNow && (all.days || all.clock || all.part)) ? undefined : all;
}

function mergedRepeats(one: Repeat, other: Repeat): Repeat | undefined {
  if (one.minutes !== undefined || other.minutes !== undefined) {
    if (one.minutes !== undefined && other.minutes !== undefined) return undefined;
    const [interval, days] = one.minutes === undefined ? [other, one] : [one, other];
    const on = interval.on ? mergedRepeats(interval.on, days) : days;
    return on && (on.unit ? { ...interval, on } : interval);
  }
  if (!one.unit || !other.unit) return one.unit ? one : other;
  if (one.unit !== other.unit || (one.weekdays && other.weekdays)) return undefined;
  return { ...one, ...other, every: Math.max(one.every, other.every) };
}

/** "Monday", and not "next Monday". */
const isAnyWeek = (days: Days): days is Days & { kind: 'weekday' } => days.kind === 'weekday' && Object.keys(days).length === 2;

/** Beside a repeat, "on Monday and Friday" says on which days, and "until Friday" when it ends. */
function withDaysOfRepeat(parts: TimeParts): TimeParts {
  const { days, repeats } = parts;
  if (!days || !repeats) return parts;
  const { first, last, both, bound } = days;
  if (bound === 'until' || bound === 'before')
    return { ...parts, days: undefined, ends: { days: first, before: bound === 'before' } };
  if (!last) return parts.ends || bound || days.opens ? parts : { ...parts, ends: endWithin(first, repeats) };
  if (repeats.minutes && !repeats.on?.weekdays && isAnyWeek(first) && isAnyWeek(last) && !days.either) {
    const stretch = Array.from(
      { length: ((last.weekday - first.weekday + 7) % 7) + 1 },
      (_, at) => ((first.weekday + at - 1) % 7) + 1,
    );
    const weekdays = (both ? [first.weekday, last.weekday] : stretch).sort();
    return { ...parts, days: undefined, repeats: { ...repeats, on: { unit: 'week', every: repeats.on?.every ?? 1, weekdays } } };
  }
  if (both && first.kind === 'weekday' && last.kind === 'weekday' && repeats.unit === 'week' && !repeats.weekdays)
    return { ...parts, days: undefined, repeats: { ...repeats, weekdays: [first.weekday, last.weekday] } };
  return both ? parts : { ...parts, days: { first }, ends: { days: last, before: false } };
}

const UNITS = ['day', 'weekend', 'week', 'month', 'year'];

/** "Every day next week" stops with that week, where "every year in June" goes on. */
function endWithin(days: Days, { unit, weekdays, nth }: Repeat): RepeatEnd | undefined {
  if (!unit) return undefined;
  if (days.kind === 'stretch') return days.amount > 0 ? { unit: days.unit, amount: days.amount } : undefined;
  const within = days.kind === 'whole' ? days.unit : days.kind;
  return UNITS.indexOf(within) > UNITS.indexOf(weekdays && !nth ? 'day' : unit) ? { days, before: false } : undefined;
}

/** "Friday" and "next week". */
function mergedDays(day: NonNullable<TimeParts['days']>, week: NonNullable<TimeParts['days']>): TimeParts['days'] {
  const [{ first }, { first: whole }] = [day, week];
  if (day.last || week.last || week.bound || first.kind !== 'weekday' || whole.kind !== 'whole') return undefined;
  return whole.unit === 'week' ? { ...day, first: { ...first, weeks: whole.shift } } : undefined;
}

/** "after 2" and "before 5". */
function mergedClocks(from: NonNullable<TimeParts['clock']>, to: NonNullable<TimeParts['clock']>): TimeParts['clock'] {
  const opens = !from.until && (from.bound === undefined || from.bound === 'after' || from.bound === 'from');
  const closes = !to.until && (to.bound === 'before' || to.bound === 'until');
  return opens && closes ? { at: from.at, until: to.at, zone: from.zone ?? to.zone } : undefined;
}

const LONGEST_TIME = 30;

/** What the whole text says about time, or nothing if a word is left over. */
export function readTime(text: string): TimeParts | undefined {
  const words = text
    .trim()
    .split(/\s+/, LONGEST_TIME + 1)
    .map(timeWord);
  const from = (at: number, known: TimeParts): TimeParts | undefined => {
    if (at === words.length) return withDaysOfRepeat(known);
    for (const piece of piecesAt(words.slice(at))) {
      const both = merged(known, piece.parts);
      const whole = both && from(at + piece.words, both);
      if (whole) return whole;
    }
    return undefined;
  };
  return words.length <= LONGEST_TIME ? from(0, {}) : undefined;
}
