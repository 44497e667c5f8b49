import { CompiledQuery } from 'kysely';
import type { Db } from '../tables.ts';

const SAVE = CompiledQuery.raw('savepoint member');
const UNDO = CompiledQuery.raw('rollback to member');
const RELEASE = CompiledQuery.raw('release member');

interface Member {
  work(db: Db): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * On SQLite, transactions that begin in one turn of the event loop share a commit, and so one wait for the disk.
 * They still run one after another, nobody reads meanwhile, and none returns before the commit is durable.
 */
export class GroupCommit {
  readonly #db: Db;
  #waiting: Member[] = [];
  #last: Promise<void> = Promise.resolve();

  constructor(db: Db) {
    this.#db = db;
  }

  /** Resolves once every transaction that has been asked for has ended. */
  get drained(): Promise<void> {
    return this.#last;
  }

  execute<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ work, resolve, reject }) > 1) return;
      this.#last = this.#last.then(() => new Promise(setImmediate)).then(() => this.#commit(this.#waiting.splice(0)));
    });
  }

  async #commit(group: readonly Member[]): Promise<void> {
    const endings: (() => void)[] = [];
    try {
      await this.#db.transaction().execute(async (db) => {
        for (const member of group) endings.push(await (group.length > 1 ? runUndoably : run)(db, member));
      });
      for (const end of endings) end();
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }
}

async function run(db: Db, { work, resolve }: Member): Promise<() => void> {
  const result = await work(db);
  return () => resolve(result);
}

async function runUndoably(db: Db, member: Member): Promise<() => void> {
  await db.executeQuery(SAVE);
  const end = await run(db, member).catch(async (error: unknown) => {
    // After some errors, such as a full disk, SQLite has undone the whole group. Then all of it fails.
    await db.executeQuery(UNDO).catch(() => Promise.reject(error));
    return () => member.reject(error);
  });
  await db.executeQuery(RELEASE);
  return end;
}
