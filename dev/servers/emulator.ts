import { createEmulator } from 'emulate';
import { proxy } from 'hono/proxy';
import { serveOnLoopback } from './loopback.ts';
import { freePort } from './machine.ts';

/** A service on loopback that keeps a record. */
export interface Recorded {
  url: string;
  /** All that it was asked. An emulator takes any bearer token, so a test looks here for the one that it got. */
  requests: { method: string; path: string; authorization: string | null }[];
  /** The access and refresh tokens that it gave out. */
  tokens: string[];
  /** The tokens that it was asked to revoke. */
  revoked: string[];
  stop(): Promise<void>;
}

export interface Emulator extends Recorded {
  /** Arranges sample data, and leaves no trace in `requests`. */
  arrange(method: string, path: string, body?: object): Promise<unknown>;
}

type Emulated = 'github' | 'slack' | 'linear';

/** Puts the request to the emulator, at this URL. */
export type Forward = (url: URL) => Promise<Response>;

/** Answers where the package lacks something, or is laxer than the vendor. `undefined` leaves the request to the emulator. */
export type StandIn = (request: Request, forward: Forward) => Promise<Response | undefined> | undefined;

export async function serveRecorded(tokenPath: string, answer: (request: Request) => Promise<Response>): Promise<Recorded> {
  const record: Pick<Recorded, 'requests' | 'tokens' | 'revoked'> = { requests: [], tokens: [], revoked: [] };
  const { url, stop } = await serveOnLoopback(async (request) => {
    const { pathname, search } = new URL(request.url);
    record.requests.push({
      method: request.method,
      path: pathname + search,
      authorization: request.headers.get('authorization'),
    });
    if (pathname.endsWith('revoke')) record.revoked.push(...new URLSearchParams(await request.clone().text()).getAll('token'));
    const response = await answer(request);
    if (pathname === tokenPath && response.ok) {
      const { access_token, refresh_token, authed_user } = await response.clone().json();
      record.tokens.push(...[access_token, refresh_token, authed_user?.access_token].filter(Boolean));
    }
    return response;
  });
  return { ...record, url, stop };
}

/** One service of the `emulate` package, behind a front that keeps a record. */
export async function startEmulator(
  service: Emulated,
  tokenPath: string,
  seed: Record<string, unknown>,
  standIn?: StandIn,
): Promise<Emulator> {
  const port = await freePort();
  const behind = `http://127.0.0.1:${port}`;
  const front = await serveRecorded(tokenPath, async (request) => {
    const forward: Forward = (to) => proxy(behind + to.pathname + to.search, { raw: request, redirect: 'manual' });
    return (await standIn?.(request, forward)) ?? forward(new URL(request.url));
  });
  const emulator = await createEmulator({ service, port, baseUrl: front.url, seed: { [service]: seed } }).catch(async (error) => {
    await front.stop();
    throw error;
  });
  return {
    ...front,
    async arrange(method, path, body): Promise<unknown> {
      const headers = { authorization: 'Bearer setup', 'content-type': 'application/json' };
      const text = await (await fetch(behind + path, { method, headers, body: JSON.stringify(body) })).text();
      return JSON.parse(text || 'null');
    },
    stop: () => front.stop().then(emulator.close),
  };
}
