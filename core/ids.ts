import { hash, randomBytes, randomInt } from 'node:crypto';

/** Names a row. Unguessable, but not treated as a secret. */
export function randomId(): string {
  return randomBytes(12).toString('hex');
}

/** A bearer secret: a link, a cookie, an API token. Store its `digest` only. */
export function randomToken(): string {
  return randomBytes(24).toString('base64url');
}

export function digest(value: string | Uint8Array): string {
  return hash('sha256', value);
}

let last = { now: 0, count: 0 };

/** 13 digits of epoch milliseconds, a dash and 8 hex digits: outside agents rely on this form. A process's ids sort by age. */
export function timedId(now: number): string {
  last = { now, count: now === last.now ? last.count + 1 : randomInt(2 ** 31) };
  return `${String(now).padStart(13, '0')}-${last.count.toString(16).padStart(8, '0')}`;
}
