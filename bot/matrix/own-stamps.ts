import { z } from 'zod';
import { MINUTE } from '../../core/clock.ts';
import type { Db } from '../../store/store.ts';
import { STAMP, type Stamp } from '../stamp.ts';
import { path, Refused } from './homeserver.ts';
import { load } from './saved.ts';
import type { Session } from './session.ts';
import type { SyncAnswer } from './sync-plan.ts';
import { ENCRYPTED } from './timeline.ts';
import { Turns } from './turns.ts';

type Api = Pick<Session, 'user' | 'get'>;

/** More than one, since a deleted event has lost its stamp, and a program that embeds the bot sends events that have none. */
const NEWEST = 50;
const REQUESTS_AT_ONCE = 8;
const NOTHING = { not_types: ['*'] };

const stamped = z.object({
  sender: z.string(),
  content: z.object({ [STAMP]: z.object({ generation: z.number(), time: z.number() }) }),
});

/** The stamps of the bot's newest events in each room, after the stored sync position. That position stays as it is. */
export async function stampsSinceSync(api: Api, db: Db): Promise<Stamp[]> {
  const since = (await load(db, 'sync'))?.token;
  if (!since) return [];
  const filter = JSON.stringify({
    presence: NOTHING,
    account_data: NOTHING,
    room: { ephemeral: NOTHING, account_data: NOTHING, state: NOTHING, timeline: { limit: 1 } },
  });
  // The sync only names the rooms in which anything has happened: servers give up on a filter that matches few events.
  const { join, leave } = (await api.get<SyncAnswer>('/sync', { since, filter, timeout: 0 }, 10 * MINUTE)).rooms ?? {};
  return stampsIn(api, Object.keys({ ...join, ...leave }));
}

/** The stamps of the bot's newest events in these rooms. */
export async function stampsIn(api: Api, rooms: readonly string[]): Promise<Stamp[]> {
  const filter = JSON.stringify({ senders: [api.user], types: ['m.room.message', ENCRYPTED] });
  const turns = new Turns();
  const newestIn = async (room: string): Promise<unknown[]> => {
    try {
      return (
        (await api.get<{ chunk?: unknown[] }>(path`/rooms/${room}/messages`, { dir: 'b', limit: NEWEST, filter })).chunk ?? []
      );
    } catch (error) {
      if (error instanceof Refused) return [];
      throw error;
    }
  };
  const events = await Promise.all(rooms.map((room, at) => turns.take(String(at % REQUESTS_AT_ONCE), () => newestIn(room))));
  return events.flat().flatMap((raw) => {
    const event = stamped.safeParse(raw).data;
    return event?.sender === api.user ? [event.content[STAMP]] : [];
  });
}
