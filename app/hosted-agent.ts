import type { ToolResult } from '../actions/calls.ts';
import type { AgentTask, AgentTools, Outcome, Responder } from '../bot/handlers/responder.ts';

/** What an owner has asked. */
export interface OwnerRequest {
  /** Without the bot's name and without a quoted reply. */
  readonly text: string;
  /**
   * Runs a tool with the owner's account, as `call('gitea', 'user_current_list_repos', { limit: 5 })`. Await each call in turn.
   * It throws if the owner must first connect or approve, or if the call fails. Let that pass: the owner gets the card or the reason.
   */
  call<T = unknown>(app: string, tool: string, params?: Record<string, unknown>): Promise<T>;
}

/** Returns Markdown, or nothing to leave the request to the recipes. After each card it is run again from the top. */
export type Answer = (request: OwnerRequest) => Promise<string | undefined> | string | undefined;

/** The recipes count their steps from 0, in the same journal. */
const FIRST_STEP = 15_000_000;

/** The host's own answers, ahead of the recipes. */
export function hostResponder(answer: Answer): Responder {
  // Only the recipes save state, so with any this is their question being answered, or their request going on.
  return { run: async (task, state, tools) => (state === undefined ? askHost(answer, task, tools) : undefined) };
}

async function askHost(answer: Answer, { text }: AgentTask, tools: AgentTools): Promise<Outcome | undefined> {
  let step = FIRST_STEP;
  // Kept here and not read from the error, so that a host which catches it still cannot lose a card.
  let stop: Exclude<ToolResult, { kind: 'ok' }> | undefined;
  const call = async <T>(app: string, operation: string, params: object = {}): Promise<T> => {
    const result = stop ?? (await tools.call({ step: step++, app, operation, params }));
    if (result.kind === 'ok') return result.data as T;
    stop ??= result;
    throw new Error(result.kind === 'failed' ? result.markdown : 'The request waits for its owner.');
  };
  let markdown: string | undefined;
  try {
    markdown = await answer({ text, call });
  } catch (error) {
    if (!stop) throw error;
  }
  if (stop) return stop.kind === 'failed' ? { kind: 'answer', markdown: stop.markdown } : stop;
  return typeof markdown === 'string' ? { kind: 'answer', markdown } : undefined;
}
