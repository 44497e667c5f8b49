import type { DateTime } from 'luxon';
import { actionsFor } from '../action.ts';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Span } from '../time/span.ts';
import type { Outgoing } from './mime.ts';

export interface MailQuery {
  /** `received` is all that others sent, archived or not. */
  box: 'inbox' | 'received' | 'sent' | 'drafts';
  /** A name or an address. */
  from?: string;
  notFrom?: string[];
  to?: string;
  topic?: string;
  span?: Span;
  unread?: boolean;
  starred?: boolean;
  attached?: boolean;
}

export interface Mail {
  id: string;
  subject: string;
  from: string;
  to: string;
  date: DateTime;
  unread: boolean;
  preview: string;
}

export interface WholeMail extends Mail {
  cc: string;
  text: string;
  /** Their names. */
  attachments: string[];
}

/** What an app needs to be a mailbox. */
export interface MailApp {
  /** Ids, newest first. */
  search(run: Run, query: MailQuery, size: number, cursor?: string): Promise<Page<string>>;
  mails(run: Run, ids: readonly string[]): Promise<Mail[]>;
  whole(run: Run, id: string): Promise<WholeMail>;
  labels(run: Run): Promise<string[]>;
  send(mail: Outgoing): Call;
  draft(mail: Outgoing): Call;
}

export const mailAction = actionsFor<MailApp>();
