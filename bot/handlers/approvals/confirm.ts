import { detailsOf } from '../../../connections/gate/asking/approval-details.ts';
import { approvalById, askApproval } from '../../../connections/gate/asking/approvals.ts';
import type { Tx } from '../../../store/store.ts';
import { DOUBTS } from '../../trust/proof.ts';
import { fileLabelsOf } from '../chat.ts';
import { type AgentTools, agentTaskOf, type Responder } from '../responder.ts';
import { callerAt, type Turn } from '../turn.ts';
import { showApproval } from './approval.ts';

/** Apart from the steps of any call. */
const STEP = -1;

/**
 * Whether an unproven request must be confirmed before an agent gets it. One that recipes are sure of need not: the gate lets
 * its unmetered reads through, and asks about every other call.
 */
export async function needsConfirming(
  turn: Turn,
  [first]: readonly Responder[],
  tools: AgentTools,
  state: unknown,
): Promise<boolean> {
  return ((await first?.certaintyOf?.(agentTaskOf(turn, turn.task.text), tools, state)) ?? 'unsure') === 'unsure';
}

/** Asks the owner, in their encrypted DM, whether the message is theirs. After a proven yes it runs as if it had been proven. */
export async function askToConfirm(tx: Tx, turn: Turn, doubt: string, more: object = {}): Promise<undefined> {
  const { task } = turn;
  const caller = callerAt(turn, STEP);
  const file = (await fileLabelsOf(tx.db, task)).join(', ') || undefined;
  const id = await askApproval(tx, caller, {
    fingerprint: task.id,
    subject: { kind: 'message', actor: caller.actor, conversation: caller.conversation },
    question: {
      app: 'Matrix',
      tool: '',
      summary: 'A message in your name',
      details: detailsOf({ message: task.text, file, ...more }),
      opening: `${doubt} Shall I act on it?`,
    },
  });
  const approval = await approvalById(tx.db, id);
  if (approval) await showApproval(tx, approval, task.user_id, task);
  return undefined;
}

export function confirmFirst(turn: Turn): Promise<void> {
  return turn.finish((tx) => askToConfirm(tx, turn, DOUBTS[turn.task.unproven ?? 'unsigned']));
}
