import type * as z from 'zod';
import type { Caller } from '../../../../connections/gate/call.ts';
import type { Workspace } from '../../../../connections/workspaces.ts';
import type { Context } from '../../../handlers/context.ts';
import type { Fact } from '../../../privacy/external-knowledge.ts';
import type { TaskFolderPoller } from '../task-folder-poller.ts';

/** Who runs a command, and for which workspace. */
export interface Invocation {
  context: Context;
  caller: Caller;
  workspace: Workspace;
  /** Absent unless `agent.kind` is `external`. */
  poller: TaskFolderPoller | undefined;
  /** What the answer tells the agent. Whoever finds such a thing adds it. */
  shown: Fact[];
}

/** `yes` is exit code 0, and a plain no is 1. A set-up problem is thrown as a refusal. */
export interface Printed {
  yes: boolean;
  output: object | null;
}

export interface AgentCommand<Input = unknown> {
  /** The tool of ours that does the same. A command is no way round its level. */
  like: 'connection_search' | 'connection_ask';
  input: z.ZodType<Input>;
  run(invocation: Invocation, input: Input): Promise<Printed>;
}

export function command<Input>(definition: AgentCommand<Input>): AgentCommand {
  return definition as AgentCommand;
}
