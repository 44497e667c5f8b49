import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { readCredentials, registrationOf } from '../../../bot/matrix/bot-sdk/registration.ts';
import { loadConfig } from '../../../config/load.ts';
import { Refusal } from '../../../core/refusal.ts';
import { replaceFile } from '../../../core/whole-file.ts';

/** A file that is there keeps its tokens, so that running this again never locks the bot out. */
export async function writeRegistration(configFile: string): Promise<object> {
  const { user, appservice } = (await loadConfig(configFile, process.env)).matrix;
  if (!appservice) {
    throw new Refusal(
      'invalid',
      `${configFile} has no matrix.appservice. Add it, with "registration: ./registration.yaml" under it.`,
    );
  }
  const { registration: file, url } = appservice;
  const kept = await readCredentials(file);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Refusal('invalid', `${file} cannot be written (${code}).`);
  });
  await replaceFile(file, stringify(registrationOf(user, url, kept), { version: '1.1' }));
  return {
    file,
    url,
    tokens: kept ? 'kept' : 'new',
    next: 'List a copy under app_service_config_files in homeserver.yaml, restart the homeserver, then run "connect-bot start".',
    note: 'In this mode the bot cannot read or write in encrypted rooms, and the DMs that it makes are unencrypted.',
  };
}
