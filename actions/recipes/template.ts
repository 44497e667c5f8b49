import { Context } from 'liquidjs';
import { DateTime } from 'luxon';
import { PLACEHOLDER, recipeLiquid } from '../../catalog/spec/recipe.ts';
import { SECOND } from '../../core/clock.ts';
import { escapeMarkdown } from '../../core/markdown.ts';
import type { Moment } from '../time/span.ts';
import { filters, type Globals, Markup, shownOf, textOf } from './filters.ts';

export type Scope = Record<string, unknown>;

const MOST_CHARACTERS = 30_000;
const MOST_MEMORY = 20_000_000;

const liquid = recipeLiquid(filters, {
  renderLimit: 3 * SECOND,
  memoryLimit: MOST_MEMORY,
  outputEscape(this: { context: Context }, value: unknown): string {
    const text = shownOf(value);
    this.context.memoryLimit.use(text.length);
    // Trimmed, since spaces would break the `**` around a value, or make a code block of it.
    return value instanceof Markup ? text : escapeMarkdown(text.trim());
  },
});

function globalsAt({ sentAt, timezone }: Moment): Globals {
  const now = DateTime.fromMillis(sentAt, { zone: timezone }).startOf('second');
  return { now: now.toISO({ suppressMilliseconds: true }) ?? '', timezone };
}

/** Markdown in which every value is text. Throws past the limits of time and memory. */
export function render(template: string, scope: Scope, moment: Moment): string {
  const output: string = liquid.parseAndRenderSync(template, { ...scope }, { globals: globalsAt(moment) });
  if (output.length > MOST_MEMORY) throw new Error('its output is too long');
  if (output.length <= MOST_CHARACTERS) return output.trim();
  const lastLine = output.lastIndexOf('\n', MOST_CHARACTERS);
  return `${output.slice(0, lastLine > 0 ? lastLine : MOST_CHARACTERS).trim()}\n\n…and more, too long to show.`;
}

export function evaluate(expression: string, scope: Scope, moment: Moment): unknown {
  return liquid.evalValueSync(
    expression,
    new Context(scope, liquid.options, { globals: globalsAt(moment), sync: true }, { liquid }),
  );
}

/** Fills placeholders in one pass, so braces in a value stay text. One that stands alone keeps its type, or is left out if empty. */
export function fill(params: unknown, scope: Scope, moment: Moment): unknown {
  if (Array.isArray(params)) return params.map((item) => fill(item, scope, moment)).filter((item) => item !== undefined);
  if (params && typeof params === 'object') {
    const entries = Object.entries(params).map(([key, value]) => [key, key === 'selection' ? value : fill(value, scope, moment)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (typeof params !== 'string') return params;
  const [first] = params.matchAll(PLACEHOLDER);
  if (first?.[0] === params) return evaluate(first[1] ?? '', scope, moment) ?? undefined;
  return params.replace(PLACEHOLDER, (_, expression: string) => textOf(evaluate(expression, scope, moment)));
}
