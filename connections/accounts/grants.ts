import type { Db } from '../../store/store.ts';
import type { Specs } from '../toolsets/specs.ts';
import { type Account, bindingOf, credentialOf, listAccounts } from './accounts.ts';
import { liveConnections } from './connections.ts';

/** What became of a disconnected account's grant. `left`: only the owner can end it. `unconfirmed`: the provider failed, or is slow. */
export type Revocation = { kind: 'revoked' | 'left' | 'unconfirmed' } | { kind: 'held'; for: string[] };

/**
 * The labels of the apps that a revocation could sign out too. RFC 7009, 2.1 lets a provider end the whole grant with one token,
 * and some hold one grant for all that a user has allowed a client.
 */
export async function listSharers(db: Db, specs: Specs, leaving: Account): Promise<string[]> {
  const client = clientOf(leaving);
  if (!client) return [];
  const live = await liveConnections(db, leaving.workspace);
  const specOf = new Map(live.map((connection) => [connection.id, specs.tryOf(connection)]));
  const [mine, sharers] = [specOf.get(leaving.connection)?.check, new Set<string>()];
  for (const other of await listAccounts(db, leaving.workspace)) {
    if (other.status !== 'active' || clientOf(other) !== client) continue;
    const { check, label = other.app } = specOf.get(other.connection) ?? {};
    // Two identities tell two users apart only where the same question was asked for both.
    const comparable = leaving.identity && other.identity && mine && mine.tool === check?.tool && mine.id === check.id;
    if (!comparable || leaving.identity === other.identity) sharers.add(label);
  }
  return [...sharers];
}

function clientOf(account: Account): string | undefined {
  const { oauth } = bindingOf(credentialOf(account));
  return oauth?.revokeUrl && `${oauth.client.id} ${new URL(oauth.revokeUrl).origin}`;
}
