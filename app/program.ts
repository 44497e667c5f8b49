import { Command, CommanderError, Option } from 'commander';
import { PACKAGE } from '../core/paths.ts';
import { Refusal } from '../core/refusal.ts';
import { register as registerAgent } from './commands/agent/help.ts';
import { register as registerClient } from './commands/client/register.ts';
import { register as registerOperator } from './commands/operator/register.ts';

// Each command imports what it needs when it runs, so that a small one starts quickly.

const program = new Command('connect-bot').description(PACKAGE.description).version(PACKAGE.version).exitOverride();

const configOption = (): Option => new Option('--config <file>', 'the configuration').default('connect-bot.yaml');

async function print(result: unknown): Promise<void> {
  const { stringifyJson } = await import('../catalog/json.ts');
  process.stdout.write(`${stringifyJson(result)}\n`);
}

/** A command that runs for good says what stopped it in words, where a service manager's log shows them. */
async function untilStopped(running: Promise<void>): Promise<never> {
  try {
    await running;
    process.exit(0);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exit(error instanceof Refusal ? 2 : 1);
  }
}

program
  .command('start')
  .description('run the bot, its pages and its egress')
  .addOption(configOption())
  .option('--role <role...>', 'matrix, worker or web, on PostgreSQL; all three unless given')
  .option('--listen <address>', 'in place of the configured one, for a second process on one machine')
  .action(async ({ config, ...options }) => untilStopped((await import('./commands/start.ts')).start(config, options)));

program
  .command('egress')
  .description('run the egress alone')
  .addOption(configOption())
  .option('--socket <path>', 'listen on this Unix socket')
  .option('--rotate-key', 'add a new master key, and exit')
  .action(async ({ config, socket, rotateKey }) => {
    const egress = await import('./commands/egress.ts');
    await (rotateKey ? print(await egress.rotateKey(config)) : untilStopped(egress.runEgress(config, socket)));
  });

program
  .command('eval')
  .description('score the configured agent on a week of everyday requests, against sample apps on this machine')
  .addOption(configOption())
  .option('--recipes', 'score the recipes agent, whatever is configured')
  .option('--requests <file>', 'play this conversation, or these labelled requests, in place of the built-in week')
  .option('--setup <file>', 'the moment, sample data and extra turns for a conversation in a .tsv file')
  .option('--part <name>', 'which labelled requests to run; only "study" prints its rows', 'study')
  .option('--transcript', 'print the calls and the answer of every message, right or not')
  .action(async ({ config, recipes, ...options }) =>
    untilStopped((await import('./commands/eval.ts')).evaluate(recipes ? undefined : config, options)),
  );

const spec = program.command('spec').description('try a spec, with no configuration and no running bot');
const specCommand = (name: string, about: string): Command =>
  spec
    .command(name)
    .description(about)
    .argument('<spec>', 'the file; the connection is named after it')
    .option('--document <path>', 'read the API document from this file')
    .addOption(configOption().hideHelp())
    .hook('preAction', async () => (await import('./process/tiering.ts')).optimiseOnlyHotScript());
const specParts = (): Promise<[typeof import('./commands/spec.ts'), typeof import('./fetch-document.ts')]> =>
  Promise.all([import('./commands/spec.ts'), import('./fetch-document.ts')]);

specCommand('check', 'say whether it reads').action(async (file, options) => {
  const [{ specCheck }, { fetchDocument }] = await specParts();
  await print(await specCheck(file, options, fetchDocument));
});
specCommand('tools', 'list its tools')
  .option('--search <words>', 'the best matches first')
  .action(async (file, options) => {
    const [{ specTools }, { fetchDocument }] = await specParts();
    await print(await specTools(file, options, fetchDocument));
  });
specCommand('request', 'show a request as it would be sent')
  .argument('<tool>')
  .option('--params <json>', 'the parameters')
  .action(async (file, tool, options) => {
    const [{ specRequest }, { fetchDocument }] = await specParts();
    await print(await specRequest(file, tool, options, fetchDocument));
  });

registerAgent(program);
registerOperator(program);
registerClient(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Refusal || error instanceof CommanderError)) throw error;
  if (error instanceof Refusal) await print(error.toJSON());
  else if (error.exitCode !== 0 && error.code !== 'commander.help')
    await print({ error: 'invalid_arguments', detail: error.message });
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
