import { stringifyJson } from '../../../catalog/json.ts';
import { toolName } from '../../../catalog/names.ts';
import type { Operation } from '../../../catalog/operation.ts';
import type { ActionPart, Question } from '../../../core/cards.ts';
import { digest } from '../../../core/ids.ts';

/** What the owner has approved in advance, for a rule. It lets nothing past `deny`. */
export interface Standing {
  /** Unmetered reads run though they are at `ask`. */
  reads: boolean;
  /** So do these tools, which cost money or only claim to read. */
  tools: string[];
  /** The digests of the very writes that may be made. */
  writes: string[];
}

/** What a rule's call lacks, and the call as a card would show it. */
export interface Wanted {
  standing: Standing;
  question: Question;
}

export const NO_STANDING: Standing = { reads: false, tools: [], writes: [] };

/** New writes take the place of the old. */
export function widened(standing: Standing, more: Standing): Standing {
  return {
    reads: standing.reads || more.reads,
    tools: [...new Set([...standing.tools, ...more.tools])],
    writes: more.writes.length > 0 ? more.writes : standing.writes,
  };
}

/** What must still be approved for this call, if anything. `asks` is what its level says. */
export function lackOf(
  standing: Standing,
  order: { app: string; operation: string; params: unknown; action?: ActionPart },
  { operation, account, asks }: { operation: Operation; account: string; asks: boolean },
): Standing | undefined {
  if (operation.effect === 'write') {
    // The card's words count too: a draft that has been edited is sent by the same call.
    const writes = [order, ...(order.action?.later ?? [])].map((call) =>
      digest(stringifyJson([account, call.operation, call.params ?? {}, order.action?.writing ?? null])),
    );
    return writes.every((write) => standing.writes.includes(write)) ? undefined : { ...NO_STANDING, writes };
  }
  const tool = toolName(order.app, order.operation);
  if (operation.price !== undefined || (operation.claimed && asks))
    return standing.tools.includes(tool) ? undefined : { reads: true, tools: [tool], writes: [] };
  return asks && !standing.reads ? { ...NO_STANDING, reads: true } : undefined;
}
