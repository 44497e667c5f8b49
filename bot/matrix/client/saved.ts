import type { Db } from '../../../store/store.ts';

export interface Login {
  user: string;
  device: string;
  /** Only a token that a password login gave. A configured one stays in the configuration. */
  token?: string;
}

export interface DatabaseLayout {
  name: string;
  version: number;
  stores: {
    name: string;
    keyPath: string | string[] | null;
    autoIncrement: boolean;
    indexes: { name: string; keyPath: string | string[]; unique: boolean; multiEntry: boolean }[];
  }[];
}

interface Saved {
  login: Login;
  sync: { token: string; batch: number };
  key_layout: DatabaseLayout[];
  /** When the bot first ran inside another. What was said earlier is history. */
  hosted_since: number;
  /** Made up when neither a password nor a recovery key is configured. */
  recovery_key: string;
  /** What the configured tokens have become. `of` is the digest of the configured refresh token. */
  refreshed: { of: string; accessToken: string; refreshToken: string };
  /** The device of the backup that this database came from, until it is signed out. */
  retired: { device: string; token?: string };
  /** This database came from a backup. For an application service, what was said before `started_at` is history. */
  restored: { started_at?: number };
  /** Signs the copy of the pins in the account data. */
  pins_key: string;
  /** That copy may be newer than this database, and has not been read yet. */
  pins_behind: true;
}

export async function load<Key extends keyof Saved>(db: Db, key: Key): Promise<Saved[Key] | undefined> {
  const row = await db.selectFrom('matrix_state').select('value').where('key', '=', key).executeTakeFirst();
  return row && JSON.parse(row.value);
}

export async function save<Key extends keyof Saved>(db: Db, key: Key, saved: Saved[Key]): Promise<void> {
  const value = JSON.stringify(saved);
  await db
    .insertInto('matrix_state')
    .values({ key, value })
    .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
    .execute();
}

export async function forget(db: Db, key: keyof Saved): Promise<void> {
  await db.deleteFrom('matrix_state').where('key', '=', key).execute();
}
