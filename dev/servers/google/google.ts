import { randomBytes } from 'node:crypto';
import { type Emulator, startEmulator } from '../emulator.ts';
import { type Grant, type Quirks, served } from './api.ts';
import { gmailApi } from './gmail.ts';
import { Mailbox } from './gmail-mailbox.ts';
import { GOOGLE_ACCOUNTS, type GoogleSeed, googleSamples } from './samples.ts';
import { standInsFor } from './stand-ins.ts';

export interface Google extends Emulator {
  /** The bot's `apps.google` section. */
  settings: Record<'client_id' | 'client_secret' | 'base_url' | 'authorize_url' | 'token_url' | 'revoke_url', string>;
  /** The addresses that its sign-in page offers, each on a button. */
  accounts: typeof GOOGLE_ACCOUNTS;
  /** By access token. */
  grants: Map<string, Grant>;
  quirks: Quirks;
  mailboxOf(account?: string): Mailbox;
}

/** An emulator of Google's OAuth, Calendar, Gmail and Drive, with an OAuth client for the bot at `publicUrl`. */
export async function startGoogle({
  publicUrl,
  seed = googleSamples(),
}: {
  publicUrl: string;
  seed?: GoogleSeed;
}): Promise<Google> {
  const client = { client_id: 'sample-client', client_secret: randomBytes(16).toString('hex') };
  const oauth_clients = [
    { ...client, name: 'the trial (a stand-in, not Google)', redirect_uris: [`${publicUrl}/oauth/callback`] },
  ];
  const grants = new Map<string, Grant>();
  const quirks = { emptyPages: 0, longestPage: Infinity, throttled: 0 };
  const mailboxes = new Map(GOOGLE_ACCOUNTS.map((account): [string, Mailbox] => [account, new Mailbox(account)]));
  const mailboxOf = (account: string = GOOGLE_ACCOUNTS[0]): Mailbox => mailboxes.get(account) as Mailbox;
  for (const mail of seed.mail) mailboxOf(mail.account).add(mail);
  const apis = served([gmailApi(mailboxOf, quirks)], grants, quirks);
  const patches = standInsFor(seed);
  const emulator = await startEmulator('google', '/oauth2/token', { oauth_clients, ...seed }, (request, forward) => {
    const url = new URL(request.url);
    if (url.pathname === '/oauth2/token') return forward(url).then((response) => noteGrant(response, grants));
    return apis(request) ?? (request.method === 'GET' ? patches(url, forward) : undefined);
  });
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
    grants,
    quirks,
    mailboxOf,
  };
}

async function noteGrant(response: Response, grants: Map<string, Grant>): Promise<Response> {
  const { access_token, id_token, scope = '' } = await response.clone().json();
  const claims = id_token && JSON.parse(Buffer.from(id_token.split('.')[1], 'base64url').toString());
  const account = claims?.email ?? [...grants.values()].at(-1)?.account;
  if (access_token) grants.set(access_token, { account, scopes: scope.split(' ') });
  return response;
}
