import type { Pause, ToolResult } from './calls.ts';
import type { Values } from './slots.ts';

/** What an action must know before it can go on. */
export interface Query {
  kind: 'question';
  /** Plain text. */
  question: string;
  /** The slot that words of the owner's own would fill. */
  slot?: string;
  /** Those words replace only this entry of the slot's list. */
  entry?: string;
  /** That list, where it came from a title and is not yet the slot's value. */
  list?: string[];
  /** Each with the values that choosing it sets. `null` empties a slot. */
  options: { label: string; values: Record<string, Values[string] | null> }[];
}

export type Failure = ToolResult & { kind: 'failed' };

export type Stop = Pause | Query | Failure;

/** Carries a stop out of an action's code. */
export class Stopped extends Error {
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.kind);
    this.stop = stop;
  }
}

export function failureIn(error: unknown): Failure | undefined {
  return error instanceof Stopped && error.stop.kind === 'failed' ? error.stop : undefined;
}

export function isFailure(result: unknown): result is Failure {
  return Object(result).kind === 'failed';
}

export const wouldAsk = (error: unknown): boolean => failureIn(error)?.cause === 'unasked';
export const isMissing = (stop: Stop): boolean => stop.kind === 'failed' && (stop.status === 404 || stop.status === 410);

export async function tolerating<T>(work: () => Promise<T>, isTolerated: (stop: Stop) => boolean): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Stopped && isTolerated(error.stop)) return undefined;
    throw error;
  }
}
