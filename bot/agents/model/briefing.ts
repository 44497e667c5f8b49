import { toolName } from '../../../catalog/names.ts';
import { searchTools } from '../../../catalog/search/search.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import type { Turn } from '../../handlers/turn.ts';
import { MOST_APPS } from '../../state/waits.ts';
import { linkStemsOf } from './addresses.ts';
import type { Briefing, PastRequest } from './types.ts';

const MOST_TOOLS = 6;

/**
 * In a shared room this is the same for every owner, whatever they have connected.
 * So a model can make a public call there without a search, whose result would be private.
 */
export async function briefingFor({ context, task, workspace }: Turn, text: string, memory: PastRequest[]): Promise<Briefing> {
  const { store, catalog, toolsets } = context.connections;
  const shared = task.channel_kind === 'room';
  const connected = shared ? undefined : [...new Set((await listAccounts(store.db, workspace.id)).map(({ app }) => app))];
  const apps = catalog.mentioned(text, connected ?? []).slice(0, MOST_APPS);
  const sets = apps.map(({ name, spec }) => ({ connection: name, label: spec.label, toolset: toolsets.bundled(spec) }));
  const tools = searchTools(sets, text, MOST_TOOLS).map(({ connection, operation }) => ({
    name: toolName(connection, operation.name),
    summary: operation.summary,
    input_schema: sets.find((set) => set.connection === connection)?.toolset.inputSchema(operation.name),
  }));
  return {
    shared,
    memory: memory.map(({ other, request, answer }) => ({ other, request, answer })),
    apps: apps.map(({ name, spec }) => ({ name, label: spec.label, linkStems: linkStemsOf(spec) })),
    tools,
    connected,
  };
}
