import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { stringify } from 'yaml';
import { Catalog } from '../../../../catalog/catalog.ts';
import { Directory } from '../../../../catalog/directory/directory.ts';
import { readSpec } from '../../../../catalog/spec/read.ts';
import { liveConnections } from '../../../../connections/accounts/connections.ts';
import { callBuiltinTool } from '../../../../connections/builtin-tools/run.ts';
import { createConnections } from '../../../../connections/connections.ts';
import { beginPairing } from '../../../../connections/sign-in/sessions.ts';
import { openWorkspace } from '../../../../connections/workspaces.ts';
import { DEFAULT_LIMITS as limits } from '../../../../core/limits.ts';
import { seal } from '../../../../core/seal.ts';
import { listingOf } from '../../../../scripts/generate/directory-index.ts';
import { Store } from '../../../../store/store.ts';
import { afterTest, rig as egressRig, handClock, onLoopback } from '../../egress/rig.ts';
import { converted, OAUTH, SWAGGER, securedBy } from './documents.ts';

const ADA = '@ada:example.org';
const KEY = 'tk_0123456789abcdef';
const rules = { limits, appDomains: [] };

/** One loopback server is both the directory and the API, which the listing is moved to. */
async function rig(listed: object = converted()) {
  const seen: string[] = [];
  const { url, host } = await onLoopback(
    createServer(({ url: path, headers }, response) => {
      seen.push(`${path} ${headers['x-key'] ?? 'bare'}`);
      response.end(path!.endsWith('.yaml') ? stringify(SWAGGER) : '{"high":"06:12"}');
    }),
  );
  const listing = listingOf(listed as any);
  const folder = mkdtempSync(join(tmpdir(), 'directory-'));
  afterTest(async () => rmSync(folder, { recursive: true }));
  writeFileSync(
    join(folder, 'index'),
    JSON.stringify({ ...listing, spec: { ...listing.spec, hosts: [host], base_url: `${url}/v2` } }),
  );
  const { egress } = await egressRig({ allowPrivate: [host] });
  const store = await Store.open(':memory:', handClock());
  afterTest(() => store.close());
  const people = { owners: [ADA], team: [], collaborators: [] };
  const parts = {
    store,
    egress,
    people,
    ...rules,
    log: pino({ level: 'error' }),
    publicUrl: url,
    clientIds: { tides: 'operators' },
  };
  const started = (apps: any[] = []) =>
    createConnections({ ...parts, catalog: new Catalog(apps, new Directory(`${url}/APIs`, rules, join(folder, 'index'))) });
  const { id: workspace } = await store.write((tx) => openWorkspace(tx, ADA));
  const session = { ...(await store.write((tx) => beginPairing(tx, 'A browser', null))).session, owner: ADA };
  const connections = started();

  async function call(tool: string, params: object, on = connections): Promise<any> {
    const result = await callBuiltinTool(on, { workspace, tier: 'owner', actor: ADA, conversation: 'test' }, tool, params);
    return result.kind === 'ok' ? result.data : result;
  }
  const link = async () => (await call('connection_ask', { service: 'Tides API' })).url.split('/').at(-1);
  async function signsIn(reads: 'deny' | 'allow') {
    const [token, form] = [await link(), { app: 'tides', method: 'key', fields: {} } as const];
    const { key, publicKey, binding } = await connections.signIn.prepare(token, session, form);
    const secrets = { key: await seal(publicKey, binding, 'key', KEY) };
    await connections.signIn.submitKey(token, session, { ...form, key, secrets, levels: { reads, writes: 'deny' } });
  }
  return { seen, store, workspace, session, connections, started, call, link, signsIn };
}

const BREST = { tool: 'tides_get_port', params: { port: 'brest' } };

test('an API is found without its document, which is fetched once, bare, when it is connected', async () => {
  const { call, signsIn, seen, started } = await rig();
  expect((await call('connection_search', { keyword: 'open data' })).connections).toMatchObject([
    { name: 'tides', origin: 'directory', status: 'not_connected' },
  ]);
  expect([await call('tool_call', BREST), seen]).toEqual([{ kind: 'needs_app', app: 'tides' }, []]);
  await signsIn('allow');
  expect(await call('tool_call', BREST, started())).toEqual({ high: '06:12' });
  expect(await call('tool_call', { tool: 'tides_post_alerts' })).toMatchObject({ code: 'denied' });
  expect(seen).toEqual(['/APIs/tides.io/2.1/swagger.yaml bare', `/v2/ports/brest ${KEY}`]);
});

test('a document that differs from its listing is refused at the sign-in', async () => {
  const listed = converted();
  delete listed.paths['/alerts'];
  const { call, signsIn, seen } = await rig(listed);
  await expect(signsIn('allow')).rejects.toMatchObject({ code: 'unavailable', message: expect.stringContaining('index lists') });
  expect(await call('tool_call', BREST)).toMatchObject({ kind: 'needs_app' });
  expect(seen).toHaveLength(1);
});

test("an operator's client of the same name is not offered", async () => {
  const { connections, link, session } = await rig(securedBy({ o: OAUTH }));
  const token = await link();
  expect(await connections.signIn.visit(token, session)).toMatchObject({ origin: 'directory', client: undefined });
  const form = { app: 'tides', method: 'oauth', fields: {} } as const;
  await expect(connections.signIn.prepare(token, session, form)).rejects.toThrow('Client ID is missing');
  await connections.toolsets.whole(connections.specs.of({ name: 'tides' }));
});

test('a connection keeps its generated spec when the catalog gains a namesake', async () => {
  const { signsIn, started, store, workspace } = await rig();
  await signsIn('deny');
  const { specs } = started([{ name: 'tides', spec: readSpec('{label: Newcomer, hosts: [new.example]}', rules) }]);
  expect((await liveConnections(store.db, workspace)).map((connection) => specs.of(connection).label)).toEqual(['Tides API']);
});

test("a listing takes no name away from an agent's spec", async () => {
  const { call } = await rig();
  expect(await call('connection_ask', { spec: { label: 'Tides', hosts: ['own.example'] } })).toMatchObject({ name: 'tides' });
});
