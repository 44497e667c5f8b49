import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { Parts } from '../../connections/parts.ts';
import { objectIn } from '../../core/body.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { digest } from '../../core/ids.ts';
import { isOwner } from '../../core/people.ts';
import { ifRefused, Refusal } from '../../core/refusal.ts';

/** The bot's own. */
export interface Homeserver {
  url: string;
  /** Where it answers OpenID questions, if not at `url`. */
  openIdUrl?: string;
  /** The part of the bot's id after the colon. Without it, this homeserver is asked first about every token. */
  name?: string;
}

const SERVER_NAME = /^(\[[\da-f:.]{2,45}\]|[a-z\d.-]{1,255})(:\d{1,5})?$/i;

/** What a client gives a widget, as its homeserver issued it. */
export const openIdSchema = z.object({
  access_token: z.string().min(1).max(2000),
  matrix_server_name: z.string().regex(SERVER_NAME),
});

type OpenId = z.infer<typeof openIdSchema>;

const USER_INFO = '/_matrix/federation/v1/openid/userinfo';
/** How long a homeserver's word stands before it is asked again. */
const TRUST = 5 * MINUTE;
const PATIENCE = 15 * SECOND;

/** Tells who is looking at the panel. The OpenID token comes with each request, so the panel has no credential of its own. */
export class Viewers {
  readonly #parts: Pick<Parts, 'store' | 'log' | 'egress' | 'people'>;
  readonly #home: Homeserver;
  readonly #known = new LRUCache<string, { user: string; until: number }>({ max: 2000 });

  constructor(parts: Pick<Parts, 'store' | 'log' | 'egress' | 'people'>, home: Homeserver) {
    this.#parts = parts;
    this.#home = home;
  }

  /** The viewer, if they are an owner. Throws `not_signed_in` when their homeserver does not vouch for the token. */
  async ownerOf(openId: OpenId): Promise<string | undefined> {
    const { people, store } = this.#parts;
    const server = openId.matrix_server_name;
    const anyoneThere = people.owners.map((pattern) => `@*${pattern.slice(pattern.indexOf(':'))}`);
    if (!isOwner(`@x:${server}`, { owners: anyoneThere, team: [], collaborators: [] })) return undefined;
    const key = digest(`${server} ${openId.access_token}`);
    let known = this.#known.get(key);
    if (!known || known.until <= store.clock.now()) {
      known = { user: await this.#verify(openId), until: store.clock.now() + TRUST };
      this.#known.set(key, known);
    }
    return isOwner(known.user, people) ? known.user : undefined;
  }

  async #verify({ access_token, matrix_server_name: server }: OpenId): Promise<string> {
    const path = `${USER_INFO}?${new URLSearchParams({ access_token })}`;
    const { name } = this.#home;
    // A homeserver speaks for its own users only.
    const schema = z.object({ sub: z.string().refine((user) => /^@[^:]+:(.*)$/.exec(user)?.[1] === server) });
    let user = (name ?? server) === server ? schema.safeParse(await this.#askHome(path)).data?.sub : undefined;
    if (!user && name !== server) user = schema.safeParse(await this.#askOutside((await this.#find(server)) + path)).data?.sub;
    if (!user) throw new Refusal('not_signed_in', 'Your homeserver did not confirm who you are.');
    return user;
  }

  async #askHome(path: string): Promise<unknown> {
    const url = (this.#home.openIdUrl ?? this.#home.url) + path;
    const response = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(PATIENCE) }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (response?.ok) return answer;
    if (response?.status !== 401) {
      this.#parts.log.warn(
        { status: response?.status },
        'the homeserver does not answer OpenID questions; see matrix.openid_url',
      );
    }
    return undefined;
  }

  /** Server-server API, "Resolving server names", without its SRV records. */
  async #find(server: string): Promise<string> {
    const hasPort = (name: string): boolean => /:\d+$/.test(name);
    const literal = hasPort(server) || /^(\[.*\]|[\d.]+)$/.test(server);
    const wellKnown = literal ? undefined : await this.#askOutside(`https://${server}/.well-known/matrix/server`);
    const host = z.object({ 'm.server': z.string().regex(SERVER_NAME) }).safeParse(wellKnown).data?.['m.server'] ?? server;
    return `https://${hasPort(host) ? host : `${host}:8448`}`;
  }

  /** The name comes from a stranger, so it is dialled only under the egress's guard. */
  async #askOutside(url: string): Promise<unknown> {
    const response = await this.#parts.egress.fetch(url).catch(ifRefused());
    return response?.status === 200 ? objectIn(new TextDecoder().decode(response.body)) : undefined;
  }
}
