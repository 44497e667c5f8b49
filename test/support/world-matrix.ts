import { attachmentIn } from '../../bot/intake/attachment.ts';
import { Refused } from '../../bot/matrix/client/homeserver.ts';
import { downloadMedia, uploadMedia } from '../../bot/matrix/client/media.ts';
import { type Encryption, type Incoming, MatrixFailure, type Readers, type RoomFacts } from '../../bot/transport.ts';
import { type Clock, DAY } from '../../core/clock.ts';

export const BOT = '@bot:test';

export interface Posted {
  room: string;
  id: string;
  sender: string;
  type: string;
  content: any;
  /** Who was in the room, and so could read it. */
  audience: string[];
  txnId?: string;
  device?: string;
  /** By the homeserver's clock. */
  at: number;
  encryption?: Encryption;
  /** Set where the bot encrypted it for some devices only. */
  readers?: Readers;
}

/** A homeserver in memory, for its faults and its clock. The transport is tested against the real one. */
export class MemoryMatrix {
  readonly rooms = new Map<string, RoomFacts>();
  readonly events: Posted[] = [];
  /** What the bot has yet to be told, oldest first. */
  readonly unsynced: Incoming[] = [];
  /** Each may throw before a request has its effect, or after. */
  readonly faults: { before?: (call: string, room: string) => void; after?: (call: string, room: string) => void } = {};
  readonly calls: string[] = [];
  readonly typing: { room: string; timeout: number }[] = [];
  device = 'FIRST';
  /** How far the homeserver's clock is ahead of the bot's. */
  skew = 0;
  /** The events that the bot has deleted. */
  readonly redacted: string[] = [];
  /** Rooms in which the bot may not set state or redact. */
  readonly powerless = new Set<string>();
  /** The content repository, by media id. */
  readonly stored = new Map<string, Buffer>();
  uploadLimit = 50 * 1024 * 1024;
  readonly #clock: Clock;
  #count = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** As from room version 12 on, the id names no server. */
  create(facts: Partial<RoomFacts> & { members: string[] }): string {
    const room = `!room${++this.#count}`;
    this.rooms.set(room, { joinRule: 'invite', history: 'invited', encrypted: true, ...facts });
    this.change(room, {});
    return room;
  }

  /** With `unseen`, the bot's sync has not brought the news yet. */
  change(room: string, change: Partial<RoomFacts>, unseen = false) {
    const facts = { ...this.rooms.get(room)!, ...change };
    this.rooms.set(room, facts);
    if (!unseen) this.unsynced.push({ kind: 'room', room, facts: facts.members.includes(BOT) ? facts : undefined });
  }

  post(room: string, sender: string, type: string, content: any, more: Partial<Posted> = {}): string {
    const at = this.#clock.now() + this.skew;
    const usual = this.rooms.get(room)!.encrypted && type !== 'm.room.redaction' ? { outerRelation: false } : undefined;
    const { encryption } = { encryption: usual, ...more };
    const id = `$event${++this.#count}`;
    this.events.push({ room, id, sender, type, content, at, audience: this.rooms.get(room)!.members, ...more });
    if (sender !== BOT) this.unsynced.push({ kind: 'event', room, id, sender, type, content, encryption, sentAt: at });
    return id;
  }

  /** The content repository's endpoints, so that files are encrypted and checked by the real code. */
  readonly repository = {
    media: async (endpoint: string, { body, most = Infinity }: any = {}) => {
      if (body?.length > this.uploadLimit) throw new Refused('too large', 413, { errcode: 'M_TOO_LARGE' });
      const id = body ? `media${++this.#count}` : endpoint.split('/').at(-1)!;
      if (body) this.stored.set(id, Buffer.from(body));
      const bytes = this.stored.get(id);
      if (!bytes) throw new Refused('not found', 404, { errcode: 'M_NOT_FOUND' });
      return body ? Buffer.from(JSON.stringify({ content_uri: `mxc://test/${id}` })) : bytes.length > most ? undefined : bytes;
    },
  };

  /** The file of a message, as its reader gets it. */
  bytesOf({ content }: Posted): Promise<Buffer> {
    return downloadMedia(this.repository, attachmentIn(content)!, 0);
  }

  /** What a `Transport` asks of a homeserver. */
  requests() {
    const request =
      (call: string, effect: (...args: any[]) => any) =>
      async (...args: any[]) => {
        this.calls.push(`${call} ${args[0]}`);
        await new Promise(setImmediate);
        this.faults.before?.(call, args[0]);
        const result = await effect(...args);
        this.faults.after?.(call, args[0]);
        return result;
      };
    const joined = (room: string) => (this.rooms.get(room)?.members.includes(BOT) ? this.rooms.get(room) : undefined);
    const refuse = () => {
      throw new MatrixFailure('refused', 'M_FORBIDDEN');
    };
    return {
      room: request('room', joined),
      send: request('send', (room, content, txnId, readers) => {
        if (!joined(room) || Buffer.byteLength(JSON.stringify(content)) * (4 / 3) > 63_000) refuse();
        const known = this.events.find(
          (event) =>
            event.txnId === txnId && event.room === room && event.device === this.device && event.at > this.#clock.now() - DAY,
        );
        return (
          known?.id ??
          this.post(room, BOT, 'm.room.message', JSON.parse(JSON.stringify(content)), { txnId, device: this.device, readers })
        );
      }),
      find: request('find', (room, txnId) => this.events.find((event) => event.room === room && event.txnId === txnId)?.id),
      sentAt: request('sentAt', (_room, id) => this.events.find((event) => event.id === id)!.at),
      redact: request('redact', (room, id) => (this.powerless.has(room) ? refuse() : void this.redacted.push(id))),
      message: request('message', (room, id) => {
        const event = this.events.find((each) => each.room === room && each.id === id);
        const deleted = this.events.some(({ content }) => content?.redacts === id);
        return event?.audience.includes(BOT) ? { ...event, content: deleted ? {} : event.content } : undefined;
      }),
      upload: request('upload', (file, encrypted) => uploadMedia(this.repository, file, encrypted, 0)),
      download: request('download', (attachment) => downloadMedia(this.repository, attachment, 0)),
      uploadLimit: async () => this.uploadLimit,
      createDm: request('createDm', (user) => this.create({ members: [BOT, user] })),
      join: request('join', (room) => this.change(room, { members: [...new Set([...this.rooms.get(room)!.members, BOT])] })),
      typing: request('typing', (room, timeout) => void this.typing.push({ room, timeout })),
      leave: request('leave', () => {}),
      setState: request('setState', (room, type, _key, content) => {
        if (this.powerless.has(room)) refuse();
        this.post(room, BOT, type, content);
        if (content.history_visibility) this.change(room, { history: content.history_visibility });
      }),
    };
  }
}
