import { TYPED } from '../../bot/handlers/commands/reading/intent.ts';
import { noteTimezone } from '../../connections/sign-in/sessions.ts';
import { HOUR } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';
import { specOf } from '../support/world-service.ts';

let world, ada, dm;
const specs = (host) => ({
  agenda: specOf(host, 'agenda', 'plans', {
    recipes: [{ say: ['my plans {when}'], slots: { when: { type: 'period' } }, tool: 'list', reply: '{{ when.start }}' }],
  }),
  post: specOf(host, 'post', 'letters'),
});
eachInAWorld({ specs }, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

test.each(TYPED.flatMap((name) => [`!${name}`, `!${name.toUpperCase()} ${'<b>`*x* '.repeat(1500)}`]))(
  'command %# gets one reply whatever follows it',
  async (text) => {
    await ada.connects('acme');
    await ada.asks(text);
    expect(dm.last.content.formatted_body).not.toContain('<b>');
    expect(dm.last.content.body.length).toBeLessThan(1500);
  },
);

test('!help names every command that a person needs', async () => {
  const help = await ada.asks('what can you do?');
  expect(TYPED.filter((name) => !help.includes(`!${name}`))).toEqual(['help', 'disconnect']);
});

test.each([
  ['!status', 'Which apps am I connected to?', /Acme: ada@acme\.example[\s\S]+you to sign in to Cedar/],
  ['!status', 'is cedar connected?', /you to sign in to Cedar/],
  ['!apps', 'what can I connect?', /Acme \(connected\)[\s\S]+Birch\n/],
  ['!settings', 'please open settings', /connect\.test\/settings/],
  ['!timezone asia/tokyo', 'my time zone is Tokyo', /Asia\/Tokyo, where it is 18:00 on Tuesday/],
])('%s has a plain form', async (command, sentence, answer) => {
  await ada.connects('acme');
  await ada.says('list my photos');
  expect(await ada.asks(command)).toMatch(answer);
  expect(await ada.asks(sentence)).toBe(dm.texts.at(-2));
});

test.each(['!connect Acme, birch and CEDAR', 'Could you connect acme, Birch and cedar please?'])(
  '"%s" is one card',
  async (text) => {
    const request = await ada.says(text);
    expect(dm.cards.map(({ content }) => content['space.ag2.connector'].toolkits.length)).toEqual([3]);
    for (const app of ['acme', 'birch', 'cedar']) await ada.connects(app);
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/^Acme is connected as ada@acme\.example\.\nBirch.+\nCedar/)]);
  },
);

test.each(['connect my photos', 'connect cedar for me, please', 'switch to cedar', 'switch to my cedar account'])(
  '"%s" gets Cedar’s card',
  async (text) => {
    await ada.says(text);
    expect(dm.cards.map(({ content }) => content['space.ag2.connector'].toolkits)).toEqual([[{ slug: 'cedar' }]]);
  },
);

test('a sentence that only starts like a command goes to the agent', async () => {
  expect(await ada.asks('connect me with somebody in sales')).toMatch(/don't know how/);
});

test('where two apps can answer, the connected one does', async () => {
  await ada.connects('post');
  expect(await ada.asks('list my letters')).toMatch(/secret post data/);
});

test('the time zone starts as the browser’s, and dates count from when the message was sent', async () => {
  const session = await ada.browser();
  await world.store.write((tx) => noteTimezone(tx, session, 'Pacific/Auckland'));
  await world.store.write((tx) => noteTimezone(tx, session, 'Europe/Paris'));
  await ada.connects('agenda');
  world.kill();
  const request = await ada.says('my plans tomorrow');
  world.clock.jump(50 * HOUR);
  await world.restart();
  expect(dm.answersTo(request)).toEqual([expect.stringMatching(/^2027-01-13T00:00:00(\.000)?\+13:00$/)]);
  expect(await ada.asks('!timezone IST')).toMatch(/not a time zone/);
});

describe('tools', () => {
  beforeEach(() => ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } }));

  test('!tools shows each with its level', async () => {
    expect(await ada.asks('!tools search videos')).toMatch(/^• acme_videos \(allow, public\) Search public videos/);
  });

  test.each([
    ['name=123 size=4', '{"name":"123","size":4}'],
    ['body.name="two words" size=1917043659912705296', '{"name":"two words","size":1917043659912705296}'],
    ['name=“curly quotes”', '{"name":"curly quotes"}'],
    ['{"body": {"name": "a=b"}}', '{"name":"a=b"}'],
    ['```json\n{"body": {"name": "x"}}\n```', '{"name":"x"}'],
  ])('!call takes %s', async (args, body) => {
    await ada.asks(`!call acme_create ${args}`);
    expect(world.service.writes().map((seen) => seen.body)).toEqual([body]);
  });

  test.each([
    ['acme_create size=4', /name/],
    ['acme_create name=x size=big', /size/],
    ['acme_create name=two words', /can’t read “words”/],
    ['acme_create name=a name=b', /given twice/],
    ['acme_create {"body":', /not valid JSON/],
    ['acme_list __proto__.x=1', /__proto__/],
    ['acme_nothing', /no operation named nothing/],
    ['birch_nothing', /no operation named nothing/],
    ['acmee_list', /nearest is Acme/],
  ])('!call %s is refused before anything is sent', async (args, sentence) => {
    expect(await ada.asks(`!call ${args}`)).toMatch(sentence);
    expect(world.service.seen).toHaveLength(1);
  });

  test('!call on an app that is not connected gets a card, and runs afterwards', async () => {
    const request = await ada.says('!call birch_list limit=2');
    await ada.signsIn('birch');
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('secret birch data')]);
    expect(world.service.seen.at(-1).path).toBe('/birch/things?limit=2');
  });

  test('!call shows a service’s whole answer, so in a shared room only the owner’s own !public lets it out', async () => {
    const room = world.room([ada, world.gus]);
    await ada.says('!call acme_create name=x', { in: room });
    await ada.says('!public acme_create');
    await ada.says('!call acme_create name=y', { in: room });
    expect(room.texts).toEqual(['I’ve sent the answer to your DM.', expect.stringContaining('y')]);
  });

  test('the built-in tools have levels too, which a bare * leaves alone', async () => {
    expect(await ada.asks('!level * deny')).toBe('6 tools are now at deny.');
    expect(await ada.asks('!level tool_call ask')).toBe('tool_call is now at ask.');
  });
});
