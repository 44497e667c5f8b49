import type { Stop } from '../../../actions/stop.ts';
import { dueOf } from '../../../actions/time/schedule.ts';
import { quietUntil } from '../../../connections/rules/quiet-hours.ts';
import { type Watched, type Work, zonesOf } from '../../../connections/rules/rule.ts';
import { lookForNews, TOO_LONG } from '../../../connections/rules/watch.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Occasion, Result } from './result.ts';
import { gapNoted, newsOf, watchedOf, withNote } from './watched.ts';

/** In one message. The rest follows a minute later. */
const MOST_TOLD = 50;
/** With so much untold, a watch looks no further, and goes on from there afterwards. */
const MOST_HELD = 500;
/** A long look that has failed so often starts again from the top, since its cursor may have expired. */
const TRIES_OF_CURSOR = 2;

type Watch = Work & { kind: 'watch' };
type Seen = { kind: 'seen'; watched: Watched; note?: string };

/** Looks for what is new in a list, and tells as much of it as may be told now. */
export async function watchList(occasion: Occasion, work: Watch): Promise<Result> {
  const { rule, now, workspace, calls } = occasion;
  const seen: Seen | Stop = shallLook(occasion) ? await look(occasion, work) : { kind: 'seen', watched: watchedOf(occasion) };
  if (seen.kind !== 'seen') return seen;
  const { watched, note } = seen;
  const quiet = quietUntil(workspace, now);
  const told = quiet ? [] : watched.held.slice(0, MOST_TOLD);
  const held = watched.held.slice(told.length);
  // A tool may have been made private while its news was kept.
  const isPrivate = watched.private || (rule.room !== null && told.length > 0 && !(await calls.arePublic(watched.tools ?? [])));
  const heading = work.subject ? md`🔔 **New ${work.subject}**` : '🔔 **New**';
  const more = held.length > 0 && `${held.length} more follow.`;
  const news = told[0] && { ...newsOf(heading, told, more), private: isPrivate, headed: work.subject !== undefined };
  const isPutOff = held.length > 0 || watched.unfinished !== undefined;
  const readsOn = watched.unfinished && held.length < MOST_HELD;
  return {
    kind: 'ran',
    news: withNote(news, note),
    change: { watched: { ...watched, held, isPutOff, ...(held.length === 0 && { private: false, tools: undefined }) } },
    again: isPutOff ? (quiet && !readsOn ? quiet : now + MINUTE) : undefined,
    isLast: work.until !== undefined && work.until <= watched.at && !isPutOff,
  };
}

/** A run that is only there to tell what has been kept asks no service, which may charge for each call. */
function shallLook(occasion: Occasion): boolean {
  const { rule, now, workspace } = occasion;
  const { held, unfinished, at } = watchedOf(occasion);
  if (held.length === 0 || unfinished) return held.length < MOST_HELD;
  const due = dueOf(rule.schedule, zonesOf(workspace));
  return held.length < MOST_HELD && at < due && due <= now;
}

async function look(occasion: Occasion, work: Watch): Promise<Seen | Stop> {
  const { rule, now, calls } = occasion;
  const before = watchedOf(occasion);
  const from = rule.failures < TRIES_OF_CURSOR ? before : { ...before, unfinished: undefined };
  const found = await lookForNews(work.choices, occasion.means(work.moment), from, now);
  if (found.kind !== 'look') return found;
  // One that waited for an approval has not seen what was there.
  if (!rule.watched && found.watched.unfinished) return { kind: 'failed', markdown: TOO_LONG };
  const news = rule.watched ? found.news.map(({ item, line }) => ({ item, line })) : [];
  const { gap, note } = gapNoted(occasion, found.gap);
  const watched = {
    ...found.watched,
    gap,
    held: [...before.held, ...news],
    private: before.private || (news.length > 0 && (found.private || calls.isPrivate)),
    tools: [...new Set([...(before.tools ?? []), ...calls.tools])],
  };
  return { kind: 'seen', watched, note };
}
