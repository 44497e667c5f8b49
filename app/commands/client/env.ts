import type { Command } from 'commander';
import { botCommand, printAnswer } from './bot-command.ts';

export function register(program: Command): void {
  botCommand(
    program,
    'env <name>',
    'print a base URL, a scoped token and the variables with which code uses a connection',
  ).action((name: string, _: unknown, command: Command) => printAnswer(command, '/api/env', { name }));
}
