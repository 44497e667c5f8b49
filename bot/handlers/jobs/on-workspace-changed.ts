import { settleApproval } from '../../../connections/gate/asking/approvals.ts';
import type { JobOf } from '../../../core/jobs.ts';
import type { Tx } from '../../../store/store.ts';
import { openWaits } from '../../state/waits.ts';
import { openApprovalCards } from '../approvals/approval.ts';
import type { Context } from '../context.ts';
import { eraseRetired } from '../upkeep/erase-retired.ts';
import { checkContinuity, endWaitIfDue } from '../waits/end-wait.ts';

export async function onWorkspaceChanged(tx: Tx, context: Context, { owner }: JobOf<'workspace_changed'>): Promise<void> {
  for (const wait of await openWaits(tx.db, owner)) await endWaitIfDue(tx, context, wait);
  for (const { approval } of await openApprovalCards(tx.db, owner)) {
    if ((await checkContinuity(context, tx.db, owner, approval.workspace)) !== 'same')
      await settleApproval(tx, approval, 'withdrawn');
  }
  await eraseRetired(tx, owner);
}
