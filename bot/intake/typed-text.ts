import { decodeEntities } from '../../core/text/entities.ts';

// Takes out what a keyboard or a composer has put in unasked. Quotes, dashes and capitals stay, since they may be part of what
// is sent to a service: whoever looks for a word in the text is lenient about them.

/** Joiners and marks of direction stay inside other scripts and emoji, where they change how the text reads. */
const INVISIBLE = /[\u00AD\u200B-\u200F\u202A-\u202C\u2060\u2066-\u2069\uFEFF\uFFFC]+/g;
const isPlain = (character = ''): boolean => character <= '\u024F';

export function withoutInvisible(body: string): string {
  return (
    body
      .replace(INVISIBLE, (run, at: number) => (isPlain(body[at - 1]) && isPlain(body[at + run.length]) ? '' : run))
      // One that keeps a number with its unit, or French punctuation with its word, was meant.
      .replace(/(?<![\d«])[\u00A0\u202F](?![:;!?»])/g, ' ')
  );
}

const MARKDOWN_LINK = /\[([^[\]\n]{1,300})\]\(<?((?:mailto:|https?:\/\/)[^\s()<>]{1,2000})>?\)/gi;
const HTML_LINK = /<a [^<>]{0,100}?href="([^"]{1,2000})"[^<>]{0,100}>([^<]{1,300})<\/a>/g;
const PILL = /^https:\/\/matrix\.to\/#\/[^/]+$/;
const MOST_LINKS = 20;

const bare = (address: string): string =>
  address
    .replaceAll('\\', '')
    .replace(/^(?:mailto:|https?:\/\/)|\/$/gi, '')
    .toLowerCase();

/** A link that shows its own address, or a person's or a room's name, is that text. Any other keeps both parts. */
function linkText(label: string, address: string): string {
  if (PILL.test(address) || bare(label) === bare(address)) return label.replace(/\\(?=[_*~#.+-])/g, '');
  return /^mailto:/i.test(address) ? `${label} <${address.slice('mailto:'.length)}>` : `[${label}](${address})`;
}

/** `html` is the message's `formatted_body`, which tells a composer's Markdown from signs that the sender typed. */
export function withoutMarkup(body: string, html: string): string {
  let text = body.replace(MARKDOWN_LINK, (_, label, address) => linkText(label, address));
  text = text.replace(/<mailto:([^\s<>|]{1,300})>|(?<!\S)mailto:(?=[^\s@]{1,100}@)/gi, '$1');
  if (!html) return text;
  const shown = decodeEntities(html.replace(/<[^<>]*>/g, ''));
  const typed = new Set(shown.match(/\\[!-/:-@[-`{-~]/g));
  text = text
    .replace(/\\[!-/:-@[-`{-~]/g, (escaped) => (typed.has(escaped) ? escaped : escaped.slice(1)))
    .replace(/<(https?:\/\/[^\s<>]{1,2000}|[^\s<>@]{1,100}@[^\s<>]{1,200})>/g, (whole, address) =>
      shown.includes(whole) || body.includes(`](mailto:${address})`) ? whole : address,
    );
  // Some composers leave a link's address out of the plain body.
  for (const [, href = '', name = ''] of [...html.matchAll(HTML_LINK)].slice(0, MOST_LINKS)) {
    const [address, label] = [decodeEntities(href), decodeEntities(name)];
    const parts = text.split(label);
    if (parts.length === 2 && /^(?:mailto|https?):/i.test(address) && !text.toLowerCase().includes(bare(address)))
      text = parts.join(linkText(label, address));
  }
  return text;
}
