import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { loadAgentConfig } from '../../config/load.ts';
import { packagePath } from '../../core/paths.ts';
import { Refusal } from '../../core/refusal.ts';
import { stopSignal } from '../process/signals.ts';

/** It needs the servers of `dev/`, which do not ship. */
const PROGRAM = packagePath('dist/dev/eval/main.js');

/** With no `file`, it scores the recipes. `options` are the command's other flags. */
export async function evaluate(file: string | undefined, options: object): Promise<void> {
  const agent = file === undefined ? undefined : await loadAgentConfig(file, process.env);
  if (agent && agent.kind !== 'recipes' && agent.kind !== 'model') {
    throw new Refusal('invalid', `eval scores a model or the recipes, and agent.kind is ${agent.kind}.`);
  }
  if (agent?.kind === 'model' && !agent.model) throw new Refusal('invalid', `${file}: agent.model is missing.`);
  if (!existsSync(PROGRAM)) {
    throw new Refusal('unavailable', 'eval needs the trial’s apps. Run it in a clone of the repository, after `npm run build`.');
  }
  const child = fork(PROGRAM);
  // The settings hold the model's key, so they are no argument.
  child.send({ ...options, model: agent?.kind === 'model' ? agent.model : undefined });
  void stopSignal().then(() => child.kill());
  const [code] = await once(child, 'exit');
  process.exitCode = code ?? 1;
}
