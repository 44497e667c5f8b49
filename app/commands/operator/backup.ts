import { existsSync } from 'node:fs';
import { chmod, copyFile, readFile, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { loadOperatorConfig } from '../../../config/load.ts';
import { Refusal } from '../../../core/refusal.ts';
import { parseMasterKeys } from '../../../egress/keys/key-file.ts';
import { addLabel, keysNeededBy, putInPlace } from '../../operator/backup-file.ts';
import { hereOrInBot } from '../../operator/database.ts';
import { removeLeftovers, scratchName } from '../../operator/scratch.ts';
import { takeSnapshot } from '../../operator/snapshot.ts';

const ELSEWHERE = 'If the egress keeps its keys elsewhere, back that file up there, and add --no-keys.';

/** Writes the database and the master keys to a new file, whether the bot is running or not, and whichever version wrote it. */
export async function backup(target: string, { config: file, keys }: { config: string; keys: boolean }): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  const folder = dirname(resolve(target));
  checkFree(target);
  if (!existsSync(folder)) throw new Refusal('invalid', `There is no folder ${folder}. Make it, or name another place.`);
  for (const each of [config.data_dir, folder]) await removeLeftovers(each);
  const made_at = Date.now();
  const order = { path: 'snapshot', body: { pid: process.pid }, anyVersion: true };
  const { name } = await hereOrInBot({ file, config }, order, (store) => takeSnapshot(store, config.data_dir));
  const [snapshot, draft] = [join(config.data_dir, name), join(folder, scratchName())];
  const unwritten = ({ code }: NodeJS.ErrnoException): never => {
    throw new Refusal('unavailable', `${target} cannot be written (${code}).`);
  };
  try {
    // Read after the snapshot, so that a key which was added meanwhile is there.
    const master_keys = keys ? await masterKeys(config.egress.key_file, keysNeededBy(snapshot)) : null;
    await chmod(snapshot, 0o600);
    addLabel(snapshot, { made_at, master_keys });
    await copyFile(snapshot, draft).catch(unwritten);
    checkFree(target);
    await putInPlace(draft, target).catch(unwritten);
  } finally {
    for (const each of [snapshot, draft]) await rm(each, { force: true });
  }
  return { backup: resolve(target), made_at: new Date(made_at).toISOString(), master_keys: keys };
}

function checkFree(target: string): void {
  if (existsSync(target)) throw new Refusal('taken', `${target} exists, and a backup never replaces a file. Give another name.`);
}

async function masterKeys(keyFile: string, needed: readonly string[]): Promise<string> {
  const text = await readFile(keyFile, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Refusal(
      'unavailable',
      `The master keys cannot be read from ${keyFile} (${code}), and no connection opens without them. A bot that has never been started has none yet. ${ELSEWHERE}`,
    );
  });
  const { byId } = parseMasterKeys(text, keyFile);
  const uncovered = needed.filter((id) => !byId.has(id)).length;
  if (uncovered === 0) return text;
  throw new Refusal(
    'unavailable',
    `${keyFile} lacks the master key of ${uncovered} of the ${needed.length} connected accounts, so no backup was written. Set egress.key_file to the file that the egress uses. ${ELSEWHERE}`,
  );
}
