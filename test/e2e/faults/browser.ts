import { seal } from '../../../core/seal.ts';

const LEVELS = { reads: 'allow', writes: 'ask' };

type Shown = { page: 'used' | 'settings' } | { page: 'form'; app: string } | { page: 'pairing'; code: string };

/** What the pages' own scripts and forms do, over plain HTTP. A call throws if the bot dies under it. */
export class Browser {
  readonly cookies = new Map<string, string>();
  readonly #origin: string;
  readonly #onPost: () => void;

  constructor(origin: string, onPost = () => {}) {
    this.#origin = origin;
    this.#onPost = onPost;
  }

  async opens(link: string): Promise<Shown> {
    const { status, text } = await this.#request(link);
    if (status === 410 && text.includes('has been used')) return { page: 'used' };
    const app = /data-app="([^"]+)"/.exec(text)?.[1];
    if (status === 200 && app) return { page: 'form', app };
    if (status === 200 && text.includes('Integrations')) return { page: 'settings' };
    const code = /\b[A-Z]{4}-\d{4}\b/.exec(text)?.[0];
    if (status !== 200 || !code) throw new Error(`The link gave ${status}: ${text.replace(/<[^>]*>|\s+/g, ' ')}`);
    return { page: 'pairing', code };
  }

  async submitsKey(link: string, app: string, secret: string) {
    const form = { app, method: 'key', fields: {} };
    const { key, publicKey, binding } = await this.#json(`${link}/prepare`, form);
    const secrets = { api_key: await seal(publicKey, binding, 'api_key', secret) };
    await this.#json(link, { ...form, key, secrets, levels: LEVELS });
  }

  /** `consent` is the owner's visit to the provider's page, and gives the code. */
  async signsInWithOAuth(link: string, app: string, consent: (page: URL) => string) {
    const form = { app, method: 'oauth', fields: {} };
    const { key } = await this.#json(`${link}/prepare`, form);
    const page = new URL((await this.#json(link, { ...form, key, secrets: {}, levels: LEVELS })).next);
    this.#onPost();
    await this.#request(
      `/oauth/callback?${new URLSearchParams({ state: page.searchParams.get('state')!, code: consent(page) })}`,
    );
  }

  async savesLevels(link: string, app: string) {
    await this.#request(`${link}/levels`, String(new URLSearchParams({ app, ...LEVELS })), 'application/x-www-form-urlencoded');
  }

  /** Throws unless this browser is signed in. */
  async readsSettings() {
    const { status, text } = await this.#request('/settings');
    if (status !== 200 || !text.includes('Integrations')) throw new Error(`Settings gave ${status}.`);
    return text;
  }

  /** Says whether Settings had an account to disconnect. */
  async disconnects() {
    const path = /\/settings\/accounts\/[\w-]+\/disconnect/.exec(await this.readsSettings())?.[0];
    if (path) await this.#request(path, '', 'application/x-www-form-urlencoded');
    return path !== undefined;
  }

  async #json(url: string, body: object) {
    const { status, text } = await this.#request(url, JSON.stringify(body), 'application/json');
    if (status !== 200) throw new Error(`The page's request gave ${status}: ${text}`);
    return JSON.parse(text);
  }

  async #request(url: string, body?: string, type?: string) {
    if (type) this.#onPost();
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(new URL(url, this.#origin), {
      method: type ? 'POST' : 'GET',
      body,
      headers: { cookie, origin: this.#origin, ...(type && { 'content-type': type }) },
      redirect: 'manual',
    });
    for (const header of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(header)!;
      this.cookies.set(name, value);
    }
    return { status: response.status, text: await response.text() };
  }
}
