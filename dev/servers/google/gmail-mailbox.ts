import PostalMime, { decodeWords } from 'postal-mime';

/** A mail as sample data gives it. */
export interface SampleMail {
  account: string;
  from: string;
  to?: string;
  cc?: string;
  replyTo?: string;
  subject: string;
  text?: string;
  html?: string;
  /** RFC 3339. */
  date: string;
  /** INBOX and UNREAD, if absent. */
  labels?: string[];
  /** Mails that share this are one thread. */
  thread?: string;
  attachments?: Stored['attachments'];
}

export interface Stored {
  id: string;
  threadId: string;
  labelIds: string[];
  date: number;
  headers: { name: string; value: string }[];
  text?: string;
  html?: string;
  attachments: { name: string; type: string; bytes: Uint8Array }[];
}

const SYSTEM_LABELS = ['INBOX', 'SENT', 'DRAFT', 'TRASH', 'SPAM', 'UNREAD', 'STARRED', 'IMPORTANT'];

export const headerOf = ({ headers }: Pick<Stored, 'headers'>, wanted: string): string =>
  headers.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';

/** One account's mail. */
export class Mailbox {
  readonly mails: Stored[] = [];
  readonly labels = SYSTEM_LABELS.map((id) => ({ id, name: id, type: 'system' }));
  readonly #account: string;
  #made = 0;

  constructor(account: string) {
    this.#account = account;
  }

  add({
    from,
    to = this.#account,
    cc,
    replyTo,
    subject,
    date,
    labels = ['INBOX', 'UNREAD'],
    thread,
    ...body
  }: Omit<SampleMail, 'account'>): Stored {
    const id = this.#newId();
    const given = { From: from, To: to, Cc: cc, 'Reply-To': replyTo, Subject: subject, 'Message-ID': `<${id}@mail.example.com>` };
    const headers = Object.entries(given).flatMap(([name, value]) => (value ? { name, value } : []));
    const labelIds = labels.map((name) => (this.labels.find((label) => label.name === name) ?? this.addLabel(name)).id);
    const { text, html, attachments = [] } = body;
    this.mails.push({ id, threadId: thread ?? id, labelIds, date: Date.parse(date), headers, text, html, attachments });
    return this.mails.at(-1) as Stored;
  }

  addLabel(name: string): Mailbox['labels'][number] {
    const label = { id: `Label_${this.#newId()}`, name, type: 'user' };
    this.labels.push(label);
    return label;
  }

  /** It joins the thread only if it names it, answers one of its mails and has its subject, as Gmail's reference demands. */
  async take(raw: Uint8Array, label: 'SENT' | 'DRAFT', threadId: string | undefined, date: number): Promise<Stored> {
    const parsed = await PostalMime.parse(raw);
    const id = this.#newId();
    const headers = [
      { name: 'From', value: this.#account },
      { name: 'Message-ID', value: `<${id}@mail.example.com>` },
      ...parsed.headers.map(({ originalKey, value }) => ({ name: originalKey, value: decodeWords(value) })),
    ];
    const subjectOf = (mail: Pick<Stored, 'headers'>): string => headerOf(mail, 'subject').replace(/^(?:(?:re|fwd): )+/i, '');
    const isAnswered = (mail: Stored): boolean =>
      mail.threadId === threadId &&
      subjectOf(mail) === subjectOf({ headers }) &&
      ['in-reply-to', 'references'].every((name) => headerOf({ headers }, name).includes(headerOf(mail, 'message-id')));
    const attachments = parsed.attachments.map(({ filename, mimeType, content }) => ({
      name: filename ?? '',
      type: mimeType,
      bytes: new Uint8Array(content as ArrayBuffer),
    }));
    const thread = this.mails.find(isAnswered)?.threadId ?? id;
    this.mails.push({
      id,
      threadId: thread,
      labelIds: [label],
      date,
      headers,
      text: parsed.text,
      html: parsed.html,
      attachments,
    });
    return this.mails.at(-1) as Stored;
  }

  #newId(): string {
    return (0x19a0000 + this.#made++).toString(16);
  }
}
