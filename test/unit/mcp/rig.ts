import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { pino } from 'pino';
import { Catalog } from '../../../catalog/catalog.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { runApproved } from '../../../connections/builtin-tools/run.ts';
import { createConnections } from '../../../connections/connections.ts';
import { approvalById, keepOutcome, openApprovals, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { listEvents } from '../../../connections/gate/events.ts';
import { beginPairing } from '../../../connections/sign-in/sessions.ts';
import { expose } from '../../../connections/toolsets/levels.ts';
import { openWorkspace } from '../../../connections/workspaces.ts';
import type { Level } from '../../../core/levels.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';
import { seal } from '../../../core/seal.ts';
import { createApi } from '../../../mcp/api.ts';
import { Store } from '../../../store/store.ts';
import { createProxy } from '../../../web/proxy.ts';
import { afterTest, rig as egressRig, handClock, onLoopback } from '../egress/rig.ts';
import { agentOn, type Era, overHttp } from './client.ts';
import { KEY, notesService } from './notes.ts';

export const ADA = '@ada:example.org';
export const BOB = '@bob:example.org';
export const ADMIN = 'the-admin-token';

/** The API and the proxy on loopback, over a real store, connections and egress. The owner's part is played without a chat. */
export async function rig({ owners = [ADA], appDomains = [] as string[], alsoPrivate = [] as string[] } = {}) {
  const notes = await notesService();
  const { egress } = await egressRig({ allowPrivate: [notes.host, ...alsoPrivate] });
  const clock = handClock();
  const store = await Store.open(':memory:', clock);
  afterTest(() => store.close());
  const listed = (name: string, spec: object) => ({ name, spec: readSpec(JSON.stringify(spec), { limits, appDomains: [] }) });
  const catalog = new Catalog([
    listed('almanac', { ...notes.spec, label: 'Farm Almanac', keywords: ['weather'] }),
    listed('later', { label: 'Later', coming_soon: true }),
  ]);
  const server = createServer();
  const { url, host, close } = await onLoopback(server);
  const people = { owners, team: [], collaborators: [] };
  const log = pino({ level: 'error' });
  const connections = createConnections({
    store,
    log,
    catalog,
    egress,
    people,
    limits,
    appDomains,
    publicUrl: url,
    clientIds: {},
  });
  const app = new Hono().route('/', createApi({ connections, adminToken: ADMIN })).route('/', createProxy(connections));
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const workspace = await store.write((tx) => openWorkspace(tx, ADA));

  async function api(path: string, body?: object, token = ADMIN): Promise<any> {
    const init = { method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers: { authorization: `Bearer ${token}` } };
    return (await fetch(url + path, init)).json();
  }

  async function newAgent({ owner = ADA, preview = false, era = 'legacy' as Era } = {}) {
    const { id, token } = await api(`/api/tokens?owner=${owner}`, { preview });
    const agent = await agentOn(overHttp(url, token), era);
    afterTest(() => agent.client.close());
    return { ...agent, id, token };
  }

  /** What the connect page does with a link. */
  async function signsIn({ url: link, name }: { url: string; name: string }, fields: Record<string, string> = {}, secret = KEY) {
    const session = { ...(await store.write((tx) => beginPairing(tx, 'A browser', null))).session, owner: ADA };
    const [token, form] = [link.split('/').at(-1)!, { app: name, method: 'key', fields } as const];
    const { key, publicKey, binding } = await connections.signIn.prepare(token, session, form);
    const secrets = { api_key: await seal(publicKey, binding, 'api_key', secret) };
    return connections.signIn.submitKey(token, session, { ...form, key, secrets, levels: { reads: 'deny', writes: 'deny' } });
  }

  const asked = () => openApprovals(store.db, workspace.id);

  /** Settles the one open approval, and does what the bot's job then does. */
  async function answers(answer: 'approved' | 'declined') {
    const open = await asked();
    expect(open).toHaveLength(1);
    await store.write((tx) => settleApproval(tx, open[0]!, answer));
    const approval = (await approvalById(store.db, open[0]!.id))!;
    if (approval.state !== 'approved') return approval;
    const outcome = await runApproved(connections, approval, store.write);
    await store.write((tx) => keepOutcome(tx, approval.id, outcome));
    return approval;
  }

  /** The owner's own say, as in chat or Settings. */
  async function exposes(pattern: string, level: Level) {
    if (/^(tool|connection)_/.test(pattern)) return store.write((tx) => expose(tx, workspace.id, [pattern], { level }));
    for (const { connection, operation } of (await connections.tools.matching(workspace.id, pattern)).tools) {
      await store.write((tx) => expose(tx, connection.id, [operation.name], { level }));
    }
  }

  const agent = await newAgent();
  return {
    ...{ url, host, close, notes, store, clock, people, connections, workspace, agent },
    ...{ api, newAgent, signsIn, asked, answers, exposes },
    connects: async (spec: object = notes.spec, fields?: Record<string, string>) =>
      signsIn(await agent.call('connection_ask', { spec }), fields),
    events: async () =>
      (await listEvents(store.db, workspace.id, { limit: 100 })).reverse().map(({ tool, decision }) => `${tool} ${decision}`),
  };
}
