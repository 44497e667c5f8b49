import { kind } from '../action.ts';
import { checkFree } from './free.ts';
import { googleCalendar } from './google.ts';
import { findEvent, listAgenda, listCalendars, listNext } from './read.ts';
import { createEvent, deleteEvent } from './write.ts';

export const calendarKind = kind([listCalendars, listAgenda, listNext, checkFree, findEvent, createEvent, deleteEvent], {
  googlecalendar: () => googleCalendar,
});
