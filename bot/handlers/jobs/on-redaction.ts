import { closeJournal } from '../../../connections/gate/journal.ts';
import { lockWorkspace } from '../../../connections/workspaces.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import { tell } from '../../outbox/tell.ts';
import { findEnding, listOpenDuplicates, queueOf, taskById, updateTask } from '../../state/tasks.ts';
import { openWaits } from '../../state/waits.ts';
import { withdrawApprovalsOf } from '../approvals/approval.ts';
import type { Context } from '../context.ts';
import { forgetWords } from '../upkeep/forget.ts';
import { endWaitIfEmpty } from '../waits/end-wait.ts';

const HAD_BEGUN =
  'You deleted a request after I had sent its change to the app. Deleting doesn’t undo that, so please check there.';

/** The request has its ending already. Its wait goes too if it was the only one, and a repeat of it stands on its own. */
export async function onRedaction(tx: Tx, _context: Context, job: JobOf<'redacted'>): Promise<void> {
  const task = await taskById(tx.db, job.task);
  if (!task) return;
  if (task.workspace) await lockWorkspace(tx, task.workspace);
  await forgetWords(tx, task);
  await withdrawApprovalsOf(tx, task);
  const ending = await findEnding(tx.db, task.id);
  if (ending !== 'redacted' && ending !== 'edited') return;
  const wrote = await closeJournal(tx, task.id);
  if (wrote && ending === 'redacted') await tell(tx, task.user_id, HAD_BEGUN);
  for (const duplicate of await listOpenDuplicates(tx.db, task.id)) {
    await updateTask(tx, duplicate.id, { duplicate_of: null });
    await addJob(tx, queueOf(duplicate), { kind: 'message', task: duplicate.id });
  }
  const wait = (await openWaits(tx.db, task.user_id)).find(({ tasks }) => tasks.includes(task.id));
  // After an edit the owner may be on its page, signing in to an app that the new words need too.
  if (wait) await endWaitIfEmpty(tx, wait, ending === 'edited');
}
