import { paragraphs } from '../../../actions/layout.ts';
import type { Choice } from '../../../actions/memory.ts';
import type { Done } from '../../../actions/perform.ts';
import { performChoice } from '../../../actions/perform-choice.ts';
import type { Row } from '../../../actions/row.ts';
import { itemIn } from '../../../actions/slots.ts';
import type { Stop } from '../../../actions/stop.ts';
import { minutesLabel } from '../../../actions/time/schedule.ts';
import { titleOf } from '../../../connections/rules/draft.ts';
import { isQuiet } from '../../../connections/rules/quiet-hours.ts';
import type { Rule, Watched, Work } from '../../../connections/rules/rule.ts';
import { lookForNews, shortKey, TOO_LONG } from '../../../connections/rules/watch.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import { listed } from '../../cards/wording.ts';
import type { News, Occasion, Result } from './result.ts';

// The rules that look again and again, and speak only when they find something.

/** In one message. The rest follows a minute later. */
const MOST_TOLD = 50;
/** With so much untold, a watch looks no further, and goes on from there afterwards. */
const MOST_HELD = 500;

const watchedOf = ({ rule, now }: Occasion): Watched => rule.watched ?? { at: now, known: [], held: [] };

function newsOf(heading: string, rows: readonly Pick<Row, 'item' | 'line'>[], last?: string | false): News {
  const items = rows.map(({ item }) => item);
  return {
    markdown: paragraphs(heading, rows.map(({ line }, at) => `${at + 1}. ${line}`).join('\n'), last),
    memory: { choices: [], items, focus: items.length === 1 ? items[0] : undefined, private: true },
  };
}

export async function watchList(occasion: Occasion, work: Work & { kind: 'watch' }): Promise<Result> {
  const { rule, now, workspace } = occasion;
  let watched = watchedOf(occasion);
  if (watched.held.length < MOST_HELD) {
    const look = await lookForNews(work.choices, occasion.means(work.moment), watched, now);
    if (look.kind !== 'look') return look;
    // One that waited for an approval has not seen what was there.
    if (!rule.watched && look.watched.unfinished) return { kind: 'failed', markdown: TOO_LONG };
    const news = rule.watched ? look.news.map(({ item, line }) => ({ item, line })) : [];
    const isPrivate = news.length > 0 && (look.private || occasion.isPrivate());
    watched = { ...look.watched, held: [...watched.held, ...news], private: watched.private || isPrivate };
  }
  const told = isQuiet(workspace, now) ? [] : watched.held.slice(0, MOST_TOLD);
  const held = watched.held.slice(told.length);
  const heading = work.subject ? md`🔔 **New ${work.subject}**` : '🔔 **New**';
  const goesOn = (told.length > 0 && held.length > 0) || (watched.unfinished && held.length < MOST_HELD);
  return {
    kind: 'ran',
    news:
      told.length > 0
        ? {
            ...newsOf(heading, told, held.length > 0 && `${held.length} more follow.`),
            private: watched.private,
            headed: work.subject !== undefined,
          }
        : undefined,
    change: { watched: { ...watched, held, private: held.length > 0 && watched.private } },
    again: goesOn ? now + MINUTE : undefined,
    isLast: work.until !== undefined && work.until <= now && held.length === 0 && !watched.unfinished,
  };
}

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
  return { markdown: paragraphs(heading, markdown), memory, private: own || occasion.isPrivate() };
}

export async function watchThing(occasion: Occasion, work: Work & { kind: 'change' }): Promise<Result> {
  const { now, workspace } = occasion;
  // What it is compared with stays, so the morning hears of the night's changes.
  if (isQuiet(workspace, now)) return { kind: 'ran' };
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
    change: { ...seen.change, watched: { ...watched, facts } },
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
  return {
    kind: 'ran',
    news: untold[0] && { ...newsOf(startsIn(untold[0].at, now), untold), private: true },
    change: {
      watched: { ...watched, at: now, known: [...new Set([...watched.known, ...near.map(({ key }) => key)])].slice(-MOST_HELD) },
    },
    again: next && next.at - notice,
  };
}
