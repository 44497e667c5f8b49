import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { EncryptedRoomEvent, MatrixClient } from 'matrix-bot-sdk';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import { randomId } from '../../../core/ids.ts';
import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../store/store.ts';
import type { Stamp } from '../../outbox/stamp.ts';
import {
  type Content,
  type Incoming,
  type Intake,
  MatrixFailure,
  type OnOldCopy,
  type Readers,
  type RoomFacts,
  type Transport,
} from '../../transport.ts';
import { CLAIM_TYPE, claimAccount, supersedes } from '../client/claim.ts';
import { isPassing, retryDelay } from '../client/homeserver.ts';
import { markReplaced, Replaced } from '../client/replaced.ts';
import { type Client, RoomRequests } from '../client/room-requests.ts';
import { RoomSender } from '../client/room-sender.ts';
import { InboxProcessor } from '../sync/inbox-processor.ts';
import { retireIfOldCopy } from '../sync/old-copy.ts';
import { stampsIn } from '../sync/own-stamps.ts';
import { hourlyPruning } from '../sync/seen.ts';
import { guarded, type TimelineEvent } from '../sync/timeline.ts';
import { ClientApi } from './client-api.ts';
import { storeDoubt, storeEvents } from './pushed.ts';

export interface BotSdkParts {
  client: MatrixClient;
  user: string;
  store: Store;
  log: Log;
}

/** Stores events by room, each room's oldest first. Once it resolves they outlive a crash. */
export type Receive = (rooms: ReadonlyMap<string, readonly unknown[]>) => Promise<void>;

/** Where events come from: the homeserver's transactions, or the sync of a bot that we are a part of. */
export interface Feed {
  /** Another program decides which rooms the account joins. */
  readonly hosted?: true;
  /** Checks that the client is the bot's. Called again after a failure that may pass. */
  identify(api: ClientApi): Promise<void>;
  open(api: ClientApi, receive: Receive): Promise<void>;
  close(): Promise<void>;
  /** Narrows what is taken. */
  takes(incoming: Incoming, now: number): boolean;
}

/** The bot on a matrix-bot-sdk client. It encrypts if that client does, and otherwise stays silent in encrypted rooms. */
export class BotSdkTransport extends RoomRequests implements Transport {
  readonly userId: string;
  /** New at each start: with no device, a homeserver keeps transaction ids in memory only, so none is trusted to be remembered. */
  readonly deviceId = randomId();
  readonly checksDevices = false;
  readonly #parts: BotSdkParts;
  readonly #feed: Feed;
  readonly #api: ClientApi;
  readonly #sender: RoomSender;
  readonly #storing = new KeyedMutex();
  readonly #prune = hourlyPruning();
  readonly #stopped = new AbortController();
  /** When each send was first tried, for as long as nobody knows whether it arrived. */
  readonly #doubtful = new LRUCache<string, number>({ max: 100_000 });
  #processor: InboxProcessor | undefined;
  #starting: Promise<void> | undefined;
  #stopWatchingClaim: (() => void) | undefined;
  #running = false;

  constructor(parts: BotSdkParts, feed: Feed) {
    super();
    this.userId = parts.user;
    this.#parts = parts;
    this.#feed = feed;
    this.#api = new ClientApi(parts.client, parts.user);
    this.#sender = new RoomSender(this.#api, {
      wasEncrypted: async (room) => (await parts.client.crypto?.isRoomEncrypted(room)) === true,
      encrypt: (room, _, content) => this.#encrypt(room, content),
    });
  }

  start(intake: Intake, onOldCopy?: OnOldCopy): Promise<void> {
    const accept: Intake['accept'] = async (tx, incoming) => {
      const judged = incoming.kind === 'room' ? { ...incoming, facts: this.#judged(incoming.facts) } : incoming;
      if (this.#feed.takes(judged, tx.now)) await intake.accept(tx, judged);
    };
    this.#starting ??= this.#start({ ...guarded(intake, this.#parts.log), accept }, onOldCopy);
    return this.#starting;
  }

  async stop(): Promise<void> {
    this.#running = false;
    this.#stopped.abort();
    this.#api.close();
    await this.#starting?.catch(() => {});
    this.#stopWatchingClaim?.();
    await this.#feed.close();
    await this.#storing.idle();
    await Promise.all([this.#processor?.stop(), this.#sender.idle()]);
  }

  isSyncing(): boolean {
    return this.#running && !this.#stopped.signal.aborted;
  }

  override async room(room: string): Promise<RoomFacts | undefined> {
    return this.#judged(await super.room(room));
  }

  override async send(room: string, content: Content, txnId: string, readers?: Readers, stamp?: Stamp): Promise<string> {
    const key = `${room} ${txnId}`;
    const tried = this.#doubtful.get(key);
    this.#doubtful.set(key, tried ?? this.#parts.store.clock.now());
    const earlier = tried === undefined ? undefined : await this.find(room, txnId, tried);
    const event = earlier ?? (await super.send(room, content, txnId, readers, stamp));
    this.#doubtful.delete(key);
    return event;
  }

  protected attempt<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const { client } = this.#parts;
    const open: Client['open'] = async (room, event) => {
      const clear = client.crypto && (await decrypt(client, room, event));
      return clear && { ...clear, encryption: { outerRelation: false } };
    };
    return work({ api: this.#api, sender: this.#sender, encrypts: Boolean(client.crypto), open });
  }

  async #start(intake: Intake, onOldCopy: OnOldCopy | undefined): Promise<void> {
    const { client, store, log } = this.#parts;
    const device = client.crypto && { decrypt: (room: string, event: TimelineEvent) => decrypt(client, room, event) };
    const processor = new InboxProcessor({ session: this.#api, device, store, clock: store.clock, log, intake });
    this.#processor = processor;
    const receive: Receive = async (rooms) => {
      const standpoint = { bot: this.userId, mask: intake.mask };
      await this.#storing.take('', () =>
        store.write(async (tx) => {
          for (const [room, events] of rooms) await storeEvents(tx, room, events, standpoint);
          await this.#prune(tx);
        }),
      );
      for (const room of rooms.keys()) void processor.wake(room);
    };
    await this.#insist(() => this.#feed.identify(this.#api));
    // Rooms may have changed unseen: before the first start, or while the account was run in another mode.
    const { joined_rooms } = await this.#insist(() => this.#api.get<{ joined_rooms: string[] }>('/joined_rooms'));
    await this.#claim(joined_rooms, onOldCopy);
    await store.write(async (tx) => {
      for (const room of joined_rooms) await storeDoubt(tx, room);
    });
    await this.#feed.open(this.#api, receive);
    await processor.resume();
    this.#running = true;
  }

  /** A client that syncs also hears when another installation takes the account over, and nothing more is taken in then. */
  async #claim(rooms: readonly string[], onOldCopy: OnOldCopy | undefined): Promise<void> {
    const { client, store, log } = this.#parts;
    const api = this.#api;
    await this.#insist(() => retireIfOldCopy({ api, store, log, stamps: () => stampsIn(api, rooms), onOldCopy }));
    const claim = await this.#insist(() => claimAccount(api, store));
    const watch = ({ type, content }: { type?: string; content?: unknown }): void => {
      if (type !== CLAIM_TYPE || !supersedes(content, claim)) return;
      log.error(new Replaced().message);
      Promise.all([this.#feed.close(), markReplaced(store), this.stop()]).catch((err: unknown) =>
        log.error({ err }, 'the Matrix transport did not close cleanly'),
      );
    };
    client.on('account_data', watch);
    this.#stopWatchingClaim = (): void => void client.off('account_data', watch);
  }

  async #insist<T>(work: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        return await work();
      } catch (error) {
        if (!isPassing(error)) throw error;
        const delay = retryDelay(error, failures);
        this.#parts.log.warn({ reason: error.message, delay }, 'waiting for the homeserver');
        await sleep(delay, undefined, { signal: this.#stopped.signal });
      }
    }
  }

  #judged(facts: RoomFacts | undefined): RoomFacts | undefined {
    const judged = facts?.replaced && this.#feed.hosted ? { ...facts, replaced: { room: facts.replaced.room } } : facts;
    return judged?.encrypted && !this.#parts.client.crypto ? { ...judged, unreadable: true } : judged;
  }

  async #encrypt(room: string, content: Content): Promise<Content> {
    const { crypto } = this.#parts.client;
    if (!crypto) {
      throw new MatrixFailure('refused', `${room} is encrypted and this bot cannot encrypt, so nothing is sent there.`);
    }
    try {
      const relation = content['m.relates_to'];
      return {
        ...(await crypto.encryptRoomEvent(room, 'm.room.message', content)),
        ...(relation ? { 'm.relates_to': relation } : {}),
      };
    } catch (error) {
      throw new MatrixFailure('transient', `The client could not encrypt for ${room}: ${(error as Error).message}`);
    }
  }
}

async function decrypt(
  { crypto }: MatrixClient,
  room: string,
  event: TimelineEvent,
): Promise<{ type: string; content: Content } | undefined> {
  // The SDK reads `raw` alone, and its class cannot be named here without importing the SDK.
  const clear = await crypto.decryptRoomEvent({ raw: event } as EncryptedRoomEvent, room).catch(() => undefined);
  return clear && { type: clear.type, content: clear.content as Content };
}
