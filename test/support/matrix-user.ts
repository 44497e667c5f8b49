import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { ClientEvent, createClient, type MatrixClient, type MatrixEvent, MatrixEventEvent, SyncState } from 'matrix-js-sdk';
import { logger } from 'matrix-js-sdk/lib/logger.js';

/** Something that a user's client received. */
export interface Received {
  /** `timeline` also covers state; `other` is account data, presence and the like. */
  channel: 'timeline' | 'ephemeral' | 'to_device' | 'other';
  room: string | undefined;
  id: string | undefined;
  sender: string | undefined;
  /** The type and content after decryption. Until its key comes, an event's type is `m.room.encrypted`. */
  type: string;
  content: any;
  encrypted: boolean;
  /** As the homeserver sent it. */
  raw: any;
}

export interface Saying {
  mention?: string | string[];
  replyTo?: string;
  /** The id of the thread's root. */
  thread?: string;
  /** Merged into the content. */
  content?: Record<string, unknown>;
}

interface RoomOptions {
  invite?: string[];
  encrypted?: boolean;
  name?: string;
  version?: string;
  history?: 'invited' | 'joined' | 'shared' | 'world_readable';
  direct?: boolean;
}

// The SDK asks for Node 22.
(Promise as any).withResolvers ??= () => {
  const resolvers: any = {};
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
};

const ignore = () => {};
const silent = { trace: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore, getChild: () => silent };
Object.assign(logger, silent, { log: ignore });

// The SDK leaves timers of minutes behind, which would keep jest alive. Those set on a client's behalf are cleared with it.
const timersOfClient = new AsyncLocalStorage<Set<NodeJS.Timeout>>();
const realSetTimeout = globalThis.setTimeout;
globalThis.setTimeout = Object.assign((...args: Parameters<typeof realSetTimeout>) => {
  const timer = realSetTimeout(...args);
  timersOfClient.getStore()?.add(timer.unref());
  return timer;
}, realSetTimeout) as typeof setTimeout;

/** A person with a real matrix-js-sdk client that encrypts, and that records all it receives. */
export class MatrixUser {
  readonly id: string;
  readonly client: MatrixClient;
  /** In order of arrival, own events included. An entry is filled in when it is decrypted. */
  readonly received: Received[] = [];
  /** The body of every `/sync` answer, as text: all that the homeserver pushed to this client. */
  readonly syncs: string[] = [];
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #decrypting = new Set<Promise<unknown>>();
  #digested = 0;

  private constructor(url: string, login: { user_id: string; device_id: string; access_token: string }) {
    this.id = login.user_id;
    this.client = createClient({
      baseUrl: url,
      userId: login.user_id,
      deviceId: login.device_id,
      accessToken: login.access_token,
      logger: silent,
      cryptoCallbacks: {},
      fetchFn: async (resource, init) => {
        const response = await fetch(resource, init);
        if (!response.ok || !String(resource).includes('/v3/sync?')) return response;
        const text = await response.text();
        this.#recordSync(text);
        return new Response(text, response);
      },
    });
  }

  /** Logs in on a new device, and resolves once that has synced and published its keys. */
  static async login(url: string, account: { userId: string; password: string }): Promise<MatrixUser> {
    const response = await fetch(`${url}/_matrix/client/v3/login`, {
      method: 'POST',
      body: JSON.stringify({
        type: 'm.login.password',
        identifier: { type: 'm.id.user', user: account.userId },
        password: account.password,
      }),
    });
    if (!response.ok) throw new Error(`${account.userId} cannot log in: ${await response.text()}`);
    return MatrixUser.resume(url, await response.json());
  }

  /** Starts the client of a login that exists. With `keys`, those are kept in the IndexedDB databases of that prefix. */
  static async resume(url: string, login: { user_id: string; device_id: string; access_token: string }, keys?: string) {
    const user = new MatrixUser(url, login);
    await user.act(async (client) => {
      await client.initRustCrypto({ useIndexedDB: keys !== undefined, cryptoDatabasePrefix: keys });
      client.on(ClientEvent.Event, (event) => user.#decrypt(event));
      client.on(ClientEvent.Sync, () => {
        user.#digested = user.syncs.length;
        user.#changes.emit('change');
      });
      await client.startClient({ initialSyncLimit: 100 });
    });
    await user.#until('the first sync', () => user.client.getSyncState() === SyncState.Syncing);
    await user.act((client) => (client.getCrypto() as any).outgoingRequestsManager.doProcessOutgoingRequests());
    return user;
  }

  /** Makes a new cross-signing identity, in place of any other, and signs this device with it. */
  async setsUpCrossSigning(password: string): Promise<void> {
    const auth = { type: 'm.login.password', identifier: { type: 'm.id.user', user: this.id }, password };
    await this.act((client) =>
      client
        .getCrypto()!
        .bootstrapCrossSigning({ setupNewCrossSigning: true, authUploadDeviceSigningKeys: (send) => send(auth) }),
    );
  }

  /** Signs another device of the same user, as a verification ends by doing. */
  async signs(other: MatrixUser): Promise<void> {
    const device = other.client.getDeviceId()!;
    await this.act(async (client) => {
      const crypto = client.getCrypto()!;
      while (!(await crypto.getUserDeviceInfo([this.id], true)).get(this.id)?.has(device))
        await new Promise((resolve) => realSetTimeout(resolve, 50));
      await crypto.crossSignDevice(device);
    });
  }

  /** For anything else that the SDK can do. */
  act<T>(work: (client: MatrixClient) => Promise<T>): Promise<T> {
    return timersOfClient.run(this.#timers, work, this.client);
  }

  createsDm(other: string, options: RoomOptions = {}): Promise<string> {
    return this.createsRoom({ invite: [other], direct: true, ...options });
  }

  /** Invite-only, and encrypted unless told otherwise. */
  async createsRoom({ invite = [], encrypted = true, name, version, history, direct }: RoomOptions = {}): Promise<string> {
    const { room_id: room } = await this.act((client) =>
      client.createRoom({
        preset: (direct ? 'trusted_private_chat' : 'private_chat') as any,
        invite,
        name,
        is_direct: direct,
        room_version: version,
        initial_state: [
          ...(encrypted ? [{ type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } }] : []),
          ...(history ? [{ type: 'm.room.history_visibility', content: { history_visibility: history } }] : []),
        ],
      }),
    );
    await this.#caughtUpWith(room);
    return room;
  }

  async invites(room: string, other: string): Promise<void> {
    await this.act((client) => client.invite(room, other));
    await this.sees(room, other, 'invite', 'join');
  }

  async joins(room: string): Promise<void> {
    await this.act((client) => client.joinRoom(room));
    await this.#caughtUpWith(room);
  }

  async leaves(room: string): Promise<void> {
    await this.act((client) => client.leave(room));
  }

  /** Waits until this client knows the other to have one of the memberships. */
  async sees(room: string, other: string, ...memberships: string[]): Promise<void> {
    await this.#until(`${other} to be ${memberships.join(' or ')} in ${room}`, () =>
      memberships.includes(this.client.getRoom(room)?.getMember(other)?.membership ?? 'leave'),
    );
  }

  /** Waits for an open invitation from the inviter, and returns its room. */
  async invitedBy(inviter: string): Promise<string> {
    const room = await this.#until(`an invitation from ${inviter}`, () =>
      this.client
        .getRooms()
        .find((each) => each.getMyMembership() === 'invite' && each.getMember(this.id)?.events.member?.getSender() === inviter),
    );
    return room.roomId;
  }

  /** Returns the event's id. */
  says(room: string, body: string, { mention = [], replyTo, thread, content }: Saying = {}): Promise<string> {
    const reply = replyTo && { 'm.in_reply_to': { event_id: replyTo } };
    const relation = thread
      ? { rel_type: 'm.thread', event_id: thread, is_falling_back: !reply, 'm.in_reply_to': { event_id: replyTo ?? thread } }
      : reply;
    return this.sends(room, 'm.room.message', {
      msgtype: 'm.text',
      body,
      'm.mentions': { user_ids: [mention].flat() },
      ...(relation && { 'm.relates_to': relation }),
      ...content,
    });
  }

  edits(room: string, event: string, body: string, { mention = [] }: Saying = {}): Promise<string> {
    const fresh = { msgtype: 'm.text', body, 'm.mentions': { user_ids: [mention].flat() } };
    return this.says(room, `* ${body}`, {
      content: { 'm.new_content': fresh, 'm.relates_to': { rel_type: 'm.replace', event_id: event } },
    });
  }

  reacts(room: string, event: string, key: string): Promise<string> {
    return this.sends(room, 'm.reaction', { 'm.relates_to': { rel_type: 'm.annotation', event_id: event, key } });
  }

  async sends(room: string, type: string, content: Record<string, unknown>): Promise<string> {
    return (await this.act((client) => client.sendEvent(room, type as any, content as any, randomUUID()))).event_id;
  }

  async redacts(room: string, event: string): Promise<string> {
    return (await this.act((client) => client.redactEvent(room, event))).event_id;
  }

  /** The first event that matches, among those already received and those to come. */
  waitFor(matches: (event: Received) => unknown, timeout?: number): Promise<Received> {
    return this.#until(`an event for which ${matches}`, () => this.received.find(matches), timeout);
  }

  /** The readable messages in a room so far, edits included. */
  messages(room: string, sender?: string): Received[] {
    return this.received.filter(
      (each) => each.room === room && each.type === 'm.room.message' && (!sender || each.sender === sender),
    );
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.#decrypting);
    await this.act(async (client) => {
      client.stopClient();
      client.http.abort();
    });
    await new Promise((resolve) => realSetTimeout(resolve, 50));
    for (const timer of this.#timers) clearTimeout(timer);
  }

  /** The SDK would send plaintext to a room whose state it has not seen yet. */
  async #caughtUpWith(room: string): Promise<void> {
    const state = await this.act((client) => client.roomState(room));
    await this.#until(
      `the state of ${room}`,
      () =>
        this.client.getRoom(room)?.getMyMembership() === 'join' &&
        state.every((event) => this.client.getRoom(room)?.currentState.getStateEvents(event.type, event.state_key)),
      undefined,
      true,
    );
  }

  #recordSync(text: string): void {
    this.syncs.push(text);
    const sync = JSON.parse(text);
    const record = (channel: Received['channel'], section: any, room?: string) => {
      for (const raw of section?.events ?? []) {
        if (raw.event_id && this.received.some((each) => each.id === raw.event_id)) continue;
        const { event_id: id, sender, type, content } = raw;
        this.received.push({ channel, room, id, sender, type, content, encrypted: type === 'm.room.encrypted', raw });
      }
    };
    record('to_device', sync.to_device);
    record('other', sync.presence);
    record('other', sync.account_data);
    for (const [room, news] of Object.values<any>(sync.rooms ?? {}).flatMap((rooms) => Object.entries<any>(rooms))) {
      record('other', news.invite_state, room);
      record('other', news.account_data, room);
      record('timeline', news.state ?? news.state_after ?? news['org.matrix.msc4222.state_after'], room);
      record('timeline', news.timeline, room);
      record('ephemeral', news.ephemeral, room);
    }
  }

  #decrypt(event: MatrixEvent): void {
    const entry = event.isEncrypted() && this.received.find((each) => each.id === event.getId());
    if (!entry) return;
    const fill = () => {
      if (event.isDecryptionFailure() || !event.getClearContent()) return;
      Object.assign(entry, { type: event.getType(), content: event.getOriginalContent() });
      this.#changes.emit('change');
    };
    event.on(MatrixEventEvent.Decrypted, fill);
    const decrypting = this.client.decryptEventIfNeeded(event).then(fill);
    this.#decrypting.add(decrypting);
    void decrypting.finally(() => this.#decrypting.delete(decrypting));
  }

  /** With `betweenSyncs`, looks only when the SDK has digested a whole sync. */
  #until<T>(what: string, look: () => T | undefined | false, timeout = 30_000, betweenSyncs = false): Promise<T> {
    return new Promise((resolve, reject) => {
      const finish = () => {
        clearTimeout(timer);
        this.#changes.off('change', check);
      };
      const check = () => {
        if (betweenSyncs && this.#digested < this.syncs.length) return;
        const found = look();
        if (!found) return;
        finish();
        resolve(found);
      };
      const timer = realSetTimeout(() => {
        finish();
        const latest = this.received.slice(-5).map((each) => `${each.sender} ${each.type} ${each.content?.body ?? ''}`);
        reject(new Error(`${this.id} waited in vain for ${what}. Latest events:\n${latest.join('\n')}`));
      }, timeout);
      this.#changes.on('change', check);
      check();
    });
  }
}
