import { toolName } from '../../catalog/names.ts';
import { credentialOf, listAccounts } from '../../connections/accounts/accounts.ts';
import { liveConnection } from '../../connections/accounts/connections.ts';
import { readExposure } from '../../connections/toolsets/levels.ts';
import type { Plan } from '../state/tasks.ts';
import { paramsOf } from './commands/reading/params.ts';
import type { AgentTools, Outcome } from './responder.ts';
import type { Turn } from './turn.ts';

/** Stands in for the agent when the owner has named the tool themselves. */
export async function runCall(
  { context, workspace }: Turn,
  { app, operation, args }: Plan & { kind: 'call' },
  tools: AgentTools,
): Promise<Outcome> {
  const { store, connections } = context;
  const promise = `run ${toolName(app, operation)}`;
  const connection = await liveConnection(store.db, workspace.id, app);
  const stored = (await listAccounts(store.db, workspace.id, app)).find(({ is_default }) => is_default);
  const spec = connections.specs.of(connection ?? { name: app });
  const account = stored && (spec.mcp ? await connections.toolsets.lister(spec, stored) : stored);
  // Looked up before any card is sent, so that nobody signs in for a mistyped tool. GraphQL and MCP tell only those who have.
  const known =
    account || !(spec.graphql ?? spec.mcp)
      ? await connections.toolsets.having(spec, operation, account && credentialOf(account))
      : undefined;
  const params = paramsOf(args, known?.inputSchema(operation) ?? {});
  const result = await tools.call({ step: 0, app, operation, params });
  if (result.kind === 'ok') {
    // The catalog marks an action public for what its recipe shows, but the service's whole answer names the account too.
    const chosen = connection && (await readExposure(store.db, connection.id, operation)).visibility;
    return {
      kind: 'answer',
      markdown: context.describe(result.data),
      files: result.files,
      private: known?.get(operation)?.effect !== 'read' && chosen !== 'public',
    };
  }
  if (result.kind === 'failed') return { kind: 'answer', markdown: result.markdown };
  return result.kind === 'needs_apps' ? { ...result, promise } : result;
}
