// An iCalendar time is a reading of the wall clock and the zone of that clock (RFC 5545, 3.3.5).
import ICAL from 'ical.js';
import { DateTime, FixedOffsetZone, IANAZone } from 'luxon';

export type Component = InstanceType<typeof ICAL.Component>;
export type Property = InstanceType<typeof ICAL.Property>;

/** An entry whose times cannot be worked out. */
export class Unreadable extends Error {}

/** How one property writes its times. A wall time is "2027-03-01T09:00:00", or only the date. */
export interface Clock {
  isDate: boolean;
  instantOf(wall: string): DateTime;
  wallOf(instant: DateTime): string;
  /** A property of this name that says the wall time in the same way. */
  property(name: string, wall: string): Property;
}

const WALL = "yyyy-MM-dd'T'HH:mm:ss";
const YEARS_DESCRIBED = 25;
/** ical.js lists a zone's changes of the clocks in one step, from the first to the year that is asked for. Outlook's begin in 1601. */
const [LAST_YEAR, MOST_CHANGES] = [2200, 2500];

export const wallText = (time: DateTime, isDate = false): string =>
  time.toFormat(isDate ? 'yyyy-MM-dd' : WALL, { locale: 'en-US' });
export const wallTime = (wall: string): DateTime => DateTime.fromISO(wall, { zone: 'utc' });

/** As they are written, without any `Z`. A period stands for its start. */
export function wallsOf(property: Property): string[] {
  return property
    .toJSON()
    .slice(3)
    .map((value: unknown) => String([value].flat()[0]).replace(/Z$/, ''));
}

function clock(isDate: boolean, zone: string, tzid?: string, suffix = ''): Clock {
  return {
    isDate,
    instantOf: (wall) => DateTime.fromISO(wall, { zone }),
    wallOf: (instant) => wallText(instant.setZone(zone), isDate),
    property: (name, wall) => new ICAL.Property([name, tzid ? { tzid } : {}, isDate ? 'date' : 'date-time', wall + suffix]),
  };
}

export const UTC = clock(false, 'utc', undefined, 'Z');
export const datesIn = (zone: string): Clock => clock(true, zone);
export const timesIn = (zone: string): Clock => (zone === 'UTC' ? UTC : clock(false, zone, zone));

/** Dates and floating times are the owner's, wherever they are. */
export function clockOf(property: Property, ownZone: string): Clock {
  const value = String([property.toJSON()[3]].flat()[0]);
  const tzid = property.getFirstParameter('tzid');
  if (!value.includes('T')) return datesIn(ownZone);
  if (value.endsWith('Z')) return UTC;
  if (!tzid) return clock(false, ownZone);
  // Some programs put a prefix before the name: "/mozilla.org/20050126_1/Europe/Berlin".
  const known = [3, 2, 1].map((parts) => tzid.split('/').slice(-parts).join('/')).find((name) => IANAZone.create(name).isValid);
  if (known) return clock(false, known, tzid);
  const zone = property.parent?.getTimeZoneByID(tzid);
  if (!zone || zone.component.getAllSubcomponents().reduce((sum, part) => sum + changesIn(part), 0) > MOST_CHANGES)
    throw new Unreadable();
  return {
    ...clock(false, ownZone, tzid),
    instantOf(wall) {
      const time = followed(wallTime(wall));
      // ical.js would take what is no time for one in the year 0.
      return time.isValid ? DateTime.fromSeconds(new ICAL.Time(time.toObject(), zone).toUnixTime()) : time;
    },
    wallOf: (instant) => ICAL.Time.fromJSDate(followed(instant).toJSDate(), true).convertToZone(zone).toString(),
  };
}

/** How often a part of a VTIMEZONE changes the clocks by its rule. Any rule but one day of one month in each year counts as endless. */
function changesIn(part: Component): number {
  const rule = part.getFirstPropertyValue('rrule');
  if (!(rule instanceof ICAL.Recur)) return 0;
  const { BYMONTH = [], BYDAY = [], BYMONTHDAY = [], BYSETPOS: _, ...others } = rule.parts;
  const days = BYDAY.length || BYMONTHDAY.length;
  const isYearly = rule.freq === 'YEARLY' && Object.keys(others).length === 0 && days <= BYMONTH.length && BYMONTH.length <= 1;
  const first = Number.parseInt(String(part.getFirstProperty('dtstart')?.toJSON()[3]), 10) || 0;
  return isYearly ? Math.max(Math.min(rule.until?.year ?? LAST_YEAR, LAST_YEAR) - first, 1) : Infinity;
}

function followed(time: DateTime): DateTime {
  if (time.year > LAST_YEAR) throw new Unreadable();
  return time;
}

/** A VTIMEZONE with the zone's changes of the clocks, from a year before the time on. */
export function zoneComponent(time: DateTime): Component {
  const { zone } = time;
  const [week, minute] = [7 * 86_400_000, 60_000];
  const start = +time.minus({ years: 1 }).startOf('day');
  const changes = [{ at: start, from: zone.offset(start), to: zone.offset(start) }];
  for (let at = start, from = zone.offset(at); at < start + YEARS_DESCRIBED * 53 * week; at += 2 * week) {
    const to = zone.offset(at + 2 * week);
    if (to === from) continue;
    let [before, after] = [at, at + 2 * week];
    while (after - before > minute) {
      const middle = before + Math.floor((after - before) / minute / 2) * minute;
      [before, after] = zone.offset(middle) === from ? [middle, after] : [before, middle];
    }
    changes.push({ at: after, from, to });
    from = to;
  }
  const offset = (minutes: number): string => FixedOffsetZone.instance(minutes).formatOffset(0, 'short');
  const observances = [...new Map(changes.map((change) => [`${change.from} ${change.to}`, change])).values()].map(
    ({ from, to }) => {
      const walls = changes
        .filter((change) => change.from === from && change.to === to)
        .map(({ at }) => wallText(DateTime.fromMillis(at + from * minute, { zone: 'utc' })));
      const properties = [
        ['dtstart', {}, 'date-time', walls[0]],
        ['tzoffsetfrom', {}, 'utc-offset', offset(from)],
        ['tzoffsetto', {}, 'utc-offset', offset(to)],
        ...walls.map((wall) => ['rdate', {}, 'date-time', wall]),
      ];
      return [to > from ? 'daylight' : 'standard', properties, []];
    },
  );
  return new ICAL.Component(['vtimezone', [['tzid', {}, 'text', zone.name]], observances]);
}
