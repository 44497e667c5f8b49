import { MIMEType } from 'node:util';
import { DateTime } from 'luxon';
import * as z from 'zod';
import { decodeEntities } from '../../core/text/entities.ts';
import type { Person, Run } from '../run.ts';
import type { Mail, Mark, WholeMail } from './mail.ts';

const partShape = z.object({
  mimeType: z.string().default(''),
  filename: z.string().default(''),
  headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  body: z.object({ data: z.string().optional(), attachmentId: z.string().optional(), size: z.number().default(0) }).optional(),
  get parts() {
    return z.array(partShape).optional();
  },
});
export const messageShape = z.object({
  id: z.string(),
  threadId: z.string().default(''),
  labelIds: z.array(z.string()).default([]),
  snippet: z.string().default(''),
  internalDate: z.coerce.number().default(0),
  payload: partShape.optional(),
});

type Part = z.infer<typeof partShape>;
type Message = z.infer<typeof messageShape>;

const OWN_MARKS = ['inbox', 'unread', 'starred'];
const MOST_HTML = 500_000;
/** Tags, and lines where those are kept. Each takes time for every element around it. A long newsletter has a few thousand. */
const MOST_PIECES = 20_000;
const MOST_HEADER = 20_000;

export const labelIdOf = (mark: Mark): string => (OWN_MARKS.includes(mark) ? mark.toUpperCase() : mark);
const markOf = (id: string): Mark => OWN_MARKS.find((mark) => mark.toUpperCase() === id) ?? id;

function headerOf(part: Part | undefined, wanted: string): string {
  return part?.headers.find(({ name }) => name.toLowerCase() === wanted)?.value.slice(0, MOST_HEADER) ?? '';
}

async function peopleIn({ payload }: Message, header: string): Promise<Person[]> {
  const { addressParser } = await import('postal-mime');
  return addressParser(headerOf(payload, header), { flatten: true }).map(({ name, address = '' }) => ({
    address,
    name: name || undefined,
  }));
}

export async function mailOf(message: Message, { moment }: Run): Promise<Mail> {
  const { id, threadId, payload, labelIds, snippet, internalDate } = message;
  return {
    id,
    thread: threadId,
    subject: headerOf(payload, 'subject').trim() || '(no subject)',
    from: (await peopleIn(message, 'from'))[0] ?? { address: '' },
    to: await peopleIn(message, 'to'),
    cc: await peopleIn(message, 'cc'),
    date: DateTime.fromMillis(internalDate, { zone: moment.timezone }),
    own: labelIds.includes('DRAFT') ? 'draft' : labelIds.includes('SENT') ? 'sent' : undefined,
    marks: labelIds.map(markOf),
    preview: decodeEntities(snippet),
  };
}

export async function wholeMailOf(message: Message, run: Run): Promise<WholeMail> {
  const { payload, id } = message;
  const parts = partsOf(payload);
  const ids = `${headerOf(payload, 'references') || headerOf(payload, 'in-reply-to')} ${headerOf(payload, 'message-id')}`;
  const inbox = `https://mail.google.com/mail/?authuser=${encodeURIComponent(run.account?.label ?? '')}`;
  return {
    ...(await mailOf(message, run)),
    ...(await bodyOf(parts)),
    bcc: await peopleIn(message, 'bcc'),
    replyTo: await peopleIn(message, 'reply-to'),
    references: ids.match(/<[!-;=?-~]{1,900}>/g) ?? [],
    attachments: parts.flatMap(({ filename, mimeType, body }) =>
      filename && body?.attachmentId ? { name: filename, type: mimeType, size: body.size, id: body.attachmentId } : [],
    ),
    url: `${inbox}#all/${encodeURIComponent(id)}`,
  };
}

/** Not those of a mail that is attached to it. */
const partsOf = (part: Part | undefined): Part[] =>
  part ? [part, ...(part.filename ? [] : (part.parts ?? [])).flatMap(partsOf)] : [];

/** The bytes are in the character set that the sender named. Nothing, if that is not one that is known. */
function textIn(part: Part): string | undefined {
  try {
    const charset = new MIMEType(headerOf(part, 'content-type') || part.mimeType).params.get('charset');
    return new TextDecoder(charset ?? 'utf-8').decode(Buffer.from(part.body?.data ?? '', 'base64url'));
  } catch {
    return undefined;
  }
}

async function bodyOf(parts: readonly Part[]): Promise<Pick<WholeMail, 'text' | 'shown'>> {
  const [plain, html] = ['text/plain', 'text/html'].map((type) =>
    parts.filter(({ mimeType, filename }) => mimeType === type && !filename),
  ) as [Part[], Part[]];
  // A body that is too large for the answer is left out of it, and has an id in its place.
  const whole = (some: Part[]): string | undefined => {
    const texts = some.map((part) => (part.body?.attachmentId ? undefined : textIn(part)));
    return texts.includes(undefined) ? undefined : texts.join('\n').replace(/\r\n?/g, '\n');
  };
  const [text, markup] = [whole(plain), whole(html)];
  if (text?.trim() || markup === '') return { text, shown: text };
  if (markup === undefined || markup.length > MOST_HTML) return {};
  if (markup.split(/<pre/i.test(markup) ? /[<\n]/ : '<').length > MOST_PIECES) return {};
  const { convert } = await import('html-to-text');
  const converted = (ignoreHref: boolean): string => {
    const selectors = [
      { selector: 'img', format: 'skip' },
      { selector: 'a', options: { ignoreHref, hideLinkHrefIfSameAsText: true } },
    ];
    return convert(markup, { wordwrap: false, selectors, limits: { maxDepth: 100 } });
  };
  return { text: converted(false), shown: converted(true) };
}
