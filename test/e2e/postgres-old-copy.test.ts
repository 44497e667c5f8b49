import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster } from '../../dev/servers/cluster.ts';
import { findPostgres, startPostgres } from '../../dev/servers/postgres.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { until } from '../support/bot-process.ts';
import { ASSISTANT, asks, hears, opensDm } from '../support/chat.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';

const running = new Running();
afterEach(() => running.stop());

/** A bot that has only its device running, so that an owner's write waits in the queue. */
async function withQueuedWrite() {
  const [synapse, postgres] = await running.all([startSynapse(), startPostgres()]);
  const [login, database] = await Promise.all([synapse.register('assistant'), postgres.create()]);
  const ada = await running.add(MatrixUser.login(synapse.url, await synapse.register('owner-ada')));
  const written: string[] = [];
  const onWrite = async (note: string) => void written.push(note);
  const cluster = await running.add(startCluster({ homeserver: synapse.url, login, database, onWrite }));
  const [device] = await Promise.all([cluster.start('matrix'), cluster.connect(ada.id)]);
  const dm = await opensDm(ada);
  const request = await ada.says(dm, 'jot down once');
  await until('the task', () => cluster.store.db.selectFrom('tasks').select('id').executeTakeFirst());

  async function startsWorkerThatWrites() {
    const worker = await cluster.start('worker');
    await hears(ada, request, 'Jotted once');
    return worker;
  }
  async function goesOnWithNoRepeat() {
    expect(await asks(ada, dm, 'jot down anew')).toContain('Jotted anew');
    expect(written).toEqual(['once', 'anew']);
    const notes = ada.messages(dm, ASSISTANT).filter(({ content }) => content.body.includes('from an old copy'));
    expect(notes.map(({ content }) => content.body)).toEqual([expect.stringContaining('jot down once')]);
  }
  return { postgres, database, cluster, device, startsWorkerThatWrites, goesOnWithNoRepeat };
}

test('a worker that starts first on a pg_dump waits for the device, and the write that was queued is not made again', async () => {
  const { postgres, database, cluster, device, startsWorkerThatWrites, goesOnWithNoRepeat } = await withQueuedWrite();
  const [programs, copy] = await Promise.all([findPostgres(), postgres.create()]);
  execFileSync(join(programs, 'psql'), ['-q', copy], { input: execFileSync(join(programs, 'pg_dump'), [database]) });
  const worker = await startsWorkerThatWrites();
  await Promise.all([device.stop('SIGKILL'), worker.stop('SIGKILL')]);

  writeFileSync(cluster.configFile, readFileSync(cluster.configFile, 'utf8').replace(database, copy));
  const waiting = cluster.start('worker');
  const probes = "select 1 from pg_stat_activity where datname = $1 and query like '%advisory_xact_lock_shared%'";
  await until('the worker to wait', async () => (await postgres.query(probes, [new URL(copy).pathname.slice(1)])).rowCount);
  await Promise.all([cluster.start('matrix'), waiting]);
  await goesOnWithNoRepeat();
}, 300_000);

test('every process stops when a replica that is behind is promoted, and the write that it has as queued is not made again', async () => {
  const { postgres, cluster, device, startsWorkerThatWrites, goesOnWithNoRepeat } = await withQueuedWrite();
  const promote = await postgres.replicate();
  const members = [device, ...(await Promise.all([startsWorkerThatWrites(), cluster.start('web')]))];

  await promote();
  for (const member of members) {
    expect(await member.exited).toBe(1);
    expect(member.log()).toContain('replaced by a promoted replica');
  }
  await Promise.all([cluster.start('worker'), cluster.start('matrix')]);
  await goesOnWithNoRepeat();
}, 300_000);
