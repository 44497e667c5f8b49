import { DateTime } from 'luxon';
import * as z from 'zod';
import { objectOf, textOf } from '../../catalog/json.ts';
import type { Call } from '../calls.ts';
import { gather, type Page } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Span } from '../time/span.ts';
import type { Calendar, CalendarApp, CalendarEvent, Guest } from './calendar.ts';

const MOST_EVENTS = 1000;
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const edge = z.object({ date: text, dateTime: text });

const eventShape = z.object({
  id: z.string(),
  status: text,
  summary: text,
  description: text,
  location: text,
  htmlLink: text,
  hangoutLink: text,
  transparency: text,
  eventType: text,
  recurringEventId: text,
  start: edge.optional(),
  end: edge.optional(),
  attendees: z
    .array(
      z.object({
        email: text,
        displayName: text,
        responseStatus: text,
        self: z.boolean().optional(),
        resource: z.boolean().optional(),
      }),
    )
    .default([]),
});
const eventsShape = z.object({ items: z.array(eventShape).default([]), nextPageToken: text });
const calendarsShape = z.object({
  items: z
    .array(
      z.object({
        id: z.string(),
        summary: text,
        summaryOverride: text,
        accessRole: text,
        primary: z.boolean().optional(),
        selected: z.boolean().optional(),
      }),
    )
    .default([]),
  nextPageToken: text,
});

const ANSWERS: Record<string, Guest['answer']> = { accepted: 'accepted', declined: 'declined', tentative: 'maybe' };
const iso = (time: DateTime): string => time.toISO({ suppressMilliseconds: true }) ?? '';

function eventOf(event: z.infer<typeof eventShape>, calendar: string, { moment }: Run): CalendarEvent[] {
  const [start, end] = [event.start, event.end].map((time) =>
    DateTime.fromISO(time?.dateTime ?? time?.date ?? '', { zone: moment.timezone }),
  );
  if (event.status === 'cancelled' || !start?.isValid || !end?.isValid) return [];
  const declined = event.attendees.some(({ self, responseStatus }) => self && responseStatus === 'declined');
  const isNote = event.eventType === 'birthday' || event.eventType === 'workingLocation';
  const others = event.attendees.filter(({ self, resource }) => !self && !resource);
  return [
    {
      id: event.id,
      calendar,
      title: event.summary ?? '(no title)',
      start,
      end,
      timed: event.start?.dateTime !== undefined,
      standing: declined ? 'declined' : isNote ? 'note' : event.transparency === 'transparent' ? 'free' : 'busy',
      place: event.location,
      notes: event.description,
      url: event.htmlLink,
      joinUrl: event.hangoutLink,
      guests: others.map(({ email = '', displayName, responseStatus = '' }) => ({
        address: email,
        name: displayName,
        answer: ANSWERS[responseStatus] ?? 'not answered',
      })),
      repeats: event.recurringEventId !== undefined,
    },
  ];
}

function eventsCall({ id }: Calendar, { start, end }: Span, pageToken?: string): Call {
  const within = { timeMin: iso(start), timeMax: iso(end) };
  const params = { calendarId: id, ...within, singleEvents: true, orderBy: 'startTime', maxResults: 250, pageToken };
  return { operation: 'calendar_events_list', params };
}

export const googleCalendar: CalendarApp = {
  main: { id: 'primary', name: 'your main calendar', main: true, selected: true, writable: true },

  calendars: (run) =>
    gather(async (pageToken) => {
      const call = { operation: 'calendar_calendar_list_list', params: { maxResults: 250, pageToken } };
      const { items, nextPageToken } = await run.read(call, calendarsShape);
      const things = items.map(({ id, summary, summaryOverride, primary = false, selected = false, accessRole = '' }) => ({
        id: primary ? 'primary' : id,
        name: summaryOverride ?? summary ?? id,
        main: primary,
        selected: primary || selected,
        writable: primary || /^(owner|writer)/.test(accessRole),
      }));
      return { things, cursor: nextPageToken };
    }, Infinity),

  async events(run, calendars, span): Promise<Page<CalendarEvent>[]> {
    const firsts = await run.readAll(
      calendars.map((calendar) => eventsCall(calendar, span)),
      eventsShape,
    );
    const pages: Page<CalendarEvent>[] = [];
    for (const [at, calendar] of calendars.entries()) {
      const page = async (token?: string): Promise<Page<CalendarEvent>> => {
        const found = token ? await run.read(eventsCall(calendar, span, token), eventsShape) : firsts[at];
        return { things: found?.items.flatMap((event) => eventOf(event, calendar.id, run)) ?? [], cursor: found?.nextPageToken };
      };
      pages.push(await gather(page, MOST_EVENTS));
    }
    return pages;
  },

  async event(run, calendarId, eventId): Promise<CalendarEvent | undefined> {
    const found = await run.read({ operation: 'calendar_events_get', params: { calendarId, eventId } }, eventShape);
    return eventOf(found, calendarId, run)[0];
  },

  create({ id }, { title, place, guests, start, end, timed }): Call {
    const edgeOf = (time: DateTime): object =>
      timed ? { dateTime: iso(time), timeZone: time.zoneName } : { date: time.toISODate() };
    const invited = guests.length > 0;
    const attendees = invited ? guests.map((email) => ({ email })) : undefined;
    const body = { summary: title, location: place, start: edgeOf(start), end: edgeOf(end), attendees };
    return { operation: 'calendar_events_insert', params: { calendarId: id, sendUpdates: invited ? 'all' : undefined, body } };
  },

  created: (answer) => ({ id: textOf(objectOf(answer).id), url: textOf(objectOf(answer).htmlLink) }),

  remove: ({ calendar, id, guests }) => ({
    operation: 'calendar_events_delete',
    params: { calendarId: calendar, eventId: id, sendUpdates: guests.length > 0 ? 'all' : undefined },
  }),
};
