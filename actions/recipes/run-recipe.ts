import { objectOf } from '../../catalog/json.ts';
import type { Items, Recipe } from '../../catalog/spec/recipe.ts';
import type { Sentence } from '../../core/cards.ts';
import { yielder } from '../../core/concurrency/yielding.ts';
import { md } from '../../core/text/markdown.ts';
import { capitalised } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { keyOfEntry, MORE, paragraphs, rows } from '../layout.ts';
import { readableList } from '../readable.ts';
import type { NewRow } from '../row.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import type { Moment } from '../time/span.ts';
import { shownOf } from './filters.ts';
import { evaluate, fill, fillAtOnce, render, type Scope } from './template.ts';

const MOST_REPEATS = 20;
const MOST_ITEMS = 50;
/** A service may send an empty page and still have more. So many are followed for one call. */
const MOST_PAGES = 8;

const CUT = 'There is more than I can show.';
const UNSEARCHED = 'I have found nothing so far, but I have not seen it all.';

/** Where "more" goes on: the service's cursor for a page, and how much of that page has been shown. */
interface Place {
  page?: unknown;
  skip?: number;
}

export function promiseOf({ promise }: Recipe, scope: Scope, moment: Moment): string | undefined {
  return promise && fillAtOnce(promise, scope, moment);
}

const listOf = async (expression: string, scope: Scope, moment: Moment): Promise<unknown[]> =>
  [(await evaluate(expression, scope, moment)) ?? []].flat();

/** An answer's own fields are there by name too, under anything that the recipe named. */
const withResult = (scope: Scope, result: unknown): Scope => ({ ...objectOf(result), ...scope, result });

/** Only a recipe that `reads` is run again for another page. */
export async function runRecipe(recipe: Recipe, given: Scope, reads: boolean, run: Run): Promise<Answer> {
  const { moment } = run;
  const scope = { ...given };
  for (const lookup of recipe.first) scope[lookup.as] = await lookUp(lookup, scope, run);
  const promise = promiseOf(recipe, scope, moment);
  const shown: [string, string][] = [];
  for (const [name, value] of Object.entries(recipe.card ?? {})) shown.push([name, shownOf(await fill(value, scope, moment))]);
  // Where a write is made for each entry of a list, only its parameters tell one card from the next.
  const details = recipe.card && !recipe.each ? rows(Object.fromEntries(shown)) : undefined;
  const card = { summary: details && promise && capitalised(promise), details };
  if (recipe.items) return list(recipe, recipe.items, scope, card, reads, run);
  const result = await send(recipe, scope, card, run);
  return { markdown: recipe.reply ? await reply(recipe.reply, withResult(scope, result), result, moment) : readableList(result) };
}

async function send(call: Pick<Recipe, 'tool' | 'params' | 'each'>, scope: Scope, card: Sentence, run: Run): Promise<unknown> {
  const once = async (more: Scope): Promise<unknown> =>
    (await run.call({ operation: call.tool, params: await fill(call.params, { ...scope, ...more }, run.moment) }, card)).data;
  if (!call.each) return once({});
  const data: unknown[] = [];
  for (const item of (await listOf(call.each, scope, run.moment)).slice(0, MOST_REPEATS)) data.push(await once({ item }));
  return data;
}

async function lookUp(lookup: Recipe['first'][number], scope: Scope, run: Run): Promise<unknown> {
  const { moment } = run;
  let matches: unknown[] = [];
  let [result, cursor]: unknown[] = [];
  for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES); pages++) {
    result = await send(lookup, { ...scope, ...(pages > 0 && { cursor }) }, {}, run);
    matches = matches.concat(lookup.pick ? await listOf(lookup.pick, { ...scope, result }, moment) : [result]);
    if (lookup.take_first && matches.length > 0) return matches[0];
    cursor = lookup.cursor && (await evaluate(lookup.cursor, { ...scope, result }, moment));
  }
  if (cursor && matches.length === 1)
    run.fail(
      `${run.app.spec.label} lists more than the ${MOST_PAGES} pages that I look through, so I can’t tell that only one fits.`,
    );
  if (matches.length === 1) return matches[0];
  if (cursor && matches.length === 0)
    run.fail(`That is not in the first ${MOST_PAGES} pages that ${run.app.spec.label} lists, and I look no further.`);
  const markdown = lookup.otherwise
    ? await reply(lookup.otherwise, { ...scope, result, matches }, matches, moment)
    : md`I found ${matches.length} matches for the ${lookup.as} and need exactly one, so I went no further.`;
  throw new Stopped({ kind: 'failed', markdown });
}

/** `none` is said only of a list that has been seen to its end. */
async function list(recipe: Recipe, items: Items, scope: Scope, card: Sentence, reads: boolean, run: Run): Promise<Answer> {
  const { moment } = run;
  let { page, skip = 0 } = (run.cursor ?? {}) as Place;
  for (let pages = 1; ; pages++) {
    const result = await send(recipe, { ...scope, cursor: page }, card, run);
    const all = withResult({ ...scope, cursor: run.cursor && page }, result);
    const entries = (await listOf(items.of, all, moment)).slice(skip);
    const named = (items.cursor && (await evaluate(items.cursor, all, moment))) || undefined;
    const hasMore = Boolean(items.more ? await evaluate(items.more, all, moment) : named);
    const next = hasMore && reads ? named : undefined;
    if (entries.length === 0 && next !== undefined && pages < MOST_PAGES) {
      [page, skip] = [next, 0];
      continue;
    }
    const isLong = entries.length > MOST_ITEMS;
    const rest = isLong && reads ? { page, skip: skip + MOST_ITEMS } : undefined;
    const cursor: Place | undefined = rest ?? (next === undefined ? undefined : { page: next });
    const ending = cursor ? MORE : (hasMore || isLong) && CUT;
    if (entries.length > 0) {
      const heading = recipe.reply && (await reply(recipe.reply, all, result, moment));
      return { markdown: paragraphs(heading, await numbered(items, entries.slice(0, MOST_ITEMS), all, run), ending), cursor };
    }
    if (hasMore) return { markdown: paragraphs(UNSEARCHED, cursor && 'Say “more” and I’ll look further.'), cursor };
    if (run.cursor) return { markdown: 'That was all.' };
    return { markdown: items.none ? await reply(items.none, all, [], moment) : 'Nothing found.' };
  }
}

async function numbered({ line, details }: Items, entries: unknown[], scope: Scope, run: Run): Promise<string> {
  const lines: NewRow[] = [];
  const pause = yielder();
  for (const [at, item] of entries.entries()) {
    await pause();
    const shown = (template: string): Promise<string> => reply(template, { ...scope, item }, item, run.moment);
    const text = (await shown(line)).replace(/\s+/g, (space) => (space.includes('\n') ? ' ' : space));
    const data = { details: details ? await shown(details) : text };
    lines.push({ item: { kind: 'entry', id: String(at), label: `number ${at + 1}`, data }, line: text, key: keyOfEntry(item) });
  }
  return run.list(lines);
}

/** The call has been made by now, so a template that fails must not look like a call that failed. */
async function reply(template: string, scope: Scope, data: unknown, moment: Moment): Promise<string> {
  try {
    return (await render(template, scope, moment)) || (Array.isArray(data) && data.length === 0 ? 'Nothing found.' : 'Done.');
  } catch {
    // Neither the data nor the error, which may quote it: the answer of a public call goes to the room.
    return "The service answered, but this recipe's reply template failed on the answer. `!call` shows a tool's answer as it is.";
  }
}
