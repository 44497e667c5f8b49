import { openSandbox } from '../../../connections/tokens/sandbox.ts';
import { MINUTE } from '../../../core/clock.ts';
import { createProxy } from '../../../web/proxy.ts';
import { problem } from '../../unit/mcp/client.ts';
import { eachWithAnAgent, type Given, type Hand, refused, signsInUnnoticed } from './rig.ts';

let world, ada, dm, room, agentFor;
let agent: Hand;
eachWithAnAgent((each, hand, another) => {
  [world, agent, agentFor, ada, dm] = [each, hand, another, each.ada, each.ada.dm];
  room = world.room([ada, world.gus]);
});

const POINTER = 'I’ve sent the answer to your DM.';
const publicCall = () => agent.execs('acme', 'videos');
const WAYS: [string, (task: Given, text: string) => Promise<unknown>][] = [
  ['a result file', (task, text) => agent.answers(task, text)],
  ['room.message.send', (task, text) => agent.sends(task, text)],
];

async function throughTheProxy() {
  const caller = { workspace: (await ada.workspace()).id, tier: 'owner', actor: 'Agent', conversation: 'agent' } as const;
  const headers = { authorization: `Bearer ${(await openSandbox(world.connections, caller, 'acme')).token}` };
  const response = await createProxy(world.connections).request('/proxy/acme/acme/things', { headers });
  expect(await response.text()).toContain('secret acme data');
}

describe.each(WAYS)('an answer by %s', (_, deliver) => {
  beforeEach(() => ada.connects('acme'));

  test('goes to the room after a public call, and a search for tools', async () => {
    await agent.execs('acme', 'list');
    const task = await agent.given('find a video', { in: room });
    await agent.calls('composio_find', { query: 'videos', apps: ['acme'] });
    await agent.runs(['find', 'acme']);
    await deliver(task, (await publicCall()).title);
    expect([room.answersTo(task.event), dm.texts]).toEqual([['a public video'], []]);
  });

  test('goes to the DM after no call, and after any private one beside a public one', async () => {
    const others = [
      undefined,
      () => agent.execs('acme', 'list'),
      () => agent.calls('tool_call', { tool: 'acme_list' }),
      () => agent.calls('station_call', { tool: 'acme_keys' }),
      () => agent.calls('connection_search', {}),
      () => agent.runs(['status']),
      () => agent.runs(['status', 'acme']),
      () => agent.calls('connection_ask', { service: 'acme', account: 'nobody' }),
      () => agent.runs(['set-default', 'acme', 'ada']),
      throughTheProxy,
    ];
    for (const [number, other] of others.entries()) {
      const task = await agent.given(`question ${number}`, { in: room });
      await other?.();
      if (other) await publicCall();
      await deliver(task, `Answer ${number}`);
      expect([room.answersTo(task.event), dm.answersTo(task.event)]).toEqual([
        [POINTER],
        [expect.stringContaining(`Answer ${number}`)],
      ]);
    }
  });

  test('goes to the DM if it holds a connect link, a token, an account’s address or talk of connecting', async () => {
    const { url } = await agent.calls('connection_ask', { service: 'birch' });
    const texts = [
      url,
      `[here](${url.replaceAll('/', '&#47;')})`,
      agent.token,
      'Found as ADA@acme.example',
      'Acme is **connected**. A video',
    ];
    for (const [number, text] of texts.entries()) {
      const task = await agent.given(`question ${number}`, { in: room });
      await publicCall();
      await deliver(task, text);
    }
    expect(room.texts).toEqual(texts.map(() => POINTER));
  });

  test.each(['[dm-only]\nA video', 'A video\n\n[DM-Only]', 'A [dm-only] video'])(
    'goes to the DM, less the marker, as %j',
    async (text) => {
      const task = await agent.given('find a video', { in: room });
      await publicCall();
      await deliver(task, text);
      expect(room.texts).toEqual([POINTER]);
      expect(dm.answersTo(task.event)).toEqual([expect.stringMatching(/\n\nA video$/)]);
    },
  );

  test('stays private if a third person has joined the DM meanwhile', async () => {
    const task = await agent.given('list my widgets');
    await publicCall();
    await dm.changes({ members: ['@bot:test', ada.id, world.gus.id] }, { unseen: true });
    await deliver(task, 'Something private');
    expect(dm.texts).toEqual([POINTER]);
    expect(ada.dms[0].texts).toEqual([expect.stringContaining('Something private')]);
  });
});

test('[dm-only] does not hide the [no-send] after it', async () => {
  const task = await agent.given('find a video', { in: room });
  await agent.answers(task, '[dm-only]\n[no-send]');
  expect(dm.answersTo(task.event)).toEqual([expect.stringContaining('without an answer')]);
});

test.each([
  ['find', () => agent.runs(['find', 'birch'])],
  ['composio_find', () => agent.calls('composio_find', { query: 'videos' })],
  ['station_find', () => agent.calls('station_find', { query: 'videos' })],
  ['tool_search', () => agent.calls('tool_search', { keyword: 'videos' })],
])('an answer goes to the DM if %s has shown the agent another connected app', async (_, looks) => {
  await ada.connects('acme');
  await ada.connects('birch');
  const task = await agent.given('find a video', { in: room });
  await looks();
  await publicCall();
  await agent.answers(task, 'A video. Ada also has Birch.');
  expect(room.texts).toEqual([POINTER]);
});

test('a private call for one task keeps every open task’s answer from the room, but not another owner’s', async () => {
  await Promise.all([ada.connects('acme'), world.bob.connects('acme')]);
  const bobs = await agentFor(world.bob);
  const both = world.room([ada, world.bob]);
  const [hers, his] = [await agent.given('a video?', { in: both }), await bobs.given('a video?', { in: both })];
  await agent.given('list my widgets');
  await Promise.all([publicCall(), agent.execs('acme', 'list'), bobs.execs('acme', 'videos')]);
  await agent.answers(hers, 'Hers');
  await bobs.answers(his, 'His');
  expect(both.texts).toEqual([POINTER, 'His']);
});

test('of a card the room sees nothing, and its next event is the answer', async () => {
  const task = await agent.given('find widgets videos', { in: room });
  expect(await agent.execs('acme', 'videos')).toMatchObject({ error: 'connect_required' });
  const wait = await agent.waits(task, 'acme --private');
  expect(await agent.sends(task, 'Please connect Acme')).toMatchObject({ delivered: 'card' });
  await agent.answers(task, 'Check your DM');
  await ada.signsIn('acme');
  expect(room.fromBot).toEqual([]);
  await agent.answers(agent.resume(wait), (await publicCall()).title);
  expect(room.fromBot.map(({ content }) => content.body)).toEqual(['a public video']);
});

test('what was read before a card still keeps the resumed answer private', async () => {
  await ada.connects('birch');
  const task = await agent.given('find videos about my letters', { in: room });
  await agent.execs('birch', 'list');
  const wait = await agent.waits(task, 'acme --private');
  await ada.signsIn('acme');
  await agent.answers(agent.resume(wait), (await publicCall()).title);
  expect(room.texts).toEqual([POINTER]);
});

test('so does what was read after the card, before the agent let go of the task', async () => {
  await ada.connects('birch');
  const task = await agent.given('find videos about my letters', { in: room });
  const wait = await agent.waits(task, 'acme --private');
  await agent.execs('birch', 'list');
  await agent.answers(task, '[no-send]');
  await ada.signsIn('acme');
  await agent.answers(agent.resume(wait), (await publicCall()).title);
  expect(room.texts).toEqual([POINTER]);
});

test('what was read for a claimed request keeps the answer that settles it private', async () => {
  await ada.connects('birch');
  const task = await agent.given('find videos about my letters', { in: room });
  await agent.execs('birch', 'list');
  await agent.waits(task, 'acme --private');
  await agent.answers(task, '[no-send]');
  const carrier = await agent.given('and one about cats?', { in: room });
  await signsInUnnoticed(world, 'acme');
  expect((await agent.runs(['claim', room.id])).code).toBe(0);
  await publicCall();
  await agent.answers(carrier, 'Both answers');
  expect([room.texts, dm.answersTo(carrier.event)]).toEqual([[POINTER], [expect.stringContaining('Both answers')]]);
});

test('an account’s label stays out of the room, unless the owner said it there or it is part of a link', async () => {
  for (const [id, email] of [
    ['a', 'Night-Owl'],
    ['b', 'Ada'],
  ]) {
    world.service.intercept = ({ path }) => (path.endsWith('/me') ? { json: { id, email } } : undefined);
    await ada.connects('acme', { account: id });
  }
  const cases = [
    ['a video?', 'Found as **night**-owl.', false],
    ['a video of night-owl/clips?', 'Found in night-owl/clips.', true],
    ['another?', 'Found https://acme.example/night-owl/7', true],
    ['one more?', 'Night-owls are in this one, Ada.', true],
  ] as const;
  for (const [request, answer] of cases) {
    const task = await agent.given(request, { in: room });
    await publicCall();
    await agent.answers(task, answer);
  }
  expect(room.texts).toEqual(cases.map(([, answer, heard]) => (heard ? answer : POINTER)));
});

test('a timeout says nothing in the room', async () => {
  const task = await agent.given('anything?', { in: room });
  world.clock.jump(10 * MINUTE);
  await world.settle();
  expect([room.fromBot, dm.answersTo(task.event)]).toEqual([[], [expect.stringContaining('hasn’t answered')]]);
});

describe('room.message.send', () => {
  test('gives one answer, however often and in whatever order it comes beside a result', async () => {
    const [first, second] = [await agent.given('one?'), await agent.given('two?')];
    const sent = await Promise.all([agent.sends(first, 'One'), agent.sends(first, 'One')]);
    expect(sent.map(({ delivered }) => delivered).sort()).toEqual(['already', 'dm']);
    await world.restart();
    expect(await agent.sends(first, 'One again', { operation_id: 'another' })).toMatchObject({ delivered: 'dropped' });
    await agent.answers(first, 'One by file');
    await agent.answers(second, 'Two');
    expect(await agent.sends(second, 'Two by tool')).toMatchObject({ delivered: 'dropped' });
    expect(await agent.calls('room.message.send', { room: dm.id, body: 'More', operation_id: 'more' })).toEqual(
      problem('not_owner_task'),
    );
    expect(dm.texts).toEqual(['One', 'Two']);
  });

  test('with no reply_to answers the only task that it can be for, and does not guess between two', async () => {
    const task = await agent.given('my widgets?', { in: room });
    const toDm = (operation_id: string) => agent.calls('room.message.send', { room: dm.id, body: 'Private', operation_id });
    expect([await toDm('a'), await toDm('a')]).toMatchObject([{ delivered: 'dm' }, { delivered: 'already' }]);
    await agent.given('and my letters?', { in: room });
    expect(await toDm('b')).toEqual(problem('invalid', 'reply_to'));
    await agent.answers(task, 'I sent it to you in our DM.');
    expect([room.texts, dm.texts]).toEqual([[POINTER], [expect.stringContaining('Private')]]);
  });

  test('posts no card and nothing of extra_content', async () => {
    await ada.connects('acme');
    const task = await agent.given('find a video', { in: room });
    await publicCall();
    const card = { 'space.ag2.connector': { version: 1, for: ada.id, toolkits: [{ slug: 'birch' }] } };
    expect(await agent.sends(task, 'A card', { extra_content: card })).toEqual(problem('invalid', 'posts cards itself'));
    const extra_content = {
      leak: 'secret',
      formatted_body: 'secret',
      'm.mentions': { room: true },
      'm.new_content': { body: 'secret' },
    };
    await agent.sends(task, 'A video for @room', { extra_content });
    expect(room.fromBot.map(({ content }) => content)).toEqual([
      {
        msgtype: 'm.text',
        body: 'A video for @room',
        format: 'org.matrix.custom.html',
        formatted_body: '<p>A video for @room</p>',
        'm.mentions': {},
        'm.relates_to': { 'm.in_reply_to': { event_id: task.event } },
      },
    ]);
  });

  test('does not repeat a private card in the room', async () => {
    const task = await agent.given('list my widgets', { in: room });
    await agent.waits(task, 'acme --private');
    await agent.sends(task, dm.last.content.body, { operation_id: `${task.id}:connect-card` });
    await agent.sends(task, dm.last.content.body);
    expect(room.fromBot).toEqual([]);
  });

  test('reaches no room but its task’s', async () => {
    await ada.connects('acme');
    const other = world.room([ada, world.tim]);
    const task = await agent.given('find a video', { in: room });
    await publicCall();
    for (const { id } of [other, world.bob.dm, { id: '!unknown' }])
      expect(await agent.sends(task, 'A video', { room: id })).toEqual(problem('not_owner_task'));
    expect(world.matrix.events.filter(({ sender }) => sender === '@bot:test')).toEqual([]);
  });
});

test('a token reaches none of another workspace’s tasks, waits or cards, even in a room that both are in', async () => {
  const bobs = await agentFor(world.bob);
  const both = world.room([ada, world.bob]);
  const [task, open] = [await agent.given('list my widgets', { in: both }), await agent.given('and else?', { in: both })];
  const wait = await agent.waits(task, 'acme --private');
  const before = world.matrix.events.length;
  expect(await bobs.asks(open, 'card birch --private')).toEqual(refused('not_owner_task'));
  expect(await bobs.asks(open, 'card birch --private', '--owner', ada.id)).toEqual(refused('not_owner_task'));
  expect(await bobs.runs(['status', '--owner', ada.id])).toEqual(refused('wrong_account'));
  expect((await bobs.runs(['status', '--room', both.id])).json).toMatchObject({ pending_waits: [], private_cards: [] });
  expect(await bobs.runs(['claim', both.id])).toEqual({ code: 1, json: { claimed: [], pending: [], resumed: [] } });
  expect(await bobs.runs(['note', wait, 'Hello'])).toMatchObject({ code: 1, json: { noted: false, card: null } });
  expect(await bobs.runs(['verify-account', wait])).toMatchObject({ code: 1, json: { reason: 'no_such_wait' } });
  const stdin = JSON.stringify({ hook_event_name: 'PostToolUse', tool_input: { file_path: agent.path('tasks', open.id) } });
  expect(await bobs.runs(['precheck'], { stdin })).toEqual({ code: 0, json: undefined });
  for (const to of [both.id, dm.id, world.bob.dm.id])
    expect(await bobs.sends(open, 'Hello', { room: to })).toEqual(problem('not_owner_task'));
  expect(await bobs.sends(task, 'Hello', { operation_id: `${task.id}:connect-card` })).toEqual(problem('invalid'));
  expect(world.matrix.events).toHaveLength(before);
});
