import { MINUTE } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';
import { specOf } from '../support/world-service.ts';
import { eachWithAnAgent } from './external/rig.ts';

let world, ada, dm;
function use(each) {
  world = each;
  ada = world.ada;
  dm = ada.dm;
}

const CHATTER = ['hi', 'thanks!', 'got it', 'ok', '👍🏽', 'how are you?', 'bye'];

describe('with no model', () => {
  const slots = { size: { type: 'number', ask: 'Which size?' } };
  const recipes = [{ say: ['show size {size}'], slots, tool: 'list', reply: 'Size {{ size }}' }];
  eachInAWorld({ specs: (host) => ({ fir: specOf(host, 'fir', 'tickets', { recipes }) }) }, use);

  test('a first greeting says what the bot can do, and a later one is brief', async () => {
    expect(await ada.asks('hi')).toMatch(/Ask me for something.+!help/s);
    await ada.says('!status');
    expect(await ada.asks('Hey there 👋')).toBe('Hi! What can I do for you?');
  });

  test('each kind has its reply', async () => {
    for (const [text, reply] of [
      ['great, thank you so much 🙏', /^You’re welcome/],
      ['Hi, how’s it going?', /doing well/],
      ['Got it.', /^All right/],
      ['thanks, good night!', /^Bye/],
    ])
      expect(await ada.asks(text)).toMatch(reply);
  });

  test('a greeting in front of a request or a command is no small talk', async () => {
    await ada.connects('acme');
    expect(await ada.asks('Good morning, list my widgets')).toMatch(/^Found/);
    expect(await ada.asks('hi, what is connected?')).toMatch(/^You’re connected to/);
  });

  test('it leaves a card open, for a later yes', async () => {
    await ada.connects('acme');
    await ada.says('make a widgets called bolt');
    for (const text of CHATTER) expect(await ada.asks(text)).toMatch(/“yes”/);
    expect(world.service.writes()).toEqual([]);
    await ada.says('yes');
    expect(world.service.writes()).toHaveLength(1);
  });

  test('it leaves a question open', async () => {
    await ada.connects('fir');
    const request = await ada.says('show size');
    await ada.says('how are you?');
    await ada.says('7');
    expect(dm.answersTo(request).at(-1)).toBe('Size 7');
  });

  test('a shared room is greeted, and hears nothing of a card that is open', async () => {
    const room = world.room([ada, world.bob]);
    await ada.connects('acme');
    await ada.says('make a widgets called bolt', { in: room });
    for (const text of ['hi', 'thanks', 'ok']) await ada.says(text, { in: room });
    expect(room.texts).toEqual(['Hi! What can I do for you?']);
  });

  test('a guest’s thanks get no refusal', async () => {
    await world.gus.says('thanks');
    expect(world.gus.dm.fromBot).toEqual([]);
  });
});

describe('with an outside agent', () => {
  let agent;
  eachWithAnAgent((each, hand) => {
    use(each);
    agent = hand;
  });
  beforeEach(async () => agent.answers(await agent.given('tidy my notes'), 'Shall I keep the old ones?'));

  test.each(['ok', 'thanks', 'bye'])('"%s" in mid-conversation is the agent’s to answer', async (text) => {
    expect((await agent.given(text)).text).toBe(text);
  });

  test('long afterwards, the bot answers thanks itself', async () => {
    await world.passes(31 * MINUTE);
    expect(await ada.asks('thanks')).toBe('You’re welcome!');
  });
});
