import { splitTool } from '../../../../catalog/names.ts';
import type { Operation, Toolset } from '../../../../catalog/operation.ts';
import { zoneAt } from '../../../../connections/stays.ts';
import type { Turn } from '../../../handlers/turn.ts';
import { usualWordsOf } from '../prompt/usual-words.ts';
import { mayCarry, type Sources, sourceOf } from './exfiltration.ts';

// Why the owner is asked about a model's call whatever its level.

const CALL_CAUTION =
  'I’m checking because the model has read things in this conversation, and this would send words that you didn’t write.';
export const SPEC_CAUTION =
  'I’m checking because the model has read things in this conversation, and could have put them in the spec’s addresses.';

interface Sending {
  tool: string;
  /** What the model itself wrote. */
  params: unknown;
  /** JSON that holds nobody's data, beside the tool's own description. */
  harmless: unknown;
}

export async function cautionFor(turn: Turn, seen: Sources, { tool, params, harmless }: Sending): Promise<string | undefined> {
  if (seen.length === 0) return undefined;
  const { catalog } = turn.context;
  const app = splitTool(tool).connection;
  const [found, spec] = [await findOperation(turn, tool), catalog.get(app)?.spec];
  const schema = found?.toolset.inputSchema(found.operation.name);
  const outgoing = {
    to: sourceOf(catalog, app),
    effect: found && !found.operation.claimed ? found.operation.effect : 'write',
    params,
    harmless: [harmless, zoneAt(turn.workspace, turn.task.sent_at), schema, spec && usualWordsOf(spec)],
  } as const;
  return mayCarry(seen, outgoing) ? CALL_CAUTION : undefined;
}

export async function findOperation(
  { context, workspace }: Turn,
  tool: string,
): Promise<{ operation: Operation; toolset: Toolset } | undefined> {
  const { toolsets, tools } = context.connections;
  const { connection: app, operation: name } = splitTool(tool);
  const spec = context.catalog.get(app)?.spec;
  const toolset = spec && toolsets.bundled(spec);
  const operation = toolset?.get(name);
  if (toolset && operation) return { toolset, operation };
  if (!app || tool.includes('*')) return undefined;
  return (await tools.matching(workspace.id, tool)).tools.find((each) => each.name === tool);
}
