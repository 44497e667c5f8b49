import { LRUCache } from 'lru-cache';
import { HOUR, SECOND } from '../../../core/clock.ts';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import { digest } from '../../../core/ids.ts';
import { STAMP, type Stamp } from '../../outbox/stamp.ts';
import { type Content, MatrixFailure, type Readers, type RoomFacts } from '../../transport.ts';
import type { RoomCipher } from '../crypto/room-cipher.ts';
import { ENCRYPTED } from '../sync/timeline.ts';
import { path } from './homeserver.ts';
import { fetchRoomState, type RoomState } from './room-state.ts';
import type { Session } from './session.ts';

const MARKER = 'matrix-connect-bot.marker';
/** How far the homeserver's clock may be behind ours. */
const CLOCK_SKEW = HOUR;

interface OwnEvents {
  chunk: { event_id: string; sender: string; origin_server_ts: number; content: Content }[];
  end?: string;
}

type Api = Pick<Session, 'user' | 'get' | 'put'>;
type Cipher = Pick<RoomCipher, 'wasEncrypted' | 'encrypt'>;

/** Sends messages, each by the room's state as the server has just given it. */
export class RoomSender {
  readonly #session: Api;
  readonly #cipher: Cipher;
  readonly #rooms = new KeyedMutex();
  /** A send that follows a look at its room needs no second look, and so encrypts for exactly the members that were seen. */
  readonly #justSeen = new LRUCache<string, RoomState>({ max: 32, ttl: SECOND, ttlResolution: 0 });

  constructor(session: Api, cipher: Cipher) {
    this.#session = session;
    this.#cipher = cipher;
  }

  async room(room: string): Promise<RoomFacts | undefined> {
    const state = await fetchRoomState(this.#session, room);
    // An unencrypted room is always asked about again: it may have stopped being one.
    this.#justSeen.set(room, state?.encryption && structuredClone(state));
    return state?.facts;
  }

  roomChanged(room: string): void {
    this.#justSeen.delete(room);
  }

  send(room: string, content: Content, txnId: string, readers?: Readers, stamp?: Stamp): Promise<string> {
    return this.#rooms.take(room, async () => {
      const seen = this.#justSeen.get(room);
      this.#justSeen.delete(room);
      const state = seen ?? (await fetchRoomState(this.#session, room));
      if (!state) throw new MatrixFailure('refused', `The bot is not in ${room}.`);
      const encrypted = readers !== undefined || state.facts.encrypted || (await this.#cipher.wasEncrypted(room));
      const clear = wellFormed(content);
      const outer = encrypted ? await this.#cipher.encrypt(room, state, clear, readers) : clear;
      const endpoint = path`/rooms/${room}/send/${encrypted ? ENCRYPTED : 'm.room.message'}/${txnId}`;
      const marked = { ...outer, [MARKER]: markerOf(room, txnId), [STAMP]: stamp };
      return (await this.#session.put<{ event_id: string }>(endpoint, marked)).event_id;
    });
  }

  async find(room: string, txnId: string, since: number): Promise<string | undefined> {
    const { user } = this.#session;
    const marker = markerOf(room, txnId);
    const filter = JSON.stringify({ senders: [user], types: ['m.room.message', ENCRYPTED] });
    for (let from: string | undefined; ; ) {
      const { chunk, end } = await this.#session.get<OwnEvents>(path`/rooms/${room}/messages`, {
        dir: 'b',
        from,
        limit: 100,
        filter,
      });
      const found = chunk.find((event) => event.sender === user && event.content[MARKER] === marker);
      if (found) return found.event_id;
      if (!end || end === from || chunk.some((event) => event.origin_server_ts < since - CLOCK_SKEW)) return undefined;
      from = end;
    }
  }

  async sentAt(room: string, event: string): Promise<number> {
    return (await this.#session.get<{ origin_server_ts: number }>(path`/rooms/${room}/event/${event}`)).origin_server_ts;
  }

  async redact(room: string, event: string): Promise<void> {
    await this.#session.put(path`/rooms/${room}/redact/${event}/${markerOf(room, event)}`, {});
  }

  idle(): Promise<void> {
    return this.#rooms.idle();
  }
}

/** Every member can read it, so it shows nothing of how transaction ids are made. */
function markerOf(room: string, txnId: string): string {
  return digest(`${room} ${txnId}`).slice(0, 32);
}

/** Text that was cut inside an emoji is not Unicode, and neither servers nor clients take it. */
function wellFormed(content: Content): Content {
  return JSON.parse(JSON.stringify(content, (_, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value)));
}
