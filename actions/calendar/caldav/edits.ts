// Changes an iCalendar object in place, so that all that it does not know stays as it was.
import ICAL from 'ical.js';
import type { Person, Run } from '../../run.ts';
import type { Span } from '../../time/span.ts';
import type { Edit, Scope } from '../calendar.ts';
import { type Distance, distanceOf, movedRule, startingAt } from '../rules.ts';
import type { DavCalendar } from './discover.ts';
import { addressOf, type DavEvent, isOwner } from './events.ts';
import type { Entry } from './occurrences.ts';
import { type Clock, type Component, clockOf, datesIn, type Property, UTC, wallText, wallTime } from './times.ts';

const STATUSES = { accepted: 'ACCEPTED', declined: 'DECLINED', maybe: 'TENTATIVE' };

/** iCalendar has no way to write a control character other than a line break. */
export const plain = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, ' ');

function replace(component: Component, property: Property): void {
  component.removeAllProperties(property.name);
  component.addProperty(property);
}

export function setSpan(component: Component, { start, end }: Span, clock: Clock): void {
  component.removeAllProperties('duration');
  // An hour that the clocks repeat can be told apart only in UTC.
  const isExact = (time: Span['start']): boolean => +clock.instantOf(clock.wallOf(time)) === +time;
  const own = clock.isDate || component.hasProperty('rrule') || (isExact(start) && isExact(end)) ? clock : UTC;
  replace(component, own.property('dtstart', own.wallOf(start)));
  replace(component, own.property('dtend', own.wallOf(end)));
}

export function addGuests(component: Component, guests: readonly Person[], { addresses: [own] }: DavCalendar): void {
  const listed = new Set(component.getAllProperties('attendee').map((each) => addressOf(each).toLowerCase()));
  const added = guests.filter(({ address }) => !listed.has(address.toLowerCase()));
  if (own && added.length > 0 && !component.hasProperty('organizer'))
    component.addPropertyWithValue('organizer', `mailto:${own}`);
  for (const { address } of added) {
    const value = `mailto:${address.replace(/[\s\p{Cc}]/gu, '')}`;
    component.addProperty(new ICAL.Property(['attendee', { partstat: 'NEEDS-ACTION', rsvp: 'TRUE' }, 'cal-address', value]));
  }
}

/** `isRevised`: guests must take it for a new version (RFC 5546, 2.1.4). */
export function stamp(component: Component, { now }: Run, isRevised: boolean): void {
  for (const name of ['dtstamp', 'last-modified']) replace(component, UTC.property(name, UTC.wallOf(now)));
  if (isRevised) component.updatePropertyWithValue('sequence', Number(component.getFirstPropertyValue('sequence') ?? 0) + 1);
}

/** The VEVENT of this occurrence alone, which is made from the series' if there is none yet. */
function componentOf(entry: Entry, event: DavEvent): Component {
  const master = entry.master as Component;
  const known = event.key ? entry.overrides.get(event.key) : master;
  if (known || !event.key) return known ?? master;
  const copy = new ICAL.Component(structuredClone(master.toJSON()));
  entry.root.addSubcomponent(copy);
  for (const name of ['rrule', 'rdate', 'exdate']) copy.removeAllProperties(name);
  copy.addProperty(entry.clock.property('recurrence-id', event.key));
  setSpan(copy, event, entry.clock);
  return copy;
}

/** Gives the occurrence's key, which changes when its whole series moves. */
export function applyEdit(run: Run, entry: Entry, event: DavEvent, edit: Edit, scope: Scope): string | undefined {
  if ('span' in edit && scope === 'series' && event.key) return moveSeries(run, entry, event.key, edit.span);
  for (const component of scope === 'series' ? entry.components : [componentOf(entry, event)]) {
    if ('title' in edit) component.updatePropertyWithValue('summary', plain(edit.title));
    else if ('guests' in edit) addGuests(component, edit.guests, event.home);
    else if ('answer' in edit) {
      for (const own of component.getAllProperties('attendee').filter((each) => isOwner(each, event.home))) {
        own.setParameter('partstat', STATUSES[edit.answer]);
        own.removeParameter('rsvp');
      }
    } else {
      const old = clockOf(component.getFirstProperty('dtstart') as Property, run.moment.timezone);
      setSpan(component, edit.span, !edit.span.timed ? datesIn(run.moment.timezone) : old.isDate ? UTC : old);
    }
    stamp(component, run, 'span' in edit);
  }
  return event.key;
}

/** The occurrences that were left out or changed go with it. One that has a time of its own keeps that. */
function moveSeries(run: Run, entry: Entry, key: string, to: Span): string {
  const { clock, overrides } = entry;
  const master = entry.master ?? run.fail('You have only some occurrences of that series, so I can’t move all of it.');
  if (to.timed === clock.isDate) run.fail('I can’t change a whole series between all day and a time of day.');
  const distance: Distance = distanceOf(wallTime(key), wallTime(clock.wallOf(to.start)));
  const moved = (wall: string): string =>
    wall.includes('T') ? wallText(wallTime(wall).plus(distance)) : wallText(wallTime(wall).plus({ days: distance.days }), true);
  const at = (wall: string): Span => startingAt(to, clock.instantOf(moved(wall)));
  for (const [own, component] of overrides) {
    if (own === key || +entry.spanOf(component).start === +clock.instantOf(own)) setSpan(component, at(own), clock);
    replace(component, clock.property('recurrence-id', moved(own)));
  }
  for (const property of [...master.getAllProperties('exdate'), ...master.getAllProperties('rdate')]) {
    const walls = entry.keysOf(property).map(moved);
    master.removeProperty(property);
    for (const wall of walls) master.addProperty((wall.includes('T') ? clock : datesIn('utc')).property(property.name, wall));
  }
  for (const rule of master.getAllProperties('rrule'))
    rule.setValue(ICAL.Recur.fromString(movedRule(run, String(rule.getFirstValue()), distance)));
  setSpan(master, at(entry.keysOf(master.getFirstProperty('dtstart') as Property)[0] ?? key), clock);
  for (const component of entry.components) stamp(component, run, true);
  return moved(key);
}

export function leaveOut(run: Run, entry: Entry, key: string, isOwn: boolean): void {
  const override = entry.overrides.get(key);
  if (override) entry.root.removeSubcomponent(override);
  entry.master?.addProperty(entry.clock.property('exdate', key));
  if (entry.master) stamp(entry.master, run, isOwn);
}
