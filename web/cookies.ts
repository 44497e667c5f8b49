import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import * as z from 'zod';
import { SESSION_LIFE } from '../connections/sign-in/sessions.ts';
import { objectIn } from '../core/body.ts';
import { MINUTE, SECOND } from '../core/clock.ts';
import { CODE_LIFE } from '../core/pairing-codes.ts';
import { clipped } from '../core/text/plain.ts';

const SESSION = 'connect-bot-session';
const LONG_CODE = 'connect-bot-code';
const NOTE = 'connect-bot-note';
/** A cookie holds 4 KB, and one character may take nine bytes of it. */
const LONGEST_NOTE = 400;

const noteSchema = z.object({ tone: z.enum(['good', 'caution', 'bad']), text: z.string() });

/** What came of an action, for the page that the browser is sent to next. */
export type Note = z.infer<typeof noteSchema>;

export class Cookies {
  readonly #options: CookieOptions;

  constructor(publicUrl: string) {
    const https = publicUrl.startsWith('https:');
    this.#options = { httpOnly: true, sameSite: 'Lax', path: '/', ...(https && { secure: true, prefix: 'host' }) };
  }

  session(c: Context): string | undefined {
    return getCookie(c, SESSION, this.#options.prefix);
  }

  /** It is set once, with the code, because the page may be closed by the time that the code is sent. */
  setSession(c: Context, value: string): void {
    setCookie(c, SESSION, value, { ...this.#options, maxAge: (CODE_LIFE + SESSION_LIFE) / SECOND });
  }

  longCode(c: Context): string | undefined {
    return getCookie(c, LONG_CODE, this.#options.prefix);
  }

  setLongCode(c: Context, code: string): void {
    setCookie(c, LONG_CODE, code, { ...this.#options, maxAge: CODE_LIFE / SECOND });
  }

  dropLongCode(c: Context): void {
    deleteCookie(c, LONG_CODE, this.#options);
  }

  leaveNote(c: Context, tone: Note['tone'], text: string): void {
    const note: Note = { tone, text: clipped(text, LONGEST_NOTE) };
    setCookie(c, NOTE, JSON.stringify(note), { ...this.#options, maxAge: MINUTE / SECOND });
  }

  takeNote(c: Context): Note | undefined {
    const value = getCookie(c, NOTE, this.#options.prefix);
    if (!value) return undefined;
    deleteCookie(c, NOTE, this.#options);
    return noteSchema.safeParse(objectIn(value)).data;
  }
}
