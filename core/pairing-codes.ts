import { hash, randomInt } from 'node:crypto';
import { MINUTE } from './clock.ts';

// A short pairing code is stored, and there is room for only so many. A long one names its browser's cookie, and is stored nowhere.

export const CODE_LIFE = 15 * MINUTE;

/** No I, O, 0 or 1, which are misread. */
const [LETTERS, DIGITS] = ['ABCDEFGHJKLMNPQRSTUVWXYZ', '23456789'];

export function newShortCode(): string {
  const draw = (alphabet: string): string => Array.from({ length: 4 }, () => alphabet[randomInt(alphabet.length)]).join('');
  return `${draw(LETTERS)}-${draw(DIGITS)}`;
}

/** The digest's first signs, of five bits each. */
function signsOf(text: string, count: number): string {
  return Array.from(hash('sha256', text, 'buffer').subarray(0, count), (byte) => (LETTERS + DIGITS)[byte % 32]).join('');
}

const inGroups = (signs: string): string => signs.replace(/.{4}(?!$)/g, '$&-');

/** The id that the cookie's session gets if it is paired by a long code. */
export function longIdOf(cookie: string): string {
  return inGroups(signsOf(`long code ${cookie}`, 20));
}

/** Its last group shows a slip in typing, and its age. */
export function longCodeOf(id: string, now: number): string {
  return `${id}-${signsOf(`${id} ${Math.floor(now / CODE_LIFE)}`, 4)}`;
}

/** The session's id, if this is a long code that still counts. It does for one to two `CODE_LIFE`s. */
export function idInLongCode(code: string, now: number): string | undefined {
  const id = code.slice(0, -5);
  return id.includes('-') && [now, now - CODE_LIFE].some((made) => longCodeOf(id, made) === code) ? id : undefined;
}

/** The code in its own spelling, if the message is one: in any case, and with any dash. A short one needs none. */
export function codeIn(text: string): string | undefined {
  if (text.length > 50) return undefined;
  const bare = text.replace(/^[\s`"'*]+|[\s`"'*.!]+$/g, '').toUpperCase();
  if (/^[A-HJ-NP-Z2-9]{4}(?:\p{Pd}[A-HJ-NP-Z2-9]{4}){5}$/u.test(bare)) return bare.replace(/\p{Pd}/gu, '-');
  const found = /^([A-Z]{4})[\s\p{Pd}]{0,3}(\d{4})$/u.exec(bare);
  // "june 2027" answers a question; with a space, only what could be a code counts as one.
  if (!found || (/[A-Z]\s+\d/.test(bare) && /[IO01]/.test(bare))) return undefined;
  return `${found[1]}-${found[2]}`;
}
