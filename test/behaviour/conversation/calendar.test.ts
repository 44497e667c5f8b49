import { ada, add, card, connect, diary, dm, google, titles, world } from './google-calendar.ts';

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

  test('a “thing” is any event, and no title to look for', async () => {
    add('Piano lesson', 1, '09:00', '10:00');
    add('Sculling', 1, '16:00', '17:00');
    const answer = await ada.asks('what time is my last thing tomorrow');
    expect(answer).toContain('Sculling');
    expect(answer).not.toContain('Piano lesson');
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
