import { checkName, toolName } from '../../catalog/names.ts';
import { randomId, randomToken } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import { seal } from '../../core/seal.ts';
import type { Db } from '../../store/store.ts';
import { checkNameFree } from '../builtin-tools/connections.ts';
import type { Connections } from '../connections.ts';
import type { Caller } from '../gate/call.ts';
import { recordEvent } from '../gate/events.ts';
import { keyBinding } from '../sign-in/binding.ts';
import { lockWorkspace } from '../workspaces.ts';
import { makeDefault, saveAccount } from './accounts.ts';
import { type Connection, liveConnections } from './connections.ts';

interface OwnApp {
  name: string;
  url?: string;
}

interface Registered extends OwnApp {
  /** Given this once. The bot keeps it sealed, and sends it as a bearer token. */
  key: string;
  tools: number;
  unavailable?: string;
}

/** Registers one of the workspace's own deployed apps. It need not be up yet: it may want its key first. */
export async function addApp(connections: Connections, caller: Caller, name: string, address: string): Promise<Registered> {
  const { store, catalog, egress } = connections;
  const { workspace, actor } = caller;
  checkName(name);
  await checkNameFree(store.db, catalog, workspace, name);
  const source = specText(name, address);
  const spec = connections.specs.of({ name, origin: 'app', spec: source });
  // Of all that may keep its document away, only an address that the egress refuses is a reason to stop.
  if ((await connections.toolsets.whole(spec)).unavailable) {
    await egress.fetch(`${spec.base_url}/openapi.json`).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code === 'host_refused') throw error;
    });
  }

  const connection = randomId();
  const key = `cbk_${randomToken()}`;
  const binding = JSON.stringify(keyBinding({ workspace, connection, name, spec }, {}));
  const recipient = await egress.publicKey(workspace);
  const secrets = { key: await seal(recipient.publicKey, binding, 'key', key) };
  await store.write(async (tx) => {
    if ((await lockWorkspace(tx, workspace))?.retired_at !== null) throw new Refusal('not_signed_in', 'The workspace was reset.');
    await checkNameFree(tx.db, catalog, workspace, name);
    await tx.db
      .insertInto('connections')
      .values({ id: connection, workspace, name, origin: 'app', spec: source, created_at: tx.now })
      .execute();
    const credential = { v: 1, key: recipient.key, binding, secrets } as const;
    const id = await saveAccount(
      tx,
      { workspace, connection, label: name, identity: null, credential, expiresAt: null },
      undefined,
    );
    await makeDefault(tx, { id, workspace, connection });
    await recordEvent(tx, { workspace, actor, tool: name, decision: 'connected' });
  });
  const { tools, unavailable } = await connections.tools.matching(workspace, toolName(name, '*'));
  return { name, url: spec.base_url, key, tools: tools.length, unavailable: unavailable[0]?.reason };
}

export async function listApps({ store, specs }: Pick<Connections, 'store' | 'specs'>, workspace: string): Promise<OwnApp[]> {
  const live = await liveConnections(store.db, workspace);
  return live.filter(({ origin }) => origin === 'app').map((app) => ({ name: app.name, url: specs.tryOf(app)?.base_url }));
}

/** Throws `unknown_app` for a connection of another kind too. */
export async function appNamed(db: Db, workspace: string, name: string): Promise<Connection> {
  const app = (await liveConnections(db, workspace)).find((each) => each.name === name && each.origin === 'app');
  if (!app) throw new Refusal('unknown_app', `No app is registered as ${name}. "connect-bot app list" shows them.`);
  return app;
}

function specText(name: string, address: string): string {
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash || /[{}]/.test(address)) {
    throw new Refusal(
      'invalid',
      'The URL must be where the app runs, such as https://notes.example.org, with no query or user name.',
    );
  }
  return JSON.stringify({
    label: name,
    fields: { key: { label: 'App key', secret: true } },
    hosts: [url.host],
    headers: [{ name: 'Authorization', format: 'Bearer {key}' }],
    base_url: url.origin + url.pathname.replace(/\/openapi\.json$/, ''),
  });
}
