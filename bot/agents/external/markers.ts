import { randomId } from '../../../core/ids.ts';
import { codeOf } from '../../../core/text/bodies.ts';

// What an outside agent says to the bot within the words that are for the owner.

const DM_ONLY = /\[dm-only\][^\S\n]*/gi;
/** With a bracket after it, it is a link. */
const MARKER = /\[(file|send|attach|channel):([^\]\n]{1,1000})\](?!\()[^\S\n]*/gi;
const OTHER_ROOM = 'My agent wanted to post this in another room. I answer only where I am asked, so only you get it.';

export interface Marked {
  markdown: string;
  /** Set where the words are for less than the room. */
  reach?: 'private';
  /** Of the files to attach. */
  paths: string[];
  refused: string[];
}

/** `[dm-only]` counts wherever it stands, since to miss one would tell a room. The others are text within code. */
export function withoutMarkers(text: string): Marked {
  const open = text.replace(DM_ONLY, '');
  const inCode = markersInCode(open);
  const paths = new Set<string>();
  let elsewhere = false;
  const markdown = open.replace(MARKER, (marker, kind: string, value: string, at: number) => {
    if (inCode.has(at)) return marker;
    if (kind.toLowerCase() === 'channel') elsewhere = true;
    else paths.add(value.trim());
    return '';
  });
  return {
    markdown: markdown === text ? text : markdown.trim(),
    reach: elsewhere || open !== text ? 'private' : undefined,
    paths: [...paths],
    refused: elsewhere ? [OTHER_ROOM] : [],
  };
}

/** Where they start. The parser tells no positions, so each marker is made to say its own. */
function markersInCode(text: string): Set<number> {
  const tag = randomId().replace(/\W/g, '');
  const tagged = text.replace(MARKER, (marker, _kind, _value, at: number) => `${tag}${at}${marker}`);
  const found = tagged === text ? [] : codeOf(tagged).matchAll(new RegExp(`${tag}(\\d+)`, 'g'));
  return new Set([...found].map(([, at]) => Number(at)));
}
