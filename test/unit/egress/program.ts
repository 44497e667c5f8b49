// What the process tests run: `egress DIR HOST` is an egress, and `parent DIR HOST` supervises one.
// `starved DIR HOST` is a parent that has no file descriptor left from the first death of its egress to the next.
// `stuck DIR HOST` is a parent whose egress cannot finish an ordinary exit. `log` logs, and exits, once its input ends.
import { appendFileSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { exitWithParent, startEgressProcess } from '../../../app/egress/process.ts';
import { logger } from '../../../app/process/logger.ts';
import { systemClock as clock } from '../../../core/clock.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';
import { EgressClient } from '../../../egress/client.ts';
import { startEgress } from '../../../egress/server.ts';

const [node, program, role, dir = '', host] = process.argv;
const socket = join(dir, 'egress.sock');
const log = { debug() {}, info() {}, warn() {}, error() {} };

const held: number[] = [];
function starve({ ending }: any) {
  console.log(ending);
  if (held.length > 0) return held.splice(0).forEach(closeSync);
  try {
    for (;;) held.push(openSync('/dev/null', 'r'));
  } catch {}
}

if (role === 'log') {
  const real = logger('test', 'info');
  process.stdin.resume().on('end', () => {
    for (const line of ['one', 'two']) real.info(line);
    process.exit(0);
  });
} else if (role !== 'egress') {
  await startEgressProcess({
    command: [node, program, 'egress', dir, host],
    env: role === 'stuck' ? { STUCK: '1' } : {},
    client: new EgressClient({ socket }),
    clock,
    log: role === 'starved' ? { ...log, error: starve } : log,
  });
  console.log('started');
} else {
  exitWithParent();
  // As a log does that flushes into the pipe of a parent that has gone.
  if (process.env.STUCK) process.on('exit', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000));
  appendFileSync(join(dir, 'pids'), `${process.pid}\n`);
  const settings = { listen: { socket }, keyFile: join(dir, 'egress.key'), allowPrivate: [host], oauthClients: {}, limits };
  const running = await startEgress(settings, { clock, log }).catch((error) => {
    console.error(error.message);
    process.exit(1);
  });
  process.once('SIGTERM', running.stop);
}
