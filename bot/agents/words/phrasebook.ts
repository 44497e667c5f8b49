import { type Recipe, SLOT, type Slot, slotsOf, wordingsOf } from '../../../catalog/spec/recipe.ts';
import type { App } from '../../../catalog/spec/spec.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { mostWords } from './slots.ts';
import { keyOf, keysOf, trimEnd } from './words.ts';

export type Element =
  | { kind: 'word'; key: string }
  | { kind: 'slot'; name: string }
  /** A colon, a dash or an opening quote, where the phrase has "saying" or "titled". */
  | { kind: 'mark' }
  /** Slots inside one word, as in `{owner}/{repo}`: text and slot names in turn. */
  | { kind: 'compound'; parts: string[] };

/** A recipe, ready for matching. */
export interface Entry {
  /** Names the recipe in saved state, where its position would point at another one after an edit of the spec. */
  id: string;
  app: App;
  recipe: Recipe;
  slots: ReadonlyMap<string, Slot>;
  /** A recipe that only reads is matched loosely. Any other must be said word for word. */
  reads: boolean;
  /** Words that may be added or left out. */
  fillers: ReadonlySet<string>;
  wordings: Element[][];
}

const set = (words: string): Set<string> => new Set(keysOf(words));

const WRITE_FILLERS = set('a an the my please');
const READ_FILLERS = set(
  'the my our me us i we all any please is are do does have got there of currently what list show display see view get give tell check fetch',
);
const QUESTION_WORDS = set('list show what who when where how find search');
/** A word that only introduces a slot, and goes when the slot does. */
const CONNECTORS = set('in to for from on at about under with of by titled saying subject matching');
const TEXT_OPENERS = set('saying titled');

export function entriesOf(app: App): Entry[] {
  if (app.spec.recipes.length === 0) return [];
  const toolset = toolsetOf(app.spec, DEFAULT_LIMITS);
  return app.spec.recipes.map((recipe) => {
    const said = recipe.say.flatMap(wordingsOf);
    const effects = [...recipe.first, recipe].map(({ tool }) => toolset.get(tool)?.effect);
    // An operation of a document that is not fetched yet is judged by how it is asked for.
    const asks = said.every((wording) => QUESTION_WORDS.has(keysOf(wording)[0] ?? ''));
    const reads = effects.every((effect) => (effect ? effect === 'read' : asks));
    const fillers = reads ? READ_FILLERS : WRITE_FILLERS;
    const slots = slotsOf(recipe);
    const wordings = said
      .map(elementsOf)
      .flatMap((whole) => [whole, ...shortened(whole).filter((short) => standsAlone(short, slots))])
      .map((elements) => withoutFillers(elements, fillers))
      .flatMap((elements) => (reads ? [elements] : [elements, ...asHeading(elements)]))
      .flatMap((elements) => [elements, ...punctuated(elements, slots)]);
    const distinct = new Map(wordings.map((elements) => [JSON.stringify(elements), elements]));
    return { id: [recipe.tool, ...recipe.say].join('\n'), app, recipe, slots, reads, fillers, wordings: [...distinct.values()] };
  });
}

function elementsOf(wording: string): Element[] {
  return wording.split(' ').flatMap((word): Element[] => {
    const parts = trimEnd(word, '.,;:!?"”\'')
      .replace(/^["“']/, '')
      .split(SLOT);
    const [before, name, after] = parts;
    if (name === undefined) return keyOf(word) ? [{ kind: 'word', key: keyOf(word) }] : [];
    return [parts.length === 3 && !before && !after ? { kind: 'slot', name } : { kind: 'compound', parts }];
  });
}

/** The wording with some slots left out, so that they can be asked for. */
function shortened(whole: Element[]): Element[][] {
  let forms: Element[][] = [[]];
  for (const [index, element] of whole.entries()) {
    const before = whole[index - 1];
    const introduced = before?.kind === 'word' && CONNECTORS.has(before.key);
    forms = forms.flatMap((form) => {
      if (element.kind === 'word') return [[...form, element]];
      const dangling = introduced && index === whole.length - 1 ? [form] : [];
      return [[...form, element], introduced ? form.slice(0, -1) : form, ...dangling];
    });
  }
  return forms.slice(1);
}

const isWord = (element: Element | undefined, key: string): boolean => element?.kind === 'word' && element.key === key;

/** "New folder titled Trips". Without a title, "new meeting link" might as well be a question. */
function asHeading([verb, ...rest]: Element[]): Element[][] {
  const fits = isWord(verb, 'create') && rest.slice(0, -1).some((element) => isWord(element, 'titled'));
  return fits ? [[{ kind: 'word', key: 'new' }, ...rest]] : [];
}

/** "Comment on issue 1: done". Not after free text, since the colon of "about Re: lunch" belongs to that. */
function punctuated(elements: Element[], slots: ReadonlyMap<string, Slot>): Element[][] {
  const isFree = (element?: Element): boolean => element?.kind === 'slot' && !mostWords(slots.get(element.name) as Slot);
  const at = elements.findIndex((element) => element.kind === 'word' && TEXT_OPENERS.has(element.key));
  const fits = at > 0 && isFree(elements[at + 1]) && !elements.slice(0, at).some(isFree);
  return fits ? [elements.with(at, { kind: 'mark' })] : [];
}

/** Whether enough is left to tell what is meant: "create an issue" is a request, and "create" is not. */
function standsAlone(elements: Element[], slots: ReadonlyMap<string, Slot>): boolean {
  const telling = elements.filter((element) => {
    if (element.kind === 'word') return !CONNECTORS.has(element.key) && !WRITE_FILLERS.has(element.key);
    const slot = element.kind === 'slot' ? slots.get(element.name) : undefined;
    return slot && mostWords(slot) && (slot.type !== 'word' || slot.pattern);
  });
  return telling.length >= 2 && telling.some((element) => element.kind === 'word');
}

/** "show {thing}" keeps its one word, or it would match every message. */
function withoutFillers(elements: Element[], fillers: ReadonlySet<string>): Element[] {
  const kept = elements.filter((element) => element.kind !== 'word' || !fillers.has(element.key));
  return kept.some((element) => element.kind === 'word' && !CONNECTORS.has(element.key)) ? kept : elements;
}
