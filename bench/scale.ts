// What one installation on PostgreSQL spends on a request and on an owner, for docs/scaling.md. Run dist/bench/scale.js, on Linux.
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { sql } from 'kysely';
import { type Cluster, type Member, startCluster } from '../dev/servers/cluster.ts';
import { startPostgres } from '../dev/servers/postgres.ts';
import { startSynapse } from '../dev/servers/synapse.ts';
import type { Row } from '../store/tables.ts';
import { Owner } from './chat/owner.ts';
import { tidily } from './load.ts';

const [OWNERS, WARM_UP, EACH] = [8, 5, 20];
/** How many owners' keys the second device starts with. */
const CROWD = 2000;
const TICK_MS = 10;

const proc = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const childrenOf = (pid: number): number[] => proc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
const childRunning = (name: string): number[] => childrenOf(process.pid).filter((pid) => proc(pid, 'cmdline').includes(name));
const residentOf = ({ pid }: Member): number => 1024 * Number(/VmRSS:\s+(\d+)/.exec(proc(pid, 'status'))?.[1]);

/** Milliseconds of processor time, with the children's. See proc_pid_stat(5), fields 14 to 17. */
function cpuOf(pids: readonly number[]): number {
  const ticksOf = (pid: number): string[] => proc(pid, 'stat').replace(/.*\) /, '').split(' ').slice(11, 15);
  const own = pids.flatMap(ticksOf).reduce((sum, ticks) => sum + TICK_MS * Number(ticks), 0);
  return pids.length === 0 ? 0 : own + cpuOf(pids.flatMap(childrenOf));
}

function print(what: string, value: number, unit: string): void {
  console.log(`${what.padEnd(56)}${value.toLocaleString('en', { maximumSignificantDigits: 2 }).padStart(8)} ${unit}`);
}

/** The rows that a request leaves until retention takes them, without indexes. */
async function historyBytes({ store }: Cluster): Promise<number> {
  let bytes = 0;
  for (const table of ['tasks', 'endings', 'outbox', 'events', 'matrix_seen']) {
    const size = sql<{ size: number }>`select coalesce(sum(pg_column_size(each)), 0) as size from ${sql.table(table)} each`;
    bytes += (await size.execute(store.db)).rows[0]?.size ?? 0;
  }
  return bytes;
}

async function measureRequests(cluster: Cluster, parts: Record<string, number[]>, send: () => Promise<unknown>): Promise<void> {
  const [before, bytes, began] = [Object.values(parts).map(cpuOf), await historyBytes(cluster), performance.now()];
  await send();
  const requests = OWNERS * EACH;
  print('requests a second, everything on this machine', (1000 * requests) / (performance.now() - began), '');
  for (const [at, [name, pids]] of Object.entries(parts).entries())
    print(`processor time a request: ${name}`, (cpuOf(pids) - (before[at] ?? 0)) / requests, 'ms');
  print('rows kept a request', ((await historyBytes(cluster)) - bytes) / requests / 1000, 'KB');
}

/** Kills the device, and times a new one from its launch until it has caught up. */
async function replace(cluster: Cluster, device: Member): Promise<{ next: Member; took: number; resident: number }> {
  await device.stop('SIGKILL');
  const began = performance.now();
  const next = await cluster.start('matrix');
  return { next, took: performance.now() - began, resident: residentOf(next) };
}

/** `keys` are those that the real owners caused. They are copied under other names, for a crowd that never speaks. */
async function measureKeys(cluster: Cluster, device: Member, keys: Row<'matrix_keys'>[]): Promise<void> {
  print('stored keys an owner', keys.reduce((sum, { value }) => sum + value.length, 0) / OWNERS / 1000, 'KB');
  const few = await replace(cluster, device);
  await cluster.store.write(async ({ db }) => {
    for (let copy = 1; copy < CROWD / OWNERS; copy++) {
      const rows = keys.map((row) => ({ ...row, key: JSON.stringify(`${JSON.parse(row.key)} ${copy}`) }));
      await db.insertInto('matrix_keys').values(rows).execute();
    }
  });
  const many = await replace(cluster, few.next);
  for (const [owners, { took, resident }] of [[OWNERS, few] as const, [CROWD, many] as const]) {
    print(`the device's start, with keys for ${owners} owners`, took / 1000, 's');
    print(`the device's memory, with keys for ${owners} owners`, resident / 1e6, 'MB');
  }
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
await tidily(async (defer) => {
  const synapse = await startSynapse();
  defer(synapse.stop);
  const postgres = await startPostgres({ durable: true });
  defer(postgres.stop);
  const [login, database] = await Promise.all([synapse.register('assistant'), postgres.create()]);
  const cluster = await startCluster({ homeserver: synapse.url, login, database, onWrite: async () => {} });
  defer(cluster.stop);
  const [device, worker] = await Promise.all([cluster.start('matrix'), cluster.start('worker')]);
  const storedKeys = (): Promise<Row<'matrix_keys'>[]> => cluster.store.db.selectFrom('matrix_keys').selectAll().execute();
  const nameOf = ({ database, store, key }: Row<'matrix_keys'>): string => `${database} ${store} ${key}`;
  const ownKeys = new Set((await storedKeys()).map(nameOf));

  const owners = await Promise.all(
    Array.from({ length: OWNERS }, async (_, at) => {
      const account = await synapse.register(`owner${at}`);
      const owner = await Owner.login(synapse.url, account);
      defer(() => owner.stop());
      await cluster.connect(account.userId);
      return { owner, room: await owner.opensDm(login.userId) };
    }),
  );
  const send = (count: number): Promise<unknown> =>
    Promise.all(
      owners.map(async ({ owner, room }) => {
        for (let at = 0; at < count; at++) await owner.asks(room, `jot down item${at}`, `Jotted item${at}`);
      }),
    );
  await send(WARM_UP);
  const parts = {
    matrix: [device.pid],
    worker: [worker.pid],
    egress: [cluster.egress.pid],
    PostgreSQL: childRunning('postgres'),
    'Synapse, the owners’ clients included': childRunning('synapse'),
  };
  await measureRequests(cluster, parts, () => send(EACH));
  await measureKeys(
    cluster,
    device,
    (await storedKeys()).filter((row) => !ownKeys.has(nameOf(row))),
  );
});
// matrix-js-sdk leaves timers behind.
process.exit(0);
