import * as z from 'zod';
import { type Catalog, originOf, standingOf } from '../../catalog/catalog.ts';
import { toolName } from '../../catalog/names.ts';
import type { App } from '../../catalog/spec/spec.ts';
import { LEVELS } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db } from '../../store/store.ts';
import { type Account, bindingOf, credentialOf, listAccounts } from '../accounts/accounts.ts';
import { listArchived } from '../accounts/archived.ts';
import { archiveConnection, type Connection, liveConnection, liveConnections } from '../accounts/connections.ts';
import type { Disconnected } from '../accounts/disconnect.ts';
import { disconnect } from '../accounts/disconnect.ts';
import type { Connections } from '../connections.ts';
import { recordEvent } from '../gate/events.ts';
import { checkReach, reaches } from '../tokens/limits.ts';
import type { Specs } from '../toolsets/specs.ts';
import { type BuiltinTool, type Commit, type Plan, type ToolContext, words } from './builtin-tool.ts';

/** A live connection, or an app of the catalog that has none. */
type Service = Pick<Connection, 'name' | 'origin' | 'spec'> & Partial<Pick<Connection, 'archived_at'>>;

const MOST_LISTED = 50;

const byName = z.strictObject({ name: words.min(1).describe("The connection's name.") });
const byKeyword = z.strictObject({ keyword: words.default('').describe('A name or a few words. Leave it out for all.') });

export const connectionSearch: BuiltinTool<{ keyword: string }, string> = {
  description: "Finds the owner's connections, and the apps that can be connected without a spec. Connections come first.",
  input: byKeyword,
  effect: 'read',

  async plan(_: ToolContext, { keyword }: { keyword: string }): Promise<Plan<string>> {
    return { params: keyword, summary: 'List your connections', details: keyword ? [{ name: 'keyword', value: keyword }] : [] };
  },

  async run({ connections, caller }: ToolContext, keyword: string): Promise<Commit> {
    const { store, catalog } = connections;
    const live = await liveConnections(store.db, caller.workspace);
    const accounts = await listAccounts(store.db, caller.workspace);
    const { match, suggestions } = catalog.find(keyword);
    const hits = [...new Set([...(match ? [match] : []), ...catalog.search(keyword)])];
    const apps = hits.length > 0 ? hits : suggestions;
    const wanted = keyword.toLowerCase().split(/\s+/);
    const fits = (connection: Connection): boolean => {
      const spec = connections.specs.tryOf(connection);
      const text = [connection.name, spec?.label, ...(spec?.keywords ?? [])].join(' ').toLowerCase();
      return apps.some(({ name }) => name === connection.name) || wanted.some((word) => text.includes(word));
    };
    const unconnected = apps.filter((app) => !live.some(({ name }) => name === app.name)).slice(0, MOST_LISTED);
    const current = [...live.filter(fits), ...unconnected.map(catalogService)];
    const archived = (await listArchived(store.db, caller.workspace)).filter(fits);
    const services = [...current, ...archived].filter(
      (each, at, all) => reaches(caller, each.name) && all.findIndex(({ name }) => name === each.name) === at,
    );
    return async () => ({ connections: services.map((service) => outlineOf(connections, service, accounts)) });
  },
};

export const connectionShow: BuiltinTool<{ name: string }, string> = {
  description:
    'Shows a connection or an app: whether it is connected, its hosts and accounts, and how many tools are at each level.',
  input: byName,
  effect: 'read',

  async plan(context: ToolContext, given: { name: string }): Promise<Plan<string>> {
    const { name } = await shownNamed(context, given.name);
    return { params: name, summary: `Show the connection ${name} and its accounts`, details: [] };
  },

  async run(context: ToolContext, name: string): Promise<Commit> {
    const { connections, caller } = context;
    const service = await shownNamed(context, name);
    const archived = (await listArchived(connections.store.db, caller.workspace)).filter((each) => each.name === name);
    const spec = connections.specs.tryOf(service);
    const accounts = await listAccounts(connections.store.db, caller.workspace, name);
    const bound = accounts.flatMap((account) => bindingOf(credentialOf(account)).hosts);
    const { tools, unavailable } = await connections.tools.matching(caller.workspace, toolName(name, '*'), caller.preview);
    return async () => ({
      ...outlineOf(connections, service, accounts),
      hosts: bound.length > 0 ? [...new Set(bound)] : spec?.hosts,
      help: spec?.help,
      accounts: accounts.map(({ id, label, status, is_default, untested, refusal }) => {
        return { id, label, status, default: is_default === 1, ...(untested && { tested: false }), ...(refusal && { refusal }) };
      }),
      ...(archived.length > 0 && { archived: archived.slice(0, MOST_LISTED).map((each) => recordOf(connections.specs, each)) }),
      tools: Object.fromEntries(LEVELS.map((level) => [level, tools.filter((tool) => tool.level === level).length])),
      unavailable: unavailable[0]?.reason,
    });
  },
};

type Archived = Pick<Connection, 'id' | 'name'>;

export const connectionArchive: BuiltinTool<{ name: string }, Archived> = {
  description: 'Archives a connection: its keys are deleted, its tools stop and its name is free. Its events stay.',
  input: byName,
  effect: 'write',

  async plan({ connections, caller }: ToolContext, { name }: { name: string }): Promise<Plan<Archived>> {
    const { db } = connections.store;
    const connection = await liveConnection(db, caller.workspace, name);
    if (!connection) throw new Refusal('unknown_app', `There is no connection named ${name}.`);
    const accounts = (await listAccounts(db, caller.workspace, name)).map(({ label }) => label);
    return {
      params: { id: connection.id, name },
      summary: `Archive the connection ${name}: its keys are deleted and its tools stop`,
      details: accounts.length > 0 ? [{ name: 'accounts', value: accounts.join(', ').slice(0, 2000) }] : [],
    };
  },

  async run({ connections, caller }: ToolContext, { id, name }: Archived): Promise<Commit> {
    const connection = await liveConnection(connections.store.db, caller.workspace, name);
    // A namesake is not what the owner was asked about.
    if (connection?.id !== id) throw new Refusal('unknown_app', `That connection named ${name} is archived already.`);
    return (await archiving(connections, connection, caller.actor)).commit;
  },

  async undone({ connections, caller }: ToolContext, { id, name }: Archived): Promise<boolean> {
    const namesake = await liveConnection(connections.store.db, caller.workspace, name);
    return namesake !== undefined && namesake.id !== id;
  },
};

/** Ends the grants first: once the secrets are deleted, nobody can. */
export async function archiving(
  connections: Connections,
  connection: Connection,
  actor: string,
): Promise<{ disconnected: Disconnected[]; commit: Commit }> {
  const { workspace, name } = connection;
  const disconnected = await disconnect(connections, await listAccounts(connections.store.db, workspace, name), actor);
  const unrevoked = disconnected.filter(({ revocation: { kind } }) => kind === 'unconfirmed' || kind === 'held');
  const commit: Commit = async (tx) => {
    await archiveConnection(tx, connection);
    await recordEvent(tx, { workspace, actor, tool: name, decision: 'archived' });
    return { name, archived: true, ...(unrevoked.length > 0 && { not_revoked: unrevoked.map(({ account }) => account) }) };
  };
  return { disconnected, commit };
}

/** A connection by its name, else an app by its name or label. Throws `unknown_app`, with the nearest. */
export async function serviceNamed({ connections, caller }: ToolContext, typed: string): Promise<Service> {
  const { store, catalog } = connections;
  const { match, suggestions } = catalog.find(typed);
  const live = await liveConnections(store.db, caller.workspace);
  const found = live.find(({ name }) => name === typed.toLowerCase()) ?? live.find(({ name }) => name === match?.name);
  if (found) return found;
  if (match) return catalogService(match);
  const nearest = suggestions.length > 0 ? ` The nearest: ${suggestions.map(({ name }) => name).join(', ')}.` : '';
  throw new Refusal('unknown_app', `There is no app or connection named ${typed}.${nearest} Any other service needs a spec.`);
}

/** As `serviceNamed`, but a name that only an archived connection has counts too. */
async function shownNamed(context: ToolContext, typed: string): Promise<Service> {
  const { connections, caller } = context;
  const name = typed.toLowerCase();
  // Before it is looked up, and again for what it turns out to name.
  if (!reaches(caller, name)) checkReach(caller, connections.catalog.find(typed).match?.name ?? name);
  const isCurrent = connections.catalog.get(name) ?? (await liveConnection(connections.store.db, caller.workspace, name));
  const archived = isCurrent ? [] : await listArchived(connections.store.db, caller.workspace);
  const service = archived.find((each) => each.name === name) ?? (await serviceNamed(context, typed));
  checkReach(caller, service.name);
  return service;
}

function recordOf(specs: Specs, connection: Connection): Record<string, unknown> {
  const [connected_at, archived_at] = [connection.created_at, connection.archived_at].map((at) =>
    new Date(at ?? 0).toISOString(),
  );
  const spec = specs.tryOf(connection);
  return { label: spec?.label, origin: connection.origin, hosts: spec?.hosts, connected_at, archived_at };
}

export async function checkNameFree(db: Db, catalog: Catalog, workspace: string, name: string): Promise<void> {
  if (catalog.get(name)) {
    throw new Refusal('taken', `The name "${name}" is an app's in the catalog. Connect that app, or choose another name.`);
  }
  if (await liveConnection(db, workspace, name)) {
    throw new Refusal('taken', `The name "${name}" is a live connection's. Archive that one, or choose another name.`);
  }
}

function catalogService(app: App): Service {
  return { name: app.name, origin: originOf(app), spec: null };
}

function outlineOf({ specs, catalog }: Connections, service: Service, accounts: readonly Account[]): Record<string, unknown> {
  const app = service.origin === 'agent' || service.origin === 'app' ? undefined : catalog.from(service.origin, service.name);
  const spec = specs.tryOf(service);
  const own = accounts.filter(({ app }) => app === service.name);
  const signedIn = own.some(({ status }) => status === 'active') ? 'connected' : 'signed_out';
  const status = !spec ? 'unavailable' : own.length > 0 ? signedIn : spec.coming_soon ? 'coming_soon' : 'not_connected';
  return {
    name: service.name,
    label: spec?.label,
    about: spec?.about,
    origin: service.origin,
    standing: app ? standingOf(app) : 'unchecked',
    status: service.archived_at ? 'archived' : status,
  };
}
