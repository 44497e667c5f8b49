import { intervalOf } from './intervals.ts';
import { readTime, type TimeParts } from './pieces.ts';
import type { SaidTime } from './resolve.ts';
import { floating, intervalIn, nextAfter, repeats, type Schedule, scheduleEvery, scheduleOf, type ZoneAt } from './schedule.ts';
import { readShift } from './shift.ts';
import { clockText, dayLabel, isUnclear, type Moment, nowOf, type Unclear, unclear } from './span.ts';

/** The schedule after words that give a new time, or only what differs: "at 10" keeps its days, its zone and its end. */
export async function rescheduled(given: Schedule, text: string, now: number, zoneAt: ZoneAt): Promise<Schedule | Unclear> {
  const moment = { sentAt: now, timezone: zoneAt(now) };
  const parts = readTime(text) ?? {};
  // One that is paused may have fallen behind.
  const old = (repeats(given) && (await nextAfter(given, now, zoneAt))) || given;
  const interval = intervalIn(old);
  if (interval && isAboutInterval(parts)) {
    const changed = intervalOf(parts, interval);
    const zone = parts.clock?.zone ?? ('wall' in old ? old.zone : undefined);
    return isUnclear(changed) ? changed : scheduleEvery(changed, moment, zone);
  }
  if (interval || parts.repeats?.minutes) return scheduleOf({ text, at: now }, moment);
  const found = scheduleOf(correctionOf(old, text, moment, zoneAt), moment);
  return isUnclear(found) ? found : withProgress(found, old, parts);
}

/** "From 10 to 4" and "on weekdays" change an interval, and "every day at 9" takes its place. */
function isAboutInterval({ repeats: repeat, clock, part, length }: TimeParts): boolean {
  return Boolean(repeat?.minutes ?? clock?.until ?? (length === 'all day' || (repeat?.weekdays && !clock && !part)));
}

function correctionOf(old: Schedule, text: string, { sentAt: at }: Moment, zoneAt: ZoneAt): SaidTime {
  const time = 'at' in old ? nowOf({ sentAt: old.at, timezone: zoneAt(old.at) }) : floating(old.wall);
  const { zone, series } = 'at' in old ? { zone: undefined, series: undefined } : old;
  const place = zone ? ` ${zone}${zone.startsWith('UTC') ? '' : ' time'}` : '';
  const wordsFor = (each: typeof time): string => `${each.toISODate()} at ${clockText(each)}${place}`;
  const earlier = { text: wordsFor(time), at, earlier: series?.said };
  const shift = zone && readShift(text);
  if (!shift) return { text, at, earlier };
  // A shift would be worked out on the owner's clock, and this schedule keeps to another.
  const moved = time.plus(shift);
  return { text: wordsFor(moved), at, earlier: { text: moved.toFormat('cccc'), at, earlier } };
}

/** Read afresh, "3 times" would count from the start again, and the 31st would stay the 28th after February. */
function withProgress(found: Schedule, old: Schedule, { days, ends, repeats: repeat }: TimeParts): Schedule | Unclear {
  if ('at' in found || 'at' in old || !found.series || !old.series) return found;
  const { left, lastDay } = ends || days?.bound === 'until' ? found.series : old.series;
  const day = found.wall.slice(0, 10);
  if (lastDay && day > lastDay) return unclear(`That is after its last day, ${dayLabel(floating(lastDay), floating(day))}.`);
  const isSameDay = !days && !repeat && old.wall.startsWith(day);
  const first = isSameDay ? old.series.first.slice(0, 10) + found.wall.slice(10) : found.series.first;
  return { ...found, series: { ...found.series, first, left, lastDay } };
}
