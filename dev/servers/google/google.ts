import { randomBytes } from 'node:crypto';
import { type Recorded, serveRecorded } from '../emulator.ts';
import { type Grant, googleError, type Quirks, served } from './api.ts';
import { calendarApi } from './calendar.ts';
import { Calendars } from './calendar-store.ts';
import { driveApi } from './drive.ts';
import { Drive } from './drive-files.ts';
import { gmailApi } from './gmail.ts';
import { Mailbox } from './gmail-mailbox.ts';
import { type MeetCall, meetApi } from './meet.ts';
import { googleOAuth, userinfoApi } from './oauth.ts';
import { GOOGLE_ACCOUNTS, type GoogleSeed, googleSamples } from './samples.ts';

export interface Google extends Recorded {
  /** The bot's `apps.google` section. */
  settings: Record<'client_id' | 'client_secret' | 'base_url' | 'authorize_url' | 'token_url' | 'revoke_url', string>;
  /** The addresses that its sign-in page offers, each on a button. */
  accounts: typeof GOOGLE_ACCOUNTS;
  /** By access token. */
  grants: Map<string, Grant>;
  quirks: Quirks;
  calls: MeetCall[];
  /** Every account's files. */
  drive: Drive;
  mailboxOf(account?: string): Mailbox;
  calendarsOf(account?: string): Calendars;
}

/** A stand-in for Google's OAuth, Calendar, Gmail and Drive, with an OAuth client for the bot at `publicUrl`. */
export async function startGoogle({
  publicUrl,
  seed = googleSamples(),
}: {
  publicUrl: string;
  seed?: GoogleSeed;
}): Promise<Google> {
  const client = { client_id: 'sample-client', client_secret: randomBytes(16).toString('hex') };
  const grants = new Map<string, Grant>();
  const quirks = { emptyPages: 0, longestPage: Infinity, throttled: 0 };
  const mailboxes = new Map(GOOGLE_ACCOUNTS.map((account): [string, Mailbox] => [account, new Mailbox(account)]));
  const mailboxOf = (account: string = GOOGLE_ACCOUNTS[0]): Mailbox => mailboxes.get(account) as Mailbox;
  for (const mail of seed.mail) mailboxOf(mail.account).add(mail);
  const calendars = new Map(GOOGLE_ACCOUNTS.map((account): [string, Calendars] => [account, new Calendars(account)]));
  const calendarsOf = (account: string = GOOGLE_ACCOUNTS[0]): Calendars => calendars.get(account) as Calendars;
  for (const { account, ...entry } of seed.calendars)
    calendarsOf(account).list.push({ selected: true, accessRole: 'owner', ...entry });
  for (const { account, calendar, ...event } of seed.events) calendarsOf(account).save(event, calendar);
  const drive = new Drive();
  for (const file of seed.files) drive.add(file);
  const calls: MeetCall[] = [];
  const apis = served(
    [
      driveApi(drive, quirks),
      userinfoApi(),
      calendarApi(calendarsOf, quirks),
      gmailApi(mailboxOf, quirks),
      meetApi(calls, quirks),
    ],
    grants,
    quirks,
  );
  const oauth = googleOAuth({ ...client, redirect_uri: `${publicUrl}/oauth/callback` }, grants);
  const unknown = (): Response => googleError(404, 'notFound', 'The stand-in has no such method.');
  const server = await serveRecorded('/oauth2/token', async (request) => oauth(request) ?? apis(request) ?? unknown());
  const { url } = server;
  return {
    ...server,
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
    calls,
    drive,
    mailboxOf,
    calendarsOf,
  };
}
