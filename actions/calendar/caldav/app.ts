import type { CalendarApp } from '../calendar.ts';
import type { DavCalendar } from './discover.ts';
import type { DavEvent } from './events.ts';

// The libraries for XML and iCalendar are loaded only once somebody uses such a calendar.
export const caldav: CalendarApp<DavCalendar, DavEvent> = {
  calendars: async (run) => ({ things: await (await import('./discover.ts')).discover(run) }),
  events: async (...given) => (await import('./events.ts')).readEvents(...given),
  event: async (...given) => (await import('./events.ts')).readEvent(...given),
  create: async (...given) => (await import('./writes.ts')).createEvent(...given),
  change: async (...given) => (await import('./writes.ts')).changeEvent(...given),
  remove: async (...given) => (await import('./writes.ts')).removeEvents(...given),
};
