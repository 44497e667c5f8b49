// The calendars of one account of the stand-in for Google Calendar.
import { randomBytes } from 'node:crypto';
import ICAL from 'ical.js';
import { DateTime } from 'luxon';

export interface Edge {
  date?: string;
  dateTime?: string;
  timeZone?: string;
}

export interface Attendee {
  email: string;
  displayName?: string;
  responseStatus?: string;
  self?: boolean;
}

export interface EventFields {
  [other: string]: unknown;
  id?: string;
  summary?: string;
  start: Edge;
  end: Edge;
  status?: string;
  recurrence?: string[];
  recurringEventId?: string;
  attendees?: Attendee[];
  organizer?: Attendee;
}

export type StoredEvent = EventFields & { id: string; etag: string };

export interface CalendarEntry {
  id: string;
  summary: string;
  primary?: boolean;
  selected?: boolean;
  accessRole?: string;
}

export type SampleCalendar = CalendarEntry & { account: string };
export type SampleEvent = EventFields & { account: string; calendar?: string };

const MOST_OCCURRENCES = 730;

export class Calendars {
  readonly account: string;
  readonly list: CalendarEntry[];
  /** The calendars' own zone, in which a date starts. */
  zone = 'UTC';
  /** Whom Google would have written to, and about what. */
  readonly notices: { to: string; summary?: string }[] = [];
  readonly #events = new Map<string, Map<string, StoredEvent>>();
  #version = 1;

  constructor(account: string) {
    this.account = account;
    this.list = [{ id: account, summary: account, primary: true, selected: true, accessRole: 'owner' }];
  }

  entryOf(calendar: string): CalendarEntry | undefined {
    return this.list.find(({ id, primary }) => id === calendar || (primary && calendar === 'primary'));
  }

  /** As they are kept: a series once, and only those of its occurrences that differ. */
  stored(calendar = 'primary'): Map<string, StoredEvent> {
    const { id = calendar } = this.entryOf(calendar) ?? {};
    const events = this.#events.get(id) ?? new Map();
    this.#events.set(id, events);
    return events;
  }

  /** Adds the event, or replaces the one with its id. */
  save(fields: EventFields, calendar = 'primary'): StoredEvent {
    const id = fields.id ?? randomBytes(10).toString('hex');
    const email = this.entryOf(calendar)?.id ?? this.account;
    const marked = (person: Attendee): Attendee => ({ ...person, self: person.email === email || undefined });
    const event = {
      kind: 'calendar#event',
      status: 'confirmed',
      eventType: 'default',
      iCalUID: `${id}@google.com`,
      htmlLink: `https://www.google.com/calendar/event?eid=${id}`,
      ...fields,
      id,
      etag: `"${this.#version++}"`,
      organizer: marked(fields.organizer ?? { email }),
      attendees: fields.attendees?.map((person) => ({ responseStatus: 'needsAction', ...marked(person) })),
    };
    this.stored(calendar).set(id, event);
    return event;
  }

  timeOf({ dateTime, date, timeZone }: Edge): DateTime {
    return DateTime.fromISO(dateTime ?? date ?? '', { zone: (dateTime && timeZone) || this.zone });
  }

  /** With each series as its occurrences, as far as `until`. */
  single(calendar: string, until: number): StoredEvent[] {
    const stored = this.stored(calendar);
    return [...stored.values()].flatMap((event) => {
      if (!event.recurrence) return event.recurringEventId ? [] : event;
      if (event.status === 'cancelled') return [];
      return this.#occurrences(event, until).map((each) => stored.get(each.id) ?? each);
    });
  }

  find(calendar: string, id: string): StoredEvent | undefined {
    const [, series = '', day = ''] = /^(.+)_(\d{8})/.exec(id) ?? [];
    const master = this.stored(calendar).get(series);
    if (!master?.recurrence) return this.stored(calendar).get(id);
    const found = this.#occurrences(master, +DateTime.fromISO(day).plus({ days: 2 })).find((each) => each.id === id);
    return master.status === 'cancelled' ? found : found && (this.stored(calendar).get(id) ?? found);
  }

  #occurrences({ recurrence = [], ...master }: StoredEvent, until: number): StoredEvent[] {
    const [first, end] = [this.timeOf(master.start), this.timeOf(master.end)];
    const isDate = master.start.date !== undefined;
    const rule = ICAL.Recur.fromString(recurrence[0]?.replace('RRULE:', '') ?? '');
    const last = rule.until ? +DateTime.fromISO(rule.until.toString(), { zone: first.zone }) : Infinity;
    rule.until = null;
    const iterator = rule.iterator(ICAL.Time.fromDateTimeString(first.toFormat("yyyy-MM-dd'T'HH:mm:ss")));
    const edge = (time: DateTime): Edge =>
      isDate ? { date: time.toISODate() ?? '' } : { ...master.start, dateTime: time.toISO({ suppressMilliseconds: true }) ?? '' };
    // One that was moved may lie before its place in the series.
    const bound = Math.min(last, until + 60 * 86_400_000);
    const occurrences: StoredEvent[] = [];
    for (let next = iterator.next(); next && occurrences.length < MOST_OCCURRENCES; next = iterator.next()) {
      const start = DateTime.fromISO(next.toString(), { zone: first.zone });
      if (+start > bound) break;
      occurrences.push({
        ...master,
        id: `${master.id}_${isDate ? start.toFormat('yyyyMMdd') : start.toUTC().toFormat("yyyyMMdd'T'HHmmss'Z'")}`,
        recurringEventId: master.id,
        originalStartTime: edge(start),
        start: edge(start),
        end: edge(start.plus(end.diff(first, isDate ? 'days' : 'minutes'))),
      });
    }
    return occurrences;
  }
}
