import { md } from '../../core/markdown.ts';
import { capitalised, counted } from '../../core/text.ts';
import type { Answer } from '../action.ts';
import { link, paragraphs, rows } from '../layout.ts';
import type { Run } from '../run.ts';
import { zoneSaid } from '../time/resolve.ts';
import { clockLabel, type Span, spanLabel } from '../time/span.ts';
import { type CalendarApp, type CalendarEvent, calendarAction } from './calendar.ts';
import {
  type Agenda,
  CALENDAR,
  CALENDAR_SLOT,
  calendarsNamed,
  eventLabel,
  eventOfItem,
  eventsLike,
  INCOMPLETE,
  isAttended,
  isOccasion,
  itemOf,
  listEvents,
  readAgenda,
  readAround,
} from './events.ts';

const MOST_OFFERED = 9;
const MOST_AT_ONCE = 25;

/** These say that it is an event, and not which. */
const NO_TITLE = /^(?:(?:an?|the|new|this|calendar) )*(?:event|entry|reminder|something|it|this|that)$/i;

function titleOf(title: string | undefined, people: readonly string[]): string {
  const own = title === undefined ? 'Meeting' : /^an? /.test(title) ? capitalised(title.replace(/^an? (?:new )?/, '')) : title;
  return people.length > 0 ? `${own} with ${people.join(' and ')}` : own;
}

export const createEvent = calendarAction({
  id: 'calendar_create',
  about: 'Add an event, and invite guests by their addresses.',
  sample: 'add lunch to my calendar tomorrow at 1pm',
  effect: 'write',
  gives: 'event',
  slots: {
    title: { type: 'text', about: 'the title', parse: (said) => (NO_TITLE.test(said) ? undefined : said) },
    when: { type: 'time', about: 'when' },
    guests: { type: 'email', many: true, about: 'the addresses to invite' },
    people: { type: 'person', many: true, late: true, about: 'names for the title, who are not invited' },
    topic: { type: 'text', late: true, about: 'what it is about, for the title' },
    place: { type: 'text', late: true, about: 'the place' },
    calendar: CALENDAR_SLOT,
  },
  examples: [
    `(add|put|enter|save|write|pencil) {title} (to|on|in|into) my [{calendar}] ${CALENDAR}`,
    `(add|put) (to|on|in) my ${CALENDAR} [titled {title}]`,
    '(create|add|schedule|book|set up|set|new|put) [a new] [calendar] (event|entry)',
    'create an event (titled|about|for) {title}',
    '(create|add|schedule|new) [calendar] event {title}',
    '(create|add|schedule|book|set up|new) a (meeting|appointment) titled {title}',
    '(schedule|book) a meeting about {title}',
    '(schedule|pencil in) {title} [with {guests}|and invite {guests}|inviting {guests}]',
    'schedule {when} [a meeting] (titled|about|for) {title}',
    'schedule {title} {when} [with {people}] [at {place}|in {place}]',
    'schedule {title} with {guests} about {topic} {when}',
    'schedule {title} {when} (at {place}|about {topic}) (with|and invite|inviting) {guests}',
    `add {title} {when} (at {place}|about {topic}) (to|on|in|into) my [{calendar}] ${CALENDAR}`,
    '(block|block out|block off|reserve) {when} (for|to) {title}',
  ],
  vague: [
    '(add|put|put in|put down|set|plan|block|note) {title} {when}',
    '(add|create|book|set up|arrange|organise|organize|set) {title}',
    '(add|book|block|put|create|set up) {when} {title}',
    "(I have|I have got|I've got) {title} {when}",
    '(remind me|remind|notify me) (to|about|of|that|for) {title}',
    'remind me {when}',
    '(set|create|add|new|schedule|set up) a reminder',
    'set a reminder (to|for|about|of|as) {title}',
  ],
  isLikely: ({ title, when, guests }, keys) =>
    !['remind', 'reminder', 'notify', 'i', 'ive'].some((key) => keys.has(key)) &&
    (isOccasion(title) || guests !== undefined || (keys.has('add') && /\d ?[ap]m|\d:\d\d|at \d/i.test(when?.text ?? ''))),
  missing: ({ title, guests, people, when }) => {
    if (!title && !guests && !people) return { slot: 'title', question: 'What is the event called?' };
    return when ? undefined : { slot: 'when', question: 'When is it? Say, tomorrow at 3pm.' };
  },
  promise: ({ title }) => (title ? `add “${titleOf(title, [])}” to your calendar` : 'add it to your calendar'),
  async run(
    { title: said, when = { text: '' }, guests = [], people = [], topic, place: given, calendar: name },
    app,
    run,
  ): Promise<Answer> {
    // "Lunch at Luigi's" has a place, and "look at Q3" has none.
    const [, occasion, venue] = /^(.+) at (\p{Lu}.*)$/u.exec(said ?? '') ?? [];
    const place = given ?? (isOccasion(occasion) ? venue : undefined);
    const isBare = /^(?:an? )?(?:meeting|call)$/i.test(said ?? 'meeting');
    const title = titleOf(said, people.length === 0 && isBare ? guests : people) + (topic ? ` about ${topic}` : '');
    const lean = /\bbreakfast\b/i.test(title) ? 'morning' : /\b(dinner|supper|drinks)\b/i.test(title) ? 'evening' : undefined;
    const span = run.span(when, 'planned', { lean });
    if (!span.timed && (guests.length > 0 || isBare) && !/all.day|whole day/i.test(when.text))
      run.ask('At what time? Or say “all day”.', 'when');
    const [calendar = app.main] = name ? (await calendarsNamed(run, app, name)).chosen : [];
    if (!calendar.writable) run.fail(`You can only read the calendar “${calendar.name}”, so I added nothing.`);

    const clashes = await clashesWith(run, app, span);
    const zone = zoneSaid(when);
    const there =
      zone && zone !== run.moment.timezone && !/^UTC[+-]/.test(zone)
        ? ` (${clockLabel(span.start.setZone(zone))} in ${zone})`
        : '';
    const time = `${spanLabel(span, run.now)}${span.timed ? there : ', all day'}`;
    const uninvited = guests.length === 0 && /\bwith\b/i.test(title) && !title.includes('@');
    const details = rows({
      Title: title,
      When: time,
      Where: place,
      Invites: guests.join(', ') || (uninvited && 'nobody, since no address was given'),
      Calendar: !calendar.main && calendar.name,
      'Clashes with': clashes ?? 'not checked, since I may not read your calendar unasked',
    });
    const event = { ...span, title, place, guests };
    const [answer] = await run.write({ summary: 'Add an event to your calendar', details }, [app.create(calendar, event)]);
    const { id, url } = app.created(answer?.data);
    run.focus = itemOf({ ...event, id, calendar: calendar.id }, run.now);
    const invited = guests.length > 0 ? ` Invited: ${guests.join(', ')}.` : uninvited ? ' Nobody was invited.' : '';
    return {
      markdown: paragraphs(`Added ${link(title, url)}${md`: ${time}.${invited}`}`, clashes && md`It clashes with ${clashes}.`),
    };
  },
});

/** Empty if there are none, and nothing if that is not known. */
async function clashesWith(run: Run, app: CalendarApp, span: Span): Promise<string | undefined> {
  if (!span.timed) return '';
  const agenda = await run.glance(async () => readAgenda(run, app, await calendarsNamed(run, app, undefined), span));
  const busy = agenda?.events.filter(({ standing }) => standing === 'busy');
  return busy
    ?.slice(0, MOST_OFFERED)
    .map((event) => eventLabel(event, run.now))
    .join('; ');
}

const REMOVE = '(cancel|delete|remove|erase|clear|drop|scrap|call off|take off|get rid of)';

export const deleteEvent = calendarAction({
  id: 'calendar_delete',
  about: 'Remove an event, found by a loose name or by its time, or all the events of a time.',
  sample: 'remove lunch from my calendar tomorrow',
  effect: 'write',
  slots: {
    name: { type: 'name', about: 'the event’s name' },
    item: { type: 'item', of: 'event', about: 'the event' },
    when: { type: 'period', about: 'when' },
    which: {
      type: 'choice',
      about: 'which of several',
      choices: {
        all: 'all,all of,everything,clear my,clean my,clear out,clear the calendar,events,meetings,appointments,engagements',
        next: 'next',
      },
    },
    calendar: CALENDAR_SLOT,
  },
  examples: [
    `${REMOVE} [all|next] {name} (from|off|on|in) my ${CALENDAR}`,
    `take {name} (off|out of) my [{calendar}] ${CALENDAR}`,
    `${REMOVE} [{name}] (event|events|meeting|meetings|appointment|appointments)`,
    '(cancel|delete|remove) the (event|meeting|appointment) (titled|with|about) {name}',
    `(clear|clean|clear out|empty|wipe) my (calendar|schedule|agenda|day)`,
    `${REMOVE} everything (from|on|in) my ${CALENDAR}`,
    `${REMOVE} {item}`,
  ],
  vague: [`${REMOVE} [next] {name}`, '(cancel|clear|drop) {when}', `${REMOVE} {when} {name}`],
  isLikely: ({ name, when }, keys) => isOccasion(name) || (when !== undefined && (keys.has('cancel') || !name)),
  also: 'scheduled planned upcoming completely of for this that',
  missing: ({ name, item, when, which }) => {
    if (item || when || which === 'next' || (name && which !== 'all')) return undefined;
    return which ? { slot: 'when', question: 'On which days?' } : { slot: 'name', question: 'Which event? Give its name.' };
  },
  promise: ({ name }) => (name ? `remove “${name}” from your calendar` : 'remove it from your calendar'),
  async run({ name, item, when, which, calendar }, app, run): Promise<Answer> {
    if (item) return remove(run, app, [await eventOfItem(run, app, item)], true);
    const span = when && run.span(when, 'coming');
    const all = await calendarsNamed(run, app, calendar);
    const calendars = { ...all, chosen: all.chosen.filter(({ writable }) => writable) };
    const candidates = ({ events }: Agenda): CalendarEvent[] =>
      events.filter(
        (event) =>
          isAttended(event) && (!span?.point || +event.start === +span.start) && (which !== 'next' || event.start >= run.now),
      );
    const like = (agenda: Agenda): ReturnType<typeof eventsLike> => eventsLike(name ?? '', candidates(agenda));
    const agenda = span
      ? await readAgenda(run, app, calendars, span)
      : await readAround(run, app, calendars, false, (found) => like(found).close.length > 0);
    if (!agenda.complete) return { markdown: paragraphs('I removed nothing.', INCOMPLETE) };

    const { exact, close, near, isUnnamed } = like(agenda);
    const meant = isUnnamed || which === 'all' ? close : exact;
    if (meant.length > MOST_AT_ONCE && which === 'all')
      run.fail(
        `That is ${meant.length} events (${agenda.label}), and I remove ${MOST_AT_ONCE} at most at once. Ask for a shorter time.`,
      );
    if (meant.length === 1 || (which && meant.length > 0))
      return remove(run, app, which === 'next' ? meant.slice(0, 1) : meant, isUnnamed || which !== undefined || !span);

    const offered = [meant, close, near].find((some) => some.length > 0)?.slice(0, MOST_OFFERED);
    if (!offered) {
      const there =
        span && agenda.events.length > 0 && `That time has:\n\n${listEvents(run, agenda.events.slice(0, MOST_AT_ONCE))}`;
      return {
        markdown: paragraphs(md`I found no event${name ? ` like “${name}”` : ''}, so I removed nothing: ${agenda.label}.`, there),
      };
    }
    const options = offered.map((event) => ({
      label: eventLabel(event, run.now),
      values: { item: run.item(itemOf(event, run.now)) },
    }));
    return run.ask(
      meant.length > 0 ? 'Which one shall I remove?' : `No event is called just “${name}”. Do you mean this?`,
      undefined,
      options,
    );
  },
});

/** `careful` where the owner's words alone do not name the event. */
async function remove(run: Run, app: CalendarApp, events: readonly CalendarEvent[], careful: boolean): Promise<Answer> {
  const labels = events.map((event) => eventLabel(event, run.now));
  const details = events.map((event, at) => {
    const told = event.guests.length > 0 && `${counted(event.guests.length, 'guest')} may be told`;
    return { name: 'Event', value: [labels[at], event.repeats && 'this occurrence only', told].filter(Boolean).join('; ') };
  });
  const summary = `Remove ${events.length === 1 ? 'an event' : `${events.length} events`} from your calendar`;
  const calls = events.map((event, at) => ({ ...app.remove(event), label: labels[at] }));
  await run.write({ summary, details }, calls, careful || events.some(({ guests }) => guests.length > 0));
  return {
    markdown:
      labels.length === 1
        ? md`Removed ${labels[0] ?? ''}.`
        : paragraphs('Removed:', labels.map((label) => md`- ${label}`).join('\n')),
  };
}
