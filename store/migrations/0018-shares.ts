import { type Kysely, sql } from 'kysely';
import { textType } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .alterTable('jobs')
    .addColumn('share', textType(db), (added) => added.notNull().defaultTo(''))
    .execute();
  const { rows } = await sql<{ key: string }>`select distinct "key" from jobs`.execute(db);
  for (const { key } of rows)
    await sql`update jobs set share = ${key.slice(key.indexOf(' ') + 1)} where "key" = ${key}`.execute(db);

  await db.schema.alterTable('accounts').addColumn('scopes', textType(db)).execute();
  for (const [app, scopes] of Object.entries(ASKED_UNTIL_NOW)) {
    await sql`
      update accounts set scopes = ${JSON.stringify(scopes)}
      where connection in (select id from connections where name = ${app} and origin = 'catalog')`.execute(db);
  }
}

const google = (...names: string[]): string[] =>
  ['userinfo.email', ...names].map((name) => `https://www.googleapis.com/auth/${name}`);

/** No sign-in has recorded its scopes, and these are what the shipped apps asked for. */
const ASKED_UNTIL_NOW: Record<string, string[]> = {
  gitea: ['read:user', 'read:repository', 'write:issue'],
  github: ['repo'],
  gmail: google('gmail.readonly', 'gmail.compose'),
  googlecalendar: google('calendar.events', 'calendar.calendarlist.readonly'),
  googledrive: google('drive.metadata.readonly', 'drive.file'),
  googlemeet: google('meetings.space.created', 'meetings.space.readonly'),
  linear: ['read', 'issues:create', 'comments:create'],
  slack: [
    'channels:read',
    'channels:history',
    'groups:read',
    'groups:history',
    'users:read',
    'search:read',
    'chat:write',
    'users.profile:write',
  ],
  youtube: google('youtube'),
};
