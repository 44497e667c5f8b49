import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { chown, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { aptInstall, freePort, isRoot, isRootOnDebian, lastLines, Missing, onPath, type Say } from './machine.ts';

const DEBIAN = '/usr/lib/postgresql';
const DEBIAN_SETTINGS = '/etc/postgresql-common/createcluster.d';
const ADVICE = 'Install PostgreSQL 14 or later, and put the folder that holds initdb on PATH.';

export interface PostgresServer {
  /** Makes a database, empty or as a copy of the one at `template`, and returns its URL. */
  create(template?: string): Promise<string>;
  drop(url: string): Promise<void>;
  /** As the superuser, from outside the databases that `create` made. */
  query(text: string, values?: unknown[]): Promise<pg.QueryResult>;
  /** Shuts down as `pg_ctl stop -m fast` does, and starts again once `meanwhile` has resolved. */
  restart(meanwhile: () => Promise<unknown>): Promise<void>;
  /** Copies the data, as a replica that then falls behind. The result shuts the server down, and promotes the copy in its place. */
  replicate(): Promise<() => Promise<void>>;
  stop(): Promise<void>;
}

/** Debian's package makes a system server and starts it at every boot, unless a file in `settings` says not to. */
export async function withNoCluster(settings: string, install: () => Promise<void>): Promise<void> {
  const file = join(settings, 'matrix-connect-bot.conf');
  await mkdir(settings, { recursive: true });
  await writeFile(file, 'create_main_cluster = false\n');
  await install().finally(() => rm(file, { force: true }));
}

/** The folder of the server's programs. */
export async function findPostgres(say: Say = () => {}): Promise<string> {
  const find = (): string | undefined =>
    onPath('initdb') ??
    (existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, 'bin/initdb')).findLast(existsSync);
  if (!find() && isRootOnDebian()) await withNoCluster(DEBIAN_SETTINGS, () => aptInstall(ADVICE, 'postgresql', say));
  const initdb = find();
  if (!initdb) throw new Missing(`PostgreSQL is not installed. ${ADVICE}`);
  return dirname(realpathSync(initdb));
}

/** A real PostgreSQL on a free loopback port, never as root. Unless `durable`, it syncs nothing to disk. Its data goes when it stops. */
export async function startPostgres({ durable = false } = {}): Promise<PostgresServer> {
  const programs = await findPostgres();
  const folder = await mkdtemp(join(tmpdir(), 'postgres-'));
  const [data, passwordFile, password] = [join(folder, 'data'), join(folder, 'password'), randomBytes(12).toString('hex')];
  const nobody = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = isRoot ? { uid: nobody('-u'), gid: nobody('-g') } : undefined;
  await writeFile(passwordFile, password);
  if (user) for (const path of [folder, passwordFile]) await chown(path, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const layout = ['-D', data, '-U', 'bot', '-E', 'UTF8', '--locale=C', '--auth=password', `--pwfile=${passwordFile}`];
  await promisify(execFile)(join(programs, 'initdb'), [...layout, '--no-sync'], options);

  const port = await freePort();
  const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories=', 'max_connections=200'];
  // Without autovacuum, no query plan depends on how long a test has run.
  if (!durable) settings.push('fsync=off', 'full_page_writes=off', 'autovacuum=off');
  const flags = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])];
  let server: ChildProcess;
  let exited: Promise<unknown>;
  const quit = (): void => void server.kill('SIGQUIT');
  process.once('exit', quit);

  const urlOf = (name: string): string => `postgres://bot:${password}@127.0.0.1:${port}/${name}`;
  const nameOf = (url: string): string => new URL(url).pathname.slice(1);
  const admin = new pg.Pool({ connectionString: urlOf('postgres') }).on('error', () => {});
  const stop = async (): Promise<void> => {
    await admin.end();
    process.off('exit', quit);
    quit();
    await exited;
    await rm(folder, { recursive: true, force: true });
  };
  const launch = async (): Promise<void> => {
    server = spawn(join(programs, 'postgres'), flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let output = '';
    server.stderr?.on('data', (chunk) => (output += chunk));
    exited = once(server, 'exit');
    while (!(await admin.query('select 1').catch(() => false))) {
      await sleep(50);
      if (server.exitCode === null && server.signalCode === null) continue;
      await stop();
      throw new Error(`PostgreSQL ended before it was ready:\n${lastLines(output)}`);
    }
  };
  const restart: PostgresServer['restart'] = async (meanwhile) => {
    server.kill('SIGINT');
    await exited;
    await meanwhile().finally(launch);
  };
  await launch();
  return {
    async create(template): Promise<string> {
      const name = `bot_${randomBytes(6).toString('hex')}`;
      await admin.query(`create database ${name} template ${template ? nameOf(template) : 'template0'}`);
      return urlOf(name);
    },
    drop: async (url) => void (await admin.query(`drop database ${nameOf(url)} with (force)`)),
    query: (text, values) => admin.query(text, values),
    restart,
    async replicate(): Promise<() => Promise<void>> {
      const replica = join(folder, 'replica');
      const copying = ['--dbname', urlOf('postgres'), '--pgdata', replica, '--checkpoint=fast', '--no-sync'];
      await promisify(execFile)(join(programs, 'pg_basebackup'), copying, options);
      await writeFile(join(replica, 'standby.signal'), '');
      return async () => {
        await restart(() => rm(data, { recursive: true }).then(() => rename(replica, data)));
        await admin.query('select pg_promote()');
      };
    },
    stop,
  };
}
