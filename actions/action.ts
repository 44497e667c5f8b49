import { matchesPattern } from '../catalog/names.ts';
import type { App } from '../catalog/spec/spec.ts';
import type { ActionApp } from './calls.ts';
import type { Run } from './run.ts';
import type { Slot, Values, ValuesOf } from './slots.ts';
import type { Moment } from './time/span.ts';

/** What an action answers. Its items are those that it has given to `Run`. */
export interface Answer {
  markdown: string;
  /** Where "more" goes on from, if there is more. JSON. */
  cursor?: unknown;
  /** It holds more than its tool's being public allows for. */
  private?: boolean;
}

/** A value that must still be asked for. */
export interface Missing {
  slot: string;
  question: string;
}

/** An action, as one app does it. */
export interface Offer {
  app: ActionApp;
  /** Its answer may go to a shared room, and so may its questions. */
  aloud: boolean;
  /** False where a value belongs to another app, as ENG-1 does to Linear. */
  fits(values: Values): boolean;
  missing(values: Values): Missing | undefined;
  run(values: Values, run: Run): Promise<Answer>;
}

/** How an action is asked for. The words of its examples are all that it understands, in any mixture. */
export interface Phrasing<V = Values> {
  /** With `{slots}`, `(one|another)` and `[optional]` parts. After a leading `=`, the small words are needed too. */
  examples: readonly string[];
  /** Examples that could as well be about something else, such as "when is {name}". The owner is asked, unless `isLikely`. */
  vague?: readonly string[];
  /** `keys` are the words of the request that are no slot's value. */
  isLikely?(values: V, keys: ReadonlySet<string>): boolean;
  /** More words that change nothing, between spaces. */
  also?: string;
  /** The examples are a spec's own: their words keep their order, and any slot may be left out and asked for. */
  literal?: true;
}

interface Described<V> extends Phrasing<V> {
  /** Names it in saved state, and as a tool. */
  id: string;
  /** One sentence, for a model. */
  about: string;
  /** A request for it, as somebody would type it. */
  sample: string;
  effect: 'read' | 'write';
  /** Its `promise` is only "do that", so elsewhere it goes by its sample. */
  unworded?: boolean;
  /** The kind of its items. */
  gives?: string;
  /** Completes "Connect it and I'll ...". Plain text, made only of what the owner said. */
  promise(values: V, moment: Moment): string;
}

/** Something that a person would ask for. */
export interface Action extends Described<Values> {
  slots: Readonly<Record<string, Slot>>;
  offers: readonly Offer[];
}

/** An app of a kind. */
export interface Member<Adapter> {
  app: App;
  adapter: Adapter;
}

export interface Definition<Adapter, Slots extends Record<string, Slot>> extends Described<ValuesOf<Slots>> {
  slots: Slots;
  /** The operation that its answer comes from, where that may be a public one. */
  operation?(adapter: Adapter): string;
  fits?(values: NoInfer<ValuesOf<Slots>>, adapter: Adapter): boolean;
  /** Without this, each slot that has a question is needed. */
  missing?(values: ValuesOf<Slots>, adapter: Adapter): Missing | undefined;
  run(values: ValuesOf<Slots>, adapter: Adapter, run: Run): Promise<Answer>;
}

/** An action of a kind, which is complete once it has the kind's apps. */
export type KindAction<Adapter> = (members: readonly Member<Adapter>[]) => Action;

export function firstMissing(slots: Action['slots'], values: Values): Missing | undefined {
  const [slot, { ask = '' } = {}] = Object.entries(slots).find(([name, { ask }]) => ask && values[name] === undefined) ?? [];
  return slot ? { slot, question: ask } : undefined;
}

export function isPublic({ spec }: App, operation: string | undefined): boolean {
  return operation !== undefined && spec.public.some((pattern) => matchesPattern(pattern, operation));
}

/** The way to define the actions of the kind whose apps have this adapter. */
export function actionsFor<Adapter>(): <const Slots extends Record<string, Slot>>(
  definition: Definition<Adapter, Slots>,
) => KindAction<Adapter> {
  return (definition) => {
    // Values are checked against their slots where they are read, so from here on their types are trusted.
    const { operation, fits, missing, run, ...described } = definition as unknown as Definition<Adapter, Record<string, Slot>>;
    const typed = (values: Values): ValuesOf<Record<string, Slot>> => values as ValuesOf<Record<string, Slot>>;
    return (members) => ({
      ...(described as unknown as Omit<Action, 'offers'>),
      offers: members.map(({ app, adapter }) => ({
        app,
        aloud: isPublic(app, operation?.(adapter)),
        fits: (values) => fits?.(typed(values), adapter) ?? true,
        missing: (values) => (missing ? missing(typed(values), adapter) : firstMissing(definition.slots, values)),
        run: (values, doing) => run(typed(values), adapter, doing),
      })),
    });
  };
}
