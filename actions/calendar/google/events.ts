import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Run } from '../../run.ts';
import type { Span } from '../../time/span.ts';
import type { CalendarEvent, Guest } from '../calendar.ts';

export const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const edge = z.object({ date: text, dateTime: text, timeZone: text });
/** Loose, since a list of guests is written back whole. */
const person = z.looseObject({
  email: text,
  displayName: text,
  responseStatus: text,
  self: z.boolean().optional(),
  resource: z.boolean().optional(),
});

export const eventShape = z.object({
  id: z.string(),
  etag: text,
  iCalUID: text,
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
  recurrence: z.array(z.string()).optional(),
  originalStartTime: edge.optional(),
  organizer: person.optional(),
  guestsCanModify: z.boolean().optional(),
  guestsCanInviteOthers: z.boolean().optional(),
  attendeesOmitted: z.boolean().optional(),
  attendees: z.array(person).default([]),
});
export const eventsShape = z.object({ items: z.array(eventShape).default([]), nextPageToken: text });

export type Stored = z.infer<typeof eventShape>;

export interface GoogleEvent extends CalendarEvent {
  stored: Stored;
}

const ANSWERS: Record<string, Guest['answer']> = { accepted: 'accepted', declined: 'declined', tentative: 'maybe' };

export const iso = (time: DateTime): string => time.toISO({ suppressMilliseconds: true }) ?? '';

export function timeOf(time: Stored['start'], zone: string): DateTime {
  return DateTime.fromISO(time?.dateTime ?? time?.date ?? '', { zone });
}

export function spanOf({ start, end }: Stored, zone: string): Span {
  return { start: timeOf(start, zone), end: timeOf(end, zone), timed: start?.dateTime !== undefined };
}

export function eventOf(stored: Stored, calendar: string, { moment, account }: Run): GoogleEvent[] {
  const span = spanOf(stored, moment.timezone);
  if (stored.status === 'cancelled' || !span.start.isValid || !span.end.isValid) return [];
  const { organizer, attendees, eventType } = stored;
  // `self` is whoever the calendar belongs to, which in a shared one is somebody else.
  const self = attendees.find((each) => each.self);
  const own = calendar === 'primary' || self?.email === account?.label ? self : undefined;
  const isOthers = organizer?.email !== undefined && !organizer.self;
  const isNote = eventType === 'birthday' || eventType === 'workingLocation';
  const usual = isNote ? 'note' : stored.transparency === 'transparent' ? 'free' : 'busy';
  const allows = stored.guestsCanModify ? 'changes' : stored.guestsCanInviteOthers === false ? 'nothing' : 'guests';
  const answerOf = (status = ''): Guest['answer'] => ANSWERS[status] ?? 'not answered';
  return [
    {
      ...span,
      stored,
      id: stored.id,
      uid: stored.iCalUID ?? stored.id,
      calendar,
      title: stored.summary ?? '(no title)',
      standing: self?.responseStatus === 'declined' ? 'declined' : usual,
      place: stored.location,
      notes: stored.description,
      url: stored.htmlLink,
      joinUrl: stored.hangoutLink,
      guests: attendees
        .filter((each) => each !== own && !each.resource)
        .map(({ email = '', displayName, responseStatus }) => ({
          address: email,
          name: displayName,
          answer: answerOf(responseStatus),
        })),
      organiser: isOthers ? { address: organizer.email ?? '', name: organizer.displayName, allows } : undefined,
      answer: own && (isOthers || own.responseStatus === 'declined') ? answerOf(own.responseStatus) : undefined,
      series: stored.recurringEventId,
    },
  ];
}
