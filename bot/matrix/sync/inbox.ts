import type { Db } from '../../../store/store.ts';
import type { Incoming } from '../../transport.ts';
import type { ReadMark } from './read-mark.ts';
import type { TimelineEvent } from './timeline.ts';

/** Events that a sync left out. They are paged backwards, into the positions below `above`. */
export interface Gap {
  kind: 'gap';
  /** Without one, the gap begins at the room's newest event. */
  from: string | undefined;
  /** The previous sync's token. Without one, the gap reaches back to the invitation. */
  to: string | undefined;
  /** Some homeservers ignore a sync's token as `to`, and would page on into what was answered long ago. */
  until?: ReadMark;
  above: number;
}

export type Item =
  | { kind: 'ready'; incoming: Incoming }
  /** The room's state changed, so its facts are to be fetched. */
  | { kind: 'facts' }
  /** A room key came, so the events that wait for it are to be tried again. */
  | { kind: 'key'; session: string }
  /** The ciphertexts in the room's history are to be recorded, backwards from here or from its newest event. */
  | { kind: 'ciphertexts'; from?: string }
  | Gap
  | { kind: 'event'; event: TimelineEvent };

export interface Entry {
  room: string;
  /** Counts syncs. */
  batch: number;
  position: number;
  item: Item;
}

/** A sync's events count down from 0, newest first. All else starts here, ahead of any that a gap can hold. */
export const FRONT = -(2 ** 48);

const ROWS_PER_INSERT = 500;

export async function add(db: Db, entries: readonly Entry[]): Promise<void> {
  for (let at = 0; at < entries.length; at += ROWS_PER_INSERT) {
    const rows = entries.slice(at, at + ROWS_PER_INSERT).map((entry) => ({ ...entry, item: JSON.stringify(entry.item) }));
    await db.insertInto('matrix_inbox').values(rows).execute();
  }
}

export async function remove(db: Db, { room, batch, position }: Entry): Promise<void> {
  await db
    .deleteFrom('matrix_inbox')
    .where('room', '=', room)
    .where('batch', '=', batch)
    .where('position', '=', position)
    .execute();
}

export async function oldest(db: Db, room: string, limit: number): Promise<Entry[]> {
  const rows = await db
    .selectFrom('matrix_inbox')
    .selectAll()
    .where('room', '=', room)
    .orderBy('batch')
    .orderBy('position')
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, item: JSON.parse(row.item) }));
}

export function eventEntries(room: string, batch: number, above: number, newestFirst: readonly TimelineEvent[]): Entry[] {
  return newestFirst.map((event, at) => ({ room, batch, position: above - 1 - at, item: { kind: 'event', event } }));
}
