import { Refusal } from '../../core/refusal.ts';
import { isObject } from '../json.ts';
import type { Pattern } from './pattern.ts';

/** A step holds one value against one schema. Any parameters get `least`, and each value in them adds `each`, up to `most`. */
const STEPS = { least: 100_000, each: 200, most: 3_000_000 };
/** In instructions run on a character. Compiling one instruction costs as much as `COMPILING` of those. */
const MOST_MATCHING = 30_000_000;
const COMPILING = 100;

export function tooInvolved(): Refusal {
  return new Refusal('too_large', "These parameters are too involved to check against the tool's schema.");
}

/** Bounds the work of one check, which holds the event loop. A schema's branches can multiply, and its author may be anybody. */
export class StepBudget {
  #steps: number;
  #matching = MOST_MATCHING;
  readonly #compiled = new Set<Pattern>();

  constructor(params: unknown) {
    this.#steps = Math.min(STEPS.least + STEPS.each * sizeOf(params), STEPS.most);
  }

  spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps < 0) throw tooInvolved();
  }

  /** A pattern is never skipped for its cost: some are all that keeps a path from being another operation's. */
  matches(pattern: Pattern, text: string): boolean {
    this.#matching -= text.length * pattern.width + (this.#compiled.has(pattern) ? 0 : pattern.size * COMPILING);
    this.#compiled.add(pattern);
    if (this.#matching < 0) throw tooInvolved();
    this.spend(10 + text.length / 4);
    return pattern.test(text);
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 1 + value.length / 100;
  const parts = isObject(value) ? Object.values(value) : value;
  return Array.isArray(parts) ? parts.reduce<number>((sum, part) => sum + sizeOf(part), 1) : 1;
}
