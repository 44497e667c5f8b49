import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Hono } from 'hono';
import { type Closers, serve } from '../../../app/process/serve.ts';
import { freePort } from '../../../dev/servers/machine.ts';

const ANSWER = Buffer.alloc(50 * 1024 * 1024);
const closers: Closers = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

test('answers that nobody reads are dropped past the bound, oldest first, and those that were read do not count', async () => {
  const port = await freePort();
  await serve(
    new Hono().get('/', (c) => c.body(ANSWER)),
    { host: '127.0.0.1', port },
    closers,
  );
  const ask = async () => (await once(get({ host: '127.0.0.1', port, agent: false }), 'response'))[0] as IncomingMessage;
  const lengthOf = (response: IncomingMessage) => buffer(response).then(({ length }) => length, String);

  const patient = await ask();
  for (let read = 0; read < 3; read++) await lengthOf(await ask());
  expect(await lengthOf(patient)).toBe(ANSWER.length);

  const unread = [await ask(), await ask(), await ask()];
  expect(await Promise.all(unread.map(lengthOf))).toEqual(['Error: aborted', ANSWER.length, ANSWER.length]);
});
