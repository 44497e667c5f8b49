import * as rust from '@matrix-org/matrix-sdk-crypto-wasm';
import { type Content, MatrixFailure, type Readers, type UserKeys } from '../../transport.ts';
import type { RoomState } from '../client/room-state.ts';
import type { KeyDirectory } from '../trust/key-directory.ts';
import { type Device, userIds } from './device.ts';

const HISTORY: Record<string, rust.HistoryVisibility> = {
  invited: rust.HistoryVisibility.Invited,
  joined: rust.HistoryVisibility.Joined,
  world_readable: rust.HistoryVisibility.WorldReadable,
};

/** Encrypts for rooms. Calls for one room must not overlap; calls for different rooms wait for nothing in common. */
export class RoomCipher {
  readonly #device: Device;
  readonly #user: string;
  readonly #directory: KeyDirectory;
  /** For each user, the keys and the signer by which their devices were last marked in the machine. */
  readonly #marked = new Map<string, { keys: UserKeys; selfSigning: string }>();
  /** Users whose devices were fetched and have not changed since, each with the query that fetched them. */
  readonly #current = new Map<string, Promise<void>>();
  /** Spares a look into the key store for each message. */
  readonly #encrypted = new Set<string>();

  constructor(device: Device, user: string, directory: KeyDirectory) {
    this.#directory = directory;
    this.#device = device;
    this.#user = user;
  }

  devicesChanged(users: readonly string[]): void {
    for (const user of users) this.#current.delete(user);
  }

  /** A room that was ever encrypted stays so, whatever the server says of it later. */
  async wasEncrypted(room: string): Promise<boolean> {
    if (!this.#encrypted.has(room) && (await this.#device.machine.getRoomSettings(new rust.RoomId(room))))
      this.#encrypted.add(room);
    return this.#encrypted.has(room);
  }

  /** Returns the content of an `m.room.encrypted` event, once its key is shared and durable. */
  async encrypt(room: string, state: RoomState, content: Content, only?: Readers): Promise<Content> {
    const { machine, keys } = this.#device;
    const roomId = new rust.RoomId(room);
    const invited = new Set(state.invited);
    const members = state.facts.members.filter((member) => state.facts.history !== 'joined' || !invited.has(member));
    const readers = only ? [only.user] : members;
    if (!(await this.wasEncrypted(room))) await machine.setRoomSettings(roomId, new rust.RoomSettings());
    try {
      await (only ? this.#markSigned(only) : this.#fetchDevices(readers));
    } finally {
      // The server reports new devices of joined members only.
      this.devicesChanged(state.invited);
      this.#directory.devicesChanged(state.invited);
    }
    const claim = await machine.getMissingSessions(userIds(readers));
    if (claim) await this.#device.request(claim);
    for (const share of await machine.shareRoomKey(roomId, userIds(readers), settingsOf(state, only)))
      await this.#device.request(share);
    const encrypted = await machine.encryptRoomEvent(roomId, 'm.room.message', JSON.stringify(content));
    // Otherwise a crash would use this message's index again, which clients take for a replay.
    await keys.commit();
    return JSON.parse(encrypted);
  }

  /**
   * The machine's own verdicts follow whatever identity is published, so each device is marked by its signature. The machine
   * starts a new room key by itself once a device that has the present one is left out.
   */
  async #markSigned({ user, selfSigning }: Readers): Promise<void> {
    const keys = await this.#directory.keys(user);
    if (!keys) throw new MatrixFailure('transient', `The homeserver of ${user} does not give their keys.`);
    const last = this.#marked.get(user);
    if (last?.keys === keys && last.selfSigning === selfSigning) return;
    this.#marked.delete(user);
    const signed = keys.devices.filter(({ signedBy }) => signedBy.includes(selfSigning));
    for (const device of (await this.#device.machine.getUserDevices(new rust.UserId(user))).devices()) {
      const [ed25519, curve25519] = [device.ed25519Key?.toBase64(), device.curve25519Key?.toBase64()];
      const isSigned = signed.some((each) => each.ed25519 === ed25519 && each.curve25519 === curve25519);
      // The machine also trusts a device whose identity the bot's own has signed, unless it is barred.
      const otherwise = device.isCrossSigningTrusted() ? rust.LocalTrust.BlackListed : rust.LocalTrust.Unset;
      const trust = isSigned ? rust.LocalTrust.Verified : otherwise;
      if (device.localTrustState !== trust) await device.setLocalTrust(trust);
    }
    this.#marked.set(user, { keys, selfSigning });
  }

  async #fetchDevices(readers: readonly string[]): Promise<void> {
    const stale = readers.filter((user) => !this.#current.has(user));
    if (stale.length > 0) {
      const others = readers.filter((user) => user !== this.#user);
      const query = this.#query(stale, others).catch((error: unknown) => {
        this.devicesChanged(stale);
        throw error;
      });
      for (const user of stale) this.#current.set(user, query);
    }
    await Promise.all(new Set(readers.map((user) => this.#current.get(user))));
  }

  async #query(users: readonly string[], others: readonly string[]): Promise<void> {
    const query = this.#device.machine.queryKeysForUsers(userIds(users));
    const { failures = {} } = await this.#device.request<{ failures?: object }>(query);
    const unreachable = (user: string): boolean => Object.hasOwn(failures, user.slice(user.indexOf(':') + 1));
    this.devicesChanged(users.filter(unreachable));
    if (others.length > 0 && others.every(unreachable)) {
      throw new MatrixFailure('transient', "Nobody could read the message yet: the members' homeservers do not give their keys.");
    }
  }
}

function settingsOf({ facts, encryption }: RoomState, only: Readers | undefined): rust.EncryptionSettings {
  const settings = new rust.EncryptionSettings();
  settings.historyVisibility = HISTORY[facts.history] ?? rust.HistoryVisibility.Shared;
  settings.sharingStrategy = only ? rust.CollectStrategy.onlyTrustedDevices() : rust.CollectStrategy.allDevices();
  const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) > 0;
  const { rotation_period_ms: period, rotation_period_msgs: messages } = encryption ?? {};
  if (isCount(period)) settings.rotationPeriod = BigInt(period) * 1000n;
  if (isCount(messages)) settings.rotationPeriodMessages = BigInt(messages);
  return settings;
}
