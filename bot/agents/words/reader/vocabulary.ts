import type { Action } from '../../../../actions/action.ts';
import { slipOf } from '../../../../actions/spelling.ts';
import { namesOf } from '../../../../catalog/spec/instance.ts';
import { grammarOf } from './grammar.ts';
import { isSmall, QUALIFIERS, singular } from './lexicon.ts';
import { keysOf } from './words.ts';

const LONGEST_WORD = 30;

/** Every word that some action knows. */
export class Vocabulary {
  readonly #words: Set<string>;
  readonly #byInitial = new Map<string, string[]>();
  readonly #names = new Map<string, string[]>();

  constructor(actions: readonly Action[]) {
    const apps = actions.flatMap(({ offers }) => offers.flatMap(({ app }) => [app.name, ...namesOf(app.spec)]));
    for (const name of apps) this.#names.set(name, keysOf(name));
    const own = actions.map(grammarOf).flatMap(({ vocabulary, choices }) => [...vocabulary, ...choices.keys()]);
    this.#words = new Set([...own, ...[...this.#names.values()].flat()]);
    for (const word of this.#words) this.#byInitial.set(word.charAt(0), [...(this.#byInitial.get(word.charAt(0)) ?? []), word]);
  }

  has(key: string): boolean {
    return isSmall(key) || QUALIFIERS.has(key) || this.#words.has(key) || this.#words.has(singular(key));
  }

  /** The word that this one is a slip for, or else itself. */
  corrected(key: string): string {
    if (key.length > LONGEST_WORD || this.has(key)) return key;
    return this.#byInitial.get(key.charAt(0))?.find((right) => slipOf(key, right) || slipOf(key, `${right}s`)) ?? key;
  }

  /** The keys of an app's name or label. */
  keysOfName(name: string): string[] {
    return this.#names.get(name) ?? keysOf(name);
  }
}
