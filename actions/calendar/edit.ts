// What the actions that change one event have in common.
import { md } from '../../core/text/markdown.ts';
import { rows } from '../layout.ts';
import type { Slot } from '../slots.ts';
import type { Change, Found, Scope, Written } from './calendar.ts';
import { commit } from './commit.ts';
import { CALENDAR_SLOT, eventLabel } from './events.ts';
import { SCOPE_SLOT, scopeLabel } from './pick.ts';

export const ONE_EVENT = '(event|meeting|appointment)';
/** "site#4" is an issue. */
export const NAME_SLOT = {
  type: 'name',
  about: 'the event’s name',
  parse: (said) => (/^[\w./-]+#\d/.test(said) ? undefined : said),
} as const satisfies Slot;
export const WHICH_EVENT = {
  name: NAME_SLOT,
  item: { type: 'item', of: 'event', implied: true, about: 'the event' },
  when: { type: 'period', about: 'when it is now' },
  which: { type: 'choice', about: 'only the next', choices: { next: 'next' } },
  scope: SCOPE_SLOT,
  calendar: CALENDAR_SLOT,
} as const satisfies Record<string, Slot>;
export const WHICH = { slot: 'name', question: 'Which event? Give its name.' };

interface Saying {
  summary: string;
  /** The rows that say what changes. */
  rows: Parameters<typeof rows>[0];
  /** What the card for its undoing says. */
  undoing: string;
}

/** Makes one change to the event, under a card that names it. */
export async function apply(event: Found, scope: Scope, change: Change, saying: Saying, careful: boolean): Promise<Written> {
  const { run } = event.account;
  const which = rows({ Event: [eventLabel(event, run.now), scopeLabel(event, scope)].filter(Boolean).join('; ') });
  const markdown = md`Undone. It is as it was: ${eventLabel(event, run.now)}.`;
  const undo = { summary: saying.undoing, details: which, markdown };
  const wording = { summary: saying.summary, details: [...which, ...rows(saying.rows)], undo };
  const [written] = await commit(run, wording, [change], careful || scope === 'series');
  return written as Written;
}

export function refuseOthers({ organiser, title, account }: Found, needs: 'changes' | 'guests'): void {
  if (!organiser || organiser.allows === 'changes' || organiser.allows === needs) return;
  account.run.fail(
    `“${title}” is organised by ${organiser.name ?? organiser.address}, so only they can change it. I changed nothing.`,
  );
}

export const subject = (event: Found, scope: Scope): string => (scope === 'series' ? `every ${event.title}` : event.title);
