import { type SpawnOptions, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastLines } from './machine.ts';

const START_MS = 120_000;
const STOP_MS = 15_000;

export interface Daemon {
  pid: number;
  /** Resolves with the exit code, or the name of the signal that ended it. */
  exited: Promise<number | string>;
  /** All that it has printed, on both streams. */
  log(): string;
  /** Signals it and waits for its end; one that lingers is killed. */
  stop(signal?: NodeJS.Signals): Promise<number | string>;
}

export interface DaemonOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  name: string;
  command: string[];
  /** Answers 2xx once the program is up. For a program without one, a call that fails until then. */
  readyUrl: string | (() => Promise<void>);
}

/** Starts a server and waits until it is up. It stays in our process group, so that Ctrl-C and a closed terminal reach it too. */
export async function startDaemon({ name, command, readyUrl, ...options }: DaemonOptions): Promise<Daemon> {
  const [program = '', ...args] = command;
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (chunk) => (output += chunk));

  let ending: number | string | undefined;
  const exited = new Promise<number | string>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('exit', (code, signal) => resolve(code ?? String(signal)));
  }).then((how) => (ending = how));

  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  void exited.then(() => process.off('exit', kill));

  async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | string> {
    child.kill(signal);
    const timer = setTimeout(kill, STOP_MS);
    return exited.finally(() => clearTimeout(timer));
  }

  const deadline = Date.now() + START_MS;
  while (!(await answers(readyUrl))) {
    await sleep(100);
    if (ending === undefined && Date.now() < deadline) continue;
    const why = ending === undefined ? `was not ready after ${START_MS / 1000} s` : `ended (${ending}) before it was ready`;
    await stop('SIGKILL');
    throw new Error(`${name} ${why}:\n${lastLines(output)}`);
  }
  return { pid: child.pid as number, exited, log: () => output, stop };
}

async function answers(url: DaemonOptions['readyUrl']): Promise<boolean> {
  try {
    if (typeof url !== 'string') return await url().then(() => true);
    const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

export interface Stoppable {
  stop(): Promise<void>;
}
