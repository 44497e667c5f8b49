// Reads the calendars of several accounts as one.
import { DateTime } from 'luxon';
import { md } from '../../core/text/markdown.ts';
import { counted } from '../../core/text/plain.ts';
import { paragraphs } from '../layout.ts';
import { likeness } from '../names.ts';
import { Run } from '../run.ts';
import type { Item } from '../slots.ts';
import { isFailure, type Stop, Stopped } from '../stop.ts';
import { nextDay, type Span, spanLabel } from '../time/span.ts';
import type { Account, Calendar, Found } from './calendar.ts';

const MOST_CALENDARS = 25;
const TOO_MUCH = 'There is more in your calendars than I read at once, so this may not be all. Ask for a shorter time.';

/** Some of one account's calendars. */
export interface Shelf extends Account {
  calendars: Calendar[];
}

export interface Calendars {
  shelves: Shelf[];
  /** Markdown sentences, each about something that was not read. */
  gaps: string[];
}

/** What was looked at, and what it held. */
export interface Agenda {
  span: Span;
  events: Found[];
  /** Says what was not read, in Markdown. While it is not empty, nothing may be called free, none or a count. */
  gap: string;
  /** The ids of the accounts that answered. */
  accounts: string[];
  /** "Thu 31 Dec, 13:00 to midnight, 2 calendars". */
  label: string;
}

export const accountLabel = ({ run }: Account): string => `${run.app.spec.label} (${run.account?.label})`;

/** The work in each account, side by side. One that fails or is signed out is named, unless all are. */
async function inEach<A extends Account, T>(
  accounts: readonly A[],
  work: (account: A) => Promise<T>,
): Promise<{ results: T[]; gaps: string[] }> {
  const [only, other] = accounts;
  if (!other) return { results: only ? [await work(only)] : [], gaps: [] };
  const signIns = new Map<A, Stop>();
  const tried = await Run.sideBySide(accounts, (account) =>
    work(account).catch((error: unknown) => {
      if (!(error instanceof Stopped) || error.stop.kind !== 'needs_apps') throw error;
      signIns.set(account, error.stop);
      return account.run.fail(`It needs a new sign-in: send !connect ${account.run.app.name}.`);
    }),
  );
  const gaps = accounts.flatMap((account, at) => {
    const result = tried[at];
    return isFailure(result) ? md`I could not read ${accountLabel(account)}, so this may not be all. ` + result.markdown : [];
  });
  const results = tried.filter((result): result is T => !isFailure(result));
  if (results.length > 0) return { results, gaps };
  throw new Stopped([...signIns.values()][0] ?? { kind: 'failed', markdown: paragraphs(...gaps) });
}

/** Every calendar, hidden ones too. */
export async function allCalendars(accounts: readonly Account[], mayAssume = false): Promise<Calendars> {
  const { results, gaps } = await inEach(accounts, async ({ app, run }) => {
    const listed = mayAssume && app.main ? await run.unlessDenied(() => app.calendars(run)) : await app.calendars(run);
    const calendars = listed?.things.length ? listed.things : app.main ? [app.main] : [];
    if (calendars.length === 0) run.fail(`${accountLabel({ app, run })} has no calendar. Make one there first.`);
    return { app, run, calendars: calendars.toSorted((one, other) => +other.main - +one.main), isCut: Boolean(listed?.cursor) };
  });
  return { shelves: results, gaps: results.some(({ isCut }) => isCut) ? [...gaps, TOO_MUCH] : gaps };
}

/** The calendar that was named, or else all that the owner has showing. */
export async function calendarsNamed(accounts: readonly Account[], said: string | undefined): Promise<Calendars> {
  const { shelves, gaps } = await allCalendars(accounts, !said);
  if (!said) {
    const showing = shelves.map((shelf) => ({ ...shelf, calendars: shelf.calendars.filter(({ selected }) => selected) }));
    return {
      shelves: showing.map((shelf) => ({ ...shelf, calendars: shelf.calendars.slice(0, MOST_CALENDARS) })),
      gaps: showing.some(({ calendars }) => calendars.length > MOST_CALENDARS) ? [...gaps, TOO_MUCH] : gaps,
    };
  }
  const all = shelves.flatMap((shelf) =>
    shelf.calendars.map((calendar) => ({
      ...calendar,
      label: shelves.length > 1 ? `${calendar.name}, in ${accountLabel(shelf)}` : calendar.name,
      shelf: { ...shelf, calendars: [calendar] },
    })),
  );
  const { exact, close } = likeness(said, all, { name: ({ name }) => name });
  const main = /^(main|primary|default|own)$/i.test(said) ? all.filter(({ main }) => main) : [];
  const found = [all.filter(({ label }) => label === said), exact, main, close].find((some) => some.length > 0) ?? [];
  if (found.length === 1) return { shelves: found.map(({ shelf }) => shelf), gaps: [] };
  if (found.length === 0 && gaps.length > 0) throw new Stopped({ kind: 'failed', markdown: paragraphs(...gaps) });
  const options = (found.length > 0 ? found : all).map(({ label }) => ({ label, values: { calendar: label } }));
  const count = found.length > 0 ? 'More than one of your calendars is' : 'None of your calendars is';
  const limit = found.length > 0 ? '' : ' I can’t see anybody else’s, unless it is shared with you.';
  const question = `${count} called “${said}”.${limit} Which shall I use?`;
  throw new Stopped({ kind: 'question', question, options: options.slice(0, MOST_CALENDARS) });
}

export async function readAgenda(run: Run, { shelves, gaps }: Calendars, span: Span): Promise<Agenda> {
  const read = await inEach(shelves, async (shelf) => ({
    shelf,
    pages: await shelf.app.events(shelf.run, shelf.calendars, span),
  }));
  const distinct = new Map<string, Found>();
  for (const { shelf, pages } of read.results) {
    for (const event of pages.flatMap(({ things }) => things)) {
      if (event.start >= span.end || (event.end <= span.start && event.start < span.start)) continue;
      // An invitation that is in two of the calendars is one event, and takes the time if either copy does.
      const key = `${event.uid} ${+event.start}`;
      const known = distinct.get(key);
      if (!known || (known.standing === 'free' && event.standing === 'busy')) distinct.set(key, { ...event, account: shelf });
    }
  }
  const pages = read.results.flatMap((result) => result.pages);
  const unreadable = pages.reduce((sum, page) => sum + (page.unreadable ?? 0), 0);
  const own = [
    pages.some(({ cursor }) => cursor) && TOO_MUCH,
    unreadable > 0 &&
      `I can’t work out the times of ${counted(unreadable, 'entry', 'entries')} in your calendars, so this may not be all.`,
  ];
  const [only, ...others] = read.results.flatMap(({ shelf }) => shelf.calendars);
  const isNamed = only && others.length === 0 && (!only.main || only === shelves[0]?.app.main);
  return {
    span,
    events: [...distinct.values()].sort((one, other) => +one.start - +other.start || one.title.localeCompare(other.title)),
    gap: paragraphs(...new Set([...gaps, ...read.gaps, ...own])),
    accounts: read.results.flatMap(({ shelf }) => shelf.run.account?.id ?? []),
    label: `${spanLabel(span, run.now)}, ${isNamed ? only.name : counted(pages.length, 'calendar')}`,
  };
}

/** With no time given, a month is looked at, and then a year if that holds nothing `wanted`. */
export async function readAround(
  run: Run,
  calendars: Calendars,
  past: boolean,
  wanted: (agenda: Agenda) => boolean,
): Promise<Agenda> {
  const today = run.now.startOf('day');
  const around = async (months: number): Promise<Agenda> => {
    const [start, end] = past ? [today.minus({ months }), today.plus({ days: 1 })] : [today, today.plus({ months })];
    const agenda = await readAgenda(run, calendars, { start, end, timed: false });
    const events = agenda.events.filter((event) => (past ? event.start <= run.now : event.end > run.now));
    return { ...agenda, events: past ? events.reverse() : events };
  };
  const month = await around(1);
  return wanted(month) || month.gap.includes(TOO_MUCH) ? month : around(12);
}

/** The event as it is now. `account` is the item's own. */
export async function eventOfItem(account: Account, { id, data, label }: Item): Promise<Found> {
  const { app, run } = account;
  const start = DateTime.fromMillis(Number(data?.start), { zone: run.moment.timezone }).startOf('day');
  const day = { start, end: nextDay(start), timed: false };
  const found = await run.unlessMissing(() => app.event(run, String(data?.calendar), id, day));
  if (!found) throw new Stopped({ kind: 'failed', status: 404, markdown: md`That is no longer in your calendar: ${label}.` });
  return { ...found, account };
}
