import * as z from 'zod';
import { parseJson } from '../../catalog/json.ts';
import { splitTool } from '../../catalog/names.ts';
import { pickFields, shorten } from '../../catalog/responses/shorten.ts';
import { Refusal } from '../../core/refusal.ts';
import type { BuiltinResult } from './builtin-tool.ts';
import { type BuiltinToolInfo, type ToolContext, words } from './builtin-tool.ts';
import { BUILTIN_TOOLS } from './levels.ts';

/** About 10,000 tokens, which MCP clients pass on to a model whole. */
const USUAL_CHARACTERS = 40_000;
const ERROR_CHARACTERS = 4000;

/** What tells an outside agent's write from the same write of a task that it has started again. */
export const occasion = {
  task: words.min(1).optional().describe('The id of the task file that this is for, if there is one.'),
  repeat: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe('2, 3 and so on, where the very same write is meant again and is no retry.'),
};

/** How much of the answer is wanted. */
export const extent = {
  fields: z
    .preprocess((value) => (typeof value === 'string' ? value.split(',') : value), z.array(words).max(100))
    .optional()
    .describe('Answer with these fields only, as dotted paths that pass through lists, such as ["items.title", "total"].'),
  max_characters: z
    .number()
    .int()
    .min(200)
    .optional()
    .describe(`A longer answer is shortened, keeping its shape. ${USUAL_CHARACTERS} by default.`),
};

const input = z.strictObject({
  tool: words.min(1).describe("The tool's name, as tool_search gives it."),
  // As text too, for a client whose own JSON would round a long number.
  params: z
    .preprocess(
      (value) => (typeof value === 'string' ? parseJson(value.trim() || '{}') : value),
      z.record(z.string(), z.unknown()),
    )
    .optional()
    .describe("As the tool's input schema says: path, query and header parameters by name, and the request body under body."),
  account: words.min(1).optional().describe("An account's id or label, if not the default one."),
  ...extent,
  ...occasion,
});

/** An answer that is no text, as the catalog reads it. */
const binarySchema = z.object({ status: z.number(), content_type: z.string(), base64: z.base64() });

/** `binary` is the service's answer, whole, if it is no text. */
export type ToolAnswer = BuiltinResult & { binary?: z.infer<typeof binarySchema> };

type Input = z.infer<typeof input>;

export const toolCall: BuiltinToolInfo<Input> = {
  description:
    "Calls a connection's tool and answers with the service's JSON. A tool at deny is refused: see tool_level_set. " +
    'At ask it answers approval_pending: once the owner has answered in chat, repeat exactly the same call for the outcome.',
  input,
  effect: 'write',
};

/** `tool_call` under a limit to reads, and at its level. A client can trust its annotation, and need not confirm each call. */
export const toolRead: BuiltinToolInfo = {
  description: 'As tool_call, but it runs only a tool whose effect is read, and refuses a write. Prefer it for every read.',
  input: input.omit({ task: true, repeat: true }),
  effect: 'read',
};

/** With `asks`, the owner approves the built request, as for a tool at `ask`: one card, and one that says what will be sent. */
export async function callTool({ connections, caller }: ToolContext, given: Input, asks: boolean): Promise<ToolAnswer> {
  const { tool, params, account, task, repeat, fields = [], max_characters = USUAL_CHARACTERS } = given;
  if (Object.hasOwn(BUILTIN_TOOLS, tool))
    throw new Refusal('unknown_tool', `${tool} is called by itself, not through tool_call.`);
  const { connection: app, operation } = splitTool(tool);
  if (!app || !operation) {
    throw new Refusal('unknown_tool', `${tool} is no tool's name, which is <connection>_<operation>. Find it with tool_search.`);
  }
  const result = await connections.gate.call(caller, { app, operation, params, account, asks, task, repeat });
  if (result.kind === 'failed' && result.data !== undefined) return { ...result, data: shorten(result.data, ERROR_CHARACTERS) };
  if (result.kind !== 'ok') return result;
  const picked = pickFields(result.data, fields);
  const data = shorten(picked, max_characters);
  const cure = 'Pick fields, ask for a smaller page, or raise max_characters.';
  const notes = [
    result.replayOf !== undefined && replayNote(result.replayOf),
    data !== picked && `The answer was shortened to ${max_characters} characters; … marks each cut. ${cure}`,
  ];
  return { ...result, data, binary: binarySchema.safeParse(picked).data, note: notes.filter(Boolean).join(' ') || undefined };
}

export function replayNote(at: number): string {
  const cure = 'If a second one is really meant, call again with repeat: 2, or the next number.';
  return `Nothing was sent: the same write was made at ${new Date(at).toISOString()} for a task that is still open, and this is its answer. ${cure}`;
}
