import * as z from 'zod';
import type { Attachment } from '../../core/files.ts';
import { decodeEntities } from '../../core/text/entities.ts';
import type { Content } from '../transport.ts';
import { attachmentIn, hasCaption, isMedia, isVoice } from './attachment.ts';
import { withoutInvisible, withoutMarkup } from './typed-text.ts';

/** Anyone in a room can send anything, so a part that does not read counts as absent. */
const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);
const eventId = maybe(z.string().max(255));

const contentSchema = z.object({
  msgtype: maybe(z.string()),
  body: maybe(z.string()),
  formatted_body: maybe(z.string()),
  'm.mentions': maybe(z.object({ user_ids: maybe(z.array(z.unknown())) })),
  'm.relates_to': maybe(
    z.object({
      rel_type: maybe(z.string()),
      event_id: eventId,
      key: maybe(z.string().max(64)),
      is_falling_back: maybe(z.boolean()),
      'm.in_reply_to': maybe(z.object({ event_id: eventId })),
    }),
  ),
  'm.new_content': maybe(z.record(z.string(), z.unknown())),
  redacts: eventId,
});

export type ParsedEvent =
  | { kind: 'nothing' }
  | { kind: 'reaction'; event: string; key: string }
  | { kind: 'redaction'; event: string }
  | {
      kind: 'message';
      /** Without a quoted reply and without the bot's name; `undefined` for a file with no caption, a sticker and the like. */
      text: string | undefined;
      attachment?: Attachment;
      isVoice?: boolean;
      mentionsBot: boolean;
      replyTo?: string;
      thread?: string;
      /** The message whose words these replace. */
      edits?: string;
    };

/** What an event says to the bot. Notices say nothing. */
export function parseEvent(type: string, raw: Content, bot: string): ParsedEvent {
  const content = contentSchema.parse(raw);
  const relation = content['m.relates_to'];
  if (type === 'm.room.redaction') return content.redacts ? { kind: 'redaction', event: content.redacts } : { kind: 'nothing' };
  if (type === 'm.reaction') {
    return relation?.event_id && relation.key
      ? { kind: 'reaction', event: relation.event_id, key: relation.key }
      : { kind: 'nothing' };
  }
  if (relation?.rel_type === 'm.replace') return editOf(type, content['m.new_content'], relation.event_id, bot);
  const ignored = content.msgtype === 'm.notice' || content.msgtype === 'm.key.verification.request';
  // A message with no `msgtype` has been redacted.
  if (ignored || (type !== 'm.sticker' && !content.msgtype)) return { kind: 'nothing' };

  const quoted = relation?.['m.in_reply_to']?.event_id;
  const body = withoutInvisible(quoted ? withoutQuote(content.body ?? '') : (content.body ?? ''));
  const html = withoutInvisible(content.formatted_body?.split('</mx-reply>').at(-1) ?? '');
  const pill = pillOf(html, bot);
  const names = [bot, pill ?? '', bot.slice(0, bot.indexOf(':')), bot.slice(1, bot.indexOf(':'))];
  const text = withoutMarkup(withoutName(body, names), html);
  // Clients that predate `m.mentions` have only the pill or the id itself.
  const listed =
    content['m.mentions']?.user_ids?.includes(bot) ?? (!content['m.mentions'] && (pill !== undefined || namesId(body, bot)));
  const attachment = attachmentIn(raw);
  const isText = attachment
    ? hasCaption(raw) && text !== '' && !isVoice(raw)
    : ['m.text', 'm.emote'].includes(content.msgtype ?? '');
  return {
    kind: 'message',
    text: isText ? storable(text) : undefined,
    ...(isVoice(raw) ? { isVoice: true } : attachment && { attachment }),
    mentionsBot: listed || namesId(body.trimStart().split(/\s/, 1)[0] ?? '', bot),
    replyTo: relation?.is_falling_back ? undefined : quoted,
    thread: relation?.rel_type === 'm.thread' ? relation.event_id : undefined,
  };
}

/** What a message that is replied to holds, as it was written. A notice counts, since other bots report in those. */
export function quotedIn(raw: Content): { text?: string; attachment?: Attachment } {
  const { body = '' } = contentSchema.parse(raw);
  const text = isMedia(raw) && !hasCaption(raw) ? '' : storable(withoutQuote(body)).trim();
  return { text: text || undefined, attachment: attachmentIn(raw) };
}

const storable = (text: string): string => text.toWellFormed().replaceAll('\0', '');

/** An edit keeps its original's relation, whatever its new content says (client-server API, "Event replacements"). */
function editOf(type: string, fresh: Content | undefined, edits: string | undefined, bot: string): ParsedEvent {
  if (!fresh || !edits) return { kind: 'nothing' };
  const body = typeof fresh.body === 'string' ? withoutQuote(fresh.body) : undefined;
  const said = parseEvent(type, { ...fresh, body, 'm.relates_to': undefined }, bot);
  return said.kind === 'message' ? { ...said, edits } : said;
}

/** Older clients start a reply with the message that it answers: `> <@user:server> text`. */
function withoutQuote(body: string): string {
  if (!/^> (\* )?<@/.test(body)) return body;
  const lines = body.split('\n');
  const end = lines.findIndex((line) => !line.startsWith('>'));
  return end < 0 ? '' : lines.slice(end).join('\n');
}

function namesId(text: string, bot: string): boolean {
  return text.split(/\s+/).some((word) => word.replace(/^\(|[,:;.!?)]{1,3}$/g, '') === bot);
}

/** The name under which the sender's client shows the bot. */
function pillOf(html: string, bot: string): string | undefined {
  const pills = Array.from(
    html.matchAll(/<a [^<>]{0,100}?href="https:\/\/matrix\.to\/#\/([^"]{1,300})"[^<>]{0,100}>([^<]{0,100})<\/a>/g),
  );
  const name = pills.find(([, id]) => id === bot || id === encodeURIComponent(bot))?.[2];
  return name && decodeEntities(name);
}

/** Drops the bot's name where it is a form of address: at the start, perhaps after a greeting, or at the end. */
function withoutName(body: string, [id = '', pill = '', ...short]: string[]): string {
  const literal = (name: string): string => name.replace(/\W/g, '\\$&');
  const link = `\\[[^\\]]{1,100}\\]\\(https://matrix\\.to/#/(?:${literal(id)}|${literal(encodeURIComponent(id))})\\)`;
  const certain = [link, literal(id), ...(pill ? [`@?${literal(pill)}`] : [])].join('|');
  const start = new RegExp(
    `^(?:(?:hey|hi|hello),? )?(?:(?:${certain})(?:[:,]|\\s|$)|(?:${short.map(literal).join('|')})[:,]\\s)`,
    'i',
  );
  const text = body.trim();
  return (start.test(text) ? text.replace(start, '') : text.replace(new RegExp(`,? (?:${certain})$`, 'i'), '')).trim();
}
