import * as z from 'zod';
import { MINUTE } from '../../../core/clock.ts';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import type { Db } from '../../../store/store.ts';
import { STAMP, type Stamp } from '../../outbox/stamp.ts';
import { MatrixFailure } from '../../transport.ts';
import { path, Refused } from '../client/homeserver.ts';
import { load } from '../client/saved.ts';
import type { Session } from '../client/session.ts';
import type { SyncAnswer } from './sync-plan.ts';
import { ENCRYPTED } from './timeline.ts';

type Api = Pick<Session, 'user' | 'get'>;

/** More than one, since a deleted event has lost its stamp, and a program that embeds the bot sends events that have none. */
const NEWEST = 50;
const ATTEMPTS = 3;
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
  // With no filter on senders: servers give up on one that matches few events, and leave the room out.
  const filter = JSON.stringify({
    presence: NOTHING,
    account_data: NOTHING,
    room: { ephemeral: NOTHING, account_data: NOTHING, state: NOTHING, timeline: { limit: NEWEST } },
  });
  const { join, leave } = (await api.get<SyncAnswer>('/sync', { since, filter, timeout: 0 }, 10 * MINUTE)).rooms ?? {};
  const rooms = Object.entries({ ...join, ...leave });
  const shown = rooms.flatMap(([, { timeline }]) => timeline?.events ?? []);
  const cutShort = rooms.flatMap(([room, { timeline }]) => (timeline?.limited ? [room] : []));
  return [...stampsOf(shown, api.user), ...(await stampsIn(api, cutShort))];
}

/** The stamps of the bot's newest events in these rooms. */
export async function stampsIn(api: Api, rooms: readonly string[]): Promise<Stamp[]> {
  const turns = new KeyedMutex();
  const pages = rooms.map((room, at) => turns.take(String(at % REQUESTS_AT_ONCE), () => newestIn(api, room)));
  return stampsOf((await Promise.all(pages)).flat(), api.user);
}

/** A room that a working homeserver will not show must not keep the bot from starting. */
async function newestIn(api: Api, room: string): Promise<unknown[]> {
  const filter = JSON.stringify({ senders: [api.user], types: ['m.room.message', ENCRYPTED] });
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    try {
      return (
        (await api.get<{ chunk?: unknown[] }>(path`/rooms/${room}/messages`, { dir: 'b', limit: NEWEST, filter })).chunk ?? []
      );
    } catch (error) {
      if (error instanceof Refused) break;
      if (!(error instanceof MatrixFailure) || error.kind === 'rate_limited') throw error;
      // Throws if the whole homeserver is away, and the caller then waits for it.
      await api.get('/account/whoami');
    }
  }
  return [];
}

function stampsOf(events: readonly unknown[], bot: string): Stamp[] {
  return events.flatMap((raw) => {
    const event = stamped.safeParse(raw).data;
    return event?.sender === bot ? [event.content[STAMP]] : [];
  });
}
