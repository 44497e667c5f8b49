import * as z from 'zod';
import { topLevelIn } from '../../core/body.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Outbound } from '../guard/outbound.ts';
import type { Binding, Grant, OAuthBinding } from '../protocol.ts';
import { parseUrl } from '../schemas.ts';
import { readTokenAnswer } from './token-answer.ts';

const METHODS = { none: 'body', client_secret_post: 'body', client_secret_basic: 'basic' } as const;

const issued = z.object({ client_secret: z.string().max(4000).nullish() });
const registered = issued.extend({
  client_id: z.string().min(1).max(4000),
  token_endpoint_auth_method: z.enum(['none', 'client_secret_post', 'client_secret_basic']).nullish(),
});

/** RFC 7591. Gives the binding with its new client in it, and that client's secret. The rest of the answer is dropped. */
export async function registerClient(
  outbound: Outbound,
  binding: Binding,
  { redirectUri, method, scope }: Extract<Grant, { type: 'register' }>,
): Promise<{ binding: Binding; secret?: string }> {
  const { oauth } = binding;
  if (oauth?.client.from !== 'registered') throw new Refusal('invalid', `${binding.name} names no place to register a client.`);
  const url = parseUrl(oauth.client.url, 'registration URL');
  const metadata = {
    client_name: 'matrix-connect-bot',
    // An OpenID provider takes a redirect to loopback from a native client only.
    application_type: /^(localhost|127\.0\.0\.1|\[::1\])$/.test(parseUrl(redirectUri, 'redirect URI').hostname)
      ? 'native'
      : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: method,
    scope: scope || undefined,
  };
  const headers = { accept: 'application/json', 'content-type': 'application/json' };
  const request = { method: 'POST', url, headers, body: JSON.stringify(metadata) };
  const answer = await outbound.once(request, outbound.allowance('answer_bytes'));

  const json = topLevelIn(answer.body.toString());
  const secret = issued.safeParse(json).data?.client_secret || undefined;
  const client = registered.safeParse(json).data;
  if (answer.status >= 300 || !client) {
    const { outcome, summary } = readTokenAnswer(answer, binding.name, [['client_secret', secret ?? '']]);
    const cure = outcome === 'busy' ? 'Try again later.' : 'Use an OAuth client of your own, or a key.';
    throw new Refusal('unavailable', `${url.host} did not register this bot as a client (${summary}). ${cure}`);
  }
  const granted = client.token_endpoint_auth_method ?? method;
  const bound: OAuthBinding = { ...oauth, client: { ...oauth.client, id: client.client_id }, clientAuth: METHODS[granted] };
  // Some servers hand a public client a secret and then insist on it, while others refuse one that is sent: their own word decides.
  return { binding: { ...binding, oauth: bound }, secret: client.token_endpoint_auth_method === 'none' ? undefined : secret };
}
