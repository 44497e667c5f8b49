import { CALDAV_SERVERS, type Caldav, startCaldav } from '../../../dev/servers/caldav.ts';
import { startGoogle } from '../../../dev/servers/google/google.ts';
import { serveOnLoopback } from '../../../dev/servers/loopback.ts';
import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';
import { bare, Days, ZONE } from './calendars.ts';

export const servers: Record<string, Caldav> = {};
export let world, google, front, ada, dm, days: Days;
/** Stands between the bot and a server, for what neither server does. */
export const proxy = {} as { between(request: Request, pass: () => Promise<Response>): Promise<Response> | Response };

beforeAll(async () => {
  await Promise.all(CALDAV_SERVERS.map(async (name) => (servers[name] = await startCaldav(name))));
  front = await serveOnLoopback((request) =>
    proxy.between(request, async () => {
      const { method, headers } = request;
      const kept = ['authorization', 'depth', 'content-type', 'if-match', 'if-none-match'].flatMap((name) =>
        headers.has(name) ? [[name, headers.get(name)]] : [],
      );
      const answer = await fetch(servers.radicale.url + new URL(request.url).pathname, {
        method,
        headers: [...kept, ['accept-encoding', 'identity']] as any,
        body: (await request.text()) || undefined,
        redirect: 'manual',
      });
      return new Response(answer.body, answer);
    }),
  );
}, 60_000);
afterAll(() => Promise.all([front, ...Object.values(servers)].map((server) => server.stop())));

beforeEach(async () => {
  google = await startGoogle({ publicUrl: 'https://connect.test', seed: bare() });
  const allow_private = [google, front, ...Object.values(servers)].map(({ url }) => new URL(url).host);
  world = await World.start(shippedAt({ google: google.settings }, { egress: { allow_private } }));
  [ada, dm, days] = [world.ada, world.ada.dm, new Days(world)];
  proxy.between = (_, pass) => pass();
  await ada.says(`!timezone ${ZONE}`);
});
afterEach(async () => {
  await Promise.all([world.stop(), google.stop()]);
  expect(world.errors).toEqual([]);
});

export const LEVELS = { reads: 'allow', writes: 'ask' };
export const card = () => dm.approvals.at(-1).content.body;
export const agenda = (when: string) => ada.asks(`what do I have ${when}`);
export const lines = async (when: string) =>
  (await agenda(when)).match(/(?<=^\d+\. ).*/gm)?.map((line) => line.replace(/:? \(?https:\S+/, '')) ?? [];

/** Says it, then each reply in turn, and approves the card. */
export async function does(text: string, ...replies: string[]) {
  const cards = dm.approvals.length;
  for (const each of [text, ...replies]) await ada.says(each);
  expect([dm.approvals.length - cards, dm.last.content.body]).toEqual([1, expect.any(String)]);
  const seen = dm.texts.length;
  await ada.says('yes');
  return dm.texts.slice(seen).join('\n');
}

interface Sample {
  title: string;
  day: number;
  from: string;
  to: string;
  rule?: string;
  guests?: string[];
  organiser?: string;
  club?: boolean;
}

export function onGoogle() {
  const store = google.calendarsOf();
  store.zone = ZONE;
  store.list.push({ id: 'club', summary: 'Rowing club', selected: true, accessRole: 'writer' });
  return {
    tells: true,
    connect: () => ada.connects('googlecalendar', { oauth: true, levels: LEVELS }),
    /** The same title again is a change that is made elsewhere. */
    add({ title, day, from, to, rule, guests = [], organiser, club }: Sample) {
      const [start, end] = [from, to].map((time) => ({ dateTime: days.at(day, time).toISO(), timeZone: ZONE }));
      const attendees = [...guests, ...(organiser ? [store.account] : [])].map((email) => ({ email, comment: 'kept' }));
      const event = { id: idOf(title), iCalUID: idOf(title), summary: title, start, end, attendees, colorId: 'kept' };
      store.save(
        { ...event, recurrence: rule && [`RRULE:${rule}`], organizer: organiser && { email: organiser } },
        club ? 'club' : 'primary',
      );
    },
    raw: async (title: string) => JSON.stringify(store.find('primary', idOf(title))),
  };
}

const idOf = (title: string) => title.toLowerCase().replace(/\W/g, '');
const stamp = (day: number, time: string) => days.at(day, time).toFormat("yyyyMMdd'T'HHmmss");

export async function onCaldav(name: string, instance = servers[name].url) {
  const server = servers[name];
  for (const id of ['a', 'club']) await server.request('DELETE', `${server.home}${id}/`);
  const [main, club] = [await server.addCalendar('a', 'Personal'), await server.addCalendar('club', 'Rowing club')];
  const put = async (uid: string, parts: string[][], calendar = main, before: string[] = []) => {
    const events = parts.flatMap((part) => ['BEGIN:VEVENT', `UID:${uid}`, 'DTSTAMP:20270101T000000Z', ...part, 'END:VEVENT']);
    const body = ['BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:test', ...before, ...events, 'END:VCALENDAR', ''].join('\r\n');
    const response = await server.request('PUT', `${calendar}${uid}.ics`, body, { 'content-type': 'text/calendar' });
    expect([response.ok, await response.text()]).toEqual([true, expect.any(String)]);
  };
  return {
    tells: false,
    put,
    connect: () =>
      ada.connects('caldav', {
        fields: { instance, username: server.username },
        secrets: { password: server.password },
        levels: LEVELS,
      }),
    add({ title, day, from, to, rule, guests = [], organiser, club: inClub }: Sample) {
      const people = [...guests, ...(organiser ? [server.username] : [])].map(
        (address) => `ATTENDEE;X-NOTE=kept:mailto:${address}`,
      );
      const times = [`DTSTART;TZID=${ZONE}:${stamp(day, from)}`, `DTEND;TZID=${ZONE}:${stamp(day, to)}`];
      const more = [
        ...(rule ? [`RRULE:${rule}`] : []),
        ...(people.length > 0 ? [`ORGANIZER:mailto:${organiser ?? server.username}`] : []),
      ];
      return put(idOf(title), [[`SUMMARY:${title}`, ...times, ...more, ...people, 'X-COLOUR:kept']], inClub ? club : main);
    },
    raw: async (title: string) =>
      (await (await server.request('GET', `${main}${idOf(title)}.ics`)).text()).replaceAll('\r\n ', ''),
  };
}
