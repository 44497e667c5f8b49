import type { WaitEnding } from '../../core/cards.ts';
import { HOUR } from '../../core/clock.ts';

/** Found this long after its deadline, a wait is no longer on anybody's mind. */
const STALE_AFTER = 6 * HOUR;

/** How the workspace that asked relates to the owner's now. */
export type Continuity = 'same' | 'user_changed' | 'unverified';

interface WaitFacts {
  now: number;
  deadline: number;
  /** When the last of its apps was signed in to, if all have been. */
  readyAt: number | undefined;
  continuity: Continuity;
}

type Verdict = Exclude<WaitEnding, 'claim' | 'superseded' | 'cancelled'> | 'waiting';

export function verdictOf({ now, deadline, readyAt, continuity }: WaitFacts): Verdict {
  const inTime = readyAt !== undefined && readyAt <= deadline;
  if (!inTime && now >= deadline + STALE_AFTER) return 'expired';
  if (continuity !== 'same') return continuity;
  if (readyAt !== undefined) return 'connected';
  return now >= deadline ? 'timeout' : 'waiting';
}
