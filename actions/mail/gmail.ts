import { MIMEType } from 'node:util';
import { DateTime } from 'luxon';
import * as z from 'zod';
import { decodeEntities } from '../../core/entities.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Mail, MailApp, MailQuery, WholeMail } from './mail.ts';
import { mimeOf } from './mime.ts';

const partShape = z.object({
  mimeType: z.string().default(''),
  filename: z.string().default(''),
  headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  body: z.object({ data: z.string().optional() }).optional(),
  get parts() {
    return z.array(partShape).optional();
  },
});
const messageShape = z.object({
  id: z.string(),
  labelIds: z.array(z.string()).default([]),
  snippet: z.string().default(''),
  internalDate: z.coerce.number().default(0),
  payload: partShape.optional(),
});
const listShape = z.object({ messages: z.array(z.object({ id: z.string() })).default([]), nextPageToken: z.string().optional() });
const labelsShape = z.object({ labels: z.array(z.object({ name: z.string() })).default([]) });

type Part = z.infer<typeof partShape>;

const BOXES = { inbox: 'in:inbox', received: '-label:sent -label:draft', sent: 'in:sent', drafts: 'in:drafts' };

/** Each word on its own. One that Gmail could take for an operator goes in quotes. */
function terms(text = '', field = ''): string[] {
  const words = text.replace(/["“”]/g, ' ').split(/\s+/).filter(Boolean);
  const isPlain = (word: string): boolean =>
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}@._+-]*$/u.test(word) && !/^(OR|AND|AROUND)$/.test(word);
  return words.map((word) => field + (isPlain(word) ? word : `"${word}"`));
}

function queryOf({ box, from, notFrom = [], to, topic, span, unread, starred, attached }: MailQuery): string {
  const seconds = (time: DateTime): number => Math.floor(time.toSeconds());
  return [
    unread && 'is:unread',
    starred && 'is:starred',
    attached && 'has:attachment',
    BOXES[box],
    ...terms(from, 'from:'),
    // A whole name, or everyone who shares a part of it would be left out.
    ...notFrom.map((name) => `-from:"${name.replace(/["“”]/g, '')}"`),
    ...terms(to, 'to:'),
    ...terms(topic),
    // Gmail reads a date as Pacific time, and seconds as they are.
    span && seconds(span.start) > 0 && `after:${seconds(span.start) - 1}`,
    span && `before:${seconds(span.end)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function headerOf(part: Part | undefined, wanted: string): string {
  return part?.headers.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';
}

function mailOf({ id, payload, labelIds, snippet, internalDate }: z.infer<typeof messageShape>, { moment }: Run): Mail {
  return {
    id,
    subject: headerOf(payload, 'subject').trim() || '(no subject)',
    from: headerOf(payload, 'from'),
    to: headerOf(payload, 'to'),
    date: DateTime.fromMillis(internalDate, { zone: moment.timezone }),
    unread: labelIds.includes('UNREAD'),
    preview: decodeEntities(snippet),
  };
}

const partsOf = (part: Part | undefined): Part[] => (part ? [part, ...(part.parts ?? []).flatMap(partsOf)] : []);

/** The bytes are in the character set that the sender named. Nothing, if that is not one that is known. */
function textIn(part: Part): string | undefined {
  try {
    const charset = new MIMEType(headerOf(part, 'content-type') || part.mimeType).params.get('charset');
    return new TextDecoder(charset ?? 'utf-8').decode(Buffer.from(part.body?.data ?? '', 'base64url'));
  } catch {
    return undefined;
  }
}

const MOST_HTML = 500_000;

async function bodyOf(parts: readonly Part[]): Promise<string | undefined> {
  const [plain, html] = ['text/plain', 'text/html'].map((type) =>
    parts.find(({ mimeType, filename, body }) => mimeType === type && !filename && body?.data),
  );
  const markup = !plain && html && textIn(html);
  if (!markup) return plain && textIn(plain);
  const { convert } = await import('html-to-text');
  const selectors = [
    { selector: 'img', format: 'skip' },
    { selector: 'a', options: { ignoreHref: true } },
  ];
  return convert(markup.slice(0, MOST_HTML), { wordwrap: false, selectors, limits: { maxDepth: 100 } });
}

export const gmail: MailApp = {
  async search(run, query, maxResults, pageToken): Promise<Page<string>> {
    const params = { userId: 'me', q: queryOf(query), maxResults, pageToken };
    const { messages, nextPageToken } = await run.read({ operation: 'gmail_users_messages_list', params }, listShape);
    return { things: messages.map(({ id }) => id), cursor: nextPageToken };
  },

  async mails(run, ids): Promise<Mail[]> {
    const calls = ids.map((id) => ({
      operation: 'gmail_users_messages_get',
      params: { userId: 'me', id, format: 'metadata', metadataHeaders: ['From', 'To', 'Subject'] },
    }));
    return (await run.readAll(calls, messageShape)).map((message) => mailOf(message, run));
  },

  async whole(run, id): Promise<WholeMail> {
    const call = { operation: 'gmail_users_messages_get', params: { userId: 'me', id, format: 'full' } };
    const message = await run.read(call, messageShape);
    const [mail, parts] = [mailOf(message, run), partsOf(message.payload)];
    return {
      ...mail,
      cc: headerOf(message.payload, 'cc'),
      text: (await bodyOf(parts)) ?? (mail.preview && `${mail.preview}… (only its start can be read here)`),
      attachments: parts.map(({ filename }) => filename).filter(Boolean),
    };
  },

  async labels(run): Promise<string[]> {
    const { labels } = await run.read({ operation: 'gmail_users_labels_list', params: { userId: 'me' } }, labelsShape);
    return labels.map(({ name }) => name);
  },

  send: (mail) => ({ operation: 'gmail_users_messages_send', params: { userId: 'me', body: mimeOf(mail) } }),
  draft: (mail) => ({ operation: 'gmail_users_drafts_create', params: { userId: 'me', body: mimeOf(mail) } }),
};
