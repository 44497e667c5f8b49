import { keyOf } from '../../catalog/names.ts';
import { SLOT, slotsOf, wordingsOf } from '../../catalog/spec/recipe.ts';
import type { App } from '../../catalog/spec/spec.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import { capitalised } from '../../core/text/plain.ts';
import { type Action, type Answer, firstMissing, isPublic } from '../action.ts';
import type { Run } from '../run.ts';
import { isTime, type Values } from '../slots.ts';
import type { SaidTime } from '../time/resolve.ts';
import { spanLabel } from '../time/span.ts';
import { promiseOf, runRecipe } from './run-recipe.ts';
import { slotOf, timeOf } from './slots.ts';
import type { Scope } from './template.ts';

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
      return runRecipe(recipe, scope, reads, doing);
    };
    return {
      // Its position would point at another recipe after an edit of the spec.
      id: [recipe.tool, ...recipe.say].join('\n'),
      about: `${capitalised(sample)}.`,
      sample,
      effect: reads ? 'read' : 'write',
      lists: reads && recipe.items !== undefined,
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
