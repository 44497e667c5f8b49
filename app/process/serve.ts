import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Config } from '../../config/load.ts';
import { Refusal } from '../../core/refusal.ts';
import { UnsentAnswers } from './unsent-answers.ts';

const MOST_UNSENT_BYTES = 128 * 1024 * 1024;

/** Undone last to first. */
export type Closers = (() => Promise<unknown>)[];

/** `key` names the address in the configuration. A refusal's `cause` is the system's error. */
export async function serve(routes: Hono, { host, port }: Config['listen'], closers: Closers, key = 'listen'): Promise<void> {
  const [answer, unsent] = [getRequestListener(routes.fetch), new UnsentAnswers(MOST_UNSENT_BYTES)];
  const server = createServer((request, response) => answer(request, response).then(() => unsent.watch(response)));
  server.listen(port, host);
  await once(server, 'listening').catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot listen on ${host}:${port} (${cause.code}). Stop what is using it, or change "${key}".`;
    throw Object.assign(new Refusal('unavailable', message), { cause });
  });
  // Long polls would hold a stop up for half a minute, and their pages ask again by themselves.
  closers.push(() => new Promise((closed) => server.close(closed).closeAllConnections()));
}
