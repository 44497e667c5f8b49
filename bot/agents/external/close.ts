import type { NeedsApp } from '../../../connections/gate/call.ts';
import { lockOwner, lockWorkspace } from '../../../connections/workspaces.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { ifRefused, Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import type { Context } from '../../handlers/context.ts';
import { closeTask, reply } from '../../handlers/reply.ts';
import { checkContinuity } from '../../handlers/waits/end-wait.ts';
import { type Demand, startWait } from '../../handlers/waits/start-wait.ts';
import {
  changeHandoff,
  type Handoff,
  handoffById,
  handoffNamed,
  listHandoffs,
  liveHandoffs,
  placedHandoffs,
} from '../../state/handoffs.ts';
import { openTask, type Task, taskById, updateTask } from '../../state/tasks.ts';
import { claimsOn, deliver } from './answer.ts';
import { takeFiles, type Words } from './attachments.ts';
import type { AgentFolder } from './folder.ts';
import { withoutMarkers } from './markers.ts';
import { parseResult } from './task-file.ts';

// How a handoff ends: by its result file, or by its deadline. Either way its request has an answer, a note or a wait afterwards.

type Result = { kind: 'no_send' } | (Words & ({ kind: 'answer' } | { kind: 'deduped'; into: string }));

const CHECK = 'It may have done part of it, so please check before you ask again.';

/** Acts on a result file, once. Says whether it is done with: a `[deduped: …]` waits for the task that it names. */
export async function takeResult(tx: Tx, context: Context, id: number, result: Result | Refusal): Promise<boolean> {
  const handoff = await locked(tx, id);
  if (!handoff || handoff.state === 'closed') return true;
  const task = handoff.state === 'open' ? await openTask(tx.db, handoff.task) : undefined;
  if (result instanceof Refusal) {
    if (task) await note(tx, task, `I can’t read my agent’s answer to this: ${result.message}. ${CHECK}`);
  } else if (result.kind === 'answer') {
    await deliver(tx, context, handoff, result);
  } else if (task && handoff.kind === 'claim') {
    await resumeClaim(tx, context, handoff);
    return true;
  } else if (task) {
    const holder = result.kind === 'deduped' ? await holderOf(tx, task, result.into) : 'none';
    if (holder === 'open') return false;
    if (holder === 'delivered') await closeTask(tx, task.id, 'duplicate');
    else if (result.kind === 'deduped' && (result.markdown || result.files.length > 0))
      await deliver(tx, context, handoff, result);
    else await leftUnanswered(tx, context, handoff, task);
  }
  await closeHandoff(tx, context, handoff);
  return true;
}

/** Reads a result's markers, and stores the files that they name. */
export async function resultIn(context: Context, folder: AgentFolder, handoff: Handoff, source: string): Promise<Result> {
  const marked = withoutMarkers(source);
  const result = parseResult(marked.markdown);
  return result.kind === 'no_send' ? result : { ...(await takeFiles(context, folder, handoff, marked)), ...result };
}

/** Whether the task that a result names has put an answer where this one's would go. */
async function holderOf(tx: Tx, task: Task, name: string): Promise<'delivered' | 'open' | 'none'> {
  const named = await handoffNamed(tx.db, task.user_id, name);
  const other = named && named.task !== task.id ? await taskById(tx.db, named.task) : undefined;
  const handoffs = other ? await listHandoffs(tx.db, other.id) : [];
  const here = ({ delivered }: Handoff): boolean =>
    delivered !== null && (other?.room === task.room || (delivered === 'private' && task.channel_kind === 'dm'));
  return handoffs.some(here) ? 'delivered' : handoffs.some(({ state }) => state === 'open') ? 'open' : 'none';
}

async function leftUnanswered(tx: Tx, context: Context, handoff: Handoff, task: Task): Promise<void> {
  if (handoff.kind === 'dropped' || (handoff.kind === 'request' && (await metAResume(tx, handoff, task)))) {
    await closeTask(tx, task.id, 'acknowledged');
  } else if (!(handoff.kind === 'resume' && (await offerCard(tx, context, handoff, task)))) {
    await note(tx, task, `My agent closed this request without an answer. ${CHECK}`);
  }
}

/** A message that comes while a resume is under way in its room is a "done" in other words, and the resumed answer is its answer. */
async function metAResume(tx: Tx, handoff: Handoff, task: Task): Promise<boolean> {
  const resume = await placedHandoffs(tx.db)
    .where('handoffs.wait', 'is not', null)
    .where('owner', '=', handoff.owner)
    .where('room', '=', task.room)
    .where((row) => row.or([row('closed_at', 'is', null), row('closed_at', '>', handoff.created_at)]))
    .executeTakeFirst();
  return resume !== undefined;
}

/** A resume task cannot ask for a card, so where the gate found an app missing the bot does. Says whether it has. */
async function offerCard(tx: Tx, context: Context, handoff: Handoff, task: Task): Promise<boolean> {
  const workspace = await lockWorkspace(tx, handoff.workspace);
  if (!handoff.needs || !workspace || (await checkContinuity(context, tx.db, handoff.owner, workspace.id)) !== 'same')
    return false;
  const { app, reconnect } = JSON.parse(handoff.needs) as NeedsApp;
  await updateTask(tx, task.id, { tainted: Number(handoff.saw === 'private') });
  const demand = { mode: reconnect ? 'reconnect' : 'connect', apps: [app], reconnect } satisfies Demand;
  const waiting = startWait(tx, { context, task, workspace }, demand).then((instead) => !instead);
  return (await waiting.catch(ifRefused())) ?? false;
}

export async function onHandoffDeadline(tx: Tx, context: Context, job: JobOf<'handoff_deadline'>): Promise<void> {
  const handoff = await locked(tx, job.handoff);
  if (!handoff || handoff.state === 'closed') return;
  if (handoff.kind === 'claim' && handoff.deadline_at <= tx.now) await resumeClaim(tx, context, handoff);
  const { deadline_at } = (await handoffById(tx.db, handoff.id)) ?? handoff;
  if (deadline_at > tx.now) return addJob(tx, `handoff ${handoff.id}`, job, deadline_at);
  const task = handoff.state === 'open' ? await openTask(tx.db, handoff.task) : undefined;
  const minutes = context.settings.agentTimeout / MINUTE;
  const waited = minutes === 1 ? 'a minute' : `${minutes} minutes`;
  if (task && handoff.kind === 'dropped') await closeTask(tx, task.id, 'expired');
  else if (task) await note(tx, task, `My agent hasn’t answered this in ${waited}, so I’ve stopped waiting. ${CHECK}`);
  await closeHandoff(tx, context, handoff);
}

/** Closes the handoffs of requests that have ended some other way, as by a redaction, so that their task files go. */
export async function withdrawEnded(tx: Tx, context: Context, owner: string): Promise<void> {
  await lockOwner(tx, owner);
  for (const handoff of await liveHandoffs(tx.db, owner)) {
    if (handoff.state !== 'answered' && !(await openTask(tx.db, handoff.task))) await closeHandoff(tx, context, handoff);
  }
}

async function closeHandoff(tx: Tx, context: Context, handoff: Handoff): Promise<void> {
  await changeHandoff(tx, handoff.id, { state: 'closed' });
  for (const claim of await claimsOn(tx, handoff)) await resumeClaim(tx, context, claim);
}

/** A claim that has delivered nothing becomes the resume task that it stood in for. */
function resumeClaim(tx: Tx, { settings }: Context, { id }: Handoff): Promise<void> {
  return changeHandoff(tx, id, { kind: 'resume', carrier: null, file: 'due', deadline_at: tx.now + settings.agentTimeout });
}

async function locked(tx: Tx, id: number): Promise<Handoff | undefined> {
  const seen = await handoffById(tx.db, id);
  if (seen) await lockWorkspace(tx, seen.workspace);
  return seen && handoffById(tx.db, id);
}

function note(tx: Tx, task: Task, text: string): Promise<void> {
  return reply(tx, task, { reach: 'unseen', alert: true, markdown: md`${text}` });
}
