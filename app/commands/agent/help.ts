import type { Command } from 'commander';
import { AGENT_COMMANDS, COMMON_FLAGS } from './table.ts';

/** Only their help. `client.ts` runs them, before commander is loaded. */
export function register(program: Command): void {
  for (const [name, { words, about, flags }] of AGENT_COMMANDS) {
    const command = program.command([name, ...words].join(' ')).description(about);
    for (const [flag, { value, about, required }] of Object.entries({ ...flags, ...COMMON_FLAGS }))
      command.option(value ? `--${flag} <${value}>` : `--${flag}`, required ? `${about} (required)` : about);
    command.action(() => command.help({ error: true }));
  }
}
