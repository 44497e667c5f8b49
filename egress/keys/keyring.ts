import { hkdfSync } from 'node:crypto';
import type { KeyPair } from 'hpke';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../../core/refusal.ts';
import { seal, sealContext, sealedParts, suite } from '../../core/seal.ts';
import type { Credential, WorkspaceKey } from '../protocol.ts';
import { ensureKeyFile, type MasterKeys, readMasterKeys } from './key-file.ts';

/** A workspace's key under one master key. */
export interface DerivedKey extends WorkspaceKey {
  pair: KeyPair<Awaited<ReturnType<typeof suite.DeserializePublicKey>>>;
}

/** Derives each workspace's key pair from the master keys, so that the egress stores nothing else. */
export class Keyring {
  readonly #path: string;
  readonly #derived = new LRUCache<string, DerivedKey>({ max: 1000 });
  #masters: MasterKeys;

  private constructor(path: string, masters: MasterKeys) {
    this.#path = path;
    this.#masters = masters;
  }

  static async load(path: string): Promise<Keyring> {
    await ensureKeyFile(path);
    return new Keyring(path, await readMasterKeys(path));
  }

  /** Reads the file again, which is how a rotation takes effect. */
  async current(workspace: string): Promise<DerivedKey> {
    this.#masters = await readMasterKeys(this.#path);
    return this.named(workspace, this.#masters.current);
  }

  async named(workspace: string, key: string): Promise<DerivedKey> {
    if (!this.#masters.byId.has(key)) this.#masters = await readMasterKeys(this.#path);
    const master = this.#masters.byId.get(key);
    if (!master) {
      throw new Refusal(
        'sealed',
        'This account was sealed under a master key that the egress lacks. Restore the key file, or connect again.',
      );
    }
    const name = `${key} ${workspace}`;
    let derived = this.#derived.get(name);
    if (!derived) {
      const seed = hkdfSync('sha256', master, workspace, 'matrix-connect-bot workspace key v1', suite.KEM.Nsk);
      const pair = await suite.DeriveKeyPair(new Uint8Array(seed));
      derived = { key, pair, publicKey: Buffer.from(await suite.SerializePublicKey(pair.publicKey)).toString('base64url') };
      this.#derived.set(name, derived);
    }
    return derived;
  }
}

export async function openSecrets({ pair }: DerivedKey, { binding, secrets }: Credential): Promise<Map<string, string>> {
  const opened = new Map<string, string>();
  for (const [field, sealed] of Object.entries(secrets)) {
    const parts = sealedParts(sealed);
    const secret =
      parts && (await suite.Open(pair, parts.encapsulated, parts.ciphertext, sealContext(binding, field)).catch(() => {}));
    if (!secret) {
      throw new Refusal(
        'sealed',
        `The secret "${field}" does not open: it, or where it may go, was changed after sealing. Connect again.`,
      );
    }
    opened.set(field, Buffer.from(secret).toString());
  }
  return opened;
}

export async function sealSecrets(
  { key, publicKey }: WorkspaceKey,
  binding: string,
  secrets: ReadonlyMap<string, string>,
): Promise<Credential> {
  const sealed = [...secrets].map(async ([field, secret]) => [field, await seal(publicKey, binding, field, secret)]);
  return { v: 1, key, binding, secrets: Object.fromEntries(await Promise.all(sealed)) };
}
