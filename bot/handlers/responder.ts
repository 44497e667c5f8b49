/** What an agent is told of a request. The bot, never the agent, decides where the answer goes. */
export interface AgentTask {
  id: string;
  text: string;
  /** When the message was sent: dates in words count from here. */
  sentAt: number;
  /** An IANA name. */
  timezone: string;
}

export interface ToolOrder {
  /** Numbers the calls of one task. A rerun that repeats a step gets its journalled result, and nothing is sent. */
  step: number;
  app: string;
  /** The operation, without the connection's name. */
  operation: string;
  params: unknown;
  /** An account's id; the default account if absent. */
  account?: string;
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
  | { kind: 'failed'; markdown: string }
  | Pause;

/** An agent's only reach into the owner's workspace. */
export interface AgentTools {
  /** The names of the apps with an account. */
  connected(): Promise<string[]>;
  accounts(app: string): Promise<{ id: string; label: string; isDefault: boolean }[]>;
  call(order: ToolOrder): Promise<ToolResult>;
}

export type Outcome =
  | {
      kind: 'answer';
      markdown: string;
      /** Set when the answer holds something private that no call accounts for, such as account labels. */
      private?: boolean;
      /** With `private`: it is about connecting, so a shared room is not even told that there is an answer. */
      unseen?: boolean;
      /** The request was not understood, so an edit of it is a new one. */
      notUnderstood?: boolean;
      /** Set when the answer is a question: the owner's next message is run with this as its state. */
      followUp?: unknown;
    }
  | (Pause & { state?: unknown })
  | { kind: 'handed_off'; state?: unknown };

export interface Agent {
  /** `state` is JSON that an earlier outcome saved, or `undefined`. */
  run(task: AgentTask, state: unknown, tools: AgentTools): Promise<Outcome>;
  /** After a `followUp`: whether the owner's next message answers it, rather than being a request of its own. Yes, if absent. */
  isAnswer?(task: AgentTask, state: unknown, tools: AgentTools): Promise<boolean>;
  /** Only an agent that does nothing but match phrases can say. `sure` is an exact match with no value missing. */
  certaintyOf?(task: AgentTask, tools: AgentTools): Promise<'sure' | 'unsure' | 'unknown'>;
}
