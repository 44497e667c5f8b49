import * as z from 'zod';
import { splitTool } from '../../catalog/names.ts';
import { Refusal } from '../../core/refusal.ts';
import { liveConnection } from '../accounts/connections.ts';
import { checkReach, reaches } from '../tokens/limits.ts';
import type { Listing, Tool } from '../toolsets/tools.ts';
import { type BuiltinTool, type Commit, type Plan, type ToolContext, words } from './builtin-tool.ts';

const input = z.strictObject({
  keyword: words.describe(
    'What you want done, in a few words, such as "create issue". A tool\'s name, or a pattern with *, works too.',
  ),
  connection: words.min(1).optional().describe('Search only this connection.'),
  limit: z.number().int().min(1).max(50).default(8),
});

type Input = z.infer<typeof input>;

const LIKE_A_NAME = /^[\w*-]*[_*][\w*-]*$/;

export const toolSearch: BuiltinTool<Input, Input> = {
  description:
    "Finds tools among the owner's connections, best first, each with its level and the input schema that tool_call's params follow. " +
    'A connection whose API document could not be read is listed under unavailable.',
  input,
  effect: 'read',

  async plan(_: ToolContext, given: Input): Promise<Plan<Input>> {
    return { params: given, summary: "Search your connections' tools", details: [{ name: 'keyword', value: given.keyword }] };
  },

  async run(context: ToolContext, given: Input): Promise<Commit> {
    const { tools, unavailable } = await listing(context, given);
    const answer = { tools: tools.map(described), ...(unavailable.length > 0 && { unavailable }) };
    return async () => answer;
  },

  appsIn(answer: unknown): string[] {
    const { tools, unavailable = [] } = answer as { tools: Pick<Tool, 'name'>[]; unavailable?: Listing['unavailable'] };
    return [...tools.map(({ name }) => splitTool(name)), ...unavailable].map(({ connection }) => connection);
  },
};

async function listing({ connections, caller }: ToolContext, { keyword, connection, limit }: Input): Promise<Listing> {
  const { workspace, preview } = caller;
  if (connection) checkReach(caller, connection);
  if (connection && !(await liveConnection(connections.store.db, workspace, connection))) {
    throw new Refusal('unknown_app', `There is no connection named ${connection}. connection_search lists them.`);
  }
  if (LIKE_A_NAME.test(keyword)) {
    const { tools, unavailable } = await connections.tools.matching(workspace, keyword, preview);
    const named = tools.filter(({ connection: { name } }) => (connection ? name === connection : reaches(caller, name)));
    if (named.length > 0)
      return { tools: named.slice(0, limit), unavailable: unavailable.filter((each) => reaches(caller, each.connection)) };
  }
  const apps = connection ? [connection] : (caller.limits?.apps ?? [undefined]);
  const found = await Promise.all(apps.map((app) => connections.tools.search(workspace, keyword, limit, app, preview)));
  // The best of each app, then the second best of each, and so on.
  const tools = Array.from({ length: limit }, (_, rank) => found.flatMap((each) => each.tools[rank] ?? [])).flat();
  return { tools: tools.slice(0, limit), unavailable: found.flatMap((each) => each.unavailable) };
}

function described({ name, level, operation, toolset }: Tool): Record<string, unknown> {
  const { summary, description, method, path, effect, price, deprecated } = operation;
  return {
    name,
    level,
    summary,
    description: description && description !== summary ? description : undefined,
    method,
    path,
    effect,
    price,
    deprecated: deprecated || undefined,
    input_schema: toolset.inputSchema(operation.name),
  };
}
