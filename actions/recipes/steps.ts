// Liquid does its work in nested generators. An owner's own spec chooses how much work that is, so we run them a step at a time.
import type { Context, FilterImplOptions, Liquid } from 'liquidjs';
import { SECOND } from '../../core/clock.ts';
import { yielder } from '../../core/concurrency/yielding.ts';

export type Steps<T> = Generator<void, T, void>;

const LONGEST = 3 * SECOND;
const MOST_STEPS_AT_ONCE = 10_000;
/** Of what one step is given or makes. A sort is one step, and so is a range. */
export const IN_ONE_STEP = { characters: 2_000_000, entries: 100_000 };

const tooMuch = (): Error => new Error('it takes too much work');
const isGenerator = (value: unknown): value is Generator<unknown, unknown, unknown> => typeof Object(value).throw === 'function';

/** The value of what Liquid has begun to work out. */
export function* stepsOf(work: unknown): Steps<unknown> {
  if (!isGenerator(work)) return work;
  let state = work.next();
  while (!state.done) {
    yield;
    let value: unknown;
    try {
      value = yield* stepsOf(state.value);
    } catch (error) {
      state = work.throw(error);
      continue;
    }
    state = work.next(value);
  }
  return yield* stepsOf(state.value);
}

/** Makes each filter a step of its own. */
export function withFiltersAsSteps(liquid: Liquid): Liquid {
  for (const [name, filter] of Object.entries(liquid.filters)) {
    const { handler, raw } = typeof filter === 'function' ? { handler: filter, raw: false } : filter;
    const step: FilterImplOptions = function* (...given): Generator<unknown, unknown, unknown> {
      const [value] = given;
      if (typeof value === 'string' && value.length > IN_ONE_STEP.characters) throw tooMuch();
      if (Array.isArray(value) && value.length > IN_ONE_STEP.entries) throw tooMuch();
      return yield handler.apply(this, given);
    };
    liquid.registerFilter(name, { handler: step, raw });
  }
  return liquid;
}

/** Liquid says how much it is about to make, and bounds only the sum. */
export function withBoundedSteps(context: Context): Context {
  const { memoryLimit } = context;
  const use = memoryLimit.use.bind(memoryLimit);
  memoryLimit.use = (count): void => {
    if (count > IN_ONE_STEP.characters) throw tooMuch();
    use(count);
  };
  return context;
}

/** While other work goes on. */
export async function inSlices<T>(steps: Steps<T>): Promise<T> {
  const [pause, deadline] = [yielder(), performance.now() + LONGEST];
  for (;;) {
    const state = steps.next();
    if (state.done) return state.value;
    const rest = pause();
    if (!rest) continue;
    await rest;
    if (performance.now() > deadline) throw tooMuch();
  }
}

/** For a caller that cannot wait, and so gets few steps. */
export function atOnce<T>(steps: Steps<T>): T {
  for (let taken = 0; taken < MOST_STEPS_AT_ONCE; taken++) {
    const state = steps.next();
    if (state.done) return state.value;
  }
  throw tooMuch();
}
