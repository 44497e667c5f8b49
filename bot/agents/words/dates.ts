import type { ParsedComponents } from 'chrono-node';
import { casual } from 'chrono-node/en';
import { DateTime, type DateTimeUnit } from 'luxon';

/** Where and when the words were said. */
export interface Moment {
  sentAt: number;
  timezone: string;
}

/** A stretch of time. Ends are exclusive. */
interface Span {
  /** The owner's own words. */
  text: string;
  start: string;
  end: string;
  /** False for whole days. */
  timed: boolean;
  /** The span as a calendar takes it: `{dateTime, timeZone}`, or `{date}` for whole days. */
  from: Record<string, string>;
  until: Record<string, string>;
}

interface Stretch {
  start: DateTime;
  end: DateTime;
  timed: boolean;
}

const PARTS_OF_DAY: Record<string, [number, number]> = {
  morning: [0, 12],
  afternoon: [12, 18],
  evening: [17, 24],
  night: [17, 24],
};
const SHIFTS: Record<string, number> = { this: 0, next: 1, last: -1 };

/**
 * Reads the whole text as a date, or nothing. A `period` is looked at, so "3 May" is the nearest one; a `time` is planned, so it
 * is the next one, and "next week" is too vague.
 */
export function spanOf(text: string, kind: 'period' | 'time', { sentAt, timezone }: Moment): Span | undefined {
  const now = DateTime.fromMillis(sentAt, { zone: timezone });
  const words = text
    .toLowerCase()
    .replace(/['’]s$/, '')
    .replace(/\s+/g, ' ')
    .replace(/^(?:on|for|during|over) /, '');
  const stretch = kind === 'period' ? (longPeriod(words, now) ?? partOfDay(words, now)) : undefined;
  const found = stretch ?? parse(words, now, kind === 'time');
  if (!found?.start.isValid || !found.end.isValid || found.end <= found.start) return undefined;

  const iso = (time: DateTime): string => time.toISO({ suppressMilliseconds: true }) ?? '';
  const edge = (time: DateTime): Record<string, string> =>
    found.timed ? { dateTime: iso(time), timeZone: timezone } : { date: time.toISODate() ?? '' };
  return {
    text,
    start: iso(found.start),
    end: iso(found.end),
    timed: found.timed,
    from: edge(found.start),
    until: edge(found.end),
  };
}

/** chrono gives one instant for these, where a range is meant. Weeks start on Monday. */
function longPeriod(words: string, now: DateTime): Stretch | undefined {
  const today = now.startOf('day');
  const days = (start: DateTime, end: DateTime): Stretch => ({ start, end, timed: false });

  const [, shift = 'this', unit] = /^(?:(this|next|last) |(?:at )?the )?(week|weekend|month|year)$/.exec(words) ?? [];
  if (unit) {
    const whole = (unit === 'weekend' ? 'week' : unit) as DateTimeUnit;
    const start = today.startOf(whole).plus({ [whole]: SHIFTS[shift] });
    return days(unit === 'weekend' ? start.plus({ days: 5 }) : start, start.plus({ [whole]: 1 }));
  }
  const [, direction, count, step] =
    /^(?:in )?(?:the )?(next|coming|last|past) (?:(\d{1,3}) )?(day|week|month)s?$/.exec(words) ?? [];
  if (!step) return undefined;
  const length = { [step]: Number(count ?? 1) };
  const tomorrow = today.plus({ days: 1 });
  return direction === 'next' || direction === 'coming'
    ? days(today, today.plus(length))
    : days(tomorrow.minus(length), tomorrow);
}

function partOfDay(words: string, now: DateTime): Stretch | undefined {
  const [, day = '', part = ''] = /^(.+) (\w+)$/.exec(words === 'tonight' ? 'this night' : words) ?? [];
  if (!Object.hasOwn(PARTS_OF_DAY, part)) return undefined;
  const [from, until] = PARTS_OF_DAY[part] ?? [];
  const date = parse({ this: 'today', last: 'yesterday' }[day] ?? day, now, false)?.start;
  return date && { start: date.set({ hour: from }), end: date.set({ hour: until }), timed: true };
}

function parse(words: string, now: DateTime, planned: boolean): Stretch | undefined {
  const [, rest, amount, unit] = /^(.+) for (\d{1,3}|an?|half an) ?(h|hours?|mins?|minutes?)$/.exec(words) ?? [];
  const minutes = (amount === 'half an' ? 0.5 : Number(amount) || 1) * (unit?.startsWith('m') ? 1 : 60);
  const phrase = rest ?? words;
  if (planned && /^(?:this|next|last) (?:week|month|year)$/.test(phrase)) return undefined;

  const forwardDate = !/\b(?:last|past|ago|yesterday)\b/.test(phrase) && (planned || /^(?:this )?[a-z]+$/.test(phrase));
  const [result] = casual.parse(phrase, { instant: now.toJSDate(), timezone: now.offset }, { forwardDate });
  if (!result || !/^(?:the|at|from|in)?$/.test(phrase.replace(result.text, '').trim())) return undefined;

  const timed = result.start.isCertain('hour') || (planned && /morning|noon|evening|night/.test(phrase));
  if (rest && !timed) return undefined;
  const namesNoDay = !result.start.isCertain('day') && !result.start.isCertain('weekday');
  const place = (parts: ParsedComponents): DateTime => {
    if (timed && parts.isCertain('timezoneOffset'))
      return DateTime.fromJSDate(parts.date(), { zone: now.zone }).startOf('minute');
    // chrono knows one fixed offset, so the wall-clock time is placed in the zone here, on the right side of a change of clocks.
    const [year, month, day, hour = 0, minute] = (['year', 'month', 'day', 'hour', 'minute'] as const).map(
      (part) => parts.get(part) ?? undefined,
    );
    const date = DateTime.fromObject({ year, month, day }, { zone: now.zone });
    // Nobody means the small hours by "at 3".
    const afternoon = hour >= 1 && hour <= 6 && !parts.isCertain('meridiem') && !/(?:^|[ t])0\d[:.]|morning/.test(phrase);
    if (!timed) return date;
    const time = date.set({ hour: afternoon ? hour + 12 : hour, minute });
    // chrono took 03:00 for past and moved on a day, although 15:00 is still to come.
    return namesNoDay && time.minus({ days: 1 }) > now ? time.minus({ days: 1 }) : time;
  };

  const start = place(result.start);
  if (timed) return { start, end: result.end ? place(result.end) : start.plus({ minutes }), timed };
  const wholeMonth = result.start.isCertain('month') && namesNoDay;
  if (wholeMonth && planned) return undefined;
  return { start, end: (result.end ? place(result.end) : start).plus(wholeMonth ? { months: 1 } : { days: 1 }), timed };
}
