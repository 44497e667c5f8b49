import { approvalById, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { closeJournal } from '../../../connections/gate/journal.ts';
import { lookAtRules } from '../../../connections/rules/rule.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { Job, JobOf } from '../../../core/jobs.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import { changeCard, unfinishedCards } from '../../state/cards.ts';
import { handoffById } from '../../state/handoffs.ts';
import { openTask } from '../../state/tasks.ts';
import { closeWait, waitById } from '../../state/waits.ts';
import type { Context } from '../context.ts';
import { ownerOfJob } from '../jobs/job-owner.ts';
import { reply } from '../reply.ts';
import { giveUpRule } from '../rules/on-rule.ts';
import { endWaitIfEmpty } from '../waits/end-wait.ts';
import { planSweeps } from './on-sweep.ts';

const UNFINISHED = 'Something went wrong on my side, so please check whether it was done.';

/** For a job that keeps failing: even a fault of ours ends a request with a word. It does as little as it can, since it must not fail too. */
export async function giveUp(tx: Tx, job: Job): Promise<void> {
  if (job.kind === 'sweep') await planSweeps(tx);
  if (job.kind === 'rules_due') await lookAtRules(tx, tx.now + MINUTE);
  if (job.kind === 'rule') await giveUpRule(tx, job);
  const owner = job.kind === 'given_up' ? undefined : await ownerOfJob(tx.db, job);
  if (owner) await addJob(tx, owner, { kind: 'given_up', owner });
  for (const id of await strandedBy(tx, job)) {
    const task = await openTask(tx.db, id);
    if (!task) continue;
    const advice = (await closeJournal(tx, id))
      ? 'Part of it may have been done, so please check before you ask again.'
      : 'Please try again later.';
    const markdown = `Something went wrong on my side, and I couldn’t finish that. ${advice}`;
    await reply(tx, task, { reach: 'private', alert: true, markdown });
  }
}

/** Ends each card whose wait or approval is over, or has no request left. It is a job of its own, in case cards are what fails. */
export async function onGivenUp(tx: Tx, _context: Context, { owner }: JobOf<'given_up'>): Promise<void> {
  for (const { id } of await unfinishedCards(tx.db, owner)) {
    const [wait, approval] = [await waitById(tx.db, id), await approvalById(tx.db, id)];
    if (wait?.ended_by) await changeCard(tx, id, { status: wait.ended_by });
    else if (wait) await endWaitIfEmpty(tx, wait);
    else if (approval && approval.state !== 'open') {
      await changeCard(tx, id, { status: approval.state, line: approval.state === 'approved' ? UNFINISHED : undefined });
    } else if (approval?.request && !(await openTask(tx.db, approval.request))) await settleApproval(tx, approval, 'withdrawn');
  }
}

/** The requests that no other job would end, with whatever they wait for closed. */
async function strandedBy(tx: Tx, job: Job): Promise<string[]> {
  switch (job.kind) {
    case 'message':
    case 'urgent':
    case 'resume':
      return [job.task];
    case 'deadline': {
      const wait = await waitById(tx.db, job.wait);
      return wait && (await closeWait(tx, wait.id, 'timeout')) ? wait.tasks : [];
    }
    case 'approval_deadline':
    case 'approval_settled': {
      const approval = await approvalById(tx.db, job.approval);
      const isLast = approval && (job.kind === 'approval_settled' || (await settleApproval(tx, approval, 'lapsed')));
      return isLast && approval.request ? [approval.request] : [];
    }
    case 'handoff_deadline': {
      const handoff = await handoffById(tx.db, job.handoff);
      return handoff?.state === 'open' ? [handoff.task] : [];
    }
    default:
      return [];
  }
}
