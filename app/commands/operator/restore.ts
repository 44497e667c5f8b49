import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { loadOperatorConfig } from '../../../config/load.ts';
import { Refusal } from '../../../core/refusal.ts';
import { createFile } from '../../../core/whole-file.ts';
import { Store } from '../../../store/store.ts';
import { removeLabel } from '../../operator/backup-file.ts';
import { closePast } from '../../operator/close-past.ts';
import { isInUse, withStoppedBot } from '../../operator/database.ts';
import { removeLeftovers, scratchName } from '../../operator/scratch.ts';
import { copyRows } from '../../operator/snapshot.ts';

/** Fills an empty database from a backup, in one transaction. It talks to no server: the next start does that. */
export async function restore(source: string, { config: file }: { config: string }): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  const { key_file } = config.egress;
  await removeLeftovers(config.data_dir);
  const fill = async (store: Store): Promise<object> => {
    if (await isInUse(store.db)) {
      throw new Refusal(
        'taken',
        'This database is not empty, and a restore replaces nothing. Move it away, or name an empty one.',
      );
    }
    const copy = join(config.data_dir, scratchName());
    try {
      await copyFile(source, copy).catch(({ code }: NodeJS.ErrnoException) => {
        throw new Refusal('invalid', `${source} cannot be read (${code}).`);
      });
      await chmod(copy, 0o600);
      const { made_at, master_keys } = removeLabel(copy, source);
      // Opening brings an older backup's schema up to date.
      const past = await Store.open(copy).catch(({ message }: Error) => {
        throw new Refusal('invalid', `${source} cannot be restored. ${message}`);
      });
      try {
        const closed = await past.write((tx) => closePast(tx, config, made_at));
        if (master_keys !== null) await restoreKeys(key_file, master_keys);
        await store.write(async ({ db }) => {
          for (const table of ['matrix_state', 'account_claim', 'master_keys'] as const) await db.deleteFrom(table).execute();
          await copyRows(past.db, db);
        });
        const keys = master_keys === null ? 'The backup has no master keys: the egress needs the key file that it had. ' : '';
        const next = `${keys}With a matrix.password, run "connect-bot start". With a token, first "connect-bot init --relogin".`;
        return { restored: new Date(made_at).toISOString(), ...closed, next };
      } finally {
        await past.close();
      }
    } finally {
      await rm(copy, { force: true });
    }
  };
  return withStoppedBot(config, fill, 'restore');
}

/** A key file that is there already stays. After a rotation it holds more keys than the backup. */
async function restoreKeys(keyFile: string, keys: string): Promise<void> {
  if (!existsSync(keyFile)) {
    await mkdir(dirname(keyFile), { recursive: true });
    if (await createFile(keyFile, keys)) return;
  }
  const present = await readFile(keyFile, 'utf8');
  if (keys.split('\n').every((line) => line.startsWith('#') || present.includes(line.trim()))) return;
  throw new Refusal('taken', `${keyFile} holds other master keys than the backup. Move it away, and restore again.`);
}
