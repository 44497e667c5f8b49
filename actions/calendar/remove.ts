import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { paragraphs } from '../layout.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import { calendarAction, type Found, type Scope } from './calendar.ts';
import { commit, toldLabel } from './commit.ts';
import { NAME_SLOT } from './edit.ts';
import { CALENDAR, CALENDAR_SLOT, eventLabel, isOccasion } from './events.ts';
import { pick, SCOPE_SLOT, scopeLabel, scopeOf } from './pick.ts';

const REMOVE = '(cancel|delete|remove|erase|clear|drop|scrap|call off|take off|get rid of)';

export const deleteEvent = calendarAction({
  id: 'calendar_delete',
  about: 'Remove an event, found by a loose name or by its time, or all the events of a time.',
  sample: 'remove lunch from my calendar tomorrow',
  effect: 'write',
  merges: true,
  slots: {
    name: NAME_SLOT,
    item: { type: 'item', of: 'event', implied: true, about: 'the event' },
    when: { type: 'period', about: 'when' },
    which: {
      type: 'choice',
      about: 'which of several',
      choices: {
        all: 'all,all of,everything,clear my,clean my,clear out,clear the calendar,events,meetings,appointments,engagements',
        next: 'next',
      },
    },
    scope: SCOPE_SLOT,
    calendar: CALENDAR_SLOT,
  },
  examples: [
    `${REMOVE} [all|next] {name} (from|off|on|in) my ${CALENDAR}`,
    `take {name} (off|out of) my [{calendar}] ${CALENDAR}`,
    `${REMOVE} [{name}] (event|events|meeting|meetings|appointment|appointments)`,
    '(cancel|delete|remove) the (event|meeting|appointment) (titled|with|about) {name}',
    `(clear|clean|clear out|empty|wipe) my (calendar|schedule|agenda|day)`,
    `${REMOVE} everything (from|on|in) my ${CALENDAR}`,
    `${REMOVE} {item}`,
    '(cancel|delete|remove) [whole|entire] [{name}] series',
  ],
  vague: [`${REMOVE} [next] {name}`, '(cancel|clear|drop) {when}', 'skip {name} {when}', `${REMOVE} {when} {name}`],
  isLikely: ({ name, when }, keys) => isOccasion(name) || (when !== undefined && (keys.has('cancel') || !name)),
  also: 'scheduled planned upcoming completely of for this that',
  missing: ({ name, item, when, which }) => {
    if (item || when || which === 'next' || (name && which !== 'all')) return undefined;
    return which ? { slot: 'when', question: 'On which days?' } : { slot: 'name', question: 'Which event? Give its name.' };
  },
  promise: ({ name }) => (name ? `remove “${name}” from your calendar` : 'remove it from your calendar'),
  async run(values, _, run, accounts): Promise<Answer> {
    const picked = await pick(run, accounts, values, { verb: 'remove', done: 'removed', isStrict: true });
    if ('markdown' in picked) return picked;
    const { events, careful } = picked;
    const scope = values.which === 'all' ? (values.scope ?? 'one') : scopeOf(run, events[0], values);
    const labels = (some: readonly Found[]): string[] =>
      some.map((event) => (scope === 'series' && event.series ? `every ${event.title}` : eventLabel(event, run.now)));
    const runs = [...new Set(events.map(({ account }) => account.run))];
    const done: Found[] = [];
    for (const own of runs) {
      const some = events.filter(({ account }) => account.run === own);
      try {
        await remove(own, some, scope, careful);
      } catch (error) {
        if (done.length === 0 || !(error instanceof Stopped) || error.stop.kind !== 'failed') throw error;
        throw new Stopped({
          kind: 'failed',
          markdown: paragraphs(md`Removed: ${labels(done).join('; ')}.`, error.stop.markdown),
        });
      }
      done.push(...some);
    }
    if (runs.length > 1) run.undoWith({ cannot: 'Those events were in several accounts, and I undo a change in only one.' });
    const [only, ...others] = labels(done);
    const list = labels(done).map((label) => md`- ${label}`);
    return { markdown: others.length === 0 ? md`Removed ${only ?? ''}.` : paragraphs('Removed:', list.join('\n')) };
  },
});

/** The events are all of this run's account. */
async function remove(run: Run, events: readonly Found[], scope: Scope, careful: boolean): Promise<void> {
  const changes = (await events[0]?.account.app.remove(run, events, scope)) ?? [];
  const details = changes.flatMap(({ events: some, tells }) =>
    some.map((event) => {
      const parts = [eventLabel(event, run.now), scopeLabel(event, scope), toldLabel(event.guests.length, tells)];
      return { name: 'Event', value: parts.filter(Boolean).join('; ') };
    }),
  );
  const what = events.length === 1 ? 'an event' : `${events.length} events`;
  const markdown = md`Put back: ${events.map((event) => eventLabel(event, run.now)).join('; ')}.`;
  await commit(
    run,
    { summary: `Remove ${what} from your calendar`, details, undo: { summary: `put ${what} back`, details, markdown } },
    changes.map((change) => ({ ...change, label: change.events.map((event) => eventLabel(event, run.now)).join('; ') })),
    careful || scope === 'series' || events.some(({ guests }) => guests.length > 0),
  );
}
