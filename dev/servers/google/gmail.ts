// A stand-in for Gmail's API, as strict as its discovery document.
import { type Context, Hono } from 'hono';
import PostalMime from 'postal-mime';
import { type Api, type Grant, googleError, needs, pageOf, type Quirks } from './api.ts';
import { headerOf, type Mailbox, type Stored } from './gmail-mailbox.ts';
import { matches } from './gmail-search.ts';

type Asked = Context<{ Variables: Grant }>;

const ROOT = '/gmail/v1/users/me';
const LARGEST_UPLOAD = 36_700_160;
const READ = needs('gmail.readonly', 'gmail.modify');
const COMPOSE = needs('gmail.compose', 'gmail.modify');
const MODIFY = needs('gmail.modify');

const notFound = (): Response => googleError(404, 'notFound', 'Requested entity was not found.');
const invalid = (message: string): Response => googleError(400, 'invalidArgument', message);
const draftId = ({ id }: Stored): string => `r${id}`;
const briefly = ({ id, threadId, labelIds }: Stored): object => ({ id, threadId, labelIds });

function messageOf(mail: Stored, c: Asked): object {
  const wanted = c.req.queries('metadataHeaders')?.map((name) => name.toLowerCase());
  const snippet = (mail.text ?? mail.html?.replace(/<[^>]*>/g, ' ') ?? '').replace(/\s+/g, ' ').trim().slice(0, 200);
  const common = {
    ...briefly(mail),
    internalDate: String(mail.date),
    snippet: snippet.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`),
  };
  if (c.req.query('format') === 'metadata')
    return { ...common, payload: { headers: mail.headers.filter(({ name }) => wanted?.includes(name.toLowerCase()) ?? true) } };
  const texts = Object.entries({ 'text/plain': mail.text, 'text/html': mail.html }).flatMap(([mimeType, text]) =>
    text
      ? { mimeType, filename: '', body: { size: Buffer.byteLength(text), data: Buffer.from(text).toString('base64url') } }
      : [],
  );
  const files = mail.attachments.map(({ name, type, bytes }, at) => ({
    mimeType: type,
    filename: name,
    body: { size: bytes.length, attachmentId: `attachment-${at}` },
  }));
  const parts = [{ mimeType: 'multipart/alternative', filename: '', body: { size: 0 }, parts: texts }, ...files];
  return { ...common, payload: { mimeType: 'multipart/mixed', filename: '', headers: mail.headers, body: { size: 0 }, parts } };
}

/** A simple upload is the mail itself. A multipart one has JSON before it. */
async function uploadIn(
  c: Asked,
): Promise<{ raw: Uint8Array; about: { threadId?: string; message?: { threadId?: string } } } | undefined> {
  const [bytes, type] = [Buffer.from(await c.req.arrayBuffer()), c.req.header('content-type') ?? ''];
  if (c.req.query('uploadType') === 'media') return type.startsWith('message/') ? { raw: bytes, about: {} } : undefined;
  const boundary = /^multipart\/related; ?boundary="?([^";]+)/.exec(type)?.[1];
  if (c.req.query('uploadType') !== 'multipart' || !boundary) return undefined;
  const [, json = '', media = '', end, extra] = `\r\n${bytes.toString('latin1')}`.split(`\r\n--${boundary}`);
  const contentOf = (part: string): Buffer => Buffer.from(part.slice(part.indexOf('\r\n\r\n') + 4), 'latin1');
  const isWhole = /^\r\ncontent-type: application\/json/i.test(json) && /^\r\ncontent-type: message\//i.test(media);
  return isWhole && end?.startsWith('--') && extra === undefined
    ? { raw: contentOf(media), about: JSON.parse(contentOf(json).toString()) }
    : undefined;
}

export function gmailApi(mailboxOf: (account: string) => Mailbox, quirks: Quirks): Api {
  const api: Api = new Hono();
  const box = (c: Asked): Mailbox => mailboxOf(c.get('account'));
  const byId = (c: Asked, id = c.req.param('id')): Stored | undefined => box(c).mails.find((mail) => mail.id === id);
  const drafts = (c: Asked): Stored[] => box(c).mails.filter(({ labelIds }) => labelIds.includes('DRAFT'));
  const listed = (c: Asked, key: string, all: readonly object[]): Response => {
    const { page, nextPageToken } = pageOf(c, all, Math.min(Number(c.req.query('maxResults') ?? 100), 500), quirks);
    return c.json({
      [key]: page.length > 0 ? page : undefined,
      nextPageToken,
      resultSizeEstimate: nextPageToken ? 201 : page.length,
    });
  };
  const relabel = (mail: Stored, add: readonly string[], remove: readonly string[]): void => {
    mail.labelIds = [...new Set([...mail.labelIds, ...add])].filter((id) => !remove.includes(id));
  };
  const upload = async (c: Asked, label: 'SENT' | 'DRAFT'): Promise<Response> => {
    const given = await uploadIn(c);
    if (!given) return googleError(400, 'badContent', 'Media type is not supported. Valid media types: [message/*]');
    if (given.raw.length > LARGEST_UPLOAD) return googleError(413, 'uploadTooLarge', 'Media is too large.');
    const { to, cc, bcc } = await PostalMime.parse(given.raw.subarray(0, 100_000));
    if (label === 'SENT' && !(to ?? cc ?? bcc)) return invalid('Recipient address required');
    const newest = Math.max(Date.now(), ...box(c).mails.map(({ date }) => date + 1));
    const mail = await box(c).take(given.raw, label, (label === 'SENT' ? given.about : given.about.message)?.threadId, newest);
    return c.json(label === 'SENT' ? briefly(mail) : { id: draftId(mail), message: briefly(mail) });
  };

  api.get(`${ROOT}/messages`, READ, (c) => {
    const labelId = (said: string): string | undefined =>
      box(c).labels.find(
        ({ name, type }) =>
          type === 'user' && name.toLowerCase().replace(/[ /]/g, '-') === said.toLowerCase().replace(/[ /]/g, '-'),
      )?.id;
    const found = box(c).mails.filter((mail) => matches(mail, c.req.query('q') ?? '', labelId));
    return listed(
      c,
      'messages',
      found.sort((one, other) => other.date - one.date).map(({ id, threadId }) => ({ id, threadId })),
    );
  });
  api.get(`${ROOT}/messages/:id`, READ, (c) => {
    const mail = byId(c);
    return mail ? c.json(messageOf(mail, c)) : notFound();
  });
  api.get(`${ROOT}/messages/:id/attachments/:attachment`, READ, (c) => {
    const file = byId(c)?.attachments[Number(c.req.param('attachment').replace('attachment-', ''))];
    return file ? c.json({ size: file.bytes.length, data: Buffer.from(file.bytes).toString('base64url') }) : notFound();
  });
  api.get(`${ROOT}/threads/:id`, READ, (c) => {
    const mails = box(c).mails.filter(({ threadId }) => threadId === c.req.param('id'));
    const messages = mails.sort((one, other) => one.date - other.date).map((mail) => messageOf(mail, c));
    return messages.length > 0 ? c.json({ id: c.req.param('id'), messages }) : notFound();
  });
  api.post(`${ROOT}/messages/batchModify`, MODIFY, async (c) => {
    const { ids = [], addLabelIds = [], removeLabelIds = [] } = await c.req.json<Record<string, string[]>>();
    const wrong = [...addLabelIds, ...removeLabelIds].find(
      (id) => /^(?:SENT|DRAFT)$/.test(id) || !box(c).labels.some((label) => label.id === id),
    );
    if (wrong) return invalid(`Invalid label: ${wrong}`);
    for (const mail of ids.flatMap((id) => byId(c, id) ?? [])) relabel(mail, addLabelIds, removeLabelIds);
    return c.body(null, 204);
  });
  // Taking a mail out of the bin is not documented to put it back into the inbox.
  for (const [verb, add, remove] of [['trash', ['TRASH'], ['INBOX']] as const, ['untrash', [], ['TRASH']] as const]) {
    api.post(`${ROOT}/messages/:id/${verb}`, MODIFY, (c) => {
      const mail = byId(c);
      if (mail) relabel(mail, add, remove);
      return mail ? c.json(briefly(mail)) : notFound();
    });
  }
  api.post(`/upload${ROOT}/messages/send`, COMPOSE, (c) => upload(c, 'SENT'));
  api.post(`/upload${ROOT}/drafts`, COMPOSE, (c) => upload(c, 'DRAFT'));
  api.get(`${ROOT}/drafts`, needs('gmail.readonly', 'gmail.compose', 'gmail.modify'), (c) =>
    listed(
      c,
      'drafts',
      drafts(c).map((mail) => ({ id: draftId(mail), message: { id: mail.id, threadId: mail.threadId } })),
    ),
  );
  api.post(`${ROOT}/drafts/send`, COMPOSE, async (c) => {
    const { id } = await c.req.json<{ id: string }>();
    const draft = drafts(c).find((mail) => draftId(mail) === id);
    if (!draft) return notFound();
    if (!headerOf(draft, 'to')) return invalid('Recipient address required');
    draft.labelIds = ['SENT'];
    return c.json(briefly(draft));
  });
  api.delete(`${ROOT}/drafts/:id`, COMPOSE, (c) => {
    const draft = drafts(c).find((mail) => draftId(mail) === c.req.param('id'));
    if (draft) box(c).mails.splice(box(c).mails.indexOf(draft), 1);
    return draft ? c.body(null, 204) : notFound();
  });
  api.get(`${ROOT}/labels`, READ, (c) => c.json({ labels: box(c).labels }));
  api.post(`${ROOT}/labels`, MODIFY, async (c) => {
    const { name } = await c.req.json<{ name: string }>();
    const isTaken = box(c).labels.some((label) => label.name.toLowerCase() === name.toLowerCase());
    return isTaken ? googleError(409, 'aborted', 'Label name exists or conflicts') : c.json(box(c).addLabel(name));
  });
  return api;
}
