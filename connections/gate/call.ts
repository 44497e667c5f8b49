import type { ActionPart, ReconnectCause } from '../../core/cards.ts';
import type { Download, FileRef } from '../../core/files.ts';
import type { ServiceRequest } from '../../core/http.ts';
import type { Visibility } from '../../core/levels.ts';
import type { Tier } from '../../core/people.ts';
import type { RefusalCode } from '../../core/refusal.ts';
import type { Write } from '../../store/store.ts';
import type { TokenLimits } from '../tokens/limits.ts';
import type { Standing, Wanted } from './asking/standing.ts';

export interface Caller {
  workspace: string;
  tier: Tier;
  /** Who the events name: a Matrix id, or a token. */
  actor: string;
  /** What a metered tool asks once in: a room and thread, or a token. */
  conversation: string;
  /** The request that the call is journalled under. Its `write` throws once the request has ended. */
  request?: { id: string; step: number; write: Write };
  /** From a caller with no request of its own: the action that the call is a step of, for which an approval then stands. */
  action?: { fingerprint: string; step: number; progress(): string };
  /** Its `request` is a task, whose last write the owner can undo. */
  isInChat?: true;
  preview?: boolean;
  limits?: TokenLimits;
  /** The owner is asked whatever the level, and is given this reason. */
  caution?: string;
  /** The same, for every call but an unmetered read: why the request may not be the owner's. */
  doubt?: string;
  /** It is a rule's. The owner is never asked, and a call that this does not cover fails with what is `wanted`. */
  standing?: Standing;
  /** It is a model at work for a rule, whose unmetered reads the owner has approved. */
  mayRead?: boolean;
}

export interface Order {
  /** The connection's name. */
  app: string;
  operation: string;
  params: unknown;
  /** An account's id or a unique part of its label; the default account if absent. */
  account?: string;
  /** The owner is asked even if the tool is at `allow`. */
  asks?: boolean;
  action?: ActionPart;
  download?: Download;
  /** From the proxy: the request, already matched to the operation. `params` only shows it, and the answer is `Relayed`. */
  relayed?: ServiceRequest;
  /** The outside agent's task that a write is for, by the name of its file. */
  task?: string;
  /** 2 for the second time that a task means the very same write, and so on. */
  repeat?: number;
}

export type Finished =
  /** `replayOf`: nothing was sent, and this is the answer to an outside agent's same write of that time. */
  | {
      kind: 'ok';
      data: unknown;
      visibility: Visibility;
      replayOf?: number;
      status?: number;
      headers?: Record<string, string>;
      files?: FileRef[];
    }
  /** Always private. `message` is plain text; `data` is the service's own answer. */
  | {
      kind: 'failed';
      code: RefusalCode | 'service_error' | 'unknown_outcome' | 'question' | 'unasked';
      message: string;
      data?: unknown;
      status?: number;
      /** The service's words, where it says that there is no such thing. */
      notFound?: string;
      /** The service's `Retry-After` header. */
      retryAfter?: string;
      wanted?: Wanted;
    };

export interface NeedsApp {
  kind: 'needs_app';
  app: string;
  reconnect?: { account: string; cause: ReconnectCause; scopes?: string[] };
}

export type CallResult = Finished | NeedsApp | { kind: 'needs_approval'; approval: string };

/** Stands for a private answer that is no tool's, such as a command's list of accounts. */
export const PRIVATE_RESULT: Finished = { kind: 'ok', data: null, visibility: 'private' };
