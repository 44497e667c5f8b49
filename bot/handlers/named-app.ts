import { wordsOf } from '../../catalog/names.ts';
import { credentialOf, listAccounts } from '../../connections/accounts/accounts.ts';
import { liveConnections } from '../../connections/accounts/connections.ts';
import { introspects } from '../../connections/toolsets/toolsets.ts';
import { ifRefused } from '../../core/refusal.ts';
import type { NamedApp } from './responder.ts';
import type { Turn } from './turn.ts';

const LONGEST = 500;

/** The one app that the text calls by its name: a connection of the owner's, or one of the catalog's. */
export async function findNamedApp({ context, workspace }: Turn, text: string): Promise<NamedApp | undefined> {
  const { store, catalog, connections } = context;
  const said = ` ${wordsOf(text.slice(0, LONGEST)).join(' ')} `;
  const own = (await liveConnections(store.db, workspace.id)).filter(({ name }) => !catalog.get(name));
  const specs = await Promise.all(
    own.map(async (connection) => connections.specs.of(connection)).map((spec) => spec.catch(ifRefused())),
  );
  const apps = [...own.flatMap(({ name }, at) => (specs[at] ? { name, spec: specs[at] } : [])), ...catalog.all()];
  const heard = apps.flatMap((each) =>
    [each.name, each.spec.label]
      .map((name) => ({ each, name: ` ${wordsOf(name).join(' ')} ` }))
      .filter(({ name }) => said.includes(name)),
  );
  // "Gitea API" names one app, though "Gitea" is another's name.
  const whole = heard.filter(({ name }) => !heard.some((longer) => longer.name !== name && longer.name.includes(name)));
  const [app, other] = new Set(whole.map(({ each }) => each));
  if (!app || other) return undefined;
  const stored = (await listAccounts(store.db, workspace.id, app.name)).find(({ is_default }) => is_default);
  if (!stored && introspects(app.spec)) return { app };
  const account = stored && (await connections.toolsets.lister(app.spec, stored));
  return { app, toolset: (await connections.toolsets.whole(app.spec, account && credentialOf(account))).toolset };
}
