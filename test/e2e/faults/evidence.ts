import { ASSISTANT } from '../../support/chat.ts';
import type { Received } from '../../support/matrix-user.ts';
import type { Sample } from '../../support/secret-search.ts';
import type { Reuse } from './provider.ts';
import type { Account } from './service.ts';

export interface Request {
  id: string;
  /**
   * A read is private; a search and a write are public. A `yes` is answered by what it sets going, and a
   * `late yes`, to a card that an edit has replaced, sets nothing going.
   */
  kind: 'read' | 'search' | 'write' | 'pair' | 'yes' | 'late yes' | 'status' | 'cancel';
  text: string;
  shared: boolean;
  /** How many messages of each kind the owner has had reason to wait for. */
  due: Partial<Record<Role, number>>;
  /** The ids of its edits. */
  edits: string[];
  widget?: string;
  /** What it asked for before an edit, or in one that came too late. */
  neverWritten: string[];
  approved?: boolean;
  /** It was under way when the bot went back to an older state. It may go unanswered, and still nothing may come twice. */
  interrupted?: boolean;
}

/** All that was seen from outside the bot. */
export interface Evidence {
  room: string;
  owners: {
    id: string;
    dm: string;
    account: Account;
    crossSigned: boolean;
    vainReactions: number;
    requests: Request[];
    received: Received[];
  }[];
  /** What reached the member of the shared room who is no owner. */
  bystander: Received[];
  writes: string[];
  badKeys: number;
  reuses: Reuse[];
  /** When a process of the bot died. */
  deaths: number[];
  /** How often the bot went back to an older state, from a copy or a backup. */
  rewinds: number;
  /** How often an installation that a restore had replaced got ready again. */
  comebacks: number;
  log: string;
  /** The bot's requests to the homeserver. */
  traffic: string;
  /** The data folder and PostgreSQL's files at the end, and every file that held a key when a run of the bot ended. */
  files: Sample[];
}

const ROLES = [
  ['pointer', /^I’ve sent the answer to your DM\.$/],
  ['reconnect card', /Reconnect Widgets.*The link is yours alone/s],
  ['card', /The link is yours alone/],
  ['approval', /Shall I do this/],
  ['puzzlement', /don.t know how to do that/],
  ['edit refused', /the edit runs nothing/],
  ['pin notice', /only your verified Matrix devices/],
  ['reaction refused', /A reaction can’t approve/],
  ['rewind notice', /restored from a backup|started from an old copy/],
] as const;

export type Role = (typeof ROLES)[number][0] | 'ending';

/** What a message of the bot's is, by its words. */
export function roleOf({ content: { body } }: Received): Role {
  return ROLES.find(([, words]) => words.test(body))?.[0] ?? 'ending';
}

/** The bot's messages of that kind, edits apart. */
export function withRole(received: Received[], role: Role) {
  const isMessage = ({ sender, content }: Received) => sender === ASSISTANT && content.body && !content['m.new_content'];
  return received.filter((event) => isMessage(event) && roleOf(event) === role);
}
