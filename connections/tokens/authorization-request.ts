import { Refusal } from '../../core/refusal.ts';
import type { Parts } from '../parts.ts';
import { allowsRedirect, type Client, findClient, LONGEST_CLIENT_ID } from './clients.ts';
import { isResource, resourceOf } from './grants.ts';

const LONGEST_STATE = 2000;

/** Where a client waits to hear what came of its request. */
export interface Callback {
  redirect: string;
  state?: string;
}

export interface AuthorizationRequest extends Callback {
  client: Omit<Client, 'redirects'>;
  challenge: string;
}

/** `faulty`: the client and its redirect are in order, so it may be told the `error` (RFC 6749, 4.1.2.1). */
type Reading =
  { kind: 'valid'; request: AuthorizationRequest } | { kind: 'faulty'; callback: Callback; error: string; why: string };

/** Throws where the client or its redirect is in doubt, since then no browser may be sent there. */
export async function readAuthorizationRequest(
  { egress, publicUrl }: Pick<Parts, 'egress' | 'publicUrl'>,
  query: URLSearchParams,
): Promise<Reading> {
  const repeated = repeatedIn(query);
  if (repeated !== undefined) throw new Refusal('invalid', `The client’s request has ${repeated.slice(0, 50)} twice.`);
  const id = query.get('client_id') ?? '';
  if (!id || id.length > LONGEST_CLIENT_ID)
    throw new Refusal('invalid', `The client’s request needs a client_id of at most ${LONGEST_CLIENT_ID} characters.`);
  const found = await findClient(egress, id);
  const { redirects, ...client } = found;
  const redirect = query.get('redirect_uri') ?? (redirects.length === 1 ? redirects[0] : undefined);
  if (!redirect || !allowsRedirect(found, redirect))
    throw new Refusal('invalid', 'The client’s redirect_uri is not one that it has registered, so nothing was granted.');
  const state = query.get('state') ?? undefined;
  if (state && state.length > LONGEST_STATE)
    throw new Refusal('invalid', `The client’s state is longer than ${LONGEST_STATE} characters.`);

  const faulty = (error: string, why: string): Reading => ({ kind: 'faulty', callback: { redirect, state }, error, why });
  const challenge = query.get('code_challenge') ?? '';
  if (query.get('response_type') !== 'code') return faulty('unsupported_response_type', 'The response_type must be code.');
  if (query.get('code_challenge_method') !== 'S256' || !/^[\w-]{43}$/.test(challenge))
    return faulty('invalid_request', 'The client must use PKCE, with the method S256.');
  if (!query.getAll('resource').every((resource) => isResource(publicUrl, resource)))
    return faulty('invalid_target', `The only resource here is ${resourceOf(publicUrl)}.`);
  return { kind: 'valid', request: { client, redirect, state, challenge } };
}

/** The first parameter that is given twice, as only `resource` may be (RFC 6749, 3.1 and RFC 8707, 2). */
export function repeatedIn(parameters: URLSearchParams): string | undefined {
  const seen = new Set<string>();
  for (const name of parameters.keys()) {
    if (seen.has(name) && name !== 'resource') return name;
    seen.add(name);
  }
  return undefined;
}

/** With `iss`, so that the client can tell whose answer it is (RFC 9207). */
export function callbackUrl(publicUrl: string, { redirect, state }: Callback, answer: Record<string, string>): string {
  const query = new URLSearchParams({ ...answer, ...(state !== undefined && { state }), iss: publicUrl });
  return `${redirect}${redirect.includes('?') ? '&' : '?'}${query}`;
}
