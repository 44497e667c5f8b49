import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createToken } from '../../../connections/tokens/tokens.ts';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { MINUTE } from '../../../core/clock.ts';
import { createApi } from '../../../mcp/api.ts';
import { eachInAWorld } from '../../support/world.ts';
import { type Agent, agentOn, PENDING, problem } from '../../unit/mcp/client.ts';

let world, ada, dm;
let agent: Agent;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

/** An MCP client of whichever bot is running now. */
async function newAgent(label = 'Editor') {
  const wanted = { workspace: (await ada.workspace()).id, label, preview: false };
  const { token } = await world.store.write((tx) => createToken(tx, wanted, 'test'));
  async function fetch(url, init) {
    const response = await createApi({ connections: world.connections, adminToken: 'unused' }).request(url, init);
    await world.settle();
    return response;
  }
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return agentOn(new StreamableHTTPClientTransport(new URL('https://connect.test/mcp'), { fetch, requestInit }));
}

beforeEach(async () => {
  await ada.connects('acme');
  agent = await newAgent();
});
afterEach(() => agent.client.close());

const creates = (name = 'Sprocket', who = agent) => who.runs('acme_create', { body: { name } });
const cards = () => dm.messages.filter(({ content }) => content.body.includes('React with ✅'));

test('a call at ask sends one card to the DM, runs once on ✅, and gives its outcome when repeated', async () => {
  expect(await Promise.all([creates(), creates(), creates()])).toEqual([PENDING, PENDING, PENDING]);
  expect(cards()).toHaveLength(1);
  for (const words of ['Editor', 'acme_create', 'name: Sprocket', 'ada@acme.example'])
    expect(dm.last.content.body).toContain(words);
  expect(world.service.writes()).toEqual([]);
  await ada.reacts(dm.last, '✅');
  expect([await creates(), await creates()]).toEqual([{ name: 'Sprocket' }, { name: 'Sprocket' }]);
  expect(world.service.writes()).toHaveLength(1);
  await world.passes(3 * MINUTE);
  expect(await creates()).toEqual(PENDING);
  expect(cards()).toHaveLength(2);
});

test('a yes covers neither other parameters nor another client', async () => {
  await creates();
  await ada.says('yes');
  expect([await creates('Cog'), await creates('Sprocket', await newAgent())]).toEqual([PENDING, PENDING]);
  expect(world.service.writes()).toHaveLength(1);
});

test.each([
  ['says no', () => ada.reacts(dm.last, '❌'), 'said no'],
  ['does not answer', () => world.passes(31 * MINUTE), 'did not answer'],
])('if the owner %s, nothing is raised and the client hears why', async (_, owner, words) => {
  await agent.sets('acme_keys', 'allow');
  await owner();
  expect(await agent.sets('acme_keys', 'allow')).toEqual(problem('declined', words));
  expect(await agent.runs('acme_keys')).toEqual(problem('denied'));
});

test('a raise shows its tools, survives a restart, and is not for anybody else to approve', async () => {
  expect(await agent.sets('acme_*', 'allow')).toEqual(PENDING);
  const [card] = cards();
  expect(card.content.body).toMatch(/Set 2 tools to allow[\s\S]*acme_keys[\s\S]*acme_create/);
  await world.restart();
  await world.bob.reacts(card, '✅');
  expect(await agent.sets('acme_*', 'allow')).toEqual(PENDING);
  await ada.reacts(card, '✅');
  expect(await agent.sets('acme_*', 'allow')).toEqual({ level: 'allow', changed: 2, tools: ['acme_keys', 'acme_create'] });
  expect(dm.editsOf(card).at(-1).body).toContain('Done.');
  expect(await creates()).toEqual({ name: 'Sprocket' });
});

test('a tool that is lowered while its card is open does not run', async () => {
  await creates();
  await agent.sets('acme_create', 'deny');
  await ada.reacts(cards()[0], '✅');
  expect(await creates()).toEqual(problem('denied'));
  expect(world.service.writes()).toEqual([]);
});

test('the owner shuts one of the built-in tools from chat', async () => {
  await ada.says('!level tool_call deny');
  expect(await agent.runs('acme_list')).toEqual(problem('denied', 'tool_call'));
});

test('a metered tool states its price, and asks once for each token', async () => {
  expect(await agent.runs('acme_report')).toEqual(PENDING);
  expect(dm.last.content.body).toContain('5 cents a call');
  await ada.reacts(dm.last, '✅');
  await world.passes(31 * MINUTE);
  expect(await agent.runs('acme_report')).toHaveProperty('text');
  expect(await (await newAgent()).runs('acme_report')).toEqual(PENDING);
});

test('a write whose redirect is refused was sent, so its outcome is unknown', async () => {
  await ada.says('!level acme_create allow');
  const location = `http://${world.service.host.replace('127.0.0.1', 'localhost')}/`;
  world.service.intercept = () => ({ status: 307, headers: { location } });
  expect(await creates()).toEqual(problem('unknown_outcome'));
  expect(world.service.writes()).toHaveLength(1);
});

test("connecting through an agent's link answers the request that was waiting in chat", async () => {
  const request = await ada.says('list my letters');
  const { url } = await agent.call('connection_ask', { service: 'birch' });
  await ada.signsIn('birch', { token: url.split('/').at(-1) });
  expect(dm.answersTo(request)).toEqual([expect.stringContaining('secret birch data of ada')]);
});

test('a key that the service turns down gives a link to reconnect that account', async () => {
  world.service.revoked.add('ada');
  expect(await agent.runs('acme_list')).toEqual(problem('connect_required', 'signed out'));
  world.service.revoked.clear();
  const { url, purpose } = await agent.call('connection_ask', { service: 'acme' });
  expect(purpose).toBe('reconnect');
  await ada.signsIn('acme', { token: url.split('/').at(-1) });
  expect(await agent.runs('acme_list')).toEqual({ text: 'secret acme data of ada' });
});

test('an approval does not outlive its workspace', async () => {
  await creates();
  const [card] = cards();
  const workspace = await ada.workspace();
  await world.store.write((tx) => resetWorkspace(tx, workspace));
  await ada.connects('acme');
  await ada.reacts(card, '✅');
  expect(world.service.writes()).toEqual([]);
  await expect(creates()).rejects.toThrow();
});

test("an agent's words stay text on the card", async () => {
  await creates('[x](https://elsewhere.example) <b>@room</b>\n> name: Other');
  expect(dm.last.content.formatted_body).not.toMatch(/<a |<b>/);
  expect(dm.last.content.body.match(/^(> )?name:/gm)).toHaveLength(1);
});
