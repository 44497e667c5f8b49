import * as fake from 'fake-indexeddb';
import type { DatabaseLayout } from '../client/saved.ts';

/** Told of each write once it has run. With no key, any record of the store may have changed. */
type Watcher = (store: string, key: IDBValidKey | undefined) => void;

/** By database name. */
export const watchers = new Map<string, Watcher>();

// The Rust crypto keeps its keys in IndexedDB only, and finds that through globals.
const { IDBCursor, IDBCursorWithValue, IDBDatabase, IDBKeyRange, IDBObjectStore, IDBOpenDBRequest, IDBRequest } = fake;
export const indexedDB: IDBFactory = fake.indexedDB;
Object.assign(globalThis, { indexedDB, IDBCursor, IDBCursorWithValue, IDBDatabase, IDBKeyRange, IDBOpenDBRequest, IDBRequest });

type Written = [store: IDBObjectStore, key: () => IDBValidKey | undefined];

function report<Target>(
  prototype: Target,
  method: keyof Target,
  written: (target: Target, request: IDBRequest, argument: unknown) => Written,
): void {
  const write = prototype[method] as (...args: unknown[]) => IDBRequest;
  prototype[method] = function (this: Target, ...args: unknown[]): IDBRequest {
    const request = write.apply(this, args);
    const [store, key] = written(this, request, args[0]);
    request.addEventListener('success', () => watchers.get(store.transaction.db.name)?.(store.name, key()));
    return request;
  } as Target[keyof Target];
}

for (const method of ['put', 'add'] as const) {
  report(IDBObjectStore.prototype, method, (store, request) => [store, () => request.result]);
}
for (const method of ['delete', 'clear'] as const) {
  report(IDBObjectStore.prototype, method, (store, _, query) => [
    store,
    () => (query instanceof IDBKeyRange ? undefined : (query as IDBValidKey | undefined)),
  ]);
}
for (const method of ['update', 'delete'] as const) {
  report(IDBCursor.prototype, method, ({ source, primaryKey }) => [
    'objectStore' in source ? source.objectStore : source,
    () => primaryKey,
  ]);
}

export function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

export function layoutOf(database: IDBDatabase, name: string): DatabaseLayout {
  const stores = Array.from(database.objectStoreNames, (storeName) => {
    const store = database.transaction(storeName).objectStore(storeName);
    const indexes = Array.from(store.indexNames, (indexName) => {
      const { keyPath, unique, multiEntry } = store.index(indexName);
      return { name: indexName, keyPath, unique, multiEntry };
    });
    return { name: storeName, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
  });
  return { name, version: database.version, stores };
}

interface StoredRecord {
  store: string;
  key: IDBValidKey;
  value: unknown;
}

export async function createDatabase(name: string, layout: DatabaseLayout, records: readonly StoredRecord[]): Promise<void> {
  const opening = indexedDB.open(name, layout.version);
  opening.onupgradeneeded = (): void => {
    for (const { name: storeName, keyPath, autoIncrement, indexes } of layout.stores) {
      const store = opening.result.createObjectStore(storeName, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const record of records)
        if (record.store === storeName) store.put(record.value, keyPath === null ? record.key : undefined);
    }
  };
  (await resultOf(opening)).close();
}
