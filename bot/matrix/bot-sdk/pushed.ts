import * as z from 'zod';
import type { Tx } from '../../../store/store.ts';
import type { Intake } from '../../transport.ts';
import { FACT_TYPES } from '../client/room-state.ts';
import { add, eventEntries, FRONT, type Item } from '../sync/inbox.ts';
import { isNew } from '../sync/seen.ts';
import { readBack } from '../sync/timeline.ts';

const membership = z.object({ membership: z.string() }).optional().catch(undefined);
const stateEvent = z.object({
  event_id: z.string(),
  type: z.enum(FACT_TYPES),
  sender: z.string(),
  state_key: z.string(),
  content: membership,
  unsigned: z.object({ prev_content: membership }).optional().catch(undefined),
});

interface Standpoint {
  bot: string;
  mask: Intake['mask'];
}

/** Puts a room's events, oldest first, into the inbox. An event may be given any number of times. */
export async function storeEvents(tx: Tx, room: string, events: readonly unknown[], { bot, mask }: Standpoint): Promise<void> {
  const changes = events.flatMap((event) => stateEvent.safeParse(event).data ?? []);
  const own = changes.filter(({ type, state_key }) => type === 'm.room.member' && state_key === bot);
  const spoken = events.toReversed().flatMap((event) => readBack([event], bot, mask).events);
  const front: Item[] = changes.length > 0 ? [{ kind: 'facts' }] : [];
  // What was said between the invitation and the join is pushed to nobody, so it is fetched.
  if (own.some(({ content, unsigned }) => content?.membership === 'join' && unsigned?.prev_content?.membership === 'invite')) {
    front.push({ kind: 'gap', from: undefined, to: undefined, above: -spoken.length });
  }
  const last = own.at(-1);
  if (last?.content?.membership === 'invite' && (await isNew(tx, last.event_id))) {
    front.push({ kind: 'ready', incoming: { kind: 'invite', room, sender: last.sender } });
  }
  if (front.length + spoken.length === 0) return;
  const batch = await nextBatch(tx, room);
  await add(tx.db, [
    ...front.map((item, at) => ({ room, batch, position: FRONT + at, item })),
    ...eventEntries(room, batch, 0, spoken),
  ]);
}

/** Has the room's facts fetched again, after whatever already waits there. */
export async function storeDoubt(tx: Tx, room: string): Promise<void> {
  await add(tx.db, [{ room, batch: await nextBatch(tx, room), position: FRONT, item: { kind: 'facts' } }]);
}

async function nextBatch({ db }: Tx, room: string): Promise<number> {
  const last = await db
    .selectFrom('matrix_inbox')
    .select('batch')
    .where('room', '=', room)
    .orderBy('batch', 'desc')
    .limit(1)
    .executeTakeFirst();
  return (last?.batch ?? 0) + 1;
}
