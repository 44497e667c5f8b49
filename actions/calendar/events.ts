import { DateTime } from 'luxon';
import { stemmer } from 'stemmer';
import { wordsOf } from '../../catalog/names.ts';
import { md } from '../../core/markdown.ts';
import { clipped, counted } from '../../core/text.ts';
import { brief, dotted, link } from '../layout.ts';
import { type Likeness, likeness } from '../names.ts';
import type { Run } from '../run.ts';
import type { Item, NewItem, Slot } from '../slots.ts';
import { dayLabel, hoursLabel, isOneDay, nextDay, type Span, spanLabel } from '../time/span.ts';
import type { Calendar, CalendarApp, CalendarEvent } from './calendar.ts';

const MOST_CALENDARS = 25;
const stems = (words: string): Set<string> => new Set(words.split(/\s+/).map(stemmer));
const GENERAL = stems('meeting appointment event appt entry session calendar anything something plan');
const OCCASIONS = new Set(
  `meeting appointment event review call sync standup stand interview lunch dinner breakfast brunch coffee drinks
  party birthday anniversary wedding class lesson workshop training practice rehearsal retro planning demo presentation conference
  offsite dentist doctor haircut gym yoga checkup kickoff catchup webinar seminar exam vacation deadline`.split(/\s+/),
);

export const CALENDAR = '(calendar|agenda|schedule|diary)';
export const CALENDAR_SLOT = { type: 'person', about: 'the name of one calendar', noun: 'calendar' } satisfies Slot;
export const PAST_SLOT = {
  type: 'choice',
  about: 'looking back',
  tense: true,
  choices: { past: 'was,were,did,had' },
} satisfies Slot;

/** Whether a name sounds like something that people put in a calendar. */
export function isOccasion(name = ''): boolean {
  return (
    /\b1[:-]1\b|\bone on one\b/i.test(name) ||
    wordsOf(name).some((word) => OCCASIONS.has(word) || OCCASIONS.has(word.replace(/s$/, '')))
  );
}

/** What was looked at, and what it held. */
export interface Agenda {
  span: Span;
  events: CalendarEvent[];
  /** False if there were more events, or more calendars, than are read for one request. */
  complete: boolean;
  /** "Thu 31 Dec, 13:00 to midnight, 2 calendars". */
  label: string;
}

export interface Calendars {
  chosen: Calendar[];
  complete: boolean;
}

/** The calendar that was named, or else all that the owner has showing. */
export async function calendarsNamed(run: Run, app: CalendarApp, said: string | undefined): Promise<Calendars> {
  const listed = said ? await app.calendars(run) : await run.unlessDenied(() => app.calendars(run));
  if (!listed || listed.things.length === 0) return { chosen: [app.main], complete: true };
  if (!said) {
    const selected = listed.things.filter(({ selected }) => selected).sort((one, other) => Number(other.main) - Number(one.main));
    return { chosen: selected.slice(0, MOST_CALENDARS), complete: !listed.cursor && selected.length <= MOST_CALENDARS };
  }
  const { exact, close } = likeness(said, listed.things, { name: ({ name }) => name });
  const main = /^(main|primary|default|own)$/i.test(said) ? listed.things.filter(({ main }) => main) : [];
  const found = [exact, main, close].find((some) => some.length > 0) ?? [];
  if (found.length === 1) return { chosen: found, complete: true };
  const options = (found.length > 0 ? found : listed.things).map(({ name }) => ({ label: name, values: { calendar: name } }));
  const count = found.length > 0 ? 'More than one of your calendars is' : 'None of your calendars is';
  return run.ask(`${count} called “${said}”. Which shall I use?`, undefined, options.slice(0, MOST_CALENDARS));
}

export async function readAgenda(run: Run, app: CalendarApp, { chosen, complete }: Calendars, span: Span): Promise<Agenda> {
  const pages = await app.events(run, chosen, span);
  const touches = ({ start, end }: Span): boolean => start < span.end && (end > span.start || start >= span.start);
  // An invitation that is in two of the calendars is one event.
  const distinct = new Map(
    pages
      .flatMap(({ things }) => things)
      .reverse()
      .map((event) => [`${event.id} ${+event.start}`, event]),
  );
  const events = [...distinct.values()]
    .filter(touches)
    .sort((one, other) => +one.start - +other.start || one.title.localeCompare(other.title));
  const [only] = chosen;
  const where = chosen.length === 1 && only && (only === app.main || !only.main) ? only.name : counted(chosen.length, 'calendar');
  return {
    span,
    events,
    complete: complete && pages.every(({ cursor }) => !cursor),
    label: `${spanLabel(span, run.now)}, ${where}`,
  };
}

/** With no time given, a month is looked at, and then a year if that holds nothing `wanted`. */
export async function readAround(
  run: Run,
  app: CalendarApp,
  calendars: Calendars,
  past: boolean,
  wanted: (agenda: Agenda) => boolean,
): Promise<Agenda> {
  const today = run.now.startOf('day');
  const around = async (months: number): Promise<Agenda> => {
    const [start, end] = past ? [today.minus({ months }), today.plus({ days: 1 })] : [today, today.plus({ months })];
    const agenda = await readAgenda(run, app, calendars, { start, end, timed: false });
    const events = agenda.events.filter((event) => (past ? event.start <= run.now : event.end > run.now));
    return { ...agenda, events: past ? events.reverse() : events };
  };
  const month = await around(1);
  return wanted(month) || !month.complete ? month : around(12);
}

export function eventsLike(name: string, events: readonly CalendarEvent[]): Likeness<CalendarEvent> {
  return likeness(name, events, {
    name: ({ title }) => title,
    more: ({ guests, place = '' }) => [place, ...guests.flatMap(({ name = '', address }) => [name, address])].join(' '),
    general: GENERAL,
  });
}

export const isAttended = ({ standing }: CalendarEvent): boolean => standing === 'busy' || standing === 'free';

export const INCOMPLETE = 'There is more in your calendars than I read at once, so this may not be all. Ask for a shorter time.';

export function eventLabel(event: Span & { title: string }, now: DateTime): string {
  return `${clipped(event.title, 200)}, ${spanLabel(event, now)}`;
}

export function itemOf(event: Span & Pick<CalendarEvent, 'id' | 'calendar' | 'title'>, now: DateTime): NewItem {
  return { kind: 'event', id: event.id, label: eventLabel(event, now), data: { calendar: event.calendar, start: +event.start } };
}

/** The event as it is now, wherever it has moved to. */
export async function eventOfItem(run: Run, app: CalendarApp, { id, data, label }: Item): Promise<CalendarEvent> {
  const calendar = { ...app.main, id: String(data?.calendar) };
  const start = DateTime.fromMillis(Number(data?.start), { zone: run.moment.timezone }).startOf('day');
  // It is nearly always on its day still, and the list needs no further tool.
  const [page] = await app.events(run, [calendar], { start, end: nextDay(start), timed: false });
  const found = page?.things.find((event) => event.id === id) ?? (await app.event(run, calendar.id, id));
  return found ?? run.fail(`That is no longer in your calendar: ${label}.`);
}

/** `day` is the heading that it stands under, if it has one. */
export function eventLine(event: CalendarEvent, now: DateTime, day?: DateTime): string {
  const isWithin = day?.hasSame(event.start, 'day') && (event.timed || day.hasSame(event.end.minus(1), 'day'));
  const when = !isWithin ? spanLabel(event, now) : event.timed ? hoursLabel(event, now) : 'All day';
  return dotted(
    md`${when}`,
    link(clipped(event.title, 200), event.url),
    event.place && brief(event.place, 80),
    event.joinUrl && link('join', event.joinUrl),
    event.standing === 'declined' && 'declined',
  );
}

export function listEvents(run: Run, events: readonly CalendarEvent[], day?: DateTime): string {
  return run.list(events.map((event) => ({ item: itemOf(event, run.now), line: eventLine(event, run.now, day) })));
}

/** Under a heading for each day. One that began earlier stands under the first day that was asked for. */
export function listByDay(run: Run, events: readonly CalendarEvent[], span: Span): string {
  const dayOf = ({ start }: Span): DateTime => DateTime.max(start, span.start).startOf('day');
  const days = [...new Map(events.map((event) => [+dayOf(event), dayOf(event)])).values()];
  const lists = days.map((day) => {
    const list = listEvents(
      run,
      events.filter((event) => +dayOf(event) === +day),
      day,
    );
    return isOneDay(span) ? list : `**${dayLabel(day, run.now)}**\n\n${list}`;
  });
  return lists.join('\n\n');
}
