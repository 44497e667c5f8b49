import { md } from '../../core/text/markdown.ts';
import { counted } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { MORE, paragraphs } from '../layout.ts';
import { spanLabel } from '../time/span.ts';
import { type Agenda, accountLabel, allCalendars, calendarsNamed, readAgenda, readAround } from './agenda.ts';
import { calendarAction, type Found } from './calendar.ts';
import { details } from './details.ts';
import { ASKING, CALENDAR, CALENDAR_SLOT, EVENT, isAttended, itemOf, listByDay, listEvents, PAST_SLOT } from './events.ts';

const PAGE = 25;
const FEW = 5;
const WATCHED = 'in the next 12 months';
const ONLY_SLOT = {
  type: 'choice',
  about: 'only some of them',
  choices: { first: 'first,earliest', last: 'last', rest: 'left,else,remaining,still' },
} as const;

export const listAgenda = calendarAction({
  id: 'calendar_list',
  about: 'List the events of a day or a longer time, from every calendar that the owner has showing.',
  sample: 'what’s on my calendar tomorrow',
  effect: 'read',
  merges: true,
  gives: 'event',
  lists: true,
  slots: { when: { type: 'period', about: 'when' }, only: ONLY_SLOT, calendar: CALENDAR_SLOT, past: PAST_SLOT },
  examples: [
    `[what's on|what's in|show] my [{calendar}] ${CALENDAR}`,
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
  async run({ when, only, calendar, past }, _, run, accounts): Promise<Answer> {
    const { watching } = run.settings;
    const asked = run.span(when ?? { text: watching ? WATCHED : 'today' }, past ? 'past' : 'coming');
    const isUnderWay = only === 'rest' && asked.start < run.now && run.now < asked.end;
    const span = isUnderWay ? { start: run.now.startOf('minute'), end: asked.end, timed: true } : asked;
    const calendars = await calendarsNamed(accounts, calendar);
    const timed = ({ events }: Agenda): Found[] => events.filter((event) => event.timed && isAttended(event));
    const isLatest = only === 'last' && past && !when;
    const agenda = isLatest
      ? await readAround(run, calendars, true, (found) => timed(found).length > 0)
      : await readAgenda(run, calendars, span);
    const { events, gap, label } = agenda;
    if (watching) {
      const subject = when ? `events, ${spanLabel(span, run.now)}` : 'events';
      return { markdown: listEvents(run, events), subject, coverage: { accounts: agenda.accounts, gap } };
    }
    const one = !gap && only && only !== 'rest' ? timed(agenda).at(only === 'first' || isLatest ? 0 : -1) : undefined;
    if (one) return { markdown: paragraphs(md`The ${only ?? ''} one: ${label}`, details(run, one)) };
    if (events.length === 0)
      return { markdown: gap ? paragraphs(md`${label}.`, gap) : md`Nothing is on your calendar: ${label}.` };
    const from = Number(run.cursor ?? 0);
    const cursor = from + PAGE < events.length ? from + PAGE : undefined;
    const heading = md`**${label}**${gap ? '' : `: ${counted(events.length, 'event')}`}`;
    const list = listByDay(run, events.slice(from, from + PAGE), span);
    return { markdown: paragraphs(heading, list, gap, cursor && MORE), cursor };
  },
});

export const listNext = calendarAction({
  id: 'calendar_next',
  about: 'Show the next event, or the next few.',
  sample: 'what’s my next meeting',
  effect: 'read',
  merges: true,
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
  async run({ several, count = several ? FEW : 1, calendar }, _, run, accounts): Promise<Answer> {
    const coming = ({ events }: Agenda): Found[] => events.filter((event) => isAttended(event) && event.start >= run.now);
    const agenda = await readAround(run, await calendarsNamed(accounts, calendar), false, (found) => coming(found).length > 0);
    const from = Number(run.cursor ?? 0);
    const events = coming(agenda).slice(from, from + Math.min(Math.max(count, from > 0 ? FEW : 1), PAGE));
    if (events.length === 0) return { markdown: agenda.gap || md`Nothing is coming up: ${agenda.label}.` };
    const [first] = events;
    if (first && from === 0) run.focus = itemOf(first);
    // Later months have not been read, so the end of this list is no end.
    const cursor = from + events.length < coming(agenda).length ? from + events.length : undefined;
    const end = !cursor && md`That is all for ${agenda.label}.`;
    return {
      markdown: paragraphs(
        agenda.gap ? 'Next in what I could read:' : 'Next on your calendar:',
        listEvents(run, events),
        agenda.gap || end,
      ),
      cursor,
    };
  },
});

export const listCalendars = calendarAction({
  id: 'calendar_calendars',
  about: 'List the owner’s calendars.',
  sample: 'list my calendars',
  effect: 'read',
  merges: true,
  slots: { plural: { type: 'choice', about: 'what to list', choices: { calendars: 'calendars' } } },
  examples: ['list my {plural}'],
  promise: () => 'list your calendars',
  async run(_values, _app, _run, accounts): Promise<Answer> {
    const { shelves, gaps } = await allCalendars(accounts);
    const lists = shelves.map((shelf) => {
      const main = accounts.length > 1 ? ' (main)' : ' (new events go here)';
      const lines = shelf.calendars.map((each) => md`- ${each.name}${each.main ? main : each.selected ? '' : ' (hidden)'}`);
      return paragraphs(accounts.length > 1 && md`**${accountLabel(shelf)}**`, lines.join('\n'));
    });
    return { markdown: paragraphs('Your calendars:', ...lists, ...gaps) };
  },
});
