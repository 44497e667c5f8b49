// From the server's address to the principal, its homes and their calendars (RFC 6764, 6, and RFC 4791, 6.2).
import type { Run } from '../../run.ts';
import type { Calendar } from '../calendar.ts';
import { NAMESPACES, type Resource, resolved, resourcesIn, textIn, textShape, within } from './multistatus.ts';

const START = '/.well-known/caldav';
const MOST_HOMES = 5;
const OF_PRINCIPAL = '<c:calendar-home-set/><c:calendar-user-address-set/><c:schedule-outbox-URL/>';
const OF_CALENDAR = `<d:resourcetype/><d:displayname/><d:current-user-privilege-set/><c:supported-calendar-component-set/>
  <c:schedule-default-calendar-URL/><c:schedule-calendar-transp/>
  <calendar-order xmlns="http://apple.com/ns/ical/"/><calendar-enabled xmlns="http://owncloud.org/ns"/>`;

export interface DavCalendar extends Calendar {
  /** The owner's mail addresses, in lower case. */
  addresses: string[];
  /** The server says that it sends invitations and answers (RFC 6638). */
  schedules: boolean;
  /** None of its events takes time. */
  transparent: boolean;
}

async function propfind(run: Run, href: string, Depth: '0' | '1', properties: string): Promise<Resource[]> {
  const body = `<?xml version="1.0" encoding="utf-8"?><d:propfind ${NAMESPACES}><d:prop>${properties}</d:prop></d:propfind>`;
  const { text } = await run.read({ operation: 'propfind', params: { href, Depth, body } }, textShape);
  return resourcesIn(run, text, href);
}

function hrefsIn(resource: Resource | undefined, name: string): string[] {
  return within(resource?.properties.get(name), 'href')
    .map((href) => resolved(textIn(href), resource?.href ?? ''))
    .filter(Boolean);
}

export async function discover(run: Run): Promise<DavCalendar[]> {
  const [start] = await propfind(run, START, '0', '<d:current-user-principal/>');
  const [href] = hrefsIn(start, 'current-user-principal');
  const [principal] = href ? await propfind(run, href, '0', OF_PRINCIPAL) : [];
  const homes = hrefsIn(principal, 'calendar-home-set');
  if (homes.length === 0 || homes.length > MOST_HOMES)
    run.fail(
      'That server does not say where your calendars are. Connect it again with the CalDAV address from your calendar’s settings.',
    );
  const members: Resource[] = [];
  for (const home of homes) members.push(...(await propfind(run, home, '1', OF_CALENDAR)));

  const listed = hrefsIn(principal, 'calendar-user-address-set').flatMap((each) => /^mailto:(.+)/i.exec(each)?.[1] ?? []);
  // An account's label starts with its user name.
  const addresses = [...listed, ...(/^\S+@\S+/.exec(run.account?.label ?? '') ?? [])].map((address) => address.toLowerCase());
  const schedules = listed.length > 0 && hrefsIn(principal, 'schedule-outbox-URL').length > 0;
  const [preferred] = members.flatMap((member) => hrefsIn(member, 'schedule-default-calendar-URL'));
  const orderOf = ({ properties }: Resource): number => Number(textIn(properties.get('calendar-order'))) || 0;
  const calendars = members
    .filter(holdsEvents)
    .sort((one, other) => orderOf(one) - orderOf(other) || one.href.localeCompare(other.href))
    .map(({ href: id, properties }) => {
      const privileges = properties.get('current-user-privilege-set');
      return {
        id: id.replace(/\/?$/, '/'),
        name: textIn(properties.get('displayname')) || (id.split('/').findLast(Boolean) ?? id),
        selected: textIn(properties.get('calendar-enabled')) !== '0',
        writable: !privileges || ['all', 'write', 'write-content'].some((name) => within(privileges, name).length > 0),
        transparent: within(properties.get('schedule-calendar-transp'), 'transparent').length > 0,
        addresses,
        schedules,
      };
    });
  const main = calendars.find(({ id }) => id === preferred) ?? calendars.find(({ writable, selected }) => writable && selected);
  return calendars.map((calendar) => ({ ...calendar, main: calendar === main }));
}

function holdsEvents({ properties }: Resource): boolean {
  const kinds = within(properties.get('supported-calendar-component-set'), 'comp').map((each) => each.getAttribute('name'));
  return within(properties.get('resourcetype'), 'calendar').length > 0 && (kinds.length === 0 || kinds.includes('VEVENT'));
}
