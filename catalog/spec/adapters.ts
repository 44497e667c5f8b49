/** What a spec's `adapter` may name. Each is code in `actions/` that makes an app a calendar, a mailbox, a tracker or a store of files, or that serves one app. */
export const ADAPTERS = [
  'googlecalendar',
  'caldav',
  'gmail',
  'gitea',
  'github',
  'linear',
  'googledrive',
  'slack',
  'notion',
  'stripe',
] as const;

export type Adapter = (typeof ADAPTERS)[number];
