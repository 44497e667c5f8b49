import { randomBytes } from 'node:crypto';
import { deriveRecoveryKeyFromPassphrase } from 'matrix-js-sdk/lib/crypto-api/key-passphrase.js';
import { decodeRecoveryKey, encodeRecoveryKey } from 'matrix-js-sdk/lib/crypto-api/recovery-key.js';
import {
  type AccountDataClient,
  type PassphraseInfo,
  SECRET_STORAGE_ALGORITHM_V1_AES,
  ServerSideSecretStorageImpl,
} from 'matrix-js-sdk/lib/secret-storage.js';
import { randomToken } from '../../../core/ids.ts';
import { isRefused, path } from '../client/homeserver.ts';
import type { Session } from '../client/session.ts';

const NAMES = ['m.cross_signing.master', 'm.cross_signing.self_signing', 'm.cross_signing.user_signing'] as const;
const KEY_NAME = 'connect-bot';
const ITERATIONS = 500_000;

/** The private master, self-signing and user-signing keys. */
export type IdentityKeys = [string, string, string];

type Key = Uint8Array<ArrayBuffer>;

/**
 * The account's secret storage, in the form that other clients read. A secret that opens it is a recovery key, or else is
 * taken as a passphrase.
 */
export class SecretStorage {
  readonly #storage: ServerSideSecretStorageImpl;
  #opened: [id: string, key: Key] | null = null;

  constructor(session: Pick<Session, 'user' | 'get' | 'put'>) {
    const endpoint = (type: string): string => path`/user/${session.user}/account_data/${type}`;
    const accountData = {
      getAccountDataFromServer: (type: string): Promise<unknown> =>
        session.get(endpoint(type)).catch((error: unknown) => (isRefused(error, 404) ? null : Promise.reject(error))),
      setAccountData: (type: string, content: object): Promise<unknown> => session.put(endpoint(type), content),
    };
    this.#storage = new ServerSideSecretStorageImpl(accountData as AccountDataClient, {
      getSecretStorageKey: async () => this.#opened,
    });
  }

  /** Whether a person set it up in a client. It may then hold more than the bot knows of. */
  async isForeign(): Promise<boolean> {
    const current = await this.#storage.getKey();
    return current !== null && current[1].name !== KEY_NAME;
  }

  /** `undefined` if the secret does not open it, or the keys are not there. */
  async read(secret: string): Promise<IdentityKeys | undefined> {
    const id = await this.#open(secret);
    if (!id) return undefined;
    const keys = await Promise.all(
      NAMES.map(async (name) => (await this.#storage.isStored(name))?.[id] && this.#storage.get(name)),
    );
    return keys.every(Boolean) ? (keys as IdentityKeys) : undefined;
  }

  /** Replaces the storage's key, unless the secret opens it already. */
  async write(secret: string, keys: IdentityKeys): Promise<void> {
    const id = (await this.#open(secret)) ?? (await this.#addKey(secret));
    for (const [at, name] of NAMES.entries()) await this.#storage.store(name, keys[at] as string, [id]);
    await this.#storage.setDefaultKeyId(id);
  }

  async #open(secret: string): Promise<string | undefined> {
    const current = await this.#storage.getKey();
    if (current?.[1].algorithm !== SECRET_STORAGE_ALGORITHM_V1_AES) return undefined;
    const [id, info] = current;
    const key = asRecoveryKey(secret) ?? (info.passphrase && (await derive(secret, info.passphrase)));
    if (!key || !(await this.#storage.checkKey(key, info))) return undefined;
    this.#opened = [id, key];
    return id;
  }

  async #addKey(secret: string): Promise<string> {
    const given = asRecoveryKey(secret);
    const passphrase: PassphraseInfo = { algorithm: 'm.pbkdf2', iterations: ITERATIONS, salt: randomToken() };
    const key = given ?? (await derive(secret, passphrase));
    const options = { name: KEY_NAME, key, ...(!given && { passphrase }) };
    const { keyId } = await this.#storage.addKey(SECRET_STORAGE_ALGORITHM_V1_AES, options);
    this.#opened = [keyId, key];
    return keyId;
  }
}

export function newRecoveryKey(): string {
  return encodeRecoveryKey(randomBytes(32)) as string;
}

function asRecoveryKey(secret: string): Key | undefined {
  try {
    return decodeRecoveryKey(secret.replace(/\s/g, ''));
  } catch {
    return undefined;
  }
}

function derive(passphrase: string, { salt, iterations, bits }: PassphraseInfo): Promise<Key> {
  return deriveRecoveryKeyFromPassphrase(passphrase, salt, iterations, bits);
}
