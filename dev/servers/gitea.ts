import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, startDaemon } from './daemon.ts';
import { findGitea } from './gitea-install.ts';
import { freePort, isRoot } from './machine.ts';

export interface Gitea {
  url: string;
  user: string;
  password: string;
  token: string;
  addUser(name: string): Promise<void>;
  /** Calls `/api/v1` as the user. */
  api<T = unknown>(method: string, path: string, body?: object): Promise<T>;
  stop(): Promise<void>;
}

const GITEA_USER = 'sample';
const SAMPLE_REPOSITORIES = [
  { name: 'website', private: false, issues: ['Sample: the footer overlaps on small screens', 'Sample: add a dark theme'] },
  { name: 'garden-planner', private: false, issues: ['Sample: export the sowing calendar'] },
  { name: 'private-notes', private: true, issues: ['Sample: renew the domain'] },
];

/** Gitea refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

/** A real Gitea on a free loopback port, with one user and sample repositories. Its data goes when it stops. */
export async function startGitea(): Promise<Gitea> {
  let program = await findGitea();
  // Root's own TMPDIR may be closed to other users.
  const folder = await mkdtemp(join(isRoot ? '/tmp' : tmpdir(), 'gitea-'));
  let daemon: Daemon | undefined;
  async function stop(): Promise<void> {
    await daemon?.stop('SIGKILL');
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  try {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const config = join(folder, 'app.ini');
    await writeFile(config, settings(port));
    if (isRoot) {
      // Root's cache is closed to other users. A copy that this process wrote could fail to run (ETXTBSY),
      // because any child started meanwhile inherits the open file.
      await promisify(execFile)('cp', ['--', program, join(folder, 'gitea')]);
      program = join(folder, 'gitea');
      for (const path of [folder, config, program]) await chown(path, NOBODY.uid, NOBODY.gid);
    }
    const as = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, ...(isRoot && NOBODY) };
    const where = ['--config', config, '--work-path', folder];
    daemon = await startDaemon({ name: 'Gitea', command: [program, 'web', ...where], readyUrl: `${url}/api/healthz`, ...as });

    const password = randomBytes(9).toString('hex');
    const addUser = async (name: string): Promise<void> => {
      const account = ['--username', name, '--password', password, '--email', `${name}@example.com`];
      await promisify(execFile)(program, ['admin', 'user', 'create', ...where, ...account, '--must-change-password=false'], as);
    };
    await addUser(GITEA_USER);
    const api = apiOf(url, password);
    const { sha1: token } = await api<{ sha1: string }>('POST', `/users/${GITEA_USER}/tokens`, {
      name: 'sample',
      scopes: ['all'],
    });
    await seed(api);
    return { url, user: GITEA_USER, password, token, api, addUser, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function settings(port: number): string {
  return `APP_NAME = Sample Gitea
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;
}

function apiOf(url: string, password: string): Gitea['api'] {
  const headers = { authorization: `Basic ${btoa(`${GITEA_USER}:${password}`)}`, 'content-type': 'application/json' };
  return async (method, path, body) => {
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return JSON.parse(text || 'null');
  };
}

async function seed(api: Gitea['api']): Promise<void> {
  for (const { issues, ...repository } of SAMPLE_REPOSITORIES) {
    await api('POST', '/user/repos', { ...repository, description: 'Sample data for the trial' });
    for (const title of issues)
      await api('POST', `/repos/${GITEA_USER}/${repository.name}/issues`, { title, assignees: [GITEA_USER] });
  }
}
