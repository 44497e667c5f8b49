import type { Action } from '../../actions/action.ts';
import { parseJson, stringifyJson } from '../../catalog/json.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import { type BuiltinResult, checked, type ToolContext } from '../builtin-tools/builtin-tool.ts';
import type { FrozenAction, Subject } from '../gate/asking/approvals.ts';
import type { CallResult, Order } from '../gate/call.ts';
import { entryAt, replayOf } from '../gate/journal.ts';
import { pass, refusing } from '../gate/pass.ts';
import { zoneAt } from '../stays.ts';
import { checkEffect } from '../tokens/limits.ts';
import { workspaceById } from '../workspaces.ts';
import { type Prepared, prepare } from './prepare.ts';
import { admitAction, runAction } from './run.ts';
import { TokenMemory } from './token-memory.ts';
import { type ActionTool, actionToolsOf } from './tools.ts';

// An MCP client has no request to pause. So its approval holds the action as far as it got, and the bot goes on from there.

interface Progress {
  tool: string;
  fingerprint: string;
  prepared: Prepared;
  /** What its calls have answered, by step. With these replayed, the action comes to the very calls that its card showed. */
  results: Record<number, CallResult>;
}

/** The same call again gets the outcome of its approval, if it has had one. */
export async function callActionTool(
  context: ToolContext,
  name: string,
  tool: ActionTool,
  given: unknown,
): Promise<BuiltinResult> {
  const { connections, caller } = context;
  const { store, gate } = connections;
  let app: string | undefined;
  const result = await refusing(store, caller, name, async () => {
    await admitAction(context);
    checkEffect(caller, name, tool.effect);
    const input = checked(tool.input, given);
    const fingerprint = digest(stringifyJson([caller.actor, name, input]));
    return pass(store, caller, {
      fingerprint,
      async begin(): Promise<CallResult> {
        const [workspace, sentAt] = [await workspaceById(store.db, caller.workspace), store.clock.now()];
        const moment = { sentAt, timezone: workspace ? zoneAt(workspace, sentAt) : 'UTC' };
        const prepared = await prepare(context, tool.action, input, new TokenMemory(store, caller), moment);
        app = prepared.choice.app;
        return goOn(context, tool.action, { tool: name, fingerprint, prepared, results: {} });
      },
      resume: () => undefined,
      async isSpent(approval): Promise<boolean> {
        if (approval.subject.kind === 'call') app = approval.subject.app;
        return gate.servedEarlierTasks(caller, approval);
      },
    });
  });
  await connections.agentWatch?.().onResult(caller, result, app);
  return result;
}

/** The approval is the caller's request here, so that each call is journalled and none is sent twice. */
export function resumeAction(
  context: ToolContext,
  subject: Subject & { kind: 'call' },
  { progress: text, ...approved }: FrozenAction,
): Promise<CallResult> {
  const progress = parseJson(text) as Progress;
  const action = actionToolsOf(context.connections.catalog).get(progress.tool)?.action;
  if (action?.id !== progress.prepared.choice.action)
    throw new Refusal('unavailable', `${progress.tool} has changed since this was approved, so I went no further.`);
  return goOn(context, action, progress, { ...approved, subject });
}

async function goOn(
  context: ToolContext,
  action: Action,
  progress: Progress,
  approved?: Omit<FrozenAction, 'progress'> & { subject: Subject & { kind: 'call' } },
): Promise<BuiltinResult> {
  const { store, gate } = context.connections;
  const send = async (step: number, order: Order): Promise<CallResult> => {
    const request = context.caller.request && { ...context.caller.request, step };
    const whole = { fingerprint: progress.fingerprint, step, progress: () => stringifyJson(progress) };
    const caller = { ...context.caller, request, action: whole };
    if (!request || step !== approved?.step) return gate.call(caller, order);
    const replay = await replayOf(await entryAt(store.db, request), approved.fingerprint);
    return replay ?? gate.runApproved(caller, approved.subject, approved.fingerprint);
  };
  return runAction(context, action, progress.prepared, await admitAction(context), {
    memory: new TokenMemory(store, context.caller),
    firstStep: 0,
    async call(step, order): Promise<CallResult> {
      const result = progress.results[step] ?? (await send(step, order));
      if (result.kind !== 'needs_approval' && !(result.kind === 'failed' && result.code === 'unasked'))
        progress.results[step] = result;
      return result;
    },
  });
}
