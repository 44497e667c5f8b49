import { sql } from 'kysely';
import { examine } from '../../app/operator/examine.ts';
import { withdrawEnded } from '../../bot/agents/external/close.ts';
import { beginPairing, noteTimezone, pair } from '../../connections/sign-in/sessions.ts';
import { findWorkspace, lockOwner, openWorkspace } from '../../connections/workspaces.ts';
import { startPostgres } from '../../dev/servers/postgres.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import { Worker } from '../../store/jobs/worker.ts';
import { hasDeviceStarted, LeaderLock } from '../../store/postgres/leader-lock.ts';
import { Store } from '../../store/store.ts';
import { until } from '../support/bot-process.ts';
import { gate } from '../support/gate.ts';
import { Running } from '../support/running.ts';

// What only several stores on one PostgreSQL can show.

const log: any = { debug() {}, info() {}, warn() {}, error() {} };
const running = new Running();
let server, url: string, one: Store, two: Store;

beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());
beforeEach(async () => {
  url = await server.create();
  // Both find an empty database, and migrate it.
  [one, two] = await running.all([Store.open(url), Store.open(url)]);
});
afterEach(() => running.stop());

const post = (id) => (tx) => tx.db.insertInto('posts').values({ id, sender: '', at: 0 }).execute();
const posts = async () => (await one.db.selectFrom('posts').select('id').orderBy('id').execute()).map(({ id }) => id);
const cut = (which: string) =>
  server.query(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1 and ${which}`, [
    new URL(url).pathname.slice(1),
  ]);
const cutLockHolders = () => cut(`state = 'idle' and pid in (select pid from pg_locks where locktype = 'advisory')`);

const waiting = async () => (await server.query(`select 1 from pg_stat_activity where wait_event_type = 'Lock'`)).rowCount > 0;

/** The second transaction runs until it must wait for the first, which commits only then. */
async function overlap(first, second) {
  const [begun, held] = [gate(), gate()];
  const writing = one.write((tx) =>
    first(tx)
      .then(begun.open)
      .then(() => held.opened),
  );
  await Promise.race([begun.opened, writing]);
  await Promise.all([writing, two.write(second), until('the second to wait', waiting).finally(held.open)]);
}

async function startWorker(store, run, checkFitness?) {
  const worker = new Worker(store, { run, giveUp: async () => {} }, log, checkFitness);
  return running.add(worker.start().then(() => worker));
}

test('a database from a newer version is refused', async () => {
  await sql`insert into kysely_migration values ('9999-future', '2100-01-01')`.execute(one.db);
  await expect(Store.open(url)).rejects.toThrow('newer version');
});

test('a wrong password, a missing database and another encoding are each named, and the password is not', async () => {
  const refusal = (location: string) => Store.open(location).catch(({ message }) => message);
  const wrong = await refusal(url.replace(/:\w+@/, ':hunter2@'));
  expect([wrong, wrong.includes('hunter2')]).toEqual([expect.stringContaining('password authentication failed'), false]);
  expect(await refusal(`${url}_none`)).toContain('does not exist');
  await server.query(`create database latin encoding 'LATIN1' template template0`);
  expect(await refusal(url.replace(/\w+$/, 'latin'))).toContain('encoded in LATIN1');
});

test('a read-only database and a role that does not own it are each named with the cure', async () => {
  const empty = await server.create();
  const name = new URL(empty).pathname.slice(1);
  await server.query(`create role guest login password 'guest'`);
  const asGuest = (location: string) => Store.open(location.replace(/\/\/\w+:\w+@/, '//guest:guest@'));
  await expect(asGuest(empty)).rejects.toThrow(`ALTER DATABASE ${name} OWNER TO guest`);
  await expect(asGuest(url)).rejects.toThrow('connect as the role that made the tables');

  for (const each of [empty, url])
    await server.query(`alter database ${new URL(each).pathname.slice(1)} set default_transaction_read_only = on`);
  await expect(Store.open(empty)).rejects.toThrow('default_transaction_read_only');
  const store = await running.add(Store.open(url));
  const wanted = { matrix: false, sendMessages: false };
  await expect(examine(store, {} as any, wanted)).rejects.toMatchObject({
    name: 'Refusal',
    message: expect.stringContaining('read-only'),
  });
  await expect(store.postgres!.checkReady()).rejects.toThrow('read-only');
});

test('a connection that was read-only is given up, so that writes work once the database takes them', async () => {
  const alter = (state: string) =>
    server.query(`alter database ${new URL(url).pathname.slice(1)} set default_transaction_read_only = ${state}`);
  await alter('on');
  const store = await running.add(Store.open(url));
  await expect(store.write(post('refused'))).rejects.toThrow('read-only transaction');
  await alter('off');
  await until('a write', () => store.write(post('taken')).catch(() => false));
  await store.postgres!.checkReady();
});

test('the leader takes its lock again after a lost connection', async () => {
  const lost: Error[] = [];
  const leader = new LeaderLock(one, one.postgres!, (error) => lost.push(error));
  await running.add(Promise.resolve({ stop: () => leader.leave() }));
  await leader.take();
  await leader.announceStart();
  await cutLockHolders();
  await until('the lock', () => hasDeviceStarted(two));
  await leader.store.write(post('again'));
  expect(lost).toEqual([]);
});

test('a store that keeps to its history goes on after a lost connection, but not once its tables have been restored from a dump', async () => {
  const changes: Error[] = [];
  await one.postgres!.keepToThisHistory((error) => changes.push(error));
  await cut('true');
  await until('a write', () => one.write(post('again')).catch(() => false));
  expect(changes).toEqual([]);

  const restore = sql`create table copy as table matrix_state; drop table matrix_state; alter table copy rename to matrix_state`;
  await until('the restore', () => restore.execute(two.db).catch(() => false));
  await cut('true');
  await until('the change to be noticed', () => one.write(post('stale')).catch(() => changes.length > 0));
  await expect(one.write(post('stale'))).rejects.toThrow('restored dump');
});

test('every text column sorts by bytes, whatever the locale of the database', async () => {
  const { rows } = await sql`
    select distinct collation_name from information_schema.columns where table_schema = 'public' and data_type = 'text'
  `.execute(one.db);
  expect(rows).toEqual([{ collation_name: 'C' }]);
});

test('another process hears of what committed, once, and again after every connection was lost', async () => {
  const heard: string[] = [];
  for (const topic of ['failed', 'first', 'second']) two.listen(topic, () => heard.push(topic));
  await one.write(async (tx) => Promise.reject(tx.notify('failed'))).catch(() => {});
  await one.write(async (tx) => tx.notify('first'));
  await until('the notification', () => heard.length > 0);
  expect(heard).toEqual(['first']);

  await cut('true');
  await until('all listeners to be told to look again', () => heard.length === 4);
  await until('a write', () => one.write(async (tx) => !void tx.notify('second')).catch(() => false));
  await until('the next notification', () => heard.length === 5);
  expect(heard.at(-1)).toBe('second');
});

test('both sides of a deadlock commit', async () => {
  await one.write(async (tx) => [await post('a')(tx), await post('b')(tx)]);
  const gates = { a: gate(), b: gate() };
  let attempts = 0;
  const bump = ({ db }, id) => sql`update posts set at = at + 1 where id = ${id}`.execute(db);
  const crossing = (first, second) => async (tx) => {
    attempts++;
    await bump(tx, first);
    gates[first].open();
    await gates[second].opened;
    await bump(tx, second);
  };
  await Promise.all([one.write(crossing('a', 'b')), two.write(crossing('b', 'a'))]);
  expect(attempts).toBeGreaterThan(2);
  expect(await one.db.selectFrom('posts').select('at').execute()).toEqual([{ at: 2 }, { at: 2 }]);
});

test.each(['code', 'zone'])('a browser reports its time zone as its code is sent, the %s first', async (first) => {
  const { session } = await one.write((tx) => beginPairing(tx, 'a browser', null));
  const [code, zone] = [(tx) => pair(tx, '@ada:test', session.code!), (tx) => noteTimezone(tx, session, 'Europe/Berlin')];
  await (first === 'code' ? overlap(code, zone) : overlap(zone, code));
  expect((await findWorkspace(one.db, '@ada:test'))?.timezone).toBe('Europe/Berlin');
});

test('two first requests at once make one workspace', async () => {
  const ids = new Set();
  const open = async (tx) => ids.add((await openWorkspace(tx, '@ada:test')).id);
  await overlap(open, open);
  expect(ids.size).toBe(1);
});

test('handoffs are not withdrawn while another process is changing their owner’s requests', async () => {
  await one.write((tx) => openWorkspace(tx, '@ada:test'));
  let seen;
  await overlap(
    (tx) => lockOwner(tx, '@ada:test').then(() => post('answered')(tx)),
    (tx) => withdrawEnded(tx, {} as any, '@ada:test').then(async () => (seen = await posts())),
  );
  expect(seen).toEqual(['answered']);
});

test('two workers share the jobs, and a key still runs one at a time, in order', async () => {
  const [order, by, inHand, overlaps] = [{}, new Set(), new Set(), [] as string[]];
  for (const store of [one, two]) {
    await startWorker(store, async ({ task }, lease) => {
      const [key, number] = task.split(' ');
      if (inHand.has(key)) overlaps.push(task);
      inHand.add(key);
      by.add(store);
      order[key] = [...(order[key] ?? []), Number(number)];
      await lease.write(post(task));
      inHand.delete(key);
    });
  }
  const [keys, numbers] = [[...'abcdefghij'], [...Array(15).keys()]];
  const feed = async (key) => {
    for (const number of numbers) await one.write((tx) => addJob(tx, key, { kind: 'message', task: `${key} ${number}` }));
  };
  await Promise.all(keys.map(feed));
  await until('every job', async () => (await posts()).length === 150);
  expect([order, overlaps, by.size]).toEqual([Object.fromEntries(keys.map((key) => [key, numbers])), [], 2]);
});

test('an unfit worker takes no job while another is fit, and every job once none is', async () => {
  const by: string[] = [];
  const fit = await startWorker(one, async () => void by.push('fit'));
  await startWorker(
    two,
    async () => void by.push('unfit'),
    () => Promise.reject(new Error('no egress')),
  );
  for (const key of 'abcdefghij') await two.write((tx) => addJob(tx, key, { kind: 'sweep' }));
  await until('every job', () => by.length === 10);
  await fit.stop();
  await two.write((tx) => addJob(tx, 'k', { kind: 'sweep' }));
  await until('the last job', () => by.length === 11);
  expect(by).toEqual([...Array(10).fill('fit'), 'unfit']);
});

test('a worker that is cut off loses its job and its right to write, and then works again', async () => {
  const [held, outcomes] = [gate(), [] as string[]];
  let runs = 0;
  await startWorker(one, async (_, lease) => {
    const run = ++runs;
    if (run === 1) await held.opened;
    await lease.finish(post(`run ${run}`)).then(
      () => outcomes.push('written'),
      () => outcomes.push('fenced'),
    );
  });
  await two.write((tx) => addJob(tx, 'a', { kind: 'sweep' }));
  await until('the first run', () => runs === 1);
  await cutLockHolders();
  await until('the second run', () => outcomes.length === 1).finally(held.open);
  await until('the first to end', () => outcomes.length === 2);
  expect([outcomes, await posts()]).toEqual([['written', 'fenced'], ['run 2']]);
});

test('the next takes the leader’s lock only once the last has finished its transaction, and then the last cannot write', async () => {
  const lost: Error[] = [];
  // The first cannot connect again until the second has taken over.
  const [back, sessions] = [gate(), [() => one.postgres!.session()]];
  const cutOff: any = { session: () => sessions.pop()?.() ?? back.opened.then(() => one.postgres!.session()) };
  const first = new LeaderLock(one, cutOff, (error) => lost.push(error));
  const second = new LeaderLock(two, two.postgres!, (error) => lost.push(error));
  await running.add(Promise.resolve({ stop: () => Promise.all([first.leave(), second.leave()]) }));
  expect([await first.take(), await second.take()]).toEqual([true, false]);
  await expect(second.store.write(post('too early'))).rejects.toThrow('lock on the Matrix device');

  const [begun, held] = [gate(), gate()];
  const writing = first.store.write(async (tx) => {
    begun.open();
    await held.opened;
    await post('in flight')(tx);
  });
  await begun.opened;
  let seen: string[] | undefined;
  second.standBy(async () => {
    seen = await posts();
  });
  await cutLockHolders();
  await until('the successor to wait', waiting).finally(held.open);
  await Promise.all([writing, until('the successor', () => seen)]);
  await expect(first.store.write(post('too late'))).rejects.toThrow('lock on the Matrix device');
  await second.store.write(post('next'));
  back.open();
  await until('the first to learn of it', () => lost.length > 0);
  expect([seen, await posts(), lost.length]).toEqual([['in flight'], ['in flight', 'next'], 1]);
});
