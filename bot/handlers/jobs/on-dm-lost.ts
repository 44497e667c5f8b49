import { revokeTokensIn } from '../../../connections/sign-in/links.ts';
import type { JobOf } from '../../../core/jobs.ts';
import type { Tx } from '../../../store/store.ts';
import { abandon, rowByKey } from '../../outbox/outbox.ts';
import { changeCard, postCard, unfinishedCards } from '../../state/cards.ts';
import type { Context } from '../context.ts';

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
    if (posted?.tried_room === room) await postCard(tx, card, posted.first_key ?? posted.key);
    // Were an unconfirmed send tried again, it would be a second card in the new DM.
    if (posted?.tried_room === room && posted.done_at === null) await abandon(tx, posted);
  }
}
