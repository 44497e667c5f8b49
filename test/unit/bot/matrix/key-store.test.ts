import fc from 'fast-check';
import { indexedDB, resultOf } from '../../../../bot/matrix/crypto/indexed-db.ts';
import { KeyStore } from '../../../../bot/matrix/crypto/key-store.ts';
import { Store } from '../../../../store/store.ts';

let store: Store;
beforeEach(async () => {
  store = await Store.open(':memory:');
});
afterEach(() => store.close());

async function open(version = 1, upgrade = (_: IDBOpenDBRequest) => {}) {
  const keys = new KeyStore(store);
  const database = await keys.open(() => {
    const opening = indexedDB.open(`${keys.prefix}::keys`, version);
    opening.onupgradeneeded = ({ oldVersion }) => {
      if (oldVersion === 0) opening.result.createObjectStore('sessions').createIndex('by_room', 'room');
      upgrade(opening);
    };
    return resultOf(opening);
  });
  const write = (work: (sessions: IDBObjectStore) => unknown) =>
    new Promise((resolve) => {
      const transaction = database.transaction('sessions', 'readwrite');
      transaction.oncomplete = transaction.onabort = resolve;
      work(transaction.objectStore('sessions'));
    });
  const all = async () => {
    const sessions = database.transaction('sessions').objectStore('sessions');
    return JSON.stringify(await Promise.all([resultOf(sessions.getAllKeys()), resultOf(sessions.index('by_room').getAll())]));
  };
  return { keys, write, all };
}

test('whatever was written and committed is there after a restart', async () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd');
  const atCursor = (sessions: IDBObjectStore, act: (cursor: IDBCursor) => unknown) =>
    resultOf(sessions.index('by_room').openCursor()).then((cursor) => cursor && act(cursor));
  const steps: Record<string, (sessions: IDBObjectStore, key: string, room: number) => unknown> = {
    put: (sessions, key, room) => sessions.put({ room }, key),
    add: (sessions, key, room) => sessions.add({ room }, key),
    delete: (sessions, key) => sessions.delete(key),
    range: (sessions, key) => sessions.delete(IDBKeyRange.lowerBound(key)),
    clear: (sessions) => sessions.clear(),
    update: (sessions, _, room) => atCursor(sessions, (cursor) => cursor.update({ room })),
    remove: (sessions) => atCursor(sessions, (cursor) => cursor.delete()),
    abort: (sessions, key, room) => resultOf(sessions.put({ room }, key)).then(() => sessions.transaction.abort()),
  };
  const step = fc.tuple(fc.constantFrom('put', 'put', ...Object.keys(steps)), key, fc.nat(), fc.boolean());
  const survives = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (plan) => {
    const { keys, write, all } = await open();
    for (const [name, key, room, commit] of plan) {
      await write((sessions) => steps[name]!(sessions, key, room));
      if (commit) await keys.commit();
    }
    await keys.commit();
    expect(await (await open()).all()).toBe(await all());
  });
  await fc.assert(survives, { seed: 1, numRuns: 150 });
});

test('a commit never holds half a transaction', async () => {
  const { keys, write, all } = await open();
  let commit: Promise<void> | undefined;
  await write(async (sessions) => {
    await resultOf(sessions.put({ room: 1 }, 'first'));
    commit = keys.commit();
    for (const room of [2, 3, 4, 5]) await resultOf(sessions.put({ room }, 'second'));
  });
  await commit;
  expect(await (await open()).all()).toBe(await all());
});

test('keys go with the work of their commit, or wait for the next', async () => {
  const { keys, write, all } = await open();
  await keys.commit();
  await write((sessions) => sessions.put({ room: 1 }, 'a'));
  await expect(keys.commit(() => Promise.reject(new Error('disk full')))).rejects.toThrow('disk full');
  expect(await (await open()).all()).toBe('[[],[]]');
  await keys.commit();
  expect(await (await open()).all()).toBe(await all());
});

test('what an upgrade rewrites is kept', async () => {
  const old = await open();
  await old.write((sessions) => sessions.put({ room: 1 }, 'old'));
  await old.keys.commit();
  const upgraded = await open(2, ({ transaction }) => {
    transaction!.objectStore('sessions').delete('old');
    transaction!.objectStore('sessions').put({ room: 2 }, 'new');
  });
  await upgraded.keys.commit();
  expect(await (await open(2)).all()).toBe('[["new"],[{"room":2}]]');
});

test('closing empties the memory and not the SQL, and leaves nothing running though a connection is open', async () => {
  const { keys, write, all } = await open();
  await write((sessions) => sessions.put({ room: 1 }, 'a'));
  await keys.commit();
  await keys.close();
  expect(await all()).toBe('[[],[]]');
  await keys.commit();
  expect(await (await open()).all()).toBe('[["a"],[{"room":1}]]');
  for (let turn = 0; turn < 20; turn++) await new Promise((resolve) => setImmediate(resolve));
  await new Promise((resolve) => setTimeout(resolve));
  expect(process.getActiveResourcesInfo()).not.toContain('Immediate');
});
