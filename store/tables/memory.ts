import type { Generated } from 'kysely';

export interface MemoryTables {
  /** What later words can point at in an answer: a row for each account, and one with no account that counts its items. */
  memories: {
    id: Generated<number>;
    task: string;
    owner: string;
    account: string | null;
    content: string;
    /** The answer was not for a shared room. */
    private: number;
    at: number;
  };
  /** The same for an MCP client: a row for each item and each unfinished list, and one with no account that counts the items. */
  token_memories: {
    workspace: string;
    /** The token's. */
    conversation: string;
    name: string;
    account: string | null;
    content: string;
    private: number;
    at: number;
  };
  /** Each workspace's last write from chat, with the calls that reverse it. */
  last_writes: {
    /** The workspace's. */
    id: string;
    task: string;
    step: number;
    account: string;
    undo: string | null;
  };
  /** Whose data a model had seen when it wrote an answer. The words of a conversation are in `tasks` and `outbox`. */
  answer_sources: {
    /** The task's. */
    id: string;
    sources: string;
  };
  /** The tasks in DMs that a model is at work on. */
  typing: { id: string };
}
