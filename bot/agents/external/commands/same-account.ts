import { credentialOf, listAccounts } from '../../../../connections/accounts/accounts.ts';
import { ifRefused, Refusal } from '../../../../core/refusal.ts';
import type { Invocation } from './command.ts';

type KeyCheck = { reason: null } | { reason: 'account_unknown' } | { reason: 'account_changed'; key: string };

/** Whether the egress still holds a key that this workspace's accounts were sealed to. It is asked afresh each time. */
export async function checkKey({ context, workspace }: Invocation): Promise<KeyCheck> {
  const { store, egress } = context.connections;
  const credentials = (await listAccounts(store.db, workspace.id)).map(credentialOf);
  try {
    const { key } = await egress.publicKey(workspace.id);
    if (credentials.length === 0 || credentials.some((credential) => credential.key === key)) return { reason: null };
    // After a rotation the egress has the older keys too.
    for (const credential of new Map(credentials.map((each) => [each.key, each])).values()) {
      if (await egress.reseal({ workspace: workspace.id, credential }).catch(ifRefused('sealed'))) return { reason: null };
    }
    return { reason: 'account_changed', key };
  } catch (error) {
    if (error instanceof Refusal) return { reason: 'account_unknown' };
    throw error;
  }
}
