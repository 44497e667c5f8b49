import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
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

test('a reminder is confirmed with its time, comes once at that time, and rings', async () => {
  expect(await ada.asks('remind me in 25 minutes to water the fern')).toContain(
    'Rule 1: Remind you: “water the fern”. Due Tue 12 Jan, 10:25.',
  );
  await world.passes(25 * MINUTE - 1);
  expect(rung()).toEqual([]);
  await livesThrough(world, 2 * HOUR);
  expect(rung()).toEqual([expect.stringContaining('Reminder: water the fern')]);
  expect(dm.last.content['m.mentions']).toEqual({ user_ids: [ada.id] });
  expect(dm.last.content.body).not.toContain('late');
  expect(await ada.asks('!rules')).toContain('You have no rules');
});

test('an hour that could be either is asked about, though today’s has passed', async () => {
  expect(await ada.asks('remind me every day at 8 to walk the dog')).toMatch(/1\. 08:00\s+2\. 20:00/);
  await ada.says('1');
  expect(dm.last.content.body).toContain('Every day at 08:00. Next: Wed 13 Jan');
});

test.each([
  ['remind me to ring Noor on Friday at 3', 'ring Noor', 'Due Fri 15 Jan, 15:00'],
  ['Remind me tomorrow to ring the bank at 2:30pm', 'ring the bank at 2:30pm', 'Due Wed 13 Jan, 14:30'],
  ['on Thursday morning, remind me that the bins go out on Friday', 'the bins go out on Friday', 'Due Thu 14 Jan, 09:00'],
  ['could you remind me about the lease tonight please', 'the lease', 'Due Tue 12 Jan, 20:00'],
  ['set a reminder for 4pm to book a table for Saturday', 'book a table for Saturday', 'Due Tue 12 Jan, 16:00'],
  ['remind me to ask Kim tomorrow about the keys at 11', 'ask Kim tomorrow about the keys', 'Due Wed 13 Jan, 11:00'],
  ['don’t let me forget to lock up at 6pm', 'lock up', 'Due Tue 12 Jan, 18:00'],
  ['nudge me about the deposit on Monday morning', 'the deposit', 'Due Mon 18 Jan, 09:00'],
  ['ping me in half an hour to flip the roast', 'flip the roast', 'Due Tue 12 Jan, 10:30'],
  ['remind me at 9am New York time to dial in', 'dial in', 'Due Tue 12 Jan, 15:00'],
  ['on weekdays at 4pm remind me to log my hours', 'log my hours', 'Every weekday at 16:00. Next: Tue 12 Jan, 16:00'],
  ['remind me every other Friday at noon to file the report', 'file the report', 'Every 2 weeks on Friday at 12:00'],
  ['remind me every day at 9 to feed the cat', 'feed the cat', 'Every day at 09:00. Next: Wed 13 Jan'],
  ['remind me every day next week to feed the cat', 'feed the cat', 'Every day at 09:00, until Sun 24 Jan. Next: Mon 18 Jan'],
  ['remind me every evening for the next five days to gargle', 'gargle', 'Every day at 18:00, until Sat 16 Jan'],
  ['remind me each day at 11 to gargle until Sunday', 'gargle', 'Every day at 11:00, until Sun 17 Jan'],
  ['remind me every Monday at 11 to hold the post until Friday', 'hold the post until Friday', 'on Monday at 11:00. Next'],
  ['remind me to stand up every 2 hours', 'stand up', 'Every 2 hours. Next: Tue 12 Jan, 12:00'],
  ['remind me on the last Friday of every month to invoice', 'invoice', 'last Friday at 09:00. Next: Fri 29 Jan'],
  ['remind me to pay the rent on the 1st of every month', 'pay the rent', 'Every month on day 1 at 09:00. Next: Mon 1 Feb'],
  ['remind me at noon to "cancel the 3pm on Friday"', 'cancel the 3pm on Friday', 'Due Tue 12 Jan, 12:00'],
])('%s', async (said, text, when) => {
  const answer = await ada.asks(said);
  expect(answer).toContain(`“${text}”`);
  expect(answer).toContain(when);
});

test.each([
  ['remind me to buy stamps', 'When shall I remind you?', 'Friday at 2pm', 'Fri 15 Jan, 14:00'],
  ['remind me at 3pm', 'What shall I remind you of?', 'email Kim', '“email Kim”. Due Tue 12 Jan, 15:00'],
  ['remind me today at 8am to run', 'has passed', 'tomorrow', 'Wed 13 Jan, 08:00'],
  ['remind me yesterday to run', 'has passed', 'tomorrow at 11', 'Wed 13 Jan, 11:00'],
  ['remind me on 30 February to run', 'on 30 February', '1 March', 'Mon 1 Mar, 09:00'],
  ['remind me to run on 31 April at 9', 'on 31 April at 9', '30 April at 9', '“run”. Due Fri 30 Apr, 09:00'],
  ['remind me tomorrow at 25:00 to run', '25:00', 'tomorrow at 11', '“run”. Due Wed 13 Jan, 11:00'],
  ['remind me tomorrow at 8 to run', 'Which do you mean?', '2', 'Wed 13 Jan, 20:00'],
  ['remind me every minute to blink', 'more often than every 5 minutes', 'every 10 minutes', 'Every 10 minutes'],
])('“%s” gets a question', async (said, question, reply, set) => {
  expect(await ada.asks(said)).toContain(question);
  await ada.says(reply);
  expect(dm.last.content.body).toContain(set);
});

test('its text stays text, and is no request', async () => {
  await ada.says('remind me in 5 minutes to **list my widgets** <b>now</b> [x](https://example.org)');
  await world.passes(5 * MINUTE);
  expect(dm.last.content.formatted_body).not.toMatch(/<b>|<a /);
  expect(dm.cards).toEqual([]);
});

test('after downtime it comes late and says so, and one that repeats comes once', async () => {
  await ada.says('remind me at 11am to call the vet');
  await ada.says('every day at 11:30am remind me to feed the cat');
  await isDownFor(world, 3 * DAY);
  expect(rung().sort()).toEqual([
    expect.stringMatching(/call the vet.*late: it was due Tue 12 Jan, 11:00/s),
    expect.stringMatching(/feed the cat.*late/s),
  ]);
  expect(await ada.asks('!status')).toContain('Rule 2: Remind you: “feed the cat”. Every day at 11:30. Next: Fri 15 Jan, 11:30.');
});

test('it follows the owner’s zone, and a journey west does not bring the same day’s round again', async () => {
  await ada.says('every day at 10:30am remind me to take the pill');
  await world.passes(HOUR);
  await ada.says('I’m in New York');
  await livesThrough(world, 12 * HOUR);
  expect(rung()).toHaveLength(1);
  expect(await ada.asks('my reminders')).toContain('Next: Wed 13 Jan, 10:30');
  await livesThrough(world, 17 * HOUR + 29 * MINUTE);
  expect(rung()).toHaveLength(1);
  await world.passes(MINUTE);
  expect(rung()).toHaveLength(2);
});

test('snoozing sets it again, and asks for a reply where two have just come', async () => {
  await ada.says('remind me in 5 minutes to stir');
  await world.passes(5 * MINUTE);
  expect(await ada.asks('snooze for a quarter past')).toContain('I can’t tell');
  expect(await ada.asks('snooze 15 minutes')).toContain('“stir”. Due Tue 12 Jan, 10:20');
  await ada.says('remind me in 15 minutes to taste');
  await world.passes(15 * MINUTE);
  const stir = dm.messages.findLast(({ content }) => content.body.includes('Reminder: stir'));
  expect(await ada.asks('snooze')).toContain('More than one');
  expect(await ada.asks('snooze until 3pm', { replyTo: stir.id })).toContain('“stir”. Due Tue 12 Jan, 15:00');
});

test('“about this” keeps the message that it replies to, past the retention of the chat', async () => {
  const room = world.room([ada, world.tim]);
  const theirs = await world.tim.says('The venue wants the deposit by March', { in: room, mention: false });
  await ada.says('remind me about this in 3 weeks', { in: room, replyTo: theirs });
  await world.passes(22 * DAY);
  expect(dm.last.content.body).toContain('The venue wants the deposit by March');
  expect(room.texts).toEqual(['I’ve sent the answer to your DM.']);
});

test('rules are paused, changed and ended in words', async () => {
  await ada.says('every weekday at 5pm remind me to stretch');
  await ada.says('remind me on Friday at 9 to book the van');
  expect(await ada.asks('make it 11')).toContain('Due Fri 15 Jan, 11:00');
  expect(await ada.asks('change rule 1 to 6')).toContain('Every weekday at 18:00');
  expect(await ada.asks('move the van reminder to Thursday')).toContain('Due Thu 14 Jan, 11:00');
  expect(await ada.asks('push rule 2 back an hour')).toContain('Due Thu 14 Jan, 12:00');
  expect(await ada.asks('change reminder 2 to say book the truck')).toContain('“book the truck”');
  await ada.says('!status');
  expect(await ada.asks('cancel my reminder')).toContain('Which one?');
  expect(await ada.asks('end rule 7')).toContain('There is no rule 7');
  expect(await ada.asks('pause 1')).toContain('Paused.');
  expect(await ada.asks('undo')).toContain('resume rule 1');
  await livesThrough(world, 9 * HOUR);
  expect(await ada.asks('resume rule 1')).toContain('Next: Wed 13 Jan, 18:00');
  expect(await ada.asks('stop reminding me to stretch')).toContain('Rule 1 has ended');
  expect(await ada.asks('!rules end 2')).toContain('Rule 2 has ended');
  await world.passes(7 * DAY);
  expect(rung()).toEqual([]);
});

test.each(['cancel that', 'undo', 'never mind', 'delete it'])('“%s” takes back the rule that was just set', async (said) => {
  await ada.says('remind me at 4pm to leave');
  expect(await ada.asks(said)).toContain('Rule 1 has ended');
});

test('a bare “stop” after a reminder that came by itself ends nothing, and in reply to it ends that rule', async () => {
  await ada.says('remind me every hour to drink');
  await world.passes(HOUR);
  const reminder = dm.last;
  expect(await ada.asks('stop')).toContain('Your rules stay as they are');
  expect(await ada.asks('stop', { replyTo: reminder.id })).toContain('Rule 1 has ended');
});

test('a reminder between a question and its answer leaves the question open', async () => {
  await ada.says('remind me in 5 minutes to stir');
  await ada.says('remind me to serve');
  await world.passes(5 * MINUTE);
  await ada.says('at 1pm');
  expect(dm.last.content.body).toContain('“serve”. Due Tue 12 Jan, 13:00');
});

test('the same rule twice is one, and the fifty-first is refused', async () => {
  await ada.says('remind me every day at 5pm to tidy');
  expect(await ada.asks('remind me every day at 5pm to tidy')).toContain('You have that already');
  for (let number = 2; number <= 50; number++) await ada.says(`remind me at 5pm to do chore${number}`);
  expect(await ada.asks('remind me at 5pm to rest')).toContain('You have 50 rules');
  await livesThrough(world, 7 * HOUR);
  expect(new Set(rung()).size).toBe(50);
  expect(rung()).toHaveLength(50);
});

test('nobody else sets, sees or ends an owner’s rules', async () => {
  await ada.says('remind me at 5pm to see the doctor');
  const room = world.room([ada, world.bob, world.tim]);
  await world.tim.says('remind me at 5pm to leave', { in: room });
  await world.bob.says('end rule 1', { in: room });
  await ada.says('!rules', { in: room });
  await livesThrough(world, 7 * HOUR);
  expect(rung()).toEqual([expect.stringContaining('see the doctor')]);
  expect([...room.texts, ...world.bob.dm.texts].join()).not.toContain('doctor');
});

test('an unproven message sets no rule until its owner confirms it, and may end one', async () => {
  await ada.setsUpIdentity('first');
  await ada.says('remind me at 5pm to leave');
  const room = world.room([ada, world.tim], { encrypted: false });
  await ada.says('remind me at 6pm to wire the money', { in: room });
  expect(dm.approvals).toHaveLength(1);
  await ada.says('no');
  await ada.says('end rule 1', { in: room });
  expect(await ada.asks('!rules')).toContain('You have no rules');
});

test('deleting the request leaves its rule', async () => {
  await ada.redacts(await ada.says('remind me in 5 minutes to blink'));
  await world.passes(5 * MINUTE);
  expect(rung()).toEqual([expect.stringContaining('blink')]);
});

test('editing the request leaves its rule as it was, sets no second one, and says so', async () => {
  await ada.edits(await ada.says('remind me at 5pm to blink'), 'remind me at 6pm to blink');
  expect(dm.last.content.body).toContain('the edit runs nothing');
  expect((await ada.asks('!rules')).match(/Due .*/g)).toEqual(['Due Tue 12 Jan, 17:00.']);
});
