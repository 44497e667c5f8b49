import type { DateTime } from 'luxon';
import type * as z from 'zod';
import type { ActionPart, Sentence } from '../core/cards.ts';
import { md } from '../core/markdown.ts';
import type { ActionApp, CallTool, Pause, ToolResult } from './calls.ts';
import type { Item, Values } from './slots.ts';
import type { PartOfDay } from './time/clocks.ts';
import type { Tense } from './time/days.ts';
import { isUnclear, resolveTime, type SaidTime } from './time/resolve.ts';
import { type Moment, nowOf, type Span } from './time/span.ts';

/** The steps of one action. Its writes have the last ones, so that no change in the number of reads can move them. */
export const STEPS = 1000;
const FIRST_WRITE = 900;
const SIDE_BY_SIDE = 5;

export interface Call {
  operation: string;
  params: unknown;
}

/** What an action must know before it can go on. */
export interface Query {
  kind: 'question';
  /** Plain text. */
  question: string;
  /** The slot that words of the owner's own would fill. */
  slot?: string;
  /** Each with the values that choosing it sets. `null` empties a slot. */
  options: { label: string; values: Record<string, Values[string] | null> }[];
}

export type Stop = Pause | Query | (ToolResult & { kind: 'failed' });

/** Carries a stop out of an action's code. */
export class Stopped extends Error {
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.kind);
    this.stop = stop;
  }
}

export type NewItem = Omit<Item, 'app' | 'account'>;

export interface RunSettings {
  app: ActionApp;
  account: string | undefined;
  moment: Moment;
  call: CallTool;
  firstStep: number;
  /** The number of its first item, since one answer may hold several lists. */
  firstNumber: number;
  /** Where an earlier answer stopped. */
  cursor?: unknown;
  /** What a card for its reads says. */
  reading?: Sentence;
  /** Its writes get a card even at `allow`. */
  careful?: boolean;
}

/** One run of one action in one app: its calls, its questions and its items. */
export class Run {
  readonly app: ActionApp;
  readonly moment: Moment;
  readonly now: DateTime;
  readonly cursor: unknown;
  readonly items: NewItem[] = [];
  /** What "it" means afterwards. */
  focus: NewItem | undefined;
  readonly #settings: RunSettings;
  #calls = 0;
  #writes = 0;
  #unasked = false;

  constructor(settings: RunSettings) {
    this.#settings = settings;
    this.app = settings.app;
    this.moment = settings.moment;
    this.now = nowOf(settings.moment);
    this.cursor = settings.cursor;
  }

  /** A call that may read or write. `writing` is its card if it writes. */
  call(call: Call, writing?: Sentence): Promise<unknown> {
    if (this.#calls >= FIRST_WRITE) this.fail('That takes more calls than I make for one request. Please ask for less.');
    return this.#send(this.#calls++, call, { writing, unasked: this.#unasked || undefined });
  }

  async read<T>(call: Call, shape: z.ZodType<T>): Promise<T> {
    const parsed = shape.safeParse(await this.call(call));
    return parsed.success ? parsed.data : this.fail(`${this.app.spec.label} answered in a form that I can’t read.`);
  }

  /** Side by side, after the first: if that needs the owner's approval, the approval covers the rest. */
  async readAll<T>(calls: readonly Call[], shape: z.ZodType<T>): Promise<T[]> {
    const results: T[] = [];
    while (results.length < calls.length) {
      const batch = calls.slice(results.length, results.length + (results.length > 0 ? SIDE_BY_SIDE : 1));
      for (const result of await Promise.allSettled(batch.map((call) => this.read(call, shape)))) {
        if (result.status === 'rejected') throw result.reason;
        results.push(result.value);
      }
    }
    return results;
  }

  /** Nothing, if the owner has not exposed a tool that the work needs. */
  unlessDenied<T>(work: () => Promise<T>): Promise<T | undefined> {
    return this.#tolerating(work, (stop) => stop.kind === 'failed' && stop.cause === 'denied');
  }

  /** For reads that would only add to a card, and so are not worth a card of their own. Nothing, if they cannot be made at once. */
  async glance<T>(work: () => Promise<T>): Promise<T | undefined> {
    this.#unasked = true;
    const seen = await this.#tolerating(work, () => true);
    this.#unasked = false;
    return seen;
  }

  /** One card covers all the calls, which run in turn up to the first failure. Each one's `label` then says how far they got. */
  async write(writing: Sentence, calls: readonly (Call & { label?: string })[], careful = false): Promise<unknown[]> {
    const results: unknown[] = [];
    for (const [at, call] of calls.entries()) {
      const later = calls.slice(at + 1).map(({ operation, params }) => ({ operation, params }));
      try {
        results.push(await this.#send(FIRST_WRITE + this.#writes++, call, { writing, later, careful }));
      } catch (error) {
        if (!(error instanceof Stopped) || error.stop.kind !== 'failed' || at === 0) throw error;
        const labels = (some: typeof calls): string => some.map(({ label }, index) => label ?? `part ${index + 1}`).join('; ');
        const progress = md`Done: ${labels(calls.slice(0, at))}. I stopped at ${call.label ?? `part ${at + 1}`}.`;
        throw new Stopped({ kind: 'failed', markdown: `${progress}\n\n${error.stop.markdown}` });
      }
    }
    return results;
  }

  /** The lines as a numbered list, whose items the owner can then point at. */
  list(rows: readonly { item: NewItem; line: string }[]): string {
    const first = this.#settings.firstNumber + this.items.length;
    this.items.push(...rows.map(({ item }) => item));
    return rows.map(({ line }, at) => `${first + at}. ${line}`).join('\n');
  }

  ask(question: string, slot?: string, options: Query['options'] = []): never {
    throw new Stopped({ kind: 'question', question, slot, options });
  }

  /** `text` is plain. */
  fail(text: string): never {
    throw new Stopped({ kind: 'failed', markdown: md`${text}` });
  }

  /** The time that was meant, after a question if people would differ. */
  span(said: SaidTime, tense: Tense, { slot = 'when', lean }: { slot?: string; lean?: PartOfDay } = {}): Span {
    const found = resolveTime(said, this.moment, tense, lean);
    if (!isUnclear(found)) return found;
    const options = found.options.map(({ label, text }) => ({ label, values: { [slot]: { text, at: said.at, earlier: said } } }));
    return this.ask(found.question, slot, options);
  }

  async #send(offset: number, { operation, params }: Call, part: Omit<ActionPart, 'until'>): Promise<unknown> {
    const { app, account, firstStep, reading, call } = this.#settings;
    const action = { ...part, careful: part.careful || this.#settings.careful, reading, until: firstStep + STEPS };
    const result = await call({ step: firstStep + offset, app: app.name, operation, params, account, action });
    if (result.kind !== 'ok') throw new Stopped(result);
    return result.data;
  }

  async #tolerating<T>(work: () => Promise<T>, isTolerated: (stop: Stop) => boolean): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Stopped && isTolerated(error.stop)) return undefined;
      throw error;
    }
  }
}
