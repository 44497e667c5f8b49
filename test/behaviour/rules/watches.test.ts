import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { eachInAWorld, type World } from '../../support/world.ts';
import { depot, isDownFor, livesThrough, stock, unprompted } from './rig.ts';

let world: World;
let ada, dm, shelf: ReturnType<typeof stock>;
eachInAWorld({ specs: depot }, (each) => ([world, ada, dm] = [each, each.ada, each.ada.dm]));
beforeEach(async () => {
  await ada.says('!timezone Europe/Berlin');
  await ada.connects('depot');
  shelf = stock(world, 12);
});

const WATCH = 'keep an eye on my parcels';
const told = () => unprompted(dm).flatMap((text) => text.match(/parcel\d+/g) ?? []);
const names = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => `parcel${from + at}`).sort();
const look = () => world.passes(5 * MINUTE);

test('it starts from what is there, and a look that finds nothing leaves no task and no message', async () => {
  expect(await ada.asks(WATCH)).toContain('I look every 5 minutes');
  const [tasks, looks] = [await world.store.db.selectFrom('tasks').select('id').execute(), shelf.looks()];
  await world.passes(HOUR);
  expect(shelf.looks() - looks).toBe(12 * 3);
  expect(unprompted(dm)).toEqual([]);
  expect(await world.store.db.selectFrom('tasks').select('id').execute()).toEqual(tasks);
  expect(await world.store.db.selectFrom('calls').select('step').execute()).toEqual([]);
});

test('a burst of several pages is one message, each thing is told once, and its number shows it', async () => {
  await ada.says(WATCH);
  shelf.add(17);
  await world.passes(HOUR);
  expect(unprompted(dm)).toHaveLength(1);
  expect(told().sort()).toEqual(names(12, 29));
  expect(await ada.asks('2')).toBe('parcel27');
});

test('a flood that is longer than one look or one message loses nothing', async () => {
  await ada.says(WATCH);
  shelf.add(300);
  await world.passes(HOUR);
  expect(told().sort()).toEqual(names(12, 312));
});

test('a list that is too long to start from is refused', async () => {
  shelf.add(200);
  expect(await ada.asks(WATCH)).toContain('narrow it down');
});

test('a page that fails and a restart lose nothing and repeat nothing', async () => {
  await ada.says(WATCH);
  shelf.add(8);
  shelf.trouble = (page) => (page === 1 ? { status: 502 } : undefined);
  await look();
  expect(unprompted(dm)).toEqual([]);
  shelf.trouble = undefined;
  await isDownFor(world, 5 * HOUR);
  await isDownFor(world, HOUR);
  expect(told().sort()).toEqual(names(12, 20));
});

test('it backs off from a service that limits it, pauses once after hours, and then tells what it missed', async () => {
  await ada.says(WATCH);
  shelf.trouble = () => ({ status: 429, json: { message: 'slow down' } });
  const looks = shelf.looks();
  await livesThrough(world, 12 * HOUR);
  expect(shelf.looks() - looks).toBe(8);
  expect(unprompted(dm)).toEqual([expect.stringMatching(/limiting requests.*resume rule 1/s)]);
  shelf.trouble = undefined;
  shelf.add();
  await ada.says('resume rule 1');
  expect(told()).toEqual(['parcel12']);
});

test('in quiet hours it keeps its news, even of what has gone by the morning, and a reminder still comes', async () => {
  await ada.says(WATCH);
  expect(await ada.asks('don’t disturb me from 10am to noon')).toContain('10:00–12:00');
  await ada.says('remind me at 11am to blink');
  shelf.add(2);
  await look();
  shelf.parcels.shift();
  await livesThrough(world, 110 * MINUTE - 1);
  expect(unprompted(dm)).toEqual([expect.stringContaining('blink')]);
  await world.passes(11 * MINUTE);
  expect(told().sort()).toEqual(names(12, 14));
});

test('a metered tool is polled only after a card that says how often, and again after that changes', async () => {
  const looks = shelf.looks();
  await ada.says('watch my parcel report every 2 hours');
  expect(dm.approvals.at(-1).content.body).toContain('Cost: 5 cents a call, every 2 hours');
  expect(shelf.looks()).toBe(looks);
  await ada.says('yes');
  expect(await ada.asks('change rule 1 to every 10 minutes')).toContain('I look every 10 minutes');
  const before = shelf.looks();
  await world.passes(20 * MINUTE);
  expect(shelf.looks()).toBe(before);
  expect(dm.approvals.at(-1).content.body).toContain('5 cents a call, every 10 minutes');
});

test('news never silently takes the place of the last answer', async () => {
  await ada.says(WATCH);
  const list = dm.repliesTo(await ada.says('show my parcels'))[0];
  shelf.add(2);
  await look();
  const news = dm.last;
  expect(await ada.asks('2')).toContain('as a reply to the one that you mean');
  expect(await ada.asks('4')).toBe('parcel8');
  expect(await ada.asks('2', { replyTo: news.id })).toBe('parcel12');
  expect(await ada.asks('2', { replyTo: list.id })).toBe('parcel10');
});

test('one owner’s hanging service holds up neither another’s watch nor their own reminder', async () => {
  await world.bob.connects('depot');
  for (const owner of [ada, world.bob]) await owner.says(`${WATCH} every 10 minutes`);
  await ada.says('remind me in 10 minutes to blink');
  const serve = world.service.intercept!;
  world.service.intercept = (seen) => (seen.account === 'ada' ? new Promise(() => {}) : serve(seen));
  shelf.add();
  world.clock.jump(10 * MINUTE);
  world.clock.step(world.clock.now());
  await world.until(() => unprompted(world.bob.dm).length > 0 && unprompted(dm).length > 0);
  expect(unprompted(dm)).toEqual([expect.stringContaining('blink')]);
});

test.each([
  ['429, in seconds', 429, () => '7200', 2 * HOUR],
  ['503, as a date', 503, () => new Date(world.clock.now() + 2 * HOUR).toUTCString(), 2 * HOUR],
  ['403, as GitHub gives it', 403, () => '7200', 2 * HOUR],
  ['a year, up to a bound', 429, () => '31536000', 6 * HOUR],
])('it waits for as long as Retry-After says: %s', async (_, status, value, wait) => {
  await ada.says(WATCH);
  shelf.trouble = () => ({ status, headers: { 'retry-after': value() }, json: {} });
  await look();
  shelf.trouble = undefined;
  shelf.add();
  const looks = shelf.looks();
  await livesThrough(world, wait - 5 * MINUTE);
  expect(shelf.looks()).toBe(looks);
  await world.passes(10 * MINUTE);
  expect(told()).toEqual(['parcel12']);
});

test('one that looks only in quiet hours tells its news when they end, though the zone changes', async () => {
  await ada.says('!quiet 10pm to 7am');
  await ada.says(`${WATCH} every day at 11pm`);
  shelf.add();
  await livesThrough(world, 14 * HOUR);
  await ada.says('!timezone Europe/Paris');
  await livesThrough(world, 7 * HOUR - 1);
  expect(told()).toEqual([]);
  await world.passes(1);
  expect(told()).toEqual(['parcel12']);
});

test('the last look of a watch that ends tells all that it found', async () => {
  await ada.says(`${WATCH} every day at 11am 2 times`);
  await livesThrough(world, DAY);
  shelf.add(60);
  await livesThrough(world, 2 * HOUR);
  expect(told()).toHaveLength(60);
  expect(await ada.asks('!rules')).toContain('You have no rules');
});

test('a metered tool is not called again to tell what has been kept', async () => {
  await ada.says('watch my parcel report every 2 hours');
  await ada.says('yes');
  const parcels = Array.from({ length: 120 }, (_, at) => ({ id: 100 + at, name: `parcel${100 + at}` }));
  shelf.trouble = () => ({ json: { parcels } });
  await livesThrough(world, 2 * HOUR);
  expect(told()).toHaveLength(50);
  const looks = shelf.looks();
  await livesThrough(world, HOUR);
  expect(told()).toHaveLength(120);
  expect(shelf.looks()).toBe(looks);
});

test('a long look whose cursor has expired starts again', async () => {
  await ada.says(`${WATCH} every hour`);
  shelf.add(130);
  await world.passes(HOUR);
  let isExpired = true;
  shelf.trouble = (page) => {
    isExpired &&= page > 0;
    return isExpired ? { status: 400, json: {} } : undefined;
  };
  await livesThrough(world, 3 * HOUR);
  expect(told().sort()).toEqual(names(12, 142));
});

test('news that was kept for a shared room stays out of it once its tool is private', async () => {
  const room = world.room([ada, world.tim]);
  await ada.says('!public depot_list');
  await ada.says('keep us posted on my parcels', { in: room });
  await ada.says('yes');
  shelf.add();
  await look();
  await ada.says('!quiet 10am to noon');
  shelf.add();
  await look();
  await ada.says('!private depot_list');
  await livesThrough(world, 2 * HOUR);
  expect(unprompted(room)).toEqual([expect.stringContaining('parcel12')]);
  expect(told()).toEqual(['parcel13']);
});

test('the last look of a watch that ends is made again if it fails', async () => {
  await ada.says(`${WATCH} every day at 11am 2 times`);
  await livesThrough(world, DAY);
  shelf.add();
  shelf.trouble = () => ({ status: 500, json: {} });
  await livesThrough(world, 2 * HOUR);
  shelf.trouble = undefined;
  await livesThrough(world, 2 * HOUR);
  expect(told()).toEqual(['parcel12']);
  expect(await ada.asks('!rules')).toContain('You have no rules');
});

test('news that was kept comes as soon as the quiet hours are switched off', async () => {
  await ada.says('!quiet 10am to 6pm');
  await ada.says(`${WATCH} every day at 11am`);
  shelf.add();
  await livesThrough(world, 2 * HOUR);
  expect(told()).toEqual([]);
  await ada.says('!quiet off');
  await world.passes(1);
  expect(told()).toEqual(['parcel12']);
});

test('news that was kept for a shared room is posted there while its tool is public', async () => {
  const room = world.room([ada, world.tim]);
  await ada.says('!public depot_list');
  await ada.says('!quiet 10am to noon');
  await ada.says('keep us posted on my parcels', { in: room });
  await ada.says('yes');
  shelf.add();
  await livesThrough(world, 3 * HOUR);
  expect(unprompted(room)).toEqual([expect.stringContaining('parcel12')]);
});

test.each([WATCH, 'show my parcels'])('“%s” within hours asks its service only then', async (said) => {
  expect(await ada.asks(`${said} every 2 hours from 9 to 5 on weekdays`)).toContain('2 hours from 09:00 to 17:00 on weekdays');
  const before = shelf.looks();
  await livesThrough(world, 7 * HOUR);
  const looks = shelf.looks();
  expect(looks).toBeGreaterThan(before);
  await livesThrough(world, 16 * HOUR - 1);
  expect(shelf.looks()).toBe(looks);
});
