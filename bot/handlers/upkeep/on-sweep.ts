import { type RawBuilder, sql } from 'kysely';
import { CONSENT_LIFE } from '../../../connections/gate/consents.ts';
import { MISS_WINDOW } from '../../../connections/sign-in/sessions.ts';
import { DAY, MINUTE } from '../../../core/clock.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import { hideCards } from '../../state/cards.ts';
import type { Context } from '../context.ts';

const SWEEP_KEY = 'sweep';
const SWEEP_EVERY = 10 * MINUTE;
const CARDS_SHOWN = DAY;

/** Each sweep plans the next, so this starts the chain only if there is none. */
export async function planSweeps(tx: Tx): Promise<void> {
  const planned = await tx.db.selectFrom('jobs').select('id').where('key', '=', SWEEP_KEY).executeTakeFirst();
  if (!planned) await addJob(tx, SWEEP_KEY, { kind: 'sweep' }, tx.now + SWEEP_EVERY);
}

/** For `not in`, PostgreSQL would read the whole table, and once it is large, again for each row. */
function isInNo(table: string, column: string, value: string): RawBuilder<boolean> {
  return sql`not exists (select 1 from ${sql.table(table)} where ${sql.id(table, column)} = ${sql.ref(value)})`;
}

export async function onSweep(tx: Tx, { settings: { retention } }: Context): Promise<void> {
  const { db, now } = tx;
  const old = now - retention.conversation_days * DAY;
  const oldInRooms = now - retention.room_days * DAY;
  await hideCards(tx, now - CARDS_SHOWN);
  const deletions = [
    db.deleteFrom('tasks').where('id', 'in', db.selectFrom('endings').select('id').where('at', '<', old)),
    db.deleteFrom('waits').where('ended_at', '<', old),
    db
      .deleteFrom('cards')
      .where('finished_at', '<', old)
      .where((card) => card.or([card('room', 'is', null), card('hidden', '=', 1)])),
    db.deleteFrom('approvals').where('state', '!=', 'open').where('deadline_at', '<', old),
    db
      .deleteFrom('calls')
      .where('at', '<', old)
      .where(isInNo('tasks', 'id', 'calls.request'))
      .where(isInNo('approvals', 'id', 'calls.request')),
    db
      .deleteFrom('links')
      .where('created_at', '<', old)
      .where(isInNo('waits', 'link', 'links.id')),
    db.deleteFrom('outbox').where('done_at', '<', old).where('room', 'is', null),
    db.deleteFrom('outbox').where('done_at', '<', oldInRooms),
    db.deleteFrom('posts').where('at', '<', oldInRooms),
    db.deleteFrom('events').where('at', '<', now - retention.event_days * DAY),
    db.deleteFrom('prompts').where('expires_at', '<', now),
    db.deleteFrom('sessions').where('expires_at', '<', now),
    db.deleteFrom('oauth_states').where('expires_at', '<', now),
    db.deleteFrom('pairing_misses').where('at', '<', now - MISS_WINDOW),
    db.deleteFrom('metered_consents').where('at', '<', now - CONSENT_LIFE),
  ];
  for (const deletion of deletions) await deletion.execute();
  await planSweeps(tx);
}
