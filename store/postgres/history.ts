import type pg from 'pg';
import { READ_ONLY } from './errors.ts';

/** A promoted replica has another timeline, and a restored dump other tables. A replica that is not promoted yet gives nothing. */
const HISTORY = `
  select concat_ws(' ', to_regclass('matrix_state')::oid, left(pg_walfile_name(pg_current_wal_lsn()), 8)) as history
  where not pg_is_in_recovery()`;

const CHANGED =
  'The database has been replaced by a promoted replica or a restored dump, which may lack what was last written. This process stops. Start it again, and it goes on once the database has been checked.';

type Queryable = Pick<pg.Pool, 'query'>;

/** Throws unless a new connection may be used. */
export type ConnectionCheck = (client: Queryable) => Promise<void>;

async function readHistory(client: Queryable): Promise<string> {
  const [row] = (await client.query<{ history: string }>(HISTORY)).rows;
  if (!row) throw Object.assign(new Error('The database is a replica, and takes no writes.'), { code: READ_ONLY });
  return row.history;
}

/** A check that passes only the database that `present` reaches now. In another, a job that is done might be still to do. */
export async function sameHistoryAs(present: Queryable, onChanged: (error: Error) => void): Promise<ConnectionCheck> {
  const own = await readHistory(present);
  return async (client) => {
    if ((await readHistory(client)) === own) return;
    const error = new Error(CHANGED);
    onChanged(error);
    throw error;
  };
}
