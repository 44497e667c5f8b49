// Finds the event that a write is about.
import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { paragraphs } from '../layout.ts';
import { likeness } from '../names.ts';
import { personLabel } from '../people.ts';
import type { Run } from '../run.ts';
import type { Item, Slot } from '../slots.ts';
import type { SaidTime } from '../time/resolve.ts';
import { spanLabel } from '../time/span.ts';
import { type Agenda, calendarsNamed, eventOfItem, readAgenda, readAround } from './agenda.ts';
import type { Account, CalendarEvent, Found, Scope } from './calendar.ts';
import { eventLabel, eventsLike, isAttended, itemOf, listEvents } from './events.ts';

const MOST_OFFERED = 9;
const MOST_AT_ONCE = 25;

export const SCOPE_SLOT = {
  type: 'choice',
  about: 'one occurrence or the whole series, if the owner said',
  sets: true,
  choices: {
    one: 'occurrence,only this time,just this time,just once,only once,this once',
    series: 'series,whole,entire,all occurrences,every occurrence,for good,permanently',
  },
} as const satisfies Slot;

interface Said {
  name?: string;
  item?: Item;
  when?: SaidTime;
  which?: 'all' | 'next';
  scope?: Scope;
  calendar?: string;
}

interface Purpose {
  verb: string;
  done: string;
  /** An event with a longer name is asked about, and not only shown on a card. */
  isStrict?: boolean;
  /** Without this, those that the owner attends. */
  fits?(event: Found): boolean;
}

export interface Picked {
  events: [Found, ...Found[]];
  /** The owner's words alone do not name them. */
  careful: boolean;
}

/** The events that were meant, after a question if need be, or the answer that there are none. */
export async function pick(run: Run, accounts: readonly Account[], said: Said, purpose: Purpose): Promise<Picked | Answer> {
  const { name, item, when, which, scope, calendar } = said;
  const { verb, done, isStrict, fits = isAttended } = purpose;
  if (item) return { events: [await eventOfItem(accounts[0] as Account, item)], careful: true };
  // In "from 3 to 4", the first is where it is now.
  const span =
    when && run.span({ ...when, text: which ? when.text : when.text.replace(/(^| )from (?=\d+\S*$)/i, '$1at ') }, 'coming');
  const { shelves, gaps } = await calendarsNamed(accounts, calendar);
  const writable = shelves.map((shelf) => ({ ...shelf, calendars: shelf.calendars.filter((each) => each.writable) }));
  const like = ({ events }: Agenda): ReturnType<typeof eventsLike> => {
    const fitting = events.filter(
      (event) => fits(event) && (!span?.point || +event.start === +span.start) && (which !== 'next' || event.start >= run.now),
    );
    // With no day named, a series is one thing, and stands for its next occurrence.
    const isFirst = (event: Found): boolean => !event.series || event === fitting.find(({ series }) => series === event.series);
    return eventsLike(name ?? '', span && scope !== 'series' ? fitting : fitting.filter(isFirst));
  };
  const calendars = { shelves: writable, gaps };
  const agenda = span
    ? await readAgenda(run, calendars, span)
    : await readAround(run, calendars, false, (found) => like(found).close.length > 0);

  const { exact, close, near, isUnnamed } = like(agenda);
  const meant = isUnnamed || which === 'all' || (!isStrict && exact.length === 0) ? close : exact;
  const [first, ...others] = meant;
  if (meant.length > MOST_AT_ONCE && which === 'all')
    run.fail(
      `That is ${meant.length} events (${agenda.label}), and I ${verb} ${MOST_AT_ONCE} at most at once. Ask for a shorter time.`,
    );
  if (first && !agenda.gap && (which || others.length === 0)) {
    const careful = isUnnamed || which !== undefined || !span || exact.length === 0;
    return { events: which === 'next' ? [first] : [first, ...others], careful };
  }
  const offered = [meant, close, near].find((some) => some.length > 0)?.slice(0, MOST_OFFERED);
  if (agenda.gap && (!offered || which === 'all')) return { markdown: paragraphs(`I ${done} nothing.`, agenda.gap) };
  if (!offered) {
    const there =
      span && agenda.events.length > 0 && `That time has:\n\n${listEvents(run, agenda.events.slice(0, MOST_AT_ONCE))}`;
    const what = `${purpose.fits ? 'invitation' : 'event'}${name ? ` like “${name}”` : ''}`;
    return { markdown: paragraphs(md`I found no ${what}, so I ${done} nothing: ${agenda.label}.`, there) };
  }
  // "Remove Kim from the retro" must not end in removing the retro.
  const [, person] = (isStrict && !first && /^(.+?) (?:from|off) /i.exec(name ?? '')) || [];
  if (person && offered.some(({ guests }) => likeness(person, guests, { name: personLabel }).close.length > 0))
    return { markdown: `I can’t take a guest off an event, so I ${done} nothing.` };
  const question = first ? `Which one shall I ${verb}?` : `No event is called just “${name}”. Do you mean this?`;
  const options = offered.map((event) => ({ label: eventLabel(event, run.now), values: { item: itemOf(event) } }));
  return run.ask(`${agenda.gap ? 'I could not read all of your calendars. ' : ''}${question}`, undefined, options);
}

/** Whoever names a day, or "the next", means that occurrence. Otherwise the owner is asked. */
export function scopeOf(run: Run, event: Found, { scope, when, which }: Said): Scope {
  if (!event.series) return 'one';
  if (scope || when || which) return scope ?? 'one';
  return run.ask(`“${event.title}” repeats. Do you mean this one, or the whole series?`, 'scope', [
    { label: `Only this one: ${spanLabel(event, run.now)}`, values: { scope: 'one' } },
    { label: 'The whole series, all of them', values: { scope: 'series' } },
  ]);
}

/** For a card. */
export function scopeLabel({ series }: CalendarEvent, scope: Scope): string | undefined {
  return series && (scope === 'one' ? 'this occurrence only' : 'the whole series, past occurrences too');
}
