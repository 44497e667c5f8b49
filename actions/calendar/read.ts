import { md } from '../../core/markdown.ts';
import { clipped, counted } from '../../core/text.ts';
import type { Answer } from '../action.ts';
import { link, MORE, paragraphs, quotation } from '../layout.ts';
import type { Run } from '../run.ts';
import { spanLabel } from '../time/span.ts';
import { type CalendarEvent, calendarAction } from './calendar.ts';
import {
  type Agenda,
  CALENDAR,
  CALENDAR_SLOT,
  calendarsNamed,
  eventOfItem,
  eventsLike,
  INCOMPLETE,
  isAttended,
  isOccasion,
  itemOf,
  listByDay,
  listEvents,
  PAST_SLOT,
  readAgenda,
  readAround,
} from './events.ts';

const PAGE = 25;
const FEW = 5;
const MOST_GUESTS = 50;
const EVENT = '(meeting|event|appointment|engagement)';
const ONLY_SLOT = {
  type: 'choice',
  about: 'only some of them',
  choices: { first: 'first,earliest', last: 'last', rest: 'left,else,remaining,still' },
} as const;
const ASKING =
  'scheduled planned booked lined up going happening coming latest look looking like about open read out that it will be';

export const listAgenda = calendarAction({
  id: 'calendar_list',
  about: 'List the events of a day or a longer time, from every calendar that the owner has showing.',
  sample: 'what’s on my calendar tomorrow',
  effect: 'read',
  gives: 'event',
  slots: { when: { type: 'period', about: 'when' }, only: ONLY_SLOT, calendar: CALENDAR_SLOT, past: PAST_SLOT },
  examples: [
    `[what's on|what's in] my [{calendar}] ${CALENDAR}`,
    `what ${EVENT}s do I have`,
    '=my (day|week|weekend|month|morning|afternoon|evening)',
    '=(what on|anything|show) {when}',
    '=what (do|did) I have {when}',
    '=what (have I got|am I doing|am I up to|was I doing) {when}',
    '=I (have|got) (anything|something|plans|much) {when}',
    '(anything|what is) (planned|scheduled|booked|happening|left|coming up|lined up) {when}',
    "=(my plans|the plan|what's going on|what's next) {when}",
    '=how {when} (look|looking)',
    '=what {when} look like',
    '=where (am I supposed to be|do I need to be|do I have to be) {when}',
  ],
  also: `${ASKING} when where time how start end finish search through go upcoming anything something entries items things if whether`,
  promise: () => 'look at your calendar',
  async run({ when, only, calendar, past }, app, run): Promise<Answer> {
    const asked = run.span(when ?? { text: 'today' }, past ? 'past' : 'coming');
    const isUnderWay = only === 'rest' && asked.start < run.now && run.now < asked.end;
    const span = isUnderWay ? { start: run.now.startOf('minute'), end: asked.end, timed: true } : asked;
    const calendars = await calendarsNamed(run, app, calendar);
    const timed = ({ events }: Agenda): CalendarEvent[] => events.filter((event) => event.timed && isAttended(event));
    const isLatest = only === 'last' && past && !when;
    const agenda = isLatest
      ? await readAround(run, app, calendars, true, (found) => timed(found).length > 0)
      : await readAgenda(run, app, calendars, span);
    const { events, complete, label } = agenda;
    const one = complete && only && only !== 'rest' ? timed(agenda).at(only === 'first' || isLatest ? 0 : -1) : undefined;
    if (one) return { markdown: paragraphs(md`The ${only ?? ''} one: ${label}`, details(run, one)) };
    if (events.length === 0)
      return { markdown: complete ? md`Nothing is on your calendar: ${label}.` : paragraphs(md`${label}.`, INCOMPLETE) };
    const from = Number(run.cursor ?? 0);
    const cursor = from + PAGE < events.length ? from + PAGE : undefined;
    const heading = md`**${label}**${complete ? `: ${counted(events.length, 'event')}` : ''}`;
    const list = listByDay(run, events.slice(from, from + PAGE), span);
    return { markdown: paragraphs(heading, list, cursor ? MORE : !complete && INCOMPLETE), cursor };
  },
});

export const listNext = calendarAction({
  id: 'calendar_next',
  about: 'Show the next event, or the next few.',
  sample: 'what’s my next meeting',
  effect: 'read',
  gives: 'event',
  slots: {
    count: { type: 'number', about: 'how many' },
    several: {
      type: 'choice',
      about: 'a few, and not one',
      choices: { several: 'upcoming,coming up,future,few,meetings,events,appointments' },
    },
    calendar: CALENDAR_SLOT,
  },
  examples: [
    `my next [{count}] ${EVENT}`,
    `what's (next|upcoming|coming up) (on|in) my [{calendar}] ${CALENDAR}`,
    `my (upcoming|future) ${EVENT}s`,
    `${EVENT}s coming up`,
    "=what's (coming up|next for me|up next)",
    '=what do I have (next|coming up)',
    '=where do I (need|have) to be next',
  ],
  also: `${ASKING} when where time how soon start long until`,
  promise: () => 'look at what is next',
  async run({ several, count = several ? FEW : 1, calendar }, app, run): Promise<Answer> {
    const coming = ({ events }: Agenda): CalendarEvent[] => events.filter((event) => isAttended(event) && event.start >= run.now);
    const agenda = await readAround(
      run,
      app,
      await calendarsNamed(run, app, calendar),
      false,
      (found) => coming(found).length > 0,
    );
    const from = Number(run.cursor ?? 0);
    const events = coming(agenda).slice(from, from + Math.min(Math.max(count, from > 0 ? FEW : 1), PAGE));
    if (events.length === 0) return { markdown: agenda.complete ? md`Nothing is coming up: ${agenda.label}.` : INCOMPLETE };
    const [first] = events;
    if (first && from === 0) run.focus = itemOf(first, run.now);
    // Later months have not been read, so the end of this list is no end.
    const cursor = from + events.length < coming(agenda).length ? from + events.length : undefined;
    const end = !cursor && md`That is all for ${agenda.label}.`;
    return {
      markdown: paragraphs('Next on your calendar:', listEvents(run, events), agenda.complete ? end : INCOMPLETE),
      cursor,
    };
  },
});

export const findEvent = calendarAction({
  id: 'calendar_find',
  about: 'Find events by a loose name, or show one with its time, place and guests.',
  sample: 'what time is the design review',
  effect: 'read',
  gives: 'event',
  slots: {
    name: { type: 'name', about: 'the event’s name, or a guest’s' },
    item: { type: 'item', of: 'event', about: 'the event' },
    when: { type: 'period', about: 'when' },
    which: { type: 'choice', about: 'only one', choices: { next: 'next', last: 'last' } },
    calendar: CALENDAR_SLOT,
    past: PAST_SLOT,
  },
  examples: [
    `search my [{calendar}] ${CALENDAR} [for {name}]`,
    `(check|look in|show) my ${CALENDAR} for {name}`,
    `(find|look up|look for|search for|is|is there|do I have) {name} (in|on) my ${CALENDAR}`,
    `(when is|where is|what time is|find|do I have|is there|about|any) [next|last] {name} ${EVENT}`,
    `${EVENT} (with|about|titled) {name}`,
    '=when (am I|do I|did I last) (meet|meeting|see|seeing) {name}',
    'who (is|will be) (coming to|invited to|attending|going to|joining) {name}',
    '(attendees|guests|participants|guest list) (of|for|at) {name}',
    '[open|read|details of|more about|about] {item}',
    '(when|where|what time|how long) (is|was) {item}',
    'who is (coming|invited|going|attending) [to] {item}',
  ],
  vague: [
    '(when|where|what time|what day|what date|how long|how soon) is [next|last] {name}',
    '(when|what time) (does|will) {name} (start|begin|end|finish|be)',
    '(when|where|what time) (was|did I have|do I have) {name}',
    '(when|where) {name} is',
    '=(do I have|did I have|is there|is) {name} {when}',
    '=do I have {name}',
    '=who (is|will be) (at|in) {name}',
    '(details of|details for|details about|more about) {name}',
  ],
  isLikely: ({ name }, keys) => isOccasion(name) || (keys.has('my') && (keys.has('when') || keys.has('time'))),
  also: `${ASKING} when where and again still if whether there take taking place held details`,
  missing: ({ name, item }) => (name || item ? undefined : { slot: 'name', question: 'What shall I look for?' }),
  promise: ({ name }) => (name ? `look for “${name}” in your calendar` : 'look it up in your calendar'),
  async run({ name = '', item, when, which, calendar, past }, app, run): Promise<Answer> {
    if (item) return { markdown: details(run, await eventOfItem(run, app, item)) };
    const back = past !== undefined || which === 'last';
    const span = when && run.span(when, back ? 'past' : 'coming');
    const calendars = await calendarsNamed(run, app, calendar);
    const agenda = span
      ? await readAgenda(run, app, calendars, span)
      : await readAround(run, app, calendars, back, ({ events }) => eventsLike(name, events).close.length > 0);
    const { close, near } = eventsLike(name, agenda.events);
    const [first, second] = close;
    const single = which === 'last' && span ? close.at(-1) : first;
    if (single && (which || !second) && agenda.complete) return { markdown: details(run, single) };
    if (!first) {
      const others = near.length > 0 ? near : span ? agenda.events : [];
      const lead = near.length > 0 ? 'The nearest by name:' : 'That time has:';
      const none = agenda.complete ? md`I found no event like “${name}”: ${agenda.label}.` : INCOMPLETE;
      return { markdown: paragraphs(none, others.length > 0 && `${lead}\n\n${listEvents(run, others.slice(0, 2 * FEW))}`) };
    }
    const from = Number(run.cursor ?? 0);
    const cursor = from + 2 * FEW < close.length ? from + 2 * FEW : undefined;
    const list = listEvents(run, close.slice(from, from + 2 * FEW));
    const end = cursor ? MORE : agenda.complete ? 'Say a number for its details.' : INCOMPLETE;
    return { markdown: paragraphs(md`Events like “${name}”: ${agenda.label}`, list, end), cursor };
  },
});

function details(run: Run, event: CalendarEvent): string {
  run.focus = itemOf(event, run.now);
  const guests = event.guests.slice(0, MOST_GUESTS).map(({ name, address, answer }) => `${name ?? address} (${answer})`);
  if (event.guests.length > MOST_GUESTS) guests.push(`and ${event.guests.length - MOST_GUESTS} more`);
  const facts = [
    md`- When: ${spanLabel(event, run.now)}${event.repeats ? ' (it repeats)' : ''}`,
    md`- Where: ${event.place ? clipped(event.place, 300) : 'no place is given'}`,
    md`- Guests: ${guests.join(', ') || 'none'}`,
    event.joinUrl && `- ${link('Join the call', event.joinUrl)}`,
    event.standing === 'declined' && '- You have declined it.',
  ];
  const title = `**${link(clipped(event.title, 200).trim(), event.url)}**`;
  return paragraphs(title, facts.filter(Boolean).join('\n'), event.notes && quotation(clipped(event.notes, 1500)));
}

export const listCalendars = calendarAction({
  id: 'calendar_calendars',
  about: 'List the owner’s calendars.',
  sample: 'list my calendars',
  effect: 'read',
  slots: { plural: { type: 'choice', about: 'what to list', choices: { calendars: 'calendars' } } },
  examples: ['list my {plural}'],
  promise: () => 'list your calendars',
  async run(_, app, run): Promise<Answer> {
    const { things, cursor } = await app.calendars(run);
    const lines = things.map(
      ({ name, main, selected }) => md`- ${name}${main ? ' (new events go here)' : selected ? '' : ' (hidden)'}`,
    );
    return { markdown: paragraphs(cursor ? 'The first of your calendars:' : 'Your calendars:', lines.join('\n')) };
  },
});
