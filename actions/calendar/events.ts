import { DateTime } from 'luxon';
import { stemmer } from 'stemmer';
import { wordsOf } from '../../catalog/names.ts';
import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import { brief, dotted, link } from '../layout.ts';
import { type Likeness, likeness } from '../names.ts';
import type { Run } from '../run.ts';
import type { Item, Slot } from '../slots.ts';
import { dayLabel, hoursLabel, isOneDay, type Span, spanLabel } from '../time/span.ts';
import type { CalendarEvent, Found } from './calendar.ts';

const stems = (words: string): Set<string> => new Set(words.split(/\s+/).map(stemmer));
const GENERAL = stems('meeting appointment event appt entry session invitation invite calendar anything something thing plan');
const OCCASIONS = new Set(
  `meeting appointment event review call sync standup stand interview lunch dinner breakfast brunch coffee drinks
  party birthday anniversary wedding class lesson workshop training practice rehearsal retro planning demo presentation conference
  offsite dentist doctor haircut gym yoga checkup kickoff catchup webinar seminar exam vacation deadline`.split(/\s+/),
);

export const CALENDAR = '(calendar|agenda|schedule|diary)';
export const EVENT = '(meeting|event|appointment|engagement)';
export const ASKING =
  'scheduled planned booked lined up going happening coming latest look looking like about open read out that it will be';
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

export function eventsLike(name: string, events: readonly Found[]): Likeness<Found> {
  return likeness(name, events, {
    name: ({ title }) => title,
    more: ({ guests, organiser, place = '' }) =>
      [place, ...[...guests, organiser].flatMap((person) => [person?.name, person?.address])].join(' '),
    general: GENERAL,
  });
}

export const isAttended = ({ standing }: CalendarEvent): boolean => standing === 'busy' || standing === 'free';

export function eventLabel(event: Span & { title: string }, now: DateTime): string {
  return `${clipped(event.title, 200)}, ${spanLabel(event, now)}`;
}

export function itemOf(event: Span & Pick<Found, 'id' | 'calendar' | 'title' | 'account'>): Item {
  const { run } = event.account;
  const data = { calendar: event.calendar, start: +event.start };
  return run.item({ kind: 'event', id: event.id, label: eventLabel(event, run.now), data });
}

/** `day` is the heading that it stands under, if it has one. */
function eventLine(event: CalendarEvent, now: DateTime, day?: DateTime): string {
  const isWithin = day?.hasSame(event.start, 'day') && (event.timed || day.hasSame(event.end.minus(1), 'day'));
  const when = !isWithin ? spanLabel(event, now) : event.timed ? hoursLabel(event, now) : 'All day';
  return dotted(
    md`${when}`,
    link(clipped(event.title, 200), event.url),
    event.place && brief(event.place, 80),
    event.joinUrl && link('join', event.joinUrl),
    event.standing === 'declined' ? 'declined' : event.answer !== 'accepted' && event.answer,
  );
}

export function listEvents(run: Run, events: readonly Found[], day?: DateTime): string {
  return run.list(
    events.map((event) => ({
      item: itemOf(event),
      line: eventLine(event, run.now, day),
      key: event.series ?? event.uid,
      at: event.timed && isAttended(event) ? +event.start : undefined,
    })),
  );
}

/** Under a heading for each day. One that began earlier stands under the first day that was asked for. */
export function listByDay(run: Run, events: readonly Found[], span: Span): string {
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
