import type { Printed } from '../../../bot/agents/external/commands/command.ts';
import { Refusal, type RefusalCode } from '../../../core/refusal.ts';
import { BotClient } from '../client/bot-client.ts';
import { AGENT_COMMANDS, type AgentUsage, COMMON_FLAGS, type Flags, flagValue } from './table.ts';

// An agent runs these several times a task, and the hook at each of its steps. So they load no package, and take Node's own
// modules with getBuiltinModule: an import would also load all that each of them exports lazily.

/** The process, as far as these commands use it. */
interface Terminal {
  env: NodeJS.ProcessEnv;
  stdin: AsyncIterable<Buffer | string>;
  stdout: { write(text: string): unknown };
  stderr: { write(text: string): unknown };
  exitCode?: number | string | null;
}

/** An agent knows only these codes, so each of the others is given as the nearest. */
const ERRORS: Partial<Record<RefusalCode, string>> = {
  not_signed_in: 'not_signed_in',
  wrong_account: 'wrong_account',
  connectors_disabled: 'connectors_disabled',
  unknown_app: 'unknown_app',
  coming_soon: 'coming_soon',
  too_many_apps: 'too_many_apps',
  not_owner_task: 'not_owner_task',
  not_owner_dm: 'not_owner_dm',
  invalid: 'invalid_arguments',
  too_large: 'invalid_arguments',
  denied: 'connectors_disabled',
  unavailable: 'connectors_disabled',
};

/** Says whether it has run the command line. It leaves other commands, and `--help`, alone. */
export async function runAgentCommand([name = '', ...args]: string[], terminal: Terminal): Promise<boolean> {
  const usage = AGENT_COMMANDS.get(name);
  if (!usage) return false;
  const { words, flags, mistake } = parsed(name, usage, args);
  if (flags.has('help')) return false;
  if (name === 'precheck') return precheck(flags, terminal).then(() => true);

  const print = (output: unknown, code: number): void => {
    terminal.stdout.write(`${JSON.stringify(output)}\n`);
    terminal.exitCode = code;
  };
  try {
    if (mistake) throw new Refusal('invalid', `${mistake} See "connect-bot ${name} --help".`);
    if (flags.has('task')) await checkCardFlags(flags, terminal);
    const { yes, output } = await ask(name, flags, usage.input(words, flags), terminal);
    print(output, yes ? 0 : 1);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    print({ error: ERRORS[error.code] ?? 'cloud_error', detail: error.message }, 2);
  }
  return true;
}

/** Not in `parseArgs`' strict mode, which refuses a value that starts with a dash, as a request or an error may. */
function parsed(name: string, usage: AgentUsage, args: string[]): { words: string[]; flags: Flags; mistake?: string } {
  const known = new Map(Object.entries({ ...usage.flags, ...COMMON_FLAGS }));
  const types = Array.from(known, ([flag, { value }]) => [flag, { type: value ? 'string' : 'boolean' }] as const);
  const options = { ...Object.fromEntries(types), help: { type: 'boolean', short: 'h' } } as const;
  const { parseArgs } = process.getBuiltinModule('node:util');
  const { positionals: words, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const flags = new Map<string, string[]>();
  const mistakes: string[] = [];
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const [flag, typed] = [known.get(token.name), args[token.index] ?? ''];
    if (flag || typed === '--help' || typed === '-h')
      flags.set(token.name, [...(flags.get(token.name) ?? []), token.value ?? '']);
    if (!flag) mistakes.push(`${name} has no flag ${typed.slice(0, 60)}. Text that starts with a dash goes after --.`);
    else if (Boolean(flag.value) !== (token.value !== undefined))
      mistakes.push(`--${token.name} takes ${flag.value ? 'a' : 'no'} value.`);
  }
  for (const [flag, { required }] of known) if (required && !flags.has(flag)) mistakes.push(`Give --${flag}.`);
  const least = usage.words.filter((word) => word.startsWith('<')).length;
  if (words.length < least || (words.length > least && !usage.words.at(-1)?.includes('...')))
    mistakes.push(`${name} takes ${usage.words.join(' ') || 'no words'}.`);
  return { words, flags, mistake: mistakes[0] };
}

/** The bot has the request already, and goes by its own copy. */
async function checkCardFlags(flags: Flags, terminal: Terminal): Promise<void> {
  if (flags.has('owner') === flags.has('owner-from-task'))
    throw new Refusal('invalid', 'Give either --owner or --owner-from-task.');
  if (flags.has('request') === flags.has('request-file'))
    throw new Refusal('invalid', 'Give the request, with either --request or --request-file.');
  const file = flagValue(flags, 'request-file');
  if (file !== undefined && file !== '-') {
    const { access, constants } = process.getBuiltinModule('node:fs/promises');
    return access(file, constants.R_OK).catch(({ code }: NodeJS.ErrnoException) => {
      throw new Refusal('invalid', `--request-file ${file} cannot be read (${code}).`);
    });
  }
  const request = file ? await inputOf(terminal) : flagValue(flags, 'request');
  if (!request?.trim()) throw new Refusal('invalid', 'The request is empty.');
}

function inputOf({ stdin }: Terminal): Promise<string> {
  return process.getBuiltinModule('node:stream/consumers').text(stdin);
}

async function ask(name: string, flags: Flags, input: object, { env }: Terminal): Promise<Printed> {
  const options = { config: flagValue(flags, 'config'), owner: flagValue(flags, 'owner') };
  const bot = await BotClient.find(options, env).catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal('not_signed_in', error.message) : error;
  });
  return (await bot.ask(`/api/agent/${name}`, input)) as Printed;
}

const TASK_FILE = /(?:^|[^\w-])tasks\/(task-[\w.-]{1,200}?)\.txt(?![\w-])/;
/** A hook holds the agent up, and it is only advice. */
const HOOK_PATIENCE = 3000;

/** A hook that fails would block the tool that it watches, so whatever goes wrong, this prints nothing and exits with 0. */
async function precheck(flags: Flags, terminal: Terminal): Promise<void> {
  try {
    const {
      hook_event_name: event,
      session_id,
      tool_input,
      prompt,
    } = JSON.parse(await inputOf(terminal)) as Record<string, unknown>;
    const said = [prompt, ...Object.values(Object(tool_input))].filter((value) => typeof value === 'string');
    const task = TASK_FILE.exec(said.join('\n'))?.[1];
    if (!task) return;
    const patience = setTimeout(() => process.exit(0), HOOK_PATIENCE);
    const { output } = await ask('precheck', flags, { task, event, run: session_id?.toString().slice(0, 200) }, terminal).finally(
      () => clearTimeout(patience),
    );
    if (output) terminal.stdout.write(`${JSON.stringify(output)}\n`);
  } catch (error) {
    terminal.stderr.write(`connect-bot precheck: ${error instanceof Error ? error.message : error}\n`);
  }
}
