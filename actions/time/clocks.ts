import { zoneNamed } from '../../core/zones.ts';
import { CARDINAL, numberIn, type Rule, rule, SPELT_HOUR, SPELT_MINUTES, type Taken } from './patterns.ts';

const HALF_DAY = 12 * 60;
export const WHOLE_DAY = 24 * 60;

/** A time of day, in minutes from midnight. */
export interface Clock {
  minutes: number;
  /** `bare` is a number that could be anything, and `open` a time that could be in either half of the day. */
  form: 'bare' | 'open' | 'exact' | 'midnight';
}

/** In hours. */
export const PARTS_OF_DAY = { morning: [0, 12], afternoon: [12, 18], evening: [17, 24], night: [17, 24] } as const;
export type PartOfDay = keyof typeof PARTS_OF_DAY;

const HOUR = `(\\d\\d?|${SPELT_HOUR})`;
const HALF = '(?: ?(am|pm))?';

function clock(hourSaid: string, minutes: number, half: string, marked: boolean): Clock | undefined {
  const hour = numberIn(hourSaid);
  if (hour > (half ? 12 : 24) || minutes > 59 || (hour === 24 && minutes > 0)) return undefined;
  if (minutes === 0 && (hour === 24 || (hour === 12 && half === 'am'))) return { minutes: WHOLE_DAY, form: 'midnight' };
  if (half) return { minutes: ((hour % 12) + (half === 'pm' ? 12 : 0)) * 60 + minutes, form: 'exact' };
  const exact = marked && (hour > 12 || hourSaid.startsWith('0'));
  return { minutes: hour * 60 + minutes, form: exact ? 'exact' : marked ? 'open' : 'bare' };
}

export const CLOCK_RULES: Rule<Clock>[] = [
  rule(`${HOUR}( o ?clock)?${HALF}`, (hour, oclock, half) => clock(hour, 0, half, oclock !== '')),
  rule(`(\\d\\d?)[:.h](\\d\\d)${HALF}`, (hour, minutes, half) => clock(hour, Number(minutes), half, true)),
  rule('(\\d\\d?) ?(\\d\\d) ?(am|pm)', (hour, minutes, half) => clock(hour, Number(minutes), half, true)),
  rule(`(${SPELT_HOUR}) (${SPELT_MINUTES})${HALF}`, (hour, minutes, half) => clock(hour, numberIn(minutes), half, true)),
  rule(`(?:a )?(half|quarter|${CARDINAL})(?: minutes)? past ${HOUR}${HALF}`, (amount, hour, half) =>
    clock(hour, amount === 'half' ? 30 : amount === 'quarter' ? 15 : numberIn(amount), half, true),
  ),
  rule(`(?:a )?quarter to ${HOUR}${HALF}`, (hour, half) => {
    const full = clock(hour, 0, half, true);
    return full && full.minutes > 0 ? { minutes: full.minutes - 15, form: full.form === 'open' ? 'open' : 'exact' } : undefined;
  }),
  rule('(?:12 |twelve )?(?:noon|midday|lunchtime)', () => ({ minutes: HALF_DAY, form: 'exact' })),
  rule('midnight', () => ({ minutes: WHOLE_DAY, form: 'midnight' })),
];

/** Whoever says "PST" in July means the time that the region keeps then. */
const REGIONS = new Map(
  Object.entries({
    'America/Los_Angeles': 'pt,pst,pdt,pacific,california,san francisco,sf,seattle',
    'America/Denver': 'mt,mst,mdt,mountain',
    'America/Chicago': 'ct,cst,cdt,central',
    'America/New_York': 'et,est,edt,eastern,ny,nyc,boston,washington',
    'Europe/London': 'bst,uk',
    'Europe/Berlin': 'cet,cest,germany,german,munich',
    'Asia/Kolkata': 'ist,india,kolkata,delhi,mumbai,bangalore',
    'Asia/Shanghai': 'china,beijing',
    'Asia/Singapore': 'sgt',
    'Asia/Tokyo': 'jst,japan',
    'Australia/Sydney': 'aest,aedt',
    UTC: 'utc,gmt',
  }).flatMap(([zone, names]) => names.split(',').map((name) => [name, zone] as const)),
);

/** The zone of a city, a region or an abbreviation. */
export function zoneOfPlace(place: string): string | undefined {
  return REGIONS.get(place.toLowerCase()) ?? zoneNamed(place);
}

/** "PST", "London time" or "UTC+2" at the start of the text. */
export function takeZone(text: string): Taken<string> | undefined {
  const [fixed, offset] = /^(?:utc|gmt)([+-]\d\d?(?::\d\d)?) /.exec(text) ?? [];
  const [spelt, place = ''] = /^(?:in )?([\p{L}/_]+(?: \p{L}+)??) time /u.exec(text) ?? [];
  const [short, letters = ''] = /^([a-z]{1,3}t|utc|pacific|eastern) /.exec(text) ?? [];
  const [found, value] = fixed ? [fixed, `UTC${offset}`] : spelt ? [spelt, zoneOfPlace(place)] : [short, REGIONS.get(letters)];
  return found && value ? { value, rest: text.slice(found.length) } : undefined;
}

const isEitherHalf = ({ form, minutes }: Clock): boolean =>
  (form === 'bare' || form === 'open') && minutes >= 45 && minutes < HALF_DAY + 60;

/** What people mean by a time, in minutes: two readings where they would differ, as for "at 8". */
export function readingsOf(time: Clock, part: PartOfDay | undefined): number[] {
  if (!isEitherHalf(time)) return [time.minutes];
  const early = time.minutes % HALF_DAY;
  if (part === 'morning' && early >= 60) return [early];
  if (part === 'night' && early < 6 * 60) return [early + WHOLE_DAY];
  if (part || early < 7 * 60) return [early + HALF_DAY];
  return early < 9 * 60 ? [early, early + HALF_DAY] : [early];
}

/** The same for "9 to 5" and "2 to 4pm". An end on the next day is past `WHOLE_DAY`. */
export function rangeReadingsOf(from: Clock, to: Clock, part: PartOfDay | undefined): [number, number][] {
  const early = from.minutes % HALF_DAY;
  let starts = from.form === 'midnight' ? [0] : readingsOf(from, part);
  if (isEitherHalf(from) && !isEitherHalf(to))
    starts = [[early + HALF_DAY, early].find((start) => start < to.minutes) ?? early + HALF_DAY];
  // "8 to 5" is a working day.
  else if (starts.length > 1 && to.minutes % HALF_DAY < early) starts = [early];
  return starts.map((start) => {
    const step = isEitherHalf(to) ? HALF_DAY : WHOLE_DAY;
    return [start, start + ((((to.minutes - start) % step) + step) % step || step)];
  });
}

/** The evening's reading of an hour that is taken for the morning's. */
export function laterReadingOf(time: Clock, minutes: number): number | undefined {
  return isEitherHalf(time) && minutes < HALF_DAY ? minutes + HALF_DAY : undefined;
}
