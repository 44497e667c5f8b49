import type { Run } from '../run.ts';
import type { Span } from '../time/span.ts';
import { type Agenda, calendarsNamed, readAgenda } from './agenda.ts';
import type { Account, CalendarEvent } from './calendar.ts';
import { eventLabel } from './events.ts';

const MOST_CLASHES = 9;

export const UNCHECKED = 'not checked';

/** What else takes that time, for a card. Empty if nothing does. */
export async function clashesWith(run: Run, accounts: readonly Account[], span: Span, own?: CalendarEvent): Promise<string> {
  if (!span.timed) return '';
  // No account's reads are worth a card here.
  const glance = async ([account, ...others]: readonly Account[]): Promise<Agenda | undefined> =>
    account ? account.run.glance(() => glance(others)) : readAgenda(run, await calendarsNamed(accounts, undefined), span);
  const agenda = await glance(accounts);
  const isOwn = ({ uid, start }: CalendarEvent): boolean => uid === own?.uid && +start === +own.start;
  const busy = agenda?.events.filter((event) => event.standing === 'busy' && !isOwn(event)).slice(0, MOST_CLASHES) ?? [];
  if (busy.length === 0 && (!agenda || agenda.gap)) return `${UNCHECKED}, since I could not read every calendar unasked`;
  return busy.map((event) => eventLabel(event, run.now)).join('; ');
}
