import type { Spec } from '../catalog/spec/spec.ts';
import type { ActionPart } from '../core/cards.ts';

/** As much of an app as its actions need. An owner's own connection is one too. */
export type ActionApp = { name: string; spec: Pick<Spec, 'label'> & Partial<Pick<Spec, 'coming_soon' | 'prefer_skill'>> };

export interface ToolOrder {
  /** Numbers the calls of one task. A rerun that repeats a step gets its journalled result, and nothing is sent. */
  step: number;
  app: string;
  /** The operation, without the connection's name. */
  operation: string;
  params: unknown;
  /** An account's id; the default account if absent. */
  account?: string;
  action?: ActionPart;
}

/** The request stops here, and the bot runs it again once the owner has acted. */
export type Pause =
  | {
      kind: 'needs_apps';
      apps: string[];
      /** What will be done afterwards, completing "Connect it and I'll ...". Plain text. */
      promise?: string;
      /** Set when a connected account must sign in again. */
      reconnect?: { account: string; cause: 'credential' | 'scope' };
    }
  | { kind: 'needs_approval'; approval: string };

export type ToolResult =
  | { kind: 'ok'; data: unknown }
  /** `markdown` tells the owner what went wrong and what to do; it can be the whole answer. */
  | { kind: 'failed'; markdown: string; cause?: 'denied' | 'declined' }
  | Pause;

/** An action's only reach: the gate. */
export type CallTool = (order: ToolOrder) => Promise<ToolResult>;
