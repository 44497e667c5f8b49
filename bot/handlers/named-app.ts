import { appsNamedIn } from '../../catalog/named-apps.ts';
import { credentialOf, listAccounts } from '../../connections/accounts/accounts.ts';
import { liveConnections } from '../../connections/accounts/connections.ts';
import { introspects } from '../../connections/toolsets/toolsets.ts';
import { ifRefused } from '../../core/refusal.ts';
import type { NamedApp } from './responder.ts';
import type { Turn } from './turn.ts';

/** The one app that the text calls by its name: a connection of the owner's, or one of the catalog or its directory. */
export async function findNamedApp({ context, workspace }: Turn, text: string): Promise<NamedApp | undefined> {
  const { store, catalog, connections } = context;
  const own = (await liveConnections(store.db, workspace.id)).filter(({ name }) => !catalog.get(name));
  const specs = await Promise.all(
    own.map(async (connection) => connections.specs.of(connection)).map((spec) => spec.catch(ifRefused())),
  );
  const apps = own.flatMap(({ name }, at) => (specs[at] ? { name, spec: specs[at] } : []));
  const [app, other] = appsNamedIn(text, catalog, apps);
  if (!app || other) return undefined;
  const stored = (await listAccounts(store.db, workspace.id, app.name)).find(({ is_default }) => is_default);
  // A directory's document is fetched only once the owner wants the app.
  if (!stored && (introspects(app.spec) || app.generated)) return { app };
  const account = stored && (await connections.toolsets.lister(app.spec, stored));
  return { app, toolset: (await connections.toolsets.whole(app.spec, account && credentialOf(account))).toolset };
}
