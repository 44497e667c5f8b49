import { DAY, HOUR } from '../../../core/clock.ts';
import { eachInAWorld, type World } from '../../support/world.ts';
import { isDownFor, livesThrough, unprompted } from './rig.ts';

// The world starts on Tuesday 12 January 2027, at 10:00 in Berlin.
let world: World;
let ada, dm;
eachInAWorld(
  { config: { limits: { requests_per_minute: 10_000 } } },
  (each) => ([world, ada, dm] = [each, each.ada, each.ada.dm]),
);
beforeEach(() => ada.says('!timezone Europe/Berlin'));

const rung = () => unprompted(dm);

describe('an interval within hours', () => {
  test.each([
    ['remind me every hour from 9 to 5 to stretch', 'Every hour from 09:00 to 17:00. Next: Tue 12 Jan, 11:00'],
    ['remind me to stretch every hour from 9 to 5', 'Every hour from 09:00 to 17:00. Next: Tue 12 Jan, 11:00'],
    ['from 9 to 5 every hour remind me to stretch', 'Every hour from 09:00 to 17:00.'],
    ['remind me to stretch between 9 and 5 every hour', 'Every hour from 09:00 to 17:00.'],
    [
      'every 30 minutes between 9am and 5pm on weekdays remind me to stretch',
      'Every 30 minutes from 09:00 to 17:00 on weekdays.',
    ],
    ['on weekdays remind me to stretch every 2 hours from 9 to 5', 'Every 2 hours from 09:00 to 17:00 on weekdays.'],
    ['remind me every hour to stretch from 9 to 5', '“stretch”. Every hour from 09:00 to 17:00.'],
    ['remind me every hour to stretch on weekdays', '“stretch”. Every hour on weekdays.'],
    ['remind me every day to stretch every hour', 'Every hour.'],
    ['remind me to stretch every hour on Saturdays', 'Every hour on Saturday. Next: Sat 16 Jan, 00:00'],
    ['remind me to stretch every hour from 9 to 5 Monday to Friday', 'Every hour from 09:00 to 17:00 on weekdays.'],
    ['remind me to stretch every hour from 9am to 5pm New York time', '17:00 America/New_York time. Next: Tue 12 Jan, 15:00'],
  ])('%s', async (said, when) => {
    expect(await ada.asks(said)).toContain(when);
  });

  test.each([
    'remind me to stretch every hour until 5pm',
    'remind me to stretch every hour after 2pm',
    'remind me to stretch every hour tomorrow',
    'remind me to stretch every hour every other Friday',
    'remind me to stretch every hour from 9 to 5 for 3 days',
    'remind me in 10 minutes every hour to stretch',
  ])('“%s” gets a question', async (said) => {
    expect(await ada.asks(said)).toContain('How often shall it be?');
  });

  test('hours that could be morning or evening get a question, whose answer keeps the rest', async () => {
    expect(await ada.asks('remind me to stretch every 30 minutes from 8 to 10 on weekdays')).toContain('from 20:00 to 22:00');
    await ada.says('2');
    expect(dm.last.content.body).toContain('Every 30 minutes from 20:00 to 22:00 on weekdays. Next: Tue 12 Jan, 20:00');
  });

  test.each([
    ['every hour', 'from 9 to 5', 'Every hour from 09:00 to 17:00.'],
    ['every hour from 9 to 5', 'weekdays', 'Every hour from 09:00 to 17:00 on weekdays.'],
    ['every hour from 9 to 5 on weekdays', 'every hour all day', 'Every hour on weekdays.'],
    ['every hour from 9 to 5 on weekdays', 'every hour every day', 'Every hour from 09:00 to 17:00.'],
    ['every hour from 9 to 5', 'every day at 3pm', 'Every day at 15:00.'],
    ['every day at 3pm', 'every 2 hours from 9 to 5', 'Every 2 hours from 09:00 to 17:00.'],
    ['every hour from 9 to 5', 'every 12 hours', 'is as it was'],
  ])('“%s” changed to “%s”', async (first, change, when) => {
    await ada.says(`remind me ${first} to stretch`);
    expect(await ada.asks(`change rule 1 to ${change}`)).toContain(when);
  });

  test('follows its owner to another zone', async () => {
    await ada.says('remind me every 4 hours from 9 to 5 to stretch');
    await ada.says('!timezone Europe/London');
    await livesThrough(world, 3 * HOUR);
    expect(rung()).toEqual([]);
    await livesThrough(world, HOUR);
    expect(rung()).toHaveLength(1);
  });

  test('runs at both ends, skips the weekend, and keeps its hours when its interval changes', async () => {
    await ada.says('remind me to stretch every 4 hours from 9 to 5 on weekdays');
    await livesThrough(world, 22 * HOUR);
    expect(rung()).toHaveLength(2);
    await isDownFor(world, 3 * DAY);
    expect(rung()).toHaveLength(3);
    expect(await ada.asks('change rule 1 to every hour')).toContain(
      'Every hour from 09:00 to 17:00 on weekdays. Next: Mon 18 Jan',
    );
    expect(await ada.asks('change rule 1 to from 10am to 4pm')).toContain('Every hour from 10:00 to 16:00 on weekdays.');
  });

  test.each([
    ['forward', '2027-03-27T20:00Z', 5],
    ['back', '2027-10-30T19:00Z', 6],
  ])('runs past midnight, and once for each hour as the clocks go %s', async (_, evening, times) => {
    await isDownFor(world, Date.parse(evening) - world.clock.now());
    await ada.says('remind me to check the kiln every hour from 11pm to 4am');
    await livesThrough(world, 12 * HOUR);
    expect(rung()).toHaveLength(times);
  });
});

describe('a change of time keeps what it leaves out', () => {
  test('the 31st, in a short month', async () => {
    await ada.says('remind me on the 31st of every month to pay');
    await isDownFor(world, 20 * DAY);
    expect(await ada.asks('change rule 1 to 10am')).toContain('on day 31 at 10:00. Next: Sun 28 Feb, 10:00');
  });

  test.each([
    ['3 times', '2 more times'],
    ['for 3 days', 'until Thu 14 Jan'],
  ])('the end of “%s”', async (end, left) => {
    await ada.says(`remind me every day at 11am ${end} to take the pill`);
    await livesThrough(world, 2 * HOUR);
    expect(await ada.asks('change rule 1 to 3pm')).toContain(`at 15:00, ${left}`);
  });

  test('the zone', async () => {
    await ada.says('remind me tomorrow at 9am New York time to dial in');
    expect(await ada.asks('change rule 1 to Friday')).toContain('Fri 15 Jan, 15:00');
  });

  test.each([
    ['every Monday', 'an hour later', 'on Monday at 10:00 America/New_York time. Next: Mon 18 Jan, 16:00'],
    ['every Monday', 'a day later', 'on Tuesday at 09:00 America/New_York time. Next: Tue 19 Jan, 15:00'],
    ['tomorrow', 'an hour later', 'Due Wed 13 Jan, 16:00'],
  ])('the zone of “%s”, %s', async (first, shift, when) => {
    await ada.says(`remind me ${first} at 9am New York time to dial in`);
    expect(await ada.asks(`change rule 1 to ${shift}`)).toContain(when);
  });

  test('but a new end takes the place of the old', async () => {
    await ada.says('remind me every day at 11am 3 times to take the pill');
    expect(await ada.asks('change rule 1 to every day until Friday')).toContain('at 11:00, until Fri 15 Jan');
  });

  test('the day of a monthly rule that has been paused past its time', async () => {
    await ada.says('remind me on the 15th of every month to pay');
    await ada.says('pause rule 1');
    await isDownFor(world, 10 * DAY);
    await ada.says('change rule 1 to 10am');
    expect(await ada.asks('resume rule 1')).toContain('on day 15 at 10:00. Next: Mon 15 Feb');
  });
});

test('a rule for the 31st that is set in a short month runs on its last day', async () => {
  await isDownFor(world, 25 * DAY);
  expect(await ada.asks('remind me on the 31st of every month to pay')).toContain('on day 31 at 09:00. Next: Sun 28 Feb');
  await isDownFor(world, 25 * DAY);
  expect(await ada.asks('!rules')).toContain('Next: Wed 31 Mar');
});
