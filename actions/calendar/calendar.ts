import { actionsFor, type Place } from '../action.ts';
import type { Answered, Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Person, Run } from '../run.ts';
import type { Recurrence } from '../time/repeats.ts';
import type { Span } from '../time/span.ts';

export interface Calendar {
  id: string;
  name: string;
  /** New events go there. */
  main: boolean;
  /** The owner has it showing, so its events count. */
  selected: boolean;
  writable: boolean;
}

export type Reply = 'accepted' | 'declined' | 'maybe';

export interface Guest extends Person {
  answer: Reply | 'not answered';
}

export interface CalendarEvent extends Span {
  id: string;
  /** The same in every calendar that has a copy. */
  uid: string;
  calendar: string;
  title: string;
  /** A `note` is a birthday, a working location or the like, which nobody attends. */
  standing: 'busy' | 'free' | 'declined' | 'note';
  place?: string;
  notes?: string;
  url?: string;
  joinUrl?: string;
  /** Without the owner. */
  guests: Guest[];
  /** Absent if it is the owner's own event. */
  organiser?: Person & { allows: 'changes' | 'guests' | 'nothing' };
  /** Present if the owner is invited to it. */
  answer?: Guest['answer'];
  /** Shared by the occurrences of one that repeats. */
  series?: string;
}

export interface Events<Event> extends Page<Event> {
  /** How many entries could not be read, and so may lie in the span. */
  unreadable?: number;
}

export interface NewEvent extends Span {
  title: string;
  place?: string;
  guests: readonly Person[];
  recurrence?: Recurrence;
}

/** One occurrence, or all that there are. */
export type Scope = 'one' | 'series';

/** For a series, `span` says where this occurrence goes, and the others follow it. */
export type Edit = { span: Span } | { title: string } | { guests: readonly Person[] } | { answer: Reply };

/** What came of a write. */
export interface Written {
  /** Nothing, if no call can reverse it safely. */
  undo?: Call;
  /** The service tells the other people. */
  told: boolean;
  /** Of a new event, or of its first occurrence. */
  id?: string;
  url?: string;
}

/** A write that is ready to be approved. It fails if somebody else has changed the event since it was read. */
export interface Change {
  call: Call;
  /** Whether the service says that it tells the other people. */
  tells: boolean;
  after(answer: Answered): Promise<Written>;
}

/** What an app needs to be a calendar. It gets back only calendars and events of its own making. */
export interface CalendarApp<Own extends Calendar = Calendar, Event extends CalendarEvent = CalendarEvent> {
  /** The one to use without reading the list of calendars, if the service has such a name. */
  main?: Own;
  calendars(run: Run): Promise<Page<Own>>;
  /** The events of each calendar that touch the span. */
  events(run: Run, calendars: readonly Own[], span: Span): Promise<Events<Event>[]>;
  /** As it is now, wherever it has moved to from `day`. */
  event(run: Run, calendar: string, id: string, day: Span): Promise<Event | undefined>;
  create(run: Run, calendar: Own, event: NewEvent): Promise<Change>;
  change(run: Run, event: Event, edit: Edit, scope: Scope): Promise<Change>;
  /** One change may remove several occurrences, where the service stores them together. */
  remove(run: Run, events: readonly Event[], scope: Scope): Promise<(Change & { events: readonly Event[] })[]>;
}

/** One account of a calendar app. */
export type Account = Place<CalendarApp>;

/** An event, and the account that has it. */
export type Found = CalendarEvent & { account: Account };

export const calendarAction = actionsFor<CalendarApp>();
