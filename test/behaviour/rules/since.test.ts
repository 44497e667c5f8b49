import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { startGoogle } from '../../../dev/servers/google/google.ts';
import { startSlack } from '../../../dev/servers/keyed/slack.ts';
import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';
import { bare } from '../conversation/calendars.ts';
import { account } from '../conversation/drive.ts';
import { TRACKERS } from '../conversation/trackers.ts';
import { isDownFor, unprompted } from './rig.ts';

// The watches that ask their service only for what has come since the last look.

let world, ada, service;
/** While set, GitHub's search runs out of time, and finds nothing. */
let givesUp = false;

async function starts(app: string, settings, signIn, connection = app) {
  const egress = { allow_private: [new URL(settings.base_url).host] };
  world = await World.start(shippedAt({ [app]: settings }, { egress }));
  ada = world.ada;
  await ada.says('!timezone Asia/Kolkata');
  await ada.connects(connection, { ...signIn, levels: { reads: 'allow', writes: 'allow' } });
}

afterEach(async () => {
  givesUp = false;
  await Promise.all([world.stop(), service.stop()]);
  expect(world.errors).toEqual([]);
});

const iso = (at: number) => new Date(at).toISOString();
const told = () => unprompted(ada.dm).flatMap((text) => text.match(/item\d+/g) ?? []);
const look = () => world.passes(5 * MINUTE);

/** Each starts its service, and gives the way to add a thing that was made at a time. */
const SERVICES = {
  async slack() {
    service = await startSlack();
    const { data } = service;
    data.tokens['xoxp-ada'] = ['channels:read', 'channels:history', 'users:read', 'search:read'];
    data.channels.push(...['one', 'two'].map((name) => ({ id: `C${name}`, name, messages: [] })));
    await starts('slack', { base_url: `${service.url}/api` }, { secrets: { user_token: 'xoxp-ada' } });
    const [{ messages }] = data.channels;
    return (text, at) => messages.push({ text, ts: `${Math.floor(at / 1000)}.${String(messages.length).padStart(6, '0')}` });
  },
  async drive() {
    service = await startGoogle({ publicUrl: 'https://connect.test', seed: bare() });
    await starts('google', service.settings, { oauth: true }, 'googledrive');
    return (name, at) => service.drive.add({ name, account, type: 'text/plain', modified: iso(at) });
  },
  async linear() {
    service = await TRACKERS.linear();
    await starts('linear', service.settings, service.signIn);
    return (title, at) => Object.assign(service.workspace.add({ title }), { createdAt: iso(at) });
  },
  async github() {
    const issues: any[] = [];
    // The emulator's issues are made at the real time.
    service = await TRACKERS.github(({ url }) => {
      const { pathname, searchParams } = new URL(url);
      if (!pathname.endsWith('/search/issues')) return undefined;
      const since = /created:>=(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)(?: |$)/.exec(searchParams.get('q')!)?.[1];
      const found = givesUp ? [] : issues.filter(({ at }) => !since || at >= Date.parse(since));
      const [page, size] = ['page', 'per_page'].map((name) => Number(searchParams.get(name)));
      const items = found.slice((page - 1) * size, page * size);
      return Response.json({ total_count: found.length, incomplete_results: givesUp, items });
    });
    await service.fresh();
    await starts('github', service.settings, service.signIn);
    return (title, at) => issues.unshift({ number: issues.length + 1, title, state: 'open', at });
  },
};

const ISSUES = 'tell me when there are new issues in admin/site1';

test.each([
  ['slack', 'watch #one'],
  ['slack', 'watch Slack messages about item'],
  ['drive', 'watch my drive'],
  ['linear', 'tell me when there are new issues in team engineering'],
  ['github', ISSUES],
])('%s: “%s” reads no old pages, and loses nothing to an outage, a page’s end or a late index', async (name, said) => {
  const add = await SERVICES[name]();
  // More than a watch would read whole.
  for (let old = 0; old < 700; old++) add(`item${1000 + old}`, world.clock.now() - DAY);
  add('item999', world.clock.now() - MINUTE);
  expect(await ada.asks(said)).toContain('Rule 1');
  await look();
  const names = Array.from({ length: 46 }, (_, at) => `item${at}`);
  add(names[0], world.clock.now() - 10 * MINUTE);
  for (const each of names.slice(1)) add(each, world.clock.now());
  await isDownFor(world, DAY);
  await look();
  expect(told().sort()).toEqual(names.sort());
});

test('two Slack messages with one timestamp are two, in different channels', async () => {
  await SERVICES.slack();
  await ada.says('watch Slack messages about item');
  const ts = (world.clock.now() / 1000).toFixed(6);
  for (const [at, { messages }] of service.data.channels.entries()) messages.push({ ts, text: `item${at}` });
  await look();
  expect(told().sort()).toEqual(['item0', 'item1']);
});

test.each([
  ['watch for files titled item1', { name: 'item1' }],
  ['watch for files changed today', { name: 'item1', modified: '2027-01-12T09:01:00Z' }],
])('“%s” tells of an old file that has come to fit', async (said, change) => {
  const file = (await SERVICES.drive())('Untitled', world.clock.now() - 3 * DAY);
  expect(await ada.asks(said)).toContain('Rule 1');
  Object.assign(file, change);
  await look();
  expect(told()).toContain('item1');
});

test('a search that GitHub left incomplete is made again from the same time', async () => {
  const add = await SERVICES.github();
  await ada.says(`${ISSUES} every hour`);
  add('item1', world.clock.now());
  givesUp = true;
  await world.passes(HOUR);
  givesUp = false;
  await world.passes(HOUR);
  expect(unprompted(ada.dm)).toEqual([expect.stringContaining('item1')]);
});
