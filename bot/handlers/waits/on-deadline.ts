import type { JobOf } from '../../../core/jobs.ts';
import type { Tx } from '../../../store/store.ts';
import { waitById } from '../../state/waits.ts';
import type { Context } from '../context.ts';
import { endWaitIfDue } from './end-wait.ts';

export async function onDeadline(tx: Tx, context: Context, job: JobOf<'deadline'>): Promise<void> {
  const wait = await waitById(tx.db, job.wait);
  if (wait && !wait.ended_by) await endWaitIfDue(tx, context, wait);
}
