import type { Tx } from '../../store/store.ts';
import { changeCard } from './cards.ts';

/** For a request that is being stopped, while it still has its journal: a call that was approved and not yet sent never will be. */
export async function withdrawUnsent(tx: Tx, request: string): Promise<void> {
  const sent = tx.db.selectFrom('calls').select('step').where('request', '=', request);
  const unsent = await tx.db
    .selectFrom('approvals')
    .select(['id', 'subject'])
    .where('workspace', '=', tx.db.selectFrom('tasks').select('workspace').where('id', '=', request))
    .where('request', '=', request)
    .where('state', '=', 'approved')
    .where('step', 'not in', sent)
    .execute();
  for (const { id } of unsent.filter(({ subject }) => JSON.parse(subject).kind === 'call')) {
    await tx.db.updateTable('approvals').set({ state: 'withdrawn' }).where('id', '=', id).execute();
    await changeCard(tx, id, { status: 'withdrawn' });
  }
}
