import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { pino } from 'pino';
import { Catalog } from '../../../catalog/catalog.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { createConnections } from '../../../connections/connections.ts';
import { createLink, type Link, type LinkApp, mintPath } from '../../../connections/sign-in/links.ts';
import { pair } from '../../../connections/sign-in/sessions.ts';
import { openWorkspace } from '../../../connections/workspaces.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { seal } from '../../../core/seal.ts';
import { Store } from '../../../store/store.ts';
import { createWeb, type WebSettings } from '../../../web/web.ts';
import { afterTest, rig as egressRig, handClock, onLoopback } from '../egress/rig.ts';
import { acme, CLIENTS, KEYS, specsFor } from './services.ts';

export const ADA = '@ada:example.org';
export const BOB = '@bob:example.org';

interface Options extends Partial<Omit<WebSettings, 'connections'>> {
  publicUrl?: (port: number) => string;
  appDomains?: string[];
}

/** The pages on loopback, over a real store, connections and egress, and a service to connect to. */
export async function site({ publicUrl, appDomains = [], ...settings }: Options = {}) {
  const service = await acme();
  const specs = specsFor(service);
  const rules = { limits: DEFAULT_LIMITS, appDomains };
  const catalog = new Catalog(
    Object.entries(specs).map(([name, spec]) => ({ name, spec: readSpec(JSON.stringify(spec), rules) })),
  );
  const { egress } = await egressRig({
    allowPrivate: [service.host],
    oauthClients: {
      almanac: { id: 'operator-id', secret: CLIENTS.operator, urls: [`${service.url}/token`, `${service.url}/revoke`] },
    },
  });
  const clock = handClock();
  const store = await Store.open(':memory:', clock);
  afterTest(() => store.close());
  const logged: string[] = [];
  const log = pino({ level: 'debug' }, { write: (line) => void logged.push(line) });
  const server = createServer();
  const { port, url: address } = await onLoopback(server);
  const url = publicUrl?.(port) ?? `http://localhost:${port}`;
  const people = { owners: [ADA, BOB], team: [], collaborators: [] };
  const parts = { store, log, catalog, egress, people, limits: DEFAULT_LIMITS, appDomains, publicUrl: url };
  const connections = createConnections({ ...parts, clientIds: { almanac: 'operator-id' } });
  const web = createWeb({ connections, homeserver: { url: service.url }, panel: true, ready: async () => true, ...settings });
  server.on('request', getRequestListener(web.fetch, { overrideGlobalObjects: false }));

  const workspace = async (owner = ADA) => await store.write((tx) => openWorkspace(tx, owner));
  const sendCode = async (code: string, owner = ADA) => (await store.write((tx) => pair(tx, owner, code))).kind;

  /** The path of a new link. */
  async function link(apps: (string | LinkApp)[], more: { owner?: string; purpose?: Link['purpose']; wait?: string } = {}) {
    const { owner, purpose = 'connect', wait } = more;
    const fresh = {
      workspace: (await workspace(owner)).id,
      apps: apps.map((app) => (typeof app === 'string' ? { name: app } : app)),
    };
    return store.write(async (tx) => mintPath(tx, await createLink(tx, { ...fresh, purpose, wait })));
  }

  /** A client with a cookie jar and no page, for what a browser would never send. */
  function visitor() {
    const jar = new Map<string, string>();
    async function send(path: string, { headers, ...init }: RequestInit = {}) {
      const cookie = [...jar].map(([name, value]) => `${name}=${value}`).join('; ');
      const response = await fetch(address + path, { redirect: 'manual', ...init, headers: { cookie, ...headers } });
      for (const line of response.headers.getSetCookie()) jar.set(...(/^(.*?)=([^;]*)/.exec(line)!.slice(1) as [string, string]));
      const text = await response.text();
      return { status: response.status, headers: response.headers, text, json: () => JSON.parse(text) };
    }
    const post = (path: string, body: unknown) =>
      send(path, { method: 'POST', headers: { origin: url, 'content-type': 'application/json' }, body: JSON.stringify(body) });
    const code = async (path: string) => /id="code">([^<]+)/.exec((await send(path)).text)?.[1] as string;
    return {
      jar,
      send,
      post,
      code,
      form: (path: string, body: Record<string, string> | string[][] = {}) =>
        send(path, { method: 'POST', headers: { origin: url }, body: new URLSearchParams(body) }),
      signIn: async (owner = ADA) => sendCode(await code(await link(['acme'], { owner, purpose: 'add' })), owner),
      async submitKey(path: string, { app = 'acme', secret = KEYS.ada, fields = {} } = {}) {
        const form = { app, method: 'key', fields };
        const prepared = await post(`${path}/prepare`, form);
        if (prepared.status !== 200) return prepared;
        const { key, publicKey, binding } = prepared.json();
        const secrets = { api_key: await seal(publicKey, binding, 'api_key', secret) };
        return post(path, { ...form, key, secrets, levels: { reads: 'allow', writes: 'ask' } });
      },
    };
  }

  async function signedIn(owner = ADA) {
    const client = visitor();
    await client.signIn(owner);
    return client;
  }

  return {
    ...{ url, web, service, specs, store, clock, people, egress, connections, logged },
    ...{ workspace, link, sendCode, visitor, signedIn },
    accounts: async (owner = ADA) => listAccounts(store.db, (await workspace(owner)).id),
    async levels(pattern = '*', owner = ADA) {
      const { tools } = await connections.tools.matching((await workspace(owner)).id, pattern);
      return Object.fromEntries(tools.map(({ name, level }) => [name, level]));
    },
  };
}

export type Site = Awaited<ReturnType<typeof site>>;
