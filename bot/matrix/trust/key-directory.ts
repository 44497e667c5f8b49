import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../../core/clock.ts';
import type { UserDevice, UserKeys } from '../../transport.ts';
import { type Device, type SenderKeys, userIds } from '../crypto/device.ts';
import { deviceWith, type KeysAnswer, userKeysOf } from './user-keys.ts';

/** A sync names each user whose keys have changed. This bounds the harm where a homeserver leaves one out. */
const KEPT = 10 * MINUTE;

/** What owners' homeservers publish of their identities and devices. */
export class KeyDirectory {
  readonly #device: Device;
  readonly #known = new LRUCache<string, Promise<UserKeys | undefined>>({ max: 10_000, ttl: KEPT });

  constructor(device: Device) {
    this.#device = device;
  }

  devicesChanged(users: readonly string[]): void {
    for (const user of users) this.#known.delete(user);
  }

  /** `undefined` if the user's homeserver does not answer ours. */
  async keys(user: string): Promise<UserKeys | undefined> {
    const query = this.#known.get(user) ?? this.#query(user);
    this.#known.set(user, query);
    let keys: UserKeys | undefined;
    try {
      keys = await query;
      return keys;
    } finally {
      if (!keys) this.#known.delete(user);
    }
  }

  /** The user's keys, and the device among them that has the sender's. */
  async sender(user: string, sender: SenderKeys | undefined): Promise<{ keys?: UserKeys; device?: UserDevice }> {
    const look = async (): Promise<{ keys?: UserKeys; device?: UserDevice }> => {
      const keys = await this.keys(user);
      return { keys, device: keys && sender && deviceWith(keys, sender) };
    };
    const wasKnown = this.#known.has(user);
    const { keys, device } = await look();
    const settled = device && (!keys?.identity || device.signedBy.includes(keys.identity.selfSigning));
    if (settled || !wasKnown) return { keys, device };
    // A message can overtake the news that its device exists, or has been signed.
    this.#known.delete(user);
    return look();
  }

  async #query(user: string): Promise<UserKeys | undefined> {
    const answer = await this.#device.request<KeysAnswer>(this.#device.machine.queryKeysForUsers(userIds([user])));
    return Object.hasOwn(answer.failures ?? {}, user.slice(user.indexOf(':') + 1)) ? undefined : userKeysOf(answer, user);
  }
}
