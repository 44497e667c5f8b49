import { DateTime } from 'luxon';
import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { paragraphs } from '../layout.ts';
import { lengthIn } from '../time/move.ts';
import { lengthSaid } from '../time/resolve.ts';
import { dayLabel, hoursLabel, type Span } from '../time/span.ts';
import { calendarsNamed, readAgenda } from './agenda.ts';
import { calendarAction } from './calendar.ts';
import { CALENDAR, CALENDAR_SLOT, listByDay } from './events.ts';

/** The hours in which gaps are looked for, unless the owner names others. */
const WORKING_DAY = { from: 8, until: 18 };
const SHORTEST_GAP_MINUTES = 15;
const MOST_DAYS = 14;
const MOST_EVENTS = 25;
const MOST_GAPS = 8;
const USUAL_MINUTES = 30;
const WEEK_DAYS = 7;

/** The parts of the span that nothing in `busy` touches. `busy` is in order of its starts. */
function gapsIn(span: Span, busy: readonly Span[], minutes = SHORTEST_GAP_MINUTES): Span[] {
  const gaps: Span[] = [];
  let start = span.start;
  for (const event of [...busy, { start: span.end, end: span.end }]) {
    const end = DateTime.min(event.start, span.end);
    if (end.diff(start).as('minutes') >= minutes) gaps.push({ start, end, timed: true });
    start = DateTime.max(start, event.end);
  }
  return gaps;
}

const daysIn = ({ start, end }: Span): number => Math.ceil(end.diff(start.startOf('day'), 'days').days);
const isNarrow = (span: Span): boolean => span.timed && daysIn(span) === 1;
const WORKING_HOURS = `between 0${WORKING_DAY.from}:00 and ${WORKING_DAY.until}:00`;

/** The hours of each of its days that are still to come. */
function hoursOf(span: Span, now: DateTime): Span[] {
  return Array.from({ length: daysIn(span) }, (_, at) => span.start.startOf('day').plus({ days: at })).flatMap((day) => {
    const opens = isNarrow(span) && (+span.start !== +day || span.end <= day.set({ hour: WORKING_DAY.from }));
    const start = DateTime.max(span.start, opens ? day : day.set({ hour: WORKING_DAY.from }), now.startOf('minute'));
    const end = isNarrow(span) ? span.end : DateTime.min(span.end, day.set({ hour: WORKING_DAY.until }));
    return end > start ? { start, end, timed: true } : [];
  });
}

function freeTimes(span: Span, busy: readonly Span[], now: DateTime): string {
  if (daysIn(span) > MOST_DAYS || span.point) return '';
  const lines = hoursOf(span, now).map((hours) => {
    const gaps = gapsIn(hours, busy).map((gap) => hoursLabel(gap, now));
    return md`- ${dayLabel(hours.start, now)}: ${gaps.join(', ') || 'no gap'}`;
  });
  return lines.length > 0 ? paragraphs(isNarrow(span) ? 'Free:' : `Free ${WORKING_HOURS}:`, lines.join('\n')) : '';
}

export const checkFree = calendarAction({
  id: 'calendar_free',
  about: 'Say whether the owner is free at a time, and where the gaps are.',
  sample: 'am I free tomorrow afternoon',
  effect: 'read',
  merges: true,
  gives: 'event',
  slots: { when: { type: 'period', about: 'when', ask: 'When?' }, calendar: CALENDAR_SLOT },
  examples: [
    '=I (free|busy|available|booked|around)',
    `is my [{calendar}] ${CALENDAR} (free|full|clear|empty|busy|packed)`,
    '=my (availability|free time|free slots)',
    '=I have (time|room|gaps|a gap|openings|an opening|free time|a free slot) {when}',
    `(gaps|openings|room|space) (in|on) my ${CALENDAR}`,
    '=(is|how) {when} (free|busy|clear)',
    '(free time|free slots|open slots|gaps|openings) {when}',
  ],
  also: 'when how will be would if whether still fully day times',
  promise: () => 'see whether you are free',
  async run({ when = { text: 'today' }, calendar }, _, run, accounts): Promise<Answer> {
    const span = run.span(when, 'coming');
    const { events, gap, label } = await readAgenda(run, await calendarsNamed(accounts, calendar), span);
    const busy = events.filter(({ standing }) => standing === 'busy');
    const others = events.filter(({ standing }) => standing === 'free').slice(0, MOST_EVENTS);
    const verdict = busy.length > 0 ? md`You have this on: ${label}` : gap ? md`${label}.` : md`You’re free: ${label}.`;
    const markdown = paragraphs(
      verdict,
      listByDay(run, busy.slice(0, MOST_EVENTS), span),
      busy.length > MOST_EVENTS && `…and ${busy.length - MOST_EVENTS} more.`,
      others.length > 0 && `Also there, but not marked as busy:\n\n${listByDay(run, others, span)}`,
      gap || (busy.length > 0 && freeTimes(span, busy, run.now)),
    );
    return { markdown };
  },
});

export const findTime = calendarAction({
  id: 'calendar_find_time',
  about: 'Find the first free stretches of a given length.',
  sample: 'find me 45 minutes next week',
  effect: 'read',
  merges: true,
  slots: { when: { type: 'period', about: 'how long, and on which days', parse: lengthIn }, calendar: CALENDAR_SLOT },
  examples: [
    '=find me {when}',
    '=find {when}',
    'find [me] a [free|open] (slot|gap|window) [of {when}]',
    '=find [me] [a|some] [free] time {when}',
    `find {when} (in|on) my [{calendar}] ${CALENDAR}`,
    '=when (do I have|have I got) {when} (free|spare)',
    'my (next|first) (free|open) (slot|gap|window)',
  ],
  also: 'free',
  promise: () => 'look for free time',
  async run({ when, calendar }, _, run, accounts): Promise<Answer> {
    const { minutes = USUAL_MINUTES, rest } = when ? lengthSaid(when) : {};
    const today = run.now.startOf('day');
    const span = rest ? run.span(rest, 'coming') : { start: today, end: today.plus({ days: WEEK_DAYS }), timed: false };
    if (span.end <= run.now) run.ask('That time has passed. On which days shall I look?', 'when');
    const { events, gap, label } = await readAgenda(run, await calendarsNamed(accounts, calendar), span);
    if (gap) return { markdown: paragraphs(md`I can’t say when you are free: ${label}.`, gap) };
    const busy = events.filter(({ standing }) => standing === 'busy');
    const skipsWeekends = daysIn(span) > 2;
    const gaps = hoursOf(span, run.now)
      .filter(({ start }) => !skipsWeekends || start.weekday < 6)
      .flatMap((hours) => gapsIn(hours, busy, minutes));
    const startsLate = +span.start === +span.start.startOf('day') && span.end > span.start.set({ hour: WORKING_DAY.from });
    const within = !isNarrow(span) ? `, ${WORKING_HOURS}` : startsLate ? `, from 0${WORKING_DAY.from}:00` : '';
    const looked = `${label}${skipsWeekends ? ', on weekdays' : ''}${within}`;
    if (gaps.length === 0) return { markdown: md`You have no ${minutes} minutes free: ${looked}.` };
    const lines = gaps.slice(0, MOST_GAPS).map((each) => md`- ${dayLabel(each.start, run.now)}, ${hoursLabel(each, run.now)}`);
    const later = gaps.length > MOST_GAPS && 'There are later ones too.';
    return { markdown: paragraphs(md`Free for ${minutes} minutes or more: ${looked}`, lines.join('\n'), later) };
  },
});
