import { matchesPattern } from '../catalog/names.ts';
import type { Adapter as AdapterName } from '../catalog/spec/adapters.ts';
import type { App } from '../catalog/spec/spec.ts';
import type { FileRef } from '../core/files.ts';
import { capitalised, clipped } from '../core/text/plain.ts';
import type { ActionApp } from './calls.ts';
import type { Person, Run } from './run.ts';
import { type Content, type Slot, saidOf, type Values, type ValuesOf } from './slots.ts';
import type { Moment } from './time/span.ts';

/** What an action answers. Its items are those that it has given to `Run`. */
export interface Answer {
  markdown: string;
  /** Where "more" goes on from, if there is more. JSON. */
  cursor?: unknown;
  /** It holds more than its tool's being public allows for. */
  private?: boolean;
  /** What another action gets of it. Without this, that is its text. */
  content?: Content;
  /** They are sent after its text, to whoever may hear that. */
  files?: FileRef[];
  /** What it lists, as plain text: "unread mail from “Kim”". */
  subject?: string;
  /** For a watch: the service gave up before it had looked at everything, and may find more when it is asked again. */
  incomplete?: boolean;
  /** For a watch of several accounts as one list: those that were read, and Markdown about whatever was not. */
  coverage?: { accounts: string[]; gap: string };
  /** Where it shows one thing, what a watch compares. */
  thing?: Thing;
}

export interface Thing {
  /** Plain text, by name: its time, its state. */
  facts: Record<string, string>;
  /** When it starts and ends. */
  at?: number;
  until?: number;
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
  run(values: Values, run: Run, everywhere: boolean): Promise<Answer>;
  people?(name: string, run: Run): Promise<Person[]>;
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
  /** It lists things, so it can be watched for new ones. */
  lists?: boolean;
  /** Its answer has `content` with this. `lead` makes a request for it from a thing's name, as "read" does from "Kim's mail". */
  supplies?: { gives: 'text' | 'file'; lead: string };
  /** Unless the request names an app, an account or an item, one run of it covers every account of every app of its kind. */
  merges?: true;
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

/** One account of one app of a kind. */
export interface Place<Adapter> {
  app: Adapter;
  run: Run;
}

export interface Definition<Adapter, Slots extends Record<string, Slot>> extends Described<ValuesOf<Slots>> {
  slots: Slots;
  /** The operation that its answer comes from, where that may be a public one. */
  operation?(adapter: Adapter): string;
  fits?(values: NoInfer<ValuesOf<Slots>>, adapter: Adapter): boolean;
  /** Without this, each slot that has a question is needed. */
  missing?(values: ValuesOf<Slots>, adapter: Adapter): Missing | undefined;
  /** `places` starts with that adapter and run, and has more only if the action `merges`. */
  run(values: ValuesOf<Slots>, adapter: Adapter, run: Run, places: Place<Adapter>[]): Promise<Answer>;
  /** The people in the owner's recent things whom a name may mean. One action of a kind has this. */
  people?(name: string, adapter: Adapter, run: Run): Promise<Person[]>;
}

/** An action of a kind, which is complete once it has the kind's apps. */
export type KindAction<Adapter> = (members: readonly Member<Adapter>[]) => Action;

export function firstMissing(slots: Action['slots'], values: Values): Missing | undefined {
  const [slot, { ask = '' } = {}] = Object.entries(slots).find(([name, { ask }]) => ask && values[name] === undefined) ?? [];
  return slot ? { slot, question: ask } : undefined;
}

/** What would be done, with every value, as one line. */
export function describe(action: Action, values: Values, moment: Moment): string {
  const promise = action.unworded ? action.sample : action.promise(values, moment);
  const rest = Object.keys(action.slots)
    .map((slot) => saidOf(values[slot]))
    .filter((said) => said && !promise.includes(said));
  return capitalised(promise) + (rest.length > 0 ? `: ${rest.map((said) => `“${clipped(said, 200)}”`).join(', ')}` : '');
}

export function isPublic({ spec }: App, operation: string | undefined): boolean {
  return operation !== undefined && spec.public.some((pattern) => matchesPattern(pattern, operation));
}

function placesOf<Adapter>({ app, adapter }: Member<Adapter>, run: Run): Place<Adapter>[] {
  return run.everyAccountOf(app).map((each) => ({ app: adapter, run: each }));
}

/** A kind's actions, for the apps whose spec names one of its adapters. Of two that fit a request equally well, the earlier is meant. */
export function kind<A>(
  actions: KindAction<A>[],
  adapters: Partial<Record<AdapterName, (app: App) => A>>,
): (apps: readonly App[]) => Action[] {
  return (apps) => {
    const members = apps.flatMap((app) => {
      const adapter = app.spec.adapter && adapters[app.spec.adapter]?.(app);
      return adapter ? [{ app, adapter }] : [];
    });
    return members.length > 0 ? actions.map((action) => action(members)) : [];
  };
}

/** The way to define the actions of the kind whose apps have this adapter. */
export function actionsFor<Adapter>(): <const Slots extends Record<string, Slot>>(
  definition: Definition<Adapter, Slots>,
) => KindAction<Adapter> {
  return (definition) => {
    // Values are checked against their slots where they are read, so from here on their types are trusted.
    const { operation, fits, missing, run, people, ...described } = definition as unknown as Definition<
      Adapter,
      Record<string, Slot>
    >;
    const typed = (values: Values): ValuesOf<Record<string, Slot>> => values as ValuesOf<Record<string, Slot>>;
    return (members) => ({
      ...(described as unknown as Omit<Action, 'offers'>),
      offers: members.map(({ app, adapter }) => ({
        app,
        aloud: isPublic(app, operation?.(adapter)),
        fits: (values) => fits?.(typed(values), adapter) ?? true,
        missing: (values) => (missing ? missing(typed(values), adapter) : firstMissing(definition.slots, values)),
        run: (values, doing, everywhere) => {
          const all = everywhere ? members.flatMap((member) => placesOf(member, doing)) : [];
          return run(typed(values), adapter, doing, [
            { app: adapter, run: doing },
            ...all.filter((place) => place.run !== doing),
          ]);
        },
        people: people && ((name, doing) => people(name, adapter, doing)),
      })),
    });
  };
}
