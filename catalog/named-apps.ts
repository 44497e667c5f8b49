import type { Catalog } from './catalog.ts';
import { keyOf, wordsOf } from './names.ts';
import { namesOf } from './spec/instance.ts';
import type { App } from './spec/spec.ts';

const LONGEST = 500;
/** A word that stands where an app's name would: "my Asana tasks", "in Trello". */
const AS_A_NAME = /\b(?:my|our|in|on|at|from|to|via|using|with)\s+(?=(\p{Lu}[\p{L}\p{N}]{2,}))/giu;

/**
 * The apps that a text calls by their names: the owner's `own` connections, the catalog's, and the directory's. Many of the last are
 * everyday words, such as "box" and "flat", so one counts only with a capital and where a name would stand.
 */
export function appsNamedIn(text: string, catalog: Catalog, own: readonly App[]): App[] {
  const start = text.slice(0, LONGEST);
  const said = ` ${wordsOf(start).join(' ')} `;
  const known = [...own.filter(({ name }) => !catalog.get(name)), ...catalog.all()];
  const heard = known
    .flatMap((app) => [app.name, ...namesOf(app.spec)].map((name) => ({ app, name: ` ${wordsOf(name).join(' ')} ` })))
    .filter(({ name }) => said.includes(name));
  // "Gitea API" names one app, though "Gitea" is another's name.
  const named = heard.filter(({ name }) => !heard.some((longer) => longer.name !== name && longer.name.includes(name)));
  const others = [...start.matchAll(AS_A_NAME)]
    .flatMap(([, word = '']) => (/^\p{Lu}/u.test(word) ? (catalog.directory?.get(keyOf(word)) ?? []) : []))
    .filter(({ name }) => !known.some((app) => app.name === name));
  return [...new Set([...named.map(({ app }) => app), ...others])];
}
