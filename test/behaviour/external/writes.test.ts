import { openSandbox } from '../../../connections/tokens/sandbox.ts';
import { MINUTE } from '../../../core/clock.ts';
import { createProxy } from '../../../web/proxy.ts';
import { PENDING, problem } from '../../unit/mcp/client.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

let world, ada, dm;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada, dm] = [each, hand, each.ada, each.ada.dm];
});

const COG = { name: 'Cog' };
const creates = (more: object = {}, body: object = COG) =>
  agent.calls('composio_exec', { toolkit: 'acme', action: 'create', arguments: { body }, ...more });
const sent = () => world.service.writes().length;

describe('a write at allow', () => {
  beforeEach(() => ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } }));

  test('is replayed to an agent that starts its task again, with another token and its keys in another order', async () => {
    await agent.given('make a Cog');
    await creates({}, { name: 'Cog', size: 2 });
    await world.restart();
    await agent.signIn();
    const [answer, note] = await agent.mcp.texts('tool_call', {
      tool: 'acme_create',
      params: { body: { size: 2, name: 'Cog' } },
    });
    expect(JSON.parse(answer)).toEqual(COG);
    expect(note).toMatch(/^Nothing was sent.*repeat: 2/);
    expect(sent()).toBe(1);
  });

  test('is replayed although other tasks have come and gone', async () => {
    const other = await agent.given('something else');
    await agent.given('make a Cog');
    await creates();
    await agent.answers(other, 'Done');
    await agent.given('are you there?');
    await creates();
    expect(sent()).toBe(1);
  });

  test('is replayed in the resume of its task', async () => {
    const task = await agent.given('make a Cog and list my letters');
    await creates();
    await agent.waits(task, 'birch');
    await agent.answers(task, '[no-send]');
    await ada.signsIn('birch');
    await creates();
    expect(sent()).toBe(1);
  });

  test('is sent once when it is made twice at the same moment', async () => {
    await agent.given('make a Cog');
    await Promise.all([creates(), creates()]);
    expect(sent()).toBe(1);
  });

  test('is not sent again if its outcome is unknown', async () => {
    await agent.given('make a Cog');
    world.service.intercept = () => 'hang up';
    await creates();
    expect(await creates()).toEqual(problem('unknown_outcome'));
    expect(sent()).toBe(1);
  });

  test('is sent again after it plainly failed', async () => {
    await agent.given('make a Cog');
    world.service.intercept = () => ({ status: 429 });
    await creates();
    world.service.intercept = undefined;
    expect(await creates()).toEqual(COG);
  });

  test('is sent once for each repeat that the agent numbers', async () => {
    await agent.given('make two Cogs');
    for (const repeat of [undefined, 2, 1, 2]) await creates({ repeat });
    expect(sent()).toBe(2);
  });

  test('is sent once for each task that the agent names', async () => {
    const tasks = [await agent.given('make a Cog'), await agent.given('and one more')];
    for (const { id } of [...tasks, ...tasks]) await creates({ task: id });
    expect(sent()).toBe(2);
  });

  test('is refused for a named task that the owner has taken back', async () => {
    const task = await agent.given('make a Cog');
    await ada.redacts(task.event);
    expect(await creates({ task: task.id })).toEqual(problem('declined', 'cancelled'));
    expect(sent()).toBe(0);
  });

  test('is sent for each of two equal requests', async () => {
    const tasks = [await agent.given('make a Cog'), await agent.given('make a Cog')];
    for (const task of tasks) await agent.answers(task, (await creates()).name);
    expect(sent()).toBe(2);
  });

  test('is sent each time while no task is open', async () => {
    await creates();
    await creates();
    expect(sent()).toBe(2);
  });

  test('leaves nothing in the journal once its task has ended', async () => {
    const task = await agent.given('make a Cog');
    await agent.answers(task, (await creates()).name);
    expect(await world.store.db.selectFrom('calls').selectAll().execute()).toEqual([]);
  });

  test('is replayed to sandboxed code too, which can number a repeat', async () => {
    await agent.given('make a Cog');
    const caller = { workspace: (await ada.workspace()).id, tier: 'owner', actor: 'Agent', conversation: 'agent' } as const;
    async function posts(more: object = {}) {
      const { token } = await openSandbox(world.connections, caller, 'acme');
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...more };
      const request = { method: 'POST', headers, body: JSON.stringify(COG) };
      return (await createProxy(world.connections).request('/proxy/acme/acme/things', request)).headers;
    }
    await posts();
    expect((await posts()).has('connect-bot-replay-of')).toBe(true);
    await posts({ 'connect-bot-repeat': '2' });
    expect(sent()).toBe(2);
  });
});

describe('an approved write', () => {
  let task;
  beforeEach(async () => {
    await ada.connects('acme');
    task = await agent.given('make a Cog');
    await creates();
    await ada.says('yes', { replyTo: dm.last.id });
    await creates();
  });

  test('is replayed, with no second card, after its outcome was fetched', async () => {
    await world.passes(3 * MINUTE);
    expect(await creates()).toEqual(COG);
    expect(sent()).toBe(1);
  });

  test('does not stand for a numbered repeat', async () => {
    expect(await creates({ repeat: 2 })).toEqual(PENDING);
  });

  test('does not stand for the same write of the next task', async () => {
    await agent.answers(task, 'Made it');
    await agent.given('make a Cog');
    expect(await creates()).toEqual(PENDING);
  });
});

test('a read is never replayed', async () => {
  await ada.connects('acme');
  await agent.given('watch my widgets');
  await agent.execs('acme', 'list');
  world.service.intercept = () => ({ json: { text: 'changed' } });
  expect(await agent.execs('acme', 'list')).toEqual({ text: 'changed' });
});
