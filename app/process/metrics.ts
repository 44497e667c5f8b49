import { Hono } from 'hono';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Config } from '../../config/load.ts';
import { isRefusal } from '../../connections/gate/events.ts';
import { SECOND } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { Refusal } from '../../core/refusal.ts';
import type { Store } from '../../store/store.ts';
import { type Counts, readCounts } from '../operator/counts.ts';
import { type Closers, serve } from './serve.ts';

/** A row bears the time at which its transaction began, so the newest moments are left for the next scrape. */
const SETTLING = 2 * SECOND;

/**
 * The installation's metrics, read from the database at each scrape, so one process reports for all. Counters count from the
 * start of this process. No label names an owner, a room or a tool.
 */
export class Metrics {
  readonly registry = new Registry();
  readonly #store: Store;
  readonly #tasksOpen = this.#gauge('tasks_open', 'Requests that have no ending yet.');
  readonly #waitsOpen = this.#gauge('waits_open', 'Waits for an owner to connect an app.');
  readonly #approvalsOpen = this.#gauge('approvals_open', 'Approvals that the owner has not settled.');
  readonly #outboxDepth = this.#gauge('outbox_depth', 'Matrix events that have yet to be sent.');
  readonly #mcpClients = this.#gauge('mcp_clients', 'MCP clients that are signed in by OAuth.');
  readonly #counts: Record<keyof Counts, Gauge> = {
    rules: this.#gauge('rules', 'Rules that have not ended.'),
    pausedRules: this.#gauge('rules_paused', 'Those of them that are paused.'),
    lateRules: this.#gauge('rules_late', 'Rules that were due more than five minutes ago, and have not finished their run.'),
    fileBytes: this.#gauge('file_bytes', 'Bytes of files that requests and rules hold.'),
    pins: this.#gauge('owners_pinned', 'Owners for whom only verified devices speak.'),
    changedIdentities: this.#gauge('identities_changed', 'Those whose Matrix identity has been reset since.'),
  };
  readonly #tasks = this.#counter('tasks_total', 'Requests that have ended.', 'ending');
  readonly #waits = this.#counter('waits_total', 'Waits that have ended.', 'ending');
  readonly #calls = this.#counter('calls_total', 'Calls that were handed to the egress.', 'outcome');
  readonly #refusals = this.#counter('refusals_total', 'Calls and messages that the bot turned down.', 'reason');
  readonly #callSeconds = this.#histogram('call_seconds', 'How long calls took.');
  readonly #resumeSeconds = this.#histogram('resume_seconds', "From the end of a wait by a sign-in to its request's answer.");
  #countedTo: number;
  #lastEvent: number;
  #reading: Promise<string> | undefined;

  private constructor(store: Store, lastEvent: number) {
    this.#store = store;
    this.#countedTo = store.clock.now();
    this.#lastEvent = lastEvent;
  }

  static async open(store: Store): Promise<Metrics> {
    const last = await store.db.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    return new Metrics(store, last?.id ?? 0);
  }

  /** In Prometheus's text format. Scrapes that overlap share a reading, so nothing counts twice. */
  read(): Promise<string> {
    this.#reading ??= (async (): Promise<string> => {
      const until = Math.max(this.#store.clock.now() - SETTLING, this.#countedTo);
      await this.#readOpen();
      await this.#countEvents(until);
      await this.#countEndings(until);
      return this.registry.metrics();
    })().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #readOpen(): Promise<void> {
    const { db } = this.#store;
    const count = db.fn.countAll().as('count');
    const tasks = db.selectFrom('tasks').leftJoin('endings', 'endings.id', 'tasks.id').where('endings.id', 'is', null);
    for (const [gauge, query] of [
      [this.#tasksOpen, tasks.select(count)],
      [this.#waitsOpen, db.selectFrom('waits').where('ended_at', 'is', null).select(count)],
      [this.#approvalsOpen, db.selectFrom('approvals').where('state', '=', 'open').select(count)],
      [this.#mcpClients, db.selectFrom('client_grants').where('family', 'is not', null).select(count)],
      [this.#outboxDepth, db.selectFrom('outbox').where('done_at', 'is', null).select(count)],
    ] as const) {
      gauge.set(Number((await query.executeTakeFirstOrThrow()).count));
    }
    const counts = await readCounts(db, this.#store.clock.now());
    for (const [name, gauge] of Object.entries(this.#counts)) gauge.set(counts[name as keyof Counts]);
  }

  async #countEvents(until: number): Promise<void> {
    const events = this.#store.db.selectFrom('events').select(['id', 'at', 'decision', 'duration']).orderBy('id').limit(5000);
    for (let more = true; more; ) {
      const page = await events.where('id', '>', this.#lastEvent).execute();
      more = page.length > 0;
      for (const { id, at, decision, duration } of page) {
        if (at >= until) return;
        this.#lastEvent = id;
        if (duration !== null) {
          this.#calls.inc({ outcome: decision });
          this.#callSeconds.observe(duration / SECOND);
        } else if (isRefusal(decision)) this.#refusals.inc({ reason: decision });
      }
    }
  }

  async #countEndings(until: number): Promise<void> {
    const { db } = this.#store;
    const tasks = await db
      .selectFrom('endings')
      .innerJoin('tasks', 'tasks.id', 'endings.id')
      .leftJoin('waits', 'waits.id', 'tasks.wait')
      .select(['kind', 'at', 'problem', 'ended_by', 'ended_at'])
      .where('at', '>=', this.#countedTo)
      .where('at', '<', until)
      .execute();
    const waits = await db
      .selectFrom('waits')
      .select('ended_by')
      .where('ended_at', '>=', this.#countedTo)
      .where('ended_at', '<', until)
      .execute();
    this.#countedTo = until;
    for (const { ended_by } of waits) this.#waits.inc({ ending: ended_by ?? '' });
    for (const { kind, at, problem, ended_by, ended_at } of tasks) {
      this.#tasks.inc({ ending: kind });
      if (problem) this.#refusals.inc({ reason: problem });
      if (ended_at !== null && (ended_by === 'connected' || ended_by === 'claim'))
        this.#resumeSeconds.observe((at - ended_at) / SECOND);
    }
  }

  #gauge(name: string, help: string): Gauge {
    return new Gauge({ name: `connect_bot_${name}`, help, registers: [this.registry] });
  }

  #counter(name: string, help: string, label: string): Counter {
    return new Counter({ name: `connect_bot_${name}`, help, labelNames: [label], registers: [this.registry] });
  }

  #histogram(name: string, help: string): Histogram {
    const buckets = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
    return new Histogram({ name: `connect_bot_${name}`, help, buckets, registers: [this.registry] });
  }
}

/** Serves `/metrics` on a port of its own. Where processes share a database and a machine, the first one has it. */
export async function serveMetrics(store: Store, address: Config['listen'], log: Log, closers: Closers): Promise<void> {
  const metrics = await Metrics.open(store);
  collectDefaultMetrics({ register: metrics.registry });
  const routes = new Hono().get('/metrics', async (c) =>
    c.body(await metrics.read(), 200, { 'content-type': metrics.registry.contentType }),
  );
  await serve(routes, address, closers, 'metrics.listen').catch((error: Refusal) => {
    if (!store.postgres || (error.cause as NodeJS.ErrnoException | undefined)?.code !== 'EADDRINUSE') throw error;
    log.warn('metrics.listen is in use, so this process serves no metrics');
  });
}
