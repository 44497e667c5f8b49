import { deserialize, serialize } from 'node:v8';
import { KeyedMutex } from '../../../core/concurrency/keyed-mutex.ts';
import { randomId } from '../../../core/ids.ts';
import type { Db, Store, Tx } from '../../../store/store.ts';
import { type DatabaseLayout, forget, load, save } from '../client/saved.ts';
import { createDatabase, indexedDB, layoutOf, resultOf, watchers } from './indexed-db.ts';

/** A step that brings SQL up to date. With no key it empties the store; with no value it deletes the record. */
interface Change {
  database: string;
  store: string;
  key?: string;
  value?: Uint8Array;
}

interface Watched {
  name: string;
  connection: IDBDatabase;
  /** For each store that was written to, the keys as JSON, or `all`. */
  dirty: Map<string, Set<string> | 'all'>;
}

export async function holdsKeys(db: Db): Promise<boolean> {
  return (await db.selectFrom('matrix_keys').select('key').limit(1).executeTakeFirst()) !== undefined;
}

export async function eraseKeys(db: Db): Promise<void> {
  await db.deleteFrom('matrix_keys').execute();
  await forget(db, 'key_layout');
}

/**
 * IndexedDB databases in memory, kept in SQL. Whatever depends on a key (a request to the homeserver, the sync
 * position) goes after or into a `commit`, so a crash loses only what nobody else has seen.
 */
export class KeyStore {
  /** Starts the names of this store's databases, which share the process's one IndexedDB with other bots'. */
  readonly prefix = randomId();
  readonly #store: Store;
  readonly #turns = new KeyedMutex();
  readonly #watched: Watched[] = [];
  #unsaved: Change[] = [];
  #newLayout: DatabaseLayout[] | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Loads the databases, lets `migrate` create or upgrade them, and from then on follows their writes. */
  async open<T>(migrate: () => Promise<T>): Promise<T> {
    const { db } = this.#store;
    const before = (await load(db, 'key_layout')) ?? [];
    for (const layout of before) {
      const rows = await db.selectFrom('matrix_keys').selectAll().where('database', '=', layout.name).execute();
      const records = rows.map(({ store, key, value }) => ({ store, key: JSON.parse(key), value: deserialize(value) }));
      await createDatabase(this.prefix + layout.name, layout, records);
    }
    const opened = await migrate();
    for (const name of await this.#names()) {
      const connection = await resultOf(indexedDB.open(name));
      const dirty: Watched['dirty'] = new Map();
      this.#watched.push({ name: name.slice(this.prefix.length), connection, dirty });
      watchers.set(name, (store, key) => {
        const keys = dirty.get(store) ?? new Set<string>();
        dirty.set(store, key === undefined || keys === 'all' ? 'all' : keys.add(JSON.stringify(key)));
      });
    }
    const after = this.#watched.map(({ connection, name }) => layoutOf(connection, name));
    if (JSON.stringify(after) !== JSON.stringify(before)) {
      this.#newLayout = after;
      for (const { connection, dirty } of this.#watched) for (const store of connection.objectStoreNames) dirty.set(store, 'all');
    }
    return opened;
  }

  /** Makes every finished IndexedDB transaction durable, in one SQL transaction with `work`. */
  commit(work?: (tx: Tx) => Promise<void>): Promise<void> {
    return this.#turns.take('commit', async () => {
      for (const watched of this.#watched) this.#unsaved = this.#unsaved.concat(await takeChanges(watched));
      if (!work && this.#unsaved.length === 0) return;
      await this.#store.write(async (tx) => {
        if (this.#newLayout) {
          await eraseKeys(tx.db);
          await save(tx.db, 'key_layout', this.#newLayout);
        }
        for (const change of this.#unsaved) await apply(tx.db, change);
        await work?.(tx);
      });
      this.#unsaved = [];
      this.#newLayout = undefined;
    });
  }

  /** Frees the memory. What was not committed is dropped. */
  async close(): Promise<void> {
    await this.#turns.idle();
    for (const { connection } of this.#watched.splice(0)) {
      watchers.delete(connection.name);
      // Deleting the database would spin until the garbage collector has closed the Rust side's last connection.
      for (const store of connection.objectStoreNames)
        await resultOf(connection.transaction(store, 'readwrite').objectStore(store).clear());
      connection.close();
    }
  }

  async #names(): Promise<string[]> {
    return (await indexedDB.databases()).flatMap(({ name }) => (name?.startsWith(this.prefix) ? [name] : [])).sort();
  }
}

/** Reads under a transaction over all stores, which no writer overlaps, so half a transaction is never seen. */
async function takeChanges({ name: database, connection, dirty }: Watched): Promise<Change[]> {
  if (dirty.size === 0) return [];
  const names = Array.from(connection.objectStoreNames);
  const transaction = connection.transaction(names);
  await resultOf(transaction.objectStore(names[0] as string).getKey(''));
  const taken = [...dirty];
  dirty.clear();
  const changes = taken.map(async ([store, keys]): Promise<Change[]> => {
    const records = transaction.objectStore(store);
    if (keys === 'all') {
      const [all, values] = await Promise.all([resultOf(records.getAllKeys()), resultOf(records.getAll())]);
      const puts = all.map((key, at) => ({ database, store, key: JSON.stringify(key), value: serialize(values[at]) }));
      return [{ database, store }, ...puts];
    }
    return Promise.all(
      Array.from(keys, async (key) => {
        const value: unknown = await resultOf(records.get(JSON.parse(key)));
        return { database, store, key, value: value === undefined ? undefined : serialize(value) };
      }),
    );
  });
  return (await Promise.all(changes)).flat();
}

async function apply(db: Db, { database, store, key, value }: Change): Promise<void> {
  if (key !== undefined && value !== undefined) {
    await db
      .insertInto('matrix_keys')
      .values({ database, store, key, value })
      .onConflict((conflict) => conflict.columns(['database', 'store', 'key']).doUpdateSet({ value }))
      .execute();
    return;
  }
  const records = db.deleteFrom('matrix_keys').where('database', '=', database).where('store', '=', store);
  await (key === undefined ? records : records.where('key', '=', key)).execute();
}
