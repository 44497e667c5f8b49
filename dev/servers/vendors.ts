import { randomBytes } from 'node:crypto';
import { type Emulator, type StandIn, startEmulator } from './emulator.ts';
import { Linear } from './linear.ts';

export interface Vendor extends Emulator {
  /** The bot's section under `apps`. */
  settings: Record<'client_id' | 'client_secret' | 'base_url' | 'authorize_url' | 'token_url', string>;
}

const VENDORS = {
  github: { authorize: '/login/oauth/authorize', token: '/login/oauth/access_token', scopes: undefined },
  slack: { authorize: '/oauth/v2/authorize', token: '/api/oauth.v2.access', scopes: undefined },
  linear: { authorize: '/oauth/authorize', token: '/oauth/token', scopes: ['read', 'write', 'issues:create', 'comments:create'] },
};

/** An emulator of GitHub, Slack or Linear, with an OAuth client for the bot at `publicUrl`. */
export async function startVendor(
  name: keyof typeof VENDORS,
  { publicUrl }: { publicUrl: string },
  standIn?: StandIn,
): Promise<Vendor> {
  const { authorize, token, scopes } = VENDORS[name];
  const client = { client_id: `sample-${name}-client`, client_secret: randomBytes(16).toString('hex') };
  const oauth_apps = [{ ...client, scopes, name: 'Sample client', redirect_uris: [`${publicUrl}/oauth/callback`] }];
  // GitHub's "Delete an app authorization", which the emulator lacks.
  const deleteGrant = async (request: Request): Promise<Response> => {
    const isClient = request.headers.get('authorization') === `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}`;
    const { access_token } = await request.json();
    if (!isClient || !emulator.tokens.includes(access_token)) return Response.json({ message: 'Not Found' }, { status: 404 });
    emulator.revoked.push(access_token);
    return new Response(null, { status: 204 });
  };
  const emulator: Emulator = await startEmulator(name, token, { oauth_apps }, (request, forward) => {
    if (request.method === 'DELETE' && request.url.endsWith(`/applications/${client.client_id}/grant`))
      return deleteGrant(request);
    // The emulator names the app's bot for a user's token too, which Slack does not.
    if (request.url.endsWith('/auth.test') && request.headers.get('authorization')?.startsWith('Bearer xoxp-'))
      return forward(new URL(request.url)).then(async (answer) => Response.json({ ...(await answer.json()), bot_id: undefined }));
    return standIn?.(request, forward);
  });
  const { url } = emulator;
  return { ...emulator, settings: { ...client, base_url: url, authorize_url: url + authorize, token_url: url + token } };
}

/** The emulator's sign-in, and our own stand-in for the API. A token has the scopes that its sign-in asked for. */
export async function startLinear(bot: {
  publicUrl: string;
}): Promise<Vendor & { workspace: Linear; scopes: Map<string, string[]> }> {
  const [workspace, scopes] = [new Linear(), new Map<string, string[]>()];
  const vendor = await startVendor('linear', bot, async (request, forward) => {
    const url = new URL(request.url);
    const granted = scopes.get(request.headers.get('authorization')?.replace('Bearer ', '') ?? '');
    const unknown = { errors: [{ message: 'Authentication required', extensions: { code: 'AUTHENTICATION_ERROR' } }] };
    if (url.pathname === '/graphql')
      return granted ? workspace.answer(request, granted) : Response.json(unknown, { status: 400 });
    const response = await forward(url);
    const { access_token, scope } = url.pathname === VENDORS.linear.token ? await response.clone().json() : {};
    if (access_token) scopes.set(access_token, String(scope).split(/[ ,]/));
    return response;
  });
  return { ...vendor, workspace, scopes };
}
