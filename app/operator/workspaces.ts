import { tell } from '../../bot/outbox/tell.ts';
import { listAccounts } from '../../connections/accounts/accounts.ts';
import { recordEvent } from '../../connections/gate/events.ts';
import { staysOf } from '../../connections/stays.ts';
import { listTokens } from '../../connections/tokens/tokens.ts';
import { findWorkspace, lockWorkspace, resetWorkspace, type Workspace } from '../../connections/workspaces.ts';
import { isOwner, type People } from '../../core/people.ts';
import { Refusal } from '../../core/refusal.ts';
import { OPERATOR } from '../../mcp/access.ts';
import type { Db, Store } from '../../store/store.ts';
import { eraseOwner } from './erase-owner.ts';

const iso = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());

export async function listWorkspaces({ db }: Store, people: People): Promise<{ workspaces: object[] }> {
  const rows = await db
    .selectFrom('workspaces')
    .leftJoin('accounts', 'accounts.workspace', 'workspaces.id')
    .select(({ fn }) => ['owner', 'workspaces.id', 'workspaces.created_at', fn.count('accounts.id').as('accounts')])
    .where('retired_at', 'is', null)
    .groupBy('workspaces.id')
    .orderBy('owner')
    .execute();
  return {
    workspaces: rows.map(({ owner, id, accounts, created_at }) => {
      return { owner, id, is_owner: isOwner(owner, people), accounts: Number(accounts), created_at: iso(created_at) };
    }),
  };
}

async function named(db: Db, owner: string): Promise<Workspace> {
  const workspace = await findWorkspace(db, owner.trim());
  if (workspace) return workspace;
  throw new Refusal('invalid', `${owner.slice(0, 255)} has no workspace. "connect-bot workspace list" shows who has.`);
}

/** Every column is named, so that a new one with a secret in it stays out. */
async function exportWorkspace({ db }: Store, _people: People, whose: string): Promise<object> {
  const workspace = await named(db, whose);
  const { id, owner, timezone, created_at } = workspace;
  const accounts = await listAccounts(db, id);
  const levelsOf = (scope: string): Promise<object[]> =>
    db
      .selectFrom('levels')
      .select(['operation', 'level', 'visibility'])
      .where('scope', '=', scope)
      .orderBy('operation')
      .execute();
  const connections = await db.selectFrom('connections').selectAll().where('workspace', '=', id).orderBy('name').execute();
  const events = await db
    .selectFrom('events')
    .select(['at', 'actor', 'tool', 'decision', 'host', 'status', 'duration'])
    .where('workspace', '=', id)
    .orderBy('id')
    .execute();
  return {
    owner,
    id,
    timezone,
    stays: staysOf(workspace).map(({ zone, from, until }) => ({ zone, from: iso(from), until: until && iso(until) })),
    created_at: iso(created_at),
    connections: await Promise.all(
      connections.map(async (connection) => ({
        name: connection.name,
        origin: connection.origin,
        spec: connection.spec,
        created_at: iso(connection.created_at),
        archived_at: iso(connection.archived_at),
        accounts: accounts
          .filter((account) => account.connection === connection.id)
          .map(({ label, status, is_default, signed_in_at }) => {
            return { label, status, default: is_default === 1, signed_in_at: iso(signed_in_at) };
          }),
        levels: await levelsOf(connection.id),
      })),
    ),
    own_tool_levels: await levelsOf(id),
    tokens: (await listTokens(db, owner)).map(({ id, label, connection, preview, created_at }) => {
      return { id, label, connection, preview: preview === 1, created_at: iso(created_at) };
    }),
    events: events.map((event) => ({ ...event, at: iso(event.at) })),
  };
}

function reset(store: Store, people: People, whose: string): Promise<object> {
  return store.write(async (tx) => {
    const { id, owner } = await resetWorkspace(tx, await named(tx.db, whose));
    await recordEvent(tx, { workspace: id, actor: OPERATOR, tool: 'workspace', decision: 'reset' });
    if (isOwner(owner, people))
      await tell(tx, owner, 'My operator has reset your workspace, so none of your apps is connected now.');
    return { owner, id };
  });
}

function remove(store: Store, people: People, whose: string): Promise<object> {
  return store.write(async (tx) => {
    const { id, owner } = await named(tx.db, whose);
    await lockWorkspace(tx, id);
    const { dropped } = await eraseOwner(tx, owner);
    if (dropped && isOwner(owner, people)) {
      await tell(tx, owner, 'My operator has deleted your workspace, and with it the requests that I had not finished.');
    }
    return { deleted: owner };
  });
}

export const WORKSPACE_ORDERS = { export: exportWorkspace, reset, delete: remove };
