import { createHmac, randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDaemon } from './daemon.ts';
import { freePort } from './machine.ts';
import { findSynapse } from './synapse-install.ts';

export interface Login {
  userId: string;
  password: string;
}

export interface Synapse {
  /** Serves the client API and OpenID's userinfo. */
  url: string;
  serverName: string;
  /** The SQLite file of a `durable` one. */
  databaseFile: string;
  register(localpart: string, displayName?: string): Promise<Login>;
  /** Lifts this user's limit on messages, as somebody on another homeserver is not bound by it either. */
  unlimit(userId: string): Promise<void>;
  /** A request to `/_synapse/admin`, as a new administrator. */
  administer(method: string, path: string, body: object): Promise<void>;
  /** Kills it, and starts it again on the same port. Only a `durable` one remembers anything. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

export interface SynapseOptions {
  /** `off` unless given. */
  rateLimits?: 'off' | 'default';
  /** Keeps its database in a file, not in memory. */
  durable?: boolean;
  /** The SQLite file that a `durable` one starts from. */
  database?: Uint8Array;
  /** Milliseconds to add to its clock. */
  clockShift?: number;
  /** Keys of homeserver.yaml, laid over ours. */
  settings?: Record<string, unknown>;
}

const SERVER_NAME = 'localhost';
const UNLIMITED = { per_second: 10_000, burst_count: 10_000 };
const NO_RATE_LIMITS = {
  rc_message: UNLIMITED,
  rc_registration: UNLIMITED,
  rc_room_creation: UNLIMITED,
  rc_key_requests: UNLIMITED,
  rc_joins_per_room: UNLIMITED,
  rc_joins: { local: UNLIMITED, remote: UNLIMITED },
  rc_invites: { per_room: UNLIMITED, per_user: UNLIMITED, per_issuer: UNLIMITED },
};

/** A real Synapse on a free loopback port. It talks to no other server, and its data goes when it stops. */
export async function startSynapse(options: SynapseOptions = {}): Promise<Synapse> {
  const { rateLimits = 'off', durable, database, clockShift, settings } = options;
  const { command, root = '' } = await findSynapse();
  const folder = await mkdtemp(join(root ? join(root, 'tmp') : tmpdir(), 'synapse-'));
  const inside = folder.slice(root.length);
  const databaseFile = join(folder, 'homeserver.db');
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const secret = randomBytes(24).toString('hex');

  const config = {
    server_name: SERVER_NAME,
    public_baseurl: url,
    listeners: [{ port, bind_addresses: ['127.0.0.1'], type: 'http', resources: [{ names: ['client', 'openid'] }] }],
    database: { name: 'sqlite3', args: { database: durable ? `${inside}/homeserver.db` : ':memory:' } },
    media_store_path: `${inside}/media`,
    pid_file: `${inside}/pid`,
    signing_key: `ed25519 a_0 ${randomBytes(32).toString('base64').replace(/=+$/, '')}`,
    macaroon_secret_key: randomBytes(24).toString('hex'),
    registration_shared_secret: secret,
    bcrypt_rounds: 4,
    report_stats: false,
    trusted_key_servers: [],
    federation_domain_whitelist: [],
    presence: { enabled: false },
    // Everybody signs in from the same address here, which the default limit on logins takes for one person.
    rc_login: { address: UNLIMITED, account: UNLIMITED, failed_attempts: UNLIMITED },
    ...(rateLimits === 'off' && NO_RATE_LIMITS),
    ...settings,
  };
  try {
    await writeFile(join(folder, 'homeserver.yaml'), JSON.stringify(config));
    if (database) await writeFile(databaseFile, database);
    if (clockShift) await writeFile(join(folder, 'sitecustomize.py'), shiftedClock(clockShift));
    const program = {
      name: 'Synapse',
      command: [...command, '-c', `${inside}/homeserver.yaml`],
      readyUrl: `${url}/_matrix/client/versions`,
      env: clockShift ? { ...process.env, PYTHONPATH: inside } : process.env,
    };
    let daemon = await startDaemon(program);
    return {
      url,
      serverName: SERVER_NAME,
      databaseFile,
      register: async (localpart, displayName) => (await register({ url, secret }, localpart, { displayName })).login,
      unlimit: (userId) =>
        administer({ url, secret }, 'POST', `/v1/users/${encodeURIComponent(userId)}/override_ratelimit`, {
          messages_per_second: 0,
          burst_count: 0,
        }),
      administer: (method, path, body) => administer({ url, secret }, method, path, body),
      async restart(): Promise<void> {
        await daemon.stop('SIGKILL');
        daemon = await startDaemon(program);
      },
      stop: () => daemon.stop('SIGKILL').then(remove),
    };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** Python runs this before any other module has taken hold of `time.time`. */
function shiftedClock(milliseconds: number): string {
  return `import functools, time\ntime.time = functools.partial(lambda real: real() + ${milliseconds / 1000}, time.time)\n`;
}

interface Server {
  url: string;
  secret: string;
}

/** Synapse's shared-secret registration, which needs no open sign-up. */
async function register(
  server: Server,
  username: string,
  { displayName, admin = false }: { displayName?: string; admin?: boolean },
): Promise<{ login: Login; accessToken: string }> {
  const endpoint = `${server.url}/_synapse/admin/v1/register`;
  const password = randomBytes(9).toString('hex');
  const { nonce } = await (await fetch(endpoint)).json();
  const signed = [nonce, username, password, admin ? 'admin' : 'notadmin'].join('\0');
  const mac = createHmac('sha1', server.secret).update(signed).digest('hex');
  const body = JSON.stringify({ nonce, username, displayname: displayName, password, admin, mac });
  const response = await fetch(endpoint, { method: 'POST', body });
  if (!response.ok) throw new Error(`Synapse did not register ${username}: ${await response.text()}`);
  const { user_id: userId, access_token: accessToken } = await response.json();
  return { login: { userId, password }, accessToken };
}

async function administer(server: Server, method: string, path: string, body: object): Promise<void> {
  const { accessToken } = await register(server, `admin-${randomBytes(4).toString('hex')}`, { admin: true });
  const response = await fetch(`${server.url}/_synapse/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${accessToken}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`Synapse refused ${method} ${path}: ${await response.text()}`);
}
