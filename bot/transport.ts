import type { Attachment, NewFile } from '../core/files.ts';
import type { Tx } from '../store/store.ts';
import type { Stamp } from './outbox/stamp.ts';

export type Content = Record<string, unknown>;

/** What decides whether a room is a DM, and how to name it. */
export interface RoomFacts {
  /** Joined and invited, the bot included. */
  members: string[];
  joinRule: string;
  history: string;
  encrypted: boolean;
  /** It is encrypted, and this transport has no encryption. */
  unreadable?: true;
  /** It was upgraded, and clients show the new room in its place. `by` is absent where the bot may not join rooms by itself. */
  replaced?: { room: string; by?: string };
  name?: string;
}

export interface RoomEvent {
  room: string;
  id: string;
  sender: string;
  /** `origin_server_ts`: good for counting dates from, never for ordering or cutting off. */
  sentAt: number;
}

/** A user's public cross-signing keys. The master key has signed the other, which signs their devices. */
export interface Identity {
  master: string;
  selfSigning: string;
}

export interface UserDevice {
  /** For people, and chosen by whoever logged in. */
  name: string;
  ed25519: string;
  curve25519: string;
  /** The self-signing keys, past or present, whose signatures of it hold. */
  signedBy: string[];
}

export interface UserKeys {
  identity: Identity | undefined;
  devices: UserDevice[];
}

/** What is known of an event that came encrypted. */
export interface Encryption {
  /** Its relation lay outside the ciphertext, where a homeserver could have changed it. */
  outerRelation: boolean;
  /** Its key came only after it had been reported as `undecryptable`. */
  late?: boolean;
  /** For an owner, where the transport checks devices and their homeserver answers. */
  keys?: UserKeys;
  /** The one among them that encrypted it. */
  device?: UserDevice;
}

/** Only this user's devices that this key has signed. */
export interface Readers {
  user: string;
  selfSigning: string;
}

export type Incoming =
  /** An owner's devices or identity have changed. */
  | { kind: 'keys'; user: string; keys: UserKeys }
  | { kind: 'invite'; room: string; sender: string }
  /** The room's facts as they now stand; `undefined` once the bot has left. Comes before the events of the same sync. */
  | { kind: 'room'; room: string; facts: RoomFacts | undefined }
  /** A message, sticker, reaction or redaction by someone else, decrypted. A redaction's target is `content.redacts`. */
  | ({ kind: 'event'; type: string; content: Content; encryption?: Encryption } & RoomEvent)
  /** Its key has not come in five minutes. Told once; if the key still comes, the event follows. */
  | ({ kind: 'undecryptable' } & RoomEvent)
  /** Taking it in failed again and again, so it was given up. */
  | ({ kind: 'failed' } & RoomEvent)
  /** It is encrypted, and this transport has no encryption. */
  | ({ kind: 'unreadable' } & RoomEvent);

/** An earlier message, decrypted and with its latest edit. A deleted one has no content. */
export interface FoundMessage {
  sender: string;
  content: Content;
  encryption?: Encryption;
}

export interface Intake {
  /** An owner's events are checked for their device, and for being replays. */
  isOwner(user: string): boolean;
  /** Applied to the content of every unencrypted event before it is stored anywhere. */
  mask(content: Content): Content;
  /** Called exactly once for each event, in each room's order, in the transaction that consumes it. SQL only. */
  accept(tx: Tx, incoming: Incoming): Promise<void>;
}

export type OnOldCopy = (tx: Tx) => Promise<unknown>;

/** A request that the homeserver did not confirm. */
export class MatrixFailure extends Error {
  override readonly name = 'MatrixFailure';
  /** `rate_limited` and `refused` had no effect; after `transient` nobody knows. `refused` will not go better next time. */
  readonly kind: 'rate_limited' | 'transient' | 'refused';
  readonly retryAfter: number | undefined;

  constructor(kind: MatrixFailure['kind'], message: string, retryAfter?: number) {
    super(message);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }
}

/** For `catch`: the homeserver's no gives `undefined`. All else is thrown on. */
export function ifMatrixRefuses(error: unknown): undefined {
  if (!(error instanceof MatrixFailure && error.kind === 'refused')) throw error;
}

/** The bot's hold on Matrix. Each request is tried once and throws a `MatrixFailure`: retrying is the outbox's job. */
export interface Transport {
  readonly userId: string;
  /** Known once `start` has resolved. Transaction ids are remembered per device. */
  readonly deviceId: string;
  /** It can tell which device encrypted an event, and can encrypt for some devices only. */
  readonly checksDevices: boolean;
  /**
   * Logs in, waiting for a homeserver that is down, and resolves once it has caught up. If the database proves to be an old
   * copy, `onOldCopy` runs before anything is taken in.
   */
  start(intake: Intake, onOldCopy?: OnOldCopy): Promise<void>;
  stop(): Promise<void>;
  /** Caught up, and the last sync succeeded. */
  isSyncing(): boolean;
  /** Asks the server, never a cache. `undefined` if the bot is not in the room. */
  room(room: string): Promise<RoomFacts | undefined>;
  /**
   * Sends an `m.room.message`, encrypted if the room is, and returns its event id. `txnId` may have been used before.
   * It also travels on the outer event as an opaque marker, beside the stamp.
   * With `readers`, it is encrypted whatever the room is.
   */
  send(room: string, content: Content, txnId: string, readers?: Readers, stamp?: Stamp): Promise<string>;
  /** An event's `origin_server_ts`. */
  sentAt(room: string, event: string): Promise<number>;
  redact(room: string, event: string): Promise<void>;
  /** `undefined` if the bot may not see it, or cannot decrypt it. */
  message(room: string, event: string): Promise<FoundMessage | undefined>;
  /** `timeout` is in milliseconds. */
  upload(file: NewFile, encrypted: boolean, timeout: number): Promise<Attachment>;
  /** Decrypted. It also throws a `Refusal`, for a file that is too large, has gone or has been changed. */
  download(attachment: Attachment, timeout: number): Promise<Uint8Array>;
  /** The most bytes that an upload may have, if the homeserver says. */
  uploadLimit(): Promise<number | undefined>;
  /** The id of the bot's event with that marker, looking back as far as `since`. */
  find(room: string, txnId: string, since: number): Promise<string | undefined>;
  /** Encrypted if the transport can, history `invited`, and nobody but the bot may invite. Returns the room's id. */
  createDm(user: string): Promise<string>;
  /** Shows the bot as typing for so many milliseconds. 0 ends it. */
  typing?(room: string, timeout: number): Promise<void>;
  /** `via` names a server that is in the room, for one to which the bot has no invitation. */
  join(room: string, via?: string): Promise<void>;
  leave(room: string): Promise<void>;
  setState(room: string, type: string, stateKey: string, content: Content): Promise<void>;
}
