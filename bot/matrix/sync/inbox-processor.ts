import type { Clock } from '../../../core/clock.ts';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import type { Log } from '../../../core/log.ts';
import type { Store, Tx } from '../../../store/store.ts';
import type { Intake } from '../../transport.ts';
import { isPassing, path, Refused, retryDelay } from '../client/homeserver.ts';
import { fetchRoomState } from '../client/room-state.ts';
import type { Session } from '../client/session.ts';
import type { Device } from '../crypto/device.ts';
import type { KeyDirectory } from '../trust/key-directory.ts';
import { type Clear, openEvent } from '../trust/open-event.ts';
import { isReplay, noteHistory } from '../trust/replays.ts';
import { Faults, type Piece } from './failing-events.ts';
import { add, type Entry, eventEntries, type Gap, oldest, remove } from './inbox.ts';
import { LockedEvents, lock } from './locked-events.ts';
import { afterMark } from './read-mark.ts';
import { isNew } from './seen.ts';
import { ENCRYPTED, headerOf, readBack, SPOKEN_TYPES, SYNCED_TYPES, type TimelineEvent } from './timeline.ts';

const PAGE = 100;
/** A first sync can name thousands of rooms. */
const REQUESTS_AT_ONCE = 8;
const GAP_FILTER = JSON.stringify({ types: SYNCED_TYPES });

interface Parts {
  session: Pick<Session, 'user' | 'get'>;
  /** Absent where the bot has no encryption. */
  device: Pick<Device, 'decrypt'> | undefined;
  /** Absent where the bot cannot tell which device sent an event. */
  directory?: KeyDirectory;
  store: Store;
  clock: Clock;
  log: Log;
  intake: Intake;
}

/** Hands the inbox to the intake: each room in order, and no room waiting for another. */
export class InboxProcessor {
  readonly #parts: Parts;
  readonly #rooms = new KeyedMutex();
  readonly #requests = new KeyedMutex();
  readonly #timers = new Map<string, () => void>();
  readonly #faults: Faults;
  readonly #locked: LockedEvents;
  #requestCount = 0;
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#faults = new Faults(parts);
    this.#locked = new LockedEvents({
      ...parts,
      faults: this.#faults,
      open: (room, event) => openEvent(parts, room, event),
      accept: (tx, room, event, clear) => this.#accept(tx, room, event, clear),
    });
  }

  /** Resolves once every room that has something waiting has been tried. */
  async resume(): Promise<void> {
    const { db } = this.#parts.store;
    const locked = db.selectFrom('matrix_locked').select('room').where('tell_at', 'is not', null);
    const rows = await db.selectFrom('matrix_inbox').select('room').union(locked).execute();
    await Promise.all(rows.map(({ room }) => this.wake(room)));
  }

  /** Never rejects: a failure is logged and the room tried again. */
  wake(room: string, failures = 0): Promise<void> {
    const { clock, log } = this.#parts;
    return this.#rooms.take(room, async () => {
      this.#timers.get(room)?.();
      this.#timers.delete(room);
      const again = (delay: number, failed: number): void => {
        if (!this.#stopped)
          this.#timers.set(
            room,
            clock.after(delay, () => void this.wake(room, failed)),
          );
      };
      try {
        while (!this.#stopped && (await this.#step(room)));
        const next = this.#stopped ? undefined : await this.#locked.tellOverdue(room);
        if (next !== undefined) again(Math.max(next - clock.now(), 0), 0);
      } catch (error) {
        if (!this.#stopped)
          log[isPassing(error) ? 'warn' : 'error']({ room, err: error }, "a room's events are held up; trying again");
        again(retryDelay(error, failures + 1), failures + 1);
      }
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const cancel of this.#timers.values()) cancel();
    await this.#rooms.idle();
  }

  /** Returns whether there was anything to do. */
  async #step(room: string): Promise<boolean> {
    // After a fault the entries are taken one at a time, so that only the one which causes it is given up.
    const entries = await oldest(this.#parts.store.db, room, this.#faults.hasAny(room) ? 1 : PAGE);
    const [entry] = entries;
    if (!entry) return false;
    const event = entry.item.kind === 'event' ? entry.item.event : undefined;
    const piece: Piece = { room, name: `entry ${entry.batch} ${entry.position}`, event, discard: ({ db }) => remove(db, entry) };
    await this.#faults.attempt(piece, () => this.#take(entry, entries));
    return true;
  }

  async #take(entry: Entry, entries: readonly Entry[]): Promise<void> {
    const { session, store, intake } = this.#parts;
    const { room, item } = entry;
    if (item.kind === 'event') await this.#deliverEvents(entries);
    else if (item.kind === 'gap') await this.#pageBack(entry, item);
    else if (item.kind === 'ciphertexts') await this.#noteCiphertexts(entry, item.from);
    else if (item.kind === 'key') {
      await this.#locked.unlock(room, item.session);
      await store.write(({ db }) => remove(db, entry));
    } else {
      const incoming =
        item.kind === 'ready'
          ? item.incoming
          : { kind: 'room' as const, room, facts: (await this.#request(() => fetchRoomState(session, room)))?.facts };
      await store.write(async (tx) => {
        await remove(tx.db, entry);
        await intake.accept(tx, incoming);
      });
    }
  }

  /** Takes the events at the head of the entries in one transaction. */
  async #deliverEvents(entries: readonly Entry[]): Promise<void> {
    const { device, store, intake } = this.#parts;
    const read: { entry: Entry; event: TimelineEvent; clear: Clear | undefined }[] = [];
    for (const entry of entries) {
      if (entry.item.kind !== 'event') break;
      const { event } = entry.item;
      read.push({ entry, event, clear: event.type === ENCRYPTED ? await openEvent(this.#parts, entry.room, event) : event });
    }
    await store.write(async (tx) => {
      for (const { entry, event, clear } of read) {
        await remove(tx.db, entry);
        if (!(await isNew(tx, event.event_id))) continue;
        if (clear) await this.#accept(tx, entry.room, event, clear);
        else if (device) await lock(tx, entry.room, event);
        else if (!isAmendment(event)) await intake.accept(tx, { kind: 'unreadable', ...headerOf(entry.room, event) });
      }
    });
  }

  async #accept(tx: Tx, room: string, event: TimelineEvent, { type, content, encryption }: Clear): Promise<void> {
    if (!SPOKEN_TYPES.includes(type) || typeof content !== 'object' || content === null) return;
    if (encryption && this.#parts.intake.isOwner(event.sender) && (await isReplay(tx.db, event))) {
      return this.#parts.log.warn({ room, event: event.event_id }, 'a ciphertext was posted again, and is ignored');
    }
    if (type === 'm.room.redaction') {
      // Nobody has checked that the sender of an encrypted one may redact.
      if (event.type === ENCRYPTED || typeof content.redacts !== 'string') return;
      await tx.db.deleteFrom('matrix_locked').where('event_id', '=', content.redacts).where('room', '=', room).execute();
    }
    await this.#parts.intake.accept(tx, {
      kind: 'event',
      type,
      content,
      ...(encryption && { encryption }),
      ...headerOf(room, event),
    });
  }

  async #pageBack(entry: Entry, gap: Gap): Promise<void> {
    const { session, store, intake } = this.#parts;
    const { room, batch } = entry;
    const page = await this.#olderEvents(room, gap.from, gap.to);
    const { newer, reached } = afterMark(page.chunk ?? [], gap.until);
    const { events, reachedInvitation } = readBack(newer, session.user, intake.mask);
    await store.write(async ({ db }) => {
      await remove(db, entry);
      await add(db, eventEntries(room, batch, gap.above, events));
      if (reached || reachedInvitation || !page.end || page.end === gap.from) return;
      await add(db, [{ ...entry, item: { ...gap, from: page.end, above: gap.above - events.length } }]);
    });
  }

  async #noteCiphertexts(entry: Entry, from: string | undefined): Promise<void> {
    const { session, device, store, intake } = this.#parts;
    const page = device ? await this.#olderEvents(entry.room, from) : {};
    const { events, reachedInvitation } = readBack(page.chunk ?? [], session.user, intake.mask);
    await store.write(async ({ db }) => {
      await remove(db, entry);
      await noteHistory(
        db,
        events.filter(({ type, sender }) => type === ENCRYPTED && intake.isOwner(sender)),
      );
      if (reachedInvitation || !page.end || page.end === from) return;
      await add(db, [{ ...entry, item: { kind: 'ciphertexts', from: page.end } }]);
    });
  }

  #olderEvents(room: string, from: string | undefined, to?: string): Promise<{ chunk?: unknown[]; end?: string }> {
    const { session, log } = this.#parts;
    const query = { dir: 'b', from, to, limit: PAGE, filter: GAP_FILTER };
    return this.#request(() => session.get<object>(path`/rooms/${room}/messages`, query)).catch((error: unknown) => {
      if (!(error instanceof Refused)) throw error;
      log.warn({ room, err: error }, "the homeserver withholds a room's earlier events");
      return {};
    });
  }

  #request<T>(request: () => Promise<T>): Promise<T> {
    return this.#requests.take(String(this.#requestCount++ % REQUESTS_AT_ONCE), request);
  }
}

/** A reaction or an edit, which shows its relation in the clear. */
function isAmendment({ content }: TimelineEvent): boolean {
  return ['m.annotation', 'm.replace'].includes(Object(content['m.relates_to']).rel_type);
}
