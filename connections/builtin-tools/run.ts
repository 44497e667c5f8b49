import { stringifyJson } from '../../catalog/json.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Write } from '../../store/store.ts';
import { resumeAction } from '../action-tools/unattended.ts';
import type { Connections } from '../connections.ts';
import type { Approval, Subject } from '../gate/asking/approvals.ts';
import { type Caller, type CallResult, type Finished, PRIVATE_RESULT } from '../gate/call.ts';
import { callEvent, recordEvent } from '../gate/events.ts';
import { entryAt, finishEntry, replayOf, startEntry } from '../gate/journal.ts';
import { askOwner, pass, refusing, writeOf } from '../gate/pass.ts';
import type { RelayOrder } from '../gate/relay.ts';
import { approveRule } from '../rules/manage.ts';
import { CONFIRM_CLIENT } from '../tokens/consent.ts';
import { checkUnlimited } from '../tokens/limits.ts';
import { CONFIRM_TOKEN, confirmToken } from '../tokens/suspended.ts';
import { isRevoked, readLimits } from '../tokens/tokens.ts';
import { type BuiltinResult, type BuiltinTool, type BuiltinToolInfo, checked, type ToolContext } from './builtin-tool.ts';
import { connectionAsk } from './connection-ask.ts';
import { connectionArchive, connectionSearch, connectionShow } from './connections.ts';
import { builtinLevelOf } from './levels.ts';
import { rulePropose } from './rule-propose.ts';
import { callTool, toolCall } from './tool-call.ts';
import { toolLevelSet } from './tool-level.ts';
import { toolSearch } from './tool-search.ts';

const PLANNED = new Map<string, BuiltinTool>([
  ['connection_ask', connectionAsk],
  ['connection_search', connectionSearch],
  ['connection_show', connectionShow],
  ['connection_archive', connectionArchive],
  ['tool_search', toolSearch],
  ['tool_level_set', toolLevelSet],
  ['rule_propose', rulePropose],
]);

/** What an agent's tool list holds beside the actions. */
export const BUILTIN_TOOL_LIST: ReadonlyMap<string, BuiltinToolInfo> = new Map<string, BuiltinToolInfo>([
  ...PLANNED,
  ['tool_call', toolCall],
]);

/** The one way to the built-in tools, for MCP and for any agent. A refusal is a `failed` result, and each call leaves an event. */
export async function callBuiltinTool(
  connections: Connections,
  caller: Caller,
  name: string,
  given: unknown,
): Promise<BuiltinResult> {
  const context = { connections, caller };
  const { store } = connections;
  const tool = PLANNED.get(name);
  const outcome = await refusing(store, caller, name, async (): Promise<BuiltinResult> => {
    const level = await builtinLevelOf(store.db, caller, name);
    if (!tool) return callTool(context, checked(toolCall.input, given), level === 'ask');
    if (tool.effect === 'write') checkUnlimited(caller, name);
    if (caller.preview && (tool.effect === 'write' || level === 'ask')) {
      throw new Refusal('preview', `A preview changes nothing and asks the owner nothing, so it cannot call ${name}.`);
    }
    const input = checked(tool.input, given);
    const call = { name, tool, fingerprint: digest(stringifyJson([caller.actor, name, input])) };
    const result = await pass(store, caller, {
      fingerprint: call.fingerprint,
      begin: () => begin(context, call, input, level === 'ask'),
      resume: (subject) => (subject.kind === 'own' && subject.tool === name ? run(context, call, subject.params) : undefined),
      isSpent: async ({ subject, outcome }) =>
        outcome !== null && subject.kind === 'own' && (await tool.undone?.(context, subject.params)) === true,
    });
    return result.kind === 'ok' && tool.deliver ? { ...result, data: await tool.deliver(context, result.data) } : result;
  });
  const watch = tool && !caller.request ? connections.agentWatch?.() : undefined;
  if (!tool?.appsIn || outcome.kind === 'needs_approval') await watch?.onResult(caller, outcome);
  else if (outcome.kind === 'ok') await watch?.onAppsShown(caller, tool.appsIn(outcome.data));
  return outcome;
}

/** A request of sandboxed code is a `tool_call` by another road, so that tool's level holds for it too. */
export function relayCall(
  connections: Connections,
  caller: Caller,
  order: RelayOrder,
  given: ServiceRequest,
): Promise<CallResult> {
  return refusing(connections.store, caller, 'tool_call', async () => {
    const caution =
      (await builtinLevelOf(connections.store.db, caller, 'tool_call')) === 'ask'
        ? 'I ask because tool_call is at ask.'
        : undefined;
    return connections.gate.relay({ ...caller, caution }, order, given);
  });
}

/** Runs what the owner approved for a caller without a request. The approval stands in for one, so that it runs once. */
export async function runApproved(connections: Connections, approval: Approval, write: Write): Promise<CallResult> {
  const { id, workspace, fingerprint, subject } = approval;
  const { actor, conversation } = subject;
  const name = subject.kind === 'own' ? subject.tool : 'tool_call';
  if (subject.kind === 'own' && name === CONFIRM_TOKEN) return write((tx) => confirmToken(tx, approval, String(subject.params)));
  // The browser that waits for this makes the grant.
  if (name === CONFIRM_CLIENT) return PRIVATE_RESULT;
  if (subject.kind === 'rule') return write((tx) => approveRule(tx, approval, subject));
  const limits = await readLimits(connections.store.db, subject);
  const request = { id, step: (subject.kind === 'call' && subject.frozen?.step) || 0, write };
  const context: ToolContext = { connections, caller: { workspace, tier: 'owner', actor, conversation, request, limits } };
  const { store } = connections;
  return refusing(store, context.caller, name, async () => {
    const entry = await entryAt(store.db, request);
    // What has been started is past refusing: the caller must hear what became of it.
    if (!entry && (await isRevoked(store.db, subject)))
      throw new Refusal('not_signed_in', 'The token that asked for this has been revoked, so it was not done.');
    if (!entry) await builtinLevelOf(store.db, context.caller, name);
    if (subject.kind === 'message') throw new Error('A message is confirmed only for its own request.');
    if (subject.kind === 'call' && subject.frozen) return resumeAction(context, subject, subject.frozen);
    const replay = await replayOf(entry, fingerprint);
    if (replay) return replay;
    if (subject.kind === 'call') return connections.gate.runApproved(context.caller, subject, fingerprint);
    return run(context, { name, tool: PLANNED.get(name) as BuiltinTool, fingerprint }, subject.params);
  });
}

interface Call {
  name: string;
  tool: BuiltinTool;
  fingerprint: string;
}

async function begin(context: ToolContext, call: Call, input: unknown, levelAsks: boolean): Promise<CallResult> {
  const { params, summary, details, asks = levelAsks } = await call.tool.plan(context, input);
  if (!asks && !context.caller.caution) return run(context, call, params);
  const { connections, caller } = context;
  const subject: Subject = { kind: 'own', actor: caller.actor, conversation: caller.conversation, tool: call.name, params };
  const question = { app: 'your connections', tool: call.name, summary, details };
  const write = writeOf(connections.store, caller);
  return write((tx) => askOwner(tx, caller, { fingerprint: call.fingerprint, subject, question }));
}

async function run(context: ToolContext, { name, tool, fingerprint }: Call, params: unknown): Promise<Finished> {
  const commit = await tool.run(context, params);
  const { connections, caller } = context;
  const { request } = caller;
  const write = writeOf(connections.store, caller);
  return write(async (tx) => {
    const result: Finished = { kind: 'ok', data: await commit(tx), visibility: 'private' };
    if (request) {
      await startEntry(tx, request, { fingerprint, effect: tool.onlyAsks ? 'read' : tool.effect });
      await finishEntry(tx, request, result);
    }
    await recordEvent(tx, callEvent(caller, name, 'allowed'));
    return result;
  });
}
