import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../../config/load.ts';
import { DAY, HOUR } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import { Refusal } from '../../core/refusal.ts';
import { isSqlite } from '../../store/dialect.ts';
import type { OnOutdated } from '../../store/migrate.ts';
import { isSeatTaken } from '../../store/postgres/leader-lock.ts';
import { addLabel, putInPlace } from './backup-file.ts';
import { takeSnapshot } from './snapshot.ts';

const PREFIX = 'before-upgrade-';

/** Upgrades the database. Of a SQLite one it first leaves a backup with no keys, which the earlier version can restore. */
export function upgradeAfterBackup(dataDir: string, log: Log): OnOutdated {
  return async (db, last) => {
    if (!isSqlite(db) && (await isSeatTaken(db)))
      throw new Refusal('taken', 'An earlier version is running on this database. Stop all its processes, and start again.');
    const backup = isSqlite(db) ? join(dataDir, `${PREFIX}${last}.backup`) : undefined;
    try {
      if (backup) {
        const snapshot = join(dataDir, (await takeSnapshot({ db, outdated: last }, dataDir)).name);
        addLabel(snapshot, { made_at: Date.now(), master_keys: null });
        await putInPlace(snapshot, backup);
      }
    } catch (error) {
      throw new Refusal(
        'unavailable',
        `The database was not upgraded, because it could not be backed up first (${(error as Error).message}). ${dataDir} needs room for a copy.`,
      );
    }
    log.info({ from: last, backup }, 'upgrading the database');
    return 'upgrade';
  };
}

/** Such a backup holds conversations, so it is kept no longer than they are. Returns a function that stops looking. */
export async function expireUpgradeBackups(
  { data_dir, retention }: Pick<Config, 'data_dir' | 'retention'>,
  log: Log,
): Promise<() => Promise<void>> {
  async function expire(): Promise<void> {
    try {
      for (const name of (await readdir(data_dir)).filter((each) => each.startsWith(PREFIX))) {
        const file = join(data_dir, name);
        if ((await stat(file)).mtimeMs < Date.now() - retention.conversation_days * DAY) await rm(file);
      }
    } catch (err) {
      log.warn({ err }, 'the backup from before the upgrade was not deleted');
    }
  }
  await expire();
  const timer = setInterval(expire, HOUR);
  return async () => clearInterval(timer);
}
