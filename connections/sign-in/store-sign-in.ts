import type { Operation } from '../../catalog/operation.ts';
import { Refusal } from '../../core/refusal.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Tx } from '../../store/store.ts';
import { type Account, makeDefault, type SignedIn, saveAccount } from '../accounts/accounts.ts';
import { recordEvent } from '../gate/events.ts';
import { applyChoice, type LevelChoice } from '../toolsets/levels.ts';
import { mintPath } from './links.ts';
import type { Step } from './visit.ts';

export interface Connected {
  kind: 'connected';
  /** The app's label, and the account's. */
  app: string;
  account: string;
  /** The link came with a card, so the owner's chat is where things go on. */
  fromChat: boolean;
  /** The path of the page for the link's next app. */
  next?: string;
}

interface Proven extends Pick<SignedIn, 'identity' | 'credential' | 'expiresAt'> {
  label?: string;
  operations: readonly Operation[];
  levels: LevelChoice;
}

/**
 * Stores a proven sign-in, moves the link on, and adds the job that resumes whatever waited for it.
 * A refusal is returned and not thrown, so that the transaction commits.
 */
export async function storeSignIn(tx: Tx, step: Step, proven: Proven): Promise<Connected | Refusal> {
  const { link, app, accounts, workspace, connection, owner, spec } = step;
  const same = accounts.find(({ identity }) => identity !== null && identity === proven.identity);
  const asked = accounts.find(({ id }) => id === app.account);
  if (asked?.identity && proven.identity && asked !== same) {
    const other = proven.label === asked.label ? `another account that is called ${asked.label} too` : proven.label;
    return new Refusal(
      'rejected',
      `That is ${other ?? 'another account'}, but ${asked.label} is the one to reconnect. Sign in as before, or add this account in Settings.`,
    );
  }
  await tx.db
    .insertInto('connections')
    .values({ id: connection, workspace, name: step.name, origin: step.origin, spec: app.spec, created_at: tx.now })
    .onConflict((conflict) => conflict.column('id').doNothing())
    .execute();
  const existing = same ?? asked;
  const label = labelFor(proven.label, existing, accounts);
  const id = await saveAccount(tx, { ...proven, workspace, connection, label }, existing);
  // The new credential is kept even so: some providers end the old one when they issue it.
  // A wait is ready only with a new account, while Switch in Settings takes any but the default.
  if (link.purpose === 'switch' && same?.status === 'active' && (link.wait || same.is_default)) {
    return new Refusal('rejected', `${label} is connected already. To switch, sign in with another ${spec.label} account.`);
  }

  const noDefault = !accounts.some(({ is_default }) => is_default);
  if (noDefault || link.purpose === 'connect' || link.purpose === 'switch') await makeDefault(tx, { id, workspace, connection });
  if (step.asksLevels) await applyChoice(tx, connection, proven.operations, proven.levels);
  const state = step.later.length > 0 ? 'open' : 'used';
  await tx.db
    .updateTable('links')
    .set({ apps: JSON.stringify(step.later), state })
    .where('id', '=', link.id)
    .execute();
  await recordEvent(tx, { workspace, actor: owner, tool: step.name, decision: 'connected' });
  await addJob(tx, owner, { kind: 'account_connected', owner, wait: link.wait ?? undefined });
  const next = state === 'open' ? await mintPath(tx, link.id) : undefined;
  return { kind: 'connected', app: app.alias ?? spec.label, account: label, fromChat: link.wait !== null, next };
}

/** A service may give two accounts one name, and the owner must be able to tell them apart and to name either. */
function labelFor(given: string | undefined, existing: Account | undefined, accounts: readonly Account[]): string {
  if (existing && !given) return existing.label;
  const taken = new Set(accounts.filter((account) => account !== existing).map(({ label }) => label.toLowerCase()));
  for (let number = given ? 1 : accounts.length + 1; ; number++) {
    const label = !given ? `Account ${number}` : number === 1 ? given : `${given} (${number})`;
    if (!taken.has(label.toLowerCase())) return label;
  }
}
