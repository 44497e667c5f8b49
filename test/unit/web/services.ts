import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { json, service } from '../egress/rig.ts';

export const KEYS = { ada: 'ak_Ada7Qz9XwP2mN4vB6tR8', work: 'ak_Work3Hs5JdK8cL1yT0uE' };
export const CLIENTS = { operator: 'os_4fWq8ZkR2nVx7TbM', own: 'cs_9Lm2PdX6yGh3KsQa' };
export const ACCESS_TOKEN = 'at_5NcB8vRj1WtY4eHz';

/** A service that takes a key or OAuth with PKCE, and whose sign-in page has an Allow and a Refuse link. */
export async function acme() {
  const challenges = new Set<string>();
  const faults: { revoke?: (response: ServerResponse) => unknown } = {};
  const served = await service((response, { url, headers, body }) => {
    const { pathname, searchParams: query } = new URL(url, 'http://127.0.0.1');
    if (pathname === '/authorize') {
      challenges.add(query.get('code_challenge')!);
      const back = `${query.get('redirect_uri')}?state=${query.get('state')}`;
      response.writeHead(200, { 'content-type': 'text/html' });
      return response.end(`<a href="${back}&code=granted">Allow</a> <a href="${back}&error=access_denied">Refuse</a>`);
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      const proof = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      const known = challenges.delete(proof) && Object.values(CLIENTS).includes(form.get('client_secret')!);
      if (!known) return json(response, 401, { error: 'invalid_client' });
      return json(response, 200, { access_token: ACCESS_TOKEN, token_type: 'bearer', expires_in: 3600 });
    }
    if (pathname === '/revoke') return faults.revoke ? void faults.revoke(response) : json(response, 200, {});
    if (pathname === '/openapi.json') return json(response, 404, {});
    const email = {
      [`Bearer ${KEYS.ada}`]: 'ada@example.org',
      [`Bearer ${KEYS.work}`]: 'ada@work.example',
      [`Bearer ${ACCESS_TOKEN}`]: 'ada@oauth.example',
    }[headers.authorization ?? ''];
    if (!email) return json(response, 401, { message: `No such key: ${headers.authorization}` });
    return json(response, 200, pathname === '/me' ? { email } : []);
  });
  return Object.assign(served, { faults });
}

const operation = (operationId: string, summary: string) => ({ operationId, summary });

/** Specs for that service, by name. */
export function specsFor({ url, host }: { url: string; host: string }) {
  const base = {
    hosts: [host],
    base_url: url,
    check: { tool: 'who_am_i', label: 'email' },
    credentials: ['list_keys'],
    operations: {
      openapi: '3.0.3',
      paths: {
        '/me': { get: operation('whoAmI', 'Show who is signed in') },
        '/keys': { get: operation('listKeys', 'List the API keys') },
        '/widgets': { get: operation('listWidgets', 'List your widgets'), post: operation('createWidget', 'Make a widget') },
      },
    },
  };
  const key = {
    help: 'https://acme.example/keys',
    fields: { api_key: { label: 'API key', secret: true, pattern: '^ak_' } },
    headers: [{ name: 'Authorization', format: 'Bearer {api_key}' }],
  };
  const oauth = {
    authorize_url: `${url}/authorize`,
    token_url: `${url}/token`,
    revoke_url: `${url}/revoke`,
    scopes: ['widgets:read', 'widgets:write'],
    setup: ['At https://acme.example/apps, register an app.', 'Give it the redirect URI, and copy its ID and secret.'],
  };
  return {
    acme: { ...base, ...key, label: 'Acme', about: 'Widgets and orders.', icon: { glyph: '🧰', color: '#d9480f' }, oauth },
    almanac: { ...base, label: 'Almanac', about: 'Dates and plans.', icon: { glyph: '📆', color: '#1a73e8' }, oauth },
    bazaar: {
      label: 'Bazaar',
      ...key,
      fields: { shop: { label: 'Shop' }, team: { label: 'Team', optional: true }, ...key.fields },
      hosts: ['{shop}.bazaar.example', host],
      operations: { openapi: '3.0.3', paths: { '/stalls': { get: operation('listStalls', 'List the stalls') } } },
      openapi: { url: `${url}/openapi.json`, digest: '0'.repeat(64) },
    },
    forge: {
      ...base,
      ...key,
      label: 'Forge',
      help: '/keys',
      hosts: ['forge.example'],
      base_url: 'https://forge.example',
      fields: { instance: { label: 'Server address', instance: true }, ...key.fields },
      aliases: [{ name: 'Hill', instance: 'https://hill.example' }],
    },
    'suite-mail': { ...base, label: 'Suite Mail', oauth: { ...oauth, provider: 'google' } },
    'suite-files': { ...base, label: 'Suite Files', oauth: { ...oauth, provider: 'google' } },
    later: { ...base, ...key, label: 'Later', coming_soon: true },
  };
}
