import type { Spec } from '../../../../catalog/spec/spec.ts';
import { bodiesOf } from '../../../../core/text/bodies.ts';
import { escapeMarkdown } from '../../../../core/text/markdown.ts';

// A homeserver fetches a link for its preview, and an owner clicks one. Either would deliver whatever a model wrote into it.

/** What clients make a link of: a scheme, or a name with a path or a common ending. */
const ADDRESS = /:\/\/|(?:https?|mailto):.|www\.|\.[a-z]{2,24}(?::\d{1,5})?[/?#]|.\.(?:com|net|org|io|co|me|dev|app|xyz|info)\b/i;
const LINK = /(\[[^[\]\n]{0,500}\]\((?:[^\s()]|\([^\s()]{0,200}\)){1,2000}\))/;
/** As a link is spelt out in a plain body. Every client ends it at the bracket. */
const BRACKETED = /(?<!\S)\(https?:[^\s()]{1,2000}\)/g;

/** Clients differ on where an address ends, so it is all up to the next space, less what a sentence puts round it. */
export function addressesIn(text: string): string[] {
  const runs = text
    .replace(BRACKETED, '$& ')
    .split(/\s+/)
    .map((run) => run.replace(/^[(<['"‘“`*_]{1,5}|[)>\]'"’”`*_.,;:!?。、，]{1,5}$/g, ''));
  return runs.filter((run) => ADDRESS.test(run));
}

/** The addresses that a reader gets, after Markdown's escapes and entities have been resolved. */
export function addressesShown(markdown: string): string[] {
  const { body, formatted_body } = bodiesOf(markdown);
  const targets = Array.from(formatted_body.matchAll(/<a href="([^"]*)"/g), ([, href = '']) => href.replaceAll('&amp;', '&'));
  return [...addressesIn(body), ...targets];
}

/** How an app's recipes start the links that they make from an id, as for a video. */
export function linkStemsOf({ recipes }: Spec): string[] {
  return [...new Set(recipes.flatMap(({ reply }) => reply?.match(/https:\/\/[\w.-]+\/[\w./?=#-]*/g) ?? []))];
}

/** The answer with each address that is not in the `known` texts made plain text, as in `example[.]org/page`. */
export function disarmed(markdown: string, known: readonly string[]): string {
  // A link's target is percent-encoded when it is rendered. A part of a known address, such as its host, says nothing new.
  const all = known.flatMap((text) => [text, encodeURI(text.toWellFormed()).replaceAll('%25', '%')]).join('\n');
  const isStrange = (address: string): boolean => !all.includes(address.replace(/^mailto:/, ''));
  const broken = (text: string): string =>
    text.replace(/\S+/g, (run) => (addressesIn(run).some(isStrange) ? brokenUp(run) : run));
  const mendLink = (link: string): string =>
    addressesShown(link).some(isStrange) ? broken(link.slice(1).replace('](', ' (')) : link;
  const mended = markdown
    .split(LINK)
    .map((piece, position) => (position % 2 === 1 ? mendLink(piece) : broken(piece)))
    .join('');
  if (!addressesShown(mended).some(isStrange)) return mended;
  // Markup hid an address, so the answer loses its markup.
  return broken(bodiesOf(markdown).body).split('\n').map(escapeMarkdown).join('\n');
}

function brokenUp(address: string): string {
  return address.replace(/https?:\/\/|mailto:/i, '').replace(/[.:。．｡](?=.)/g, '[$&]');
}
