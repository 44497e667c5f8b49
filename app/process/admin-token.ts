import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../../config/load.ts';
import { randomToken } from '../../core/ids.ts';
import { createFile, replaceFile } from '../../core/whole-file.ts';

/** New at each start on SQLite. On PostgreSQL, web processes may share a `data_dir`, so the first one's stands for all. */
export async function ensureAdminToken({ data_dir, database }: Pick<Config, 'data_dir' | 'database'>): Promise<string> {
  const file = join(data_dir, 'admin.token');
  await (database ? createFile : replaceFile)(file, randomToken());
  const token = (await readFile(file, 'utf8')).trim();
  if (token.length < 16) throw new Error(`${file} holds no token. Delete it, and a new one is made.`);
  return token;
}
