import { actionsFor } from '../action.ts';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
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

export interface Guest {
  name?: string;
  address: string;
  answer: 'accepted' | 'declined' | 'maybe' | 'not answered';
}

export interface CalendarEvent extends Span {
  id: string;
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
  repeats: boolean;
}

export interface NewEvent extends Span {
  title: string;
  place?: string;
  guests: readonly string[];
}

/** What an app needs to be a calendar. */
export interface CalendarApp {
  /** The one to use where the list of calendars may not be read. */
  main: Calendar;
  calendars(run: Run): Promise<Page<Calendar>>;
  /** The events of each calendar that touch the span, in order. */
  events(run: Run, calendars: readonly Calendar[], span: Span): Promise<Page<CalendarEvent>[]>;
  event(run: Run, calendar: string, id: string): Promise<CalendarEvent | undefined>;
  /** Guests are sent an invitation. */
  create(calendar: Calendar, event: NewEvent): Call;
  created(answer: unknown): { id: string; url?: string };
  /** One occurrence, if it repeats. Guests are told. */
  remove(event: CalendarEvent): Call;
}

export const calendarAction = actionsFor<CalendarApp>();
