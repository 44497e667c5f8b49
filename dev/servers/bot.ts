import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { type Daemon, startDaemon } from './daemon.ts';
import type { Gitea } from './gitea.ts';
import type { Google } from './google/google.ts';
import { freePort } from './machine.ts';
import type { Login } from './synapse.ts';

interface BotOptions {
  homeserver: string;
  login: Login;
  owners: string[];
  /** From `reserveBotUrl`, for when something else had to know it first. */
  publicUrl?: string;
  gitea?: Gitea;
  google?: Google;
  /** Sections of the configuration. Each replaces ours of the same name. */
  config?: Record<string, unknown>;
  /** Flags for Node.js itself. */
  nodeFlags?: string[];
}

export interface Bot {
  /** Its `public_url`. */
  url: string;
  configFile: string;
  dataDir: string;
  /** Of the run that started last. */
  pid(): number;
  /** Of the run that started last. */
  exited(): Promise<number | string>;
  /** All that it has printed, over every run. */
  log(): string;
  /** Ends the process, keeping its data, and resolves with the exit code or the signal. */
  kill(signal?: NodeJS.Signals): Promise<number | string>;
  /** Starts it again on the same data and port, after a SIGTERM if it is running. */
  restart(): Promise<void>;
  /** SIGTERM, and then its data goes. */
  stop(): Promise<void>;
}

/** The services are on 127.0.0.1, so `localhost` keeps the bot a site of its own, with its own cookies. */
export async function reserveBotUrl(): Promise<string> {
  return `http://localhost:${await freePort()}`;
}

/** The built `connect-bot start` as a process, with a configuration and data of its own. Resolves once `/readyz` does. */
export async function startBot(options: BotOptions): Promise<Bot> {
  const url = options.publicUrl ?? (await reserveBotUrl());
  const listen = `127.0.0.1:${new URL(url).port}`;
  const folder = await mkdtemp(join(tmpdir(), 'connect-bot-'));
  const [configFile, dataDir] = [join(folder, 'connect-bot.yaml'), join(folder, 'data')];
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  const node = [process.execPath, ...(options.nodeFlags ?? [])];
  const command = [...node, packagePath('dist/app/cli.js'), 'start', '--config', configFile];
  const run = (): Promise<Daemon> => startDaemon({ name: 'The bot', command, readyUrl: `http://${listen}/readyz` });

  let daemon: Daemon;
  let earlierLog = '';
  try {
    await writeFile(configFile, stringify({ public_url: url, listen, data_dir: dataDir, ...configOf(options) }));
    daemon = await run();
  } catch (error) {
    await remove();
    throw error;
  }
  return {
    url,
    configFile,
    dataDir,
    pid: () => daemon.pid,
    exited: () => daemon.exited,
    log: () => earlierLog + daemon.log(),
    kill: (signal = 'SIGKILL') => daemon.stop(signal),
    async restart(): Promise<void> {
      await daemon.stop();
      const next = await run();
      earlierLog += daemon.log();
      daemon = next;
    },
    stop: () => daemon.stop().then(remove),
  };
}

function configOf({ homeserver, login, owners, gitea, google, config }: BotOptions): object {
  return {
    matrix: { homeserver, user: login.userId, password: login.password },
    owners,
    // Nothing here reaches beyond this machine.
    catalog: { fetch_documents: false },
    apps: { gitea: gitea && { base_url: gitea.url }, google: google?.settings },
    egress: { allow_private: [gitea, google].flatMap((service) => (service ? new URL(service.url).host : [])) },
    ...config,
  };
}
