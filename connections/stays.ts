import { DateTime } from 'luxon';
import { DAY } from '../core/clock.ts';
import type { Row } from '../store/tables.ts';

/** A time that an owner spends in another zone. Nothing runs when it ends: the zone of a moment is worked out from these. */
export interface Stay {
  zone: string;
  from: number;
  /** Exclusive. With none, it lasts until the owner is back. */
  until?: number;
}

type Zoned = Pick<Row<'workspaces'>, 'timezone' | 'stays'>;

/** A request that was sent during a stay may still be run for so long after it. */
const KEPT = 7 * DAY;
const MOST_KEPT = 20;

const endOf = ({ until }: Stay): number => until ?? Number.POSITIVE_INFINITY;
const holdsAt = (stay: Stay, at: number): boolean => stay.from <= at && at < endOf(stay);

/** In the order of their starts. */
export function staysOf({ stays }: Zoned): Stay[] {
  return stays ? (JSON.parse(stays) as Stay[]) : [];
}

export function stayAt(workspace: Zoned, at: number): Stay | undefined {
  return staysOf(workspace).findLast((stay) => holdsAt(stay, at));
}

export function zoneAt(workspace: Zoned, at: number): string {
  return stayAt(workspace, at)?.zone ?? workspace.timezone ?? 'UTC';
}

/** Those that hold at that moment end with it. Planned ones stay. */
export function endedAt(stays: readonly Stay[], at: number): Stay[] {
  return stays.map((stay) => (holdsAt(stay, at) ? { ...stay, until: at } : stay));
}

/** A stay that starts now ends the one before it, and one with an end replaces those planned for the same days. */
export function withStay(stays: readonly Stay[], stay: Stay, now: number): Stay[] {
  const isReplaced = (old: Stay): boolean =>
    old.from > now && (old.from === stay.from || (old.from < (stay.until ?? 0) && stay.from < endOf(old)));
  const kept = (stay.from <= now ? endedAt(stays, now) : stays).filter((old) => endOf(old) > now - KEPT && !isReplaced(old));
  return [...kept.slice(1 - MOST_KEPT), stay].sort((one, other) => one.from - other.from);
}

/** Plain text, with its days as they are counted in its own zone. */
export function staySentence(workspace: Zoned, { zone, from, until }: Stay, now: number): string {
  const there = (at: number): DateTime => DateTime.fromMillis(at, { zone, locale: 'en-US' });
  const isMidnight = (at: number): boolean => +there(at).startOf('day') === at;
  const label = (at: number, timed: boolean): string => there(at).toFormat(timed ? 'ccc d LLL, HH:mm' : 'ccc d LLL');
  const start = from > now ? `From ${label(from, !isMidnight(from))}, your` : 'Your';
  const end =
    until === undefined
      ? 'you tell me “I’m back”'
      : isMidnight(until)
        ? `the end of ${label(until - 1, false)}`
        : label(until, true);
  const next = until === undefined ? undefined : stayAt(workspace, until);
  const change = next && next.from > from ? 'changes' : 'changes back';
  return `${start} time zone is ${zone} until ${end}. Then it ${change} to ${next?.zone ?? workspace.timezone ?? 'UTC'}.`;
}

/** One for each stay that holds or is planned. */
export function staySentences(workspace: Zoned, now: number): string[] {
  return staysOf(workspace)
    .filter((stay) => endOf(stay) > now)
    .map((stay) => staySentence(workspace, stay, now));
}
