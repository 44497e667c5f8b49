import type { SignIn } from '../../connections/sign-in/sign-in.ts';
import { seal } from '../../core/seal.ts';
import { consent } from '../../dev/servers/consent.ts';

/** What a browser does on the connect page, over plain HTTP. */
export class Page {
  #cookie = '';

  /** `send` takes the pairing code to the bot. */
  async pair(botUrl: string, send: (code: string) => Promise<unknown>): Promise<this> {
    const response = await fetch(`${botUrl}/settings`);
    this.#cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? '';
    await send(/\b[A-Z\d]{4}-[A-Z\d]{4}\b/.exec(await response.text())?.[0] ?? '');
    return this;
  }

  /** Follows the link in a card and types the key. Returns when its POST began, by `performance.now()`. */
  async connect(card: string, app: string, field: string, secret: string): Promise<number> {
    const link = /http\S+\/connect\/[\w-]+/.exec(card)?.[0] ?? '';
    const form = { app, method: 'key', fields: {} };
    const { key, publicKey, binding } = await this.#post<Awaited<ReturnType<SignIn['prepare']>>>(`${link}/prepare`, form);
    const secrets = { [field]: await seal(publicKey, binding, field, secret) };
    const began = performance.now();
    await this.#post(link, { ...form, key, secrets, levels: { reads: 'allow', writes: 'ask' } });
    return began;
  }

  /** Follows the link in a card, and signs in on a stand-in's own page. */
  async signIn(card: string, app: string): Promise<void> {
    const link = /http\S+\/connect\/[\w-]+/.exec(card)?.[0] ?? '';
    const form = { app, method: 'oauth', fields: {} };
    const { key } = await this.#post<{ key: string }>(`${link}/prepare`, form);
    const { next } = await this.#post<{ next: string }>(link, {
      ...form,
      key,
      secrets: {},
      levels: { reads: 'allow', writes: 'ask' },
    });
    const callback = new URL(`/oauth/callback?${new URLSearchParams(await consent(next))}`, link);
    const response = await fetch(callback, { headers: { cookie: this.#cookie }, redirect: 'manual' });
    if (response.status !== 303) throw new Error(`The sign-in ended with ${response.status}: ${await response.text()}`);
  }

  async #post<T>(url: string, body: object): Promise<T> {
    const headers = { cookie: this.#cookie, origin: new URL(url).origin };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`The connect page answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
}
