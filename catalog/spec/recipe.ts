import { type FilterImplOptions, Liquid, type LiquidOptions } from 'liquidjs';
import { RE2JS } from 're2js';
import * as z from 'zod';
import { sizeBound } from '../requests/pattern.ts';

const name = z.string().regex(/^[A-Za-z_]\w*$/, 'must be letters, digits and underscores');

const slotSchema = z.strictObject({
  type: z.enum(['text', 'message', 'word', 'number', 'email', 'period', 'time']).default('text'),
  /** The whole value must match. Named groups become its parts: `{repo.owner}`. */
  pattern: z.string().optional(),
  /** The question for when the request leaves the slot out. */
  ask: z.string().optional(),
  /** Read as if the owner had said it. Empty makes the slot optional. */
  default: z.union([z.string(), z.number()]).transform(String).optional(),
  example: z.union([z.string(), z.number()]).transform(String).optional(),
  /** A `period` is about what has happened, so "Monday" is the last one. */
  past: z.boolean().optional(),
});

const call = {
  tool: z.string(),
  params: z.record(z.string(), z.unknown()).default({}),
  /** An expression giving a list: the tool is called once for each `item`. */
  each: z.string().optional(),
};

const lookupSchema = z.strictObject({
  ...call,
  /** The name under which later calls and the reply see the result. */
  as: name,
  /** An expression over `result` giving a list, which must hold exactly one entry. */
  pick: z.string().optional(),
  /** The first entry will do, as in a list that has the newest first. */
  take_first: z.boolean().optional(),
  /** The reply when it does not, given the `matches`. */
  otherwise: z.string().optional(),
  /** An expression over `result` giving the next page's `{cursor}`. `pick` then looks through the pages. */
  cursor: z.string().optional(),
});

const itemsSchema = z.strictObject({
  /** An expression giving the list. */
  of: z.string(),
  /** Templates for each `item`: its line, and what its number shows. */
  line: z.string(),
  details: z.string().optional(),
  /** The whole answer when the list is known to be empty. */
  none: z.string().optional(),
  /** An expression giving the next page's `{cursor}`. */
  cursor: z.string().optional(),
  /** An expression that says whether there is a next page, where a cursor alone does not. */
  more: z.string().optional(),
});

const shape = z.strictObject({
  say: z.preprocess((say) => (typeof say === 'string' ? [say] : say), z.array(z.string()).min(1)),
  slots: z.record(name, slotSchema).default({}),
  /** Fixed values for the templates, such as a table that several recipes share. */
  with: z.record(name, z.unknown()).default({}),
  /** Calls made beforehand, such as from a name to an id. */
  first: z.array(lookupSchema).default([]),
  ...call,
  reply: z.string().optional(),
  /** Completes "Connect it and I'll ...". */
  promise: z.string().optional(),
  /** The rows of its approval card, by name, in place of the parameters. */
  card: z.record(z.string(), z.string()).optional(),
  /** A numbered list, which follows the reply. */
  items: itemsSchema.optional(),
});

export type Recipe = z.infer<typeof shape>;
export type Items = z.infer<typeof itemsSchema>;
export type Slot = z.infer<typeof slotSchema>;

/** The size is checked first, since checking a recipe spells out its wordings and compiles its patterns. */
export const recipesSchema = z
  .array(shape)
  .refine(
    (recipes) => recipes.flatMap(({ say }) => say).reduce((sum, phrase) => sum + sizeOf(phrase), 0) <= MOST_WORDED,
    'have too many wordings: over all phrases, the length times the number of wordings may be 500,000 at most',
  )
  .refine(
    (recipes) =>
      recipes.flatMap(({ slots }) => Object.values(slots)).reduce((sum, { pattern = '' }) => sum + sizeBound(pattern), 0) <=
      MOST_PATTERNED,
    'have slot patterns that are too large together. Write fewer counted repeats, such as {1000}',
  )
  .pipe(z.array(z.custom<Recipe>().superRefine(checkRecipe)));

export const SLOT = /\{([A-Za-z_]\w*)\}/g;

/** `{slot}`, `{slot.part}` or `{slot | filter: argument}`. A brace before a space is text, as in a GraphQL selection. */
export const PLACEHOLDER = /\{(([A-Za-z_]\w*)(?:[.[][^{}\s]*)?(?: ?\|[^{}]*)?)\}/g;

const MOST_WORDINGS = 500;
const MOST_WORDED = 500_000;
const MOST_PATTERNED = 500_000;
const MOST_SLOTS = 6;
const GROUP = /(\([^()[\]]*\)|\[[^()[\]]*\])/g;

function choicesOf(group: string): string[] {
  return [...group.slice(1, -1).split('|'), ...(group.startsWith('[') ? [''] : [])];
}

function sizeOf(phrase: string): number {
  const wordings = (phrase.match(GROUP) ?? []).reduce((product: number, group) => product * choicesOf(group).length, 1);
  return phrase.length * Math.min(wordings, MOST_WORDINGS);
}

/** Every wording of a phrase with `(one|another)` and `[optional]` parts. The first takes each first choice and option. */
export function wordingsOf(phrase: string): string[] {
  let wordings = [''];
  for (const [index, part] of phrase.split(GROUP).entries()) {
    const isGroup = index % 2 === 1;
    if (!isGroup && /[()[\]]/.test(part)) throw new Error('has a bracket that is not closed, or one inside another');
    const choices = isGroup ? choicesOf(part) : [part];
    if (wordings.length * choices.length > MOST_WORDINGS) throw new Error(`has more than ${MOST_WORDINGS} wordings`);
    wordings = wordings.flatMap((start) => choices.map((choice) => start + choice));
  }
  return wordings.map((wording) => wording.replace(/\s+/g, ' ').trim());
}

function slotsIn(phrase: string): string[] {
  return [...phrase.matchAll(SLOT)].map(([, slot = '']) => slot);
}

/** The recipe's slots in the order in which they are asked for. One that only a phrase names is plain text. */
export function slotsOf(recipe: Recipe): Map<string, Slot> {
  const slots = new Map<string, Slot>(recipe.say.flatMap(slotsIn).map((slot) => [slot, { type: 'text' }]));
  for (const [slot, declared] of Object.entries(recipe.slots)) slots.set(slot, declared);
  return slots;
}

const FILTERS = [
  'link',
  'quote',
  'readable',
  'day',
  'clock',
  'moment',
  'money',
  'plain',
  'dig',
  'named',
  'quoted',
  'mime',
] as const;
export type FilterName = (typeof FILTERS)[number];

/** These read files, or write past the escaping. */
const BARRED_TAGS = ['include', 'render', 'layout', 'block', 'echo', 'liquid', 'cycle', 'tablerow'];

/** The Liquid of recipes. Whoever renders supplies the filters; checking needs only their names. */
export function recipeLiquid(filters?: Record<FilterName, FilterImplOptions>, options: LiquidOptions = {}): Liquid {
  const liquid = new Liquid({ ...options, templates: {}, strictFilters: true, ownPropertyOnly: true });
  for (const tag of BARRED_TAGS) delete liquid.tags[tag];
  for (const filter of FILTERS) liquid.registerFilter(filter, filters?.[filter] ?? String);
  return liquid;
}

const checker = recipeLiquid();

function checkRecipe(recipe: Recipe, context: z.RefinementCtx): void {
  const check = (path: PropertyKey[], test: () => unknown): void => {
    try {
      test();
    } catch (error) {
      context.addIssue({ code: 'custom', path, message: (error as Error).message });
    }
  };
  const known = new Set([...slotsOf(recipe).keys(), ...Object.keys(recipe.with), 'now', 'timezone', 'cursor']);
  const checkParams = (path: PropertyKey[], value: unknown): void => {
    if (typeof value === 'string') check(path, () => checkPlaceholders(value, known));
    else if (value && typeof value === 'object') {
      for (const [key, inner] of Object.entries(value))
        if (key !== 'selection') checkParams([...path, Array.isArray(value) ? Number(key) : key], inner);
    }
  };
  const checkCall = (path: PropertyKey[], { each, params }: Pick<Recipe, 'each' | 'params'>): void => {
    if (each) {
      check([...path, 'each'], () => checkTemplate(`{{ ${each} }}`));
      known.add('item');
    }
    checkParams([...path, 'params'], params);
  };

  for (const [index, phrase] of recipe.say.entries()) check(['say', index], () => wordingsOf(phrase).forEach(checkWording));
  for (const [slot, { pattern }] of Object.entries(recipe.slots)) {
    if (pattern) check(['slots', slot, 'pattern'], () => RE2JS.compile(pattern));
  }
  checkParams(['promise'], recipe.promise);
  for (const [index, lookup] of recipe.first.entries()) {
    checkCall(['first', index], lookup);
    if (lookup.pick) check(['first', index, 'pick'], () => checkTemplate(`{{ ${lookup.pick} }}`));
    if (lookup.cursor) check(['first', index, 'cursor'], () => checkTemplate(`{{ ${lookup.cursor} }}`));
    check(['first', index, 'otherwise'], () => checkTemplate(lookup.otherwise));
    known.add(lookup.as);
  }
  checkCall([], recipe);
  check(['reply'], () => checkTemplate(recipe.reply));
  checkParams(['card'], recipe.card);
  for (const [key, text] of Object.entries(recipe.items ?? {}))
    check(['items', key], () => checkTemplate(['of', 'cursor', 'more'].includes(key) ? `{{ ${text} }}` : text));
}

function checkWording(wording: string): void {
  const rest = wording.replace(SLOT, '');
  if (/[{}]/.test(rest)) throw new Error('has a brace that is not part of a {slot} of letters, digits and underscores');
  if (!/[\p{L}\p{N}]/u.test(rest)) throw new Error('needs a word of its own, or it would match every message');
  const slots = slotsIn(wording);
  if (new Set(slots).size < slots.length) throw new Error('has the same {slot} twice');
  if (slots.length > MOST_SLOTS) throw new Error(`has more than ${MOST_SLOTS} slots`);
}

function checkPlaceholders(text: string, known: ReadonlySet<string>): void {
  for (const [, expression, variable = ''] of text.matchAll(PLACEHOLDER)) {
    if (!known.has(variable)) throw new Error(`uses {${variable}}, which is not a slot of this recipe's phrases`);
    checkTemplate(`{{ ${expression} }}`);
  }
}

function checkTemplate(template = ''): void {
  try {
    checker.parse(template);
  } catch (error) {
    throw new Error(`is not a valid template: ${(error as Error).message}`);
  }
}
