import { approvalById } from '../../../connections/gate/asking/approvals.ts';
import { workspaceById } from '../../../connections/workspaces.ts';
import type { Job } from '../../../core/jobs.ts';
import type { Db } from '../../../store/store.ts';
import { taskById } from '../../state/tasks.ts';
import { waitById } from '../../state/waits.ts';

/** Whose tasks, waits, approvals and cards the job may change. */
export async function ownerOfJob(db: Db, job: Job): Promise<string | undefined> {
  if ('owner' in job) return job.owner;
  if ('sender' in job) return job.sender;
  if ('task' in job) return (await taskById(db, job.task))?.user_id;
  if ('wait' in job) return (await waitById(db, job.wait))?.owner;
  const approval = 'approval' in job ? await approvalById(db, job.approval) : undefined;
  return approval && (await workspaceById(db, approval.workspace))?.owner;
}
