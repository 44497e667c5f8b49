import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { backoff, type Clock, MINUTE, SECOND } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Egress } from '../../egress/protocol.ts';

interface EgressProcessOptions {
  /** The program and its arguments. */
  command: string[];
  /** The child's whole environment. */
  env: NodeJS.ProcessEnv;
  client: Pick<Egress, 'ping'>;
  clock: Clock;
  log: Log;
  /** What it prints is not passed on. */
  quiet?: boolean;
}

/** Tells the child that its standard input is a pipe which only its parent holds open. */
const SUPERVISED = 'CONNECT_BOT_EGRESS_SUPERVISED';

const PING_EVERY = 25;
const START_PATIENCE = MINUTE;
const STOP_PATIENCE = 10 * SECOND;
const LONGEST_BACKOFF = 30 * SECOND;
/** A child that lived this long starts the backoff afresh. */
const STEADY = MINUTE;
const START_TRIES = 5;
const LINES_HELD = 40;

/** Runs the egress as a child, and again whenever it dies. Resolves once it answers. */
export async function startEgressProcess(options: EgressProcessOptions): Promise<{ stop(): Promise<void> }> {
  const { clock, log } = options;
  let child = await firstChild(options);

  let stopped = false;
  let failures = 0;
  let cancelRestart = (): void => {};
  async function supervise(): Promise<void> {
    const born = clock.now();
    if (!options.quiet) child.speak();
    const ending = await child.ended;
    if (stopped) return;
    failures = clock.now() - born < STEADY ? failures + 1 : 1;
    const delay = backoff(failures, LONGEST_BACKOFF);
    log.error({ ending, restartInMs: delay }, 'the egress died');
    cancelRestart = clock.after(delay, () => {
      child = launch(options);
      void supervise();
    });
  }
  void supervise();

  return {
    async stop(): Promise<void> {
      stopped = true;
      cancelRestart();
      await child.end();
    },
  };
}

/** Whether this process is an egress that a bot has started. */
export function isSupervised(): boolean {
  return Boolean(process.env[SUPERVISED]);
}

/**
 * For the child's side: exits when the parent is gone. However the parent ends, the kernel closes its end of the pipe.
 * It does nothing in an egress that runs alone.
 */
export function exitWithParent(): void {
  if (!isSupervised()) return;
  // `process.exit` would first run whatever listens for it, and that may never return.
  process.stdin.on('close', () => process.kill(process.pid, 'SIGKILL')).resume();
  process.stdin.unref();
}

interface Child {
  /** Resolves with how it ended, once all its output is read. */
  ended: Promise<string>;
  /** What it has said so far. */
  words(): string;
  /** Passes its output on, which until now was held back in case it belongs in an error. */
  speak(): void;
  end(): Promise<void>;
}

function launch({ command: [program = '', ...args], env, clock }: EgressProcessOptions): Child {
  try {
    // In a process group of its own, so that Ctrl-C reaches only the parent, which finishes its calls before it stops the egress.
    const child = spawn(program, args, { env: { ...env, [SUPERVISED]: '1' }, detached: true });
    return child.pid ? watched(child, clock) : neverStarted(once(child, 'error').then(([error]) => error.message));
  } catch (error) {
    // Node.js emits some failures to start, such as EMFILE, and throws others, such as ENOMEM.
    return neverStarted(Promise.resolve((error as Error).message));
  }
}

function neverStarted(ended: Promise<string>): Child {
  return { ended, words: () => '', speak: () => {}, end: async () => {} };
}

function watched(child: ChildProcessWithoutNullStreams, clock: Clock): Child {
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
  });

  let held: { line: string; to: NodeJS.WriteStream }[] | undefined = [];
  for (const name of ['stdout', 'stderr'] as const) {
    createInterface({ input: child[name] }).on('line', (line) => {
      if (held) held = [...held, { line, to: process[name] }].slice(-LINES_HELD);
      else process[name].write(`${line}\n`);
    });
  }

  return {
    ended,
    words: () =>
      (held ?? [])
        .map(({ line }) => line)
        .join('\n')
        .trim(),
    speak(): void {
      for (const { line, to } of held ?? []) to.write(`${line}\n`);
      held = undefined;
    },
    async end(): Promise<void> {
      child.kill('SIGTERM');
      const cancel = clock.after(STOP_PATIENCE, () => child.kill('SIGKILL'));
      await ended;
      cancel();
    },
  };
}

/** A child that is killed has found nothing wrong, so another is tried. Any other ending fails the start. */
async function firstChild(options: EgressProcessOptions): Promise<Child> {
  for (let tries = 1; ; tries++) {
    const child = launch(options);
    const why = await whySilent(child, options);
    if (why === undefined) return child;
    await child.end();
    if (why !== 'SIGKILL' || tries === START_TRIES)
      throw new Refusal('unavailable', `The egress did not start (${why}). ${child.words()}`.trim());
  }
}

/** `undefined` once it answers. */
async function whySilent(child: Child, { client, clock }: EgressProcessOptions): Promise<string | undefined> {
  let ending: string | undefined;
  void child.ended.then((how) => {
    ending = how;
  });
  const deadline = clock.now() + START_PATIENCE;
  while (ending === undefined && clock.now() < deadline) {
    const answered = await client.ping().then(
      () => true,
      () => false,
    );
    if (answered && ending === undefined) return undefined;
    await pause(PING_EVERY);
  }
  return ending ?? `no answer in ${START_PATIENCE / SECOND} s`;
}
