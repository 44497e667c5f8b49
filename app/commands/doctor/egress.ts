import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pino } from 'pino';
import type { Config } from '../../../config/load.ts';
import { systemClock } from '../../../core/clock.ts';
import { packagePath } from '../../../core/paths.ts';
import { EgressClient } from '../../../egress/client.ts';
import { readMasterKeys } from '../../../egress/keys/key-file.ts';
import { startEgressProcess } from '../../egress/process.ts';
import type { Examined } from '../../operator/examine.ts';
import { fail, ok, type Verdict } from './finding.ts';

export async function checkEgress(file: string, { egress }: Config, examined: Examined | undefined): Promise<Verdict> {
  const { url, token, key_file } = egress;
  try {
    if (url && token) {
      const client = new EgressClient({ url, token });
      await client.ping().finally(() => client.close());
      return ok(`${url} answers.`);
    }
    const needed = examined?.keys ?? [];
    // Starting one now would make a key, which a restore would then find in its way.
    if (!existsSync(key_file) && needed.length === 0) return ok(`The first start makes the master key, ${key_file}.`);
    const { byId } = await readMasterKeys(key_file);
    if (!needed.every((id) => byId.has(id))) {
      return fail(
        `Accounts are sealed under a key that is not in ${key_file}.`,
        'Put the right file back. If it is lost, run "connect-bot keys-lost".',
      );
    }
    if (examined?.egressAnswers === false) return fail("The running bot's egress does not answer.", "The bot's log says why.");
    if (examined?.egressAnswers) return ok("The running bot's egress answers.");
    await startAndStop(file);
    return ok('It starts, and has its master key.');
  } catch (error) {
    const mend = url
      ? 'Run "connect-bot egress" there, with the same egress.token.'
      : 'Check the egress section, and the key file.';
    return fail((error as Error).message, mend);
  }
}

async function startAndStop(file: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'connect-bot-'));
  const socket = join(folder, 'egress.sock');
  const client = new EgressClient({ socket });
  const command = [process.execPath, packagePath('dist/app/cli.js'), 'egress', '--config', resolve(file), '--socket', socket];
  try {
    const log = pino({ enabled: false });
    await (await startEgressProcess({ command, env: process.env, client, clock: systemClock, log, quiet: true })).stop();
  } finally {
    await client.close();
    await rm(folder, { recursive: true, force: true });
  }
}
