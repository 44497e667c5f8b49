import { MINUTE } from '../../../core/clock.ts';
import { PENDING, problem } from '../../unit/mcp/client.ts';
import { eachWithAnAgent, type Hand } from '../external/rig.ts';
import { diarySpecs, event, servesDiary } from '../model/diary.ts';

let world, ada, dm, diary, agentFor;
let agent: Hand;
eachWithAnAgent((each, hand, another) => {
  [world, agent, ada, dm, agentFor] = [each, hand, each.ada, each.ada.dm, another];
});
beforeEach(async () => {
  await world.restart({ specs: diarySpecs });
  diary = servesDiary(world);
});

const ALL = ['DELETE dentist', 'DELETE budget', 'DELETE yoga'];
const lists = () => agent.calls('calendar_list', { when: 'tomorrow' });
const clears = () => agent.calls('calendar_delete', { when: 'tomorrow', which: 'all' });
const cards = () => dm.texts.filter((text) => text.includes('React with ✅'));
const says = (words: string) => expect.objectContaining({ text: expect.stringContaining(words) });

test('the actions are listed whatever is connected, and one whose app is missing says so', async () => {
  const { tools } = await agent.mcp.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['tool_call', 'calendar_list', 'acme_list_my_widgets']));
  expect(await lists()).toEqual(problem('connect_required', '"service":"diary"'));
});

describe('with reads allowed', () => {
  beforeEach(() => ada.connects('diary'));

  test('an item keeps its number through a later list and a restart, for its token alone', async () => {
    expect((await lists()).items[1]).toEqual({ number: 2, kind: 'event', label: expect.stringContaining('Budget review') });
    expect((await lists()).text).toMatch(/^4\. .*Dentist/m);
    await world.restart();
    expect(await agent.calls('calendar_find', { item: 2 })).toEqual(says('Budget review'));
    expect(await (await agentFor(ada)).calls('calendar_find', { item: 2 })).toEqual(problem('invalid', 'no event has'));
  });

  test('lists that are made side by side share no number', async () => {
    const both = await Promise.all([lists(), lists()]);
    expect(both.flatMap(({ items }) => items.map(({ number }) => number)).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('items go with their account', async () => {
    await lists();
    await world.store.write(({ db }) => db.deleteFrom('accounts').execute());
    expect(await agent.calls('calendar_find', { item: 2 })).toEqual(problem('invalid', 'no event has'));
  });

  test('"more" goes on until the list ends', async () => {
    diary.events = Array.from({ length: 27 }, (_, at) => event(`e${at}`, `Talk t${at + 101}`));
    expect((await lists()).more).toBe(true);
    expect(await agent.calls('calendar_list', { more: true, when: 'Friday' })).toEqual(problem('invalid', 'other values'));
    expect((await agent.calls('calendar_list', { more: true })).text).toMatch(/^26\. .*t126/m);
    expect(await agent.calls('calendar_list', { more: true })).toEqual(problem('invalid', 'no unfinished list'));
  });

  test.each([
    ['calendar_move', { item: 1, to: '30 minutes later' }, { start: { dateTime: '2027-01-13T10:30:00Z' } }],
    ['calendar_rename', { name: 'dentist', title: 'Hygienist' }, { summary: 'Hygienist' }],
    ['calendar_invite', { item: 1, guests: ['kim@example.org'] }, { attendees: [{ email: 'kim@example.org' }] }],
    ['calendar_respond', { name: 'dentist', answer: 'maybe' }, { attendees: [{ responseStatus: 'tentative' }] }],
  ])('%s %j is made once it is approved', async (tool, given, changed) => {
    if (tool === 'calendar_respond')
      Object.assign(diary.events[0], {
        organizer: { email: 'kim@example.org' },
        attendees: [{ email: 'ada@example.org', self: true }],
      });
    await lists();
    expect(await agent.calls(tool, given)).toEqual(PENDING);
    await ada.says('yes');
    expect(diary.events[0]).toMatchObject(changed);
    expect(diary.writes).toEqual(['PATCH dentist']);
  });

  test('finds free time of a length', async () => {
    expect(await agent.calls('calendar_find_time', { when: '3 hours tomorrow' })).toEqual(says('Wed 13 Jan, 13:00–18:00'));
  });

  test('a missing value is a question', async () => {
    expect(await agent.calls('calendar_create', { title: 'Lunch' })).toEqual(problem('question', 'When is it?'));
  });

  test('several writes take one card, which the bot runs as it was shown, once', async () => {
    expect(await Promise.all([clears(), clears()])).toEqual([PENDING, PENDING]);
    expect(cards()).toEqual([expect.stringMatching(/An agent.*Remove 3 events.*Dentist.*Budget review.*Yoga/s)]);
    diary.events.unshift(event('late', 'Added since the card', 13, 11));
    await world.restart();
    await ada.says('yes');
    expect(diary.writes).toEqual(ALL);
    expect(await clears()).toEqual(says('Removed'));
    expect(await clears()).toEqual(says('Removed'));
    expect(diary.writes).toEqual(ALL);
  });

  test('a crash among the writes repeats none, and the outcome says how far they got', async () => {
    await clears();
    const serve = world.service.intercept;
    world.service.intercept = (seen) => {
      if (seen.path.endsWith('/budget')) world.kill();
      return serve(seen);
    };
    ada.sends('yes');
    await world.until(() => diary.writes.length === 2);
    await world.restart();
    expect((await clears()).detail).toMatch(/^Done: Dentist.*I stopped at Budget review.*please check/s);
    expect(diary.writes).toEqual(ALL.slice(0, 2));
  });

  test('a "no" runs nothing', async () => {
    await clears();
    await ada.says('no');
    expect(await clears()).toEqual(problem('declined'));
    expect(diary.writes).toEqual([]);
  });

  test('an outside agent that starts its task again gets every write replayed', async () => {
    await ada.says('!level diary_calendar_events_delete allow');
    const { events } = diary;
    await agent.given('clear tomorrow');
    await clears();
    await ada.says('yes');
    await clears();
    await world.passes(3 * MINUTE);
    diary.events = events;
    const [, note] = await agent.mcp.texts('calendar_delete', { when: 'tomorrow', which: 'all' });
    expect(note).toMatch(/^Nothing was sent/);
    expect(diary.writes).toEqual(ALL);
  });

  test('tool_call’s level holds for actions', async () => {
    await ada.says('!level tool_call ask');
    expect(await lists()).toEqual(PENDING);
    await ada.says('!level tool_call deny');
    expect(await lists()).toEqual(problem('denied', 'tool_call'));
  });

  test('a preview runs none', async () => {
    await agent.signIn(true);
    expect(await lists()).toEqual(problem('preview'));
  });
});

describe('with reads at ask', () => {
  beforeEach(() => ada.connects('diary', { levels: { reads: 'ask', writes: 'ask' } }));

  test('an action’s reads take one card', async () => {
    expect(await lists()).toEqual(PENDING);
    await ada.says('yes');
    expect((await lists()).items).toHaveLength(3);
    expect(cards()).toEqual([expect.stringContaining('Look at your calendar')]);
  });

  test('that card does not cover the writes that follow, which take one more', async () => {
    await clears();
    await ada.says('yes');
    expect(await clears()).toEqual(PENDING);
    expect(diary.writes).toEqual([]);
    await ada.says('yes');
    expect(await clears()).toEqual(says('Removed'));
    expect(diary.writes).toEqual(ALL);
    expect(cards()).toHaveLength(2);
  });
});

describe('an outside agent’s answer for a shared room', () => {
  const POINTER = 'I’ve sent the answer to your DM.';
  let room;
  beforeEach(async () => {
    room = world.room([ada, world.gus]);
    await ada.connects('acme');
    await ada.connects('diary', { levels: { reads: 'ask', writes: 'ask' } });
  });
  async function answersAfter(work: () => Promise<unknown>) {
    const task = await agent.given('anything?', { in: room });
    await agent.calls('acme_find_widgets_videos', {});
    await work();
    await agent.answers(task, 'Look');
    return room.texts;
  }

  test('goes there after a public action', async () => {
    expect(await answersAfter(async () => {})).toEqual(['Look']);
  });

  test('does not after a private one', async () => {
    expect(await answersAfter(() => agent.calls('acme_list_my_widgets', {}))).toEqual([POINTER]);
  });

  test('nor after it has fetched the outcome of one that the bot ran earlier', async () => {
    await lists();
    await ada.says('yes');
    expect(await answersAfter(lists)).toEqual([POINTER]);
  });
});
