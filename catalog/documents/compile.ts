import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { getIntrospectionQuery } from 'graphql/utilities/getIntrospectionQuery.js';
import { MINUTE } from '../../core/clock.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { KeyedMutex } from '../../core/keyed-mutex.ts';
import { packagePath } from '../../core/paths.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Draft } from '../directory/draft.ts';
import type { Order, Outcome } from './compile-process.ts';
import type { CompiledDocument } from './compiled.ts';
import { checkDocumentSize, type DocumentRules } from './read.ts';

export type { CompiledDocument };

const HEAP_MB = 2048;
const LONGEST = MINUTE;
const COMPILER = packagePath('dist/catalog/documents/compile-process.js');

const mutex = new KeyedMutex();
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
export async function compileDocument(bytes: Uint8Array, rules: DocumentRules): Promise<CompiledDocument> {
  checkDocumentSize(bytes.length, rules.limits);
  return mutex.take('compiler', () => inProcess<CompiledDocument>({ bytes, rules }));
}

/** Drafts a spec from the document that is served at `url`, in the same way. */
export async function draftFromDocument(bytes: Uint8Array, limits: DocumentRules['limits'], url: string): Promise<Draft> {
  checkDocumentSize(bytes.length, limits);
  return mutex.take('compiler', () => inProcess<Draft>({ bytes, rules: { limits }, draftAt: url }));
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
