import { sql } from 'kysely';
import type { Tx } from '../../store/store.ts';

/** The key under which each of the bot's events carries its stamp, unencrypted. */
export const STAMP = 'matrix-connect-bot.stamp';

/**
 * Rises with every send, and is stored before it, so a database that finds a later stamp in a room is an old copy. It is a time,
 * since a count would tell a room how much the bot says elsewhere.
 */
export interface Stamp {
  generation: number;
  time: number;
}

/** `undefined` until the database has claimed the account. */
export function nextStamp({ db, now }: Tx): Promise<Stamp | undefined> {
  return db
    .updateTable('account_claim')
    .set({ last_sent: sql`case when last_sent < ${now} then ${now} else last_sent + 1 end` })
    .returning(['generation', 'last_sent as time'])
    .executeTakeFirst();
}
