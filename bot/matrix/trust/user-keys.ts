import { createPublicKey, verify } from 'node:crypto';
import canonicalJson from 'fast-json-stable-stringify';
import * as z from 'zod';
import type { Identity, UserDevice, UserKeys } from '../../transport.ts';
import type { SenderKeys } from '../crypto/device.ts';

/** The answer of `/keys/query`. Whoever has a user's password writes its contents, so nothing in it counts unless it is signed. */
export interface KeysAnswer {
  device_keys?: Record<string, Record<string, unknown>>;
  master_keys?: Record<string, unknown>;
  self_signing_keys?: Record<string, unknown>;
  failures?: object;
}

const signedSchema = z.looseObject({
  user_id: z.string(),
  keys: z.record(z.string(), z.string()),
  signatures: z.record(z.string(), z.record(z.string(), z.string())).optional(),
});

type Signed = z.infer<typeof signedSchema>;

const LONGEST_NAME = 60;

export function userKeysOf(answer: KeysAnswer, user: string): UserKeys {
  const devices = Object.entries(answer.device_keys?.[user] ?? {}).flatMap(([id, raw]) => deviceOf(raw, user, id) ?? []);
  return { identity: identityOf(answer, user), devices };
}

/** Another login can publish the same public keys under its own id, so a signature of any such entry counts for them all. */
export function deviceWith({ devices }: UserKeys, { curve25519, ed25519 }: SenderKeys): UserDevice | undefined {
  const found = devices.filter((each) => each.curve25519 === curve25519 && each.ed25519 === ed25519);
  return found[0] && { ...found[0], signedBy: found.flatMap(({ signedBy }) => signedBy) };
}

function identityOf(answer: KeysAnswer, user: string): Identity | undefined {
  const masterKey = signedOf(answer.master_keys?.[user], user);
  const selfSigningKey = signedOf(answer.self_signing_keys?.[user], user);
  const [master, selfSigning] = [masterKey, selfSigningKey].map((key) => Object.values(key?.keys ?? {})[0]);
  if (!master || !selfSigning || !selfSigningKey) return undefined;
  return signersOf(selfSigningKey).includes(master) ? { master, selfSigning } : undefined;
}

function deviceOf(raw: unknown, user: string, id: string): UserDevice | undefined {
  const device = signedOf(raw, user);
  const [ed25519, curve25519] = [device?.keys[`ed25519:${id}`], device?.keys[`curve25519:${id}`]];
  if (device?.device_id !== id || !ed25519 || !curve25519) return undefined;
  const name: unknown = Object(device.unsigned).device_display_name;
  return {
    name: (typeof name === 'string' && name ? `${name.slice(0, LONGEST_NAME)} (${id.slice(0, 20)})` : id.slice(0, LONGEST_NAME))
      .toWellFormed()
      .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' '),
    ed25519,
    curve25519,
    signedBy: signersOf(device),
  };
}

function signedOf(raw: unknown, user: string): Signed | undefined {
  // The original and not zod's copy, since a signature covers every member.
  return signedSchema.safeParse(raw).data?.user_id === user ? (raw as Signed) : undefined;
}

/** The user's cross-signing keys whose signatures hold. Such a key's id is the key itself (client-server API, "Cross-signing"). */
function signersOf({ signatures, unsigned: _, ...signed }: Signed): string[] {
  const message = Buffer.from(canonicalJson(signed));
  return Object.entries(signatures?.[signed.user_id] ?? {}).flatMap(([id, signature]) => {
    const key = /^ed25519:([A-Za-z\d+/]{43})$/.exec(id)?.[1];
    if (!key) return [];
    const jwk = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(key, 'base64').toString('base64url') };
    return verify(null, message, createPublicKey({ key: jwk, format: 'jwk' }), Buffer.from(signature, 'base64')) ? [key] : [];
  });
}
