import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../../core/paths.ts';
import { createFile, replaceFile } from '../../../core/whole-file.ts';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'whole-file-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

test('of callers that race to create a file one wins, and replacing it keeps it private', async () => {
  const file = join(folder, 'key');
  const made = await Promise.all(['0', '1', '2'].map((text) => createFile(file, text)));
  expect(made.filter(Boolean)).toHaveLength(1);
  expect(readFileSync(file, 'utf8')).toBe(String(made.indexOf(true)));
  await replaceFile(file, 'new');
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777, readdirSync(folder)]).toEqual(['new', 0o600, ['key']]);
});

test('a write that finds no room names the file, keeps the old one and leaves nothing behind', () => {
  const [old, fresh] = ['old', 'fresh'].map((name) => join(folder, name));
  writeFileSync(old, 'kept');
  const script = `
    import { createFile, replaceFile } from '${pathToFileURL(packagePath('dist/core/whole-file.js'))}';
    await replaceFile(process.argv[1], 'text').catch(({ message }) => console.log(message));
    await createFile(process.argv[2], 'text').catch(({ message }) => console.log(message));`;
  const command = ['-c', 'ulimit -f 0 && exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', script, old, fresh];
  expect(spawnSync('sh', command, { encoding: 'utf8' }).stdout).toBe(
    `${old} cannot be written (EFBIG).\n${fresh} cannot be written (EFBIG).\n`,
  );
  expect([readdirSync(folder), readFileSync(old, 'utf8')]).toEqual([['old'], 'kept']);
});
