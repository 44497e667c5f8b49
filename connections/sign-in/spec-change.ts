import type { Operation } from '../../catalog/operation.ts';
import { sharesSignIn } from '../../catalog/spec/differences.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db, Tx } from '../../store/store.ts';
import { type Account, credentialOf } from '../accounts/accounts.ts';
import { needsSignIn } from '../accounts/refusals.ts';
import { recordEvent } from '../gate/events.ts';
import { applyChoice, type LevelChoice, readExposures } from '../toolsets/levels.ts';
import type { Specs } from '../toolsets/specs.ts';
import { introspects, type Toolsets } from '../toolsets/toolsets.ts';
import { withdrawOffers } from './offers.ts';
import type { Step } from './visit.ts';

/** What a change of spec does to a connection's tools. */
export interface ToolChanges {
  /** They have no level. */
  added: Operation[];
  /** They keep their level, and do something else. */
  changed: { before?: Operation; after: Operation }[];
  removed: Operation[];
}

export function isChange({ source, stored }: Step): boolean {
  return stored !== undefined && stored.source !== source;
}

/** The account that goes on as it is, where the owner has only to approve the change. */
export function keptAccount(step: Step): Account | undefined {
  if (!isChange(step) || step.link.purpose !== 'reconnect' || !step.keepsBinding) return undefined;
  return step.accounts.find((account) => account.id === step.app.account && !needsSignIn(account));
}

/** The step with another text as its spec. */
export function withSource(specs: Specs, step: Step, source: string | undefined): Step {
  if (source === undefined || source === step.source) return step;
  const spec = specs.of({ name: step.name, spec: source });
  return { ...step, source, spec, keepsBinding: sharesSignIn(step.stored?.spec, spec) };
}

/** The step with the digest that its document has now. The page says so, and the owner decides. */
export function repinned(specs: Specs, step: Step, found: string): Step {
  const { openapi, discovery, graphql } = step.spec;
  const pinned = (openapi ?? discovery ?? graphql?.schema)?.digest;
  if (!pinned) return step;
  return { ...withSource(specs, step, withDigest(step.source ?? '', pinned, found)), digests: { pinned, found } };
}

export function withDigest(source: string, pinned: string, found: string): string {
  return source.replace(new RegExp(pinned, 'gi'), found);
}

/** Stands for what the page shows beyond the link's own spec. The page sends it back, so that the owner gets what they saw. */
export function revisionOf(step: Step): string | undefined {
  return isChange(step) || step.digests ? digest(JSON.stringify([step.stored?.source, step.source])) : undefined;
}

export function checkRevision(step: Step, seen: string | undefined): void {
  if (revisionOf(step) === (seen || undefined)) return;
  const { digests, spec } = step;
  const why = digests
    ? `The digest of ${spec.label}’s API document is ${digests.found}, and the spec pins ${digests.pinned}.`
    : `${spec.label}’s spec is not the one that this page showed.`;
  throw new Refusal('invalid', `${why} Reload the page to see what you would approve.`);
}

/** `undefined` where the service lists its tools only after the new sign-in. Throws `unavailable` if there would be none. */
export async function readToolChanges(db: Db, toolsets: Toolsets, step: Step): Promise<ToolChanges | undefined> {
  const account = keptAccount(step);
  if (!account && introspects(step.spec)) return undefined;
  const credential = account && credentialOf(account);
  const { toolset, unavailable } = await toolsets.whole(step.spec, credential);
  if (unavailable && toolset.operations.length === 0) {
    if (account) throw withoutTools(step, unavailable);
    return undefined;
  }
  const old = step.stored?.spec && (await toolsets.whole(step.stored.spec, credential)).toolset;
  const exposures = await readExposures(db, step.connection);
  const hasLevel = ({ name }: Operation): boolean => Boolean(exposures.get(name)?.level);
  const outlineOf = (each?: Operation): string => JSON.stringify([each?.method, each?.path, each?.effect, each?.inputs]);
  return {
    added: toolset.operations.filter((each) => !hasLevel(each) && !each.returnsCredentials),
    changed: toolset.operations
      .filter(hasLevel)
      .map((after) => ({ before: old?.get(after.name), after }))
      .filter(({ before, after }) => outlineOf(before) !== outlineOf(after)),
    removed: old?.operations.filter(({ name }) => !toolset.get(name)) ?? [],
  };
}

export function withoutTools({ spec }: Step, reason: string): Refusal {
  return new Refusal('unavailable', `${spec.label} would have no tools, because its API document could not be read. ${reason}`);
}

/**
 * Gives the connection its new spec, and `levels` to those of the `operations` that have none. No secret is touched: where the binding
 * would differ, every account is signed out, and stays so until its owner types its key again.
 */
export async function storeChange(tx: Tx, step: Step, operations: readonly Operation[], levels: LevelChoice): Promise<void> {
  const { workspace, connection, owner, name, source } = step;
  await tx.db.updateTable('connections').set({ spec: source }).where('id', '=', connection).execute();
  if (!step.keepsBinding) {
    await tx.db
      .updateTable('accounts')
      .set((row) => ({ status: 'signed_out', revision: row('revision', '+', 1) }))
      .where('connection', '=', connection)
      .execute();
  }
  const exposures = await readExposures(tx.db, connection);
  const added = operations.filter((operation) => !exposures.get(operation.name)?.level);
  await applyChoice(tx, connection, added, levels);
  await withdrawOffers(tx, workspace, name);
  await recordEvent(tx, { workspace, actor: owner, tool: name, decision: 'spec_changed' });
}
