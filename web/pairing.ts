import Bowser from 'bowser';
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import type { Parts } from '../connections/parts.ts';
import { movePairing, noteBrowserUse } from '../connections/settings.ts';
import { findLinkRoom } from '../connections/sign-in/links.ts';
import {
  beginPairing,
  endSessions,
  hasRoomForCode,
  noteTimezone,
  type Session,
  sessionByCookie,
  sessionTopic,
  UNNAMED_BROWSER,
} from '../connections/sign-in/sessions.ts';
import { randomToken } from '../core/ids.ts';
import { idInLongCode, longCodeOf, longIdOf } from '../core/pairing-codes.ts';
import { isOwner } from '../core/people.ts';
import type { Cookies } from './cookies.ts';
import { jsonOf } from './guard.ts';
import { banner, copyable, type Html, messagePage } from './layout.ts';
import { longPoll } from './long-poll.ts';

/** `over`: the code was sent, or has lapsed. Either way the page loads again. */
export type PairingState = 'waiting' | 'over' | 'no_cookie';

export type OwnerSession = Session & { owner: string };

const waitSchema = z.object({ code: z.string(), timezone: z.string().max(100).optional() });

/** Who a browser is, and the page on which it gets to be somebody. */
export class Pairing {
  readonly #parts: Pick<Parts, 'store' | 'people'>;
  readonly #cookies: Cookies;

  constructor(parts: Pick<Parts, 'store' | 'people'>, cookies: Cookies) {
    this.#parts = parts;
    this.#cookies = cookies;
  }

  /** A session whose user is no longer an owner counts as none. */
  async signedIn(c: Context): Promise<OwnerSession | undefined> {
    const session = await this.#session(c);
    if (!session?.owner || !isOwner(session.owner, this.#parts.people)) return undefined;
    // A long code does not say which browser it came from.
    const browser = session.browser === UNNAMED_BROWSER ? browserName(c.req.header('user-agent')) : session.browser;
    await noteBrowserUse(this.#parts.store, session, browser);
    // Or after a sign-out the page would offer to sign the old cookie in again.
    if (this.#cookies.longCode(c)) this.#cookies.dropLongCode(c);
    return { ...session, owner: session.owner };
  }

  /** Shows the browser its code: the one that it has, or else a new one. With a `link`, only that link's owner can use it. */
  async page(c: Context, link: string | null): Promise<Response> {
    const { store } = this.#parts;
    const known = await this.#session(c);
    const chat = link ? await findLinkRoom(store.db, link) : undefined;
    if (known?.code && known.link !== link) await store.write((tx) => movePairing(tx, known, link));
    // A long code is bound to no link, and a link has room of its own for short ones.
    const shown = link ? known?.code : await this.#code(c);
    if (shown) return c.html(pairingPage(shown, chat));
    // The code was sent a moment ago, and a new cookie would undo that.
    if (await this.signedIn(c)) return c.redirect(c.req.path + new URL(c.req.url).search);
    return c.html(pairingPage(await this.#newCode(c, link), chat));
  }

  routes(): Hono {
    const { store } = this.#parts;
    return new Hono()
      .post('/pairing/wait', async (c) => {
        const { code, timezone } = await jsonOf(c, waitSchema);
        const cookie = this.#cookies.session(c);
        if (!cookie) return c.json<PairingState>('no_cookie');
        const session = await this.#noteTimezone(c, timezone);
        const state = await longPoll<PairingState>(store, {
          topic: sessionTopic(session?.id ?? longIdOf(cookie)),
          signal: c.req.raw.signal,
          read: async () => ((await this.#code(c)) === code ? 'waiting' : 'over'),
          isNews: (found) => found === 'over',
        });
        if (!session) await this.#noteTimezone(c, timezone);
        return c.json(state);
      })
      .post('/pairing/end', async (c) => {
        const session = await this.signedIn(c);
        if (session) await store.write((tx) => endSessions(tx, session.owner, session.id));
        return c.json({});
      });
  }

  /** It comes with a new cookie. Once strangers have used up the room for short codes, it is a long one. */
  async #newCode(c: Context, link: string | null): Promise<string> {
    const { store } = this.#parts;
    const browser = browserName(c.req.header('user-agent'));
    const begun = await store.write(async (tx) =>
      link || (await hasRoomForCode(tx)) ? beginPairing(tx, browser, link) : undefined,
    );
    const cookie = begun?.cookie ?? randomToken();
    this.#cookies.setSession(c, cookie);
    if (begun?.session.code) return begun.session.code;
    const code = longCodeOf(longIdOf(cookie), store.clock.now());
    this.#cookies.setLongCode(c, code);
    return code;
  }

  /** The code that the browser waits with. */
  async #code(c: Context): Promise<string | undefined> {
    const session = await this.#session(c);
    if (session) return session.code ?? undefined;
    const [cookie, code] = [this.#cookies.session(c), this.#cookies.longCode(c)];
    return cookie && code && idInLongCode(code, this.#parts.store.clock.now()) === longIdOf(cookie) ? code : undefined;
  }

  /** Returns the browser's session. With a long code, it has none until that is sent. */
  async #noteTimezone(c: Context, timezone: string | undefined): Promise<Session | undefined> {
    const session = await this.#session(c);
    if (session && timezone && !session.timezone) await this.#parts.store.write((tx) => noteTimezone(tx, session, timezone));
    return session;
  }

  async #session(c: Context): Promise<Session | undefined> {
    const { db, clock } = this.#parts.store;
    const cookie = this.#cookies.session(c);
    return cookie ? sessionByCookie(db, cookie, clock.now()) : undefined;
  }
}

/** "Firefox on Android". Only names that Bowser knows are used, since the owner reads this in chat and anybody can write a user agent. */
export function browserName(userAgent = ''): string {
  const { browser, os } = Bowser.parse(userAgent.slice(0, 500) || '-');
  const name = Object.values(Bowser.BROWSER_MAP).find((known) => known === browser.name) ?? UNNAMED_BROWSER;
  return os.name ? `${name} on ${os.name}` : name;
}

/** `chat` is the DM in which the link was posted. An address in Matrix's own scheme opens the app with no page between. */
function pairingPage(code: string, chat: string | undefined): Html {
  const address = chat && `matrix:roomid/${encodeURIComponent(chat.slice(1)).replaceAll('%3A', ':')}`;
  return messagePage({
    icon: 'chat',
    title: 'Confirm that it’s you',
    text: 'Send this code to the bot in your direct chat. This page then moves on by itself.',
    script: 'pairing',
    more: html`${copyable('code', code, 'code')}
      ${address && html`<a class="button primary large" id="to-chat" href="${address}">Copy it and open the chat</a>`}
      <p class="waiting" id="waiting" role="status">Waiting for your message</p>
      <div id="no-cookie" hidden>${banner('bad', 'This browser keeps no cookies for this site, so it cannot be signed in. Allow them, and reload the page.')}</div>
      <noscript>${banner('caution', 'JavaScript is off, so reload this page once you have sent the code.')}</noscript>
      <p class="fine">You can close this page meanwhile. The code signs in this browser only, for 30 days. Never send a code that somebody else gave you.</p>`,
  });
}
