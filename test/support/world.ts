import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { Bot } from '../../app/bot.ts';
import { egressSettings } from '../../app/egress/settings.ts';
import { configuredCatalog } from '../../app/load-catalog.ts';
import type { Responder } from '../../bot/handlers/responder.ts';
import { Catalog } from '../../catalog/catalog.ts';
import { loadConfig, loadEgressConfig } from '../../config/load.ts';
import { MINUTE, systemClock } from '../../core/clock.ts';
import { LocalEgress } from '../../egress/local.ts';
import { readyJobs } from '../../store/jobs/leases.ts';
import type { Store, Tx } from '../../store/store.ts';
import { openStore } from './database.ts';
import { ManualClock } from './world-clock.ts';
import { BOT, MemoryMatrix } from './world-matrix.ts';
import { Person, Room } from './world-people.ts';
import { mortalPostgres } from './world-postgres.ts';
import { specOf, startService } from './world-service.ts';
import { readSpecAt } from './world-specs.ts';

export { BOT };

export interface WorldOptions {
  /** Sections of the configuration. Each replaces ours of the same name. */
  config?: Record<string, any>;
  /** More apps, or others under the same names, given the service's host. */
  specs?: (host: string) => Record<string, object>;
  /** The shipped apps, as the configuration has them, in place of the world's own. */
  shipped?: boolean;
  /** Gets each request first. */
  agent?: Responder;
  /** False for an application service. */
  checksDevices?: boolean;
}

/** Each app and what its data is called. */
const APPS = { acme: 'widgets', birch: 'letters', cedar: 'photos', dune: 'songs', elm: 'recipes', fir: 'tickets' };

const never = () => new Promise<never>(() => {});

/**
 * The whole bot in this process: the real store, handlers, gate, egress and a service on loopback.
 * The clock and the homeserver are stand-ins, so that tests can move the one and break the other.
 */
export class World {
  readonly clock = new ManualClock();
  readonly matrix = new MemoryMatrix(this.clock);
  readonly folder = mkdtempSync(join(tmpdir(), 'world-'));
  readonly logs: { level: string; line: any[] }[] = [];
  /** Owners. */
  readonly ada = new Person(this, 'ada');
  readonly bob = new Person(this, 'bob');
  /** A team member, a collaborator and a guest. */
  readonly tim = new Person(this, 'tim');
  readonly col = new Person(this, 'col');
  readonly gus = new Person(this, 'gus');
  store!: Store;
  service!: Awaited<ReturnType<typeof startService>>;
  egress!: LocalEgress;
  bot!: Bot;
  options: WorldOptions = {};
  /** Stands between the bot and each of its transactions. */
  tamper: (tx: Tx) => Tx = (tx) => tx;
  #life: { alive: boolean; intake?: any } = { alive: false };
  #postgres: ReturnType<typeof mortalPostgres> | undefined;
  /** The bots' transactions that have begun and not ended. */
  readonly #writing = new Set<Promise<unknown>>();
  /** A killed bot may still wake, when the server that it waited for is closed, and find its database gone. */
  #stopped = false;
  #syncing: Promise<void> = Promise.resolve();
  readonly #log: any = Object.fromEntries(
    ['debug', 'info', 'warn', 'error'].map((level) => [
      level,
      (...line: any[]) => this.#stopped || this.logs.push({ level, line }),
    ]),
  );

  static async start(options: WorldOptions = {}): Promise<World> {
    const world = new World();
    world.store = await openStore(world.clock);
    world.service = await startService();
    await world.restart(options);
    return world;
  }

  get connections() {
    return this.bot.connections;
  }

  get errors(): string[] {
    return this.logs.filter(({ level }) => level === 'error').map(({ line }) => `${line.at(-1)}: ${line[0]?.err?.stack}`);
  }

  /** A room of these people and the bot. */
  room(people: Person[], facts: object = {}): Room {
    return new Room(this, this.matrix.create({ members: [BOT, ...people.map(({ id }) => id)], ...facts }));
  }

  get alive() {
    return this.#life.alive;
  }

  /** As by SIGKILL: from now on, nothing that the running bot tries has any effect. */
  kill() {
    this.#life.alive = false;
    void this.#postgres?.kill();
  }

  /** Kills the bot, and waits until the database has seen the last of it. */
  async #bury() {
    this.kill();
    await Promise.allSettled([this.#postgres?.kill(), ...this.#writing]);
  }

  /** Kills the bot and starts another on the same store. It does not wait for what follows. */
  async relaunch(options: WorldOptions = {}) {
    await this.#bury();
    this.options = { ...this.options, ...options, config: { ...this.options.config, ...options.config } };
    const config = await this.#config();
    const catalog = this.options.shipped ? await configuredCatalog(config) : this.#catalog();
    const egressConfig = await loadEgressConfig(join(this.folder, 'connect-bot.yaml'), {});
    this.egress ??= await LocalEgress.open(egressSettings(egressConfig, catalog.all()), { clock: systemClock, log: this.#log });
    const life: { alive: boolean; intake?: any } = { alive: true };
    const mortal = (methods: any, names: string[]) =>
      Object.fromEntries(names.map((name) => [name, (...args: any[]) => (life.alive ? methods[name](...args) : never())]));
    const clock = {
      now: () => this.clock.now(),
      after: (delay, callback) => this.clock.after(delay, () => life.alive && callback()),
    };
    const listen = (topic, listener) => this.store.listen(topic, () => life.alive && listener());
    const write = (work) => {
      const writing = this.store.write((tx) => work(this.tamper(tx))).finally(() => this.#writing.delete(writing));
      this.#writing.add(writing);
      return writing.catch((error) => (life.alive ? Promise.reject(error) : never()));
    };
    const store: any = { ...mortal({ write }, ['write']), ...mortal(this.store, ['changed']), db: this.store.db, clock, listen };
    this.#postgres = this.store.postgres && mortalPostgres(this.store.postgres);
    store.postgres = this.#postgres;
    const requests = this.matrix.requests();
    const transport: any = {
      ...mortal(requests, Object.keys(requests)),
      userId: BOT,
      deviceId: this.matrix.device,
      checksDevices: this.options.checksDevices ?? true,
      isSyncing: () => true,
      start: (intake) => {
        life.intake = intake;
        return this.sync();
      },
      stop: async () => {},
    };
    const egress: any = mortal(this.egress, ['publicKey', 'call', 'exchange', 'fetch', 'reseal', 'compare', 'ping']);
    this.#life = life;
    this.bot = new Bot({ config, store, log: this.#log, catalog, egress, transport, ahead: this.options.agent });
    await this.bot.start();
  }

  async restart(options?: WorldOptions) {
    await this.relaunch(options);
    await this.settle();
  }

  /** Hands the bot what it has not seen yet, each event exactly once. */
  sync(): Promise<void> {
    this.#syncing = this.#syncing.then(async () => {
      while (this.#life.alive && this.#life.intake && this.matrix.unsynced.length > 0) {
        const incoming = this.matrix.unsynced.shift();
        const { intake } = this.#life;
        await this.store.write((tx) => intake.accept(tx, incoming));
      }
    });
    return this.#syncing;
  }

  /** Waits until the bot has nothing left to do at this time. */
  async settle() {
    for (let quiet = 0; quiet < 2; ) {
      await this.sync();
      await (this.#postgres && this.bot.busy ? sleep(2) : new Promise(setImmediate));
      const ticketed = this.#postgres?.consuming && !this.bot.busy && (await this.#hasReadyJob());
      const fired = this.clock.step(this.clock.now());
      quiet = fired || ticketed || (this.#life.alive && (this.bot.busy || this.matrix.unsynced.length > 0)) ? 0 : quiet + 1;
    }
  }

  async #hasReadyJob() {
    return (await readyJobs(this.store.db, this.clock.now()).limit(1).execute()).length > 0;
  }

  /** For when something is held up on purpose, so that the bot would never settle. */
  async until(condition: () => unknown) {
    while (!(await condition())) await new Promise(setImmediate);
  }

  /** Time passes, and the bot does everything at its time. */
  async passes(milliseconds: number) {
    const end = this.clock.now() + milliseconds;
    await this.settle();
    // Nothing in a conversation lasts an hour, so a longer time is skipped after that.
    const close = Math.min(end, this.clock.now() + 60 * MINUTE);
    while (this.clock.step(close)) await this.settle();
    this.clock.jump(end - this.clock.now());
    await this.settle();
  }

  async stop() {
    await this.#bury();
    this.#stopped = true;
    await Promise.all([this.service.stop(), this.egress.close(), this.#postgres && this.store.close()]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  #config() {
    const file = join(this.folder, 'connect-bot.yaml');
    const config = {
      matrix: { homeserver: 'http://127.0.0.1:1', user: BOT, password: 'unused' },
      owners: [this.ada.id, this.bob.id],
      team: [this.tim.id],
      collaborators: [this.col.id],
      public_url: 'https://connect.test',
      egress: { allow_private: [this.service.host] },
      ...this.options.config,
    };
    writeFileSync(file, stringify(config));
    return loadConfig(file, {});
  }

  #catalog() {
    const { host } = this.service;
    const specs = {
      ...Object.fromEntries(Object.entries(APPS).map(([name, things]) => [name, specOf(host, name, things)])),
      ...this.options.specs?.(host),
    };
    return new Catalog(Object.entries(specs).map(([name, spec]) => ({ name, spec: readSpecAt(host, spec) })));
  }
}

/** Gives each test of the file a world of its own, and fails one in which the bot logged an error that the test did not take. */
export function eachInAWorld(options: WorldOptions, use: (world: World) => void) {
  let world: World;
  beforeEach(async () => {
    world = await World.start(options);
    use(world);
  });
  afterEach(async () => {
    await world.stop();
    expect(world.errors).toEqual([]);
  });
}
