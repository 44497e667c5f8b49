// Google's OAuth for web server applications, and its userinfo.
import { hash, randomBytes } from 'node:crypto';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { type Api, type Grant, needs } from './api.ts';
import { GOOGLE_ACCOUNTS } from './samples.ts';

interface Client {
  client_id: string;
  client_secret: string;
  redirect_uri: string;
}

type Query = Record<string, string | undefined>;

const AUTHORIZE = '/o/oauth2/v2/auth';
/** Google offers no box for the scopes that only say who is signing in. */
const SIGN_IN_SCOPE = /^(openid|email|profile|.*\/userinfo\.\w+)$/;

const newToken = (kind: string): string => `google_${kind}_${randomBytes(24).toString('base64url')}`;
const scopesIn = ({ scope = '' }: Query): string[] => scope.split(' ').filter(Boolean);
const refusal = (error: string, error_description: string, status = 400): Response =>
  Response.json({ error, error_description }, { status });

/** Why Google would show an error page, and send nobody back. */
function faultIn(query: Query, client: Client): string | undefined {
  if (query.client_id !== client.client_id) return 'invalid_client';
  if (query.redirect_uri !== client.redirect_uri) return 'redirect_uri_mismatch';
  if (query.response_type !== 'code') return 'unsupported_response_type';
  if (scopesIn(query).length === 0) return 'invalid_request';
  const isScope = (scope: string): boolean => SIGN_IN_SCOPE.test(scope) || scope.startsWith('https://www.googleapis.com/auth/');
  return scopesIn(query).every(isScope) ? undefined : 'invalid_scope';
}

function consentPage(query: Query): ReturnType<typeof html> {
  const boxes = scopesIn(query).filter((scope) => !SIGN_IN_SCOPE.test(scope));
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in</title>
<style>
  body { max-width: 24rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; }
  label, button { display: block; width: 100%; margin: 0.5rem 0; font: inherit; overflow-wrap: anywhere; }
  button { padding: 0.75rem; }
</style>
<h1>Sign in</h1>
<p>This is a stand-in, not Google. The bot asks for:</p>
<form method="post" action="${AUTHORIZE}/callback">
  ${Object.entries(query).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
  ${boxes.map((scope) => html`<label><input type="checkbox" name="ticked" value="${scope}" checked> ${scope.split('/').at(-1)}</label>`)}
  <p>Allow that as:</p>
  ${GOOGLE_ACCOUNTS.map((account) => html`<button name="email" value="${account}">${account}</button>`)}
  <button>Cancel</button>
</form>
</html>`;
}

function proves(verifier: string | undefined, { code_challenge, code_challenge_method }: Query): boolean {
  if (!code_challenge || !verifier) return !code_challenge && !verifier;
  return code_challenge === (code_challenge_method === 'S256' ? hash('sha256', verifier, 'base64url') : verifier);
}

/** Fills `grants`, by access token. Nothing, for a path that is not its own. */
export function googleOAuth(client: Client, grants: Map<string, Grant>): (request: Request) => Promise<Response> | undefined {
  const codes = new Map<string, Grant & { query: Query }>();
  const refreshTokens = new Map<string, Grant>();
  const issued = ({ account, scopes }: Grant, refresh_token?: string): Response => {
    const access_token = newToken('access');
    grants.set(access_token, { account, scopes });
    return Response.json({ access_token, expires_in: 3599, refresh_token, scope: scopes.join(' '), token_type: 'Bearer' });
  };

  const app = new Hono()
    .get(AUTHORIZE, (c) => {
      const fault = faultIn(c.req.query(), client);
      return fault ? c.text(`Error 400: ${fault}`, 400) : c.html(consentPage(c.req.query()));
    })
    .post(`${AUTHORIZE}/callback`, async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const query: Query = Object.fromEntries(form);
      const fault = faultIn(query, client);
      if (fault) return c.text(`Error 400: ${fault}`, 400);
      const account = GOOGLE_ACCOUNTS.find((each) => each === query.email);
      const scopes = scopesIn(query).filter((scope) => SIGN_IN_SCOPE.test(scope) || form.getAll('ticked').includes(scope));
      const code = newToken('code');
      if (account) codes.set(code, { account, scopes, query });
      const answer = new URLSearchParams(account ? { code, scope: scopes.join(' ') } : { error: 'access_denied' });
      if (query.state) answer.set('state', query.state);
      return c.redirect(`${client.redirect_uri}?${answer}`);
    })
    .post('/oauth2/token', async (c) => {
      const form: Query = Object.fromEntries(new URLSearchParams(await c.req.text()));
      if (form.client_id !== client.client_id || form.client_secret !== client.client_secret)
        return refusal('invalid_client', 'Unauthorized', 401);
      if (form.grant_type === 'refresh_token') {
        const grant = refreshTokens.get(form.refresh_token ?? '');
        return grant ? issued(grant) : refusal('invalid_grant', 'Token has been expired or revoked.');
      }
      if (form.grant_type !== 'authorization_code') return refusal('unsupported_grant_type', 'Invalid grant_type');
      const grant = codes.get(form.code ?? '');
      codes.delete(form.code ?? '');
      if (!grant) return refusal('invalid_grant', 'Bad Request');
      if (form.redirect_uri !== client.redirect_uri) return refusal('redirect_uri_mismatch', 'Bad Request');
      if (!proves(form.code_verifier, grant.query)) return refusal('invalid_grant', 'Invalid code verifier.');
      // A refresh token comes only for offline access, and after an account's first sign-in only if consent was asked for again.
      const isFirst = ![...refreshTokens.values()].some(({ account }) => account === grant.account);
      const renews = grant.query.access_type === 'offline' && (isFirst || grant.query.prompt?.split(' ').includes('consent'));
      const refreshToken = renews ? newToken('refresh') : undefined;
      if (refreshToken) refreshTokens.set(refreshToken, grant);
      return issued(grant, refreshToken);
    })
    .post('/oauth2/revoke', async (c) => {
      const token = new URLSearchParams(await c.req.text()).get('token') ?? c.req.query('token') ?? '';
      const account = (grants.get(token) ?? refreshTokens.get(token))?.account;
      if (!account) return refusal('invalid_token', 'Token expired or revoked');
      // One token ends all that the account has granted the client.
      for (const tokens of [grants, refreshTokens]) {
        for (const [each, grant] of tokens) if (grant.account === account) tokens.delete(each);
      }
      return c.json({});
    });
  return (request) => {
    const [handlers] = app.router.match(request.method, new URL(request.url).pathname);
    return handlers.length > 0 ? Promise.resolve(app.fetch(request)) : undefined;
  };
}

export function userinfoApi(): Api {
  const api: Api = new Hono();
  return api.get('/oauth2/v2/userinfo', needs('userinfo.email'), (c) =>
    c.json({ id: hash('sha256', c.get('account')).slice(0, 21), email: c.get('account'), verified_email: true }),
  );
}
