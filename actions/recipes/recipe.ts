import { objectOf } from '../../catalog/json.ts';
import { keyOf } from '../../catalog/names.ts';
import { type Recipe, SLOT, slotsOf, wordingsOf } from '../../catalog/spec/recipe.ts';
import type { App } from '../../catalog/spec/spec.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import type { Sentence } from '../../core/cards.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import { md } from '../../core/markdown.ts';
import { capitalised } from '../../core/text.ts';
import { type Action, type Answer, firstMissing, isPublic } from '../action.ts';
import { MORE, paragraphs, rows } from '../layout.ts';
import { readableList } from '../readable.ts';
import { type Run, Stopped } from '../run.ts';
import { isTime, type Values } from '../slots.ts';
import type { SaidTime } from '../time/resolve.ts';
import { type Moment, spanLabel } from '../time/span.ts';
import { shownOf, textOf } from './filters.ts';
import { slotOf, timeOf } from './slots.ts';
import { evaluate, fill, render, type Scope } from './template.ts';

const MOST_REPEATS = 20;
const MOST_ITEMS = 50;
const QUESTION_WORDS = /^(?:list|show|what|whats|which|who|whos|when|whens|where|wheres|how|find|search)$/;

/** An app's recipes, as actions. */
export function recipeActions(app: App): Action[] {
  if (app.spec.recipes.length === 0) return [];
  const toolset = toolsetOf(app.spec, DEFAULT_LIMITS);
  return app.spec.recipes.map((recipe): Action => {
    const effects = [...recipe.first, recipe].map(({ tool }) => toolset.get(tool)?.effect);
    // An operation of a document that is not fetched yet is judged by how it is asked for.
    const asks = (): boolean =>
      recipe.say.flatMap(wordingsOf).every((wording) => QUESTION_WORDS.test(keyOf(wording.split(' ')[0] ?? '')));
    const reads = effects.every((effect) => (effect ? effect === 'read' : asks()));
    const declared = slotsOf(recipe);
    const slots = Object.fromEntries([...declared].map(([name, slot]) => [name, slotOf(name, slot)]));
    const usual = [...declared].flatMap(([name, { type, default: text }]) => {
      const slot = slots[name];
      if (!text || !slot) return [];
      return [[name, isTime(slot) ? { text } : type === 'number' ? Number(text) : (slot.parse?.(text) ?? text)]];
    });
    const scopeOf = (values: Values): Scope => ({ ...recipe.with, ...Object.fromEntries(usual), ...values });
    const [wording = ''] = wordingsOf(recipe.say[0] ?? '');
    const sample = wording.replace(SLOT, (_, name: string) => declared.get(name)?.example ?? name.toUpperCase());
    const run = (values: Values, doing: Run): Promise<Answer> => {
      const scope = scopeOf(values);
      for (const [slot, { type, past }] of Object.entries(slots).filter(([name, each]) => isTime(each) && scope[name])) {
        const tense = type === 'time' ? 'planned' : past ? 'past' : 'coming';
        const said = scope[slot] as SaidTime;
        const span = doing.span(said, tense, { slot });
        scope[slot] = timeOf(span, said, spanLabel(span, doing.now));
      }
      return runRecipe(recipe, { ...scope, cursor: doing.cursor }, doing);
    };
    return {
      // Its position would point at another recipe after an edit of the spec.
      id: [recipe.tool, ...recipe.say].join('\n'),
      about: `${capitalised(sample)}.`,
      sample,
      effect: reads ? 'read' : 'write',
      examples: recipe.say,
      literal: true,
      unworded: !recipe.promise,
      slots,
      promise: (values, moment) => promiseOf(recipe, scopeOf(values), moment) ?? (reads ? 'look that up' : 'do that'),
      offers: [
        { app, aloud: isPublic(app, recipe.tool), fits: () => true, missing: (values) => firstMissing(slots, values), run },
      ],
    };
  });
}

function promiseOf({ promise }: Recipe, scope: Scope, moment: Moment): string | undefined {
  return promise && textOf(fill(promise, scope, moment));
}

async function runRecipe(recipe: Recipe, scope: Scope, run: Run): Promise<Answer> {
  const { moment } = run;
  const listOf = (expression: string, more: Scope = {}): unknown[] =>
    [evaluate(expression, { ...scope, ...more }, moment) ?? []].flat();

  const perform = async ({ tool, params, each }: Pick<Recipe, 'tool' | 'params' | 'each'>, card: Sentence): Promise<unknown> => {
    const once = (more: Scope): Promise<unknown> =>
      run.call({ operation: tool, params: fill(params, { ...scope, ...more }, moment) }, card);
    if (!each) return once({});
    const data: unknown[] = [];
    for (const item of listOf(each).slice(0, MOST_REPEATS)) data.push(await once({ item }));
    return data;
  };

  for (const lookup of recipe.first) {
    const result = await perform(lookup, {});
    const matches = lookup.pick ? listOf(lookup.pick, { result }) : [result];
    if (matches.length !== 1) {
      const fallback = md`I found ${matches.length} matches for the ${lookup.as} and need exactly one, so I went no further.`;
      const given = { ...scope, result, matches };
      throw new Stopped({
        kind: 'failed',
        markdown: lookup.otherwise ? reply(lookup.otherwise, given, matches, moment) : fallback,
      });
    }
    scope[lookup.as] = matches[0];
  }

  const promise = promiseOf(recipe, scope, moment);
  const shown = Object.entries(recipe.card ?? {}).map(([name, value]) => [name, shownOf(fill(value, scope, moment))]);
  // Where a write is made for each entry of a list, only its parameters tell one card from the next.
  const details = recipe.card && !recipe.each ? rows(Object.fromEntries(shown)) : undefined;
  const result = await perform(recipe, { summary: details && promise && capitalised(promise), details });
  // An answer's own fields are there by name too, under anything that the recipe named.
  const all = { ...objectOf(result), ...scope, result };
  const heading = recipe.reply ? reply(recipe.reply, all, result, moment) : !recipe.items && readableList(result);
  if (!recipe.items) return { markdown: heading || '' };

  const { of, line, details: whole, cursor: next } = recipe.items;
  const entries = listOf(of, all);
  const lines = entries.slice(0, MOST_ITEMS).map((item, at) => {
    const text = reply(line, { ...all, item }, item, moment).replace(/\s*\n\s*/g, ' ');
    const data = { details: whole ? reply(whole, { ...all, item }, item, moment) : text };
    return { item: { kind: 'entry', id: String(at), label: `number ${at + 1}`, data }, line: text };
  });
  const cursor = (next && evaluate(next, all, moment)) || undefined;
  const rest = entries.length > MOST_ITEMS && `…and ${entries.length - MOST_ITEMS} more.`;
  return { markdown: paragraphs(heading, run.list(lines), rest, cursor !== undefined && MORE) || 'Nothing found.', cursor };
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
