import { createEmulator } from 'emulate';
import { proxy } from 'hono/proxy';
import { serveOnLoopback } from './loopback.ts';
import { freePort } from './machine.ts';

export interface Emulator {
  url: string;
  /** All that it was asked. It takes any bearer token, so a test looks here for the one that it got. */
  requests: { method: string; path: string; authorization: string | null }[];
  /** The access and refresh tokens that it gave out. */
  tokens: string[];
  /** The tokens that it was asked to revoke. */
  revoked: string[];
  /** Arranges sample data, and leaves no trace in `requests`. */
  arrange(method: string, path: string, body?: object): Promise<unknown>;
  stop(): Promise<void>;
}

type Emulated = 'google' | 'github' | 'slack' | 'linear';

/** Puts the request to the emulator, at this URL. `as` is one of its `accounts`, in place of the request's own token. */
export type Forward = (url: URL, as?: string) => Promise<Response>;

/** Answers where the package lacks something, or is laxer than the vendor. `undefined` leaves the request to the emulator. */
export type StandIn = (request: Request, forward: Forward) => Promise<Response | undefined> | undefined;

/** One service of the `emulate` package, behind a front that keeps a record. */
export async function startEmulator(
  service: Emulated,
  tokenPath: string,
  seed: Record<string, unknown>,
  standIn?: StandIn,
  accounts?: readonly string[],
): Promise<Emulator> {
  const record: Pick<Emulator, 'requests' | 'tokens' | 'revoked'> = { requests: [], tokens: [], revoked: [] };
  const port = await freePort();
  const behind = `http://127.0.0.1:${port}`;
  const front = await serveOnLoopback(async (request) => {
    const url = new URL(request.url);
    const { pathname, search } = url;
    record.requests.push({
      method: request.method,
      path: pathname + search,
      authorization: request.headers.get('authorization'),
    });
    if (pathname.endsWith('revoke')) record.revoked.push(...new URLSearchParams(await request.clone().text()).getAll('token'));
    const forward: Forward = (to, as) => {
      const headers = as && { ...Object.fromEntries(request.headers), authorization: `Bearer ${as}` };
      return proxy(behind + to.pathname + to.search, { raw: request, redirect: 'manual', ...(headers && { headers }) });
    };
    const response = (await standIn?.(request, forward)) ?? (await forward(url));
    if (pathname === tokenPath && response.ok) {
      const { access_token, refresh_token, authed_user } = await response.clone().json();
      record.tokens.push(...[access_token, refresh_token, authed_user?.access_token].filter(Boolean));
    }
    return response;
  });
  const tokens = accounts && Object.fromEntries(accounts.map((login) => [login, { login }]));
  const emulator = await createEmulator({ service, port, baseUrl: front.url, seed: { tokens, [service]: seed } }).catch(
    async (error) => {
      await front.stop();
      throw error;
    },
  );
  return {
    ...record,
    url: front.url,
    async arrange(method, path, body): Promise<unknown> {
      const headers = { authorization: 'Bearer setup', 'content-type': 'application/json' };
      const text = await (await fetch(behind + path, { method, headers, body: JSON.stringify(body) })).text();
      return JSON.parse(text || 'null');
    },
    stop: () => front.stop().then(emulator.close),
  };
}
