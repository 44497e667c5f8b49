import { loadAgentConfig } from '../../config/load.ts';
import { Refusal } from '../../core/refusal.ts';
import { stopSignal } from '../signals.ts';

/** With no `file`, it scores the recipes. */
export async function evaluate(file: string | undefined): Promise<void> {
  const agent = file === undefined ? undefined : await loadAgentConfig(file, process.env);
  if (agent && agent.kind !== 'recipes' && agent.kind !== 'model') {
    throw new Refusal('invalid', `eval scores a model or the recipes, and agent.kind is ${agent.kind}.`);
  }
  if (agent?.kind === 'model' && !agent.model) throw new Refusal('invalid', `${file}: agent.model is missing.`);
  const { runEval } = await import('../../dev/eval/run.ts').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new Refusal('unavailable', 'eval needs the trial’s apps. Run it in a clone of the repository, after `npm run build`.');
  });
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort(new Error('Stopped before the last request.')));
  await runEval({ model: agent?.kind === 'model' ? agent.model : undefined, print: console.log, signal: stopping.signal });
}
