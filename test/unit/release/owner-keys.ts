import { deserialize, serialize } from 'node:v8';
import { createDatabase, indexedDB, layoutOf, resultOf } from '../../../bot/matrix/crypto/indexed-db.ts';

/** The IndexedDB databases in which the owner's client keeps its keys. */
export async function exportKeys(prefix: string) {
  const databases = [];
  for (const { name } of await indexedDB.databases()) {
    if (!name?.startsWith(prefix)) continue;
    const database = await resultOf(indexedDB.open(name));
    const records = [];
    for (const store of database.objectStoreNames) {
      const all = database.transaction(store).objectStore(store);
      const [keys, values] = await Promise.all([resultOf(all.getAllKeys()), resultOf(all.getAll())]);
      records.push(...keys.map((key, at) => ({ store, key, value: values[at] })));
    }
    databases.push({ layout: layoutOf(database, name.slice(prefix.length)), records });
    database.close();
  }
  return serialize(databases);
}

export async function importKeys(prefix: string, exported: Buffer) {
  for (const { layout, records } of deserialize(exported)) await createDatabase(prefix + layout.name, layout, records);
}
