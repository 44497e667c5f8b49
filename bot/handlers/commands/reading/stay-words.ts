import { zoneOfPlace } from '../../../../actions/time/clocks.ts';
import { readTime } from '../../../../actions/time/pieces.ts';

/** "New York this week". */
export interface SaidStay {
  zone: string;
  /** As `readTime` takes it. Empty where no time was named. */
  when: string;
  /** The time names only its start. */
  open: boolean;
}

const LONGEST_PLACE = 4;

/** The place and the time, if the words hold nothing else. "A meeting" is no place. */
export function stayIn(said: string): SaidStay | undefined {
  const words = said.replaceAll(',', ' ').trim().replace(/^the /i, '').split(/\s+/);
  for (let length = Math.min(LONGEST_PLACE, words.length); length > 0; length--) {
    const place = words.slice(0, length).join(' ');
    const zone = zoneOfPlace(place) ?? zoneOfPlace(place.replace(/ (?:city|time)$/i, ''));
    if (!zone) continue;
    const when = words
      .slice(length)
      .join(' ')
      .replace(/^(?:for now|for a (?:while|bit|few days)|again|currently|from now on)$/i, '')
      .replace(/^all (?=week|month)/i, 'this ')
      .replace(/^through /i, 'until ')
      .replace(/^for (?:another )?(\w+ (?:hour|day|week|month)s?)$/i, 'for the next $1');
    const parts = when ? readTime(when) : {};
    if (!parts || parts.repeats) return undefined;
    const isNow = parts.fromNow?.at === 0 && parts.fromNow.until === undefined;
    if (isNow || parts.days?.bound === 'since') return { zone, when: '', open: true };
    const hasEnd = parts.days?.last ?? parts.clock?.until;
    return { zone, when, open: !when || (/^(?:from|starting|after) /i.test(when) && !hasEnd) };
  }
  return undefined;
}
