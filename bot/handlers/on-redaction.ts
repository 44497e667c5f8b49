import { settleApproval } from '../../connections/gate/approvals.ts';
import { closeJournal } from '../../connections/gate/journal.ts';
import { revokeTokensIn } from '../../connections/sign-in/links.ts';
import { lockWorkspace } from '../../connections/workspaces.ts';
import type { JobOf } from '../../core/jobs.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Tx } from '../../store/store.ts';
import { abandon, rowByKey } from '../outbox/outbox.ts';
import { changeCard, postCard, unfinishedCards } from '../state/cards.ts';
import { findEnding, listOpenDuplicates, queueOf, taskById, updateTask } from '../state/tasks.ts';
import { openWaits, waitById } from '../state/waits.ts';
import { openApprovalCards, withdrawApprovalsOf } from './approvals/approval.ts';
import type { Context } from './context.ts';
import { eraseRetired } from './upkeep/erase-retired.ts';
import { forgetWords } from './upkeep/forget.ts';
import { checkContinuity, endWaitIfDue, endWaitIfEmpty } from './waits/end-wait.ts';

// What happens to waits and approvals when time runs out or the ground moves under them.

export async function onDeadline(tx: Tx, context: Context, job: JobOf<'deadline'>): Promise<void> {
  const wait = await waitById(tx.db, job.wait);
  if (wait && !wait.ended_by) await endWaitIfDue(tx, context, wait);
}

export async function onWorkspaceChanged(tx: Tx, context: Context, { owner }: JobOf<'workspace_changed'>): Promise<void> {
  for (const wait of await openWaits(tx.db, owner)) await endWaitIfDue(tx, context, wait);
  for (const { approval } of await openApprovalCards(tx.db, owner)) {
    if ((await checkContinuity(context, tx.db, owner, approval.workspace)) !== 'same')
      await settleApproval(tx, approval, 'withdrawn');
  }
  await eraseRetired(tx, owner);
}

/** The request has its ending already. Its wait goes too if it was the only one, and a repeat of it stands on its own. */
export async function onRedaction(tx: Tx, _context: Context, job: JobOf<'redacted'>): Promise<void> {
  const task = await taskById(tx.db, job.task);
  if (!task) return;
  if (task.workspace) await lockWorkspace(tx, task.workspace);
  await forgetWords(tx, task);
  await withdrawApprovalsOf(tx, task);
  const ending = await findEnding(tx.db, task.id);
  if (ending !== 'redacted' && ending !== 'edited') return;
  await closeJournal(tx, task.id);
  for (const duplicate of await listOpenDuplicates(tx.db, task.id)) {
    await updateTask(tx, duplicate.id, { duplicate_of: null });
    await addJob(tx, queueOf(duplicate), { kind: 'message', task: duplicate.id });
  }
  const wait = (await openWaits(tx.db, task.user_id)).find(({ tasks }) => tasks.includes(task.id));
  // After an edit the owner may be on its page, signing in to an app that the new words need too.
  if (wait) await endWaitIfEmpty(tx, wait, ending === 'edited');
}

/** Links and approvals that were posted in the room stop working there, and are sent again somewhere private. */
export async function onDmLost(tx: Tx, _context: Context, { room, owner }: JobOf<'dm_lost'>): Promise<void> {
  await revokeTokensIn(tx, room);
  await tx.db
    .updateTable('waits')
    .set({ private: 1 })
    .where('owner', '=', owner)
    .where('ended_at', 'is', null)
    .where('room', '=', room)
    .execute();
  for (const card of await unfinishedCards(tx.db, owner)) {
    if (card.origin?.room === room) await changeCard(tx, card.id, { room, quietly: true });
    const posted = card.message ? await rowByKey(tx.db, card.message) : undefined;
    if (posted?.tried_room === room) await postCard(tx, card, posted.key.replace(/:\d+$/, ''));
    // Were an unconfirmed send tried again, it would be a second card in the new DM.
    if (posted?.tried_room === room && posted.done_at === null) await abandon(tx, posted);
  }
}
