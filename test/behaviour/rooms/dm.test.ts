import { MINUTE } from '../../../core/clock.ts';
import { BOT, eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

let world, ada, dm;
const specs = (host) => ({
  soon: specOf(host, 'soon', 'rockets', { coming_soon: true }),
  local: specOf(host, 'local', 'reminders', { prefer_skill: 'macos-tools' }),
  'my-shop': specOf(host, 'my-shop', 'orders'),
});
eachInAWorld({ specs }, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

test('a request for an app that is not connected gets a card, and its answer after the sign-in', async () => {
  const request = await ada.says('list my widgets');
  expect(dm.messages).toHaveLength(1);
  const [card] = dm.cards;
  expect(card.content).toMatchObject({
    msgtype: 'm.text',
    'm.mentions': { user_ids: [ada.id] },
    'm.relates_to': { 'm.in_reply_to': { event_id: request } },
    'space.ag2.connector': { version: 1, for: ada.id, toolkits: [{ slug: 'acme' }] },
  });
  expect(card.content.body).toMatch(/^I can’t see Acme yet\.[\s\S]+https:\/\/connect\.test\/connect\/\S+\n/);
  expect(card.content.formatted_body.match(/<a /g)).toHaveLength(1);
  expect(card.content.formatted_body).not.toMatch(/<table|<details/);

  await ada.signsIn('acme');
  expect(dm.answersTo(request)).toEqual(['Acme is connected.\n\nFound: secret acme data of ada']);
  expect(dm.last.content).toMatchObject({ msgtype: 'm.text', 'm.mentions': { user_ids: [ada.id] } });
  expect(dm.editsOf(card).map(({ body }) => body)).toEqual(['This request needed Acme.\n\n🔌 Acme\n✅ Connected.']);
  expect(JSON.stringify(dm.editsOf(card))).not.toMatch(/\/connect\/|space\.ag2/);
});

test('a connected app answers at once, with no card and no ping', async () => {
  await ada.connects('acme');
  expect(await ada.asks('list my widgets')).toBe('Found: secret acme data of ada');
  expect(dm.last.content['m.mentions']).toEqual({});
});

test('one request gets one card for all its apps, and its answer after the last', async () => {
  await ada.connects('cedar');
  const request = await ada.says('list my widgets and list my letters and list my photos');
  expect(dm.cards.map(({ content }) => content['space.ag2.connector'].toolkits)).toEqual([[{ slug: 'acme' }, { slug: 'birch' }]]);
  const { next } = await ada.signsIn('acme');
  expect(dm.fromBot).toHaveLength(1);
  await ada.signsIn('birch', { token: next.split('/')[2] });
  expect(dm.answersTo(request)).toEqual([
    expect.stringMatching(/^Acme and Birch are connected\.[\s\S]+acme data[\s\S]+birch data[\s\S]+cedar data/),
  ]);
});

test('a slug has underscores where the name has dashes', async () => {
  await ada.says('list my orders');
  expect(dm.cards[0].content['space.ag2.connector'].toolkits).toEqual([{ slug: 'my_shop' }]);
});

test.each([
  ['!connect acme birch cedar dune elm fir', /6 apps, and a card holds 5/],
  ['!connect acmee', /don’t know an app called “acmee”\. The nearest is Acme/],
  ['connect acmee', /The nearest is Acme/],
  ['!connect', /takes the form !connect APP/],
  ['!connect soon', /Soon isn’t available yet/],
  ['list my rockets', /Soon isn.t available yet/],
  ['!connect local', /use the macos-tools skill/],
  ['list my reminders', /use the macos-tools skill/],
  ['!conect acme', /no command !conect: did you mean !connect\?/],
  ['!xyzzy', /no command !xyzzy: !help/],
  ['!', /no command/],
  ['   ', /write what you need/],
  ['\u200b', /write what you need/],
  ['x '.repeat(9000), /16,000 characters/],
  ['sing a song about widgets', /don't know how/],
])('bad input %# gets one sentence and no card', async (text, sentence) => {
  expect(await ada.asks(text)).toMatch(sentence);
  expect(dm.messages).toHaveLength(1);
});

test.each([
  ['an image', { msgtype: 'm.image', url: 'mxc://test/1' }, /^What shall I do with “list my widgets”/],
  ['a voice message', { msgtype: 'm.audio', url: 'mxc://test/1', 'org.matrix.msc3245.voice': {} }, /^I can’t listen to that/],
  ['a location', { msgtype: 'm.location', geo_uri: 'geo:1,2' }, /only read text/],
])('%s gets one reply, and its body is no request', async (_, content, reply) => {
  expect(await ada.asks('list my widgets', { content })).toMatch(reply);
});

test.each([
  ['a notice', { msgtype: 'm.notice' }],
  ['an edit with no new content', { 'm.relates_to': { rel_type: 'm.replace', event_id: '$x' } }],
  ['a redacted message', { msgtype: undefined, body: undefined }],
])('%s is no request', async (_, content) => {
  await ada.says('list my widgets', { content });
  expect(dm.fromBot).toEqual([]);
});

test('content of the wrong shape stops nothing', async () => {
  for (const odd of [7, null, [], { user_ids: 3, event_id: {}, rel_type: [], 'm.in_reply_to': 1 }]) {
    await ada.says('', {
      content: { body: odd, formatted_body: odd, 'm.mentions': odd, 'm.relates_to': odd, 'm.new_content': odd },
    });
  }
  expect(dm.texts).toEqual(Array(4).fill(expect.stringMatching(/write what you need/)));
});

test('the bot’s own events are no requests', async () => {
  world.matrix.unsynced.push({
    kind: 'event',
    room: dm.id,
    id: '$own',
    sender: BOT,
    sentAt: 0,
    type: 'm.room.message',
    content: { msgtype: 'm.text', body: '!help' },
  });
  await world.settle();
  expect(dm.fromBot).toEqual([]);
});

test('the quote at the start of an old-style reply is not the request', async () => {
  await ada.connects('acme');
  const answer = await ada.asks(`> <${BOT}> list my letters\n> and more\n\nlist my widgets`, { replyTo: '$earlier' });
  expect(answer).toBe('Found: secret acme data of ada');
});

test('an answer stays in its request’s thread', async () => {
  const request = await ada.says('list my widgets', { thread: '$root' });
  await ada.signsIn('acme');
  const relation = { rel_type: 'm.thread', event_id: '$root', is_falling_back: false, 'm.in_reply_to': { event_id: request } };
  expect(dm.messages.map(({ content }) => content['m.relates_to'])).toEqual([relation, relation]);
});

test('what a service says stays text, and pings nobody', async () => {
  await ada.connects('acme');
  const text = `@room ${world.bob.id} <img src=x> [click](https://evil.example) **bold**`;
  world.service.intercept = () => ({ json: { text } });
  expect(await ada.asks('list my widgets')).toBe(`Found: ${text}`);
  expect(dm.last.content.formatted_body).not.toMatch(/<img|<a |<strong/);
  expect(dm.last.content['m.mentions']).toEqual({});
});

test('a request is read in the zone that pairing brings, although it was sent before', async () => {
  const recipes = [
    {
      say: ['book {when}'],
      slots: { when: { type: 'period' } },
      tool: 'create',
      params: { body: { name: '{when.start}' } },
      reply: 'Booked',
    },
  ];
  await world.restart({ specs: (host) => ({ diary: specOf(host, 'diary', 'entries', { recipes }) }) });
  await ada.says('book tomorrow at 1pm');
  await ada.says('!timezone Pacific/Honolulu');
  await ada.signsIn('diary', { levels: { reads: 'allow', writes: 'allow' } });
  // It is 23:00 on 11 January there.
  expect(world.service.writes().map(({ body }) => JSON.parse(body).name)).toEqual(['2027-01-12T13:00:00-10:00']);
});

test('a message whose key comes after the owner was asked to send it again does not run as well', async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  const room = world.room([ada, world.gus]);
  const content = { msgtype: 'm.text', body: `${BOT} make a widgets called bolt` };
  const headers = ['$first', '$second'].map((id) => ({ room: room.id, id, sender: ada.id, sentAt: world.clock.now() }));
  world.matrix.unsynced.push(...headers.map((header) => ({ kind: 'undecryptable', ...header })));
  const encryption = { outerRelation: false, late: true };
  world.matrix.unsynced.push(
    ...headers.map((header) => ({ kind: 'event', type: 'm.room.message', content, encryption, ...header })),
  );
  await world.settle();
  expect(world.service.writes()).toEqual([]);
  expect(dm.answersTo('$first')).toEqual([expect.stringMatching(/couldn’t decrypt/)]);
  expect(dm.answersTo('$second')).toEqual([expect.stringMatching(/only now reached me/)]);
});

test('past 60 requests in a minute there is one refusal, and the next minute is a new one', async () => {
  for (let count = 0; count < 70; count++) ada.sends('!timezone');
  await world.settle();
  expect(dm.texts.filter((text) => /time zone/.test(text))).toHaveLength(60);
  expect(dm.texts.slice(60)).toEqual([expect.stringMatching(/more than I can take in one minute/)]);
  await world.passes(MINUTE);
  expect(await ada.asks('!timezone')).toMatch(/time zone/);
});

test('a backlog that was sent slowly is answered whole', async () => {
  world.kill();
  for (let count = 0; count < 70; count++) {
    ada.sends('!timezone');
    world.clock.jump(10_000);
  }
  await world.restart();
  expect(dm.texts.filter((text) => /time zone/.test(text))).toHaveLength(70);
});

test('a message whose key never comes is told of once', async () => {
  world.matrix.unsynced.push({ kind: 'undecryptable', room: dm.id, id: '$lost', sender: ada.id, sentAt: world.clock.now() });
  await world.settle();
  expect(dm.answersTo('$lost')).toEqual([expect.stringMatching(/couldn’t decrypt/)]);
});

test('the bot accepts invitations from owners only', async () => {
  const rooms = [ada, world.tim, world.col, world.gus].map(({ id }) => {
    const room = world.matrix.create({ members: [id] });
    world.matrix.unsynced.push({ kind: 'invite', room, sender: id });
    return room;
  });
  await world.settle();
  expect(world.matrix.calls.toSorted()).toEqual([`join ${rooms[0]}`, ...rooms.slice(1).map((room) => `leave ${room}`)]);
  const logged = world.logs.filter(({ line }) => line[1]?.includes('not under "owners"')).map(({ line }) => line[0].user);
  expect(logged.toSorted()).toEqual([world.tim, world.col, world.gus].map(({ id }) => id).toSorted());
});
