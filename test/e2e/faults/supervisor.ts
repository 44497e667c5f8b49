import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../../core/paths.ts';

/** Runs the built `connect-bot start`, and again whenever it ends, as systemd or Docker would. */
export class Supervisor {
  /** All that every run has printed. */
  log = '';
  /** All that each run printed which ended by itself. */
  readonly exits: string[] = [];
  /** When the bot or its egress died. */
  readonly deaths: number[] = [];
  /** Called with the id of each new process. */
  onStart: (pid: number) => void = () => {};
  /** Called between two runs. */
  onEnd: () => void = () => {};
  readonly #command: string[];
  #child: ChildProcess | undefined;
  #running: Promise<void> | undefined;
  #stopped = false;

  constructor(configFile: string) {
    this.#command = [packagePath('dist/app/cli.js'), 'start', '--config', configFile];
  }

  get pid() {
    return this.#child?.pid;
  }

  start() {
    this.#stopped = false;
    this.#running = this.#supervise();
  }

  /** These two say whether there was a process to kill. */
  killBot() {
    return this.#child !== undefined && !this.#child.killed && this.#child.kill('SIGKILL');
  }

  killEgress() {
    if (!this.#child || this.#child.killed) return false;
    const pid = Number(spawnSync('pgrep', ['-P', String(this.pid), '-f', 'cli.js egress'], { encoding: 'utf8' }).stdout);
    try {
      return pid > 0 && process.kill(pid, 'SIGKILL') && this.deaths.push(Date.now()) > 0;
    } catch {
      return false;
    }
  }

  /** So that the work sees the bot's files as a snapshot of the disk would. */
  whileFrozen(work: () => void) {
    const pid = String(this.pid);
    process.kill(this.pid!, 'SIGSTOP');
    while (/^[RSD]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout));
    try {
      work();
    } finally {
      process.kill(this.pid!, 'SIGCONT');
    }
  }

  async stop() {
    this.#stopped = true;
    this.killBot();
    await this.#running;
  }

  async #supervise() {
    while (!this.#stopped) {
      const from = this.log.length;
      const child = spawn(process.execPath, this.#command, { stdio: ['ignore', 'pipe', 'pipe'] });
      this.#child = child;
      this.onStart(child.pid!);
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (this.log += text));
      child.once('exit', () => (this.#child = undefined));
      await once(child, 'close');
      this.deaths.push(Date.now());
      this.onEnd();
      if (child.killed) continue;
      this.exits.push(this.log.slice(from));
      await sleep(250);
    }
  }
}
