// One iCalendar object holds an event, or a series with the occurrences that differ from it (RFC 5545, 3.8.4.4 and 3.8.5).
import ICAL from 'ical.js';
import { DateTime } from 'luxon';
import { yielder } from '../../../core/concurrency/yielding.ts';
import type { Span } from '../../time/span.ts';
import { type Clock, type Component, clockOf, type Property, Unreadable, wallsOf, wallText, wallTime } from './times.ts';

/** Steps through the rules of one object. A daily series with a count uses one a day. */
const MOST_STEPS = 10_000;
/** Its properties and the dates in them. A weekly series whose every occurrence has been changed for ten years has fewer. */
const MOST_PARTS = 20_000;

function isTooLarge(text: string): boolean {
  const parts = /\n(?![ \t])|,\d/g;
  let count = 0;
  while (count <= MOST_PARTS && parts.test(text)) count++;
  return count > MOST_PARTS;
}

export interface Occurrence extends Span {
  /** The VEVENT that describes it. */
  component: Component;
  /** In a series, its original start on the series' clock. */
  key?: string;
}

/** ical.js never returns from a rule such as "daily, on 30 February", so each step is counted. */
class BoundedIterator extends ICAL.RecurIterator {
  budget = { steps: MOST_STEPS };

  override check_contracting_rules(): boolean {
    if (this.budget && --this.budget.steps < 0) throw new Unreadable();
    return super.check_contracting_rules();
  }
}

export class Entry {
  readonly root: Component;
  /** Absent where the owner is invited only to some occurrences. */
  readonly master: Component | undefined;
  readonly clock: Clock;
  readonly #zone: string;

  /** `zone` is the owner's. */
  constructor(text: string, zone: string) {
    if (isTooLarge(text)) throw new Unreadable();
    this.root = new ICAL.Component(ICAL.parse(text));
    this.#zone = zone;
    this.master = this.components.find((each) => !each.hasProperty('recurrence-id'));
    const first = this.master?.getFirstProperty('dtstart') ?? this.components[0]?.getFirstProperty('recurrence-id');
    if (!first) throw new Unreadable();
    this.clock = clockOf(first, zone);
  }

  get components(): Component[] {
    return this.root.getAllSubcomponents('vevent');
  }

  get repeats(): boolean {
    return this.components.some((each) => ['rrule', 'rdate', 'recurrence-id'].some((name) => each.hasProperty(name)));
  }

  /** The property's times on the series' clock. A date stays a date. */
  keysOf(property: Property): string[] {
    return wallsOf(property).map((wall) => this.#keyOf(property, wall));
  }

  #keyOf(property: Property, wall: string): string {
    const own = clockOf(property, this.#zone);
    const isFloating = !property.getFirstParameter('tzid') && !String(property.toJSON()[3]).includes('Z');
    return this.clock.isDate ? wall.slice(0, 10) : own.isDate || isFloating ? wall : this.clock.wallOf(own.instantOf(wall));
  }

  /** The VEVENTs of the occurrences that differ, by their keys. */
  get overrides(): Map<string, Component> {
    return new Map(this.components.flatMap((each) => this.#overridesBy(each)));
  }

  #overridesBy(component: Component): [string, Component][] {
    const id = component.getFirstProperty('recurrence-id');
    return id ? [[this.#keyOf(id, wallsOf(id)[0] ?? ''), component]] : [];
  }

  /** With `wall`, the VEVENT as it would be at that start. */
  spanOf(component: Component, wall?: string): Span {
    const [from, to] = [component.getFirstProperty('dtstart'), component.getFirstProperty('dtend')];
    if (!from) throw new Unreadable();
    const clock = clockOf(from, this.#zone);
    const [first = ''] = wallsOf(from);
    const own = (time: DateTime): DateTime => time.setZone(this.#zone);
    const start = own(clock.instantOf(wall ?? first));
    const later = (days: number): DateTime =>
      own(clock.instantOf(wallText(wallTime(wall ?? first).plus({ days }), clock.isDate)));
    const duration = component.getFirstPropertyValue('duration');
    let end = later(clock.isDate ? 1 : 0);
    if (to && clock.isDate) end = later(Math.max(1, wallTime(wallsOf(to)[0] ?? '').diff(wallTime(first), 'days').days));
    else if (to) end = start.plus(+clockOf(to, this.#zone).instantOf(wallsOf(to)[0] ?? '') - +clock.instantOf(first));
    else if (duration instanceof ICAL.Duration) {
      const { weeks, days, hours, minutes, seconds } = duration;
      end = later(7 * weeks + days).plus({ hours, minutes, seconds });
    }
    if (!start.isValid || !end.isValid) throw new Unreadable();
    return { start, end: DateTime.max(start, end), timed: !clock.isDate };
  }

  /** Those that touch the span, and a few beside it. A series may list thousands of dates, so other work goes on meanwhile. */
  async occurrences({ start, end }: Pick<Span, 'start' | 'end'>): Promise<Occurrence[]> {
    const { master, components } = this;
    if (master && !this.repeats) return [{ ...this.spanOf(master), component: master }];
    const isRanged = components.some((each) => each.getFirstProperty('recurrence-id')?.getFirstParameter('range'));
    if (isRanged || master?.hasProperty('exrule')) throw new Unreadable();
    const pause = yielder();
    const each = async <From, To>(all: Iterable<From>, make: (one: From) => To): Promise<To[]> => {
      const made: To[] = [];
      for (const one of all) {
        await pause();
        made.push(make(one));
      }
      return made;
    };
    const keysIn = (properties: Property[]): Promise<string[]> =>
      each(
        properties.flatMap((property) => wallsOf(property).map((wall) => ({ property, wall }))),
        ({ property, wall }) => this.#keyOf(property, wall),
      );

    const overrides = new Map((await each(components, (component) => this.#overridesBy(component))).flat());
    const changed = await each(overrides, ([key, component]) => ({ ...this.spanOf(component), component, key }));
    if (!master) return changed;
    const first = this.spanOf(master);
    const from = this.clock.wallOf(start.minus(+first.end - +first.start).minus({ days: 1 }));
    const to = this.clock.wallOf(end.plus({ days: 1 }));
    const left = new Set([...overrides.keys(), ...(await keysIn(master.getAllProperties('exdate')))]);
    const listed = await keysIn(['dtstart', 'rdate'].flatMap((name) => master.getAllProperties(name)));
    const budget = { steps: MOST_STEPS };
    const ruled: string[][] = [];
    for (const rule of master.getAllProperties('rrule'))
      ruled.push(await each(this.#follow(rule, listed[0] ?? '', from, to, budget), (key) => key));
    const keys = [...new Set([...listed, ...ruled.flat()])].filter(
      (key) => key >= from && key <= to && !left.has(key) && !left.has(key.slice(0, 10)),
    );
    return [...changed, ...(await each(keys, (key) => ({ ...this.spanOf(master, key), component: master, key })))];
  }

  /** On the wall clock, so that a series keeps its hour across a change of the clocks. */
  *#follow(property: Property, first: string, from: string, to: string, budget: { steps: number }): Iterable<string> {
    const rule = (property.getFirstValue() as InstanceType<typeof ICAL.Recur>).clone();
    const until = rule.until?.toString();
    const last =
      until?.endsWith('Z') && !this.clock.isDate
        ? this.clock.wallOf(wallTime(until))
        : until?.length === 10
          ? `${until}U`
          : until;
    rule.until = null;
    // Whole periods before the span need not be gone through.
    const period = rule.count ? 0 : rule.interval * ({ DAILY: 1, WEEKLY: 7 }[rule.freq as string] ?? 0);
    const skipped = period && Math.max(0, Math.floor(wallTime(from).diff(wallTime(first), 'days').days / period) - 1) * period;
    const dtstart = ICAL.Time.fromString(wallText(wallTime(first).plus({ days: skipped }), this.clock.isDate), undefined);
    const iterator = new BoundedIterator({ rule, dtstart });
    iterator.budget = budget;
    for (let key = iterator.next()?.toString(); key && key <= to && (!last || key <= last); key = iterator.next()?.toString()) {
      // ical.js takes 29 February for 1 March in other years, where RFC 5545 leaves it out.
      const isMadeUp = rule.freq === 'YEARLY' && Object.keys(rule.parts).length === 0 && key.slice(5, 10) !== first.slice(5, 10);
      if (!isMadeUp) yield key;
    }
  }
}
