import { yielder } from '../../../core/concurrency/yielding.ts';
import type { Call } from '../../calls.ts';
import type { Run } from '../../run.ts';
import { failureIn } from '../../stop.ts';
import type { Span } from '../../time/span.ts';
import type { CalendarEvent, Events, Guest } from '../calendar.ts';
import { compactDate, compactUtc } from '../rules.ts';
import { type DavCalendar, discover } from './discover.ts';
import { NAMESPACES, resourcesIn, textIn, textShape } from './multistatus.ts';
import { Entry, type Occurrence } from './occurrences.ts';
import { type Component, type Property, wallTime } from './times.ts';

const MOST_EVENTS = 2000;
const ANSWERS: Record<string, Guest['answer']> = { ACCEPTED: 'accepted', DECLINED: 'declined', TENTATIVE: 'maybe' };
/** How servers turn down a filter that they lack. */
const UNSUPPORTED = [400, 403, 412, 422, 501];

/** An iCalendar object, as the server has it. */
export interface Stored {
  href: string;
  etag: string | undefined;
  text: string;
}

export interface DavEvent extends CalendarEvent {
  stored: Stored;
  key: string | undefined;
  home: DavCalendar;
}

export const addressOf = (property: Property): string => String(property.getFirstValue()).replace(/^mailto:/i, '');
export const isOwner = (property: Property, { addresses }: DavCalendar): boolean =>
  addresses.includes(addressOf(property).toLowerCase());
export const eventId = (href: string, key: string | undefined): string => (key ? `${href}#${key}` : href);
const textOf = (component: Component, name: string): string | undefined =>
  String(component.getFirstPropertyValue(name) ?? '') || undefined;
const upper = (text: string | undefined): string => text?.toUpperCase() ?? '';

function guestOf(property: Property): Guest {
  const answer = ANSWERS[upper(property.getFirstParameter('partstat'))] ?? 'not answered';
  return { address: addressOf(property), name: property.getFirstParameter('cn') || undefined, answer };
}

function eventOf({ component, key, ...span }: Occurrence, stored: Stored, home: DavCalendar): DavEvent[] {
  if (upper(textOf(component, 'status')) === 'CANCELLED') return [];
  const people = component
    .getAllProperties('attendee')
    .filter((each) => !/ROOM|RESOURCE/.test(upper(each.getFirstParameter('cutype'))));
  const own = people.find((each) => isOwner(each, home));
  const organiser = component.getFirstProperty('organizer');
  const isOthers = organiser !== null && !isOwner(organiser, home);
  const answer = own && isOthers ? guestOf(own).answer : undefined;
  const isFree = home.transparent || upper(textOf(component, 'transp')) === 'TRANSPARENT';
  const isBirthday = component.hasProperty('x-nextcloud-bc-field-type');
  const uid = textOf(component, 'uid') ?? stored.href;
  return [
    {
      ...span,
      stored,
      key,
      home,
      id: eventId(stored.href, key),
      uid,
      calendar: home.id,
      title: textOf(component, 'summary') ?? '(no title)',
      standing: answer === 'declined' ? 'declined' : isBirthday ? 'note' : isFree ? 'free' : 'busy',
      place: textOf(component, 'location'),
      notes: textOf(component, 'description'),
      url: textOf(component, 'url'),
      joinUrl: textOf(component, 'conference'),
      guests: people.filter((each) => each !== own).map(guestOf),
      // With no address of the owner's to go by, the event may well be their own.
      organiser: isOthers ? { ...guestOf(organiser), allows: home.addresses.length > 0 ? 'nothing' : 'changes' } : undefined,
      answer,
      series: key && stored.href,
    },
  ];
}

function query({ id }: DavCalendar, filter: string): Call {
  const events = `<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">${filter}</c:comp-filter></c:comp-filter>`;
  const body = `<?xml version="1.0" encoding="utf-8"?><c:calendar-query ${NAMESPACES}><d:prop><d:getetag/><c:calendar-data/></d:prop><c:filter>${events}</c:filter></c:calendar-query>`;
  return { operation: 'report', params: { href: id, body } };
}

export async function readEvents(run: Run, calendars: readonly DavCalendar[], span: Span): Promise<Events<DavEvent>[]> {
  // A server places dates and floating times in a zone of its own choice.
  const range = `<c:time-range start="${compactUtc(span.start.minus({ days: 1 }))}" end="${compactUtc(span.end.plus({ days: 1 }))}"/>`;
  const ask = (filters: string[]): Promise<{ text: string }[]> =>
    run.readAll(
      filters.flatMap((filter) => calendars.map((calendar) => query(calendar, filter))),
      textShape,
    );
  // Some servers match a series only by its first occurrence, so every series is asked for too.
  const answers = await ask([range, '<c:prop-filter name="RRULE"/>', '<c:prop-filter name="RDATE"/>']).catch((error: unknown) => {
    if (!UNSUPPORTED.includes(failureIn(error)?.status ?? 0)) throw error;
    return ask([range]);
  });
  const pages: Events<DavEvent>[] = [];
  for (const [at, calendar] of calendars.entries()) {
    const objects = new Map<string, Stored>();
    for (const { text } of answers.filter((_, index) => index % calendars.length === at)) {
      for (const { href, properties } of await resourcesIn(run, text, calendar.id)) {
        const etag = textIn(properties.get('getetag')) || undefined;
        objects.set(href, { href, etag, text: textIn(properties.get('calendar-data')) });
      }
    }
    pages.push(await eventsIn(run, objects.values(), calendar, span));
  }
  return pages;
}

async function eventsIn(run: Run, objects: Iterable<Stored>, calendar: DavCalendar, span: Span): Promise<Events<DavEvent>> {
  const pause = yielder();
  const page = { things: [] as DavEvent[], unreadable: 0 };
  for (const stored of objects) {
    if (page.things.length > MOST_EVENTS) return { ...page, cursor: stored.href };
    await pause();
    try {
      const occurrences = await new Entry(stored.text, run.moment.timezone).occurrences(span);
      for (const each of occurrences.filter(({ start, end }) => start < span.end && end >= span.start)) {
        await pause();
        page.things.push(...eventOf(each, stored, calendar));
      }
    } catch {
      // One entry that ical.js cannot take must not hide the others.
      if (!isOver(stored.text, span)) page.unreadable++;
    }
  }
  return page;
}

/** Whether its text shows, even unread, that all of it was over before the span. */
function isOver(text: string, { start }: Span): boolean {
  const lines = text.replace(/\r?\n[ \t]/g, '').replace(/^BEGIN:VTIMEZONE.*?^END:VTIMEZONE/gms, '');
  const dates = Array.from(lines.matchAll(/^(?:DTSTART|DTEND|RDATE|RRULE).*/gm), ([line]) => line.match(/\d{8}/g) ?? '99999999');
  return dates.length > 0 && dates.flat().every((date) => date < compactDate(start.minus({ months: 1 })));
}

export async function fetchStored(run: Run, href: string): Promise<Stored> {
  const { data, headers } = await run.call({ operation: 'get_event', params: { href } });
  return { href, etag: headers.etag, text: run.shaped(data, textShape).text };
}

export async function readEvent(run: Run, calendar: string, id: string, day: Span): Promise<DavEvent | undefined> {
  const home = (await discover(run)).find((each) => each.id === calendar);
  if (!home) return undefined;
  // A proxy that compresses may change the ETag of a GET, and never the one in a report.
  const [page] = await readEvents(run, [home], day);
  const listed = page?.things.find((event) => event.id === id);
  if (listed) return listed;
  const [href = '', key] = id.split('#');
  const stored = await fetchStored(run, href);
  try {
    const around = key ? wallTime(key) : day.start;
    const near = await new Entry(stored.text, run.moment.timezone).occurrences({ start: around, end: around });
    const found = near.find((each) => each.key === key);
    return found && eventOf(found, stored, home)[0];
  } catch {
    return run.fail('I can’t work out that event’s times any more. Please look at it in your calendar.');
  }
}
