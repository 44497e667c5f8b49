import { setTimeout as sleep } from 'node:timers/promises';
import { readableList } from '../actions/readable.ts';
import { fileCards } from '../bot/agents/external/card-file.ts';
import { onHandoffDeadline } from '../bot/agents/external/close.ts';
import { ExternalAgentApi } from '../bot/agents/external/external-agent.ts';
import { WordsResponder } from '../bot/agents/words/responder.ts';
import { render } from '../bot/cards/render.ts';
import { isYesOrNo, laneOf } from '../bot/handlers/commands/index.ts';
import { asksForPin } from '../bot/handlers/commands/trust.ts';
import type { Context } from '../bot/handlers/context.ts';
import { Handlers } from '../bot/handlers/jobs/runner.ts';
import type { Responder } from '../bot/handlers/responder.ts';
import { planSweeps } from '../bot/handlers/upkeep/on-sweep.ts';
import { ChatFetcher } from '../bot/intake/fetcher.ts';
import { TaskIntake } from '../bot/intake/intake.ts';
import { OutboxScheduler } from '../bot/outbox/scheduler.ts';
import { startTyping, typingPump } from '../bot/outbox/typing.ts';
import type { BotSettings } from '../bot/settings.ts';
import { CARDS_TOPIC } from '../bot/state/cards.ts';
import type { Transport } from '../bot/transport.ts';
import { dropPins } from '../bot/trust/pins.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Config } from '../config/load.ts';
import { type Connections, createConnections } from '../connections/connections.ts';
import { linkExpiry, mintPath } from '../connections/sign-in/links.ts';
import { sweepDocuments } from '../connections/toolsets/sweep-documents.ts';
import { MINUTE } from '../core/clock.ts';
import type { Log } from '../core/log.ts';
import type { Egress } from '../egress/protocol.ts';
import type { CacheFile } from '../store/cache-file.ts';
import { Worker } from '../store/jobs/worker.ts';
import { hasDeviceStarted, type LeaderLock } from '../store/postgres/leader-lock.ts';
import { Pump } from '../store/pump.ts';
import type { Store, Tx } from '../store/store.ts';
import { closePast } from './operator/close-past.ts';
import { removePastTasks } from './operator/past-tasks.ts';
import { ROLES, type Role } from './process/roles.ts';
import { configuredResponders } from './responders.ts';

const DEVICE_POLL = 100;

export interface BotParts {
  config: Config;
  store: Store;
  cacheFile?: CacheFile;
  log: Log;
  catalog: Catalog;
  egress: Egress;
  transport: Transport;
  /** All, unless given. */
  roles?: readonly Role[];
  /** Where processes share the store. The transport must write through the lock's store. */
  leader?: LeaderLock;
  /** Gets each request before those that the configuration names. */
  ahead?: Responder;
}

/** The bot without its processes and ports: intake, the job worker and the outbox's sender round one store. */
export class Bot {
  readonly connections: Connections;
  readonly outside: ExternalAgentApi;
  readonly #parts: BotParts;
  readonly #settings: BotSettings;
  readonly #responders: readonly Responder[];
  readonly #typing: Pump;
  readonly #worker: Worker;
  readonly #scheduler: OutboxScheduler;
  readonly #fetcher: ChatFetcher;
  readonly #files: Pump | undefined;
  #upkeep: Promise<unknown> | undefined;
  #standingBy = false;
  #current = false;
  #stopping = false;

  constructor(parts: BotParts) {
    const { config, store, log, catalog, egress, transport } = parts;
    const { limits, matrix, retention, public_url: publicUrl } = config;
    const people = { owners: config.owners, team: config.team, collaborators: config.collaborators };
    const settings: BotSettings = {
      user: matrix.user,
      source: matrix.source,
      people,
      checksDevices: transport.checksDevices,
      limits,
      retention,
      agentTimeout: config.agent.timeout_minutes * MINUTE,
      agentIsFresh: config.agent.fresh_per_task,
      surfaces: config.cards.private,
    };
    const clientIds = Object.fromEntries(
      Object.entries(config.apps).flatMap(([name, { client_id }]) => (client_id ? [[name, client_id]] : [])),
    );
    const connections = createConnections({
      store,
      log,
      catalog,
      egress,
      people,
      limits,
      clientIds,
      cacheFile: parts.cacheFile,
      appDomains: config.app_domains,
      publicUrl,
      agentWatch: () => this.outside.watch,
    });
    const responders = [...(parts.ahead ? [parts.ahead] : []), ...configuredResponders(config, catalog, store.clock, log)];
    const converses = !(responders[0] instanceof WordsResponder);
    const mintUrl = async (tx: Tx, link: string, { room, fresh }: { room: string; fresh: boolean }): Promise<string> =>
      publicUrl + (await mintPath(tx, link, { room, expiresAt: fresh ? undefined : await linkExpiry(tx.db, link) }));

    this.connections = connections;
    this.#parts = parts;
    this.#settings = settings;
    this.#responders = responders;
    const context: Context = { store, log, catalog, publicUrl, settings, connections, converses, describe: readableList };
    this.outside = new ExternalAgentApi(context, this.#agentFolders);
    this.#typing = typingPump(store, transport, log);
    this.#worker = new Worker(store, new Handlers(context, responders, onHandoffDeadline), log, () => egress.ping());
    const device = { store: parts.leader?.store ?? store, files: connections.files, transport, settings };
    this.#scheduler = new OutboxScheduler({ ...device, render, mintUrl }, log);
    this.#fetcher = new ChatFetcher({ ...device, log });
    const folder = settings.surfaces.includes('ag2') ? config.agent.workspace : undefined;
    this.#files = folder ? new Pump(() => fileCards(store, folder, log), store.clock, log) : undefined;
  }

  /** Something is being worked on at this moment. */
  get busy(): boolean {
    return [this.#worker, this.#scheduler, this.#fetcher, this.#typing, this.#files, this.outside.poller].some(
      (part) => part?.busy,
    );
  }

  /** The database is known to be no old copy, so its tokens and sessions may be used. */
  get isCurrent(): boolean {
    return this.#current;
  }

  /** It cannot take jobs at present. */
  get stalled(): boolean {
    return this.#worker.stalled;
  }

  /** It is to be the Matrix device, and another process is. */
  get standingBy(): boolean {
    return this.#standingBy;
  }

  /** Where it is the device, jobs start once Matrix has caught up, so that a deadline or a resume does not overtake what was said meanwhile. */
  async start(): Promise<void> {
    const { log, leader, roles = ROLES } = this.#parts;
    if (roles.includes('worker')) {
      this.#upkeep = Promise.all([
        this.connections.resealer.all().catch((err: unknown) => log.warn({ err }, 'accounts were not resealed')),
        sweepDocuments(this.connections).catch((err: unknown) => log.warn({ err }, 'old API documents were not deleted')),
      ]);
      for (const responder of this.#responders) await responder.start?.();
    }
    if (roles.includes('matrix')) {
      this.#standingBy = leader !== undefined && !(await leader.take());
      if (this.#standingBy) {
        log.info('another process is the Matrix device; standing by');
        leader?.standBy(() => this.#beDevice());
      } else await this.#beDevice();
    }
    if (!roles.includes('matrix') || this.#standingBy) await this.#awaitDevice();
    if (this.#stopping) return;
    this.#current = true;
    if (roles.includes('worker')) await this.#worker.start();
  }

  /** Only the device can tell that the database is an old copy, whose jobs may have been done already. */
  async #awaitDevice(): Promise<void> {
    const { store, log } = this.#parts;
    for (let looks = 0; !this.#stopping && !(await hasDeviceStarted(store).catch(() => false)); looks++) {
      if (looks === 0) log.info('waiting for the process with the matrix role to start');
      await sleep(DEVICE_POLL);
    }
  }

  /** With the device goes all else that only one process may do. */
  async #beDevice(): Promise<void> {
    const { store, log, transport, leader, catalog } = this.#parts;
    if (this.#stopping) return;
    this.#standingBy = false;
    if (!transport.checksDevices) await store.write(dropPins);
    const isApp = (word: string): boolean => catalog.get(word.toLowerCase()) !== undefined;
    await transport.start(new TaskIntake(this.#settings, { laneOf, isYesOrNo, isApp, asksForPin }), (tx) =>
      closePast(tx, this.#settings.people),
    );
    await store.write(planSweeps);
    if (['model', 'external'].includes(this.#parts.config.agent.kind)) await startTyping(store, this.#typing);
    if (this.#agentFolders) await removePastTasks(store.db, this.#agentFolders, this.#settings.people, log);
    await this.outside.poller?.start();
    this.#scheduler.start();
    await this.#fetcher.start();
    this.#files?.follow(store, CARDS_TOPIC);
    await leader?.announceStart();
  }

  get #agentFolders(): string | undefined {
    const { kind, workspace } = this.#parts.config.agent;
    return kind === 'external' ? workspace : undefined;
  }

  /** Finishes the jobs and sends that are under way. The rest is in the store for the next start. */
  async stop(): Promise<void> {
    this.#stopping = true;
    for (const responder of this.#responders) responder.stop?.();
    await this.#worker.stop();
    await this.#typing.stop();
    await this.outside.poller?.stop();
    await Promise.all([this.#scheduler.stop(), this.#fetcher.stop(), this.#files?.stop(), this.#upkeep]);
    await this.#parts.transport.stop();
  }
}
