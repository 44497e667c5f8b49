import { Hono } from 'hono';
import type { Parts } from '../connections/parts.ts';
import { repeatedIn } from '../connections/tokens/authorization-request.ts';
import { BadDescription, LONGEST_DESCRIPTION, registerClient } from '../connections/tokens/clients.ts';
import { findGrantByAccess, findGrantByRefresh, resourceOf } from '../connections/tokens/grants.ts';
import { endToken } from '../connections/tokens/tokens.ts';
import { objectIn, readBody } from '../core/body.ts';
import { Refusal } from '../core/refusal.ts';

export const RESOURCE_METADATA = '/.well-known/oauth-protected-resource/mcp';
/** There is one. What a client may do is its owner's choice on the consent page, whatever it asks for. */
const SCOPE = 'mcp';
const GRANT_TYPES = ['authorization_code', 'refresh_token'];

/** The authorization server of `/mcp`, as far as programs talk to it. Its pages are in `web/consent/`. */
export function oauthRoutes(parts: Pick<Parts, 'store' | 'people' | 'publicUrl' | 'log'>): Hono {
  const { store, publicUrl, log } = parts;
  const textOf = async (request: Request): Promise<string> =>
    String(await readBody(request, LONGEST_DESCRIPTION, 'the limit of an OAuth request'));
  const formOf = async (request: Request): Promise<URLSearchParams> => {
    const form = new URLSearchParams(await textOf(request));
    if (repeatedIn(form) !== undefined) throw new Refusal('invalid', 'A parameter is given twice.');
    return form;
  };
  const fresh = { 'cache-control': 'no-store' };

  return new Hono()
    .onError((error, c) => {
      if (!(error instanceof Refusal)) {
        log.error({ err: error }, 'an OAuth request failed');
        return c.json({ error: 'server_error', error_description: "Something went wrong. The bot's log says what." }, 500);
      }
      const code = error instanceof BadDescription ? error.error : 'invalid_request';
      return c.json({ error: code, error_description: error.message }, error.code === 'too_large' ? 413 : 400, fresh);
    })
    .on('GET', [RESOURCE_METADATA, '/.well-known/oauth-protected-resource'], (c) =>
      c.json({
        resource: resourceOf(publicUrl),
        resource_name: 'connect-bot',
        authorization_servers: [publicUrl],
        scopes_supported: [SCOPE],
        bearer_methods_supported: ['header'],
      }),
    )
    .get('/.well-known/oauth-authorization-server', (c) =>
      c.json({
        issuer: publicUrl,
        authorization_endpoint: `${publicUrl}/oauth/authorize`,
        token_endpoint: `${publicUrl}/oauth/token`,
        registration_endpoint: `${publicUrl}/oauth/register`,
        revocation_endpoint: `${publicUrl}/oauth/revoke`,
        scopes_supported: [SCOPE],
        response_types_supported: ['code'],
        response_modes_supported: ['query'],
        grant_types_supported: GRANT_TYPES,
        code_challenge_methods_supported: ['S256'],
        token_endpoint_auth_methods_supported: ['none'],
        revocation_endpoint_auth_methods_supported: ['none'],
        client_id_metadata_document_supported: true,
        authorization_response_iss_parameter_supported: true,
      }),
    )
    .post('/oauth/register', async (c) => {
      const { id, name, redirects } = registerClient(objectIn(await textOf(c.req.raw)));
      const registered = { client_id: id, client_name: name, redirect_uris: redirects, scope: SCOPE };
      const flow = { token_endpoint_auth_method: 'none', grant_types: GRANT_TYPES, response_types: ['code'] };
      return c.json({ ...registered, ...flow }, 201, fresh);
    })
    .post('/oauth/token', async (c) => {
      const form = await formOf(c.req.raw);
      // The library is loaded by the first client, since most bots have none.
      const { exchange } = await import('./token-exchange.ts');
      return exchange(parts, c.req.header(), form, SCOPE);
    })
    .post('/oauth/revoke', async (c) => {
      const token = (await formOf(c.req.raw)).get('token');
      if (!token) throw new Refusal('invalid', 'The token to revoke is missing.');
      const grant = (await findGrantByRefresh(store.db, token, store.clock.now())) ?? (await findGrantByAccess(store.db, token));
      if (grant) await store.write((tx) => endToken(tx, grant, grant.label));
      // RFC 7009, 2.2: an unknown token is no error.
      return c.json({}, 200, fresh);
    });
}
