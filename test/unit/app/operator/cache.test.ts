import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pino } from 'pino';
import { openWorkspace } from '../../../../connections/workspaces.ts';
import { DAY } from '../../../../core/clock.ts';
import { packagePath } from '../../../../core/paths.ts';
import { CacheFile } from '../../../../store/cache-file.ts';
import { Store } from '../../../../store/store.ts';

const ADA = '@ada:example.org';
const KEY = 'a-key-in-the-cache';
let dir: string;

beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), 'operator-cache-'));
  writeFileSync(join(dir, 'connect-bot.yaml'), JSON.stringify({ data_dir: dir, owners: [ADA] }));
  const store = await Store.open(join(dir, 'bot.db'));
  const { id } = await store.write((tx) => openWorkspace(tx, ADA));
  await store.close();
  await new CacheFile(dir, pino({ level: 'error' })).set({ namespace: `${id} account`, key: KEY }, 'tools', DAY);
  expect(bytesOf('cache.db')).toContain(KEY);
});
afterEach(() => rmSync(dir, { recursive: true }));

const bytesOf = (name: string) => readFileSync(join(dir, name), 'latin1');
const runs = (...args: string[]) =>
  promisify(execFile)(process.execPath, [packagePath('dist/app/cli.js'), ...args], { cwd: dir });

test('a backup leaves the cache out', async () => {
  await runs('backup', 'saved', '--no-keys');
  expect(bytesOf('saved')).toContain(ADA);
  expect(bytesOf('saved')).not.toContain(KEY);
});

test('deleting a workspace clears its entries while no bot runs', async () => {
  await runs('workspace', 'delete', ADA, '--yes');
  expect(bytesOf('cache.db')).not.toContain(KEY);
});
