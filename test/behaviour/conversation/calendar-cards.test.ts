import { ZONE } from './calendars.ts';
import { ada, add, card, changes, connect, diary, dm, events, google, store, titles, world } from './google-calendar.ts';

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
