import { distance } from 'fastest-levenshtein';
import { SLOT, wordingsOf } from '../../../catalog/spec/recipe.ts';
import { md } from '../../../core/markdown.ts';
import type { Moment } from './dates.ts';
import { singular } from './match.ts';
import type { Entry } from './phrasebook.ts';
import { slotValue } from './slots.ts';
import { keysOf } from './words.ts';

const MOST_WORDS = 60;
const COMMON = new Set(keysOf('a an the my me i is are do to in on of for with and what how have did get there please'));

/** The recipe's first phrase as somebody would type it. */
export function exampleOf({ recipe, slots }: Pick<Entry, 'recipe' | 'slots'>): string {
  const [wording = ''] = wordingsOf(recipe.say[0] ?? '');
  return wording.replace(SLOT, (_, name: string) => slots.get(name)?.example ?? name.toUpperCase());
}

/** Depends on the text and the catalog alone, never on what is connected: a shared room may see it. */
export function nearestAnswer(text: string, entries: readonly Entry[], mentioned: readonly string[], moment: Moment): string {
  const stems = (keys: string[]): Set<string> => new Set(keys.filter((key) => !COMMON.has(key)).map(singular));
  const said = [...stems(keysOf(text).slice(0, MOST_WORDS))].filter((key) => key.length < 40);
  const offered = entries.filter(({ app }) => !app.spec.coming_soon && !app.spec.prefer_skill);
  const vocabularies = offered.map(({ recipe }) => [
    ...stems(keysOf(recipe.say.join(' ').replace(SLOT, '').replaceAll('|', ' '))),
  ]);
  // An address, an owner/repo or an ENG-1 tells which app is meant, as its name does.
  const names = text.split(/\s+/, MOST_WORDS).filter((word) => word.length < 200 && /\w[/@]\w|\w-\d/.test(word));
  const takesName = ({ slots }: Entry): boolean =>
    [...slots.values()].some(
      (slot) =>
        (slot.type === 'email' || (slot.type === 'word' && slot.pattern)) && names.some((name) => slotValue(slot, name, moment)),
    );
  const scores = offered.map((entry): number => (mentioned.includes(entry.app.name) ? 3 : 0) + (takesName(entry) ? 3 : 0));
  for (const key of said) {
    const isNear = (word: string): boolean =>
      word === key || (key.length >= 5 && distance(word, key) <= (key.length >= 7 ? 2 : 1));
    const having = vocabularies.flatMap((words, index) => (words.some(isNear) ? [index] : []));
    // A word that few recipes use says more.
    for (const index of having) scores[index] = (scores[index] ?? 0) + Math.log(1 + offered.length / having.length);
  }
  const place = ({ app, recipe }: Entry): number => app.spec.recipes.indexOf(recipe);
  const least = Math.max(...scores) / 2;
  const ranked = offered
    .map((entry, index) => ({ entry, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0 && score >= least)
    .sort((a, b) => b.score - a.score || place(a.entry) - place(b.entry));
  const phrases = [...new Set(ranked.map(({ entry }) => exampleOf(entry)))].slice(0, 3);

  const model = 'I follow set phrases; free wording takes a language model.';
  if (phrases.length === 0) return `I don't know how to do that. ${model} \`!apps\` lists the apps that I know.`;
  return `I don't know how to do that. The nearest things I know:\n\n${phrases.map((phrase) => md`- ${phrase}`).join('\n')}\n\n${model}`;
}
