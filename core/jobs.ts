import type { Impact, Level } from './levels.ts';

/** All later work. A job is added in the transaction that causes it. */
export type Job =
  /** A new task: find out what it is, and do it. */
  | { kind: 'message'; task: string }
  /** Run a task again, now that what it paused for has happened. */
  | { kind: 'resume'; task: string }
  | { kind: 'account_connected'; owner: string; wait?: string }
  | { kind: 'workspace_changed'; owner: string }
  /** These tools do more than when they got their levels, and are at `level` now. */
  | { kind: 'tools_widened'; owner: string; tools: { name: string; impact: Impact; level: Level }[] }
  | { kind: 'deadline'; wait: string }
  /** A call with no request behind it needs the owner's approval. */
  | { kind: 'approval_requested'; approval: string }
  | { kind: 'approval_settled'; approval: string }
  | { kind: 'approval_deadline'; approval: string }
  | { kind: 'reaction'; room: string; sender: string; event: string; key: string }
  | { kind: 'redacted'; task: string }
  /** A room that was this owner's DM no longer is. */
  | { kind: 'dm_lost'; room: string; owner: string }
  /** An outside agent's time for a task is up. */
  | { kind: 'handoff_deadline'; handoff: number }
  | { kind: 'sweep' };

export type JobOf<Kind extends Job['kind']> = Extract<Job, { kind: Kind }>;
