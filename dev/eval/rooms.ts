import type { Content, FoundMessage, Intake, RoomFacts, Transport } from '../../bot/transport.ts';
import type { Clock } from '../../core/clock.ts';
import type { Attachment, NewFile } from '../../core/files.ts';
import { randomId } from '../../core/ids.ts';
import { OWNER } from './owner.ts';

export const BOT = '@assistant:localhost';
export const COLLEAGUE = '@colleague:localhost';
export const [DM, SHARED] = ['!dm:localhost', '!shared:localhost'];

const CLOSED = { joinRule: 'invite', history: 'invited', encrypted: false };
export const ROOMS: Record<string, RoomFacts> = {
  [DM]: { ...CLOSED, members: [BOT, OWNER] },
  [SHARED]: { ...CLOSED, members: [BOT, OWNER, COLLEAGUE], name: 'Team' },
};

/** Matrix has no part in understanding, so here it is the owner's DM, one shared room and a list of what the bot has sent. */
export class Rooms implements Transport {
  readonly userId = BOT;
  readonly deviceId = 'EVAL';
  readonly checksDevices = false;
  readonly sent: { room: string; content: Content }[] = [];
  /** What a request may reply to, by event id. */
  readonly messages = new Map<string, FoundMessage>();
  /** By address. */
  readonly media = new Map<string, Uint8Array>();
  readonly #clock: Clock;
  intake: Intake | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async start(intake: Intake): Promise<void> {
    this.intake = intake;
  }

  async send(room: string, content: Content): Promise<string> {
    this.sent.push({ room, content });
    return `$${randomId()}`;
  }

  async upload({ name, type = '', bytes }: NewFile): Promise<Attachment> {
    const url = `mxc://localhost/${randomId()}`;
    this.media.set(url, bytes);
    return { name, type, size: bytes.length, url };
  }

  async download({ url }: Attachment): Promise<Uint8Array> {
    const bytes = this.media.get(url);
    if (!bytes) throw new Error(`Nothing was uploaded as ${url}.`);
    return bytes;
  }

  message = async (_room: string, event: string): Promise<FoundMessage | undefined> => this.messages.get(event);
  uploadLimit = async (): Promise<undefined> => undefined;
  isSyncing = (): boolean => true;
  room = async (room: string): Promise<RoomFacts | undefined> => ROOMS[room];
  find = async (): Promise<undefined> => undefined;
  sentAt = async (): Promise<number> => this.#clock.now();
  createDm = async (): Promise<string> => DM;
  stop = async (): Promise<void> => {};
  join = this.stop;
  leave = this.stop;
  setState = this.stop;
  redact = this.stop;
}
