import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { pino } from 'pino';
import { startEgressProcess } from '../../../app/egress/process.ts';
import { MINUTE, SECOND } from '../../../core/clock.ts';
import { EgressClient } from '../../../egress/client.ts';
import { isRunning } from '../../support/bot-process.ts';
import { afterTest, callWith, credentialFor, folder, handClock, refusal, refused, service, textOf, until } from './rig.ts';

const built = mkdtempSync(join(tmpdir(), 'egress-program-'));
afterAll(() => rmSync(built, { recursive: true }));
const program = join(built, 'program.mjs');
await build({
  entryPoints: ['test/unit/egress/program.ts'],
  outfile: program,
  bundle: true,
  platform: 'node',
  format: 'esm',
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
});

async function setUp() {
  const api = await service((response, { url }) => url === '/hang' || response.end('ok'));
  const dir = folder();
  const socket = join(dir, 'egress.sock');
  const client = new EgressClient({ socket });
  afterTest(() => client.close());
  const clock = handClock();
  async function start(command = [process.execPath, program, 'egress', dir, api.host], env = {}) {
    const running = await startEgressProcess({ command, env, client, clock, log: pino({ enabled: false }) });
    afterTest(running.stop);
    return running;
  }
  function run(role: string) {
    const child = spawn(process.execPath, [program, role, dir, api.host], { stdio: 'ignore' });
    afterTest(() => child.kill('SIGKILL'));
    return child;
  }
  const pids = () => readFileSync(join(dir, 'pids'), 'utf8').trim().split('\n').map(Number);
  const answers = () =>
    client.ping().then(
      () => true,
      () => false,
    );
  return { api, dir, socket, client, clock, start, run, pids, answers };
}

test('killed mid-call it gives no_answer, then unreachable, then comes back past its stale socket with the same keys', async () => {
  const { api, socket, client, clock, start, pids, answers } = await setUp();
  await start();
  const credential = await credentialFor(client, { hosts: [api.host] });
  const outcome = refusal(callWith(client, credential, `${api.url}/hang`, { method: 'POST' }));
  await until(() => api.seen.length);
  process.kill(pids()[0], 'SIGKILL');
  expect((await outcome).code).toBe('no_answer');

  await until(() => clock.waits().length);
  expect((await refusal(callWith(client, credential, api.url, { method: 'POST' }))).code).toBe('unreachable');
  expect(existsSync(socket)).toBe(true);
  clock.advance(SECOND);
  await until(answers);
  expect(textOf(await callWith(client, credential, api.url))).toBe('ok');
  expect(api.seen.map(({ url }) => url)).toEqual(['/hang', '/']);
});

test('the wait grows while it keeps dying, starts afresh after a steady run, and ends with a stop', async () => {
  const { clock, start, pids, answers } = await setUp();
  const running = await start();
  async function kill() {
    await until(answers);
    process.kill(pids().at(-1)!, 'SIGKILL');
    await until(() => clock.waits().length);
    return clock.waits()[0];
  }
  expect(await kill()).toBe(SECOND);
  clock.advance(SECOND);
  expect(await kill()).toBe(2 * SECOND);
  clock.advance(2 * SECOND);
  clock.advance(MINUTE);
  expect(await kill()).toBe(SECOND);
  await running.stop();
  expect(clock.waits()).toEqual([]);
});

test('a restart that the system refuses at once is tried again', async () => {
  const { clock, start, pids, answers } = await setUp();
  // Node.js throws for an environment that is too large, as it does when memory is short.
  const env = { PADDING: '' };
  await start(undefined, env);
  env.PADDING = 'x'.repeat(2 ** 22);
  process.kill(pids()[0], 'SIGKILL');
  await until(() => clock.waits().length);
  clock.advance(SECOND);
  await until(() => clock.waits().length);
  env.PADDING = '';
  clock.advance(2 * SECOND);
  await until(answers);
  expect(pids()).toHaveLength(2);
});

test('a restart with no file descriptor left is tried again', async () => {
  const { api, dir, pids, answers } = await setUp();
  const command = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, program, 'starved', dir, api.host];
  const parent = spawn('sh', command, { stdio: ['ignore', 'pipe', 'inherit'] });
  afterTest(() => parent.kill('SIGKILL'));
  const lines = createInterface(parent.stdout)[Symbol.asyncIterator]();
  expect((await lines.next()).value).toBe('started');
  process.kill(pids()[0], 'SIGKILL');
  expect((await lines.next()).value).toBe('SIGKILL');
  expect((await lines.next()).value).toContain('EMFILE');
  await until(answers);
  expect(pids()).toHaveLength(2);
});

test('a stop ends the child, which takes its socket away and is not started again', async () => {
  const { socket, clock, start, pids } = await setUp();
  await (await start()).stop();
  expect(() => process.kill(pids()[0], 0)).toThrow('ESRCH');
  expect([existsSync(socket), clock.waits()]).toEqual([false, []]);
});

test('a child that ignores the stop is killed', async () => {
  const { clock, start, pids } = await setUp();
  const running = await start();
  process.kill(pids()[0], 'SIGSTOP');
  const stopping = running.stop();
  clock.advance(10 * SECOND);
  await stopping;
  expect(() => process.kill(pids()[0], 0)).toThrow('ESRCH');
});

test("a child that cannot start fails the start in its own words, and a missing program in the system's", async () => {
  const { dir, start } = await setUp();
  writeFileSync(join(dir, 'egress.key'), 'damaged');
  expect(await refusal(start())).toEqual(
    refused('unavailable', `(exit code 1). Line 1 of ${dir}/egress.key is not a master key`),
  );
  expect(await refusal(start([join(dir, 'missing')]))).toEqual(refused('unavailable', 'ENOENT'));
});

test('a child that is killed while it starts is replaced, though not for ever', async () => {
  const { api, dir, start, answers } = await setUp();
  const killedAtFirst = (times: number) => {
    const script = `echo >>"$0"; [ $(wc -l <"$0") -le ${times} ] && kill -9 $$; exec "$@"`;
    return ['/bin/sh', '-c', script, join(dir, `tries-${times}`), process.execPath, program, 'egress', dir, api.host];
  };
  expect(await refusal(start(killedAtFirst(5)))).toEqual(refused('unavailable', 'did not start (SIGKILL)'));
  await start(killedAtFirst(4));
  expect(await answers()).toBe(true);
});

test('a process whose log has lost its reader still exits', async () => {
  const child = spawn(process.execPath, [program, 'log']);
  afterTest(() => child.kill('SIGKILL'));
  await once(child.stdout.destroy(), 'close');
  child.stdin.end();
  await until(() => child.exitCode !== null);
  expect(child.exitCode).toBe(0);
});

test('when its parent is killed with SIGKILL the egress ends, even if an ordinary exit would hang', async () => {
  const { run, answers, pids } = await setUp();
  const parent = run('stuck');
  await until(answers);
  parent.kill('SIGKILL');
  await until(() => !isRunning(pids()[0]));
  expect(await answers()).toBe(false);
});

test('run alone, it does not mind that its input is closed', async () => {
  const { client, run, answers } = await setUp();
  const alone = run('egress');
  await until(answers);
  await client.publicKey('a');
  expect(alone.exitCode).toBeNull();
});
