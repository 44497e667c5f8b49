import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { DAY } from '../../../core/clock.ts';
import { packagePath } from '../../../core/paths.ts';
import { CacheFile } from '../../../store/cache-file.ts';

let dir: string;
let file: string;
let warnings: string[];
const log: any = { warn: (_, message) => warnings.push(message) };
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'cache-'));
  file = join(dir, 'cache.db');
  warnings = [];
});
afterEach(() => rmSync(dir, { recursive: true }));

const at = (key: string, namespace = '') => ({ namespace, key });
const opened = (mostBytes?: number) => new CacheFile(dir, log, mostBytes);
const runs = (sql: string) => new Sqlite(file).exec(sql).close();
const LARGE = 'x'.repeat(50_000);

test("an entry is there for the next process, in one file that is its user's alone", async () => {
  await opened().set(at('a'), LARGE, DAY);
  expect(await opened().get(at('a'))).toBe(LARGE);
  expect(readdirSync(dir)).toEqual(['cache.db']);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('one key in two namespaces is two entries', async () => {
  await opened().set(at('a', 'ada'), 'hers', DAY);
  await opened().set(at('a', 'bob'), 'his', DAY);
  expect(await opened().get(at('a', 'ada'))).toBe('hers');
  expect(await opened().get(at('a'))).toBeUndefined();
});

test('past its bound, the oldest entries go and the file stops growing', async () => {
  const cache = opened(400_000);
  for (let count = 0; count < 30; count++) await cache.set(at(`k${count}`), LARGE, DAY);
  expect(await cache.get(at('k0'))).toBeUndefined();
  expect(await cache.get(at('k26'))).toBe(LARGE);
  expect(statSync(file).size).toBeLessThan(500_000);
});

test('an entry too large to keep pushes no other out', async () => {
  const cache = opened(400_000);
  await cache.set(at('small'), LARGE, DAY);
  await cache.set(at('huge'), LARGE.repeat(5), DAY);
  expect(await cache.get(at('huge'))).toBeUndefined();
  expect(await cache.get(at('small'))).toBe(LARGE);
});

test.each([
  ['is garbage', () => writeFileSync(file, randomBytes(20_000))],
  ['is cut short', () => truncateSync(file, 20_000)],
  ['has a table of another shape', () => runs('DROP TABLE keyv; CREATE TABLE keyv (namespace, expires)')],
  ['has an entry that is not JSON', () => runs("UPDATE keyv SET value = 'junk'")],
  ['has an entry with one changed letter', () => runs("UPDATE keyv SET value = replace(value, 'eHh4', 'eHh5')")],
  ["has another key's value", () => runs("UPDATE keyv SET value = (SELECT value FROM keyv WHERE key = 'b') WHERE key = 'a'")],
])('a file that %s gives a miss, and then works again', async (_, damage) => {
  const cache = opened();
  await cache.set(at('a'), 'x'.repeat(50_001), DAY);
  await cache.set(at('b'), `${LARGE}b`, DAY);
  damage();
  expect(await cache.get(at('a'))).toBeUndefined();
  await cache.set(at('a'), 'again', DAY);
  expect(await opened().get(at('a'))).toBe('again');
});

test('a namespace that is pruned leaves no bytes in the file', async () => {
  await opened().set(at('key-of-ada', 'ada'), LARGE, DAY);
  await opened().set(at('a', 'bob'), 'his', DAY);
  await opened().set(at('a'), 'shared', DAY);
  expect(readFileSync(file, 'latin1')).toMatch(/key-of-ada/);
  await opened().prune(async (namespace) => namespace === 'bob');
  expect(readFileSync(file, 'latin1')).not.toMatch(/key-of-ada|eHh4eHh4/);
  expect(await opened().get(at('a', 'bob'))).toBe('his');
  expect(await opened().get(at('a'))).toBe('shared');
});

test('a process that caches nothing makes no file', async () => {
  await opened().prune(async () => true);
  expect(readdirSync(dir)).toEqual([]);
});

test('without a folder to write in, each entry is a miss', async () => {
  const cache = new CacheFile(join(dir, 'none'), log);
  await cache.set(at('a'), 'lost', DAY);
  expect(await cache.get(at('a'))).toBeUndefined();
  expect(warnings).toContain('the cache was not used');
});

test('processes that share the folder read what the others wrote', async () => {
  const script = (name: string) => `
    import { CacheFile } from '${pathToFileURL(packagePath('dist/store/cache-file.js'))}';
    const cache = new CacheFile(${JSON.stringify(dir)}, { warn: (_, message) => console.log(message) });
    for (let count = 0; count < 10; count++) {
      const address = { namespace: '', key: '${name}' + count };
      // A write that finds the file busy for long is dropped.
      while ((await cache.get(address)) === undefined) await cache.set(address, address.key, ${DAY});
    }`;
  const names = ['a', 'b', 'c'];
  const ended = await Promise.all(
    names.map((name) => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script(name)])),
  );
  expect(ended.map(({ stdout }) => stdout).filter((printed) => printed.includes('damaged'))).toEqual([]);
  const keys = names.flatMap((name) => Array.from({ length: 10 }, (_, count) => name + count));
  expect(await Promise.all(keys.map((key) => opened().get(at(key))))).toEqual(keys);
});
