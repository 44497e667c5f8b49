import type { Command } from 'commander';
import { botCommand, printAnswer } from './bot-command.ts';

export function register(program: Command): void {
  const app = program.command('app').description("make a workspace's own deployed apps into connections");
  botCommand(app, 'add <name> <url>', 'register an app that serves /openapi.json; its key is shown this once').action(
    (name: string, url: string, _: unknown, command: Command) => printAnswer(command, '/api/apps', { name, url }),
  );
  botCommand(app, 'list', 'list the registered apps').action((_: unknown, command: Command) => printAnswer(command, '/api/apps'));
  botCommand(app, 'archive <name>', 'archive an app, and so its connection').action(
    (name: string, _: unknown, command: Command) => printAnswer(command, '/api/apps/archive', { name }),
  );
}
