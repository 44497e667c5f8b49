// Two independent CalDAV servers, each on loopback with one user and no calendar.
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDaemon } from './daemon.ts';
import { freePort, Missing, onPath } from './machine.ts';

export const CALDAV_SERVERS = ['radicale', 'xandikos'] as const;
type Name = (typeof CALDAV_SERVERS)[number];

export interface Caldav {
  url: string;
  username: string;
  /** Xandikos has no passwords, and takes any. */
  password: string;
  /** The path under which the user's calendars are. */
  home: string;
  /** As the user. */
  request(method: string, path: string, body?: string, headers?: Record<string, string>): Promise<Response>;
  /** Gives its path. */
  addCalendar(id: string, name: string): Promise<string>;
  stop(): Promise<void>;
}

/** They are never installed from here, since Debian's packages may start a system service. */
export async function findCaldavServers(): Promise<void> {
  const lacking = CALDAV_SERVERS.filter((name) => !onPath(name));
  if (lacking.length > 0)
    throw new Missing(`Put ${lacking.join(' and ')} on PATH. Debian and PyPI have packages of those names.`);
}

export async function startCaldav(name: Name, username = 'ada@example.org'): Promise<Caldav> {
  await findCaldavServers();
  const [folder, port] = await Promise.all([mkdtemp(join(tmpdir(), `${name}-`)), freePort()]);
  const [url, password] = [`http://127.0.0.1:${port}`, randomBytes(12).toString('hex')];
  const [users, data] = [join(folder, 'users'), join(folder, 'data')];
  await writeFile(users, `${username}:${password}\n`);
  const flags = {
    radicale: [
      ['--config', ''],
      ['--server-hosts', `127.0.0.1:${port}`],
      ['--storage-filesystem-folder', data],
      ['--auth-type', 'htpasswd'],
      ['--auth-htpasswd-filename', users],
      ['--auth-htpasswd-encryption', 'plain'],
      ['--auth-delay', '0'],
    ].flat(),
    xandikos: ['--autocreate', '--directory', data, '--listen-address', '127.0.0.1', '--port', String(port)],
  };
  const authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const request: Caldav['request'] = (method, path, body, headers) =>
    fetch(url + path, { method, body, headers: { authorization, 'content-type': 'application/xml', ...headers } });
  const home = name === 'radicale' ? `/${encodeURIComponent(username)}/` : '/user/calendars/';
  const ready = async (): Promise<void> => void (await (await request('PROPFIND', home, undefined, { depth: '0' })).text());
  const env = { ...process.env, EMAIL: username };
  const daemon = await startDaemon({ name, command: [name, ...flags[name]], env, readyUrl: ready });
  return {
    url,
    username,
    password,
    home,
    request,
    async addCalendar(id, label): Promise<string> {
      const body = `<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><set><prop><displayname>${label}</displayname></prop></set></c:mkcalendar>`;
      const response = await request('MKCALENDAR', `${home}${id}/`, body);
      if (!response.ok) throw new Error(`${name} made no calendar: ${response.status} ${await response.text()}`);
      return `${home}${id}/`;
    },
    async stop(): Promise<void> {
      await daemon.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
