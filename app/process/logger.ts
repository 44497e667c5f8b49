import { destination, pino } from 'pino';
import type { Log } from '../../core/log.ts';

/** One JSON object a line, on standard output. */
export function logger(name: string, level: string): Log {
  const options = {
    name,
    level,
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  // pino flushes a buffered log at the exit, and tries for ever if the reader has gone.
  return pino(options, destination({ sync: true }));
}

/** For a process that is ours alone. Node would print its warnings between the log's lines, as text. */
export function logNodeWarnings(log: Log): void {
  process.removeAllListeners('warning').on('warning', ({ name, message }) => {
    // An operator can do nothing about these, such as the one for hpke's use of `getPublicKey` on Node 24.
    log[name === 'ExperimentalWarning' ? 'debug' : 'warn']({ warning: name }, message);
  });
}
