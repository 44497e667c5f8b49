import { isOwner } from '../../core/people.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import { lockName } from '../../store/lock.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { enqueue } from '../outbox/outbox.ts';
import type { BotSettings } from '../settings.ts';
import type { RoomFacts } from '../transport.ts';
import { followUpgrade } from './room-upgrade.ts';

type Room = Row<'rooms'>;

const CLOSED_HISTORIES = ['joined', 'invited', 'shared'];

/** Whose DM the room is. `m.direct` proves nothing, and any doubt means shared. */
export function partnerOf(facts: RoomFacts | undefined, bot: string): string | undefined {
  if (facts?.members.length !== 2 || !facts.members.includes(bot)) return undefined;
  if (facts.unreadable || facts.replaced || facts.joinRule !== 'invite' || !CLOSED_HISTORIES.includes(facts.history))
    return undefined;
  return facts.members.find((member) => member !== bot);
}

export function roomById(db: Db, id: string): Promise<Room | undefined> {
  return db.selectFrom('rooms').selectAll().where('id', '=', id).executeTakeFirst();
}

/** The one last written in comes first. A room with a name comes last: it may be a team's, whose members are yet to be invited. */
export async function listDms(db: Db, user: string): Promise<string[]> {
  const rooms = await db
    .selectFrom('rooms')
    .select('id')
    .where('dm_of', '=', user)
    .orderBy((room) => room('name', 'is not', null))
    .orderBy('used_at', 'desc')
    .orderBy('history_handled')
    .execute();
  return rooms.map(({ id }) => id);
}

/** Records what the server says of a room, and acts on a DM that is new or is one no longer. */
export async function noteRoom(tx: Tx, settings: BotSettings, id: string, facts: RoomFacts | undefined): Promise<void> {
  await lockName(tx, `room ${id}`);
  const before = await roomById(tx.db, id);
  const partner = partnerOf(facts, settings.user);
  if (before?.dm_of && before.dm_of !== partner)
    await addJob(tx, before.dm_of, { kind: 'dm_lost', room: id, owner: before.dm_of });
  if (!facts) {
    await tx.db.deleteFrom('rooms').where('id', '=', id).execute();
    return;
  }
  const exposed =
    partner !== undefined && isOwner(partner, settings.people) && facts.history === 'shared' && !before?.history_handled;
  const now = {
    dm_of: partner ?? null,
    name: facts.name?.slice(0, 100) ?? null,
    replaced_by: facts.replaced?.room ?? null,
    member_count: facts.members.length,
    encrypted: facts.encrypted ? 1 : (before?.encrypted ?? 0),
    history_handled: exposed ? 1 : (before?.history_handled ?? 0),
  };
  await tx.db
    .insertInto('rooms')
    .values({ id, ...now, used_at: 0 })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(now))
    .execute();
  if (exposed) await narrowHistory(tx, id, partner);
  if (before && before.replaced_by !== now.replaced_by) await followUpgrade(tx, settings, before, facts);
}

function narrowHistory(tx: Tx, room: string, user: string): Promise<void> {
  const markdown =
    'Anyone who is invited to this chat later could read all of it, and I may not change that. ' +
    'In the room’s settings, let members read the history only from when they were invited.';
  return enqueue(tx, {
    key: `${room}:history`,
    room,
    user,
    urgency: 'card',
    payload: {
      kind: 'state',
      type: 'm.room.history_visibility',
      stateKey: '',
      content: { history_visibility: 'invited' },
      refused: { card: { kind: 'text', markdown }, user, tone: 'notice' },
    },
  });
}
