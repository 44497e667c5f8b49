import { DAY, HOUR, MINUTE } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';
import { specOf } from '../support/world-service.ts';

// The world starts on Tuesday 12 January 2027, at 09:00 UTC.
let world, ada;
const recipes = [{ say: ['show the zone'], tool: 'list', reply: '{{ timezone }}' }];
eachInAWorld({ specs: (host) => ({ fir: specOf(host, 'fir', 'tickets', { recipes }) }) }, (each) => {
  world = each;
  ada = world.ada;
});
beforeEach(async () => {
  await ada.says('!timezone Europe/Berlin');
  await ada.connects('fir');
});

const zone = () => ada.asks('show the zone');

test.each([
  ['I’m in New York this week', 'Your time zone is America/New_York until the end of Sun 17 Jan.'],
  ['i am in NYC until Friday.', 'Your time zone is America/New_York until the end of Fri 15 Jan.'],
  ["I'm in São Paulo for 3 days", 'Your time zone is America/Sao_Paulo until the end of Thu 14 Jan.'],
  ["I'm in the UK for a week", 'Your time zone is Europe/London until the end of Mon 18 Jan.'],
  ["I'm in London until 5pm", 'Your time zone is Europe/London until Tue 12 Jan, 17:00.'],
  ["I'll be in Tokyo next week", 'From Mon 18 Jan, your time zone is Asia/Tokyo until the end of Sun 24 Jan.'],
  ["I'm in Tokyo from Friday", 'From Fri 15 Jan, your time zone is Asia/Tokyo until you tell me “I’m back”.'],
  ["I'm in Kolkata", 'Your time zone is Asia/Kolkata until you tell me “I’m back”.'],
])('%s', async (text, said) => {
  expect(await ada.asks(text)).toContain(`${said} Then it changes back to Europe/Berlin.`);
});

test('the zone changes back by itself at midnight there, across a restart', async () => {
  await ada.says("I'm in New York until Wednesday");
  await world.restart();
  await world.passes(DAY + 20 * HOUR - MINUTE);
  expect(await zone()).toBe('America/New_York');
  await world.passes(MINUTE);
  expect(await zone()).toBe('Europe/Berlin');
});

test('a planned stay starts by itself, and outlives the end of the one before', async () => {
  await ada.says("I'm in Tokyo next week");
  await ada.says("I'm in London");
  expect(await ada.asks("I'm back")).toMatch(/^Welcome back! Your time zone is Europe\/Berlin/);
  expect(await zone()).toBe('Europe/Berlin');
  await world.passes(7 * DAY);
  expect(await zone()).toBe('Asia/Tokyo');
});

test('a request that waited is read in the zone in which it was sent', async () => {
  await ada.says("I'm in London");
  await ada.says('!level fir_list ask');
  const request = await ada.says('show the zone');
  await world.passes(MINUTE);
  await ada.says("I'm in Berlin again");
  await ada.says('yes');
  expect(ada.dm.answersTo(request)).toEqual(['Europe/London']);
});

test('!timezone shows the stay, and setting a zone ends it', async () => {
  await ada.says("I'm in New York this week");
  expect(await ada.asks('!timezone')).toMatch(
    /^It is 04:00 on Tuesday where you are\. Your time zone is America\/New_York until/,
  );
  expect(await ada.asks('!timezone Asia/Kolkata')).toMatch(/^Your time zone is Asia\/Kolkata,/);
  expect(await zone()).toBe('Asia/Kolkata');
});

test.each([
  "I'm in a meeting",
  "I'm in a meeting until 5",
  "I'm in London at 3pm",
  "I'm in London yesterday",
  "I'm in Paris with Kim",
])('"%s" changes nothing', async (text) => {
  expect(await ada.asks(text)).not.toMatch(/changes back/);
  expect(await zone()).toBe('Europe/Berlin');
});

test('from a device that is not verified, it first needs a yes', async () => {
  await ada.setsUpIdentity('first');
  await ada.says('!status');
  ada.devices.stolen = [];
  await ada.says("I'm in Tokyo this week", { from: 'stolen' });
  expect(await zone()).toBe('Europe/Berlin');
  await ada.says('yes');
  expect(await zone()).toBe('Asia/Tokyo');
});
