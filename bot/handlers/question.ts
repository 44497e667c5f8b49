import { isAwaitedCode } from '../../connections/sign-in/sessions.ts';
import type { Tx } from '../../store/store.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import { clearPrompt, type Prompt, promptFor } from '../state/prompts.ts';
import { rerunTask, type Task, taskById } from '../state/tasks.ts';
import { openApprovalCards } from './approvals/approval.ts';
import type { CommandName, Intent } from './commands/reading/intent.ts';
import { closeTask } from './reply.ts';
import { WatchedTools } from './request.ts';
import { agentTaskOf, inTurn, type Responder } from './responder.ts';
import type { Turn } from './turn.ts';

export type Asked = Prompt & { kind: 'follow_up' };

/** Sentences that begin like these are as likely a title or a comment: "Disconnect button is broken". */
const LOOSE: CommandName[] = [
  'done',
  'yes',
  'no',
  'stay',
  'back',
  'connect',
  'switch',
  'disconnect',
  'default',
  'rules',
  'snooze',
  'quiet',
];

/** The agent's question that this message may be the answer to. */
export async function questionFor(tx: Tx, task: Task, intent: Intent | undefined): Promise<Asked | undefined> {
  const prompt = await promptFor(tx, task);
  if (prompt?.kind !== 'follow_up' || task.problem) return undefined;
  const repliedTo = task.reply_to ? (await rowByEvent(tx.db, task.reply_to))?.task : undefined;
  if (prompt.task && repliedTo && repliedTo !== prompt.task) return undefined;
  return !intent || (await yields(tx, task, intent, prompt)) ? prompt : undefined;
}

/** Whether what reads like a command gives way to the question. */
async function yields(tx: Tx, task: Task, { command, args, sentence, weak }: Intent, { task: asker }: Asked): Promise<boolean> {
  const { db } = tx;
  if (command === 'pair') return !(await isAwaitedCode(tx, args));
  if ((command === 'yes' || command === 'no') && args) return false;
  if ((command === 'yes' || command === 'no') && (await openApprovalCards(db, task.user_id)).length > 0) {
    const repliedTo = task.reply_to ? (await rowByEvent(db, task.reply_to))?.task : undefined;
    return asker !== undefined && repliedTo === asker;
  }
  // Thanks answer no question of a model's, while "OK" may.
  if (command === 'small_talk') return asker !== undefined || args !== 'thanks';
  return weak === true || (asker !== undefined && sentence === true && LOOSE.includes(command));
}

/**
 * Goes on with the request that asked, under its own message and in its own room, if this message is the answer.
 * Says whether it was: a whole new request is not.
 */
export async function takeAnswer(turn: Turn, asker: string, state: unknown, responders: readonly Responder[]): Promise<boolean> {
  const { task } = turn;
  const [said, tools] = [agentTaskOf(turn, task.text), new WatchedTools(turn)];
  if ((await inTurn(responders, (responder) => responder.isAnswer?.(said, state, tools))) === false) return false;
  await turn.finish(async (tx) => {
    await clearPrompt(tx, task.user_id);
    const request = await taskById(tx.db, asker);
    if (!request?.text)
      return { reach: 'unseen', markdown: 'The request that I asked about has been deleted, so I’ve dropped it.' };
    await rerunTask(tx, request, { kind: 'agent', text: task.text, sentAt: task.sent_at, state }, task);
    await closeTask(tx, task.id, 'acknowledged');
    return undefined;
  });
  return true;
}
