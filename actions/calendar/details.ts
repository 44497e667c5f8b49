import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { link, MORE, paragraphs, quotation } from '../layout.ts';
import type { Person, Run } from '../run.ts';
import { spanLabel } from '../time/span.ts';
import { calendarsNamed, eventOfItem, readAgenda, readAround } from './agenda.ts';
import { calendarAction, type Found } from './calendar.ts';
import {
  ASKING,
  CALENDAR,
  CALENDAR_SLOT,
  EVENT,
  eventLabel,
  eventsLike,
  isOccasion,
  itemOf,
  listEvents,
  PAST_SLOT,
} from './events.ts';

const PAGE = 10;
const MOST_GUESTS = 50;
/** Guests count as known from the events of so many days around today. */
const RECENT_DAYS = 45;

export const findEvent = calendarAction({
  id: 'calendar_find',
  about: 'Find events by a loose name, or show one with its time, place and guests.',
  sample: 'what time is the design review',
  effect: 'read',
  merges: true,
  gives: 'event',
  supplies: { gives: 'text', lead: 'find' },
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
  async run({ name = '', item, when, which, calendar, past }, app, run, accounts): Promise<Answer> {
    if (item) return shown(run, await eventOfItem({ app, run }, item));
    const back = past !== undefined || which === 'last';
    const span = when && run.span(when, back ? 'past' : 'coming');
    const calendars = await calendarsNamed(accounts, calendar);
    const { events, gap, label } = span
      ? await readAgenda(run, calendars, span)
      : await readAround(run, calendars, back, (agenda) => eventsLike(name, agenda.events).close.length > 0);
    const { close, near } = eventsLike(name, events);
    const single = which === 'last' && span ? close.at(-1) : close[0];
    if (!single) {
      const others = near.length > 0 ? near : span ? events : [];
      const lead = near.length > 0 ? 'The nearest by name:' : 'That time has:';
      const list = others.length > 0 && !run.settings.supplying && `${lead}\n\n${listEvents(run, others.slice(0, PAGE))}`;
      return { markdown: paragraphs(gap || md`I found no event like “${name}”: ${label}.`, list) };
    }
    const isOneSeries = !span && close.every(({ series }) => series && series === single.series);
    if ((which || close.length === 1 || isOneSeries) && !gap) return shown(run, single);
    if (run.settings.supplying) {
      const options = close
        .slice(0, PAGE)
        .map((event) => ({ label: eventLabel(event, run.now), values: { item: itemOf(event) } }));
      run.ask('Which event?', undefined, options);
    }
    const from = Number(run.cursor ?? 0);
    const cursor = from + PAGE < close.length ? from + PAGE : undefined;
    const list = listEvents(run, close.slice(from, from + PAGE));
    return {
      markdown: paragraphs(md`Events like “${name}”: ${label}`, list, gap, cursor ? MORE : 'Say a number for its details.'),
      cursor,
    };
  },
  async people(_, app, run): Promise<Person[]> {
    const today = run.now.startOf('day');
    const span = { start: today.minus({ days: RECENT_DAYS }), end: today.plus({ days: RECENT_DAYS }), timed: false };
    const calendars = app.main ? [app.main] : (await app.calendars(run)).things.filter((each) => each.selected && each.writable);
    const events = (await app.events(run, calendars, span)).flatMap(({ things }) => things);
    return events.flatMap(({ guests, organiser }) => (organiser ? [organiser, ...guests] : guests));
  },
});

function factsOf(event: Found, { now }: Run): string[] {
  const { organiser, answer } = event;
  const guests = event.guests.slice(0, MOST_GUESTS).map(({ name, address, answer }) => `${name ?? address} (${answer})`);
  if (event.guests.length > MOST_GUESTS) guests.push(`and ${event.guests.length - MOST_GUESTS} more`);
  return [
    `When: ${spanLabel(event, now)}${event.series ? ' (it repeats)' : ''}`,
    `Where: ${event.place ? clipped(event.place, 300) : 'no place is given'}`,
    ...(organiser ? [`Organiser: ${organiser.name ?? organiser.address}`] : []),
    `Guests: ${guests.join(', ') || (answer ? 'only you' : 'none')}`,
  ];
}

export function details(run: Run, event: Found): string {
  run.focus = itemOf(event);
  const facts = [
    ...factsOf(event, run).map((fact) => md`- ${fact}`),
    event.joinUrl && `- ${link('Join the call', event.joinUrl)}`,
    event.answer && `- ${event.answer === 'maybe' ? 'You have said maybe' : `You have ${event.answer} it`}.`,
  ];
  const title = `**${link(clipped(event.title, 200).trim(), event.url)}**`;
  return paragraphs(title, facts.filter(Boolean).join('\n'), event.notes && quotation(clipped(event.notes, 1500)));
}

function shown(run: Run, event: Found): Answer {
  const { title, url, notes } = event;
  const text = paragraphs([title, ...factsOf(event, run)].join('\n'), notes);
  const [start, end] = [event.start, event.end].map((time) => time.toUTC().toISO());
  return {
    markdown: details(run, event),
    content: { from: `the event ${eventLabel(event, run.now)}`, title, text, url },
    // The time is in no zone of the owner's, or a journey would pass for a change.
    thing: {
      facts: {
        time: event.timed ? `${start} ${end}` : `${event.start.toISODate()} ${event.end.toISODate()}`,
        title,
        place: event.place ?? '',
      },
      at: +event.start,
      until: +event.end,
    },
  };
}
