import { RE2JS } from 're2js';
import type { Slot } from '../../../catalog/spec/recipe.ts';
import { type Moment, spanOf } from './dates.ts';
import { trimEnd } from './words.ts';

/** JSON, so that it can wait in a task's state. A value with parts keeps what was said as `text`. */
export type Value = string | number | { text: string };

const MOST_WORDS = { word: 1, number: 1, email: 1, period: 8, time: 12 };

/** How many words the slot can take, or nothing for free text. */
export function mostWords({ type }: Slot): number | undefined {
  return type === 'text' || type === 'message' ? undefined : MOST_WORDS[type];
}

const patterns = new WeakMap<Slot, RE2JS>();

/** What the words mean in this slot, if they fit it. */
export function slotValue(slot: Slot, said: string, moment: Moment): Value | undefined {
  const text = mostWords(slot) ? trimEnd(said, '.,;:!?') : said;
  if (!text.trim()) return undefined;
  if (slot.type === 'period' || slot.type === 'time') return spanOf(text, slot.type, moment);
  if (slot.type === 'number') return /^#?\d{1,15}$/.test(text) ? Number(text.replace('#', '')) : undefined;
  if (slot.type === 'email' && !(text.length <= 254 && /^[\w.+%'=-]+@[\w-]+(?:\.[\w-]+)+$/.test(text))) return undefined;
  if (!slot.pattern) return text;

  const pattern = patterns.get(slot) ?? RE2JS.compile(slot.pattern);
  patterns.set(slot, pattern);
  const matcher = pattern.matcher(text);
  if (!matcher.matches()) return undefined;
  const parts = Object.keys(pattern.namedGroups()).map((group) => [group, matcher.group(group) ?? undefined]);
  return parts.length > 0 ? { text, ...Object.fromEntries(parts) } : text;
}

export function questionFor(name: string, slot: Slot): string {
  return slot.ask ?? `What is the ${name.replaceAll('_', ' ')}?`;
}
