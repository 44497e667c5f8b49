import type { Operation } from '../../catalog/operation.ts';
import { Refusal } from '../../core/refusal.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Tx } from '../../store/store.ts';
import { type Account, countAsSignedIn, makeDefault, type SignedIn, saveAccount } from '../accounts/accounts.ts';
import { untestedNote } from '../accounts/refusals.ts';
import { shortScope } from '../accounts/scopes.ts';
import { recordEvent } from '../gate/events.ts';
import { applyChoice, type LevelChoice } from '../toolsets/levels.ts';
import { mintPath } from './links.ts';
import { isChange, keptAccount, storeChange } from './spec-change.ts';
import type { Step } from './visit.ts';

export interface Connected {
  kind: 'connected';
  /** The apps' labels, and the account's. */
  apps: string[];
  account: string;
  /** What the owner should know of it: a scope that they left out, or another app that it did not connect. */
  caveats: string[];
  /** The link came with a card, so the owner's chat is where things go on. */
  fromChat: boolean;
  /** The path of the page for the link's next app. */
  next?: string;
}

/** One app's part of a sign-in, once its service has accepted it. */
export interface Proven extends Pick<SignedIn, 'identity' | 'credential' | 'expiresAt' | 'scopes' | 'isUntested'> {
  label?: string;
  /** The id of the account that has the same key. */
  sameKey?: string;
  operations: readonly Operation[];
  /** Scopes that were asked for and not granted. */
  withheld?: readonly string[];
}

/**
 * Stores what is proven, moves the link on, and adds the job that resumes whatever waited for it. An app that is refused stays on
 * the link. Where all are, the refusal is returned and not thrown, so that the transaction commits.
 */
export async function storeSignIn(
  tx: Tx,
  first: Step,
  outcomes: readonly [Step, Proven | Refusal][],
  levels: LevelChoice,
): Promise<Connected | Refusal> {
  const stored: { step: Step; account: string }[] = [];
  const refusals: Refusal[] = [];
  const caveats: string[] = [];
  for (const [step, proven] of outcomes) {
    const account = proven instanceof Refusal ? proven : await storeAccount(tx, step, proven, levels);
    if (account instanceof Refusal) refusals.push(account);
    else stored.push({ step, account });
    if (typeof account === 'string' && 'isUntested' in proven && proven.isUntested) caveats.push(untestedNote(step.spec.label));
    if (typeof account === 'string' && 'withheld' in proven && proven.withheld?.length)
      caveats.push(
        `You did not grant ${proven.withheld.map(shortScope).join(', ')}, so some requests to ${step.spec.label} will ask you to sign in again.`,
      );
  }
  if (!stored[0]) return refusals[0] as Refusal;
  const next = await moveLinkOn(
    tx,
    first,
    stored.map(({ step }) => step.name),
  );
  return {
    kind: 'connected',
    apps: stored.map(({ step }) => step.app.alias ?? step.spec.label),
    account: stored[0].account,
    caveats: [...refusals.map(({ message }) => message), ...caveats],
    fromChat: first.link.wait !== null,
    next,
  };
}

/** Gives an app's new tools their levels, where that is all that its link is for. */
export async function storeLevels(tx: Tx, step: Step, levels: LevelChoice): Promise<string | undefined> {
  const account = step.accounts.find(({ id }) => id === step.app.account);
  if (!step.app.forNewTools || account?.status !== 'active')
    throw new Refusal('invalid', `${step.spec.label} needs a sign-in. Open the link from your chat again.`);
  await applyToNewTools(tx, step, levels);
  await countAsSignedIn(tx, account.id);
  return moveLinkOn(tx, step, [step.name]);
}

/** Approves a spec that needs no new sign-in. `added` are its tools that have no level. */
export async function storeApproval(
  tx: Tx,
  step: Step,
  added: readonly Operation[],
  levels: LevelChoice,
): Promise<string | undefined> {
  const account = keptAccount(step);
  if (!account) throw new Refusal('invalid', `${step.spec.label} needs a sign-in. Open the link from your chat again.`);
  await storeChange(tx, step, added, levels);
  await countAsSignedIn(tx, account.id);
  return moveLinkOn(tx, step, [step.name]);
}

async function applyToNewTools(
  tx: Tx,
  { newTools, connection, workspace, owner, name }: Step,
  levels: LevelChoice,
): Promise<void> {
  for (const { effect, operations } of newTools) {
    await applyChoice(tx, connection, operations, levels);
    const tool = `${name} (new ${effect}s: ${operations.length})`;
    await recordEvent(tx, { workspace, actor: owner, tool, decision: `set_${levels[`${effect}s`]}` });
  }
}

/** Returns the path of the page for the link's next app, if it has one. */
async function moveLinkOn(tx: Tx, { link, app, later, owner }: Step, done: readonly string[]): Promise<string | undefined> {
  const left = [app, ...later].filter(({ name }) => !done.includes(name));
  await tx.db
    .updateTable('links')
    .set({ apps: JSON.stringify(left), state: left.length > 0 ? 'open' : 'used' })
    .where('id', '=', link.id)
    .execute();
  await addJob(tx, owner, { kind: 'account_connected', owner, wait: link.wait ?? undefined });
  return left.length > 0 ? mintPath(tx, link.id) : undefined;
}

/** Returns the account's label. */
async function storeAccount(tx: Tx, step: Step, proven: Proven, levels: LevelChoice): Promise<string | Refusal> {
  const { link, app, accounts, workspace, connection, owner, spec } = step;
  const same = accounts.find(({ id, identity }) => id === proven.sameKey || (identity !== null && identity === proven.identity));
  const asked = accounts.find(({ id }) => id === app.account);
  // Under another spec, the service may know the same account by another name.
  const isComparable = asked?.identity && proven.identity && !isChange(step);
  if (asked && asked !== same && (isComparable || proven.sameKey)) {
    const other =
      proven.label === asked.label ? `another account that is called ${asked.label} too` : (proven.label ?? same?.label);
    return new Refusal(
      'rejected',
      `That is ${other ?? 'another account'}, but ${asked.label} is the one to reconnect. Sign in as before, or add this account in Settings.`,
    );
  }
  await tx.db
    .insertInto('connections')
    .values({ id: connection, workspace, name: step.name, origin: step.origin, spec: step.source, created_at: tx.now })
    .onConflict((conflict) => conflict.column('id').doNothing())
    .execute();
  if (isChange(step)) await storeChange(tx, step, proven.operations, levels);
  const existing = same ?? asked;
  const label = labelFor(proven.label, existing, accounts);
  // Typing a key again does not undo what has shown it to work.
  const isUntested = proven.isUntested && (!proven.sameKey || same?.untested === 1);
  const id = await saveAccount(tx, { ...proven, isUntested, workspace, connection, label }, existing);
  // The new credential is kept even so: some providers end the old one when they issue it.
  // A wait is ready only with a new account, while Switch in Settings takes any but the default.
  if (link.purpose === 'switch' && same?.status === 'active' && (link.wait || same.is_default)) {
    const lead = proven.sameKey ? 'That is the same key, and so the same account. ' : '';
    return new Refusal(
      'rejected',
      `${lead}${label} is connected already. To switch, sign in with another ${spec.label} account.`,
    );
  }

  const noDefault = !accounts.some(({ is_default }) => is_default);
  if (noDefault || link.purpose === 'connect' || link.purpose === 'switch') await makeDefault(tx, { id, workspace, connection });
  await (step.asksLevels ? applyChoice(tx, connection, proven.operations, levels) : applyToNewTools(tx, step, levels));
  await recordEvent(tx, { workspace, actor: owner, tool: step.name, decision: 'connected' });
  return label;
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
