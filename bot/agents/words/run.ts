import { objectOf } from '../../../catalog/json.ts';
import type { Recipe } from '../../../catalog/spec/recipe.ts';
import { md } from '../../../core/markdown.ts';
import type { Pause, ToolOrder, ToolResult } from '../../handlers/responder.ts';
import type { Moment } from './dates.ts';
import { textOf } from './filters.ts';
import type { Entry } from './phrasebook.ts';
import { readableList } from './readable.ts';
import { slotValue } from './slots.ts';
import { evaluate, fill, render, type Scope } from './template.ts';
import type { Choice } from './understand.ts';

type Ran = { kind: 'done' | 'failed'; markdown: string } | Pause;

/** Makes a call as the task's next step. */
export type Call = (order: Omit<ToolOrder, 'step'>) => Promise<ToolResult>;

const MOST_REPEATS = 20;

function scopeOf({ slots, recipe }: Entry, { values }: Choice, moment: Moment): Scope {
  const defaults = [...slots].map(([name, slot]) => [name, slot.default ? slotValue(slot, slot.default, moment) : undefined]);
  return { ...recipe.with, ...Object.fromEntries(defaults), ...values };
}

export function promiseOf(entry: Entry, choice: Choice, moment: Moment): string {
  const { promise } = entry.recipe;
  if (promise) return textOf(fill(promise, scopeOf(entry, choice, moment), moment));
  return entry.reads ? 'look that up' : 'do that';
}

export async function runRecipe(entry: Entry, choice: Choice, moment: Moment, call: Call): Promise<Ran> {
  const { recipe } = entry;
  const scope = scopeOf(entry, choice, moment);
  const listOf = (expression: string, more: Scope = {}): unknown[] =>
    [evaluate(expression, { ...scope, ...more }, moment) ?? []].flat();

  const perform = async ({ tool, params, each }: Pick<Recipe, 'tool' | 'params' | 'each'>): Promise<ToolResult> => {
    const once = (more: Scope): Promise<ToolResult> =>
      call({
        app: choice.app,
        operation: tool,
        params: fill(params, { ...scope, ...more }, moment),
        ...(choice.account ? { account: choice.account } : {}),
      });
    if (!each) return once({});
    const data: unknown[] = [];
    for (const item of listOf(each).slice(0, MOST_REPEATS)) {
      const result = await once({ item });
      if (result.kind !== 'ok') return result;
      data.push(result.data);
    }
    return { kind: 'ok', data };
  };

  for (const lookup of recipe.first) {
    const result = await perform(lookup);
    if (result.kind !== 'ok') return result;
    const matches = lookup.pick ? listOf(lookup.pick, { result: result.data }) : [result.data];
    if (matches.length !== 1) {
      const fallback = md`I found ${matches.length} matches for the ${lookup.as} and need exactly one, so I went no further.`;
      const given = { ...scope, result: result.data, matches };
      return { kind: 'failed', markdown: lookup.otherwise ? reply(lookup.otherwise, given, matches, moment) : fallback };
    }
    scope[lookup.as] = matches[0];
  }

  const result = await perform(recipe);
  if (result.kind !== 'ok') return result;
  const { data } = result;
  if (!recipe.reply) return { kind: 'done', markdown: readableList(data) };
  // An answer's own fields are there by name too, under anything that the recipe named.
  return { kind: 'done', markdown: reply(recipe.reply, { ...objectOf(data), ...scope, result: data }, data, moment) };
}

/** The call has been made by now, so a template that fails must not look like a call that failed. */
function reply(template: string, scope: Scope, data: unknown, moment: Moment): string {
  try {
    return render(template, scope, moment) || (Array.isArray(data) && data.length === 0 ? 'Nothing found.' : 'Done.');
  } catch {
    // Neither the data nor the error, which may quote it: the answer of a public call goes to the room.
    return "The service answered, but this recipe's reply template failed on the answer. `!call` shows a tool's answer as it is.";
  }
}
