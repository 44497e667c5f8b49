import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { type Clock, systemClock } from '../../../core/clock.ts';
import type { ServiceRequest, ServiceResponse } from '../../../core/http.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { seal } from '../../../core/seal.ts';
import { EgressClient } from '../../../egress/client.ts';
import type { Lookup } from '../../../egress/guard/guard.ts';
import type { Binding, Credential, Egress } from '../../../egress/protocol.ts';
import { type EgressSettings, startEgress } from '../../../egress/server.ts';

export const KEY = 'ak_Live7Qz9XwP2mN4vB6tR8';
export const WORKSPACE = 'ws1';

const cleanUps: (() => unknown)[] = [];
export const afterTest = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function folder() {
  const path = mkdtempSync(join(tmpdir(), 'egress-'));
  afterTest(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export async function onLoopback(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.closeAllConnections();
    return new Promise((closed) => server.close(closed));
  };
  afterTest(close);
  const { port } = server.address() as AddressInfo;
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, close };
}

interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

/** A service on loopback that records what reaches it. */
export async function service(
  answer: (response: ServerResponse, request: Seen, count: number) => unknown = (response) => response.end('ok'),
  tls?: { key: Buffer; cert: Buffer },
) {
  const seen: Seen[] = [];
  const server = tls ? createTlsServer(tls) : createServer();
  let connections = 0;
  server.on('connection', () => connections++);
  server.on('request', async (request, response) => {
    const bytes = Buffer.concat(await request.toArray());
    const one = { method: request.method!, url: request.url!, headers: request.headers, body: bytes.toString(), bytes };
    answer(response, one, seen.push(one));
  });
  return { ...(await onLoopback(server)), seen, connections: () => connections };
}

export function json(response: ServerResponse, status: number, value: unknown) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

export const textOf = (response: ServiceResponse) => Buffer.from(response.body).toString();

export async function credentialFor(egress: Egress, parts: Partial<Binding>, secrets: Record<string, string> = { api_key: KEY }) {
  const binding = JSON.stringify({
    workspace: WORKSPACE,
    connection: 'c1',
    name: 'acme',
    hosts: [],
    fields: {},
    headers: [{ name: 'Authorization', format: 'Bearer {api_key}' }],
    query: [],
    ...parts,
  } satisfies Binding);
  const { key, publicKey } = await egress.publicKey(WORKSPACE);
  const credential: Credential = { v: 1, key, binding, secrets: {} };
  for (const [field, secret] of Object.entries(secrets))
    credential.secrets[field] = await seal(publicKey, binding, field, secret);
  return credential;
}

export function callWith(egress: Egress, credential: Credential, url: string, request: Partial<ServiceRequest> = {}) {
  const { method = 'GET' } = request;
  const effect = method === 'GET' ? 'read' : 'write';
  return egress.call({ workspace: WORKSPACE, credential, request: { method, url, headers: {}, ...request }, effect });
}

const noNames: Lookup = async () => [];

/** A real egress behind its socket. No name resolves unless the test says so. */
export async function rig(settings: Partial<EgressSettings> = {}, parts: { clock?: Clock; lookup?: Lookup } = {}) {
  const dir = folder();
  const logged: string[] = [];
  const whole: EgressSettings = {
    listen: { socket: join(dir, 'egress.sock') },
    keyFile: join(dir, 'egress.key'),
    allowPrivate: [],
    oauthClients: {},
    limits: DEFAULT_LIMITS,
    ...settings,
  };
  const log = pino({ level: 'debug' }, { write: (line) => void logged.push(line) });
  const running = await startEgress(whole, { clock: systemClock, lookup: noNames, log, ...parts });
  const egress = new EgressClient(running.address);
  afterTest(() => Promise.all([egress.close(), running.stop()]));
  return {
    egress,
    running,
    logged,
    settings: whole,
    connect: (binding: Partial<Binding>, secrets?: Record<string, string>) => credentialFor(egress, binding, secrets),
    call: (credential: Credential, url: string, request?: Partial<ServiceRequest>) => callWith(egress, credential, url, request),
  };
}

/** A clock that moves only when told to. */
export function handClock() {
  let now = Date.UTC(2030, 0, 1);
  const timers = new Set<{ due: number; callback: () => void }>();
  return {
    now: () => now,
    after(delay: number, callback: () => void) {
      const timer = { due: now + delay, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    waits: () => [...timers].map(({ due }) => due - now),
    advance(time: number) {
      now += time;
      for (const timer of [...timers]) if (timer.due <= now && timers.delete(timer)) timer.callback();
    },
  };
}

export async function until(condition: () => unknown) {
  const deadline = Date.now() + 40_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await new Promise((resume) => setTimeout(resume, 5));
  }
}

/** The refusal that a promise ends in. */
export async function refusal(promise: Promise<unknown>): Promise<{ code: string; message: string }> {
  const error = await promise.then(
    () => new Error('It was not refused.'),
    (thrown) => thrown,
  );
  if (error.name !== 'Refusal') throw error;
  return { code: error.code, message: error.message };
}

export const refused = (code: string, words = '') => ({ code, message: expect.stringContaining(words) });
