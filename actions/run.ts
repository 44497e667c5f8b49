import type { DateTime } from 'luxon';
import type * as z from 'zod';
import type { ActionPart, Sentence } from '../core/cards.ts';
import type { FileRef } from '../core/files.ts';
import { md } from '../core/text/markdown.ts';
import type { ActionApp, Answered, Call, CallTool, FileAccess, OwnAccount, Undo, Write } from './calls.ts';
import type { NewRow, Row } from './row.ts';
import type { Item, NewItem } from './slots.ts';
import { type Failure, failureIn, isMissing, type Query, Stopped, tolerating, wouldAsk } from './stop.ts';
import type { PartOfDay } from './time/clocks.ts';
import type { Tense } from './time/days.ts';
import { resolveTime, type SaidTime } from './time/resolve.ts';
import { clockLabel, dayLabel, isUnclear, type Moment, momentLabel, nowOf, type Span } from './time/span.ts';

// Each account that an action reaches has its own range of steps, so that calls which run side by side keep theirs. The writes
// have the last range, where no change in the number of reads can move them.
const RANGE = 1000;
const MOST_RANGES = 49;
export const STEPS = (MOST_RANGES + 1) * RANGE;
const SIDE_BY_SIDE = 10;
const TOO_MANY = 'That takes more calls than I make for one request. Please ask for less.';

export interface Person {
  address: string;
  name?: string;
  /** The owner has written to this address. */
  isWrittenTo?: boolean;
}

/** An app that knows people by their names. */
export interface Directory {
  app: ActionApp;
  find(name: string, run: Run): Promise<Person[]>;
}

/** Set while a list is read only to find what is new in it. */
export interface Watching {
  /** What was there before this time may be left out. An action that cannot ask its service for that lists everything. */
  since: number;
  isKnown(key: string): boolean;
}

export interface RunSettings {
  moment: Moment;
  call: CallTool;
  files?: FileAccess;
  accounts: readonly OwnAccount[];
  directories: readonly Directory[];
  firstStep: number;
  /** The number of its first item, since one answer may hold several lists. */
  firstNumber: number;
  /** Where an earlier answer stopped. */
  cursor?: unknown;
  /** What a card for its reads says. */
  reading?: Sentence;
  /** Its answer is not shown, but goes into another action. So it must come to one thing, or ask. */
  supplying?: boolean;
  watching?: Watching;
}

/** What one action has come to so far, in whichever accounts. */
export class Progress {
  readonly rows: Row[] = [];
  /** Those that came inside answers, as an MCP server's images do. */
  readonly files: FileRef[] = [];
  focus: Item | undefined;
  undo: Undo | undefined;
  /** Its writes get a card even at `allow`. */
  careful = false;
  writes = 0;
  readonly runs = new Map<string, Run>();
  /** How many ranges of steps are taken, with those of the actions that supply it. */
  readonly ranges: { taken: number };

  constructor(ranges = { taken: 0 }) {
    this.ranges = ranges;
  }
}

/** One action's work in one account of one app: its calls, its questions and its items. */
export class Run {
  readonly app: ActionApp;
  /** Absent while the app is not connected. */
  readonly account: OwnAccount | undefined;
  readonly settings: RunSettings;
  readonly moment: Moment;
  readonly now: DateTime;
  readonly cursor: unknown;
  readonly #progress: Progress;
  readonly #named: string | undefined;
  readonly #range: number;
  #calls = 0;
  #unasked = false;

  /** Without `account`, it is the app's default one. */
  constructor(settings: RunSettings, progress: Progress, app: ActionApp, account?: string) {
    this.settings = settings;
    this.#progress = progress;
    this.app = app;
    this.#named = account;
    this.account = settings.accounts.find((each) => each.app === app.name && (account ? each.id === account : each.isDefault));
    this.moment = settings.moment;
    this.now = nowOf(settings.moment);
    this.cursor = settings.cursor;
    this.#range = progress.ranges.taken++;
    if (this.#range >= MOST_RANGES) this.fail(TOO_MANY);
    progress.runs.set(`${app.name} ${this.account?.id}`, this);
  }

  /** The same action's work in each of the owner's accounts of this app, the default first. */
  everyAccountOf(app: ActionApp): Run[] {
    return this.settings.accounts
      .filter((account) => account.app === app.name)
      .sort((one, other) => Number(other.isDefault) - Number(one.isDefault))
      .map(({ id }) => this.#progress.runs.get(`${app.name} ${id}`) ?? new Run(this.settings, this.#progress, app, id));
  }

  /** A call that may read or write. `writing` is its card if it writes. */
  call(call: Call, writing?: Sentence): Promise<Answered> {
    return this.#send(this.#nextStep(), call, { writing, unasked: this.#unasked || undefined });
  }

  async read<T>(call: Call, shape: z.ZodType<T>): Promise<T> {
    return this.shaped((await this.call(call)).data, shape);
  }

  shaped<T>(data: unknown, shape: z.ZodType<T>): T {
    const parsed = shape.safeParse(data);
    return parsed.success ? parsed.data : this.fail(`${this.app.spec.label} answered in a form that I can’t read.`);
  }

  /** Side by side. Where the owner must be asked, the first call asks, and that approval covers the rest. */
  async readAll<T>(calls: readonly Call[], shape: z.ZodType<T>): Promise<T[]> {
    const results: T[] = [];
    while (results.length < calls.length) {
      const batch = calls.slice(results.length, results.length + SIDE_BY_SIDE).map((call) => ({ call, step: this.#nextStep() }));
      const tries = await Promise.allSettled(batch.map(({ call, step }) => this.#send(step, call, { unasked: true })));
      for (const [at, { call, step }] of batch.entries()) {
        const tried = tries[at] as PromiseSettledResult<Answered>;
        if (tried.status === 'rejected' && (this.#unasked || !wouldAsk(tried.reason))) throw tried.reason;
        results.push(this.shaped((tried.status === 'fulfilled' ? tried.value : await this.#send(step, call, {})).data, shape));
      }
    }
    return results;
  }

  /** The same reads in several accounts, side by side. One that fails gives its failure, so that the others can still answer. */
  static async sideBySide<P extends { run: Run }, T>(
    places: readonly P[],
    work: (place: P) => Promise<T>,
  ): Promise<(T | Failure)[]> {
    const before = places.map(({ run }) => ({ calls: run.#calls, unasked: run.#unasked }));
    const tries = await Promise.allSettled(places.map((place) => place.run.#unasking(() => work(place))));
    const results: (T | Failure)[] = [];
    for (const [at, place] of places.entries()) {
      let tried = tries[at] as PromiseSettledResult<T>;
      if (tried.status === 'rejected' && wouldAsk(tried.reason) && !before[at]?.unasked) {
        place.run.#calls = before[at]?.calls ?? 0;
        [tried] = await Promise.allSettled([work(place)]);
      }
      const failure = tried.status === 'rejected' ? failureIn(tried.reason) : undefined;
      if (tried.status === 'rejected' && !failure) throw tried.reason;
      results.push(tried.status === 'fulfilled' ? tried.value : (failure as Failure));
    }
    return results;
  }

  /** Nothing, if the owner has not exposed a tool that the work needs. */
  unlessDenied<T>(work: () => Promise<T>): Promise<T | undefined> {
    return tolerating(work, (stop) => stop.kind === 'failed' && stop.cause === 'denied');
  }

  /** Nothing, if the service says that there is no such thing. */
  unlessMissing<T>(work: () => Promise<T>): Promise<T | undefined> {
    return tolerating(work, isMissing);
  }

  /** For reads that would only add to a card, and so are not worth a card of their own. Nothing, if they cannot be made at once. */
  glance<T>(work: () => Promise<T>): Promise<T | undefined> {
    return tolerating(
      () => this.#unasking(work),
      () => true,
    );
  }

  /** One card covers all the calls, which run in turn up to the first failure. Each one's `label` then says how far they got. */
  async write(writing: Sentence, calls: readonly Write[], careful = false): Promise<Answered[]> {
    const results: Answered[] = [];
    for (const [at, call] of calls.entries()) {
      const later = calls.slice(at + 1).map(({ operation, params }) => ({ operation, params }));
      try {
        const step = MOST_RANGES * RANGE + this.#progress.writes++;
        results.push(await this.#send(step, call, { writing, later, careful, madeId: call.madeId?.(results) }));
      } catch (error) {
        const failure = at > 0 && failureIn(error);
        if (!failure) throw error;
        const labels = (some: typeof calls): string => some.map(({ label }, index) => label ?? `part ${index + 1}`).join('; ');
        const progress = md`Done: ${labels(calls.slice(0, at))}. I stopped at ${call.label ?? `part ${at + 1}`}.`;
        throw new Stopped({ kind: 'failed', markdown: `${progress}\n\n${failure.markdown}` });
      }
    }
    return results;
  }

  /** From here on, a write gets a card even at `allow`. */
  takeCare(): void {
    this.#progress.careful = true;
  }

  /** How "undo" reverses what has just been written in this account, or why it cannot. */
  undoWith(undo: Undo): void {
    this.#progress.undo = undo;
  }

  /** The thing as an item of this account, unless it is another's already. */
  item(item: NewItem | Item): Item {
    return { app: this.app.name, account: this.account?.id, ...item };
  }

  /** What "it" means afterwards. */
  set focus(item: NewItem | Item) {
    this.#progress.focus = this.item(item);
  }

  /** The lines as a numbered list, whose items the owner can then point at. */
  list(rows: readonly NewRow[]): string {
    const first = this.settings.firstNumber + this.#progress.rows.length;
    for (const row of rows) {
      const item = this.item(row.item);
      this.#progress.rows.push({ ...row, item, key: `${item.account} ${row.key ?? item.id}` });
    }
    return rows.map(({ line }, at) => `${first + at}. ${line}`).join('\n');
  }

  /** Whether a watch has had this thing already, so that it need not be read. */
  isKnown(id: string): boolean {
    return this.settings.watching?.isKnown(`${this.account?.id} ${id}`) === true;
  }

  /** What a watch finds may be told on a later day, so there nothing is "today". */
  timeLabel(time: DateTime): string {
    return this.settings.watching ? `${dayLabel(time, this.now)} ${clockLabel(time)}` : momentLabel(time, this.now);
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

  #nextStep(): number {
    return this.#calls < RANGE ? this.#range * RANGE + this.#calls++ : this.fail(TOO_MANY);
  }

  async #send(
    offset: number,
    { operation, params, about, download }: Call,
    part: Omit<ActionPart, 'from' | 'until'>,
  ): Promise<Answered> {
    const { firstStep, reading, call } = this.settings;
    const careful = part.careful || this.#progress.careful || undefined;
    const action = { ...part, careful, reading, from: firstStep, until: firstStep + STEPS };
    const order = { step: firstStep + offset, app: this.app.name, operation, params, account: this.#named, action, download };
    const result = await call(order);
    if (result.kind === 'ok' && !download) this.#progress.files.push(...(result.files ?? []));
    if (result.kind === 'ok')
      return { data: result.data, status: result.status ?? 200, headers: result.headers ?? {}, files: result.files };
    if (result.kind === 'failed' && result.status === 412) {
      const markdown = md`That has been changed in ${this.app.spec.label} since I read it, so I left it as it is. Look at it, and ask again.`;
      throw new Stopped({ ...result, markdown });
    }
    if (result.kind !== 'failed' || !about || !isMissing(result)) throw new Stopped(result);
    const markdown = md`${this.app.spec.label} has no ${about}, or this account may not see it. Check the name, or ask for the list.`;
    throw new Stopped({ ...result, markdown });
  }

  async #unasking<T>(work: () => Promise<T>): Promise<T> {
    const before = this.#unasked;
    this.#unasked = true;
    try {
      return await work();
    } finally {
      this.#unasked = before;
    }
  }
}
