import type { DateTime } from 'luxon';
import { objectOf, textOf } from '../../../catalog/json.ts';
import type { Answered, Call } from '../../calls.ts';
import type { Run } from '../../run.ts';
import type { Span } from '../../time/span.ts';
import type { Calendar, Change, Edit, NewEvent, Scope } from '../calendar.ts';
import { isScrubbed, refuseScrubbed, unlessScrubbed } from '../commit.ts';
import { compactDate, compactUtc, distanceOf, movedBy, movedRule, ruleOf, startingAt } from '../rules.ts';
import { eventShape, type GoogleEvent, iso, type Stored, spanOf, timeOf } from './events.ts';

const STATUSES = { accepted: 'accepted', declined: 'declined', maybe: 'tentative' };

interface Target {
  calendarId: string;
  eventId: string;
  sendUpdates: 'all' | undefined;
}

const fieldOf = ({ data }: Answered, name: string): string => textOf(objectOf(data)[name]);
const updates = (hasGuests: boolean): Target['sendUpdates'] => (hasGuests ? 'all' : undefined);

const patch = (target: Target, etag: string | undefined, body: object): Call => ({
  operation: 'calendar_events_patch',
  params: { ...target, 'If-Match': etag, body },
});
const deletion = (target: Target, etag: string | undefined): Call => ({
  operation: 'calendar_events_delete',
  params: { ...target, 'If-Match': etag },
});

function edgesOf({ start, end, timed }: Span): Record<'start' | 'end', Stored['start']> {
  const edge = (time: DateTime): Stored['start'] =>
    timed
      ? { dateTime: iso(time), timeZone: start.zoneName ?? undefined, date: undefined }
      : { date: time.toISODate() ?? '', dateTime: undefined, timeZone: undefined };
  return { start: edge(start), end: edge(end.setZone(start.zone)) };
}

/** A patch merges objects, so the form of time that is not used must be cleared. */
function replacing({ start, end }: Pick<Stored, 'start' | 'end'>): object {
  const whole = (edge: Stored['start']): object => ({
    date: edge?.date ?? null,
    dateTime: edge?.dateTime ?? null,
    timeZone: edge?.timeZone ?? null,
  });
  return { start: whole(start), end: whole(end) };
}

/** Google names an occurrence by its series and its start. */
const occurrenceId = (series: string, start: DateTime, timed: boolean): string =>
  `${series}_${timed ? compactUtc(start) : compactDate(start)}`;

export async function createEvent(_: Run, { id: calendarId }: Calendar, event: NewEvent): Promise<Change> {
  const { title, place, guests, recurrence, start, timed } = event;
  const sendUpdates = updates(guests.length > 0);
  const body = {
    summary: title,
    location: place,
    ...edgesOf(event),
    attendees: sendUpdates && guests.map(({ address }) => ({ email: address })),
    recurrence: recurrence && [`RRULE:${ruleOf(recurrence, timed)}`],
  };
  return {
    call: { operation: 'calendar_events_insert', params: { calendarId, sendUpdates, body } },
    tells: true,
    async after(answer) {
      const [eventId, etag] = [fieldOf(answer, 'id'), fieldOf(answer, 'etag')];
      return {
        told: true,
        id: recurrence ? occurrenceId(eventId, start, timed) : eventId,
        url: fieldOf(answer, 'htmlLink'),
        undo: etag ? deletion({ calendarId, eventId, sendUpdates }, etag) : undefined,
      };
    },
  };
}

async function storedFor(run: Run, { stored, series, calendar }: GoogleEvent, scope: Scope): Promise<Stored> {
  if (scope === 'one' || !series) return stored;
  return run.read({ operation: 'calendar_events_get', params: { calendarId: calendar, eventId: series } }, eventShape);
}

export async function changeEvent(run: Run, event: GoogleEvent, edit: Edit, scope: Scope): Promise<Change> {
  const stored = await storedFor(run, event, scope);
  const { body, before, id } = patchOf(run, event, stored, edit);
  const target = {
    calendarId: event.calendar,
    eventId: stored.id,
    sendUpdates: updates(event.guests.length > 0 || !('span' in edit || 'title' in edit)),
  };
  if ('guests' in edit && isScrubbed(run, JSON.stringify(body))) refuseScrubbed(run);
  return {
    call: patch(target, stored.etag, body),
    tells: true,
    async after(answer) {
      const etag = fieldOf(answer, 'etag');
      return { told: true, id, undo: etag ? unlessScrubbed(run, patch(target, etag, before)) : undefined };
    },
  };
}

/** The fields as they are to be and as they were, and the occurrence's id if that changes. */
function patchOf(run: Run, event: GoogleEvent, stored: Stored, edit: Edit): { body: object; before: object; id?: string } {
  const { attendees, recurrence } = stored;
  if ('title' in edit) return { body: { summary: edit.title }, before: { summary: stored.summary ?? '' } };
  if ('answer' in edit) {
    const self =
      attendees.find((each) => each.self) ?? run.fail('You are invited only to some of that series. Please answer for one.');
    const answering = (responseStatus = 'needsAction'): object => ({
      attendeesOmitted: true,
      attendees: [{ ...self, responseStatus }],
    });
    return { body: answering(STATUSES[edit.answer]), before: answering(self.responseStatus) };
  }
  if ('guests' in edit) {
    if (stored.attendeesOmitted) run.fail('Google does not show me all of that event’s guests, so I can’t add to them.');
    const added = edit.guests.filter(
      ({ address }) => !attendees.some(({ email }) => email?.toLowerCase() === address.toLowerCase()),
    );
    return { body: { attendees: [...attendees, ...added.map(({ address }) => ({ email: address }))] }, before: { attendees } };
  }
  const zone = (edit.span.timed && stored.start?.timeZone) || run.moment.timezone;
  const start = edit.span.start.setZone(zone);
  if (!recurrence) return { body: replacing(edgesOf({ ...edit.span, start })), before: replacing(stored) };
  if (recurrence.some((line) => !line.startsWith('RRULE:')))
    run.fail('That series has a list of dates of its own, which I can’t move. Please move it in Google Calendar.');
  const distance = distanceOf(timeOf(event.stored.originalStartTime ?? event.stored.start, zone), start);
  const first = startingAt(edit.span, movedBy(spanOf(stored, zone).start, distance));
  return {
    body: { ...replacing(edgesOf(first)), recurrence: recurrence.map((line) => movedRule(run, line, distance)) },
    before: { ...replacing(stored), recurrence },
    id: occurrenceId(stored.id, start, edit.span.timed),
  };
}

export async function removeEvents(
  run: Run,
  events: readonly GoogleEvent[],
  scope: Scope,
): Promise<(Change & { events: GoogleEvent[] })[]> {
  const changes: (Change & { events: GoogleEvent[] })[] = [];
  for (const event of events) {
    const { id, etag, status = 'confirmed' } = await storedFor(run, event, scope);
    const target = { calendarId: event.calendar, eventId: id, sendUpdates: updates(event.guests.length > 0) };
    // Google keeps a deleted event as cancelled, so bringing it back overwrites nothing.
    const undo = patch(target, undefined, { status });
    changes.push({ events: [event], call: deletion(target, etag), tells: true, after: async () => ({ told: true, undo }) });
  }
  return changes;
}
