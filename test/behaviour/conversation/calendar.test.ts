import { eachWithGoogle } from '../../support/apps.ts';
import { bare, Days, ZONE } from './calendars.ts';

let world, google, ada, dm, diary: Days, store;
eachWithGoogle(bare, (each, stand) => {
  [world, google, ada, dm, diary, store] = [each, stand, each.ada, each.ada.dm, new Days(each), stand.calendarsOf()];
  store.zone = ZONE;
  store.list.push(
    { id: 'club', summary: 'Rowing club', selected: true, accessRole: 'writer' },
    { id: 'hidden', summary: 'Old job', accessRole: 'reader' },
  );
});

const connect = async (levels = { reads: 'allow', writes: 'ask' }) => {
  await ada.connects('googlecalendar', { oauth: true, levels });
  await ada.says(`!timezone ${ZONE}`);
};
function add(summary: string, day: number, from: string, to: string, { calendar, ...more }: any = {}) {
  const [start, end] = [from, to].map((time) => ({ dateTime: diary.at(day, time).toISO() }));
  return store.save({ id: `raw${store.stored(calendar).size}id`, summary, start, end, ...more }, calendar);
}
const events = () => [...store.stored().values()].filter(({ status }) => status !== 'cancelled');
const titles = () => events().map(({ summary }) => summary);
const changes = () => google.requests.filter(({ method, path }) => method !== 'GET' && path.startsWith('/calendar'));
const card = () => dm.approvals.at(-1).content.body;

describe('looking', () => {
  beforeEach(() => connect());

  test('follows empty pages, counts every selected calendar, and says what it looked at', async () => {
    google.quirks.emptyPages = 2;
    add('Sculling', 1, '16:00', '17:00', { calendar: 'club' });
    add('Old stand-up', 1, '16:00', '17:00', { calendar: 'hidden' });
    const answer = await ada.asks('am I free tomorrow after 3pm?');
    expect(answer).toContain(`You have this on: ${diary.label(1)}, 15:00 to midnight, 2 calendars`);
    expect(answer).toContain('1. 16:00–17:00 · Sculling');
    expect(answer).toContain('15:00–16:00, 17:00 to midnight');
    expect(answer).not.toContain('Old stand-up');
  });

  test.each(['am I free tomorrow?', 'what do I have tomorrow', 'when is my next meeting', 'when is the piano lesson'])(
    '%j never says that there is nothing while a page is unread',
    async (text) => {
      google.quirks.emptyPages = 100;
      const answer = await ada.asks(text);
      expect(answer).toContain('this may not be all');
      expect(answer).not.toMatch(/free|Nothing|no event/);
    },
  );

  test('a declined invitation and a birthday are neither busy nor next', async () => {
    add('Sales pitch', 1, '09:00', '10:00', {
      attendees: [{ email: 'testuser@gmail.com', responseStatus: 'declined' }],
    });
    add('Bo’s birthday', 1, '00:00', '23:00', { eventType: 'birthday' });
    add('Piano lesson', 2, '09:00', '10:00');
    expect(await ada.asks('am I busy tomorrow morning')).toMatch(/^You’re free/);
    expect(await ada.asks('when’s my next appointment')).toMatch(/1\. [^\n]*Piano lesson/);
  });

  test('an event of several days stands under the day that was asked for, with its range', async () => {
    add('Regatta', 1, '00:00', '00:00', {
      start: { date: diary.at(1).toISODate() },
      end: { date: diary.at(4).toISODate() },
    });
    expect(await ada.asks('what have I got on the day after tomorrow')).toContain(
      `1. ${diary.label(1)} to ${diary.label(3)} · Regatta`,
    );
  });

  test('a loose name finds the event and its guests, and a miss shows what the day has', async () => {
    const attendees = [
      { email: 'kim@example.org', displayName: 'Kim Ito', responseStatus: 'accepted' },
      { email: 'bo@example.org' },
    ];
    add('Q3 Budget Review', 3, '10:00', '11:00', { attendees, location: 'Room 4' });
    const answer = await ada.asks('who is attending the budgt review?');
    expect(answer).toContain('Guests: Kim Ito (accepted), bo@example.org (not answered)');
    expect(answer).toContain('Where: Room 4');
    expect(await ada.asks('meetings with bo@example.org')).toMatch(/^Q3 Budget Review/);
    expect(await ada.asks('do I have anything with Kim in 3 days')).toMatch(/^Q3 Budget Review/);
    expect(await ada.asks('do I have a yoga class in 3 days')).toMatch(
      /no event like “yoga class”.*That time has:.*Q3 Budget Review/s,
    );
  });

  test('a slip in a question needs no card', async () => {
    expect(await ada.asks('whats on my calender tomorrow')).toContain('Nothing is on your calendar');
  });

  test('with the list of calendars denied, it reads the main one and says so', async () => {
    await ada.says('!level googlecalendar_calendar_calendar_list_list deny');
    expect(await ada.asks('anything on tomorrow?')).toBe(`Nothing is on your calendar: ${diary.label(1)}, your main calendar.`);
  });
});

describe('memory', () => {
  beforeEach(async () => {
    await connect();
    for (let count = 1; count <= 30; count++) add(`Slot ${count}`, 1, `${8 + (count >> 2)}:${(count % 4) * 15}`, '18:00');
    add('Piano lesson', 2, '09:00', '10:00');
  });

  test('"more" goes on counting, a number picks from either page, and both outlive a restart', async () => {
    expect(await ada.asks('show tomorrow’s agenda')).toMatch(/30 events.*\n25\. [^\n]*Slot 25\S* \S+\n\nThere is more/s);
    await world.restart();
    expect(await ada.asks('more')).toMatch(/\n26\. [^\n]*Slot 26\b/);
    expect(await ada.asks('the second one')).toMatch(/^Slot 2\b/);
    expect(await ada.asks('27')).toMatch(/^Slot 27\b/);
    expect(await ada.asks('31')).toBe('That list has 30 entries.');
    expect(await ada.asks('more')).toBe('I have no more of that to show.');
  });

  test.each(['remove 2, 4 and 5', 'cancel the second, fourth and the fifth one please'])(
    '%j gets a card for each',
    async (text) => {
      await ada.asks('show tomorrow’s agenda');
      const request = await ada.says(text);
      for (const slot of [2, 4, 5]) {
        expect(card()).toContain(`Slot ${slot}`);
        await ada.says('yes');
      }
      expect(dm.answersTo(request)).toEqual([expect.stringMatching(/Slot 2.*Slot 4.*Slot 5/s)]);
      expect(titles().slice(0, 3)).toEqual(['Slot 1', 'Slot 3', 'Slot 6']);
    },
  );

  test.each([
    ['remove 2 and 40', 'That list has 25 entries.'],
    ['remove 2 and lunch', 'No event is called just'],
    ['remove the second one on Friday', 'not sure what you mean'],
    ['remove 1, 2, 3, 4, 5 and 6', 'more than 5 requests'],
  ])('%j removes nothing', async (text, reason) => {
    await ada.asks('show tomorrow’s agenda');
    expect(await ada.asks(text)).toContain(reason);
    expect(dm.approvals).toEqual([]);
  });

  test('"and ...?" asks the same again, and keeps the hour', async () => {
    await ada.asks('am I free tomorrow at 9:30am');
    expect(await ada.asks('what about the day after tomorrow?')).toMatch(/09:30–10:30.*Piano lesson/s);
  });

  test('"the day after" and "an hour later" count from what was last looked at', async () => {
    await ada.asks('am I free tomorrow at 8am');
    expect(await ada.asks('and the day after?')).not.toContain('Piano lesson');
    expect(await ada.asks('what about an hour later')).toMatch(/09:00–10:00, .*Piano lesson/s);
  });

  test.each(['show my next 3 meetings', 'do I have time at 2 tomorrow', 'move it to friday'])(
    '%j points at no item',
    async (text) => {
      await ada.asks('what do I have tomorrow');
      expect(await ada.asks(text)).toMatch(/^(Next on your calendar|You have this on|Which one)/);
    },
  );

  test('a reply points at its own answer, and nothing else at the last', async () => {
    await ada.asks('what do I have in 2 days');
    const first = dm.last.id;
    await ada.asks('what do I have tomorrow');
    expect(await ada.asks('1', { replyTo: first })).toMatch(/^Piano lesson/);
  });

  test('an answer with no list keeps a number from an older one', async () => {
    await ada.connects('gmail', { oauth: true });
    await ada.asks('what do I have tomorrow');
    await ada.asks('show my inbox');
    expect(await ada.asks('2')).toContain('I have no list here');
  });

  test('a private item stays private when a shared room points at it, and another owner has none', async () => {
    const room = world.room([ada, world.bob, world.tim]);
    await ada.says('what do I have in 2 days', { in: room });
    await ada.says('show the first one', { in: room });
    expect(dm.last.content.body).toContain('Piano lesson');
    await world.bob.connects('googlecalendar', { oauth: true });
    await world.bob.says('show the first one', { in: room });
    expect(world.bob.dms[0].last.content.body).toContain('I have no list here');
    expect(room.texts).toHaveLength(3);
    expect(room.texts.join()).not.toContain('Piano');
  });

  const stored = async () => JSON.stringify(await world.store.db.selectFrom('memories').selectAll().execute());
  test.each([
    ['a redaction', (request) => ada.redacts(request)],
    ['a disconnect', () => world.store.write((tx) => tx.db.deleteFrom('accounts').execute())],
    ['its retention', () => world.passes(9 * 86_400_000)],
  ])('goes with %s', async (_, forget) => {
    const request = await ada.says('what do I have in 2 days');
    expect(await stored()).toContain('Piano lesson');
    await forget(request);
    expect((await stored()).includes('Piano lesson')).toBe(false);
    expect(await ada.asks('1')).toContain('I have no list here');
  });
});

describe('a card', () => {
  test('is a sentence with the local time, the guests and the clash, and exactly that is sent', async () => {
    await connect();
    add('Piano lesson', 1, '15:30', '16:30');
    const request = await ada.says('set up a call with kim@example.org tomorrow at 3pm for 45 minutes');
    expect(card().split('\n').slice(0, 7)).toEqual([
      'Shall I do this in Google Calendar as testuser@gmail.com?',
      '',
      'Add an event to your calendar',
      'Title: Call with kim@example.org',
      `When: ${diary.label(1)}, 15:00–15:45`,
      'Invites: kim@example.org',
      `Clashes with: Piano lesson, ${diary.label(1)}, 15:30–16:30`,
    ]);
    await ada.says('yes');
    expect(changes().map(({ path }) => path)).toEqual(['/calendar/v3/calendars/primary/events?sendUpdates=all']);
    expect(events()[1]).toMatchObject({
      attendees: [{ email: 'kim@example.org' }],
      start: { dateTime: diary.at(1, '15:00').toISO({ suppressMilliseconds: true }), timeZone: ZONE },
    });
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('Invited: kim@example.org.')]);
  });

  test.each([
    ['no, in 3 days', 3, '17:00–18:00', 'Haircut'],
    ['yes but make it 6pm', 1, '18:00–19:00', 'Haircut'],
    ['make it an hour later', 1, '18:00–19:00', 'Haircut'],
    ['a day later please', 2, '17:00–18:00', 'Haircut'],
    ['actually, make it 4', 1, '16:00–17:00', 'Haircut'],
    ['no, for 2 hours', 1, '17:00–19:00', 'Haircut'],
    ['no, 3', 1, '15:00–16:00', 'Haircut'],
    ['yes, 1', 1, '13:00–14:00', 'Haircut'],
    ['make it 7', 1, '19:00–20:00', 'Haircut'],
    ['no, until 7', 1, '17:00–19:00', 'Haircut'],
    ['call it Barber', 1, '17:00–18:00', 'Barber'],
  ])('is replaced by %j, and only the new one can run', async (correction, day, hours, title) => {
    await connect();
    const request = await ada.says('put Haircut in my calendar tomorrow at 5pm');
    const old = dm.last;
    await ada.says(correction);
    expect(card()).toContain(`Title: ${title}\nWhen: ${diary.label(day)}, ${hours}`);
    expect(dm.editsOf(old).at(-1).body).toContain('Withdrawn');
    await ada.reacts(old, '✅');
    expect(changes()).toEqual([]);
    await ada.says('yes');
    expect(titles()).toEqual([title]);
    expect(dm.answersTo(request)).toEqual([expect.stringContaining(`${diary.label(day)}, ${hours}`)]);
  });

  test('is said to be unchanged after a correction that was not understood', async () => {
    await connect();
    await ada.says('add Haircut to my calendar tomorrow at 5pm');
    expect(await ada.asks('yes but a bit shorter')).toContain('That has changed no open card');
  });

  test('to remove an event comes for "cancel that", right after it was added', async () => {
    await connect({ reads: 'allow', writes: 'allow' });
    await ada.says('add Lunch at Rosa’s to my calendar tomorrow at 1pm');
    expect(events()).toMatchObject([{ summary: 'Lunch at Rosa’s', location: 'Rosa’s' }]);
    await ada.says('cancel that');
    expect(card()).toContain('Remove an event from your calendar\nEvent: Lunch');
  });

  test('gains a guest and loses none with "also invite"', async () => {
    await connect();
    await ada.says('schedule a call with kim@example.org tomorrow at 3pm');
    await ada.says('also invite bo@example.org');
    expect(card()).toContain('Invites: kim@example.org, bo@example.org');
  });

  test('is not approved by a yes that may be for a later question', async () => {
    await connect();
    await ada.says('add Haircut to my calendar tomorrow at 5pm');
    expect(await ada.asks('show my calendar tomorrow quietly')).toContain('Say “yes”');
    expect(await ada.asks('yes')).toContain('Do you mean the approval');
    expect(changes()).toEqual([]);
    await ada.says('1');
    expect(dm.last.content.body).toContain('Nothing is on your calendar');
  });

  test('comes for "cancel 2" after a list', async () => {
    await connect();
    for (const [at, title] of ['One', 'Two'].entries()) add(title, 1, `1${at}:00`, `1${at}:30`);
    await ada.asks('what do I have tomorrow');
    await ada.says('cancel 2');
    expect(card()).toContain('Event: Two');
  });

  test('is not corrected by words that fit two, unless they are a reply', async () => {
    await connect();
    await ada.says('add Haircut to my calendar tomorrow at 5pm');
    const first = dm.last;
    await ada.says('add Swim to my calendar tomorrow at 1pm');
    expect(await ada.asks('no, 6pm')).toContain('more than one of the cards');
    await ada.says('no, 6pm', { replyTo: first.id });
    expect(card()).toMatch(/Haircut\nWhen: .*18:00/);
  });

  test('loses its sentence when the request is deleted', async () => {
    await connect();
    await ada.redacts(await ada.says('add Therapy to my calendar tomorrow at 5pm'));
    expect(dm.editsOf(dm.approvals[0])).toHaveLength(1);
    expect(JSON.stringify(dm.editsOf(dm.approvals[0]))).not.toContain('Therapy');
  });

  test('comes at allow too where the event was only pointed at, and names it without its id', async () => {
    await connect({ reads: 'allow', writes: 'allow' });
    add('Piano lesson', 1, '09:00', '10:00');
    await ada.asks('what do I have tomorrow');
    await ada.says('delete that');
    expect(card()).toContain(`Event: Piano lesson, ${diary.label(1)}, 09:00–10:00`);
    expect(card()).not.toMatch(/raw0id|events_delete/);
    expect(changes()).toEqual([]);
  });

  test('covers several writes, which stop at the first failure and say how far they got', async () => {
    await connect();
    for (const [at, title] of ['One', 'Two', 'Three'].entries()) add(title, 1, `1${at}:00`, `1${at}:30`);
    const request = await ada.says('clear my calendar tomorrow');
    expect(card()).toMatch(/Remove 3 events from your calendar\nEvent: One.*\nEvent: Two.*\nEvent: Three/);
    add('Added since', 1, '09:00', '09:30');
    store.save({ ...store.find('primary', 'raw1id'), location: 'Changed since' });
    await ada.says('yes');
    expect(dm.approvals).toHaveLength(1);
    expect(titles()).toEqual(['Two', 'Three', 'Added since']);
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/Done: One, .* I stopped at Two.*has been changed/s)]);
  });

  test('covers all the reads of an action at ask, and no later request', async () => {
    await connect({ reads: 'ask', writes: 'ask' });
    google.quirks.emptyPages = 1;
    add('Sculling', 1, '16:00', '17:00', { calendar: 'club' });
    const request = await ada.says('what do I have tomorrow');
    expect(card()).toContain('Look at your calendar\nWhen: tomorrow');
    await ada.says('yes');
    expect(dm.approvals).toHaveLength(1);
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('Sculling')]);
    await ada.says('and in 2 days?');
    expect(dm.approvals).toHaveLength(2);
  });

  test('for the reads does not cover the write, and a clash is not worth a card of its own', async () => {
    await connect({ reads: 'ask', writes: 'ask' });
    add('Piano lesson', 1, '09:00', '10:00');
    await ada.says('cancel the piano lesson tomorrow');
    await ada.says('yes');
    expect(card()).toContain('Remove an event');
    expect(changes()).toEqual([]);
    await ada.says('no');
    await ada.says('add Swim to my calendar tomorrow at 9:30am');
    expect(card()).toContain('Clashes with: not checked');
  });

  test('that is declined leaves the message’s other requests to be answered', async () => {
    await connect();
    add('Piano lesson', 2, '09:00', '10:00');
    const request = await ada.says(
      'add Swim to my calendar tomorrow at 1pm and show my agenda in 2 days and unsubscribe from that',
    );
    await ada.says('no');
    const [answer, ...others] = dm.answersTo(request);
    expect(others).toEqual([]);
    expect(answer).toMatch(/I did not add “Swim”.*Piano lesson.*Not done: “unsubscribe from that”\. I can’t unsubscribe/s);
    expect(changes()).toEqual([]);
  });
});

describe('a question', () => {
  beforeEach(() => connect({ reads: 'allow', writes: 'allow' }));

  test('comes where people would differ about the hour, and its number settles it', async () => {
    expect(await ada.asks('add Swim to my calendar tomorrow at 8')).toContain(
      `1. ${diary.label(1)}, 08:00\n2. ${diary.label(1)}, 20:00`,
    );
    await ada.says('2');
    expect(events()[0].start.dateTime).toContain('T20:00');
  });

  test('comes before an event with a longer name is removed', async () => {
    add('Board meeting prep', 1, '09:00', '10:00');
    expect(await ada.asks('cancel the board meeting tomorrow')).toContain('No event is called just “board”');
    await ada.says('no');
    expect(changes()).toEqual([]);
  });

  test('counts its answer’s "tomorrow" from the answer, which may come after midnight', async () => {
    await world.passes(+diary.at(0, '23:58') - world.clock.now());
    await ada.says('add Swim to my calendar');
    await world.passes(5 * 60_000);
    await ada.says('tomorrow at 1pm');
    expect(events()[0].start.dateTime).toContain(`${diary.at(1).toISODate()}T13:00`);
  });

  test('does not make a write that came before it again', async () => {
    await ada.says('add Swim to my calendar tomorrow at 1pm, then add Run to my calendar tomorrow at 8');
    await ada.says('the first one');
    expect(titles()).toEqual(['Swim', 'Run']);
  });
});
