import { CALDAV_SERVERS } from '../../../dev/servers/caldav.ts';
import {
  ada,
  agenda,
  card,
  days,
  dm,
  does,
  front,
  google,
  LEVELS,
  lines,
  onCaldav,
  onGoogle,
  proxy,
  servers,
  world,
} from './calendar-servers.ts';

const PIANO = { title: 'Piano lesson', day: 1, from: '09:00', to: '09:45' };
const STANDUP = { title: 'Standup', day: -13, from: '10:00', to: '10:15', rule: 'FREQ=WEEKLY;BYDAY=WE' };

describe.each(['google', ...CALDAV_SERVERS])('%s', (name) => {
  let app;
  beforeEach(async () => {
    app = name === 'google' ? onGoogle() : await onCaldav(name);
    await app.connect();
  });

  test('shows every calendar and a series that began earlier, and finds the gaps', async () => {
    for (const event of [PIANO, STANDUP, { title: 'Sculling', day: 1, from: '11:00', to: '17:30', club: true }])
      await app.add(event);
    expect(await lines('tomorrow')).toEqual(['09:00–09:45 · Piano lesson', '10:00–10:15 · Standup', '11:00–17:30 · Sculling']);
    expect(await ada.asks('2')).toContain(`When: ${days.label(1)}, 10:00–10:15 (it repeats)`);
    expect(await ada.asks('am I free tomorrow at 4pm')).toMatch(/^You have this on: .*2 calendars/);
    expect((await ada.asks('find me 45 minutes tomorrow')).match(/\d\d:\d\d–\d\d:\d\d/g)).toEqual(['08:00–09:00', '10:15–11:00']);
    expect(await ada.asks('find me 2 hours tomorrow')).toMatch(/^You have no 120 minutes free/);
  });

  test('adds an event with a place, a guest by name and a named calendar, and undoes it', async () => {
    await app.add({ ...PIANO, guests: ['kim.ito@example.org'] });
    const answer = await does('schedule a call with Kim in my rowing calendar tomorrow at 3pm at Pier; 4, left');
    expect(card()).toMatch(/Where: Pier; 4, left\n.*kim\.ito@example\.org.*\nCalendar: Rowing club/);
    expect(card().includes('not told')).toBe(!app.tells);
    expect(answer).toContain(app.tells ? 'Invited: kim.ito@example.org.' : 'Listed as guests but not told');
    expect(await ada.asks('show my rowing calendar tomorrow')).toContain('Pier; 4, left');
    await does('undo');
    expect(await lines('tomorrow')).toEqual(['09:00–09:45 · Piano lesson']);
  });

  test('a series keeps its hour when the clocks change, and stops at its end', async () => {
    await does('add Swim to my calendar every other Monday at 9am until May');
    expect(card()).toContain('When: Mon 18 Jan, 09:00–10:00\nRepeats: every 2 weeks on Monday, until Fri 30 Apr');
    expect(await agenda('from March 20 to May 31')).toMatch(
      /3 events.*29 Mar.*09:00–10:00.*12 Apr.*09:00–10:00.*26 Apr.*09:00–10:00/s,
    );
    await does('undo');
    expect(await lines('next week')).toEqual([]);
  });

  test('moves and renames, keeps what it does not know, and undoes', async () => {
    await app.add({ ...PIANO, guests: ['kim@example.org'] });
    expect(await does('move the piano lesson to 3')).toContain(`Moved Piano lesson to ${days.label(1)}, 15:00–15:45.`);
    await does('move it to Friday');
    await does('push it by 30 minutes');
    await does('rename it to Organ, "loud"');
    expect(await lines('on Friday')).toEqual(['15:30–16:15 · Organ, "loud"']);
    await does('undo');
    expect(await lines('on Friday')).toEqual(['15:30–16:15 · Piano lesson']);
    await does('move it to Saturday all day');
    expect(await lines('on Saturday')).toEqual(['All day · Piano lesson']);
    await does('undo');
    await does('invite bo@example.org to the piano lesson');
    expect(await ada.asks('who is coming to the piano lesson')).toMatch(/15:30–16:15.*kim@example.org.*bo@example.org/s);
    expect((await app.raw(PIANO.title)).match(/kept/g)).toHaveLength(2);
  });

  test('asks whether one occurrence or the series is meant', async () => {
    await app.add(STANDUP);
    expect(await ada.asks('move the standup to 11')).toContain(
      `1. Only this one: ${days.label(1)}, 10:00–10:15\n2. The whole series`,
    );
    await does('1');
    await does('cancel the standup next Wednesday');
    expect(card()).toContain('this occurrence only');
    expect(await agenda('from 13 to 28 January')).toMatch(/2 events.*13 Jan.*11:00–11:15.*27 Jan.*10:00–10:15/s);
    await does('undo');
    expect(await lines('next Wednesday')).toEqual(['10:00–10:15 · Standup']);
    await does('delete the standup', '2');
    expect(await lines('for the next 30 days')).toEqual([]);
    await does('undo');
    expect(await lines('for the next 10 days')).toEqual(['11:00–11:15 · Standup', '10:00–10:15 · Standup']);
  });

  test('moves and renames a whole series', async () => {
    await app.add(STANDUP);
    await does('move the whole standup series to Thursday at 2pm');
    await does('rename it to Huddle', 'series');
    expect(await agenda('next week')).toMatch(/1 event.*Thu 21 Jan.*14:00–14:15 · Huddle/s);
  });

  test('answers an invitation, and leaves the rest to its organiser', async () => {
    await app.add({ ...PIANO, organiser: 'kim@example.org', guests: ['bo@example.org'] });
    expect(await lines('tomorrow')).toEqual(['09:00–09:45 · Piano lesson · not answered']);
    expect(await ada.asks('move 1 to 3pm')).toContain('organised by kim@example.org');
    expect((await does('accept the invitation')).includes('was not told')).toBe(!app.tells);
    await does('say maybe to it');
    await does('decline it');
    expect(await ada.asks('am I free tomorrow at 9am')).toMatch(/^You’re free/);
    await does('undo');
    expect(await ada.asks('who is coming to the piano lesson')).toMatch(/bo@example.org \(not answered\).*You have said maybe/s);
  });

  test.each(['move the piano lesson to 3', 'cancel the piano lesson', 'undo'])(
    '%j never overwrites a change made elsewhere',
    async (text) => {
      await app.add(PIANO);
      if (text === 'undo') await does('move the piano lesson to 3');
      await ada.says(text);
      await app.add({ ...PIANO, to: '12:00' });
      await ada.says('yes');
      expect(dm.last.content.body).toContain('since I read it, so I left it as it is');
      expect(await lines('tomorrow')).toEqual(['09:00–12:00 · Piano lesson']);
    },
  );
});

describe.each(CALDAV_SERVERS)('only on %s', (name) => {
  test('reads dates, floating times, lengths and occurrences that were left out or moved', async () => {
    const app = await onCaldav(name);
    await app.connect();
    await app.put('date', [['SUMMARY:Regatta', 'DTSTART;VALUE=DATE:20270113']]);
    await app.put('floating', [['SUMMARY:Tea', 'DTSTART:20270113T233000', 'DURATION:PT20M']]);
    const daily = ['DTSTART;TZID=Europe/Berlin:20200101T200000', 'DTEND;TZID=Europe/Berlin:20200101T203000', 'RRULE:FREQ=DAILY'];
    await app.put('series', [
      ['SUMMARY:News', ...daily, 'EXDATE:20270113T190000Z'],
      [
        'SUMMARY:Early news',
        'RECURRENCE-ID;TZID=Europe/Berlin:20270601T200000',
        'DTSTART:20270113T010000Z',
        'DTEND:20270113T013000Z',
      ],
    ]);
    expect(await lines('tomorrow')).toEqual([
      'All day · Regatta',
      '08:00–08:30 · News',
      '14:00–14:30 · Early news',
      '23:30–23:50 · Tea',
    ]);
    expect(await lines('on Thursday')).toEqual([]);
    await does('clear my calendar from January 15 to January 17');
    expect(await lines('from January 15 to January 18')).toEqual(['08:00–08:30 · News']);
  });
});

describe('a CalDAV account', () => {
  const rewriting = (change: (text: string) => string) => async (_, pass) => {
    const answer = await pass();
    const headers = [...answer.headers].filter(([name]) => name !== 'content-length');
    return new Response(change(await answer.text()) || null, { status: answer.status, headers });
  };

  test('needs the right password', async () => {
    const fields = { instance: servers.radicale.url, username: servers.radicale.username };
    await expect(ada.connects('caldav', { fields, secrets: { password: 'not-the-password' } })).rejects.toThrow('did not accept');
  });

  test('sends nothing to a host that the server names and the owner did not', async () => {
    await (await onCaldav('radicale', front.url)).connect();
    proxy.between = rewriting((text) => text.replace(/(?<=calendar-home-set><href>)/, google.url));
    expect(await agenda('tomorrow')).toMatch(/not one of this account’s hosts.*further host/);
    expect(google.requests).toEqual([]);
  });

  test('follows an address to the further host that the owner gave', async () => {
    const { url, username, password } = servers.radicale;
    await (await onCaldav('radicale')).add(PIANO);
    await ada.connects('caldav', {
      fields: { instance: front.url, username, further_host: new URL(url).host },
      secrets: { password },
      levels: LEVELS,
    });
    const methods = new Set();
    const rewritten = rewriting((text) => text.replace(/(?<=calendar-home-set><href>)/, url));
    proxy.between = (request, pass) => rewritten(methods.add(request.method), pass);
    expect(await does('move the piano lesson to 3')).toContain('Moved');
    expect([...methods]).toEqual(['PROPFIND']);
  });

  test.each([
    ['', /^[^\n]*\n\nI can’t work out the times of 1 entry/],
    [';UNTIL=20200601T000000Z', /^You’re free/],
  ])('with a series that it cannot read and that ends %j, says %s', async (end, said) => {
    const app = await onCaldav('radicale');
    await app.connect();
    await app.put('odd', [
      ['SUMMARY:Odd', 'DTSTART:20200101T010000Z', `RRULE:FREQ=WEEKLY${end}`],
      ['SUMMARY:Odder', 'RECURRENCE-ID;RANGE=THISANDFUTURE:20200108T010000Z', 'DTSTART:20200108T020000Z'],
    ]);
    expect(await ada.asks('am I free tomorrow')).toMatch(said);
  });

  test('never writes back an event from which its password was scrubbed', async () => {
    const app = await onCaldav('radicale');
    await app.connect();
    await app.put('secret', [['SUMMARY:Piano lesson', 'DTSTART:20270113T010000Z', `DESCRIPTION:${servers.radicale.password}`]]);
    expect(await ada.asks('move the piano lesson to 5pm')).toContain('can’t write it back');
    expect(await app.raw('secret')).toContain(servers.radicale.password);
  });

  test.each([
    ['1.2', 'Invited: bo@example.org.'],
    ['5.1', 'Listed as guests but not told'],
  ])('on a server that schedules, with the status %s, says %j', async (status, said) => {
    const app = await onCaldav('radicale', front.url);
    await app.connect();
    await app.add(PIANO);
    const outbox = '<C:schedule-outbox-URL><href>/outbox/</href></C:schedule-outbox-URL>';
    const scheduling = rewriting((text) =>
      text
        .replace('<C:calendar-user-address-set>', `${outbox}$&<href>mailto:ada@example.org</href>`)
        .replace('\nATTENDEE', `$&;SCHEDULE-STATUS=${status}`),
    );
    proxy.between = async (request, pass) =>
      request.method === 'PUT' ? new Response(null, { status: (await pass()).status }) : scheduling(request, pass);
    expect(await does('invite bo@example.org to the piano lesson')).toContain(said);
    expect(card()).toContain('Invites: bo@example.org');
    await does('undo');
    expect(await app.raw(PIANO.title)).not.toContain('bo@example.org');
  });
});

describe('Google and CalDAV together', () => {
  beforeEach(async () => {
    const [first, second] = [onGoogle(), await onCaldav('radicale', front.url)];
    for (const app of [first, second]) {
      await app.connect();
      await app.add(PIANO);
      world.clock.jump(1000);
    }
    await first.add({ title: 'Dentist', day: 1, from: '14:00', to: '15:00' });
    await second.add({ title: 'Choir', day: 1, from: '08:00', to: '08:30' });
  });

  test('are one agenda, in which each event is changed where it is', async () => {
    expect(await lines('tomorrow')).toEqual(['08:00–08:30 · Choir', '09:00–09:45 · Piano lesson', '14:00–15:00 · Dentist']);
    await does('move 3 to 4pm');
    expect(card()).toContain('in Google Calendar');
    await does('move choir to 4pm');
    expect(card()).toMatch(/in CalDAV.*Clashes with: Dentist/s);
    await does('cancel the dentist');
    await does('undo');
    expect(await lines('tomorrow afternoon')).toEqual(['16:00–16:30 · Choir', '16:00–17:00 · Dentist']);
  });

  test('clearing a time takes a card for each account, and one answer names all', async () => {
    await ada.says('clear my calendar tomorrow from 8am to 3pm');
    for (const _ of [1, 2]) await ada.says('yes');
    expect(dm.approvals).toHaveLength(2);
    expect(dm.last.content.body).toMatch(/^Removed:.*Choir.*Piano lesson.*Dentist/s);
  });

  test('an event gives its text to another app', async () => {
    await ada.connects('gmail', { oauth: true });
    await ada.asks('when is the choir appointment');
    await ada.says('send an email to bo@example.org about Singing saying that');
    expect(card()).toMatch(/Choir.*08:00–08:30/s);
  });

  test('a new event goes to the app that came first, or to the calendar that is named', async () => {
    await does('add Swim to my calendar tomorrow at 1pm');
    expect(card()).toContain('in Google Calendar');
    await does('add Run to my rowing calendar tomorrow at 5pm', 'CalDAV');
    expect(card()).toMatch(/in CalDAV.*Calendar: Rowing club/s);
  });

  test.each([500, 401])('an account that answers %i is named, and then nothing is free, none or counted', async (status) => {
    proxy.between = () => new Response('No', { status });
    for (const text of [
      'am I free tomorrow at 8am',
      'what do I have tomorrow',
      'what do I have on Friday',
      'find me an hour tomorrow',
      'clear my calendar tomorrow',
    ]) {
      const answer = await ada.asks(text);
      expect(answer).toMatch(/I could not read CalDAV \(ada@example.org on /);
      expect(answer).not.toMatch(/You’re free|Free|Nothing is|\d events?/);
    }
  });
});

describe('a name with no known address', () => {
  beforeEach(async () => {
    const app = onGoogle();
    app.add({ ...PIANO, guests: ['kim@example.org'] });
    await app.connect();
  });

  test.each([
    ['tom@example.org', ['kim@example.org', 'tom@example.org']],
    ['1', ['kim@example.org']],
  ])('is asked about, and %j settles it', async (reply, told) => {
    expect(await ada.asks('schedule a meeting with Kim and Tom tomorrow at 2pm')).toMatch(
      /address of “Tom”.*1\. Go on without inviting Tom/s,
    );
    await does(reply);
    expect(google.calendarsOf().notices).toEqual(told.map((to) => ({ to, summary: 'Meeting with Kim and Tom' })));
  });
});
