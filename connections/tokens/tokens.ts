import type { SelectQueryBuilder } from 'kysely';
import * as z from 'zod';
import { MINUTE } from '../../core/clock.ts';
import { digest, randomId, randomToken } from '../../core/ids.ts';
import { isOwner } from '../../core/people.ts';
import { Refusal } from '../../core/refusal.ts';
import { prepared } from '../../store/prepared.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row, Tables } from '../../store/tables.ts';
import { openApprovals, settleApproval } from '../gate/asking/approvals.ts';
import type { Caller } from '../gate/call.ts';
import { type Decision, recordEvent } from '../gate/events.ts';
import type { Parts } from '../parts.ts';
import { lockWorkspace } from '../workspaces.ts';
import { limitsIn, type TokenLimits } from './limits.ts';
import { askToConfirm } from './suspended.ts';

/** The prefix lets a secret scanner, and the proxy, tell a token from other text. */
export const TOKEN = /cbt_[\w-]{32}/;

/** A token's conversation is this and its id. */
const CONVERSATION = 'token:';

export interface Bearer {
  id: string;
  caller: Caller;
  /** The name of the one connection that a token for sandboxed code reaches. */
  connection: string | null;
}

interface NewToken
  extends Pick<Row<'api_tokens'>, 'workspace' | 'label'>,
    Partial<Pick<Row<'api_tokens'>, 'resource' | 'expires_at'>> {
  preview: boolean;
  limits?: TokenLimits;
  /** A connection's id, for sandboxed code. */
  connection?: string;
  /** The id of the token that asked for this one. They are revoked together. */
  parent?: string;
}

/** What an owner or the operator may call a token. */
export const labelSchema = z
  .string()
  .trim()
  .min(1)
  .max(60)
  .regex(/^\P{Cc}*$/u, 'must be one line');

/** Only the token's digest is kept. */
export async function createToken(tx: Tx, wanted: NewToken, actor: string): Promise<{ id: string; token: string }> {
  const { workspace, label, connection, parent, resource, expires_at } = wanted;
  await lockWorkspace(tx, workspace);
  if (parent && !(await tx.db.selectFrom('api_tokens').select('id').where('id', '=', parent).executeTakeFirst()))
    throw unknownToken();
  const id = `${parent ? `${parent}.` : ''}${randomId().slice(0, 12)}`;
  const token = `cbt_${randomToken()}`;
  const kind = { connection, preview: Number(wanted.preview), limits: JSON.stringify(wanted.limits), resource, expires_at };
  await tx.db
    .insertInto('api_tokens')
    .values({ id, digest: digest(token), workspace, ...kind, label, created_at: tx.now })
    .execute();
  await recordEvent(tx, { workspace, actor, tool: actorOf({ id, label }), decision: 'token_created' });
  return { id, token };
}

const byDigest = prepared((db, values: { digest: string }) => withOwners(db).where('digest', '=', values.digest));

/**
 * Throws `not_signed_in`, unless the token is live, is not suspended, and its workspace is still a configured owner's.
 * A grant's token counts only where it is presented to its own `resource`.
 */
export async function checkBearer(
  { store, people }: Pick<Parts, 'store' | 'people'>,
  token: string,
  resource?: string,
): Promise<Bearer> {
  const [row] = await byDigest(store.db, { digest: digest(token) });
  if (!row || !isOwner(row.owner, people)) throw unknownToken();
  const now = store.clock.now();
  if (row.expires_at !== null && row.expires_at <= now) throw new Refusal('not_signed_in', 'The token has expired. Refresh it.');
  if (row.resource !== null && row.resource !== resource)
    throw new Refusal('not_signed_in', `The token was issued for ${row.resource}, and works nowhere else.`);
  const { id, workspace, connection, preview } = row;
  const caller: Caller = {
    workspace,
    tier: 'owner',
    actor: actorOf(row),
    conversation: CONVERSATION + id,
    preview: preview === 1,
    limits: limitsIn(row.limits),
  };
  if (row.suspended_at !== null) throw await store.write((tx) => askToConfirm(tx, caller, row));
  if ((row.used_at ?? 0) <= now - MINUTE)
    await store.write(({ db }) => db.updateTable('api_tokens').set({ used_at: now }).where('id', '=', id).execute());
  return { id, connection, caller };
}

export interface ListedToken extends Omit<Row<'api_tokens'>, 'digest'> {
  owner: string;
  /** Where its client had the browser sent, if it signed in by OAuth. */
  redirect: string | null;
  connection: string | null;
}

/** Every owner's, or one's; oldest first. */
export function listTokens(db: Db, owner?: string): Promise<ListedToken[]> {
  const all = withOwners(db).orderBy('api_tokens.created_at').orderBy('api_tokens.id');
  return (owner ? all.where('owner', '=', owner) : all).execute();
}

/** Returns the ids of the token and of those that it asked for. `named` is its id, or the token itself. */
export async function revokeToken(tx: Tx, named: string, actor: string): Promise<string[]> {
  const row = await tx.db
    .selectFrom('api_tokens')
    .selectAll()
    .where((token) => token('id', '=', named).or('digest', '=', digest(named)))
    .executeTakeFirst();
  if (!row) throw new Refusal('invalid', 'There is no such token. "connect-bot token list" shows their ids.');
  return endToken(tx, row, actor);
}

/** As `revokeToken`, for a token that may be gone by now. `decision` is the event's. */
export async function endToken(
  tx: Tx,
  row: Pick<Row<'api_tokens'>, 'id' | 'label' | 'workspace'>,
  actor: string,
  decision: Decision = 'token_revoked',
): Promise<string[]> {
  await lockWorkspace(tx, row.workspace);
  const revoked = await tx.db
    .deleteFrom('api_tokens')
    .where('workspace', '=', row.workspace)
    .where((token) => token('id', '=', row.id).or('id', 'like', `${row.id}.%`))
    .returning('id')
    .execute();
  if (revoked.length > 0) await recordEvent(tx, { workspace: row.workspace, actor, tool: actorOf(row), decision });
  await withdrawRevoked(tx, row.workspace);
  return revoked.map(({ id }) => id).sort();
}

/** Whether the caller was a token that is gone. */
export async function isRevoked(db: Db, { conversation }: Pick<Caller, 'conversation'>): Promise<boolean> {
  if (!conversation.startsWith(CONVERSATION)) return false;
  return !(await db
    .selectFrom('api_tokens')
    .select('id')
    .where('id', '=', conversation.slice(CONVERSATION.length))
    .executeTakeFirst());
}

/** Those of the token that asked for an approval, which hold for whatever its action goes on to do. */
export async function readLimits(db: Db, { conversation }: Pick<Caller, 'conversation'>): Promise<TokenLimits | undefined> {
  const token = db.selectFrom('api_tokens').select('limits').where('id', '=', conversation.slice(CONVERSATION.length));
  return conversation.startsWith(CONVERSATION) ? limitsIn((await token.executeTakeFirst())?.limits ?? null) : undefined;
}

/** Withdraws the open approvals that were asked for by a token that is gone. */
export async function withdrawRevoked(tx: Tx, workspace: string): Promise<void> {
  for (const approval of await openApprovals(tx.db, workspace)) {
    if (await isRevoked(tx.db, approval.subject)) await settleApproval(tx, approval, 'withdrawn');
  }
}

function withOwners(db: Db): SelectQueryBuilder<Tables, 'api_tokens' | 'workspaces', ListedToken> {
  return db
    .selectFrom('api_tokens')
    .innerJoin('workspaces', 'workspaces.id', 'api_tokens.workspace')
    .leftJoin('client_grants', 'client_grants.id', 'api_tokens.id')
    .leftJoin('connections', 'connections.id', 'api_tokens.connection')
    .select(['api_tokens.id', 'label', 'api_tokens.workspace', 'preview', 'api_tokens.created_at', 'suspended_at', 'owner'])
    .select(['connections.name as connection', 'limits', 'used_at', 'resource', 'expires_at', 'redirect'])
    .where('retired_at', 'is', null)
    .where('archived_at', 'is', null);
}

/** Approvals are told apart by their actor, so it holds the id. */
function actorOf({ id, label }: { id: string; label: string }): string {
  return `${label}, token ${id}`;
}

function unknownToken(): Refusal {
  return new Refusal(
    'not_signed_in',
    'The token is missing, unknown or revoked. Sign the client in again, or make a token in Settings or with "connect-bot token create".',
  );
}
