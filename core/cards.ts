import type { Attachment, FileRef } from './files.ts';

export type WaitMode = 'connect' | 'switch' | 'reconnect';

export type WaitEnding =
  'connected' | 'claim' | 'timeout' | 'user_changed' | 'unverified' | 'superseded' | 'cancelled' | 'expired';

/** Why a connected account holds a request up. `tools`: an upgrade has added some, which have no level yet. */
export type ReconnectCause = 'credential' | 'scope' | 'tools' | 'tools_and_scope';

export interface CardApp {
  name: string;
  label: string;
  glyph?: string;
}

/** What will happen and with which values, in plain text. What it leaves out is taken from the tool and its parameters. */
export interface Sentence {
  summary?: string;
  details?: { name: string; value: string }[];
}

/** Stands in a write's parameters for an id that is not known when its card is shown. */
export const MADE_ID = '(the new id)';

/** What a call says of the action that it is part of, so that one approval covers that action. */
export interface ActionPart {
  /** The action's first step, and the first that is no longer its own. */
  from: number;
  until: number;
  /** The card, in people's words, if this call turns out to read or to write. */
  reading?: Sentence;
  writing?: Sentence;
  /** The writes that follow this one, which `writing` shows too. */
  later?: { operation: string; params: unknown }[];
  /** An id that an earlier of those writes returned. It takes the place of `MADE_ID`, which is what the card covered. */
  madeId?: string;
  /** If it writes, the owner is asked even at `allow`. */
  careful?: boolean;
  /** It is refused where the owner would be asked. */
  unasked?: true;
}

/** What an approval asks, all of it plain text. */
export interface Question extends Required<Sentence> {
  app: string;
  glyph?: string;
  account?: string;
  tool: string;
  /** It is an action's, which the owner knows by its sentence and not by its tool. */
  plain?: boolean;
  price?: string;
  /** Who wants it, when that is not a request in chat. */
  asker?: string;
  /** Why the owner is asked, when the tool's level is not the reason. */
  caution?: string;
  /** What is asked, where it is not about a call. */
  opening?: string;
}

/** A status line: plain text, at an epoch time in milliseconds. */
interface Line {
  at: number;
  text: string;
}

export interface ConnectCard {
  kind: 'connect';
  mode: WaitMode;
  apps: CardApp[];
  /** The link's id. Its URL is made when the card is sent, so that its 15 minutes start then. */
  link: string;
  /** Completes "Connect it and I'll ...". */
  promise?: string;
  reconnect?: { account: string; cause: ReconnectCause | 'asked' | 'spec'; reason?: string };
  /** An outside agent's own opening, in place of ours. Plain text. */
  intro?: string;
  /** A resumed request found the app disconnected again. */
  again?: boolean;
  status: 'waiting' | WaitEnding;
  lines: Line[];
}

export interface ApprovalCard {
  kind: 'approval';
  question: Question;
  /** What "yes 2" names it by. */
  number?: number;
  /** Its owner's devices are checked, so a reaction is unlikely to approve it. */
  typedOnly?: boolean;
  status: 'open' | 'approved' | 'declined' | 'lapsed' | 'withdrawn';
  lines: Line[];
}

export interface TextCard {
  kind: 'text';
  markdown: string;
  /** Plain text that comes first in the DM, and never follows the answer into a shared room. */
  lead?: string;
  /** A connect link to end with: its id, and the words to show. */
  link?: { id: string; label: string };
  /** The message is this file, and `markdown` only names it. `uploaded` is kept, so that a retry sends the same message. */
  file?: { workspace: string; ref: FileRef; uploaded?: Attachment };
}

export type Card = ConnectCard | ApprovalCard | TextCard;

/** The message that a card answers. */
export interface Origin {
  room: string;
  event: string;
  thread?: string;
}

export interface Message {
  card: Card;
  /** Who it is for. */
  user: string;
  origin?: Origin;
  /** `alert` mentions the user, so that their phone rings; `notice` is for what another bot must not answer. */
  tone: 'alert' | 'plain' | 'notice';
  /** Though private, it is encrypted for the user's unverified devices too. */
  anyDevice?: boolean;
}

/** What is only known at the moment of sending. */
export interface Delivery {
  room: string;
  /** The name of the origin's room, if it has one. */
  originName?: string;
  /** The URL of the card's link. */
  url?: string;
  /** The event that this one edits. */
  replaces?: string;
}

/** An action's sentence holds some of its values too. */
export function withoutValues(question: Question): Question {
  return { ...question, summary: question.plain ? 'A request' : question.summary, details: [] };
}

/** The id of the link that the card shows, if it shows one. */
export function linkOn(card: Card): string | undefined {
  if (card.kind === 'text') return card.link?.id;
  return card.kind === 'connect' && card.status === 'waiting' ? card.link : undefined;
}

/** A connection's name as AG2 Space clients and agents spell it. */
export function slugFor(name: string): string {
  return name.replaceAll('-', '_');
}
