import { createServer } from 'node:http';
import { jest } from '@jest/globals';
import { onLoopback } from '../../egress/rig.ts';

// It announces each of its development defaults.
jest.spyOn(console, 'warn').mockImplementation(() => {});
jest.spyOn(console, 'info').mockImplementation(() => {});
const { default: Provider } = await import('oidc-provider');

export const OWN_CLIENT = { id: 'own-client', secret: 'own-client-secret-91Xk' };

export interface Options {
  registers?: boolean;
  methods?: string[];
  /** Where `OWN_CLIENT` sends the browser back to. */
  redirectUri?: string;
}

/** `oidc-provider` on loopback. A token is good at a resource only if it was asked for that resource. Any login is taken. */
export async function issuer({ registers = true, methods = ['client_secret_basic'], redirectUri }: Options = {}) {
  const server = createServer();
  const { url, host } = await onLoopback(server);
  const own = { client_id: OWN_CLIENT.id, client_secret: OWN_CLIENT.secret, redirect_uris: [redirectUri] };
  const provider = new Provider(url, {
    clients: redirectUri ? [{ ...own, grant_types: ['authorization_code', 'refresh_token'] }] : [],
    clientAuthMethods: methods,
    scopes: ['openid', 'offline_access', 'issues', 'admin', 'audit', 'export'],
    pkce: { required: () => true },
    rotateRefreshToken: true,
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: registers },
      revocation: { enabled: true },
      resourceIndicators: { enabled: true, getResourceServerInfo: () => ({ scope: 'issues admin audit export' }) },
    },
  });
  const state = {
    user: 'ada',
    clients: [] as any[],
    grants: [] as { grant_type: string; resource: string }[],
    tokens: [] as { access_token: string; refresh_token: string }[],
    /** Replaces parts of its metadata. */
    metadata: {} as object,
  };
  provider.on('registration_create.success', (_, client) => state.clients.push(client.metadata()));
  provider.on('grant.success', ({ oidc: { params }, body }) => {
    state.grants.push({ grant_type: params.grant_type, resource: params.resource });
    state.tokens.push(body);
  });
  provider.use(async (context, next) => {
    // Its own login page loads a font from the internet, so the user is signed in and consents without one.
    if (context.path.startsWith('/interaction/')) {
      const { params } = await provider.interactionDetails(context.req, context.res);
      const grant = new provider.Grant({ accountId: state.user, clientId: params.client_id });
      grant.addOIDCScope(params.scope);
      grant.addResourceScope(params.resource, params.scope);
      const result = { login: { accountId: state.user }, consent: { grantId: await grant.save() } };
      return context.redirect(await provider.interactionResult(context.req, context.res, result));
    }
    await next();
    if (context.path.startsWith('/.well-known/') && context.status === 200) Object.assign(context.body, state.metadata);
  });
  server.on('request', provider.callback());

  return Object.assign(state, {
    url,
    host,
    async userOf(token: string, resource: string): Promise<string | undefined> {
      const found = token && (await provider.AccessToken.find(token));
      return found?.aud === resource ? found.accountId : undefined;
    },
    endAccess: async () => (await provider.AccessToken.find(state.tokens.at(-1)!.access_token)).destroy(),
    endRefresh: async () => (await provider.RefreshToken.find(state.tokens.at(-1)!.refresh_token)).destroy(),
    forgetClient: () => provider.Client.adapter.destroy(state.clients.at(-1).client_id),

    /** Follows its redirects as a browser would, and gives the query that the browser comes back with. */
    async consents(start: string): Promise<Record<string, string>> {
      const cookies = new Map<string, string>();
      let at = new URL(start);
      while (at.origin === url) {
        const response = await fetch(at, { headers: { cookie: [...cookies.values()].join('; ') }, redirect: 'manual' });
        for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
        if (!response.headers.has('location')) throw new Error(await response.text());
        at = new URL(response.headers.get('location')!, at);
      }
      return Object.fromEntries(at.searchParams);
    },
  });
}

export type Issuer = Awaited<ReturnType<typeof issuer>>;
