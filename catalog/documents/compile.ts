import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { getIntrospectionQuery } from 'graphql/utilities/getIntrospectionQuery.js';
import { MINUTE } from '../../core/clock.ts';
import { LARGE_BYTES } from '../../core/concurrency/byte-budget.ts';
import { KeyedMutex } from '../../core/concurrency/keyed-mutex.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { packagePath } from '../../core/paths.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Draft } from '../directory/draft.ts';
import type { Order, Outcome } from './compile-process.ts';
import type { CompiledDocument } from './compiled.ts';
import { checkDocumentSize, type DocumentRules } from './read.ts';

export type { CompiledDocument };

const HEAP_MB = 2048;
const LONGEST = MINUTE;
const MOST_WAITING_BYTES = 128 * 1024 * 1024;
const COMPILER = packagePath('dist/catalog/documents/compile-process.js');

const mutex = new KeyedMutex();
let waitingBytes = 0;
let version: string | undefined;

/** The built file names its parts by the hashes of their contents, so its digest changes with any code that it runs. */
export function compilerVersion(): string {
  version ??= digest(readFileSync(COMPILER));
  return version;
}

/**
 * Reads an API document in a process of its own, one document at a time, since a large one takes seconds and hundreds of megabytes.
 * A thread would share V8's helper threads and the allocator with the bot.
 * Throws `unavailable` for another digest, `too_large` past a limit, and `invalid` for what is no API document.
 */
export function compileDocument(bytes: Uint8Array, rules: DocumentRules): Promise<CompiledDocument> {
  return inTurn({ bytes, rules });
}

/** Drafts a spec from the document that is served at `url`, in the same way. */
export function draftFromDocument(bytes: Uint8Array, limits: DocumentRules['limits'], url: string): Promise<Draft> {
  return inTurn({ bytes, rules: { limits }, draftAt: url });
}

/** A document is in memory while it waits. A small one is let in all the same, so that large ones cannot keep it out. */
async function inTurn<Made>(order: Order): Promise<Made> {
  const { bytes, rules } = order;
  checkDocumentSize(bytes.length, rules.limits);
  const size = (rules.further?.files ?? []).reduce((sum, file) => sum + file.bytes.length, bytes.length);
  if (size > LARGE_BYTES && waitingBytes > 0 && waitingBytes + size > MOST_WAITING_BYTES)
    throw new Refusal('unavailable', 'Many large API documents are waiting to be read. Try again in a minute.');
  waitingBytes += size;
  return mutex.take('compiler', () => inProcess<Made>(order)).finally(() => (waitingBytes -= size));
}

async function startReader(): Promise<ChildProcess> {
  const child = fork(COMPILER, {
    // In a process group of its own, so that Ctrl-C reaches only the bot, which finishes its calls before it stops.
    detached: true,
    env: {},
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  await once(child, 'spawn');
  return child;
}

async function inProcess<Made>(order: Order): Promise<Made> {
  const child = await startReader().catch(({ code }: NodeJS.ErrnoException) => {
    throw new Refusal('unavailable', `The process that reads API documents cannot start (${code}).`);
  });
  let timer: NodeJS.Timeout;
  return new Promise<Made>((resolve, reject) => {
    const exhausted = (what: string): void =>
      reject(new Refusal('too_large', `Reading the API document takes more than ${what}.`));
    timer = setTimeout(exhausted, LONGEST, 'a minute');
    child.on('message', (outcome: Outcome) =>
      'made' in outcome ? resolve(outcome.made as Made) : reject(new Refusal(outcome.error, outcome.detail)),
    );
    child.on('exit', (code, signal) => {
      if (signal === 'SIGABRT') exhausted(`${HEAP_MB} MB`);
      else reject(new Refusal('unavailable', `The process that reads API documents ended (${signal ?? `exit code ${code}`}).`));
    });
    // If it cannot be sent, the exit says why.
    child.send(order, () => {});
  }).finally(() => {
    clearTimeout(timer);
    child.kill('SIGKILL');
  });
}

/** Asks a GraphQL endpoint for its schema. The answer's body is a document for `compileDocument`. */
export function introspectionRequest(url: string): ServiceRequest {
  return {
    method: 'POST',
    url,
    headers: { accept: 'application/json', 'content-type': 'application/json' },
    body: JSON.stringify({ query: getIntrospectionQuery() }),
  };
}
