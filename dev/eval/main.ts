// What `connect-bot eval` starts, and sends its flags and the model's settings to.
import { once } from 'node:events';
import { runEval } from './run.ts';

const [options] = await once(process, 'message');
process.disconnect?.();
const stopping = new AbortController();
// Ctrl-C reaches this process twice: from the terminal, and from the command.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => stopping.abort(new Error('Stopped before the last request.')));
await runEval({ ...options, print: console.log, signal: stopping.signal }).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
