import { existsSync, writeFileSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { Kysely, type LimitNode, SqliteAdapter, type SqliteDatabase, SqliteDialect, SqliteQueryCompiler } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Db, Tables } from '../tables.ts';
import { sqliteAt } from './driver.ts';

/** SQLite plans a statement again at every run if its limit is a bare parameter, which takes longer than most of ours run. */
class Compiler extends SqliteQueryCompiler {
  protected override visitLimit(node: LimitNode): void {
    super.visitLimit(node);
    this.append(' + 0');
  }
}

class Dialect extends SqliteDialect {
  override createQueryCompiler(): SqliteQueryCompiler {
    return new Compiler();
  }

  /** Kysely would migrate SQLite outside a transaction, where a crash leaves half a schema. */
  override createAdapter(): SqliteAdapter {
    return Object.defineProperty(new SqliteAdapter(), 'supportsTransactionalDdl', { value: true });
  }
}

/** Characters of SQL whose compiled statements are kept. */
const STATEMENTS_KEPT = 100_000;

/** Kysely would compile a statement each time that it runs. */
function keepingStatements(database: Sqlite.Database): SqliteDatabase {
  const statements = new LRUCache<string, Sqlite.Statement>({
    maxSize: STATEMENTS_KEPT,
    sizeCalculation: (_, text) => text.length,
    memoMethod: (text) => database.prepare(text),
  });
  return {
    prepare: (text) => statements.memo(text),
    close: () => database.close(),
    get inTransaction(): boolean {
      return database.inTransaction;
    },
  };
}

/** `prepare` runs once the file is locked. If it throws, the file is closed again. */
export async function openSqlite(file: string, prepare: (db: Db) => Promise<unknown>): Promise<Db> {
  // Inside another's program the umask is not ours. The log takes this file's mode. Closing a file that is there would drop its lock.
  if (file !== ':memory:' && !existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  const database = sqliteAt(file, { timeout: 0 });
  const db = new Kysely<Tables>({ dialect: new Dialect({ database: keepingStatements(database) }) });
  try {
    // Holding the lock for as long as we live keeps a second bot off the same folder, and the kernel frees it after `kill -9`.
    database.pragma('locking_mode = EXCLUSIVE');
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    database.pragma('foreign_keys = ON');
    database.pragma('secure_delete = ON');
    // What a savepoint keeps for undoing would otherwise go to a temporary file.
    database.pragma('temp_store = MEMORY');
    // 2 MB, as in SQLite's own build. The driver's 16 MB fill as the file grows, with pages that the system caches too.
    database.pragma('cache_size = -2000');
    await prepare(db);
    return db;
  } catch (error) {
    database.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new Error(`${file} is in use by another process. Stop that one, or give this one its own data_dir.`);
  }
}
