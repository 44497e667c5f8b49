import { type Clock, SECOND } from '../core/clock.ts';
import type { Log } from '../core/log.ts';
import type { Store } from './store.ts';

/**
 * Runs `step` whenever it is woken, never twice at once, and again when the time that `step` returned has come.
 * It drives everything that works through a table, so nothing polls.
 */
export class Pump {
  readonly #step: () => Promise<number | undefined>;
  readonly #clock: Clock;
  readonly #log: Log;
  #running: Promise<void> | undefined;
  #woken = false;
  #stopped = false;
  #cancelTimer: (() => void) | undefined;
  #stopListening: (() => void)[] = [];

  constructor(step: () => Promise<number | undefined>, clock: Clock, log: Log) {
    this.#step = step;
    this.#clock = clock;
    this.#log = log;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  readonly wake = (): void => {
    this.#woken = true;
    if (!this.#stopped) this.#running ??= this.#run();
  };

  /** Wakes now, and whenever one of the topics is notified. */
  follow(store: Store, ...topics: string[]): void {
    this.#stopListening = topics.map((topic) => store.listen(topic, this.wake));
    this.wake();
  }

  async stop(): Promise<void> {
    for (const stop of this.#stopListening) stop();
    this.#stopped = true;
    await this.#running;
    this.#cancelTimer?.();
  }

  async #run(): Promise<void> {
    while (this.#woken && !this.#stopped) {
      this.#woken = false;
      const next = await this.#step().catch((error: unknown) => {
        this.#log.error({ err: error }, 'background work failed; trying again');
        return this.#clock.now() + SECOND;
      });
      this.#cancelTimer?.();
      this.#cancelTimer = next === undefined ? undefined : this.#clock.after(Math.max(next - this.#clock.now(), 0), this.wake);
    }
    this.#running = undefined;
  }
}
