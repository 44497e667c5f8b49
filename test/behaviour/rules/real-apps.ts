import { DateTime } from 'luxon';
import { MINUTE } from '../../../core/clock.ts';
import { startCaldav } from '../../../dev/servers/caldav.ts';
import { startGoogle } from '../../../dev/servers/google/google.ts';
import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';
import { bare } from '../conversation/calendars.ts';
import { TRACKERS } from '../conversation/trackers.ts';

// Importing this gives each test a world with Google, Linear and a CalDAV server.

// It is Tuesday 12 January 2027, 06:00 in São Paulo.
export const ZONE = 'America/Sao_Paulo';
export const ALLOW = { reads: 'allow', writes: 'allow' };
export let world, google, linear, caldav, ada, dm, box;

beforeAll(async () => {
  caldav = await startCaldav('radicale');
}, 60_000);
afterAll(() => caldav.stop());
beforeEach(async () => {
  [google, linear] = await Promise.all([startGoogle({ publicUrl: 'https://connect.test', seed: bare() }), TRACKERS.linear()]);
  const allow_private = [google.url, caldav.url, linear.settings.base_url].map((url) => new URL(url).host);
  world = await World.start(shippedAt({ google: google.settings, linear: linear.settings }, { egress: { allow_private } }));
  [ada, dm, box] = [world.ada, world.ada.dm, google.mailboxOf()];
  await ada.says(`!timezone ${ZONE}`);
  await linear.fresh();
});
afterEach(async () => {
  await Promise.all([world, google, linear].map((each) => each.stop()));
  expect(world.errors).toEqual([]);
});

export const connects = (app: string) => ada.connects(app, { oauth: true, levels: ALLOW });
export const card = () => dm.approvals.at(-1).content.body;
export const look = () => world.passes(5 * MINUTE);
export const at = (time: string) => DateTime.fromISO(`2027-01-12T${time}`, { zone: ZONE });
export const arrives = (from: string, subject: string, ago = 0) =>
  box.add({ from, subject, text: `About ${subject}.`, date: new Date(world.clock.now() - ago).toISOString() });

export function meeting(title: string, from: string, more = {}, account?: string) {
  const [start, end] = [at(from), at(from).plus({ minutes: 30 })].map((time) => ({ dateTime: time.toISO(), timeZone: ZONE }));
  const id = title.toLowerCase().replace(/\W/g, '');
  google.calendarsOf(account).save({ id, iCalUID: id, summary: title, start, end, ...more }, 'primary');
}
