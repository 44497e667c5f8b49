import * as z from 'zod';
import { objectIn } from '../../core/body.ts';
import { randomId } from '../../core/ids.ts';
import { isLoopback } from '../../core/loopback.ts';
import { Refusal } from '../../core/refusal.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Parts } from '../parts.ts';

/** An MCP client, as it describes itself. All are public clients: none has a secret, and PKCE ties a code to the one that asked. */
export interface Client {
  id: string;
  name: string;
  redirects: string[];
  /** The host that published its description, which is the one thing about it that has been checked. */
  publisher?: string;
}

export const LONGEST_CLIENT_ID = 2000;
export const LONGEST_DESCRIPTION = 16 * 1024;
const LONGEST_NAME = 59;
const LONGEST_REDIRECT = 500;
const REGISTERED = 'cbc_';

/** A refusal with its error code from RFC 7591, 3.2.2. */
export class BadDescription extends Refusal {
  readonly error: 'invalid_client_metadata' | 'invalid_redirect_uri';

  constructor(error: BadDescription['error'], message: string) {
    super('invalid', message);
    this.error = error;
  }
}

const descriptionSchema = z.object({ client_name: z.string().nullish(), redirect_uris: z.array(z.string()) });
const documentSchema = z.object({ client_id: z.string(), token_endpoint_auth_method: z.string().nullish() }).loose();

/** RFC 7591. The id holds the registration, so nothing is stored: no number of them can fill a table or push another out. */
export function registerClient(description: unknown): Client {
  const { name, redirects } = described(description);
  const id = REGISTERED + Buffer.from(JSON.stringify([randomId().slice(0, 8), name, ...redirects])).toString('base64url');
  if (id.length > LONGEST_CLIENT_ID)
    throw new BadDescription('invalid_redirect_uri', 'The redirect_uris are too long together. Register fewer.');
  return { id, name, redirects };
}

/** It may fetch, so call it only for an owner's browser. Anybody can write an id, so it is read as a new registration would be. */
export async function findClient(egress: Parts['egress'], id: string): Promise<Client> {
  if (id.startsWith('https://')) return publishedClient(egress, id);
  const held = id.startsWith(REGISTERED) && objectIn(Buffer.from(id.slice(REGISTERED.length), 'base64url').toString());
  if (!Array.isArray(held))
    throw new Refusal('invalid', 'The client is not registered with this bot. Remove the server from it, and add it again.');
  return { id, ...described({ client_name: held[1], redirect_uris: held.slice(2) }) };
}

/** OAuth Client ID Metadata Documents, 3 and 4. */
async function publishedClient(egress: Parts['egress'], id: string): Promise<Client> {
  const url = URL.parse(id);
  if (url?.href !== id || url.pathname === '/' || id.includes('#') || url.username || url.password)
    throw new Refusal(
      'invalid',
      'A client_id that is an address needs a path, and can have no dot segment, fragment or password.',
    );
  const unusable = (why: string): Refusal => new Refusal('invalid', `The client’s description at ${url.host} ${why}.`);
  // An open redirect on a well-known host would lend that host's name to anybody's document.
  const { status, body } = await egress.fetch(id, { direct: true });
  if (status !== 200) throw unusable(`answered HTTP ${status}`);
  if (body.length > LONGEST_DESCRIPTION) throw unusable(`has more than ${LONGEST_DESCRIPTION} bytes`);
  const document = documentSchema.safeParse(objectIn(Buffer.from(body).toString())).data;
  if (document?.client_id !== id) throw unusable('is not JSON with its own address as client_id');
  const methods = [document.token_endpoint_auth_method ?? 'none', document.token_endpoint_auth_methods_supported].flat();
  if (!methods.includes('none')) throw unusable('wants to authenticate with a secret or a key, and only “none” is offered');
  return { id, ...described(document), publisher: url.host };
}

/** A client may list redirects that cannot be used beside one that can, so those are only left out. */
function described(description: unknown): Pick<Client, 'name' | 'redirects'> {
  const { data } = descriptionSchema.safeParse(description);
  if (!data)
    throw new BadDescription('invalid_client_metadata', 'A client is described by a JSON object with a list of redirect_uris.');
  const redirects = [...new Set(data.redirect_uris.filter(isUsable))];
  if (redirects.length === 0) {
    const rule = `https, or http on localhost, with no fragment or password and at most ${LONGEST_REDIRECT} characters`;
    throw new BadDescription('invalid_redirect_uri', `The client needs a redirect URI that is ${rule}.`);
  }
  const name = (data.client_name ?? '')
    .replace(/\s+/g, ' ')
    .replace(/[\p{C}\p{DI}]/gu, '')
    .trim();
  return { name: clipped(name, LONGEST_NAME) || 'Unnamed client', redirects };
}

function isUsable(redirect: string): boolean {
  // Printable ASCII without a backslash, so that the address reads to a person as it does to a browser.
  const url = redirect.length <= LONGEST_REDIRECT && /^https?:\/\/[!"$-[\]-~]+$/.test(redirect) ? URL.parse(redirect) : null;
  return url !== null && !url.username && !url.password && (url.protocol === 'https:' || isLoopback(url.hostname));
}

/** Exactly, but for the port on localhost, which a native client gets anew each time (RFC 8252, 7.3). */
export function allowsRedirect({ redirects }: Client, wanted: string): boolean {
  const portless = (uri: string): string => uri.replace(/^(http:\/\/(?:\[::1\]|[^/?:]+)):\d+/, '$1');
  return isUsable(wanted) && redirects.some((each) => portless(each) === portless(wanted));
}
