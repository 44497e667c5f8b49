import { MatrixFailure } from '../../../bot/transport.ts';
import { MINUTE } from '../../../core/clock.ts';
import { BOT, eachInAWorld } from '../../support/world.ts';

let world, ada, bob, gus, dm, room;
eachInAWorld({}, (each) => {
  world = each;
  ({ ada, bob, gus } = world);
  dm = ada.dm;
  room = world.room([ada, bob, world.tim, world.col, gus], { name: 'Team' });
});

const POINTER = 'I’ve sent the answer to your DM.';
const VIDEO = 'Found: a public video';

describe('being addressed', () => {
  beforeEach(() => ada.connects('acme'));
  const pill = `<a href="https://matrix.to/#/${BOT}">Helpful Bot</a>`;

  test.each([
    ['a pill', { body: 'Helpful Bot: find widgets videos', formatted_body: `${pill}: find widgets videos` }],
    ['a pill at the end', { body: 'find widgets videos Helpful Bot', formatted_body: `find widgets videos ${pill}` }],
    [
      'a pill with signs in its name',
      { body: "Ada's Q&A: find widgets videos", formatted_body: `${pill.replace('Helpful Bot', 'Ada&#x27;s Q&amp;A')}: x` },
    ],
    ['a Markdown pill', { body: `[Helpful Bot](https://matrix.to/#/${BOT}) find widgets videos` }],
    [
      'an older client’s pill',
      { body: 'Helpful Bot: find widgets videos', formatted_body: `${pill}: x`, 'm.mentions': undefined },
    ],
    ['its id, typed', { body: `${BOT} find widgets videos`, 'm.mentions': {} }],
  ])('%s is a mention', async (_, content) => {
    expect(room.answersTo(await ada.says('', { in: room, content }))).toEqual([VIDEO]);
  });

  test.each([
    ['plain talk', { body: 'find widgets videos' }],
    ['its name as a word', { body: 'bot: find widgets videos' }],
    ['a mention of the room', { body: '@room find widgets videos', 'm.mentions': { room: true } }],
    ['an id that starts like its own', { body: `${BOT}.example find widgets videos`, 'm.mentions': undefined }],
    ['a pill inside a quote', { body: 'yes', formatted_body: `<mx-reply>${pill}</mx-reply>yes`, 'm.mentions': undefined }],
    ['an exclamation', { body: '!!! wow' }],
  ])('%s is none', async (_, content) => {
    await ada.says('', { in: room, mention: false, content });
    expect([...room.fromBot, ...dm.fromBot]).toEqual([]);
  });

  test('a command and a reply to the bot need no mention, and a reply to somebody else does', async () => {
    const first = await ada.says('!call acme_videos', { in: room, mention: false });
    await ada.says('find widgets videos', { in: room, mention: false, replyTo: room.last.id });
    await ada.says('find widgets videos', { in: room, mention: false, replyTo: first });
    expect(room.texts).toEqual([expect.stringContaining('a public video'), VIDEO]);
  });

  test('a thread needs no mention until a third person writes in it', async () => {
    const thread = await ada.says('find widgets videos', { in: room });
    const inThread = () => ada.says('find widgets videos', { in: room, mention: false, thread });
    expect(room.answersTo(await inThread())).toEqual([VIDEO]);
    await gus.says('nice one', { in: room, mention: false, thread });
    expect(room.answersTo(await inThread())).toEqual([]);
  });

  test('a thread under somebody else’s message, or one that the bot has no part in, is not its own', async () => {
    const theirs = await gus.says('hello all', { in: room, mention: false });
    await ada.says('find widgets videos', { in: room, thread: theirs });
    await ada.says('find widgets videos', { in: room, mention: false, thread: theirs });
    const hers = await ada.says('notes to self', { in: room, mention: false });
    await ada.says('find widgets videos', { in: room, mention: false, thread: hers });
    expect(room.texts).toEqual([VIDEO]);
  });
});

describe('where an answer goes', () => {
  beforeEach(() => ada.connects('acme'));

  test.each([
    ['what was read from an account', 'list my widgets', /secret acme data/],
    ['one private call among public ones', 'find widgets videos and list my widgets', /public video[\s\S]+secret acme data/],
    ['the list of connections', 'which apps am I connected to?', /ada@acme\.example/],
    ['a tool that is denied', '!call acme_keys', /!level acme_keys allow/],
  ])('%s goes to the DM, and the room gets one line', async (_, text, answer) => {
    const request = await ada.says(text, { in: room });
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(answer)]);
    expect(dm.last.content['m.mentions']).toEqual({ user_ids: [ada.id] });
    expect(room.fromBot.map(({ content }) => content.body)).toEqual([POINTER]);
    expect(room.repliesTo(request)).toHaveLength(1);
  });

  test('an error from a public operation is private', async () => {
    world.service.intercept = () => ({ status: 404, json: { message: 'no access for ada@acme.example' } });
    expect(dm.answersTo(await ada.says('find widgets videos', { in: room }))).toEqual([expect.stringContaining('no access for')]);
    expect(room.texts).toEqual([POINTER]);
  });

  test('a private call before a pause taints what comes after it', async () => {
    await ada.says('list my widgets and make a widgets called x', { in: room });
    await ada.says('yes');
    expect(dm.last.content.body).toMatch(/secret acme data[\s\S]+Made x/);
    expect(room.texts).toEqual([POINTER]);
  });

  test('the owner can make a tool public, and private again', async () => {
    await ada.says('!public acme_list');
    await ada.says('list my widgets', { in: room });
    await ada.says('!private acme_*');
    await ada.says('find widgets videos', { in: room });
    expect(room.texts).toEqual(['Found: secret acme data of ada', POINTER]);
  });

  test('!share posts an answer in the room that asked, once, without a word about connecting', async () => {
    const request = await ada.says('list my letters', { in: room });
    const [card] = dm.cards;
    await ada.signsIn('birch');
    const answer = dm.last;
    expect(await ada.asks('!share', { replyTo: card.id })).toMatch(/as a reply to one of my answers/);
    expect(await bob.asks('!share', { replyTo: answer.id })).toMatch(/as a reply to one of my answers/);
    expect(await ada.asks('!share', { replyTo: answer.id })).toBe('I’m posting it in Team.');
    expect(await ada.asks('share this', { replyTo: answer.id })).toMatch(/already/);
    expect(room.answersTo(request)).toEqual([POINTER, 'Found: secret birch data of ada']);
  });

  test('an answer for a room that the bot was removed from goes to the DM', async () => {
    await ada.says('find letters videos', { in: room });
    await room.changes({ members: [ada.id, gus.id] });
    await ada.signsIn('birch');
    expect(dm.last.content.body).toContain(VIDEO);
  });
});

describe('which room is a DM', () => {
  test.each([
    ['has a third member or invitee', { members: [BOT, '@ada:test', '@gus:test'] }],
    ['is public', { joinRule: 'public' }],
    ['can be knocked on', { joinRule: 'knock' }],
    ['is world-readable', { history: 'world_readable' }],
    ['has a history setting that nobody knows', { history: 'org.example.custom' }],
  ])('not one that %s, even if the sync has not said so yet', async (_, facts) => {
    await ada.connects('acme');
    await dm.changes(facts, { unseen: true });
    await ada.says('list my widgets');
    expect(dm.texts).toEqual([POINTER]);
    expect(ada.dms.at(-1).texts).toEqual([expect.stringContaining('secret acme data')]);
  });

  test('a third person who turns up between the card and the sign-in gets no data, and the link moves', async () => {
    const request = await ada.says('list my widgets');
    const old = ada.newestToken;
    await dm.changes({ members: [BOT, ada.id, gus.id] });
    const [fresh] = ada.dms;
    expect(fresh.cards).toHaveLength(1);
    await expect(ada.signsIn('acme', { token: old })).rejects.toMatchObject({ code: 'link_unusable' });
    await ada.signsIn('acme');
    expect(fresh.answersTo(request)).toEqual([expect.stringContaining('secret acme data')]);
    expect(dm.fromBot.slice(1).map(({ content }) => content.body)).toEqual([POINTER]);
  });

  test('an approval in a DM that is one no longer counts only on its new card', async () => {
    await ada.connects('acme');
    await ada.says('make a widgets called x');
    const old = dm.last;
    await dm.changes({ members: [BOT, ada.id, gus.id] });
    await ada.reacts(old, '✅');
    await ada.says('yes', { replyTo: old.id });
    expect(world.service.writes()).toEqual([]);
    await ada.reacts(ada.dms[0].messages[0], '✅');
    expect(world.service.writes()).toHaveLength(1);
  });

  test('a room that the owner is still setting up is not preferred to their DM', async () => {
    await ada.connects('acme');
    await ada.says('!status');
    const [unnamed, named] = [world.room([ada]), world.room([ada], { name: 'Project X' })];
    world.clock.jump(1);
    await ada.says('!timezone', { in: named });
    await ada.says('list my widgets', { in: room });
    expect([dm.last.content.body, unnamed.fromBot, named.texts.length]).toEqual([
      expect.stringContaining('secret acme data'),
      [],
      1,
    ]);
  });

  test('an owner who has no DM, or has left it, is given one', async () => {
    await bob.says('list my widgets', { in: room });
    const [first] = bob.dms;
    expect(first.cards).toHaveLength(1);
    await first.changes({ members: [BOT] });
    expect(bob.dms.map(({ cards }) => cards.length)).toEqual([1]);
  });

  test('with no DM to be had there is no data, and the room gets one neutral line', async () => {
    await bob.connects('acme');
    world.matrix.faults.before = (call) => {
      if (call === 'createDm') throw new MatrixFailure('refused', 'M_FORBIDDEN');
    };
    await bob.says('list my widgets', { in: room });
    await bob.says('list my letters', { in: room });
    await world.passes(31 * MINUTE);
    expect(room.texts).toEqual(
      Array(2).fill('I can’t reach you privately. Please start a direct message with me, then ask again.'),
    );
  });

  test('shared history is narrowed where the bot may, and mentioned once where it may not', async () => {
    const [may, mayNot] = [world.room([bob], { history: 'shared' }), world.room([ada], { history: 'shared' })];
    world.matrix.powerless.add(mayNot.id);
    await world.settle();
    await mayNot.changes({ name: 'Renamed' });
    expect(world.matrix.rooms.get(may.id).history).toBe('invited');
    expect(mayNot.texts).toEqual([expect.stringContaining('invited to this chat later could read')]);
    const given = world.logs.filter(({ line }) => line[1] === 'a send was given up');
    expect(given.map(({ level, line }) => [level, line[0].err])).toEqual([['info', undefined]]);
  });
});
