import type { Command } from 'commander';
import { COMMON_FLAGS } from '../agent/table.ts';
import type { BotClient, BotOptions } from './bot-client.ts';

/** The commands that are clients of the running bot. */
export function register(program: Command): void {
  botCommand(program, 'mcp', "serve the running bot's tools to an MCP client over stdio").action(serveMcp);

  const token = program.command('token').description("manage the bearer tokens that reach an owner's workspace");
  botCommand(token, 'create', 'make a token; it is shown this once')
    .option('--preview', 'a token that opens no connection and changes nothing')
    .option('--label <text>', 'what approval cards and events call its holder')
    .action(({ preview, label, ...options }) => printAnswer(options, '/api/tokens', { preview, label }));
  botCommand(token, 'list', 'list the tokens, without their secrets').action((options) => printAnswer(options, '/api/tokens'));
  botCommand(token, 'revoke <id>', 'revoke a token, and those that it made with env').action((id, options) =>
    printAnswer(options, '/api/tokens/revoke', { id }),
  );

  const app = program.command('app').description("make a workspace's own deployed apps into connections");
  botCommand(app, 'add <name> <url>', 'register an app that serves /openapi.json; its key is shown this once').action(
    (name, url, options) => printAnswer(options, '/api/apps', { name, url }),
  );
  botCommand(app, 'list', 'list the registered apps').action((options) => printAnswer(options, '/api/apps'));
  botCommand(app, 'archive <name>', 'archive an app, and so its connection').action((name, options) =>
    printAnswer(options, '/api/apps/archive', { name }),
  );

  botCommand(
    program,
    'env <name>',
    'print a base URL, a scoped token and the variables with which code uses a connection',
  ).action((name, options) => printAnswer(options, '/api/env', { name }));
}

function botCommand(parent: Command, usage: string, description: string): Command {
  const command = parent.command(usage).description(description);
  for (const [flag, { value, about }] of Object.entries(COMMON_FLAGS)) command.option(`--${flag} <${value}>`, about);
  return command;
}

async function findBot(options: BotOptions): Promise<BotClient> {
  return (await import('./bot-client.ts')).BotClient.find(options);
}

async function printAnswer(options: BotOptions, path: string, body?: object): Promise<void> {
  const bot = await findBot(options);
  process.stdout.write(`${JSON.stringify(await bot.ask(path, body))}\n`);
}

async function serveMcp(options: BotOptions): Promise<void> {
  const [bot, { serveStdio }] = await Promise.all([findBot(options), import('../../../mcp/stdio.ts')]);
  await bot.ask('/api/workspace').catch((error: Error) => {
    // An MCP client shows what a server wrote here, and drops what it cannot read on stdout.
    process.stderr.write(`${error.message}\n`);
    throw error;
  });
  await serveStdio(bot, process.stdin, process.stdout);
}
