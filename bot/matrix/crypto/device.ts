import * as rust from '@matrix-org/matrix-sdk-crypto-wasm';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import type { Log } from '../../../core/log.ts';
import type { Content } from '../../transport.ts';
import { path } from '../client/homeserver.ts';
import type { Session } from '../client/session.ts';
import type { TimelineEvent } from '../sync/timeline.ts';
import type { KeyStore } from './key-store.ts';

/** The part of a sync that concerns encryption. */
export interface KeyNews {
  to_device?: { events?: unknown[] };
  device_lists?: { changed?: string[]; left?: string[] };
  device_one_time_keys_count?: Record<string, number>;
  device_unused_fallback_key_types?: string[];
}

export interface RoomKey {
  room: string;
  session: string;
}

/** Of the device that made a room key, as the Olm channel that brought the key proves. */
export interface SenderKeys {
  curve25519: string;
  ed25519: string | undefined;
}

export interface Decrypted {
  type: string;
  /** Only what was encrypted. */
  content: Content;
  sender?: SenderKeys;
}

const ENDPOINTS: Partial<Record<rust.RequestType, string>> = {
  [rust.RequestType.KeysUpload]: '/keys/upload',
  [rust.RequestType.KeysQuery]: '/keys/query',
  [rust.RequestType.KeysClaim]: '/keys/claim',
  [rust.RequestType.SignatureUpload]: '/keys/signatures/upload',
};

/** Old rooms hold ids that the Rust crypto cannot parse, and one such member must not silence a room. */
export function userIds(users: readonly string[]): rust.UserId[] {
  return users.flatMap((user) => {
    try {
      return [new rust.UserId(user)];
    } catch {
      return [];
    }
  });
}

/**
 * The bot's encrypting device: the SDK's Rust state machine, and its requests. The SDK's own driver is not used, since it
 * waits out rate limits inside a send, goes on after a failed key query, and knows nothing of when keys are durable.
 */
export class Device {
  readonly machine: rust.OlmMachine;
  readonly keys: KeyStore;
  readonly #session: Session;
  readonly #log: Log;
  readonly #turns = new KeyedMutex();

  private constructor(machine: rust.OlmMachine, keys: KeyStore, session: Session, log: Log) {
    this.machine = machine;
    this.keys = keys;
    this.#session = session;
    this.#log = log;
  }

  static async open(session: Session, keys: KeyStore, log: Log): Promise<Device> {
    const note = (line: unknown): void => log.debug({ from: 'matrix-sdk-crypto' }, String(line));
    const logger = { debug: (): void => {}, info: (): void => {}, warn: note, error: note };
    await rust.initAsync();
    const handle = await keys.open(() => rust.StoreHandle.open(keys.prefix, undefined, logger));
    const machine = await rust.OlmMachine.initFromStore(
      new rust.UserId(session.user),
      new rust.DeviceId(session.device),
      handle,
      logger,
    );
    handle.free();
    // Only the account's own devices would answer, and the bot has no others.
    machine.roomKeyRequestsEnabled = false;
    // The machine would give room keys to any device that the bot's identity has signed, and the bot's password opens that.
    machine.roomKeyForwardingEnabled = false;
    return new Device(machine, keys, session, log);
  }

  /** Returns the room keys that came. */
  async receive(news: KeyNews): Promise<RoomKey[]> {
    const fallbackKeys = news.device_unused_fallback_key_types;
    const events = await this.machine.receiveSyncChanges(
      JSON.stringify(news.to_device?.events ?? []),
      new rust.DeviceLists(userIds(news.device_lists?.changed ?? []), userIds(news.device_lists?.left ?? [])),
      new Map(Object.entries(news.device_one_time_keys_count ?? {})),
      fallbackKeys && new Set(fallbackKeys),
    );
    return events.flatMap((event) => {
      if (event.type !== rust.ProcessedToDeviceEventType.Decrypted) return [];
      const { room_id: room, session_id: session } = JSON.parse(event.rawEvent).content ?? {};
      return typeof room === 'string' && typeof session === 'string' ? [{ room, session }] : [];
    });
  }

  /** `undefined` if there is no key for it, or the key is not its sender's. */
  async decrypt(room: string, event: TimelineEvent): Promise<Decrypted | undefined> {
    try {
      const settings = new rust.DecryptionSettings(rust.TrustRequirement.Untrusted);
      const decrypted = await this.machine.decryptRoomEvent(JSON.stringify(event), new rust.RoomId(room), settings);
      if (decrypted.shieldState(false).code === rust.ShieldStateCode.MismatchedSender) return undefined;
      const { type, content } = JSON.parse(decrypted.event);
      // A key that somebody passed on only claims whose it is.
      if (decrypted.shieldState(true).code === rust.ShieldStateCode.AuthenticityNotGuaranteed) return { type, content };
      return { type, content, sender: { curve25519: decrypted.senderCurve25519Key, ed25519: decrypted.senderClaimedEd25519Key } };
    } catch (error) {
      const reason = error instanceof rust.MegolmDecryptionError ? rust.DecryptionErrorCode[error.code] : 'Malformed';
      this.#log.debug({ room, event: event.event_id, reason }, 'an event cannot be decrypted');
      return undefined;
    }
  }

  /** Makes the requests that the machine has queued: its own keys to publish, and other people's to fetch. */
  upkeep(): Promise<void> {
    return this.#turns.take('upkeep', async () => {
      const requests = await this.machine.outgoingRequests();
      const results = await Promise.allSettled(requests.map((request) => this.request(request)));
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    });
  }

  async request<Answer>(request: rust.OutgoingRequest): Promise<Answer> {
    await this.keys.commit();
    let answer: Answer;
    if (request instanceof rust.ToDeviceRequest) {
      answer = await this.#session.put(path`/sendToDevice/${request.event_type}/${request.txn_id}`, request.body);
    } else {
      const endpoint = ENDPOINTS[request.type];
      if (!endpoint)
        throw new Error(`The encryption asked for a ${rust.RequestType[request.type]} request, which the bot never makes.`);
      answer = await this.#session.post(endpoint, request.body);
    }
    if (request.id) await this.machine.markRequestAsSent(request.id, request.type, JSON.stringify(answer));
    return answer;
  }

  async close(): Promise<void> {
    await this.#turns.idle();
    try {
      await this.keys.commit();
    } finally {
      this.machine.close();
    }
  }
}
