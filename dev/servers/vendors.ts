import { randomBytes } from 'node:crypto';
import { type Emulator, startEmulator } from './emulator.ts';

interface Vendor extends Emulator {
  /** The bot's section under `apps`. */
  settings: Record<'client_id' | 'client_secret' | 'base_url' | 'authorize_url' | 'token_url', string>;
}

const VENDORS = {
  github: { authorize: '/login/oauth/authorize', token: '/login/oauth/access_token', scopes: undefined },
  slack: { authorize: '/oauth/v2/authorize', token: '/api/oauth.v2.access', scopes: undefined },
  linear: { authorize: '/oauth/authorize', token: '/oauth/token', scopes: ['read', 'issues:create', 'comments:create'] },
};

/** An emulator of GitHub, Slack or Linear, with an OAuth client for the bot at `publicUrl`. */
export async function startVendor(name: keyof typeof VENDORS, { publicUrl }: { publicUrl: string }): Promise<Vendor> {
  const { authorize, token, scopes } = VENDORS[name];
  const client = { client_id: `sample-${name}-client`, client_secret: randomBytes(16).toString('hex') };
  const oauth_apps = [{ ...client, scopes, name: 'Sample client', redirect_uris: [`${publicUrl}/oauth/callback`] }];
  const emulator = await startEmulator(name, token, { oauth_apps });
  const { url } = emulator;
  return { ...emulator, settings: { ...client, base_url: url, authorize_url: url + authorize, token_url: url + token } };
}
