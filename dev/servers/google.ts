import { randomBytes } from 'node:crypto';
import { type Emulator, startEmulator } from './emulator.ts';
import { GOOGLE_ACCOUNTS, googleSamples } from './google-samples.ts';

export interface Google extends Emulator {
  /** The bot's `apps.google` section. */
  settings: Record<'client_id' | 'client_secret' | 'base_url' | 'authorize_url' | 'token_url' | 'revoke_url', string>;
  /** The addresses that its sign-in page offers, each on a button. */
  accounts: typeof GOOGLE_ACCOUNTS;
}

/** The emulator ignores Drive's `name contains`, so every search would find every file. */
async function searchByName(url: URL, response: Response): Promise<Response> {
  const quoted = /name contains '((?:[^'\\]|\\.)*)'/.exec(url.searchParams.get('q') ?? '')?.[1];
  if (url.pathname !== '/drive/v3/files' || quoted === undefined || !response.ok) return response;
  const part = quoted.replace(/\\(.)/g, '$1').toLowerCase();
  const list = (await response.json()) as { files: { name: string }[] };
  return Response.json({ ...list, files: list.files.filter(({ name }) => name.toLowerCase().includes(part)) });
}

/** An emulator of Google's OAuth, Calendar, Gmail and Drive, with an OAuth client for the bot at `publicUrl`. */
export async function startGoogle({ publicUrl }: { publicUrl: string }): Promise<Google> {
  const client = { client_id: 'sample-client', client_secret: randomBytes(16).toString('hex') };
  const oauth_clients = [
    { ...client, name: 'the trial (a stand-in, not Google)', redirect_uris: [`${publicUrl}/oauth/callback`] },
  ];
  const emulator = await startEmulator('google', '/oauth2/token', { oauth_clients, ...googleSamples() }, searchByName);
  // The emulator's own event is an hour from now, which late in the evening is tomorrow.
  await emulator.arrange('DELETE', '/calendar/v3/calendars/primary/events/evt_standup');
  const { url } = emulator;
  return {
    ...emulator,
    settings: {
      ...client,
      base_url: url,
      authorize_url: `${url}/o/oauth2/v2/auth`,
      token_url: `${url}/oauth2/token`,
      revoke_url: `${url}/oauth2/revoke`,
    },
    accounts: GOOGLE_ACCOUNTS,
  };
}
