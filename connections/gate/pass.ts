import { Refusal } from '../../core/refusal.ts';
import type { Store, Tx, Write } from '../../store/store.ts';
import { type Approval, approvalFor, askApproval, expireOutcome, outcomeOf, type Subject } from './asking/approvals.ts';
import type { Caller, CallResult, Finished } from './call.ts';
import { callEvent, recordEvent } from './events.ts';
import { entryAt, replayOf } from './journal.ts';

// The steps that every call passes, whether its tool is a service's or a built-in one.

/** What differs between the two kinds of tool. */
interface GatedCall {
  fingerprint: string;
  /** Makes the call for the first time, or asks the owner. */
  begin(): Promise<CallResult>;
  /** Runs what the owner approved, if that is a call of this kind. */
  resume(subject: Subject, fingerprint: string): Promise<CallResult> | undefined;
  /** Whether the same call is by now a new one, and no fetch of this approval's outcome. */
  isSpent(approval: Approval): Promise<boolean>;
}

/** A call that has been made before gets what the journal or its approval holds. Only a new one begins. */
export async function pass(store: Store, caller: Caller, call: GatedCall): Promise<CallResult> {
  const replay = caller.request && (await replayOf(await entryAt(store.db, caller.request), call.fingerprint));
  if (replay) return replay;
  const approval = await approvalFor(store.db, caller, call.fingerprint, store.clock.now());
  if (!approval) return call.begin();
  const resumed = approval.state === 'approved' && caller.request && call.resume(approval.subject, approval.fingerprint);
  if (resumed) return resumed;
  const write = writeOf(store, caller);
  if (!(await call.isSpent(approval))) return write((tx) => outcomeOf(tx, approval));
  await write((tx) => expireOutcome(tx, approval.id));
  return call.begin();
}

export async function askOwner(
  tx: Tx,
  caller: Caller,
  { fingerprint, subject, question }: Pick<Approval, 'fingerprint' | 'subject' | 'question'>,
): Promise<CallResult> {
  const { action } = caller;
  // An action's request is its earlier approval, whose place the new one takes.
  if (action && caller.request) await expireOutcome(tx, caller.request.id);
  const request = action ? undefined : caller.request;
  const ask = {
    fingerprint: action?.fingerprint ?? fingerprint,
    subject,
    question: { ...question, asker: request ? undefined : caller.actor },
  };
  const approval = await askApproval(tx, { ...caller, request }, ask);
  await recordEvent(tx, { ...callEvent(caller, question.tool, 'asked'), account: question.account });
  return { kind: 'needs_approval', approval };
}

/** Turns a refusal into an event and a `failed` result. */
export async function refusing<T>(store: Store, caller: Caller, tool: string, work: () => Promise<T>): Promise<T | Finished> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await store.write((tx) => recordEvent(tx, callEvent(caller, tool, error.code)));
    return { kind: 'failed', code: error.code, message: error.message };
  }
}

export function writeOf(store: Store, { request }: Caller): Write {
  return request?.write ?? store.write;
}
