import { itemIn } from '../../../actions/slots.ts';
import type { Lack } from './lacks.ts';
import type { Candidate } from './rank.ts';
import type { Heard } from './reader/heard.ts';
import { isSmall, OPENS_A_READ } from './reader/lexicon.ts';

/** Some of a message's words, taken as one request. */
export interface Part {
  heard: Heard;
  candidates: Candidate[];
  lack?: Lack;
  /** An action accounts for every word of it. */
  clean?: Candidate;
}

/** Whether the request ends by picking an item from the last list. */
export function pointsByNumber({ clean, heard }: Part): boolean {
  const slot = clean?.action.slots[clean.reading.last.slice(1, -1)];
  if (slot?.type !== 'item' || slot.many) return false;
  const { length } = heard.sentence.words;
  return [1, 2].some((back) => heard.numbersFrom(length - back)?.length === 1);
}

/** A bare "3" is no request of its own. */
export function isRequest({ clean, lack }: Part): boolean {
  return lack !== undefined || clean?.reading.evidence.some((key) => !isSmall(key) || OPENS_A_READ.has(key)) === true;
}

export function opensRead({ heard: { sentence } }: Part): boolean {
  return OPENS_A_READ.has(sentence.words[sentence.from]?.key ?? '');
}

/** After free text, "and ..." is more of that text unless it is plainly a request of its own. */
export function mayFollow({ clean, heard }: Part, next: Part, hasJoiningWord: boolean): boolean {
  if (!clean) return true;
  const open = clean.reading.texts.find(({ to }) => to === heard.sentence.words.length);
  // A comma also comes before a qualifier: "my mail, unread".
  if (!hasJoiningWord && clean.offers.every((offer) => offer.missing(clean.reading.values))) return false;
  if (!open) return hasJoiningWord || next.clean?.action.effect === 'write' || next.lack !== undefined || opensRead(next);
  if (clean.action.slots[open.slot]?.type === 'message' || !next.clean)
    return clean.action.effect === 'read' && next.lack !== undefined;
  const { action, offers, reading } = next.clean;
  // A name is short, so an order with values of its own is no part of it.
  const hasValues = Object.keys(reading.values).length > 1 || itemIn(reading.values) !== undefined;
  if (clean.action.slots[open.slot]?.type === 'name' && action.effect === 'write' && hasValues) return true;
  if (!hasJoiningWord && clean.action.effect === 'write') return false;
  if (offers.every((offer) => offer.missing(reading.values))) return false;
  // "titled Docs and issues" would otherwise end at "Docs", since "issues" alone asks for the list.
  if (action.effect === 'read') return opensRead(next);
  return clean.action.effect === 'read' || !offers.some(({ app }) => clean.offers.some((offer) => offer.app === app));
}
