import { MINUTE } from '../../core/clock.ts';
import { isOwner } from '../../core/people.ts';
import { lockName } from '../../store/lock.ts';
import type { Tx } from '../../store/store.ts';
import type { BotSettings } from '../settings.ts';
import type { NewTask } from '../state/tasks.ts';

/** Somebody who is no owner is answered slowly, so with this many answers outstanding they are over their limit. */
const MOST_OUTSTANDING = 5;

/** A sender who is over the limit is told once a minute. */
export type Pace = 'within' | 'over' | 'told';

/**
 * A backlog is judged by when it was sent, not by when it arrives. Unproven messages are counted apart, so that a stolen password
 * cannot use up its owner's limit. What is `urgent` has no limit, unless it is unproven.
 */
export async function measurePace(
  tx: Tx,
  { people, limits }: BotSettings,
  task: Omit<NewTask, 'text'>,
  urgent = false,
): Promise<Pace> {
  if (urgent && !task.unproven) return 'within';
  const { db, now } = tx;
  // Rooms are taken in side by side, and a sender's limit is over all of them.
  await lockName(tx, `pace ${task.user_id}`);
  const lately = await db
    .selectFrom('tasks')
    .leftJoin('endings', 'endings.id', 'tasks.id')
    .select(['problem', 'sent_at', 'endings.kind as ending'])
    .where('user_id', '=', task.user_id)
    .where('created_at', '>', now - MINUTE)
    .where('unproven', task.unproven ? 'is not' : 'is', null)
    .execute();
  let over =
    lately.filter(({ sent_at }) => sent_at > task.sent_at - MINUTE).length >= limits.requests_per_minute * (urgent ? 2 : 1);
  if (!over && !isOwner(task.user_id, people)) {
    const unsent = await db
      .selectFrom('outbox')
      .select('id')
      .where('done_at', 'is', null)
      .where('user_id', '=', task.user_id)
      .execute();
    over = unsent.length + lately.filter(({ ending }) => !ending).length >= MOST_OUTSTANDING;
  }
  if (!over) return 'within';
  return lately.some(({ problem }) => problem === 'too_many') ? 'told' : 'over';
}
