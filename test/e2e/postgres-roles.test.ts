import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cardsTopic } from '../../bot/state/cards.ts';
import { signIn } from '../../dev/servers/account.ts';
import { type Cluster, type Member, startCluster } from '../../dev/servers/cluster.ts';
import { startPostgres } from '../../dev/servers/postgres.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { until } from '../support/bot-process.ts';
import { ASSISTANT } from '../support/chat.ts';
import { gate } from '../support/gate.ts';
import { Running } from '../support/running.ts';

// Each role in a process of its own, and two for the web: what one begins, another must finish.

const PUBLIC_URL = 'http://localhost:8420';
const LIMIT = 5;
const running = new Running();
const written: string[] = [];
const slow = gate();
let synapse, cluster: Cluster, worker: Member, one: Member, two: Member, folder: string, admin: string;

beforeAll(async () => {
  let postgres;
  [synapse, postgres] = await running.all([startSynapse(), startPostgres()]);
  const [login, database] = await Promise.all([synapse.register('assistant'), postgres.create()]);
  const config = {
    public_url: PUBLIC_URL,
    cards: { private: ['dm', 'panel', 'ag2'] },
    agent: { workspace: 'agents/{owner}' },
    limits: { requests_per_minute: LIMIT, answer_seconds: 120 },
  };
  const onWrite = async (name: string) => {
    written.push(name);
    if (name === 'slowly') await slow.opened;
  };
  cluster = await running.add(startCluster({ homeserver: synapse.url, login, database, config, onWrite }));
  [worker, one, two] = await Promise.all(['worker', 'web', 'web', 'matrix'].map((role) => cluster.start(role)));
  folder = dirname(cluster.configFile);
  admin = await readFile(join(folder, 'data/admin.token'), 'utf8');
}, 300_000);
afterAll(() => running.stop());

const post = async ({ url }: Member, path: string, body: object, headers = {}): Promise<any> => {
  const usual = { origin: PUBLIC_URL, 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return (await fetch(url + path, { method: 'POST', headers: { ...usual, ...headers }, body: JSON.stringify(body) })).json();
};

/** A new owner, in a DM or, with a guest invited, in a shared room. */
async function owner(name: string, guests: string[] = []) {
  const account = await signIn(synapse.url, await synapse.register(`owner-${name}`));
  const room = await account.createRoom({ invite: [ASSISTANT, ...guests], encrypted: false });
  await account.awaitMember(room, ASSISTANT);
  const path = `/rooms/${encodeURIComponent(room)}`;
  const send = async (type, content) => (await account.api<any>('PUT', `${path}/send/${type}/${randomUUID()}`, content)).event_id;
  const heard = async () =>
    (await account.api<any>('GET', `${path}/messages?dir=f&limit=100`)).chunk.filter(
      ({ sender, type }) => sender === ASSISTANT && type === 'm.room.message',
    );
  const finds = async (words) => (await heard()).find(({ content }) => content.body.includes(words));
  return {
    ...account,
    room,
    send,
    heard: async () => (await heard()).map(({ content }) => content.body),
    says: (body) => send('m.room.message', { msgtype: 'm.text', body, 'm.mentions': { user_ids: [ASSISTANT] } }),
    hears: (words) => until(`"${words}"`, () => finds(words)).then(() => finds(words)),
  };
}

test('a browser gets its code from one web process, and is let in by the other once a worker has had the code', async () => {
  const ada = await owner('ada');
  const page = await fetch(`${one.url}/settings`);
  const headers = { cookie: page.headers.getSetCookie()[0].split(';')[0] };
  const [code] = /[A-Z]{4}-\d{4}/.exec(await page.text())!;
  const waiting = post(two, '/pairing/wait', { code }, headers);
  await ada.says(code);
  expect(await waiting).toBe('over');
  expect(await (await fetch(`${two.url}/settings`, { headers })).text()).toContain(ada.userId);
});

test('the panel and the cards file follow a card that a worker makes and ends', async () => {
  const bob = await owner('bob', [(await synapse.register('guest')).userId]);
  const openId = await bob.api('POST', `/user/${encodeURIComponent(bob.userId)}/openid/request_token`, {});
  const panel = (web: Member, seen?: string) => post(web, '/panel/cards', { openId, room: bob.room, seen });
  const file = join(folder, 'agents', bob.userId, 'state/connect-cards.json');
  const filed = (status) => async () => (await readFile(file, 'utf8').catch(() => '')).includes(`"status":"${status}"`);
  // A long poll would also end by its time, so this shows that other processes are told.
  let told = 0;
  cluster.store.listen(cardsTopic(bob.userId), () => told++);

  const empty = await panel(one);
  const watching = panel(two, empty.version);
  await bob.says('jot down eggs');
  const waiting = await watching;
  expect([empty.html, waiting.html]).toEqual([expect.not.stringContaining('Jotter'), expect.stringContaining('Jotter')]);
  await until('the card in the file', filed('waiting'));

  const following = panel(one, waiting.version);
  await cluster.connect(bob.userId);
  expect((await following).html).toContain('Connected.');
  await until('its ending in the file', filed('connected'));
  await bob.hears('your DM');
  expect([told >= 2, written.filter((name) => name === 'eggs')]).toEqual([true, ['eggs']]);
});

test('an MCP call made at both web processes is approved once and runs once, and a revoked token ends at both', async () => {
  const cat = await owner('cat');
  await cluster.connect(cat.userId, 'ask');
  const operator = { authorization: `Bearer ${admin}` };
  const { id, token } = await post(one, `/api/tokens?owner=${encodeURIComponent(cat.userId)}`, {}, operator);
  const params = { name: 'tool_call', arguments: { tool: 'jotter_jot', params: { body: { name: 'milk' } } } };
  const call = async (web: Member) =>
    JSON.stringify(
      await post(web, '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }, { authorization: `Bearer ${token}` }),
    );

  expect(await Promise.all([one, two].map(call))).toEqual(Array(2).fill(expect.stringContaining('approval')));
  const card = await cat.hears('React with');
  expect(written).not.toContain('milk');
  await cat.send('m.reaction', { 'm.relates_to': { rel_type: 'm.annotation', event_id: card.event_id, key: '✅' } });
  await until('the outcome', async () => !(await call(two)).includes('isError'));
  expect(await call(one)).toContain('milk');
  expect(written.filter((name) => name === 'milk')).toEqual(['milk']);
  expect(await cluster.store.db.selectFrom('approvals').select('state').execute()).toEqual([{ state: 'approved' }]);

  await post(two, '/api/tokens/revoke', { id }, operator);
  expect(await Promise.all([one, two].map(call))).toEqual(Array(2).fill(expect.stringContaining('not_signed_in')));
});

test('an owner whose service hangs, and who is over the limit, keeps their order and delays nobody else', async () => {
  const [dan, eve] = await Promise.all([owner('dan'), owner('eve')]);
  await Promise.all([cluster.connect(dan.userId), cluster.connect(eve.userId)]);
  const names = ['slowly', 'd1', 'd2', 'd3', 'd4', 'over'];
  for (const name of names) await dan.says(`jot down ${name}`);
  await until('the slow write', () => written.includes('slowly'));
  await eve.says('jot down tea');
  await eve.hears('Jotted tea');
  expect(await dan.heard()).toEqual([]);

  slow.open();
  await until('every answer', async () => (await dan.heard()).length === names.length);
  expect(await dan.heard()).toEqual([
    ...names.slice(0, LIMIT).map((name) => `Jotted ${name}`),
    expect.stringContaining('minute'),
  ]);
});

test('a worker serves no page, and each process stops cleanly', async () => {
  expect((await fetch(`${worker.url}/settings`)).status).toBe(404);
  expect(await Promise.all([one, two, worker].map((member) => member.stop()))).toEqual([0, 0, 0]);
});
