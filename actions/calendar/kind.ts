import { kind } from '../action.ts';
import { caldav } from './caldav/app.ts';
import type { CalendarApp } from './calendar.ts';
import { moveEvent, renameEvent } from './change.ts';
import { createEvent } from './create.ts';
import { findEvent } from './details.ts';
import { checkFree, findTime } from './free.ts';
import { googleCalendar } from './google/app.ts';
import { answerInvitation, inviteGuests } from './invitations.ts';
import { listAgenda, listCalendars, listNext } from './read.ts';
import { deleteEvent } from './remove.ts';

const READS = [listCalendars, listAgenda, listNext, checkFree, findTime, findEvent];
const WRITES = [createEvent, deleteEvent, moveEvent, renameEvent, inviteGuests, answerInvitation];

export const calendarKind = kind<CalendarApp>([...READS, ...WRITES], {
  googlecalendar: () => googleCalendar,
  caldav: () => caldav,
});
