import ICAL from 'ical.js';
import { digest } from '../../../core/ids.ts';
import type { Answered, Call } from '../../calls.ts';
import type { Run } from '../../run.ts';
import type { Change, Edit, NewEvent, Scope, Written } from '../calendar.ts';
import { isScrubbed, refuseScrubbed } from '../commit.ts';
import { ruleOf } from '../rules.ts';
import type { DavCalendar } from './discover.ts';
import { addGuests, applyEdit, leaveOut, plain, setSpan, stamp } from './edits.ts';
import { type DavEvent, eventId, fetchStored, type Stored } from './events.ts';
import { Entry } from './occurrences.ts';
import { type Component, datesIn, timesIn, UTC, zoneComponent } from './times.ts';

/** With no `etag`, it must not be there yet. */
const put = (href: string, etag: string | undefined, text: string): Call => ({
  operation: 'put_event',
  params: {
    href,
    ...(etag ? { 'If-Match': etag } : { 'If-None-Match': '*' }),
    body: `${text.trimEnd().replace(/\r?\n/g, '\r\n')}\r\n`,
  },
});
const deletion = (href: string, etag: string): Call => ({ operation: 'delete_event', params: { href, 'If-Match': etag } });

function etagOf(run: Run, { etag }: Stored): string {
  return etag ?? run.fail('That server gives its events no version, so I could overwrite somebody’s change. I changed nothing.');
}

/** When each part was last changed, and in which version. */
function revisionOf(root: Component): string {
  const parts = root
    .getAllSubcomponents('vevent')
    .map((each) => ['last-modified', 'sequence'].map((name) => String(each.getFirstPropertyValue(name) ?? 0)));
  return parts.map(String).sort().join();
}

/** Writes the object. `undo` gets the version that the write has made. */
function writing(
  run: Run,
  home: DavCalendar,
  call: Call,
  root: Component,
  rest: { href: string; id?: string; undo(etag: string): Call },
): Change {
  const { href, id, undo } = rest;
  const hasPeople = root.getAllSubcomponents('vevent').some((each) => each.hasProperty('attendee'));
  return {
    call,
    tells: home.schedules,
    async after({ headers }: Answered): Promise<Written> {
      // A server that has changed what it was sent gives no ETag (RFC 4791, 5.3.4), and one that schedules notes how that went.
      const now = !headers.etag || (home.schedules && hasPeople) ? await run.glance(() => fetchStored(run, href)) : undefined;
      const read = now && new ICAL.Component(ICAL.parse(now.text));
      const etag = headers.etag ?? (read && revisionOf(read) === revisionOf(root) ? now?.etag : undefined);
      const people = read
        ?.getAllSubcomponents('vevent')
        .flatMap((each) => [...each.getAllProperties('attendee'), ...each.getAllProperties('organizer')]);
      const statuses = people?.flatMap((each) => each.getFirstParameter('schedule-status') ?? []) ?? [];
      const told = home.schedules && statuses.length > 0 && statuses.every((status) => /^[12]/.test(status));
      return { id, told, undo: etag ? undo(etag) : undefined };
    },
  };
}

export function createEvent(run: Run, home: DavCalendar, event: NewEvent): Change {
  const { title, place, guests, recurrence, start, timed } = event;
  // The action runs again once it is approved, and must then come to the same call.
  const uid = digest(JSON.stringify([run.moment.sentAt, run.settings.firstStep, run.account?.id, event])).slice(0, 32);
  const root = new ICAL.Component('vcalendar');
  root.addPropertyWithValue('version', '2.0');
  root.addPropertyWithValue('prodid', '-//matrix-connect-bot//EN');
  const clock = !timed ? datesIn(start.zone.name) : recurrence ? timesIn(start.zone.name) : UTC;
  if (timed && clock !== UTC) root.addSubcomponent(zoneComponent(start));
  const component = root.addSubcomponent(new ICAL.Component('vevent'));
  component.addPropertyWithValue('uid', uid);
  component.addPropertyWithValue('summary', plain(title));
  if (place) component.addPropertyWithValue('location', plain(place));
  if (recurrence) component.addPropertyWithValue('rrule', ICAL.Recur.fromString(ruleOf(recurrence, timed)));
  setSpan(component, event, clock);
  addGuests(component, guests, home);
  stamp(component, run, false);
  const href = `${home.id}${uid}.ics`;
  const id = eventId(href, recurrence && clock.wallOf(start));
  return writing(run, home, put(href, undefined, root.toString()), root, { href, id, undo: (etag) => deletion(href, etag) });
}

/** `change` works on the object as it was read, and gives the key of the occurrence afterwards. */
function rewriting(run: Run, { stored, home }: DavEvent, change: (entry: Entry) => string | undefined): Change {
  const { href, text } = stored;
  if (isScrubbed(run, text)) refuseScrubbed(run);
  const entry = new Entry(text, run.moment.timezone);
  const id = eventId(href, change(entry));
  const call = put(href, etagOf(run, stored), entry.root.toString());
  return writing(run, home, call, entry.root, { href, id, undo: (etag) => put(href, etag, restored(run, text, entry)) });
}

/** Guests ignore a version whose number is not higher than the last, so the old text gets one. */
function restored(run: Run, text: string, changed: Entry): string {
  const old = new Entry(text, run.moment.timezone);
  const highest = ({ components }: Entry): number =>
    Math.max(...components.map((each) => Number(each.getFirstPropertyValue('sequence') ?? 0)));
  if (highest(changed) === highest(old)) return text;
  for (const component of old.components) component.updatePropertyWithValue('sequence', highest(changed) + 1);
  return old.root.toString();
}

export function changeEvent(run: Run, event: DavEvent, edit: Edit, scope: Scope): Change {
  return rewriting(run, event, (entry) => applyEdit(run, entry, event, edit, scope));
}

export function removeEvents(run: Run, all: readonly DavEvent[], scope: Scope): (Change & { events: DavEvent[] })[] {
  return [...new Map(all.map((event) => [event.stored.href, event])).values()].map((event) => {
    const { stored, home, key } = event;
    const events = all.filter((each) => each.stored.href === stored.href);
    const { master, components } = new Entry(stored.text, run.moment.timezone);
    if (key && scope === 'one' && (master || components.length > events.length)) {
      const change = rewriting(run, event, (entry) => {
        for (const each of events) leaveOut(run, entry, each.key ?? '', !event.organiser);
        return undefined;
      });
      return { ...change, events };
    }
    const undo = isScrubbed(run, stored.text) ? undefined : put(stored.href, undefined, stored.text);
    const call = deletion(stored.href, etagOf(run, stored));
    return { events, call, tells: home.schedules, after: async () => ({ told: home.schedules, undo }) };
  });
}
