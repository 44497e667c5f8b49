import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

const SPELL = 2;
const MOST_RESTS = 4;
/** The share of a rest for which the event loop must have worked, for others to count as waiting. */
const IN_DEMAND = 0.25;

/**
 * For long work in many steps. Awaited between them, it has the work run for two milliseconds and rest for as long, or for up to
 * four times as long while other work uses the rests. A rest of one turn of the event loop would not do: a reply takes a hundred
 * turns, and would wait for a spell in each.
 */
export function yielder(): () => Promise<void> | undefined {
  let since = performance.now();
  const rest = async (): Promise<void> => {
    for (let rests = 0; rests < MOST_RESTS; rests++) {
      const before = performance.eventLoopUtilization();
      await sleep(SPELL);
      if (performance.eventLoopUtilization(before).utilization < IN_DEMAND) break;
    }
    since = performance.now();
  };
  return () => (performance.now() - since < SPELL ? undefined : rest());
}
