import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { packagePath } from '../../../core/paths.ts';
import { type Daemon, startDaemon } from '../../../dev/servers/daemon.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { SERVICE_NAME } from './service.ts';

export interface Surroundings {
  /** The built checkout whose `connect-bot` runs. */
  checkout: string;
  homeserver: string;
  servicePort: string;
  clockShift: number;
  /** PostgreSQL's URL. */
  database?: string;
}

/** An operator's folder and the bot in it. What differs from run to run reaches its configuration through the environment. */
export class Installation {
  readonly folder = mkdtempSync(join(tmpdir(), 'release-'));
  readonly url: string;
  readonly database: string | undefined;
  readonly #cli: string;
  readonly #env: NodeJS.ProcessEnv;
  #bot: Daemon | undefined;

  private constructor(port: number, { checkout, homeserver, servicePort, clockShift, database }: Surroundings) {
    this.url = `http://127.0.0.1:${port}`;
    this.database = database;
    this.#cli = join(checkout, 'dist/app/cli.js');
    this.#env = {
      PATH: process.env.PATH,
      NODE_OPTIONS: `--import=${pathToFileURL(packagePath('test/unit/release/preload.mjs'))}`,
      CLOCK_SHIFT: String(clockShift),
      SERVICE_NAME,
      SERVICE_PORT: servicePort,
      HOMESERVER: homeserver,
      LISTEN: `127.0.0.1:${port}`,
      DATABASE_URL: database,
    };
  }

  static async make(surroundings: Surroundings) {
    return new Installation(await freePort(), surroundings);
  }

  async start() {
    const [command, readyUrl] = [[process.execPath, this.#cli, 'start'], `${this.url}/readyz`];
    this.#bot = await startDaemon({ name: 'The bot', command, readyUrl, cwd: this.folder, env: this.#env });
  }

  /** What the command printed. Throws if it failed. */
  async run(...words: string[]) {
    const options = { cwd: this.folder, env: this.#env };
    return JSON.parse((await promisify(execFile)(process.execPath, [this.#cli, ...words], options)).stdout);
  }

  log() {
    return this.#bot?.log() ?? '';
  }

  async stopBot() {
    await this.#bot?.stop();
  }

  async stop() {
    await this.stopBot();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
