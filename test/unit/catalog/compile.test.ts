import { type ChildProcess, spawn } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { compileDocument } from '../../../catalog/documents/compile.ts';
import { digest } from '../../../core/ids.ts';
import { packagePath } from '../../../core/paths.ts';
import { Refusal } from '../../../core/refusal.ts';
import { documentOf, limits } from './acme.ts';

const TEXT = 'openapi: 3.1.0\npaths: {/a: {get: {operationId: a}}}';
const bytes = Buffer.from(TEXT);

test('the reading process refuses another digest, and then reads the next document as this one would', async () => {
  const refused = compileDocument(bytes, { digest: '0'.repeat(64), limits }).catch((error) => error);
  const read = compileDocument(bytes, { digest: digest(bytes), limits });
  expect(await refused).toBeInstanceOf(Refusal);
  expect(await refused).toMatchObject({ code: 'unavailable', message: expect.stringContaining(digest(bytes)) });
  expect(await read).toMatchObject({ ...(await documentOf(TEXT)) });
  expect(bytes.toString()).toBe(TEXT);
});

test('a document past the limit is refused', async () => {
  const refusal = { code: 'too_large', message: expect.stringContaining('limits.document_bytes') };
  await expect(compileDocument(new Uint8Array(limits.document_bytes + 1), { limits })).rejects.toMatchObject(refusal);
});

test('a large document is refused while too many wait, and a small one is not', async () => {
  const large = Buffer.alloc(50_000_000, '<');
  const rules = { digest: '0'.repeat(64), limits: { ...limits, document_bytes: large.length } };
  const waiting = [compileDocument(large, rules), compileDocument(large, rules)].map((each) => each.catch(String));
  await expect(compileDocument(large, rules)).rejects.toThrow('are waiting to be read');
  expect((await compileDocument(bytes, { limits })).operations).toHaveLength(1);
  expect(await Promise.all(waiting)).toEqual(Array(2).fill(expect.stringContaining('digest')));
  await expect(compileDocument(large, rules)).rejects.toThrow('digest');
});

test.each([
  ['SIGKILL', 'unavailable'],
  ['SIGABRT', 'too_large'],
] as const)('a reading process that ends with %s gives %s, and the next document is read', async (signal, code) => {
  const kill = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    child.once('spawn', () => child.kill(signal));
  };
  subscribe('child_process', kill);
  const refusal = await compileDocument(Buffer.from(TEXT + ' '.repeat(5_000_000)), { limits }).catch((error) => error);
  unsubscribe('child_process', kill);
  expect(refusal).toMatchObject({ code });
  expect(await compileDocument(bytes, { limits })).toMatchObject({ ...(await documentOf(TEXT)) });
});

/** Has the built code read a document after `prelude`, in a process group of its own and with few files to open. */
async function readAfter(prelude: string) {
  const script = `
    import { subscribe } from 'node:diagnostics_channel';
    import { openSync } from 'node:fs';
    import { compileDocument } from '${pathToFileURL(packagePath('dist/catalog/documents/compile.js'))}';
    console.log('reading');
    ${prelude}
    const reading = compileDocument(Buffer.from(${JSON.stringify(TEXT)}), ${JSON.stringify({ limits })});
    console.log(await reading.then(() => 'read', (error) => error.code));`;
  const command = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', script];
  const { stdout } = spawn('sh', command, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  return (await text(stdout)).trim().split('\n').slice(1);
}

test('a reading process that cannot start gives unavailable, and nobody is signalled in its place', async () => {
  const printed = await readAfter(`
    subscribe('child_process', ({ process: child }) => { child.kill = () => console.log('signalled'); });
    try { for (;;) openSync('/dev/null'); } catch {}`);
  expect(printed).toEqual(['unavailable']);
});

test('a reading process that the system refuses at once gives unavailable', async () => {
  // Node.js throws for a command that is too long, as it does when memory is short.
  expect(await readAfter(`process.execPath = 'x'.repeat(5000);`)).toEqual(['unavailable']);
});

test.each(['SIGINT', 'SIGTERM'])("%s to the bot's process group lets the reading finish", async (signal) => {
  const printed = await readAfter(`
    process.on('${signal}', () => {});
    subscribe('child_process', ({ process: child }) => child.once('spawn', () => process.kill(-process.pid, '${signal}')));`);
  expect(printed).toEqual(['read']);
});
