import type { Operation } from '../../catalog/operation.ts';
import { type Clock, SECOND } from '../../core/clock.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Credential, Exchanged } from '../../egress/protocol.ts';
import { bindingOf } from '../accounts/accounts.ts';
import { scopesGiven, shortScope } from '../accounts/scopes.ts';
import type { Parts } from '../parts.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import { scopesFor, withheldOf } from './authorization.ts';
import { identify } from './identify.ts';
import { findSameKey, tryKey } from './key-trial.ts';
import { isChange, withoutTools } from './spec-change.ts';
import type { Proven } from './store-sign-in.ts';
import type { Step } from './visit.ts';

type ProvingParts = Parts & { toolsets: Toolsets };

/** How long a page waits for a document that it can do without. */
const DOCUMENT_PATIENCE = 5 * SECOND;

/** Tries a sign-in by whatever its spec offers, and reads its tools. Throws a `Refusal` where it would be of no use. */
export async function prove(
  parts: ProvingParts,
  step: Step,
  { credential, expiresIn, scopes: named }: Exchanged,
): Promise<Proven> {
  const expiresAt = expiresIn === undefined ? null : parts.store.clock.now() + expiresIn * SECOND;
  const scopes = bindingOf(credential).oauth && scopesGiven(scopesFor(step), named);
  const withheld = scopes && withheldOf(step, scopes, parts.catalog);
  if (withheld?.all) {
    const boxes = withheld.scopes.map(shortScope).join(', ');
    throw new Refusal(
      'rejected',
      `${step.spec.label} needs ${boxes}, which you did not grant. Sign in again, and leave that ticked.`,
    );
  }
  const isUntested = !(await tryKey(parts, step, credential));
  const who = await identify(parts, step, credential);
  const sameKey = who.identity === null ? await findSameKey(parts, step, credential) : undefined;
  const operations = step.asksLevels || isChange(step) ? await operationsOf(parts, step, credential) : [];
  return { ...who, credential, expiresAt, scopes, withheld: withheld?.scopes, operations, isUntested, sameKey };
}

async function operationsOf(
  { toolsets, store }: ProvingParts,
  step: Step,
  credential: Credential,
): Promise<readonly Operation[]> {
  const bundled = toolsets.bundled(step.spec).operations;
  const whole = toolsets.whole(step.spec, credential);
  if (bundled.length > 0) return (await patiently(store.clock, whole))?.toolset.operations ?? bundled;
  const { toolset, unavailable } = await whole;
  if (unavailable) throw withoutTools(step, unavailable);
  return toolset.operations;
}

/** `undefined` if the work takes longer than an owner should wait. It goes on all the same. */
export function patiently<T>(clock: Clock, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(DOCUMENT_PATIENCE, () => resolve(undefined));
    work.then(resolve, reject).finally(cancel);
  });
}
