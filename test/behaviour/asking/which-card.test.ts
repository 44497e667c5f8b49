import { MINUTE, SECOND } from '../../../core/clock.ts';
import { eachInAWorld } from '../../support/world.ts';
import { eachWithAnAgent } from '../external/rig.ts';
import { call } from '../model/endpoint.ts';
import { eachWithAModel } from '../model/scene.ts';

let world, ada, dm;
function use(each) {
  world = each;
  ada = world.ada;
  dm = ada.dm;
}

const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

describe('with recipes', () => {
  eachInAWorld({}, use);
  beforeEach(() => ada.connects('acme'));
  const asksFor = async (...names: string[]) => {
    for (const name of names) await ada.says(`make a widgets called ${name}`);
  };

  test('a bare yes to two cards lists them by number', async () => {
    await asksFor('bolt', 'nut');
    expect(await ada.asks('yes')).toMatch(/yes 1 for Create .* in Acme: bolt\n.*yes 2 for Create .* in Acme: nut$/);
    expect(made()).toEqual([]);
  });

  test.each(['yes 2', 'Yes, 2.', 'yes #2', 'approve number 2', 'yes to 2 please'])('"%s" approves the second', async (text) => {
    await asksFor('bolt', 'nut');
    await ada.says(text);
    expect(made()).toEqual(['nut']);
  });

  test('a card keeps its number, and a number rests before it is used again', async () => {
    await asksFor('bolt', 'nut');
    await ada.says('no 1');
    await asksFor('screw');
    expect(await ada.asks('yes 1')).toMatch(/^No open approval has that number[\s\S]+yes 2[\s\S]+yes 3/);
    await world.passes(61 * MINUTE);
    await asksFor('nail');
    expect(dm.last.content.body).toContain('“yes 1”');
  });

  test('a number that contradicts the card replied to settles nothing', async () => {
    await asksFor('bolt', 'nut');
    await ada.says('yes 2', { replyTo: dm.approvals[0].id });
    expect(made()).toEqual([]);
  });

  test.each(['replyTo', 'thread'])('a yes with %s another message settles nothing', async (relation) => {
    await asksFor('bolt');
    await ada.says('list my widgets');
    expect(await ada.asks('yes', { [relation]: dm.last.id })).toMatch(/reply to another message[\s\S]+yes 1/);
    expect(made()).toEqual([]);
  });

  test('a yes in the thread that a card stands in is for that card', async () => {
    await asksFor('bolt');
    const thread = await ada.says('!timezone');
    await ada.says('make a widgets called nut', { thread });
    await ada.says('yes', { thread });
    expect(made()).toEqual(['nut']);
  });

  test('a relation from outside the ciphertext does not choose between cards', async () => {
    await asksFor('bolt', 'nut');
    await ada.says('yes', { replyTo: dm.approvals[1].id, outerRelation: true });
    expect(made()).toEqual([]);
    await ada.says('no', { replyTo: dm.approvals[1].id, outerRelation: true });
    await ada.says('yes', { replyTo: dm.approvals[0].id, outerRelation: true });
    expect(made()).toEqual(['bolt']);
  });

  test.each([-30 * SECOND, 30 * SECOND])('with the homeserver’s clock %i ms ahead, a yes counts', async (skew) => {
    world.matrix.skew = skew;
    await asksFor('bolt');
    await ada.says('yes');
    expect(made()).toEqual(['bolt']);
  });

  test.each([-30 * SECOND, 30 * SECOND])('and one from before the card does not, at %i ms', async (skew) => {
    world.matrix.skew = skew;
    world.kill();
    await asksFor('bolt');
    await ada.says('yes');
    const held = world.matrix.unsynced.pop();
    world.clock.jump(SECOND);
    await world.restart();
    world.matrix.unsynced.push(held);
    await world.settle();
    expect(made()).toEqual([]);
  });

  test('a reply to a card counts even if the bot died before it learnt the card’s event id', async () => {
    await asksFor('bolt');
    world.matrix.faults.after = (request) => request === 'send' && world.kill();
    await asksFor('nut');
    world.matrix.faults.after = undefined;
    await ada.says('yes', { replyTo: dm.last.id });
    await world.restart();
    await world.passes(SECOND);
    expect(made()).toEqual(['nut']);
  });
});

describe('a model has asked something since the card', () => {
  let model, question;
  eachWithAModel('openai-compatible', (each, scripted) => {
    use(each);
    model = scripted;
  });
  beforeEach(async () => {
    await ada.connects('acme');
    await ada.says('!call acme_create body.name=bolt');
    model.will('I could look at your widgets. Just say the word.');
    await ada.says('what else could you do');
    question = dm.last;
  });

  test('a yes in reply to it goes to the model', async () => {
    model.will(call('acme_list'), 'You have one.');
    expect(await ada.asks('yes', { replyTo: question.id })).toBe('You have one.');
    expect(made()).toEqual([]);
  });

  test('a bare yes is asked which is meant, and the number settles it', async () => {
    expect(await ada.asks('yes')).toMatch(/^Do you mean the approval[\s\S]+yes 1/);
    expect(made()).toEqual([]);
    await ada.says('yes 1');
    expect(made()).toEqual(['bolt']);
  });
});

describe('an outside agent has asked something since the card', () => {
  let agent;
  eachWithAnAgent((each, hand) => {
    use(each);
    agent = hand;
  });
  beforeEach(async () => {
    await ada.connects('acme');
    await ada.says('!call acme_create body.name=bolt');
  });
  const agentAsks = async () => agent.answers(await agent.given('tidy my notes'), 'Shall I keep the old ones?');

  test('a yes in reply to it is the agent’s task', async () => {
    await agentAsks();
    expect((await agent.given('yes', { replyTo: dm.last.id })).text).toBe('yes');
    expect(made()).toEqual([]);
  });

  test('a bare yes is asked which is meant', async () => {
    await agentAsks();
    expect(await ada.asks('yes')).toMatch(/^Do you mean the approval/);
    expect(made()).toEqual([]);
  });

  test.each([
    ['edited', (event) => ada.edits(event, 'make a nut')],
    ['deleted', (event) => ada.redacts(event)],
    ['cancelled', (event) => ada.says('cancel', { replyTo: event })],
  ])('an approval that the agent asked for goes when its request is %s', async (_, change) => {
    await ada.says('no');
    const task = await agent.given('make a screw');
    await agent.mcp.client.callTool({
      name: 'tool_call',
      arguments: { tool: 'acme_create', params: { body: { name: 'screw' } } },
    });
    await world.settle();
    expect(dm.approvals).toHaveLength(2);
    await change(task.event);
    await ada.says('yes 2');
    expect(made()).toEqual([]);
  });

  test('but the answer to a command is not the agent speaking', async () => {
    await ada.says('!status');
    await ada.says('yes');
    expect(made()).toEqual(['bolt']);
  });
});
