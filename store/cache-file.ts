import { existsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { KeyvSqlite } from '@keyv/sqlite';
import type { Keyv } from 'keyv';
import { SECOND } from '../core/clock.ts';
import { digest } from '../core/ids.ts';
import type { Log } from '../core/log.ts';

const MOST_BYTES = 256 * 1024 * 1024;
/** `SQLITE_ERROR` is a table that Keyv did not make. */
const DAMAGED = /^SQLITE_(CORRUPT|NOTADB|ERROR)/;
const EVICT_OLDEST = `DELETE FROM keyv WHERE rowid IN (
  SELECT rowid FROM (SELECT rowid, sum(octet_length(value)) OVER (ORDER BY rowid DESC) AS total FROM keyv) WHERE total > ?)`;

export interface Address {
  /** Whose it is. Empty for what is everybody's. */
  namespace: string;
  key: string;
}

/** SQLite does not notice a changed byte in a value, or a value under the wrong key. */
const checksumOf = ({ namespace, key }: Address, text: string): string => digest(`${namespace} ${key} ${text}`);

/** Keyv on a SQLite file, for what can be made again. Nothing here fails: trouble is logged, and reads as a miss. */
export class CacheFile {
  readonly #file: string;
  readonly #log: Log;
  readonly #mostBytes: number;

  constructor(dataDir: string, log: Log, mostBytes: number = MOST_BYTES) {
    this.#file = join(dataDir, 'cache.db');
    this.#log = log;
    this.#mostBytes = mostBytes;
  }

  get(address: Address): Promise<unknown> {
    return this.#open(address.namespace, async (keyv) => {
      const [checksum, text = ''] = String(await keyv.get(address.key)).split(' ');
      return checksum === checksumOf(address, text) ? deserialize(Buffer.from(text, 'base64')) : undefined;
    });
  }

  async set(address: Address, value: unknown, life: number): Promise<void> {
    await this.#open(address.namespace, async (keyv, sqlite) => {
      const text = serialize(value).toString('base64');
      await keyv.delete(address.key);
      // So that no one entry pushes all others out.
      if (text.length > this.#mostBytes / 4) return;
      await sqlite.clearExpired();
      await keyv.set(address.key, `${checksumOf(address, text)} ${text}`, life);
      await sqlite.query(EVICT_OLDEST, this.#mostBytes);
    });
  }

  /** Deletes what has expired, and each namespace that is no longer in use. */
  async prune(inUse: (namespace: string) => Promise<boolean>): Promise<void> {
    if (!existsSync(this.#file)) return;
    await this.#open('', async (_, sqlite) => {
      await sqlite.clearExpired();
      for (const { namespace } of (await sqlite.query("SELECT DISTINCT namespace FROM keyv WHERE namespace != ''")) as Address[])
        if (!(await inUse(namespace))) await sqlite.query('DELETE FROM keyv WHERE namespace = ?', namespace);
    });
  }

  /** Each use opens the file anew, since another process may have replaced a damaged one. Memory is asked first, so uses are rare. */
  async #open<T>(namespace: string, work: (keyv: Keyv, sqlite: KeyvSqlite) => Promise<T>): Promise<T | undefined> {
    const [{ Keyv }, { KeyvSqlite }] = await Promise.all([import('keyv'), import('@keyv/sqlite')]);
    let sqlite: KeyvSqlite | undefined;
    try {
      // Inside another's program the umask is not ours.
      if (!existsSync(this.#file)) writeFileSync(this.#file, '', { flag: 'a', mode: 0o600 });
      sqlite = new KeyvSqlite({ uri: `sqlite://${this.#file}`, driver: 'better-sqlite3', busyTimeout: SECOND });
      await sqlite.query('PRAGMA secure_delete = ON');
      const keyv = new Keyv({ store: sqlite, namespace });
      let failure: unknown;
      keyv.on('error', (error: unknown) => {
        failure ??= error;
      });
      const result = await work(keyv, sqlite);
      if (failure) throw failure;
      return result;
    } catch (error) {
      // Not the message, which may quote an entry.
      const { code = '', name } = error as NodeJS.ErrnoException;
      this.#log.warn(
        { code: code || name },
        DAMAGED.test(code) ? 'the cache is damaged, and starts anew' : 'the cache was not used',
      );
      if (DAMAGED.test(code)) await rm(this.#file).catch(() => {});
      return undefined;
    } finally {
      await sqlite?.disconnect().catch(() => {});
    }
  }
}
