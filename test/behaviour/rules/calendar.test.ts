import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { ALLOW, ada, caldav, card, connects, dm, google, look, meeting, world } from './real-apps.ts';
import { isDownFor, livesThrough, unprompted } from './rig.ts';

describe('a calendar', () => {
  beforeEach(() => connects('googlecalendar'));

  test('a request for later is confirmed in whole words', async () => {
    expect(await ada.asks('at 11pm give me tomorrow’s agenda')).toContain('Look at your calendar: “tomorrow”.');
  });

  test('“tomorrow” in a standing request is the day after each run', async () => {
    await ada.says('show my calendar for tomorrow every evening at 6');
    await livesThrough(world, DAY + 13 * HOUR);
    expect(unprompted(dm)).toEqual([expect.stringContaining('Wed 13 Jan'), expect.stringContaining('Thu 14 Jan')]);
  });

  test.each([
    ['at 4pm give me tomorrow’s agenda', 'Due Tue 12 Jan, 16:00'],
    ['tomorrow at 3pm am I free', 'free'],
    ['tomorrow at 3pm schedule a meeting about the roof', 'Wed 13 Jan, 15:00–16:00'],
    ['show my calendar tomorrow at 3pm', 'Nothing is on your calendar: Wed 13 Jan'],
  ])('%s', async (said, understood) => {
    expect(await ada.asks(said)).toContain(understood);
  });

  test('a watch tells when a meeting moves, and when it has gone', async () => {
    meeting('Budget review', '15:00');
    await ada.says('when is the budget review');
    expect(await ada.asks('let me know if that meeting gets moved')).toContain('Watch for a change of time: Budget review');
    meeting('Budget review', '15:00', { location: 'Room 4' });
    await ada.says('I’m in Lisbon');
    await look();
    expect(unprompted(dm)).toEqual([]);
    meeting('Budget review', '16:00');
    await world.passes(HOUR);
    expect(unprompted(dm)).toEqual([expect.stringMatching(/change of time.*When: Tue 12 Jan, 19:00–19:30/s)]);
    meeting('Budget review', '16:00', { status: 'cancelled' });
    await look();
    expect(dm.last.content.body).toContain('no longer in your calendar');
    expect(await ada.asks('!rules')).toContain('You have no rules');
  });

  test('a watch on the calendar tells a new series once', async () => {
    meeting('Standup', '09:00', { recurrence: ['RRULE:FREQ=DAILY'] });
    await ada.says('tell me whenever something is added to my calendar');
    meeting('Choir', '19:00', { recurrence: ['RRULE:FREQ=WEEKLY'] });
    await look();
    await isDownFor(world, 9 * DAY);
    expect(unprompted(dm)).toEqual([expect.stringMatching(/New events\n+1\. [^\n]*Choir[^\n]*$/)]);
  });

  test('a watch of one meeting that is due only in quiet hours looks when they end', async () => {
    meeting('Budget review', '15:00');
    await ada.says('!quiet 6am to 9am');
    await ada.says('tell me if the budget review moves every day at 7am');
    meeting('Budget review', '16:00');
    await livesThrough(world, 2 * HOUR);
    expect(unprompted(dm)).toEqual([]);
    await livesThrough(world, HOUR);
    expect(unprompted(dm)).toEqual([expect.stringContaining('change of time')]);
  });

  test('an account that is connected later starts from what is there', async () => {
    const account = google.accounts[1];
    await ada.says('tell me whenever something is added to my calendar');
    meeting('Old', '15:00', {}, account);
    await ada.connects('googlecalendar', { oauth: true, levels: ALLOW, account });
    await look();
    meeting('Fresh', '16:00', {}, account);
    await look();
    expect(unprompted(dm)).toEqual([expect.stringMatching(/New events\n+1\. [^\n]*Fresh[^\n]*$/)]);
  });

  test.each(['tell me whenever something is added to my calendar', '10 minutes before each meeting'])(
    '“%s” goes on with one of two accounts, and names the other once',
    async (said) => {
      const account = google.accounts[1];
      await ada.connects('googlecalendar', { oauth: true, levels: ALLOW, account });
      await ada.says(said);
      for (const grant of google.grants.values()) if (grant.account === account) grant.scopes = [];
      await world.passes(HOUR);
      meeting('Dentist', '07:30');
      await world.passes(HOUR);
      expect(unprompted(dm)).toEqual([expect.stringContaining(account), expect.stringContaining('Dentist')]);
    },
  );

  test('a reminder before one meeting follows it', async () => {
    meeting('Dentist', '07:00');
    expect(await ada.asks('remind me half an hour before the dentist')).toContain('Remind you 30 minutes before Dentist');
    meeting('Dentist', '08:00');
    await livesThrough(world, 90 * MINUTE - 1);
    expect(unprompted(dm)).toEqual([]);
    await livesThrough(world, HOUR);
    expect(unprompted(dm)).toEqual([expect.stringContaining('In 30 minutes')]);
  });

  test('“my next meeting” is the one that is next now', async () => {
    meeting('Dentist', '07:00');
    expect(await ada.asks('remind me 5 minutes before my next meeting')).toContain('5 minutes before Dentist');
  });

  test('a change for later is asked about again if its event has changed', async () => {
    meeting('Dentist', '15:00');
    await ada.says('when is the dentist');
    await ada.says('in 2 hours delete it');
    await ada.says('yes');
    meeting('Dentist', '16:00');
    await livesThrough(world, 2 * HOUR);
    expect(card()).toMatch(/no longer as you saw it.*16:00/s);
    expect(google.calendarsOf().find('primary', 'dentist').status).not.toBe('cancelled');
    await ada.says('yes');
    expect(await ada.asks('what is on my calendar today')).toContain('Nothing');
  });
});

test('before each meeting in a real CalDAV calendar comes one reminder, and none for one that has gone or lasts all day', async () => {
  const calendar = await caldav.addCalendar('work', 'Work');
  const put = (uid: string, ...lines: string[]) => {
    const event = ['BEGIN:VEVENT', `UID:${uid}`, 'DTSTAMP:20270101T000000Z', `SUMMARY:${uid}`, ...lines, 'END:VEVENT'];
    const body = ['BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:test', ...event, 'END:VCALENDAR', ''].join('\r\n');
    return caldav.request('PUT', `${calendar}${uid}.ics`, body, { 'content-type': 'text/calendar' });
  };
  await put('Standup', 'DTSTART:20270112T093200Z', 'DURATION:PT15M', 'RRULE:FREQ=DAILY');
  await put('Dropped', 'DTSTART:20270112T094500Z', 'DURATION:PT15M');
  await put('Holiday', 'DTSTART;VALUE=DATE:20270113');
  const signIn = { fields: { instance: caldav.url, username: caldav.username }, secrets: { password: caldav.password } };
  await ada.connects('caldav', signIn);
  await ada.says('10 minutes before each meeting');
  await world.passes(22 * MINUTE - 1);
  expect(unprompted(dm)).toEqual([]);
  await world.passes(1);
  expect(unprompted(dm)).toEqual([expect.stringMatching(/In 10 minutes.*06:32–06:47 · Standup/s)]);
  await caldav.request('DELETE', `${calendar}Dropped.ics`);
  await world.passes(30 * MINUTE);
  await isDownFor(world, DAY - 15 * MINUTE);
  expect(unprompted(dm).slice(1)).toEqual([expect.stringMatching(/late. It began 5 minutes ago.*Standup/s)]);
});
