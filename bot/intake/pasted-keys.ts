import { codeIn } from '../../core/pairing-codes.ts';
import type { Content } from '../transport.ts';
import { hasCaption, isMedia } from './attachment.ts';

export const MASK = '[a key, not kept]';

/** Forms that vendors give their keys so that they can be recognised. */
const MARKED_KEYS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*/g,
  /(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|[rs]k_(?:live|test)_|whsec_|sk-|xox[a-z]-|xapp-|lin_(?:api|oauth)_|ntn_|secret_|shp(?:at|ss|ca|pa)_|GOCSPX-|syt_|AIza|ya29\.|eyJ)[\w.-]{16,}/g,
  /\bA[KS]IA[A-Z\d]{16}\b/g,
];

/** A long run is a key only by its place, for a commit id looks the same. */
const PLACED_KEYS = [
  // After a word that says so, which a page token is not.
  /(?:key|(?<!(?:page|sync|next)_?)token|secret|password|bearer)["']?(?: for(?: \S{1,30}){1,2}?)?(?: is)?[\s:="'`]{1,5}([\w+/=.-]{16,})/gi,
  // Offered along with a request to connect.
  /^(?:\S{1,80} ){0,3}?!?(?:connect|reconnect|switch)\b.{0,80}?(?<!\b(?:to|commit|hash|sha|file|folder|doc|id))[\s:="'`]([\w+=-]{24,})/gi,
];

/** Alone, after one word, or handed over. */
const BARE_RUN = /^([^\s!]\S{0,80} |here[^\n]{0,30}? )?[\s`"']{0,5}([\w+/=-]{24,})[\s`"'.]{0,5}$/i;
/** A hash or a UUID, which some services' keys look just like. */
const HASH = /^(?:[\da-f]{24,64}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
const DRIVE_ID = /^(?:1[\w-]{32}|1[\w-]{43}|0B[\w-]{26})$/;
const ID_NOUN = /\b(?:commit|hash|sha|revision|file|folder|doc|document|page|id)\b/i;

interface Setting {
  isApp(word: string): boolean;
  /** The message may be the answer to a question. */
  wasAsked: boolean;
}

function bareKeysIn(text: string, { isApp, wasAsked }: Setting): string[] {
  const [, lead = '', run] = BARE_RUN.exec(text) ?? [];
  if (!run || DRIVE_ID.test(run) || ID_NOUN.test(lead) || codeIn(text)) return [];
  const offered = lead ? /^here/i.test(lead) || isApp(lead.replace(/\W+$/, '')) : !wasAsked;
  return offered || !HASH.test(run) ? [run] : [];
}

/** Stripe's ids, which a recipe may have asked for. */
const OBJECT_ID = /^(?:acct|ch|cs|cus|evt|in|pi|pm|po|price|prod|py|re|sub|txn)_/;

/** Letters and digits, mixed as chance mixes them and not as a name such as `release-notes-2027` does. */
function looksRandom(run: string): boolean {
  return (run.match(/\d[a-z]|[a-z]\d|[A-Z]\d|\d[A-Z]|[a-z][A-Z]/g)?.length ?? 0) >= 3 && /\d/.test(run);
}

function keysIn(text: string, setting: Setting): string[] {
  const marked = MARKED_KEYS.flatMap((form) => text.match(form) ?? []).filter((run) =>
    /^(?:secret_|sk-)/.test(run) ? looksRandom(run) : /[\dA-Z]/.test(run),
  );
  const placed = PLACED_KEYS.flatMap((form) => Array.from(text.matchAll(form), ([, run = '']) => run));
  return [
    ...new Set([
      ...marked,
      ...[...placed, ...bareKeysIn(text, setting)].filter((run) => looksRandom(run) && !OBJECT_ID.test(run)),
    ]),
  ];
}

/** A message's content without anything that looks like a pasted key. */
export function maskContent(content: Content, { isApp, wasAsked }: Setting): Content {
  const relation = Object(content['m.relates_to']);
  const setting = { isApp, wasAsked: wasAsked || (relation['m.in_reply_to'] !== undefined && !relation.is_falling_back) };
  const edit = content['m.new_content'];
  const masked = edit && typeof edit === 'object' ? { ...content, 'm.new_content': maskText(edit as Content, setting) } : content;
  return maskText(masked, setting);
}

function maskText(content: Content, setting: Setting): Content {
  // A file's name, once changed, would read as a caption.
  if (isMedia(content) && !hasCaption(content)) return content;
  const { body, formatted_body } = content;
  // An edit's fallback starts with "* ".
  const keys = typeof body === 'string' ? keysIn(body.replace(/^ ?\* /, ''), setting) : [];
  if (keys.length === 0) return content;
  const mask = (text: string): string => keys.reduce((masked, key) => masked.replaceAll(key, MASK), text);
  // Markup can split a key, so of the formatted body only the mentions are kept.
  const pills =
    typeof formatted_body === 'string'
      ? formatted_body.match(/<a href="https:\/\/matrix\.to\/[^"]{1,300}">[^<]{0,100}<\/a>/g)
      : null;
  return { ...content, body: mask(String(body)), formatted_body: pills ? mask(pills.join(' ')) : undefined };
}
