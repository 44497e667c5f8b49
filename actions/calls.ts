import type { Spec } from '../catalog/spec/spec.ts';
import type { ActionPart, ReconnectCause, Sentence } from '../core/cards.ts';
import type { Download, FileLimit, FileRef } from '../core/files.ts';

/** As much of an app as its actions need. An owner's own connection is one too. */
export type ActionApp = {
  name: string;
  spec: Pick<Spec, 'label'> & Partial<Pick<Spec, 'coming_soon' | 'prefer_skill' | 'aliases' | 'base_url'>>;
};

export interface OwnAccount {
  app: string;
  id: string;
  label: string;
  isDefault: boolean;
}

export interface Call {
  operation: string;
  params: unknown;
  /** The thing that it is about, for when the service has none: "issue 7 in acme/site". */
  about?: string;
  /** Set by `download`. */
  download?: Download;
}

export interface Write extends Call {
  /** Names it where only some of an action's writes were made. */
  label?: string;
  /** The id that an earlier write returned, which takes the place of `MADE_ID` in the parameters. */
  madeId?(earlier: readonly Answered[]): string;
}

export interface Answered {
  data: unknown;
  status: number;
  /** Only those that say where a thing is, which version it has, or what follows. */
  headers: Record<string, string>;
  /** A download's one file, or the images and the like in an MCP server's answer. */
  files?: FileRef[];
}

/** What an action may do with files, beyond passing their references on. */
export interface FileAccess {
  /** Nothing, if the file holds no text. It throws a `Refusal` for one that has gone. */
  text(file: FileRef): Promise<string | undefined>;
  /** For the files of an answer. */
  limit(): Promise<FileLimit | undefined>;
}

/** The card, the calls and the answer that reverse a write. JSON. `cannot` is a plain sentence that says why nothing does. */
export type Undo = (Required<Sentence> & { calls: Omit<Write, 'madeId'>[]; markdown: string }) | { cannot: string };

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
  download?: Download;
}

/** The request stops here, and the bot runs it again once the owner has acted. */
export type Pause =
  | {
      kind: 'needs_apps';
      apps: string[];
      /** What will be done afterwards, completing "Connect it and I'll ...". Plain text. */
      promise?: string;
      /** Set when a connected account must sign in again. */
      reconnect?: { account: string; cause: ReconnectCause };
    }
  | { kind: 'needs_approval'; approval: string };

export type ToolResult =
  | ({ kind: 'ok'; data: unknown } & Partial<Answered>)
  /** `markdown` tells the owner what went wrong and what to do; it can be the whole answer. */
  | { kind: 'failed'; markdown: string; cause?: 'denied' | 'declined' | 'unasked'; status?: number }
  | Pause;

/** An action's only reach: the gate. */
export type CallTool = (order: ToolOrder) => Promise<ToolResult>;
