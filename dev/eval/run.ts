import type { Config } from '../../config/load.ts';
import type { Stoppable } from '../servers/daemon.ts';
import { EXAMPLES, type Example } from './requests.ts';
import { type Attempt, Sandbox } from './sandbox.ts';

interface EvalOptions {
  /** The recipes, if absent. */
  model: Config['agent']['model'];
  examples?: readonly Example[];
  print(line: string): void;
  signal?: AbortSignal;
}

type Verdict = 'right' | 'failed' | 'wrong' | 'none';

const MEANINGS: Record<Verdict, string> = {
  right: 'called the right tool',
  failed: 'chose the right tool, but the call failed',
  wrong: 'called only other tools, or made a write that was not asked for',
  none: 'called no tool of a connected app',
};

/** Reads on the way are free, since a name must often be looked up. */
function verdictOf({ tools }: Example, { calls }: Attempt): Verdict {
  const fitting = calls.filter(({ tool }) => tools.includes(tool));
  if (calls.some(({ tool, effect, ok }) => ok && effect === 'write' && !tools.includes(tool))) return 'wrong';
  if (fitting.length > 0) return fitting.some(({ ok }) => ok) ? 'right' : 'failed';
  return calls.length > 0 ? 'wrong' : 'none';
}

/** Puts each request to the agent in a DM of its own, and prints what it called. */
export async function runEval({ model, examples = EXAMPLES, print, signal }: EvalOptions): Promise<void> {
  const running: Stoppable[] = [];
  const verdicts: Verdict[] = [];
  try {
    const sandbox = await Sandbox.open(running, model, print);
    for (const example of examples) {
      const attempt = await sandbox.ask(example.say, signal);
      const verdict = verdictOf(example, attempt);
      verdicts.push(verdict);
      print(`${verdict.padEnd(7)}${example.say}`);
      if (verdict === 'right') continue;
      const called = [...new Set(attempt.calls.map(({ tool }) => tool))].join(', ');
      print(`       → ${called || attempt.answer.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, 110)}`);
    }
  } finally {
    for (const part of running.reverse()) await part.stop();
  }
  print(`\nOf ${examples.length} requests, ${model ? model.name : 'the recipes agent'}:`);
  for (const [verdict, meaning] of Object.entries(MEANINGS))
    print(`${String(verdicts.filter((each) => each === verdict).length).padStart(4)} ${meaning}`);
}
