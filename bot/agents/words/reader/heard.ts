import type { ActionApp, OwnAccount } from '../../../../actions/calls.ts';
import type { Item, Slot, Source } from '../../../../actions/slots.ts';
import { shortAddress } from '../../../../catalog/spec/instance.ts';
import { type AccountClause, accountClauses, accountsNamed, withoutAppName } from './accounts.ts';
import { singular } from './lexicon.ts';
import { type Pointer, type Pointing, Spans } from './spans.ts';
import type { Vocabulary } from './vocabulary.ts';
import { type Sentence, trimEnd, typedOf } from './words.ts';

/** In a long message, only so many words at each end can be more than its text. */
export const EDGE = 40;

/** With `among`, the words fit each of these items. */
export interface SourceMeant {
  source: Source;
  among?: Item[];
}

/** What is known beside the words. */
export interface Setting {
  vocabulary: Vocabulary;
  accounts: readonly OwnAccount[];
  pointing: Pointing;
  /** Absent where the words are themselves a source. */
  sourceMeant?(said: string, wants: NonNullable<Slot['wants']>): SourceMeant | undefined;
}

/** One request, with all that is found in it before any action is tried. */
export class Heard extends Spans {
  readonly sentence: Sentence;
  /** The key of each word, or of the word that it is a slip for. */
  readonly corrected: string[];
  /** All of them, in the singular too. */
  readonly keys: ReadonlySet<string>;
  readonly #setting: Setting;
  readonly #clauses: AccountClause[];
  readonly #sources = new Map<string, SourceMeant | undefined>();

  constructor(sentence: Sentence, setting: Setting) {
    super(sentence);
    const { words } = sentence;
    const { vocabulary } = setting;
    this.sentence = sentence;
    this.#setting = setting;
    this.#clauses = accountClauses(sentence);
    this.corrected = words.map(({ key }, at) => (this.isInner(at) ? key : vocabulary.corrected(key)));
    this.keys = new Set(this.corrected.filter((_, at) => !this.isInner(at)).flatMap((key) => [key, singular(key)]));
  }

  isInner(at: number): boolean {
    return at > EDGE && at < this.sentence.words.length - EDGE;
  }

  itemsFor(pointer: Pointer): readonly Item[] {
    return this.#setting.pointing(pointer);
  }

  sourceIn(from: number, to: number, wants: Slot['wants'] = 'text'): SourceMeant | undefined {
    const said = trimEnd(typedOf(this.sentence, from, to), '.,;:!?');
    const name = `${wants} ${said}`;
    if (!this.#sources.has(name)) this.#sources.set(name, this.#setting.sourceMeant?.(said, wants));
    return this.#sources.get(name);
  }

  /** Where an app's name starts here: how far it goes, and whether it is the whole name. The name of one instance names its account too. */
  namesAt(at: number, apps: readonly ActionApp[]): { to: number; app?: string; accountPart?: string }[] {
    const key = (offset: number): string | undefined => this.corrected[at + offset];
    return apps.flatMap(({ name, spec }) => {
      for (const { name: alias, instance } of spec.aliases ?? []) {
        const parts = this.#setting.vocabulary.keysOfName(alias);
        // An account at the usual instance does not have that in its label.
        const accountPart = instance && !`${spec.base_url}/`.startsWith(`${instance}/`) ? shortAddress(instance) : undefined;
        if (parts.every((part, offset) => key(offset) === part)) return { to: at + parts.length, app: name, accountPart };
      }
      const label = this.#setting.vocabulary.keysOfName(spec.label);
      if (key(0) === this.#setting.vocabulary.keysOfName(name)[0]) return { to: at + 1, app: name };
      if (label.every((part, offset) => key(offset) === part)) return { to: at + label.length, app: name };
      return label.includes(key(0) ?? '') ? { to: at + 1 } : [];
    });
  }

  /** Words here that name an account. `known` if one of these apps has such a one. */
  accountsAt(
    at: number,
    apps: readonly ActionApp[],
  ): { to: number; part: string; known: boolean; certain: boolean; app?: string }[] {
    return this.#clauses
      .filter(({ from }) => from === at)
      .flatMap(({ to, part: said, certain }) => {
        const readings = apps.map(({ name, spec }) => {
          const part = withoutAppName(said, spec.label);
          const own = this.#setting.accounts.filter(({ app }) => app === name);
          const app = certain && part !== said ? name : undefined;
          return { to, part, certain, app, known: accountsNamed(own, part, certain).length > 0 };
        });
        const best = readings.find(({ app }) => app) ?? readings.find(({ known }) => known) ?? readings[0];
        return best && (best.known || certain) ? best : [];
      });
  }
}
