// A stand-in for Google Calendar's API, as strict as its discovery document.
import { type Context, Hono } from 'hono';
import { IANAZone } from 'luxon';
import { type Api, type Grant, googleError, needs, pageOf, type Quirks } from './api.ts';
import type { Calendars, Edge, EventFields, StoredEvent } from './calendar-store.ts';

type Asked = Context<{ Variables: Grant }>;

const EVENTS = '/calendar/v3/calendars/:calendar/events';
const LIST = needs('calendar', 'calendar.readonly', 'calendar.calendarlist', 'calendar.calendarlist.readonly');
const READ = needs('calendar', 'calendar.readonly', 'calendar.events', 'calendar.events.readonly');
const WRITE = needs('calendar', 'calendar.events');
const WITH_OFFSET = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

const notFound = (): Response => googleError(404, 'notFound', 'Not Found');
const invalid = (message: string, reason = 'invalid'): Response => googleError(400, reason, message);
const calendarOf = (c: Asked): string => c.req.param('calendar') ?? '';

function problemWith(calendars: Calendars, { start, end, recurrence, attendees = [] }: EventFields): Response | undefined {
  for (const [name, edge] of Object.entries({ start, end }) as [string, Edge | undefined][]) {
    if (!edge?.date && !edge?.dateTime) return invalid(`Missing ${name} time.`, 'required');
    if ((edge.date && edge.dateTime) || !calendars.timeOf(edge).isValid) return invalid(`Invalid ${name} time.`);
    if (edge.timeZone && !IANAZone.isValidZone(edge.timeZone)) return invalid(`Invalid time zone definition for ${name} time.`);
    if (edge.dateTime && !edge.timeZone && (recurrence || !WITH_OFFSET.test(edge.dateTime)))
      return invalid(`Missing time zone definition for ${name} time.`, 'required');
  }
  if (Boolean(start.date) !== Boolean(end.date))
    return invalid('Start and end times must either both be date or both be dateTime.', 'badRequest');
  if (calendars.timeOf(end) < calendars.timeOf(start)) return invalid('The specified time range is empty.', 'timeRangeEmpty');
  if (recurrence?.some((line) => !/^RRULE:FREQ=[\w=;,-]+$/.test(line))) return invalid('Invalid recurrence rule.');
  return attendees.some(({ email }) => !/^\S+@\S+$/.test(email ?? '')) ? invalid('Invalid attendee email.') : undefined;
}

/** Objects merge, a list replaces, and `null` clears. */
function patched<T extends object>(old: T, patch: object): T {
  const entries = Object.entries(patch).map(([name, value]) => {
    const isObject = value && typeof value === 'object' && !Array.isArray(value);
    return [name, isObject ? patched(Object(old)[name] ?? {}, value) : (value ?? undefined)];
  });
  return { ...old, ...Object.fromEntries(entries) };
}

export function calendarApi(calendarsOf: (account: string) => Calendars, quirks: Quirks): Api {
  const api: Api = new Hono();
  const own = (c: Asked): Calendars => calendarsOf(c.get('account'));

  const refusal = (c: Asked): Response | undefined => {
    const entry = own(c).entryOf(calendarOf(c));
    if (!entry) return notFound();
    const mayWrite = /^(owner|writer)$/.test(entry.accessRole ?? 'owner');
    return mayWrite ? undefined : googleError(403, 'requiredAccessLevel', 'You need to have writer access to this calendar.');
  };

  const saved = (c: Asked, fields: EventFields): StoredEvent => {
    const event = own(c).save(fields, calendarOf(c));
    const others = event.organizer?.self ? (event.attendees ?? []) : [event.organizer];
    for (const person of c.req.query('sendUpdates') === 'all' ? others : [])
      if (person && !person.self) own(c).notices.push({ to: person.email, summary: event.summary });
    return event;
  };

  /** The event that a write is about, if it may be made. */
  const target = (c: Asked): StoredEvent | Response => {
    const event = own(c).find(calendarOf(c), c.req.param('id') ?? '');
    const isStale = (c.req.header('if-match') ?? event?.etag) !== event?.etag;
    return refusal(c) ?? (!event ? notFound() : isStale ? googleError(412, 'conditionNotMet', 'Precondition Failed') : event);
  };

  api.get('/calendar/v3/users/me/calendarList', LIST, (c) => {
    const { page, nextPageToken } = pageOf(c, own(c).list, Math.min(Number(c.req.query('maxResults') ?? 100), 250), quirks);
    return c.json({ kind: 'calendar#calendarList', items: page, nextPageToken });
  });

  api.get(EVENTS, READ, (c) => {
    const { timeMin, timeMax, singleEvents, orderBy, q = '', maxResults = '250' } = c.req.query();
    const [calendars, calendar] = [own(c), calendarOf(c)];
    if (!calendars.entryOf(calendar)) return notFound();
    if ([timeMin, timeMax].some((time) => time !== undefined && !WITH_OFFSET.test(time)))
      return invalid('Bad Request', 'badRequest');
    if (orderBy === 'startTime' && singleEvents !== 'true')
      return invalid('The requested ordering is not available for the particular query.', 'badRequest');
    const [from, to] = [timeMin ? Date.parse(timeMin) : -Infinity, timeMax ? Date.parse(timeMax) : Infinity];
    if (from >= to) return invalid('The specified time range is empty.', 'timeRangeEmpty');
    const events = (singleEvents === 'true' ? calendars.single(calendar, to) : [...calendars.stored(calendar).values()])
      .filter(
        ({ status, start, end, recurrence }) =>
          status !== 'cancelled' && +calendars.timeOf(start) < to && (recurrence || +calendars.timeOf(end) > from),
      )
      .filter(({ summary, location, description, attendees }) =>
        JSON.stringify([summary, location, description, attendees]).toLowerCase().includes(q.toLowerCase()),
      );
    if (orderBy === 'startTime') events.sort((one, other) => +calendars.timeOf(one.start) - +calendars.timeOf(other.start));
    const { page, nextPageToken } = pageOf(c, events, Math.min(Number(maxResults), 2500), quirks);
    return c.json({ kind: 'calendar#events', timeZone: calendars.zone, items: page, nextPageToken });
  });

  api.get(`${EVENTS}/:id`, READ, (c) => {
    const event = own(c).find(calendarOf(c), c.req.param('id'));
    return event ? c.json(event) : notFound();
  });

  api.post(EVENTS, WRITE, async (c) => {
    const fields = await c.req.json<EventFields>();
    return refusal(c) ?? problemWith(own(c), fields) ?? c.json(saved(c, fields));
  });

  api.patch(`${EVENTS}/:id`, WRITE, async (c) => {
    const event = target(c);
    if (event instanceof Response) return event;
    const { attendeesOmitted, ...patch } = await c.req.json<Partial<EventFields>>();
    const reply = patch.attendees?.find(({ email }) => event.attendees?.some((each) => each.self && each.email === email));
    if (attendeesOmitted) patch.attendees = event.attendees?.map((each) => (each.self ? { ...each, ...reply } : each));
    const isShared = ['summary', 'start', 'end', 'recurrence'].some((name) => name in patch);
    if (isShared && !event.organizer?.self && !event.guestsCanModify)
      return googleError(403, 'forbiddenForNonOrganizer', 'Shared properties can only be changed by the organizer of the event.');
    const fields = patched(event, patch);
    return problemWith(own(c), fields) ?? c.json(saved(c, fields));
  });

  api.delete(`${EVENTS}/:id`, WRITE, (c) => {
    const event = target(c);
    if (event instanceof Response) return event;
    if (event.status === 'cancelled') return googleError(410, 'deleted', 'Resource has been deleted');
    saved(c, { ...event, status: 'cancelled' });
    return c.body(null, 204);
  });
  return api;
}
