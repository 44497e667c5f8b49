import { toolName } from '../catalog/names.ts';
import { termsOf, wordsOf } from '../catalog/search/words.ts';
import type { App, Spec } from '../catalog/spec/spec.ts';
import { MINUTE } from '../core/clock.ts';
import { isAbove, type Level, type Visibility } from '../core/levels.ts';
import { Refusal } from '../core/refusal.ts';
import type { Db, Tx } from '../store/store.ts';
import { type Account, listAccounts } from './accounts/accounts.ts';
import { type Connection, liveConnection, liveConnections } from './accounts/connections.ts';
import type { Connections } from './connections.ts';
import { createLink, type Link, mintPath } from './sign-in/links.ts';
import type { Session } from './sign-in/sessions.ts';
import { exposeTools, type Listing, type Tool } from './toolsets/tools.ts';
import type { Workspace } from './workspaces.ts';

// What an owner does in a browser. They are there in person, so nothing here asks for approval.

/** A browser that opens another page while it waits keeps its code, which from then on is for that page. */
export async function movePairing(tx: Tx, { id }: Session, link: string | null): Promise<void> {
  await tx.db.updateTable('sessions').set({ link }).where('id', '=', id).where('owner', 'is', null).execute();
}

/** For the list of browsers. A write for every request would be too many, so it is kept to the minute. */
export async function noteBrowserUse(store: Connections['store'], { id, used_at }: Session, browser: string): Promise<void> {
  if ((used_at ?? 0) > store.clock.now() - MINUTE) return;
  await store.write(({ db, now }) => db.updateTable('sessions').set({ used_at: now, browser }).where('id', '=', id).execute());
}

export interface Integration {
  connection: Connection;
  label: string;
  /** Missing if it no longer reads, or has left the catalog. */
  spec: Spec | undefined;
  accounts: Account[];
}

/** Needs no network. */
export async function listIntegrations(
  { store, specs }: Pick<Connections, 'store' | 'specs'>,
  workspace: string,
): Promise<Integration[]> {
  const accounts = await listAccounts(store.db, workspace);
  return (await liveConnections(store.db, workspace)).map((connection) => {
    const spec = specs.tryOf(connection);
    const label = spec?.label ?? connection.name;
    return { connection, spec, label, accounts: accounts.filter((account) => account.connection === connection.id) };
  });
}

export interface SignInWish {
  purpose: Link['purpose'];
  app: string;
  /** The id of the account to reconnect. */
  account?: string;
}

/** Returns the path of a connect page that no card stands behind. `listed` is the catalog's app of that name. */
export async function startSignIn(tx: Tx, workspace: string, wish: SignInWish, listed: App | undefined): Promise<string> {
  const { purpose, app, account } = wish;
  const connection = await liveConnection(tx.db, workspace, app);
  if (!connection && !listed) throw new Refusal('unknown_app', 'That app is neither in the catalog nor among your connections.');
  if (!connection && listed?.spec.coming_soon) throw new Refusal('coming_soon', `${listed.spec.label} is not available yet.`);
  if (connection?.origin === 'app') throw new Refusal('invalid', `${app} has a key that the bot made, and no sign-in.`);
  if (purpose === 'reconnect' && (await accountIn(tx.db, workspace, account)).app !== app) throw accountGone();
  const apps = [{ name: app, account: purpose === 'reconnect' ? account : undefined }];
  return mintPath(tx, await createLink(tx, { workspace, purpose, apps }));
}

export async function accountIn(db: Db, workspace: string, id: string | undefined): Promise<Account> {
  const account = (await listAccounts(db, workspace)).find((each) => each.id === id);
  if (!account) throw accountGone();
  return account;
}

function accountGone(): Refusal {
  return new Refusal('invalid', 'That account is no longer connected.');
}

interface ToolFilter {
  /** Words, or a pattern with `*`. */
  q?: string;
  app?: string;
  level?: Level;
  effect?: 'read' | 'write';
}

/** Each word narrows the list, since all of it can be selected at once. The tools that a spec bundles come first, as the ones most used. */
export async function findTools(
  { tools, specs }: Pick<Connections, 'tools' | 'specs'>,
  workspace: string,
  { q = '', app, level, effect }: ToolFilter,
): Promise<Listing> {
  const isPattern = q.includes('*');
  const found = await tools.matching(workspace, isPattern ? q.toLowerCase() : app ? toolName(app, '*') : '*');
  const typed = isPattern ? [] : wordsOf(q);
  const fitsWords = ({ name, connection, operation }: Tool): boolean => {
    const words = wordsOf(`${name} ${specs.tryOf(connection)?.label ?? ''} ${operation.summary}`);
    return typed.length > 0 && typed.every((word) => isAmong(word, words));
  };
  const wanted = found.tools.filter(
    (tool) =>
      (!app || tool.connection.name === app) &&
      (!level || tool.level === level) &&
      (!effect || tool.operation.effect === effect) &&
      (!q || isPattern || fitsWords(tool)),
  );
  const rank = ({ name, operation }: Tool): number => (name === q ? 0 : operation.bundled ? 1 : 2);
  return { tools: wanted.sort((one, other) => rank(one) - rank(other)), unavailable: found.unavailable };
}

/** As the start of a word, or in another form of it. A filler such as "my" is in every text. */
function isAmong(word: string, words: readonly string[]): boolean {
  if (words.some((other) => other.startsWith(word))) return true;
  const terms = words.flatMap(termsOf);
  return termsOf(word).every((term) => terms.includes(term));
}

export type ToolChange = { level: Level } | { visibility: Visibility };

/** A tool that returns credentials is opened only on its own, never as one of many. */
export function coveredBy(change: ToolChange, tools: readonly Tool[]): Tool[] {
  const opens = 'level' in change ? change.level !== 'deny' : change.visibility === 'public';
  return tools.filter(({ operation }) => !(opens && tools.length > 1 && operation.returnsCredentials));
}

export function widens(change: ToolChange, { level, visibility }: Tool): boolean {
  return 'level' in change ? isAbove(change.level, level) : change.visibility === 'public' && visibility !== 'public';
}

export async function setTools(tx: Tx, { id, owner }: Workspace, set: readonly Tool[], change: ToolChange): Promise<void> {
  for (const app of new Set(set.map(({ connection }) => connection.name))) {
    const own = set.filter(({ connection }) => connection.name === app);
    const pattern = (own.length === 1 && own[0]?.name) || `${app} (${own.length} tools)`;
    await exposeTools(tx, { workspace: id, actor: owner, pattern }, own, change);
  }
}

/** The decisions that the workspace's events can be filtered by. */
export async function listDecisions(db: Db, workspace: string): Promise<string[]> {
  const rows = await db.selectFrom('events').select('decision').distinct().where('workspace', '=', workspace).execute();
  return rows.map(({ decision }) => decision);
}
