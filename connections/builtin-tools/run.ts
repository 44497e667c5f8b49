import { stringifyJson } from '../../catalog/json.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Write } from '../../store/store.ts';
import type { Connections } from '../connections.ts';
import { type Approval, approvalFor, askApproval, expireOutcome, outcomeOf } from '../gate/approvals.ts';
import type { Caller, CallResult, Finished } from '../gate/call.ts';
import { type NewEvent, recordEvent } from '../gate/events.ts';
import { entryAt, finishEntry, replayOf, startEntry } from '../gate/journal.ts';
import type { RelayOrder } from '../gate/relay.ts';
import { CONFIRM_TOKEN, confirmToken } from '../tokens/suspended.ts';
import { isRevoked } from '../tokens/tokens.ts';
import { type BuiltinResult, type BuiltinTool, type BuiltinToolInfo, checked, type ToolContext } from './builtin-tool.ts';
import { connectionAsk } from './connection-ask.ts';
import { connectionArchive, connectionSearch, connectionShow } from './connections.ts';
import { readBuiltinLevels } from './levels.ts';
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
]);

/** All that an agent's tool list holds. */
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
  const tool = PLANNED.get(name);
  const outcome = await refusing(context, name, async () => {
    const level = await levelOf(context, name);
    if (!tool) return callTool(context, checked(toolCall.input, given), level === 'ask');
    if (caller.preview && (tool.effect === 'write' || level === 'ask')) {
      throw new Refusal('preview', `A preview changes nothing and asks the owner nothing, so it cannot call ${name}.`);
    }
    const input = checked(tool.input, given);
    const call = { name, tool, fingerprint: digest(stringifyJson([caller.actor, name, input])) };
    const result = (await earlier(context, call)) ?? (await begin(context, call, input, level === 'ask'));
    return result.kind === 'ok' && tool.deliver ? { ...result, data: await tool.deliver(context, result.data) } : result;
  });
  const watch = tool && !caller.request ? connections.parts.agentWatch?.() : undefined;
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
  const context = { connections, caller };
  return refusing(context, 'tool_call', async () => {
    const caution = (await levelOf(context, 'tool_call')) === 'ask' ? 'I ask because tool_call is at ask.' : undefined;
    return connections.gate.relay({ ...caller, caution }, order, given);
  });
}

/** Runs what the owner approved for a caller without a request. The approval stands in for one, so that it runs once. */
export function runApproved(connections: Connections, approval: Approval, write: Write): Promise<CallResult> {
  const { id, workspace, fingerprint, subject } = approval;
  const { actor, conversation } = subject;
  const name = subject.kind === 'own' ? subject.tool : 'tool_call';
  if (subject.kind === 'own' && name === CONFIRM_TOKEN) return write((tx) => confirmToken(tx, approval, String(subject.params)));
  const request = { id, step: 0, write };
  const context: ToolContext = { connections, caller: { workspace, tier: 'owner', actor, conversation, request } };
  return refusing(context, name, async () => {
    const entry = await entryAt(connections.parts.store.db, request);
    // What has been started is past refusing: the caller must hear what became of it.
    if (!entry && (await isRevoked(connections.parts.store.db, subject)))
      throw new Refusal('not_signed_in', 'The token that asked for this has been revoked, so it was not done.');
    if (!entry) await levelOf(context, name);
    if (subject.kind === 'message') throw new Error('A message is confirmed only for its own request.');
    if (subject.kind === 'call') return connections.gate.runApproved(approval, subject, write);
    return (
      replayOf(entry, fingerprint) ?? run(context, { name, tool: PLANNED.get(name) as BuiltinTool, fingerprint }, subject.params)
    );
  });
}

interface Call {
  name: string;
  tool: BuiltinTool;
  fingerprint: string;
}

async function levelOf({ connections, caller }: ToolContext, name: string): Promise<'ask' | 'allow'> {
  if (caller.tier !== 'owner') throw new Refusal('denied', "Only a workspace's owner can use its tools.");
  const level = (await readBuiltinLevels(connections.parts.store.db, caller.workspace)).get(name);
  if (!level) {
    throw new Refusal(
      'unknown_tool',
      `There is no tool named ${name.slice(0, 100)}. A connection's tools run through tool_call.`,
    );
  }
  if (level === 'deny') throw new Refusal('denied', `${name} is at deny. Only the owner can expose it.`);
  return level;
}

/** What this call comes to if it has been made before. */
async function earlier(context: ToolContext, call: Call): Promise<CallResult | undefined> {
  const { caller } = context;
  const { db, clock } = context.connections.parts.store;
  const replay = caller.request && replayOf(await entryAt(db, caller.request), call.fingerprint);
  if (replay) return replay;
  const approval = await approvalFor(db, caller, call.fingerprint, clock.now());
  if (!approval) return undefined;
  const { state, subject, outcome } = approval;
  if (state === 'approved' && subject.kind === 'own' && subject.tool === call.name) {
    if (caller.request) return run(context, call, subject.params);
    if (outcome !== null && (await call.tool.undone?.(context, subject.params))) {
      await writeOf(context)((tx) => expireOutcome(tx, approval.id));
      return undefined;
    }
  }
  return writeOf(context)((tx) => outcomeOf(tx, approval));
}

async function begin(context: ToolContext, call: Call, input: unknown, levelAsks: boolean): Promise<CallResult> {
  const { params, summary, details, asks = levelAsks } = await call.tool.plan(context, input);
  if (!asks && !context.caller.caution) return run(context, call, params);
  const { actor, conversation, request } = context.caller;
  return writeOf(context)(async (tx) => {
    const approval = await askApproval(tx, context.caller, {
      fingerprint: call.fingerprint,
      subject: { kind: 'own', actor, conversation, tool: call.name, params },
      question: { app: 'your connections', tool: call.name, summary, details, asker: request ? undefined : actor },
    });
    await recordEvent(tx, eventOf(context, call.name, 'asked'));
    return { kind: 'needs_approval', approval };
  });
}

async function run(context: ToolContext, { name, tool, fingerprint }: Call, params: unknown): Promise<Finished> {
  const commit = await tool.run(context, params);
  const { request } = context.caller;
  return writeOf(context)(async (tx) => {
    const result: Finished = { kind: 'ok', data: await commit(tx), visibility: 'private' };
    if (request) {
      await startEntry(tx, request, { fingerprint, effect: tool.onlyAsks ? 'read' : tool.effect });
      await finishEntry(tx, request, result);
    }
    await recordEvent(tx, eventOf(context, name, 'allowed'));
    return result;
  });
}

async function refusing(context: ToolContext, name: string, work: () => Promise<BuiltinResult>): Promise<BuiltinResult> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await context.connections.parts.store.write((tx) => recordEvent(tx, eventOf(context, name, error.code)));
    return { kind: 'failed', code: error.code, message: error.message };
  }
}

function writeOf({ connections, caller }: ToolContext): Write {
  return caller.request?.write ?? connections.parts.store.write;
}

function eventOf({ caller: { workspace, actor, request } }: ToolContext, name: string, decision: string): NewEvent {
  return { workspace, actor, task: request?.id, tool: name.slice(0, 200), decision };
}
