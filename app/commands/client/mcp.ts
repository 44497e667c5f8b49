import type { Command } from 'commander';
import type { BotOptions } from './bot-client.ts';
import { botCommand } from './bot-command.ts';

export function register(program: Command): void {
  botCommand(program, 'mcp', "serve the running bot's tools to an MCP client over stdio").action(
    async (_: unknown, command: Command) => {
      const [{ BotClient }, { serveStdio }] = await Promise.all([import('./bot-client.ts'), import('../../../mcp/stdio.ts')]);
      const bot = await BotClient.find(command.optsWithGlobals<BotOptions>());
      await bot.ask('/api/workspace').catch((error: Error) => {
        // An MCP client shows what a server wrote here, and drops what it cannot read on stdout.
        process.stderr.write(`${error.message}\n`);
        throw error;
      });
      await serveStdio(bot, process.stdin, process.stdout);
    },
  );
}
