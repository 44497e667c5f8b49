import { listAccounts } from '../../connections/accounts/accounts.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';

let world, ada, dm, room;
function use(each) {
  world = each;
  ada = world.ada;
  dm = ada.dm;
  room = world.room([ada, world.bob]);
}

const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

describe('switching', () => {
  eachInAWorld({}, use);
  beforeEach(async () => {
    for (const app of ['acme', 'birch']) for (const account of ['ada', 'work']) await ada.connects(app, { account });
    await world.passes(SECOND);
  });
  const defaults = async () =>
    (await listAccounts(world.store.db, (await ada.workspace()).id))
      .flatMap(({ is_default, label }) => (is_default ? label.replace('.example', '') : []))
      .sort()
      .join(' ');

  test.each([
    ['switch to my work account', 'work@acme work@birch'],
    ['Switch to work.', 'work@acme work@birch'],
    ['switch to my Acme work account', 'ada@birch work@acme'],
    ['switch Birch to my work account', 'ada@acme work@birch'],
    ['switch to my work account on Birch', 'ada@acme work@birch'],
  ])('"%s" changes the default, and "switch back" restores it', async (text, expected) => {
    expect(await ada.asks(text)).toMatch(/is now your default/);
    expect(await defaults()).toBe(expected);
    await ada.says('switch back');
    expect(await defaults()).toBe('ada@acme ada@birch');
  });

  test.each([
    ['switch to my school account', /^No account fits “school”. You have ada@acme/],
    ['switch to my example account', /^That fits .+ Which one/],
    ['switch back', /^There is no earlier account/],
  ])('"%s" changes nothing, and says why', async (text, reason) => {
    expect(await ada.asks(text)).toMatch(reason);
    expect(await defaults()).toBe('ada@acme ada@birch');
  });

  test('a request after the switch uses the new account', async () => {
    expect(await ada.asks('switch to my work account and list my widgets')).toContain('secret acme data of work');
  });

  test('a shared room hears nothing of it', async () => {
    await ada.says('switch to my work account', { in: room });
    expect(room.fromBot).toEqual([]);
    expect(dm.last.content.body).toContain('is now your default');
  });

  test('Switch in Settings takes an account that is connected already', async () => {
    await ada.signsIn('acme', { account: 'work', token: await ada.settingsToken('acme', 'switch') });
    expect(await defaults()).toBe('ada@birch work@acme');
  });
});

describe('answering a card', () => {
  eachInAWorld({}, use);
  beforeEach(() => ada.connects('acme'));
  const asksFor = async (...names: string[]) => {
    for (const name of names) await ada.says(`make a widgets called ${name}`);
  };

  test.each(['no, don’t send it', 'No wait…', 'no — don’t send it yet', 'don’t send'])('"%s" closes it', async (text) => {
    await asksFor('bolt');
    await ada.says(text);
    expect(await ada.asks('yes')).toBe('Nothing is waiting for a yes or a no.');
  });

  test('👍 on the card is told what approves it', async () => {
    await asksFor('bolt');
    await ada.reacts(dm.last, '👍🏽');
    expect(dm.last.content.body).toContain('please say “yes 1”');
    expect(made()).toEqual([]);
  });

  test.each([
    ['yes 1 and 3', ['bolt', 'screw']],
    ['Yes 1, 2 & 3.', ['bolt', 'nut', 'screw']],
    ['yes 1 and 4', []],
    ['yes to all', []],
  ])('of three, "%s" approves %j', async (text, names) => {
    await asksFor('bolt', 'nut', 'screw');
    await ada.says(text);
    expect(made().sort()).toEqual(names);
  });

  test.each([
    ['with a mention', () => ({})],
    ['in the thread', (request) => ({ mention: false, thread: request })],
    ['to nobody', () => ({ mention: false })],
  ])('a yes in the room that asked, %s, gets a private hint', async (_, how) => {
    const request = await ada.says('make a widgets called bolt', { in: room });
    await ada.says('yes', { in: room, ...how(request) });
    expect(dm.last.content.body).toMatch(/here, in our DM.+yes 1/s);
    expect(made()).toEqual([]);
    expect(room.fromBot).toEqual([]);
  });

  test('a no to the bot in the room that asked declines, and one to nobody does not', async () => {
    const request = await ada.says('make a widgets called bolt', { in: room });
    await ada.says('no', { in: room, mention: false });
    expect(dm.answersTo(request)).toEqual([]);
    await ada.says('no', { in: room });
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('I haven’t done that')]);
  });
});

describe('"share that with the room"', () => {
  eachInAWorld({}, use);
  beforeEach(async () => {
    await ada.connects('acme');
    await ada.says('list my widgets', { in: room });
  });
  const shared = () => room.texts.filter((text) => text.includes('secret'));

  test('posts the last answer, with thanks in between', async () => {
    await ada.says('count my widgets', { in: room });
    await ada.says('thanks');
    await ada.says('share that with the room');
    expect(shared()).toEqual(['Counted: secret acme data of ada']);
  });

  test.each([
    ['a private answer', 'count my widgets'],
    ['a public answer', 'find widgets videos'],
    ['a command', '!status'],
    ['a card', 'make a widgets called bolt'],
  ])('posts nothing older after %s in the DM', async (_, text) => {
    await ada.says(text);
    await ada.says('share that with the room');
    expect(shared()).toEqual([]);
  });

  test('said again, says that it is posted already', async () => {
    await ada.says('share that with the room');
    expect(await ada.asks('!share')).toContain('already');
    expect(shared()).toHaveLength(1);
  });

  test('posts nothing of another owner’s', async () => {
    await world.bob.says('share that with the room');
    expect(shared()).toEqual([]);
  });
});

describe('"cancel that"', () => {
  const agent = {
    async run({ text }, _state, tools) {
      if (text === 'cancel that') return { kind: 'answer', markdown: 'Remove it?' };
      if (!text.startsWith('show')) return undefined;
      const [{ id, app }] = await tools.accounts();
      const focus = text === 'show lunch' ? { kind: 'event', id: 'e1', label: 'Lunch', app, account: id } : undefined;
      return { kind: 'answer', markdown: 'Shown.', memory: { choices: [], items: [], focus, private: true } };
    },
  };
  eachInAWorld({ agent: agent as any }, use);
  beforeEach(async () => {
    await ada.connects('acme');
    await ada.says('show lunch');
  });

  test('after an answer about one thing, it is a request', async () => {
    expect(await ada.asks('cancel that')).toBe('Remove it?');
  });

  test.each([
    ['a card is open', () => ada.says('make a widgets called bolt'), /^Cancelled/],
    ['a later answer is about nothing', () => ada.says('show all'), /nothing to cancel/],
    ['the answer is old', () => world.passes(31 * MINUTE), /nothing to cancel/],
  ])('it is the command where %s', async (_, between, reply) => {
    await between();
    expect(await ada.asks('cancel that')).toMatch(reply);
  });
});
