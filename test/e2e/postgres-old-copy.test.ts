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
afterAll(() => running.stop());

test('a worker that starts first on a pg_dump waits for the device, and the write that was queued is not made again', async () => {
  const [synapse, postgres] = await running.all([startSynapse(), startPostgres()]);
  const [login, database, copy] = await Promise.all([synapse.register('assistant'), postgres.create(), postgres.create()]);
  const ada = await running.add(MatrixUser.login(synapse.url, await synapse.register('owner-ada')));
  const written: string[] = [];
  const onWrite = async (name: string) => void written.push(name);
  const cluster = await running.add(startCluster({ homeserver: synapse.url, login, database, onWrite }));
  const [device] = await Promise.all([cluster.start('matrix'), cluster.connect(ada.id)]);
  const dm = await opensDm(ada);

  const request = await ada.says(dm, 'jot down once');
  await until('the task', () => cluster.store.db.selectFrom('tasks').select('id').executeTakeFirst());
  const programs = await findPostgres();
  execFileSync(join(programs, 'psql'), ['-q', copy], { input: execFileSync(join(programs, 'pg_dump'), [database]) });
  const worker = await cluster.start('worker');
  await hears(ada, request, 'Jotted once');
  await Promise.all([device.stop('SIGKILL'), worker.stop('SIGKILL')]);

  writeFileSync(cluster.configFile, readFileSync(cluster.configFile, 'utf8').replace(database, copy));
  const waiting = cluster.start('worker');
  const probes = "select 1 from pg_stat_activity where datname = $1 and query like '%advisory_xact_lock_shared%'";
  await until('the worker to wait', async () => (await postgres.query(probes, [new URL(copy).pathname.slice(1)])).rowCount);
  await Promise.all([cluster.start('matrix'), waiting]);
  expect(await asks(ada, dm, 'jot down anew')).toContain('Jotted anew');
  expect(written).toEqual(['once', 'anew']);
  const notes = ada.messages(dm, ASSISTANT).filter(({ content }) => content.body.includes('from an old copy'));
  expect(notes.map(({ content }) => content.body)).toEqual([expect.stringContaining('jot down once')]);
}, 300_000);
