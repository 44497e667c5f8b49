import { wordsOf } from '../../catalog/names.ts';
import { md } from '../../core/text/markdown.ts';
import { capitalised } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { link, paragraphs, rows } from '../layout.ts';
import type { Person } from '../run.ts';
import { readTime } from '../time/pieces.ts';
import { recurrenceLabel } from '../time/repeats.ts';
import { zoneSaid } from '../time/resolve.ts';
import { type Planned, seriesZone } from '../time/series.ts';
import { clockLabel, spanLabel } from '../time/span.ts';
import { allCalendars, calendarsNamed } from './agenda.ts';
import { type Account, type Calendar, calendarAction } from './calendar.ts';
import { clashesWith, UNCHECKED } from './clashes.ts';
import { commit } from './commit.ts';
import { CALENDAR, CALENDAR_SLOT, isOccasion, itemOf } from './events.ts';
import { guestNews, guestRow, inviteesOf, namesIn } from './guests.ts';

/** These say that it is an event, and not which. */
const NO_TITLE = /^(?:(?:an?|the|new|this|calendar) )*(?:event|entry|reminder|something|it|this|that)$/i;

function titleOf(title: string | undefined, people: readonly string[]): string {
  const own = title === undefined ? 'Meeting' : /^an? /.test(title) ? capitalised(title.replace(/^an? (?:new )?/, '')) : title;
  return people.length > 0 && !/ with /.test(own) ? `${own} with ${people.join(' and ')}` : own;
}

export const createEvent = calendarAction({
  id: 'calendar_create',
  about: 'Add an event or a repeating series, and invite guests.',
  sample: 'add lunch to my calendar tomorrow at 1pm',
  effect: 'write',
  merges: true,
  gives: 'event',
  slots: {
    title: { type: 'text', about: 'the title', parse: (said) => (NO_TITLE.test(said) ? undefined : said) },
    when: { type: 'time', repeats: true, about: 'when, and how often if it repeats' },
    guests: { type: 'email', many: true, about: 'the addresses to invite' },
    people: { type: 'person', many: true, late: true, about: 'names to invite, which also go in the title' },
    invitees: { type: 'person', many: true, late: true, about: 'other names to invite' },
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
    'schedule {title} {when} (and invite|inviting) {invitees}',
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
    // "Make standup 30 minutes" is about one that is there.
    !(keys.has('create') && when && Object.keys(readTime(when.text) ?? {}).join() === 'length') &&
    (isOccasion(title) || guests !== undefined || (keys.has('add') && /\d ?[ap]m|\d:\d\d|at \d/i.test(when?.text ?? ''))),
  missing: ({ title, guests, people, when }) => {
    if (!title && !guests && !people) return { slot: 'title', question: 'What is the event called?' };
    return when ? undefined : { slot: 'when', question: 'When is it? Say, tomorrow at 3pm.' };
  },
  promise: ({ title }) => (title ? `add “${titleOf(title, [])}” to your calendar` : 'add it to your calendar'),
  async run(values, _, run, accounts): Promise<Answer> {
    const { title: said, when = { text: '' }, guests: addresses = [], people, invitees = [], topic } = values;
    // "Lunch at Luigi's" has a place, and "look at Q3" has none.
    const [, occasion, venue] = /^(.+?) (?:at (?=\p{Lu})|in (?=[Rr]oom ))(.*)$/u.exec(said ?? '') ?? [];
    const place = values.place ?? (isOccasion(occasion) ? venue : undefined);
    const isBare = /^(?:an? )?(?:meeting|call)$/i.test(said ?? 'meeting');
    const named = titleOf(said, people ?? (isBare ? addresses : []));
    const title = named + (topic ? ` about ${topic}` : '');
    const lean = /\bbreakfast\b/i.test(title) ? 'morning' : /\b(dinner|supper|drinks)\b/i.test(title) ? 'evening' : undefined;
    const { recurrence, ...span }: Planned = run.span(when, 'planned', { lean });
    const isGiven = (name: string): boolean =>
      wordsOf(name).some((word) => addresses.some((address) => address.toLowerCase().includes(word)));
    const names = people ?? namesIn(said ?? '', zoneSaid(when)).filter((name) => !isGiven(name));
    const isMeeting = isBare || [...addresses, ...names, ...invitees].length > 0;
    if (!span.timed && isMeeting && !/all.day|whole day/i.test(when.text)) run.ask('At what time? Or say “all day”.', 'when');
    const everyone: Person[] = [
      ...addresses.map((address) => ({ address })),
      ...(await inviteesOf(run, 'people', names, { title: named })),
      ...(await inviteesOf(run, 'invitees', invitees, {})),
    ];
    const guests = [...new Map(everyone.map((person) => [person.address.toLowerCase(), person])).values()];
    const { account, calendar } = await targetOf(accounts, values.calendar);

    const clashes = await clashesWith(run, accounts, span);
    const zone = seriesZone(zoneSaid(when), run.now);
    const there = zone === run.now.zoneName ? '' : ` (${clockLabel(span.start.setZone(zone))} in ${zone})`;
    const time = `${spanLabel(span, run.now)}${span.timed ? there : ', all day'}`;
    const repeats = recurrence && recurrenceLabel(recurrence, run.now);
    const event = { ...span, start: recurrence ? span.start.setZone(zone) : span.start, title, place, guests, recurrence };
    const change = await account.app.create(account.run, calendar, event);
    const uninvited = guests.length === 0 && /\bwith\b/i.test(title) && !title.includes('@');
    const what = rows({ Title: title, When: time, Repeats: repeats });
    const details = rows({
      Where: place,
      ...(uninvited ? { Invites: 'nobody' } : guestRow(guests, change.tells)),
      Calendar: !calendar.main && calendar.name,
      [recurrence ? 'The first clashes with' : 'Clashes with']: clashes,
    });
    const undo = { summary: 'remove the event that I added', details: what, markdown: md`Removed ${title} again.` };
    const card = { summary: 'Add an event to your calendar', details: [...what, ...details], undo };
    // "Weekly review" could have been only a title.
    const [{ id = '', url, told = false } = {}] = await commit(account.run, card, [change], recurrence !== undefined);
    run.focus = itemOf({ ...span, title, id, calendar: calendar.id, account });
    const invited = guests.length > 0 ? ` ${guestNews(guests, told)}` : uninvited ? ' Nobody was invited.' : '';
    const added = `Added ${link(title, url)}${md`: ${time}${repeats ? `, then ${repeats}` : ''}.${invited}`}`;
    return { markdown: paragraphs(added, clashes && !clashes.startsWith(UNCHECKED) && md`It clashes with ${clashes}.`) };
  },
});

/** The calendar that was named, or else the main one of the app that was connected first. */
async function targetOf(
  accounts: readonly Account[],
  name: string | undefined,
): Promise<{ account: Account; calendar: Calendar }> {
  const seniority = ({ run }: Account): number => run.settings.accounts.findIndex(({ app }) => app === run.app.name);
  const first = accounts.reduce((best, each) => (seniority(each) < seniority(best) ? each : best));
  if (!name && first.app.main) return { account: first, calendar: first.app.main };
  const [account] = (name ? await calendarsNamed(accounts, name) : await allCalendars([first])).shelves;
  const calendar = account?.calendars[0];
  if (account && calendar?.writable) return { account, calendar };
  return first.run.fail(`You can only read the calendar “${calendar?.name}”, so I added nothing.`);
}
