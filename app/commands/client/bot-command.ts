import type { Command } from 'commander';
import type { BotOptions } from './bot-client.ts';

/** A command that is a client of the running bot. */
export function botCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--config <file>', 'the configuration, unless CONNECT_BOT_URL and CONNECT_BOT_TOKEN are set')
    .option('--owner <user>', 'whose workspace, where the bot has several owners');
}

export async function printAnswer(command: Command, path: string, body?: object): Promise<void> {
  const { BotClient } = await import('./bot-client.ts');
  const bot = await BotClient.find(command.optsWithGlobals<BotOptions>());
  process.stdout.write(`${JSON.stringify(await bot.ask(path, body))}\n`);
}
