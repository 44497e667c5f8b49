import { lockOwner, lockWorkspace, openWorkspace, type Workspace } from '../../../connections/workspaces.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { isOwner } from '../../../core/people.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Lease } from '../../../store/jobs/worker.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { isSendingInto, rowByEvent, rowByKey } from '../../outbox/outbox.ts';
import { cardById } from '../../state/cards.ts';
import { clearPrompt, promptFor } from '../../state/prompts.ts';
import {
  earlierTasks,
  findEnding,
  findWaitingDuplicate,
  isOwners,
  openTask,
  type Plan,
  planOf,
  queueOf,
  queueUrgently,
  type Task,
  taskById,
  updateTask,
} from '../../state/tasks.ts';
import { openWaits, waitById } from '../../state/waits.ts';
import { openApprovalCards } from '../approvals/approval.ts';
import { confirmFirst } from '../approvals/confirm.ts';
import { takeCorrection } from '../approvals/correction.ts';
import { askAboutFiles } from '../chat.ts';
import { NOT_A_COMMAND } from '../commands/command.ts';
import { COMMANDS } from '../commands/index.ts';
import { type Intent, intentOf } from '../commands/reading/intent.ts';
import { ruleIntentOf } from '../commands/rules.ts';
import type { Context } from '../context.ts';
import { problemReply } from '../problems.ts';
import { type Asked, questionFor, takeAnswer } from '../question.ts';
import { refusing } from '../refusing.ts';
import { closeTask, reply } from '../reply.ts';
import { runRequest, WatchedTools } from '../request.ts';
import { agentTaskOf, inTurn, type Responder } from '../responder.ts';
import { type Turn, turnOf } from '../turn.ts';
import { endWaitIfDue } from '../waits/end-wait.ts';
import { wait } from '../waits/start-wait.ts';

/** The same whatever was asked and whatever is connected, so that it tells nothing. */
const NOT_FOR_YOU = 'Sorry, I only take requests from my owners.';

/** How soon an answer looks again for a card that is still on its way. */
const CARD_DELAY = 250;

type MessageJob = JobOf<'message' | 'urgent'>;

/** A new task: finds out what it is, and does it. */
export async function onMessage(
  context: Context,
  job: MessageJob,
  lease: Lease,
  responders: readonly Responder[],
): Promise<void> {
  const task = await openTask(context.store.db, job.task);
  if (!task) return;
  if (!isOwners(task) || !isOwner(task.user_id, context.settings.people)) {
    const talk = await inTurn(responders, (responder) => responder.talk?.(context, task));
    const markdown = talk ?? (task.problem === 'too_many' ? problemReply(context, task.problem).markdown : NOT_FOR_YOU);
    return lease.finish((tx) => reply(tx, { ...task, access_tier: 'guest' }, { reach: 'public', markdown }));
  }
  const said = intentOf(task.text);
  const begun = await lease.write((tx) => begin(tx, context, job, task, said));
  if (!begun) return;
  const turn = turnOf(context, begun.task, begun.workspace, lease);
  const run = (plan: Plan & { kind: 'agent' }): Promise<void> =>
    refusing(turn, 'unseen', () => runRequest(turn, plan, responders));
  const { problem } = task;
  if (problem === 'file_alone') return turn.finish((tx) => askAboutFiles(tx.db, task));
  if (problem) return turn.finish(async () => problemReply(context, problem));
  if (begun.plan.kind === 'agent' && begun.plan.state !== undefined) return run(begun.plan);
  const { asked } = begun;
  const intent = await unlessRecipe(turn, said ?? (asked && !asked.task ? undefined : await ruleIntentOf(turn)), responders);
  const command = intent && COMMANDS[intent.command];
  if (turn.task.unproven && (asked || (intent && command?.widens?.(intent))))
    return refusing(turn, 'unseen', () => confirmFirst(turn));
  if (asked?.task && (await takeAnswer(turn, asked.task, asked.state, responders))) return;
  if (await takeCorrection(turn, responders, intent)) return;
  const isAside = asked?.task && ['small_talk', 'stay', 'back'].includes(intent?.command ?? '');
  // A command that did not answer the question is a command after all. A "yes" was meant for the question, and for no card.
  const movesOn = asked?.task && !isAside && !['yes', 'no', 'pair'].includes(intent?.command ?? '');
  if ((asked && !isAside && !movesOn) || !command) return run({ kind: 'agent', text: task.text });
  if (movesOn) await lease.write((tx) => clearPrompt(tx, task.user_id));
  await refusing(turn, command.reach, async () => {
    const outcome = await command.run(turn, intent);
    if (outcome === NOT_A_COMMAND && job.kind === 'message')
      await runRequest(turn, { kind: 'agent', text: task.text }, responders);
  });
}

/** An app's own "list my reminders" goes before ours. */
async function unlessRecipe(
  turn: Turn,
  intent: Intent | undefined,
  responders: readonly Responder[],
): Promise<Intent | undefined> {
  if (!intent?.sentence || !['rules', 'snooze', 'quiet'].includes(intent.command)) return intent;
  const [task, tools] = [agentTaskOf(turn, turn.task.text), new WatchedTools(turn)];
  return (await inTurn(responders, (responder) => responder.hasRecipeFor?.(task, tools))) ? undefined : intent;
}

/** What comes before any reply to an owner. Returns nothing if the task needs no more of this job. */
async function begin(
  tx: Tx,
  context: Context,
  job: MessageJob,
  seen: Task,
  intent: Intent | undefined,
): Promise<{ task: Task; workspace: Workspace; plan: Plan; asked?: Asked } | undefined> {
  await lockOwner(tx, seen.user_id);
  const workspace = await openWorkspace(tx, seen.user_id);
  await lockWorkspace(tx, workspace.id);
  const found = await openTask(tx.db, seen.id);
  const urgent = job.kind === 'urgent';
  // With a plan, the job in its queue has found it to be a request.
  if (!found || found.wait || (urgent && found.plan)) return undefined;
  const task = { ...found, workspace: workspace.id };
  if ((intent?.command === 'yes' || intent?.command === 'no') && (await mayAnswerUnconfirmedSend(tx.db, task))) {
    await (urgent ? queueUrgently(tx, task, job.lane, tx.now + CARD_DELAY) : addJob(tx, queueOf(task), job, tx.now + CARD_DELAY));
    return undefined;
  }
  const duplicate = task.duplicate_of ? await taskById(tx.db, task.duplicate_of) : await findWaitingDuplicate(tx.db, task);
  await updateTask(tx, task.id, { workspace: workspace.id, duplicate_of: duplicate?.id ?? null });

  // An owner who says to stop wants the request stopped, even if it could run by now.
  if (!urgent && intent?.command !== 'cancel' && (await claim(tx, context, task))) {
    // The claimed requests are answered first, so this task goes to the back of its queue.
    await addJob(tx, queueOf(task), { kind: 'message', task: task.id });
    return undefined;
  }
  if (duplicate && (await joinDuplicate(tx, context, task, duplicate, workspace))) return undefined;

  const plan = planOf(task);
  const asked = task.plan ? undefined : await questionFor(tx, task, intent);
  if (asked) return urgent ? undefined : { task, workspace, plan, asked };
  // The owner has moved on, unless they are just answering something else or making an attempt that cannot be read.
  const aside =
    task.plan ||
    (task.problem && task.problem !== 'pasted_key') ||
    task.unproven ||
    ['cancel', 'pair', 'yes', 'no', 'small_talk'].includes(intent?.command ?? '');
  if (aside || (await promptFor(tx, task))?.kind !== 'follow_up') return { task, workspace, plan };
  // A message that this one has passed may be the answer.
  const passed = urgent && (await earlierTasks(tx.db, task)).some(({ room, pauses }) => room === task.room && pauses === 0);
  if (!passed) await clearPrompt(tx, task.user_id);
  return { task, workspace, plan };
}

/** The owner can see a message before the bot has learnt its event's id and time, as after a crash. */
async function mayAnswerUnconfirmedSend(db: Db, { room, user_id, reply_to }: Task): Promise<boolean> {
  if (!(await isSendingInto(db, room))) return false;
  if (reply_to && !(await rowByEvent(db, reply_to))) return true;
  for (const { card } of await openApprovalCards(db, user_id)) {
    const row = card.message ? await rowByKey(db, card.message) : undefined;
    if (row?.tried_room === room && row.done_at === null) return true;
  }
  return false;
}

/** Ends the room's waits that are due to end. Says whether one of them was ready. */
async function claim(tx: Tx, context: Context, { user_id, room }: Task): Promise<boolean> {
  let claimed = false;
  for (const each of await openWaits(tx.db, user_id)) {
    if (each.room === room && (await endWaitIfDue(tx, context, each, 'claim')) === 'claim') claimed = true;
  }
  return claimed;
}

/** Lets a repeat be answered under the request that it repeats. Says whether it will be. */
async function joinDuplicate(tx: Tx, context: Context, task: Task, duplicate: Task, workspace: Workspace): Promise<boolean> {
  const ending = await findEnding(tx.db, duplicate.id);
  const theirs = duplicate.wait ? await waitById(tx.db, duplicate.wait) : undefined;
  const ran = ending === 'answer' || (ending === 'note' && (theirs?.ended_by === 'connected' || theirs?.ended_by === 'claim'));
  if (ran) return closeTask(tx, task.id, 'duplicate');
  if (ending) {
    await updateTask(tx, task.id, { duplicate_of: null });
    return false;
  }
  const card = theirs && !theirs.ended_by ? (await cardById(tx.db, theirs.id))?.card : undefined;
  // Its duplicate is still waiting, so the owner gets a card again, with a fresh link. The agent is not asked: it might find the app connected.
  if (theirs && card?.kind === 'connect') await wait(tx, { context, task, workspace }, theirs.needs, card);
  return true;
}
