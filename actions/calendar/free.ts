import { DateTime } from 'luxon';
import { md } from '../../core/markdown.ts';
import type { Answer } from '../action.ts';
import { paragraphs } from '../layout.ts';
import { dayLabel, hoursLabel, type Span } from '../time/span.ts';
import { calendarAction } from './calendar.ts';
import { CALENDAR, CALENDAR_SLOT, calendarsNamed, INCOMPLETE, listByDay, readAgenda } from './events.ts';

/** The hours in which gaps are looked for, unless the owner names others. */
const WORKING_DAY = { from: 8, until: 18 };
const SHORTEST_GAP_MINUTES = 15;
const MOST_DAYS = 14;
const MOST_EVENTS = 25;

/** The parts of the span that nothing in `busy` touches. `busy` is in order of its starts. */
export function gapsIn(span: Span, busy: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let start = span.start;
  for (const event of [...busy, { start: span.end, end: span.end }]) {
    const end = DateTime.min(event.start, span.end);
    if (end.diff(start).as('minutes') >= SHORTEST_GAP_MINUTES) gaps.push({ start, end, timed: true });
    start = DateTime.max(start, event.end);
  }
  return gaps;
}

function freeTimes(span: Span, busy: readonly Span[], now: DateTime): string {
  const days = Math.ceil(span.end.diff(span.start.startOf('day'), 'days').days);
  if (days > MOST_DAYS || span.end <= now || span.point) return '';
  const isNarrow = span.timed && days === 1;
  const lines = Array.from({ length: days }, (_, at) => span.start.startOf('day').plus({ days: at })).flatMap((day) => {
    const start = DateTime.max(
      span.start,
      isNarrow && +span.start !== +day ? day : day.set({ hour: WORKING_DAY.from }),
      now.startOf('minute'),
    );
    const end = isNarrow ? span.end : DateTime.min(span.end, day.set({ hour: WORKING_DAY.until }));
    const gaps = gapsIn({ start, end, timed: true }, busy).map((gap) => hoursLabel(gap, now));
    return end > start ? md`- ${dayLabel(day, now)}: ${gaps.join(', ') || 'no gap'}` : [];
  });
  const heading = isNarrow ? 'Free:' : `Free between 0${WORKING_DAY.from}:00 and ${WORKING_DAY.until}:00:`;
  return lines.length > 0 ? paragraphs(heading, lines.join('\n')) : '';
}

export const checkFree = calendarAction({
  id: 'calendar_free',
  about: 'Say whether the owner is free at a time, and where the gaps are.',
  sample: 'am I free tomorrow afternoon',
  effect: 'read',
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
  async run({ when = { text: 'today' }, calendar }, app, run): Promise<Answer> {
    const span = run.span(when, 'coming');
    const { events, complete, label } = await readAgenda(run, app, await calendarsNamed(run, app, calendar), span);
    const busy = events.filter(({ standing }) => standing === 'busy');
    const others = events.filter(({ standing }) => standing === 'free').slice(0, MOST_EVENTS);
    const verdict = busy.length > 0 ? md`You have this on: ${label}` : complete ? md`You’re free: ${label}.` : md`${label}.`;
    const markdown = paragraphs(
      verdict,
      listByDay(run, busy.slice(0, MOST_EVENTS), span),
      busy.length > MOST_EVENTS && `…and ${busy.length - MOST_EVENTS} more.`,
      others.length > 0 && `Also there, but not marked as busy:\n\n${listByDay(run, others, span)}`,
      complete ? busy.length > 0 && freeTimes(span, busy, run.now) : INCOMPLETE,
    );
    return { markdown };
  },
});
