import type { DateTime } from 'luxon';
import { RE2JS } from 're2js';
import type { Slot as RecipeSlot } from '../../catalog/spec/recipe.ts';
import type { Slot, Value } from '../slots.ts';
import type { SaidTime } from '../time/resolve.ts';
import type { Span } from '../time/span.ts';

export function slotOf(name: string, { type, pattern, ask, past, default: usual }: RecipeSlot): Slot {
  const about = name.replaceAll('_', ' ');
  const isWords = type !== 'period' && type !== 'time' && type !== 'number';
  return {
    type,
    about,
    past,
    ask: usual === undefined ? (ask ?? `What is the ${about}?`) : undefined,
    parse: pattern && isWords ? parserOf(pattern) : undefined,
    distinct: type === 'word' && pattern !== undefined,
  };
}

/** Named groups become the value's parts. */
function parserOf(source: string): (said: string) => Value | undefined {
  let pattern: RE2JS | undefined;
  return (text) => {
    pattern ??= RE2JS.compile(source);
    const matcher = pattern.matcher(text);
    if (!matcher.matches()) return undefined;
    const parts = Object.keys(pattern.namedGroups()).map((group) => [group, matcher.group(group) ?? undefined]);
    return parts.length > 0 ? { text, ...Object.fromEntries(parts) } : text;
  };
}

/** A time as templates see it. A parameter takes its `text`, and a reply shows its `label`, which is what was really looked at. */
export function timeOf({ start, end, timed }: Span, said: SaidTime, label: string): object {
  const iso = (time: DateTime): string => time.toISO({ suppressMilliseconds: true }) ?? '';
  const edge = (time: DateTime): object =>
    timed ? { dateTime: iso(time), timeZone: time.zoneName } : { date: time.toISODate() };
  return {
    text: said.earlier ? label : said.text,
    label,
    start: iso(start),
    end: iso(end),
    timed,
    from: edge(start),
    until: edge(end),
  };
}
