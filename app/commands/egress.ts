import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { loadEgressConfig } from '../../config/load.ts';
import { systemClock } from '../../core/clock.ts';
import { readMasterKeys } from '../../egress/keys/key-file.ts';
import { addMasterKey, startEgress } from '../../egress/server.ts';
import { exitWithParent, isSupervised } from '../egress/process.ts';
import { egressSettings } from '../egress/settings.ts';
import { logger, logNodeWarnings } from '../process/logger.ts';
import { stopSignal } from '../process/signals.ts';
import { optimiseOnlyHotWasm } from '../process/tiering.ts';

/** Runs the egress until it is told to stop: on `socket`, else where the configuration says, else on a socket in the data folder. */
export async function runEgress(file: string, socket: string | undefined): Promise<void> {
  exitWithParent();
  optimiseOnlyHotWasm();
  const stopped = stopSignal();
  const config = await loadEgressConfig(file, process.env);
  const log = logger('egress', config.log.level);
  logNodeWarnings(log);
  const { listen: address, token, key_file } = config.egress;
  const listen = !socket && address && token ? { ...address, token } : { socket: socket ?? join(config.data_dir, 'egress.sock') };
  // Only OAuth clients need the catalog, and the egress is the lighter without it.
  const needsCatalog = Object.values(config.apps).some(({ client_id }) => client_id);
  const catalog = needsCatalog ? await (await import('../load-catalog.ts')).configuredCatalog(config) : undefined;
  const settings = egressSettings(config, catalog?.all() ?? []);
  // Its bot has made the file. If that has gone since, a new key would hide the loss.
  if (isSupervised()) await readMasterKeys(key_file);
  await mkdir(dirname(key_file), { recursive: true, mode: 0o700 });
  const egress = await startEgress({ ...settings, listen }, { clock: systemClock, log });
  log.info('the egress is listening');
  await stopped;
  await egress.stop();
}

export async function rotateKey(file: string): Promise<{ ok: true }> {
  await addMasterKey((await loadEgressConfig(file, process.env)).egress.key_file);
  return { ok: true };
}
