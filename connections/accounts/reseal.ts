import { MINUTE } from '../../core/clock.ts';
import { ifRefused } from '../../core/refusal.ts';
import type { Parts } from '../parts.ts';
import { lockWorkspace } from '../workspaces.ts';
import { type Account, credentialOf } from './accounts.ts';

type Stored = Pick<Account, 'id' | 'workspace' | 'credential'>;

/** Moves stored accounts to the egress's newest master key, so that an older one can be retired. */
export class Resealer {
  readonly #parts: Pick<Parts, 'store' | 'log' | 'egress'>;
  #newest: { key: string; until: number } | undefined;

  constructor(parts: Pick<Parts, 'store' | 'log' | 'egress'>) {
    this.#parts = parts;
  }

  /** The account under the newest key, or as it is if the egress cannot do that now. */
  async current<T extends Stored>(account: T): Promise<T> {
    return (await this.#reseal(account).catch(ifRefused())) ?? account;
  }

  /** Every stored account, signed out or not. Logs how many are left under older keys, which is what an operator waits for. */
  async all(): Promise<{ resealed: number; left: number }> {
    const { store, egress, log } = this.#parts;
    const stored = (): Promise<Stored[]> => store.db.selectFrom('accounts').select(['id', 'workspace', 'credential']).execute();
    const accounts = await stored();
    if (!accounts[0]) return { resealed: 0, left: 0 };
    const { key } = await egress.publicKey(accounts[0].workspace);
    this.#note(key);
    let resealed = 0;
    for (const account of accounts) if ((await this.current(account)) !== account) resealed++;
    const left = (await stored()).filter((account) => credentialOf(account).key !== key).length;
    if (left > 0) log.warn({ resealed, left }, 'some accounts are still sealed under an older master key');
    else log.info({ resealed }, 'every account is sealed under the newest master key');
    return { resealed, left };
  }

  async #reseal<T extends Stored>(account: T): Promise<T> {
    const { store, egress } = this.#parts;
    const { id, workspace } = account;
    const old = credentialOf(account);
    if (!this.#newest || this.#newest.until <= store.clock.now()) this.#note((await egress.publicKey(workspace)).key);
    if (old.key === this.#newest?.key) return account;
    const sealed = await egress.reseal({ workspace, credential: old });
    this.#note(sealed.key);
    const credential = JSON.stringify(sealed);
    // The secrets are the same, so the revision stays: a refresh that is under way must still be able to store its rotated token.
    await store.write(async (tx) => {
      await lockWorkspace(tx, workspace);
      await tx.db
        .updateTable('accounts')
        .set({ credential })
        .where('id', '=', id)
        .where('credential', '=', account.credential)
        .execute();
    });
    return { ...account, credential };
  }

  #note(key: string): void {
    this.#newest = { key, until: this.#parts.store.clock.now() + MINUTE };
  }
}
