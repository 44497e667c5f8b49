import * as z from 'zod';
import { appOf, type KnownApp, WorkspaceApps } from '../bot/agents/external/commands/apps.ts';
import type { Invocation } from '../bot/agents/external/commands/command.ts';
import { send, sendInput } from '../bot/agents/external/commands/send.ts';
import type { ExternalAgentApi } from '../bot/agents/external/external-agent.ts';
import { keyOf, splitTool, toolName } from '../catalog/names.ts';
import { searchTools } from '../catalog/search/search.ts';
import type { BuiltinResult } from '../connections/builtin-tools/builtin-tool.ts';
import { type BuiltinToolInfo, checked, words } from '../connections/builtin-tools/builtin-tool.ts';
import { readBuiltinLevels } from '../connections/builtin-tools/levels.ts';
import { callBuiltinTool } from '../connections/builtin-tools/run.ts';
import { extent, occasion } from '../connections/builtin-tools/tool-call.ts';
import type { Caller } from '../connections/gate/call.ts';
import { checkUnlimited } from '../connections/tokens/limits.ts';
import { slugFor } from '../core/cards.ts';
import { Refusal } from '../core/refusal.ts';

// The built-in tools under the names that agents written for AG2 Space call. Each goes through the same levels and the same gate.

interface StationTool<Input = unknown> extends BuiltinToolInfo<Input> {
  run(invocation: Invocation, input: Input): Promise<BuiltinResult>;
}

/** What `tool_search` says of a tool. */
interface Found {
  name: string;
  level: string;
  summary: string;
  description?: string;
  price?: string;
  input_schema: unknown;
}

const tool = <Input>(definition: StationTool<Input>): StationTool => definition as StationTool;
const ok = (data: unknown): BuiltinResult => ({ kind: 'ok', data, visibility: 'private' });
const query = z
  .string()
  .trim()
  .default('')
  .transform((text) => text.slice(0, 200).toWellFormed());
const limit = z.number().int().min(1).max(50).default(8);
const args = z.unknown().optional().describe('As the inputSchema says.');
const account = words.min(1).optional().describe("An account's id or label, if not the default one.");
const descriptionOf = (each: Pick<Found, 'summary' | 'description'>): string =>
  [...new Set([each.summary, each.description])].filter(Boolean).join('\n');

/** Runs `tool_search`, whose level and events this then has, and rewords its answer. */
async function searching(invocation: Invocation, given: object, reword: (tools: Found[]) => unknown): Promise<BuiltinResult> {
  const result = await callBuiltinTool(invocation.context.connections, invocation.caller, 'tool_search', given);
  return result.kind === 'ok' ? ok(reword((result.data as { tools: Found[] }).tools)) : result;
}

const composioFind = tool({
  description:
    'Finds apps, says whether each is connected, and lists the actions that fit the query, for connected apps and for an exact toolkit.',
  input: z.object({
    query: query.describe('What you want done, in a few words.'),
    apps: z.array(words).max(20).default([]).describe('Names of apps, such as ["google calendar"].'),
    toolkit: words.min(1).optional().describe('Only this app.'),
    limit,
  }),
  effect: 'read',
  async run(invocation, input) {
    const { store, connections } = invocation.context;
    if ((await readBuiltinLevels(store.db, invocation.workspace.id)).get('connection_search') !== 'allow')
      throw new Refusal('denied', 'This needs connection_search at allow. Only the owner can set that.');
    const known = await WorkspaceApps.of(invocation);
    const exact = input.toolkit ? known.named(input.toolkit) : undefined;
    const distinct = (some: KnownApp[]): KnownApp[] => [...new Map(some.map((app) => [app.name, app])).values()];
    const found = (exact || input.apps.length > 0 ? input.apps : [input.query]).map((name) => known.find(name));
    const named = found.flatMap(({ match }) => match ?? []);
    const meant = exact || input.apps.length > 0 || named.length > 0 ? undefined : known.meant(input.query);
    const apps = distinct([...(exact ? [exact] : []), ...named, ...(meant?.sure ?? [])]);
    const near = [...(meant?.guessed ?? []), ...(meant?.sure.length ? [] : found.flatMap(({ suggestions }) => suggestions))];
    const suggestions = distinct(near).filter(({ name }) => !apps.some((app) => app.name === name));
    const actions: object[] = [];
    for (const app of exact ? [exact] : input.apps.length > 0 ? apps.filter(({ connected }) => connected) : [undefined]) {
      if (app && !known.own.includes(app)) {
        const toolset = connections.toolsets.bundled(app.spec);
        const hits = searchTools([{ connection: app.name, label: app.spec.label, toolset }], input.query, input.limit);
        for (const operation of input.query ? hits.map((hit) => hit.operation) : toolset.operations.slice(0, input.limit))
          actions.push(actionOf(toolName(app.name, operation.name), operation, toolset.inputSchema(operation.name)));
        continue;
      }
      const given = { keyword: input.query || '*', connection: app?.name, limit: input.limit };
      const result = await searching(invocation, given, (tools) =>
        actions.push(...tools.map((found) => actionOf(found.name, found, found.input_schema))),
      );
      if (result.kind !== 'ok') return result;
    }
    return ok({
      apps: apps.map(appOf),
      suggestions: suggestions.length > 0 ? suggestions.map(appOf) : undefined,
      actions,
      next_step: nextStep(apps),
    });
  },
});

function actionOf(name: string, about: Pick<Found, 'summary' | 'description'>, inputSchema: unknown): object {
  const { connection, operation } = splitTool(name);
  return { toolkit: slugFor(connection), action: operation, description: descriptionOf(about), inputSchema };
}

function nextStep(apps: readonly KnownApp[]): string | undefined {
  const missing = apps.filter(({ connected, spec }) => !connected && !spec.coming_soon).map(({ name }) => slugFor(name));
  return missing.length > 0 ? `Not connected: ${missing.join(', ')}. "connect-bot card" asks the owner to connect.` : undefined;
}

const composioExec = tool({
  description:
    "Runs one action from composio_find and answers with the service's JSON. connect_required means that the app is not connected, " +
    'or is signed out. After approval_pending, repeat exactly the same call for the outcome.',
  input: z.object({ toolkit: words.min(1), action: words.min(1), arguments: args, account, ...extent, ...occasion }),
  effect: 'write',
  async run(invocation, input) {
    const { connections } = invocation.context;
    const { name } = (await WorkspaceApps.of(invocation)).named(input.toolkit);
    const { tools } = await connections.tools.matching(invocation.workspace.id, toolName(name, '*'), invocation.caller.preview);
    const operations = tools.map(({ operation }) => operation.name);
    // Such agents also write GMAIL_LIST_MESSAGES. Where that fits two operations, neither is guessed.
    const [near, other] = operations.filter((each) => [each, name + each].map(keyOf).includes(keyOf(input.action)));
    const operation = operations.includes(input.action) || other ? input.action : (near ?? input.action);
    const { arguments: params, account, fields, max_characters, task, repeat } = input;
    const given = { tool: toolName(name, operation), params, account, fields, max_characters, task, repeat };
    return callBuiltinTool(connections, invocation.caller, 'tool_call', given);
  },
});

const stationFind = tool({
  description:
    "Finds any of the workspace's tools. Tell the owner the pricing of one with confirm_before_call before you call it.",
  input: z.object({ query: query.describe('What you want done, or a name.'), limit }),
  effect: 'read',
  run: (invocation, input) =>
    searching(invocation, { keyword: input.query || '*', limit: input.limit }, (tools) => ({
      tools: tools.map((found) => ({
        name: found.name,
        description: descriptionOf(found),
        inputSchema: found.input_schema,
        level: found.level,
        confirm_before_call: found.price !== undefined,
        pricing: found.price,
      })),
    })),
});

const stationCall = tool({
  description: 'Calls a tool from station_find. After approval_pending, repeat exactly the same call for the outcome.',
  input: z.object({ tool: words.min(1).describe('Its name.'), arguments: args, account, ...extent, ...occasion }),
  effect: 'write',
  run: ({ context, caller }, { arguments: params, ...given }) =>
    callBuiltinTool(context.connections, caller, 'tool_call', { ...given, params }),
});

const messageSend = tool({
  description:
    "Gives a task its answer. A task has one, so send no progress notes. The bot decides whether it goes to the room or to the owner's DM. " +
    'Afterwards write the result [no-send].',
  input: sendInput,
  effect: 'write',
  async run(invocation, input) {
    if (invocation.caller.preview) throw new Refusal('preview', 'A preview sends nothing.');
    await invocation.poller?.findDropped(invocation.workspace.owner);
    return ok(await send(invocation, input));
  },
});

const actionExecute = tool({
  description: 'room.message.send as an action, which is the only one here. The message may stand in `arguments` or beside them.',
  input: sendInput.partial().extend({
    action: z.literal('room.message.send').default('room.message.send'),
    room_id: sendInput.shape.room.optional(),
    arguments: sendInput.partial().optional(),
  }),
  effect: 'write',
  run: (invocation, { action: _, room_id, arguments: inner, ...outer }) =>
    messageSend.run(invocation, checked(sendInput, { room: room_id, ...outer, ...inner })),
});

export const STATION_TOOLS: ReadonlyMap<string, StationTool> = new Map([
  ['composio_find', composioFind],
  ['composio_exec', composioExec],
  ['station_find', stationFind],
  ['station_call', stationCall],
  ['room.message.send', messageSend],
  ['room.action.execute', actionExecute],
]);

/** `undefined` if the name is not one of these tools. */
export function callAg2Tool(
  outside: ExternalAgentApi,
  caller: Caller,
  name: string,
  given: unknown,
): Promise<BuiltinResult> | undefined {
  const found = STATION_TOOLS.get(name);
  return (
    found &&
    outside
      .invoke(caller, (invocation) => {
        checkUnlimited(caller, name);
        return found.run(invocation, checked(found.input, given));
      })
      .catch((error: unknown): BuiltinResult => {
        if (!(error instanceof Refusal)) throw error;
        return { kind: 'failed', code: error.code, message: error.message };
      })
  );
}
