import type { Command } from 'commander';
import { botCommand, printAnswer } from './bot-command.ts';

export function register(program: Command): void {
  const token = program.command('token').description("manage the bearer tokens that reach an owner's workspace");
  botCommand(token, 'create', 'make a token; it is shown this once')
    .option('--preview', 'a token that opens no connection and changes nothing')
    .option('--label <text>', 'what approval cards and events call its holder')
    .action(({ preview, label }: { preview?: boolean; label?: string }, command: Command) =>
      printAnswer(command, '/api/tokens', { preview, label }),
    );
  botCommand(token, 'list', 'list the tokens, without their secrets').action((_: unknown, command: Command) =>
    printAnswer(command, '/api/tokens'),
  );
  botCommand(token, 'revoke <id>', 'revoke a token, and those that it made with env').action(
    (id: string, _: unknown, command: Command) => printAnswer(command, '/api/tokens/revoke', { id }),
  );
}
