import { toolName } from '../../catalog/names.ts';
import { Refusal } from '../../core/refusal.ts';
import { chosenAccount, credentialOf, listAccounts } from '../accounts/accounts.ts';
import { type Connection, liveConnection } from '../accounts/connections.ts';
import { lacksScopes } from '../accounts/scopes.ts';
import type { Parts } from '../parts.ts';
import { checkEffect, checkReach } from '../tokens/limits.ts';
import { reviewedExposure } from '../toolsets/level-review.ts';
import { listNewTools } from '../toolsets/new-tools.ts';
import type { Specs } from '../toolsets/specs.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import { hasConsent } from './asking/consents.ts';
import type { Caller, NeedsApp, Order } from './call.ts';
import type { Cleared } from './sending/dispatch.ts';

type Finding = Pick<Parts, 'store' | 'catalog'> & { specs: Specs; toolsets: Toolsets };
export type Found = Omit<Cleared, 'request'> & { kind: 'found'; connection: Connection; asks: boolean };

/** The account and the operation that an order names, if the caller may reach them and the owner has exposed the tool. */
export async function findTool(
  { store, catalog, specs, toolsets }: Finding,
  caller: Caller,
  order: Omit<Order, 'params'>,
): Promise<Found | NeedsApp> {
  checkReach(caller, order.app);
  const connection = await liveConnection(store.db, caller.workspace, order.app);
  const accounts = connection ? await listAccounts(store.db, caller.workspace, order.app) : [];
  if (!connection || accounts.length === 0) {
    const app = catalog.listed(order.app);
    if (!connection && !app) throw new Refusal('unknown_app', `There is no app or connection named ${order.app}.`);
    if (app?.spec.coming_soon) throw new Refusal('coming_soon', `${app.spec.label} is not available yet.`);
    return { kind: 'needs_app', app: order.app };
  }
  const spec = specs.of(connection);
  const account = chosenAccount(accounts, order.account, spec.label);
  const signedOut: NeedsApp = { kind: 'needs_app', app: order.app, reconnect: { account: account.id, cause: 'credential' } };
  const bundled = toolsets.bundled(spec).get(order.operation);
  const usable = bundled ? account : await toolsets.lister(spec, account);
  if (!usable) return signedOut;
  const toolset = await toolsets.having(spec, order.operation, credentialOf(usable));
  const operation = toolset.get(order.operation);
  if (operation) checkEffect(caller, toolName(order.app, order.operation), operation.effect);
  const { level, visibility } = (operation && (await reviewedExposure(store, { connection, toolset }, operation))) ?? {};
  // Only a request in chat can wait for a card. An agent asks for a level with its own tool.
  if (operation && !level && caller.request && !caller.action) {
    const offered = await listNewTools(store.db, connection, toolsets.bundled(spec).operations);
    const cause = lacksScopes(spec, usable) ? 'tools_and_scope' : 'tools';
    if (offered.some(({ operations }) => operations.some(({ name }) => name === operation.name)))
      return usable.status === 'active' ? { ...signedOut, reconnect: { account: account.id, cause } } : signedOut;
  }
  if (!operation || !level || level === 'deny') {
    throw new Refusal('denied', `${toolName(order.app, order.operation)} is at deny. Only the owner can expose it.`);
  }
  if (usable.status !== 'active') return signedOut;
  const use = { connection: connection.id, operation: order.operation, conversation: caller.conversation };
  const asks = level === 'ask' || (operation.price !== undefined && !(await hasConsent(store.db, use, store.clock.now())));
  return {
    kind: 'found',
    connection,
    spec,
    toolset,
    operation,
    account: usable,
    visibility: visibility ?? operation.visibility,
    preview: caller.preview === true,
    asks,
  };
}
