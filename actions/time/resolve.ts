import { DateTime } from 'luxon';
import { laterReadingOf, PARTS_OF_DAY, type PartOfDay, rangeReadingsOf, readingsOf, WHOLE_DAY } from './clocks.ts';
import { type DayRange, rangeOf, type Tense } from './days.ts';
import { readTime, type TimeParts } from './pieces.ts';
import { firstOfSeries, type Planned } from './series.ts';
import { readShift, shiftedText } from './shift.ts';
import {
  clockLabel,
  clockText,
  dayLabel,
  isOneDay,
  isUnclear,
  LONG_AGO,
  type Moment,
  nextDay,
  nowOf,
  type Span,
  spanLabel,
  type Unclear,
  unclear,
} from './span.ts';

/** What was said about time. It stays words until its action runs, since the owner's zone may be learnt in between. */
export interface SaidTime {
  text: string;
  /** When it was said, if not with the request. */
  at?: number;
  /** What it corrects: "no, Friday" keeps the hour. */
  earlier?: SaidTime;
  /** The length in it is that of something else, and not of this time. */
  withoutLength?: boolean;
}

type Clock = NonNullable<TimeParts['clock']>;

interface Setting {
  now: DateTime;
  /** The day from which the days that were named count. */
  today: DateTime;
  tense: Tense;
}

const USUAL_LENGTH = 60;
const DAYS_AFTER = 7;

/** `lean` settles "at 8" where the rest of the request does, as "dinner" would. */
export function resolveTime(given: SaidTime, moment: Moment, tense: Tense, lean?: PartOfDay): Planned | Unclear {
  const said = withoutShifts(given, (earlier) => resolveTime(earlier, moment, tense, lean));
  const { parts: all, daysAt } = corrected(said, moment.sentAt);
  const parts = all && given.withoutLength ? { ...all, length: undefined } : all;
  const now = nowOf({ ...moment, sentAt: said.at ?? moment.sentAt });
  if (!parts || (parts.repeats && (tense !== 'planned' || parts.fromNow)))
    return unclear(`I can’t read “${said.text}” as one time. When do you mean?`);
  const setting = { now, today: nowOf({ ...moment, sentAt: daysAt }).startOf('day'), tense };
  const found = parts.repeats ? seriesOf({ ...parts, repeats: parts.repeats }, setting, lean) : spanOf(parts, setting, lean);
  if (isUnclear(found)) return found;
  if (found.end <= found.start) return unclear('That ends before it starts. When do you mean?');
  const over = found.timed ? found.start < now.startOf('minute') : found.end <= now;
  return tense === 'planned' && over ? unclear(`${spanLabel(found, now)} has passed. When shall it be?`) : found;
}

function seriesOf(parts: Parameters<typeof firstOfSeries>[0], setting: Setting, lean: PartOfDay | undefined): Planned | Unclear {
  const { last, bound } = parts.days ?? {};
  const from = last ? unclear('On which day is the first one?') : daysOf(parts.days, setting);
  if (isUnclear(from)) return from;
  const start = bound === 'after' ? { start: from.end, end: nextDay(from.end) } : from;
  // "Every day at 9" is the same hour whether or not today's has passed.
  const early = { ...setting, now: setting.now.startOf('day') };
  return firstOfSeries(parts, start, setting.now, (date) => {
    const { day, month, year } = date;
    const span = spanOf({ ...parts, days: { first: { kind: 'date', day, month, year } } }, early, lean);
    if (!isUnclear(span)) return span;
    // The question is about the hour, and this day need not be the first.
    const own = `${dayLabel(date, early.now)}, `;
    return { ...span, options: span.options.map(({ label, text }) => ({ label: label.replace(own, ''), text })) };
  });
}

/** With each "an hour later" as the time that it leads to. One that leads nowhere stays, and so cannot be read. */
function withoutShifts(said: SaidTime, resolve: (earlier: SaidTime) => Planned | Unclear): SaidTime {
  const { earlier, at } = said;
  if (!earlier) return said;
  const shift = readShift(said.text);
  if (!shift) return { ...said, earlier: withoutShifts(earlier, resolve) };
  const before = resolve(earlier);
  const text = !isUnclear(before) && shiftedText(before, shift);
  if (!text || !before.recurrence) return { text: text || said.text, at };
  // A series stays one, and takes its weekday along.
  const weekday = { text: before.start.plus(shift).toFormat('cccc'), at, earlier: withoutShifts(earlier, resolve) };
  return { text, at, earlier: weekday };
}

/** What was said, with its corrections worked in. */
export function partsSaid(said: SaidTime): TimeParts | undefined {
  return corrected(said, 0).parts;
}

/** The zone that the hour was given in, if it was another. */
export function zoneSaid(said: SaidTime): string | undefined {
  return corrected(said, 0).parts?.clock?.zone;
}

/** The length in "30 minutes on Friday", and what else was said, if anything. */
export function lengthSaid(said: SaidTime): { minutes?: number; rest?: SaidTime } {
  const { parts } = corrected(said, 0);
  const { length, ...others } = parts ?? {};
  const rest = !parts || Object.values(others).some(Boolean) ? { ...said, withoutLength: true } : undefined;
  return { minutes: typeof length === 'number' ? length : undefined, rest };
}

function corrected(said: SaidTime, sentAt: number): { parts?: TimeParts; daysAt: number } {
  const parts = readTime(said.text);
  const own = said.at ?? sentAt;
  const { parts: old, daysAt = own } = said.earlier ? corrected(said.earlier, sentAt) : {};
  if (!parts || !old || parts.fromNow) return { parts: parts && { length: old?.length, ...parts }, daysAt: own };
  const all = { ...keptOf(old, parts), ...parts, clock: clockOf(old, parts) };
  return { parts: { ...all, ...repeatOf(old, parts, all) }, daysAt: parts.days ? own : daysAt };
}

/** A correction leaves a series a series. "No, Friday" is about its weekday, and "until May" about its end. */
function repeatOf(old: TimeParts, parts: TimeParts, { days }: TimeParts): TimeParts {
  const repeats = parts.repeats ?? old.repeats;
  const ends = parts.ends ?? old.ends;
  if (!repeats) return {};
  const { first, bound } = parts.days ?? {};
  if (first && bound === 'until') return { repeats, days: old.days, ends: { days: first, before: false } };
  if (first?.kind === 'weekday' && !parts.repeats && repeats.weekdays?.length === 1)
    return { repeats: { ...repeats, weekdays: [first.weekday] }, ends };
  return { repeats, ends, days: parts.repeats?.weekdays && !first ? undefined : days };
}

/** What still holds of an earlier time, beside its hour. */
function keptOf(old: TimeParts, parts: TimeParts): TimeParts {
  const { days, clock, part, length } = parts;
  if (days && (days.last || !/^(?:offset|weekday|date)$/.test(days.first.kind))) return {};
  if (!clock && !part && length !== 'all day') return { ...old, fromNow: days ? undefined : old.fromNow };
  const [[start, end] = []] = old.clock?.until ? rangeReadingsOf(old.clock.at, old.clock.until, old.part) : [];
  const lasted = start !== undefined && end !== undefined ? end - start : old.length === 'all day' ? undefined : old.length;
  // "Make it 7" stays in the half of the day that was meant before.
  const [before, other] = old.clock ? readingsOf(old.clock.at, old.part) : [];
  const isOpen = clock && readingsOf(clock.at, undefined).length > 1 && before !== undefined && other === undefined;
  return {
    days: old.days,
    length: lasted,
    part: clock && (old.part ?? (isOpen ? (before < WHOLE_DAY / 2 ? 'morning' : 'evening') : undefined)),
  };
}

/** A new hour is in the zone of the old one, and "until 5" moves only the end. */
function clockOf(old: TimeParts, parts: TimeParts): TimeParts['clock'] {
  const { clock, length } = parts;
  if (!clock) return keptOf(old, parts).clock && old.clock && { ...old.clock, until: length ? undefined : old.clock.until };
  if (clock.bound === 'until' && old.clock && !old.clock.bound) return { ...old.clock, until: clock.at };
  return { ...clock, zone: clock.zone ?? old.clock?.zone };
}

function spanOf(parts: TimeParts, setting: Setting, lean: PartOfDay | undefined): Span | Unclear {
  const { now, tense } = setting;
  const length = typeof parts.length === 'number' ? parts.length : undefined;
  if (parts.fromNow) {
    const { at, until } = parts.fromNow;
    if (until !== undefined && tense === 'planned') return unclear('At what time?');
    const start = now.startOf('minute').plus({ minutes: at });
    const end =
      until === undefined ? start.plus({ minutes: length ?? USUAL_LENGTH }) : now.startOf('minute').plus({ minutes: until || 1 });
    return { start, end, timed: true, point: until === undefined && !length };
  }
  const days = daysOf(parts.days, setting);
  if (isUnclear(days)) return days;
  if (!parts.clock && !parts.part) {
    const isRest = parts.days?.first.kind === 'whole' && parts.days.first.rest && tense === 'coming';
    if (isRest) return { start: now.startOf('minute'), end: days.end, timed: true };
    if (tense !== 'planned')
      return length ? unclear('From what time?') : bounded({ ...days, timed: false }, parts.days?.bound, setting);
    const { first, last, bound = 'by' } = parts.days ?? {};
    const vague = !last && first?.kind !== 'weekday' && !isOneDay(days) && (first?.kind !== 'whole' || first.unit !== 'weekend');
    if (!first || vague || bound !== 'by') return unclear('On which day?');
    return length ? unclear('At what time?') : { ...days, timed: false };
  }
  if (!isOneDay(days)) return unclear('On which one day?');
  const { clock, part } = parts;
  if (!clock) {
    if (tense === 'planned') return unclear('At what time?');
    const [from, until] = PARTS_OF_DAY[part ?? 'morning'];
    const span = { start: at(days.start, from * 60), end: at(days.start, until * 60), timed: true };
    return bounded(span, parts.days?.bound, setting);
  }
  if (tense === 'planned' && (clock.bound ?? 'from') !== 'from' && clock.bound !== 'by') return unclear('At what time exactly?');
  const spans = spansOn(days.start, { ...parts, clock }, length, setting, lean);
  const [only, other] = spans;
  if (!only) return unclear(`The clocks skip that time on ${dayLabel(days.start, now)}. When shall it be?`);
  if (other) return { question: 'Which do you mean?', options: spans.map((span) => optionFor(span, clock, now)) };
  if (tense === 'planned') return only;
  return clock.bound ? withinDay(only.start, clock, days.start, setting) : bounded(only, parts.days?.bound, setting);
}

function daysOf(days: TimeParts['days'], { today, tense, now }: Setting): DayRange | Unclear {
  if (!days) return { start: today, end: nextDay(today) };
  const { first, last, both, either, bound } = days;
  const which = (question: string, ranges: (DayRange | undefined)[]): Unclear => ({
    question,
    options: ranges.flatMap((range) =>
      range ? [{ label: dayLabel(range.start, now), text: `${bound ?? 'on'} ${range.start.toISODate()}` }] : [],
    ),
  });
  const range = rangeOf(first, today, bound === 'since' ? 'past' : tense);
  if (!range) return unclear('There is no such date. When do you mean?');
  if ([first, last].some((day) => day?.kind === 'date' && day.swappable)) {
    if (last || first.kind !== 'date') return unclear('Which dates do you mean? Please name the months.');
    return which('Which date do you mean?', [
      range,
      rangeOf({ ...first, day: first.month ?? 1, month: first.day }, today, tense),
    ]);
  }
  if (first.kind === 'date' && first.weekday && first.weekday !== range.start.weekday)
    return unclear(`That date is ${dayLabel(range.start, now)}. Which day do you mean?`);
  if (!last) return range;
  // A weekday or a date is the first such after the start, and "tomorrow" counts from today.
  const follows = last.kind === 'date' || (last.kind === 'weekday' && last.weeks === undefined && !last.last);
  const until = follows ? rangeOf(last, range.start, 'planned') : rangeOf(last, today, tense);
  if (!until) return unclear('There is no such date. When do you mean?');
  if (either && tense === 'planned') return which('On which day?', [range, until]);
  if (both && until.start > range.end) return which('I take one stretch of days at a time. Which first?', [range, until]);
  return both
    ? { start: DateTime.min(range.start, until.start), end: DateTime.max(range.end, until.end) }
    : { start: range.start, end: until.end };
}

/** By the wall clock, so on the right side of a change of the clocks. */
function at(day: DateTime, minutes: number, zone?: string): DateTime {
  const { year, month, day: date } = day.plus({ days: Math.floor(minutes / WHOLE_DAY) });
  const time = { hour: Math.floor((minutes % WHOLE_DAY) / 60), minute: minutes % 60 };
  return DateTime.fromObject({ year, month, day: date, ...time }, { zone: zone ?? day.zone }).setZone(day.zone);
}

/** Every span that the hours could mean. None is a time that the clocks skip. */
function spansOn(
  day: DateTime,
  { clock, days, part }: TimeParts & { clock: Clock },
  length: number | undefined,
  { now, tense }: Setting,
  lean: PartOfDay | undefined,
): Span[] {
  const isNight = part === 'night' || !days || clock.bound !== undefined;
  const starts = clock.at.form === 'midnight' && !isNight ? [0, WHOLE_DAY] : readingsOf(clock.at, part ?? lean);
  const readings = clock.until ? rangeReadingsOf(clock.at, clock.until, part ?? lean) : starts.map((start) => [start]);
  const placed = (shift: number, [from = 0, until]: number[]): Span[] => {
    const start = at(day, from + shift, clock.zone);
    const there = start.setZone(clock.zone ?? day.zone);
    if (tense === 'planned' && (there.hour * 60 + there.minute) % WHOLE_DAY !== from % WHOLE_DAY) return [];
    return (tense === 'planned' ? there.getPossibleOffsets() : [there]).map((each) => {
      const own = each.setZone(day.zone);
      const end = until === undefined ? own.plus({ minutes: length ?? USUAL_LENGTH }) : at(day, until + shift, clock.zone);
      return { start: own, end, timed: true, point: until === undefined && !length };
    });
  };
  const isOver = ({ start, end }: Span): boolean => (tense === 'planned' ? start < now.startOf('minute') : end <= now);
  // An hour that has passed is the next day's if no day was named, and next week's if a weekday was.
  const isWeekday = days?.first.kind === 'weekday' && Object.keys(days.first).length === 2;
  const shift = tense === 'past' || (clock.bound && tense !== 'planned') ? 0 : !days ? 1 : isWeekday ? 7 : 0;
  const spans = readings.flatMap((reading) => {
    const first = placed(0, reading);
    if (!first.some(isOver) || (tense !== 'planned' && shift === 0)) return first;
    const later = readings.length === 1 && !clock.until && !part ? laterReadingOf(clock.at, reading[0] ?? 0) : undefined;
    const tonight = later === undefined ? [] : placed(0, [later]).filter((span) => !isOver(span));
    return [...tonight, ...placed(shift * WHOLE_DAY, reading)];
  });
  const coming = spans.filter((span) => !isOver(span));
  return (tense === 'planned' && coming.length > 0 ? coming : spans).sort((one, other) => +one.start - +other.start);
}

function optionFor(span: Span, clock: Clock, now: DateTime): Unclear['options'][number] {
  const { start, end } = span;
  const offset = ` UTC${start.toFormat('Z')}`;
  const twice = start.getPossibleOffsets().length > 1 ? offset : '';
  const from = clockLabel(start);
  const hours = from.replace(/^1[012]:\d\d/, (time) => `${time}${start.hour < 12 ? 'am' : 'pm'}`);
  const text = clock.until ? `from ${hours} to ${clockText(end)}` : `${clock.bound ?? 'at'} ${hours}`;
  const label = clock.until ? spanLabel(span, now) : `${dayLabel(start, now)}, ${clock.bound ? `${clock.bound} ` : ''}${from}`;
  return { label: label + twice, text: `${start.toISODate()} ${text}${clock.zone ? offset : twice}` };
}

/** "after 3", "until 5": the rest of that day, or its start. */
function withinDay(edge: DateTime, { bound }: Clock, day: DateTime, { now, tense }: Setting): Span {
  const soFar = now.startOf('minute').plus({ minutes: 1 });
  if (bound === 'since') return { start: edge > now ? edge.minus({ days: 1 }) : edge, end: soFar, timed: true };
  if (bound === 'after' || bound === 'from') return { start: edge, end: nextDay(DateTime.max(day, edge)), timed: true };
  const fromNow = bound !== 'before' && tense === 'coming' && day.hasSame(now, 'day') && now < edge;
  return { start: fromNow ? now.startOf('minute') : day, end: edge, timed: true };
}

/** "before Friday", "since Monday at 3". */
function bounded(span: Span, bound: Clock['bound'], { today, tense }: Setting): Span {
  if (!bound) return span;
  const { timed } = span;
  const tomorrow = nextDay(today);
  const [opens, closes] = span.point ? [span.start, span.start] : [span.start, span.end];
  if (bound === 'since' || bound === 'from') return { start: opens, end: tomorrow, timed };
  if (bound === 'after')
    return { start: closes, end: tense === 'past' ? tomorrow : closes.startOf('day').plus({ days: DAYS_AFTER }), timed };
  const start = tense === 'past' ? DateTime.fromMillis(LONG_AGO, { zone: today.zone }) : today;
  return { start, end: bound === 'before' ? opens : closes, timed };
}
