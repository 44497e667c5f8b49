import * as z from 'zod';
import type { Call } from '../../calls.ts';
import { gather, type Page } from '../../layout.ts';
import type { Span } from '../../time/span.ts';
import type { Calendar, CalendarApp } from '../calendar.ts';
import { eventOf, eventShape, eventsShape, type GoogleEvent, iso, text } from './events.ts';
import { changeEvent, createEvent, removeEvents } from './writes.ts';

const MOST_EVENTS = 1000;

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

function eventsCall({ id }: Pick<Calendar, 'id'>, { start, end }: Span, pageToken?: string): Call {
  const within = { timeMin: iso(start), timeMax: iso(end) };
  const params = { calendarId: id, ...within, singleEvents: true, orderBy: 'startTime', maxResults: 250, pageToken };
  return { operation: 'calendar_events_list', params };
}

export const googleCalendar: CalendarApp<Calendar, GoogleEvent> = {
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

  async events(run, calendars, span): Promise<Page<GoogleEvent>[]> {
    const firsts = await run.readAll(
      calendars.map((calendar) => eventsCall(calendar, span)),
      eventsShape,
    );
    const pages: Page<GoogleEvent>[] = [];
    for (const [at, calendar] of calendars.entries()) {
      const page = async (token?: string): Promise<Page<GoogleEvent>> => {
        const found = token ? await run.read(eventsCall(calendar, span, token), eventsShape) : firsts[at];
        return { things: found?.items.flatMap((event) => eventOf(event, calendar.id, run)) ?? [], cursor: found?.nextPageToken };
      };
      pages.push(await gather(page, MOST_EVENTS));
    }
    return pages;
  },

  async event(run, calendarId, eventId, day): Promise<GoogleEvent | undefined> {
    // It is nearly always on its day still, and the list needs no further tool.
    const { items } = await run.read(eventsCall({ id: calendarId }, day), eventsShape);
    const found =
      items.find(({ id }) => id === eventId) ??
      (await run.read({ operation: 'calendar_events_get', params: { calendarId, eventId } }, eventShape));
    return eventOf(found, calendarId, run)[0];
  },

  create: createEvent,
  change: changeEvent,
  remove: removeEvents,
};
