import { settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { openTask, planOf, rerunTask } from '../../state/tasks.ts';
import type { Intent } from '../commands/reading/intent.ts';
import { findLastAnswer } from '../memory.ts';
import { closeTask } from '../reply.ts';
import { WatchedTools } from '../request.ts';
import { agentTaskOf, inTurn, type Responder } from '../responder.ts';
import type { Turn } from '../turn.ts';
import { cardAt, openApprovalCards } from './approval.ts';

const SEVERAL = 'That would fit more than one of the cards that are open. Please send it as a reply to the one that you mean.';
const TOO_LATE = 'That card was settled before your change reached me, so I have changed nothing.';

/**
 * "No, Friday": withdraws the card that the message corrects, and runs its request again with the change, under its own message.
 * Says whether the message was a correction.
 */
export async function takeCorrection(turn: Turn, responders: readonly Responder[], intent?: Intent): Promise<boolean> {
  const { task, context } = turn;
  const { db } = context.store;
  // "Yes, 2" picks a card where several are open. Beside the only one, it may be an hour.
  const mayBeHour = (intent?.command === 'yes' || intent?.command === 'no') && /,\s*\d\d?\W*$/.test(task.text);
  const open = task.unproven || (intent && !mayBeHour) ? [] : await openApprovalCards(db, task.user_id);
  if (open.length === 0 || (mayBeHour && open.length > 1)) return false;
  const repliedTo = task.reply_to ? await cardAt(db, task.reply_to) : undefined;
  const answeredAt = (await findLastAnswer(db, task))?.at ?? 0;
  const [said, tools] = [agentTaskOf(turn, task.text), new WatchedTools(turn)];
  const fitting = [];
  for (const { card, approval } of open) {
    const request = approval.request ? await openTask(db, approval.request) : undefined;
    // With an answer since the card, the words are about that answer.
    const isMeant = task.reply_to ? repliedTo?.id === card.id : approval.created_at >= answeredAt;
    if (!request || !isMeant || (task.channel_kind !== 'dm' && task.room !== request.room)) continue;
    const plan = planOf(request);
    const state =
      plan.kind === 'agent' && (await inTurn(responders, (responder) => responder.corrected?.(said, plan.state, tools)));
    if (state) fitting.push({ approval, request, state });
  }
  const [only, other] = fitting;
  if (!only) return false;
  await turn.finish(async (tx) => {
    if (other) return { reach: 'unseen', markdown: SEVERAL };
    if (!(await settleApproval(tx, only.approval, 'withdrawn'))) return { reach: 'unseen', markdown: TOO_LATE };
    await closeTask(tx, only.request.id, 'cancelled');
    await rerunTask(tx, only.request, { kind: 'agent', text: task.text, sentAt: task.sent_at, state: only.state }, task);
    await closeTask(tx, task.id, 'acknowledged');
    return undefined;
  });
  return true;
}
