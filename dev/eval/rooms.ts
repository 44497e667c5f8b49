import type { Content, Intake, RoomFacts, Transport } from '../../bot/transport.ts';
import type { Clock } from '../../core/clock.ts';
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
