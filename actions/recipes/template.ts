import { Context } from 'liquidjs';
import { DateTime } from 'luxon';
import { PLACEHOLDER, recipeLiquid } from '../../catalog/spec/recipe.ts';
import { escapeMarkdown } from '../../core/text/markdown.ts';
import { Stopped } from '../stop.ts';
import type { Moment } from '../time/span.ts';
import { filters, type Globals, Markup, shownOf, textOf } from './filters.ts';
import { atOnce, IN_ONE_STEP, inSlices, type Steps, stepsOf, withBoundedSteps, withFiltersAsSteps } from './steps.ts';

export type Scope = Record<string, unknown>;

const MOST_CHARACTERS = 30_000;
const MOST_MEMORY = 20_000_000;
/** Not the error, which may quote the data: the answer of a public call goes to the room. */
const FAILED = 'One of this recipe’s expressions failed or took too much work, so I went no further.';

const liquid = withFiltersAsSteps(
  recipeLiquid(filters, {
    outputEscape(this: { context: Context }, value: unknown): string {
      const text = shownOf(value).slice(0, IN_ONE_STEP.characters);
      this.context.memoryLimit.use(text.length);
      // Trimmed, since spaces would break the `**` around a value, or make a code block of it.
      return value instanceof Markup ? text : escapeMarkdown(text.trim());
    },
  }),
);

function contextOf(scope: Scope, { sentAt, timezone }: Moment, memoryLimit = MOST_MEMORY): Context {
  const now = DateTime.fromMillis(sentAt, { zone: timezone }).startOf('second');
  const globals: Globals = { now: now.toISO({ suppressMilliseconds: true }) ?? '', timezone };
  return withBoundedSteps(new Context({ ...scope }, liquid.options, { globals, sync: true, memoryLimit }, { liquid }));
}

/** Markdown in which every value is text. Throws past the limits of time and memory. */
export async function render(template: string, scope: Scope, moment: Moment): Promise<string> {
  const output = String(await inSlices(stepsOf(liquid._parseAndRender(template, contextOf(scope, moment), {}))));
  if (output.length > MOST_MEMORY) throw new Error('its output is too long');
  if (output.length <= MOST_CHARACTERS) return output.trim();
  const lastLine = output.lastIndexOf('\n', MOST_CHARACTERS);
  return `${output.slice(0, lastLine > 0 ? lastLine : MOST_CHARACTERS).trim()}\n\n…and more, too long to show.`;
}

export function evaluate(expression: string, scope: Scope, moment: Moment): Promise<unknown> {
  return inSlices(evaluating(expression, contextOf(scope, moment))).catch(stop);
}

/** Fills placeholders in one pass, so braces in a value stay text. One that stands alone keeps its type, or is left out if empty. */
export function fill(params: unknown, scope: Scope, moment: Moment): Promise<unknown> {
  return inSlices(filling(params, contextOf(scope, moment))).catch(stop);
}

/** For a few words that can be done without. Nothing, if they fail or take long. */
export function fillAtOnce(words: string, scope: Scope, moment: Moment): string | undefined {
  try {
    return textOf(atOnce(filling(words, contextOf(scope, moment, IN_ONE_STEP.entries))));
  } catch {
    return undefined;
  }
}

function stop(): never {
  throw new Stopped({ kind: 'failed', markdown: FAILED });
}

function* evaluating(expression: string, context: Context): Steps<unknown> {
  yield;
  return yield* stepsOf(liquid._evalValue(expression, context));
}

function* filling(params: unknown, context: Context): Steps<unknown> {
  if (params && typeof params === 'object') {
    const entries: [string, unknown][] = [];
    for (const [key, given] of Object.entries(params)) {
      const value = key === 'selection' ? given : yield* filling(given, context);
      if (value !== undefined) entries.push([key, value]);
    }
    return Array.isArray(params) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }
  if (typeof params !== 'string') return params;
  const values: unknown[] = [];
  for (const [placeholder, expression = ''] of params.matchAll(PLACEHOLDER)) {
    values.push(yield* evaluating(expression, context));
    if (placeholder === params) return values[0] ?? undefined;
  }
  return params.replace(PLACEHOLDER, () => textOf(values.shift()));
}
