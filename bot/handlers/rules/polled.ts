import { paragraphs } from '../../../actions/layout.ts';
import type { Choice } from '../../../actions/memory.ts';
import type { Done } from '../../../actions/perform.ts';
import { performChoice } from '../../../actions/perform-choice.ts';
import { itemIn } from '../../../actions/slots.ts';
import type { Stop } from '../../../actions/stop.ts';
import { minutesLabel } from '../../../actions/time/intervals.ts';
import { titleOf } from '../../../connections/rules/draft.ts';
import { quietUntil } from '../../../connections/rules/quiet-hours.ts';
import type { Rule, Work } from '../../../connections/rules/rule.ts';
import { shortKey } from '../../../connections/rules/watch.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import { listed } from '../../cards/wording.ts';
import type { News, Occasion, Result } from './result.ts';
import { gapNoted, newsOf, watchedOf, withNote } from './watched.ts';

// The rules that look again and again at one thing, or at the meetings to come.

/** Of the meetings that have had their reminder. */
const MOST_KNOWN = 500;

/** The one thing that the rule is about, as it is now, with the rule following it. */
async function lookAtThing(occasion: Occasion, work: Work): Promise<(Done & { change: Pick<Rule, 'work' | 'title'> }) | Result> {
  const choice = work.choices[0] as Choice;
  const ran = await performChoice(choice, occasion.means(), 0);
  if (ran.kind === 'failed' && (ran.status === 404 || ran.status === 410))
    return { kind: 'ran', news: { markdown: paragraphs(ran.markdown, 'So this rule has ended.'), private: true }, isLast: true };
  if (ran.kind !== 'done') return ran;
  const focus = ran.focus ?? itemIn(choice.values);
  const values = Object.entries(choice.values).map(([slot, value]) => [slot, Array.isArray(value) ? [focus] : focus]);
  const followed = { ...work, choices: [{ ...choice, values: Object.fromEntries(values) }] };
  return { ...ran, change: { work: followed, title: titleOf(followed, focus?.label ?? '') } };
}

function shown(heading: string, { markdown, focus, private: own }: Done, occasion: Occasion): News {
  const memory = { choices: [], items: [], focus, private: true };
  return { markdown: paragraphs(heading, markdown), memory, private: own || occasion.calls.isPrivate };
}

export async function watchThing(occasion: Occasion, work: Work & { kind: 'change' }): Promise<Result> {
  const { rule, now, workspace } = occasion;
  // What it is compared with stays, so the morning hears of the night's changes.
  const again = quietUntil(workspace, now);
  if (again) return { kind: 'ran', again, change: rule.watched ? { watched: { ...rule.watched, isPutOff: true } } : {} };
  const seen = await lookAtThing(occasion, work);
  if (seen.kind !== 'done') return seen;
  const watched = watchedOf(occasion);
  const { facts = {}, until = Infinity } = seen.thing ?? {};
  const changed = Object.keys(watched.facts ?? {}).filter(
    (fact) => (work.fact ?? fact) === fact && facts[fact] !== watched.facts?.[fact],
  );
  const was = md`🔔 **A change of ${listed(changed)}:** ${itemIn(work.choices[0]?.values ?? {})?.label ?? ''}. It is now:`;
  return {
    kind: 'ran',
    news: changed.length > 0 ? shown(was, seen, occasion) : undefined,
    change: { ...seen.change, watched: { ...watched, facts, isPutOff: false } },
    isLast: until <= now,
  };
}

function startsIn(at: number, now: number): string {
  const minutes = Math.round((at - now) / MINUTE);
  if (minutes < 0) return `⏰ **This is late. It began ${minutesLabel(-minutes)} ago:**`;
  return minutes === 0 ? '⏰ **Starting now:**' : `⏰ **In ${minutesLabel(minutes)}:**`;
}

/** It looks once more at the moment of each reminder, so a meeting that has moved or gone gets none. */
export async function remindBefore(occasion: Occasion, work: Work & { kind: 'before' }): Promise<Result> {
  const { now } = occasion;
  const notice = work.minutes * MINUTE;
  const choice = work.choices[0] as Choice;
  if (itemIn(choice.values)) {
    const seen = await lookAtThing(occasion, work);
    if (seen.kind !== 'done') return seen;
    const at = seen.thing?.at ?? now;
    if (at - notice > now) return { kind: 'ran', change: seen.change, again: at - notice };
    return { kind: 'ran', news: shown(startsIn(at, now), seen, occasion), isLast: true };
  }
  const watched = watchedOf(occasion);
  const ran: Done | Stop = await performChoice(choice, { ...occasion.means(), watching: { since: 0, isKnown: () => false } }, 0);
  if (ran.kind !== 'done') return ran;
  const meetings = ran.rows.flatMap(({ at, key, ...row }) => (at ? { ...row, at, key: shortKey(`${key} ${at}`) } : []));
  const near = meetings.filter(({ at }) => at - notice <= now);
  const untold = near.filter(({ at, key }) => at > watched.at && !watched.known.includes(key));
  const next = meetings.find(({ at }) => at - notice > now);
  const { gap, note } = gapNoted(occasion, ran.coverage?.gap);
  return {
    kind: 'ran',
    news: withNote(untold[0] && { ...newsOf(startsIn(untold[0].at, now), untold), private: true }, note),
    change: {
      watched: {
        ...watched,
        at: now,
        gap,
        known: [...new Set([...watched.known, ...near.map(({ key }) => key)])].slice(-MOST_KNOWN),
      },
    },
    again: next && next.at - notice,
  };
}
