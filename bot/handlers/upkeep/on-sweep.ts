import { DAY, MINUTE } from '../../../core/clock.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import { hideCards } from '../../state/cards.ts';
import type { Context } from '../context.ts';
import { expireRows } from './lifecycle.ts';

const SWEEP_KEY = 'sweep';
const SWEEP_EVERY = 10 * MINUTE;
const CARDS_SHOWN = DAY;

/** Each sweep plans the next, so this starts the chain only if there is none. */
export async function planSweeps(tx: Tx): Promise<void> {
  const planned = await tx.db.selectFrom('jobs').select('id').where('key', '=', SWEEP_KEY).executeTakeFirst();
  if (!planned) await addJob(tx, SWEEP_KEY, { kind: 'sweep' }, tx.now + SWEEP_EVERY);
}

export async function onSweep(tx: Tx, { settings: { retention } }: Context): Promise<void> {
  await hideCards(tx, tx.now - CARDS_SHOWN);
  await expireRows(tx, retention);
  await planSweeps(tx);
}
