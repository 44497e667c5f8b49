import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import * as clack from '@clack/prompts';
import { loginTypes } from '../../../bot/matrix/client/discovery.ts';
import { MatrixStop } from '../../../bot/matrix/client/homeserver.ts';
import { MatrixFailure } from '../../../bot/transport.ts';
import { type Config, DEFAULT_CONFIG_FILE, parseConfig, readSource } from '../../../config/load.ts';
import { configSchema } from '../../../config/schema.ts';
import { Refusal } from '../../../core/refusal.ts';
import { createFile, replaceFile } from '../../../core/whole-file.ts';
import { checkWritable } from '../../operator/database.ts';
import { joinAccount } from './account.ts';
import { configText, withSecrets } from './config-text.ts';
import { type Flags, interview } from './interview.ts';
import { askLogin, type Secrets } from './login.ts';
import { fromEnvironment, Questions } from './questions.ts';

/** Writes the configuration only once the login has worked. Exits with 2 if it has not. */
export async function init(flags: Flags): Promise<void> {
  const questions = new Questions(!flags.yes && process.stdin.isTTY === true && process.stdout.isTTY === true);
  if (questions.interactive) clack.intro('connect-bot init');
  try {
    const { user } = (await (flags.relogin ? relogIn(questions, flags) : setUp(questions, flags))).matrix;
    const config = flags.config === DEFAULT_CONFIG_FILE ? '' : ` --config ${flags.config}`;
    const next = `${flags.config} is ready. Run "connect-bot doctor${config}", then "connect-bot start${config}", and start a chat with ${user}.`;
    if (questions.interactive) clack.outro(next);
    else console.log(next);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof MatrixStop || error instanceof MatrixFailure)) throw error;
    if (questions.interactive) clack.cancel(error.message);
    else console.error(error.message);
    process.exitCode = 2;
  }
}

async function setUp(questions: Questions, flags: Flags): Promise<Config> {
  const file = flags.config;
  const taken = new Refusal('taken', `${file} exists. To log in anew with it, add --relogin. Else name another with --config.`);
  if (existsSync(file)) throw taken;
  if (!existsSync(dirname(file))) throw new Refusal('invalid', `There is no folder ${dirname(file)}.`);
  await checkWritable(dirname(resolve(file)));
  if (!configSchema.shape.listen.safeParse(flags.listen).success)
    throw new Refusal('invalid', '--listen: It is a host and a port, such as 127.0.0.1:8420.');
  const answers = await interview(questions, flags);
  const configWith = (secrets: Secrets): Config => parseConfig(configText(answers, flags, secrets), file, process.env);
  const given = { ...(await askLogin(questions, answers, flags.login)), ...recoveryKey() };
  const secrets = await joinAccount(questions, configWith, given, flags.resetIdentity === true);
  if (!(await createFile(file, configText(answers, flags, secrets)))) throw taken;
  const variables = [...Object.values(secrets), answers.model?.api_key].flatMap((secret) => secret?.variable ?? []);
  if (variables.length > 0) questions.say(`The configuration reads ${variables.join(' and ')}: set that for the bot too.`);
  return configWith(secrets);
}

/** A password that is there stays, unless `--login` says otherwise. A token is replaced. */
async function relogIn(questions: Questions, flags: Flags): Promise<Config> {
  const file = flags.config;
  const source = await readSource(file);
  const configWith = (secrets: Secrets): Config => parseConfig(withSecrets(source, file, secrets), file, process.env);
  const { matrix } = configWith({ access_token: { value: 'unread' }, refresh_token: undefined });
  const { homeserver, user, password, appservice } = matrix;
  if (appservice) throw new Refusal('invalid', 'An application service does not log in. Run "connect-bot registration".');
  const account = { homeserver, user, offered: await loginTypes(homeserver) };
  const given = { ...(password && !flags.login ? {} : await askLogin(questions, account, flags.login)), ...recoveryKey() };
  const secrets = await joinAccount(questions, configWith, given, flags.resetIdentity === true);
  const changed = withSecrets(source, file, secrets);
  if (changed !== source) await replaceFile(await realpath(file), changed);
  return configWith(secrets);
}

function recoveryKey(): Secrets {
  const recovery_key = fromEnvironment('MATRIX_RECOVERY_KEY');
  return recovery_key ? { recovery_key } : {};
}
