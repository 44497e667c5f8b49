#!/usr/bin/env node
import { runAgentCommand } from './commands/agent/client.ts';

// An outside agent's commands must start nearly as fast as Node.js itself. Every other command is in program.ts.
if (!(await runAgentCommand(process.argv.slice(2), process))) await import('./program.ts');
