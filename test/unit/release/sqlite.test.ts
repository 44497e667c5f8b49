import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { testUpgrades } from './upgrade.ts';

const fileIn = (folder: string) => join(folder, 'data/bot.db');

testUpgrades({
  name: 'sqlite',
  create: async () => undefined,
  save: async ({ folder }) => readFileSync(fileIn(folder)),
  load: async ({ folder }, saved) => writeFileSync(fileIn(folder), saved, { mode: 0o600 }),
  async schema({ folder }) {
    const database = new Sqlite(fileIn(folder));
    const rows = database.prepare("select name, sql from sqlite_master where name not like 'sqlite%' order by name").all();
    database.close();
    return rows;
  },
});
