import { randomBytes } from 'node:crypto';
import { composedBody } from '../../../connections/gate/sending/file-transfer.ts';
import { systemClock } from '../../../core/clock.ts';
import { textIn } from '../../../core/files.ts';
import { Files } from '../../../store/files.ts';
import { Store } from '../../../store/store.ts';

let store: Store;
beforeAll(async () => {
  store = await Store.open(':memory:', systemClock);
});
afterAll(() => store.close());

test.each([0, 1, 57, 58, 57_000, 1024 * 1024 + 1])('%d bytes become base64 in lines of 76 characters', async (size) => {
  const [files, bytes] = [new Files(store), randomBytes(size)];
  const file = await files.keep({ workspace: 'w', holder: 'h' }, { name: 'a', bytes });
  const body = Buffer.concat(await composedBody(files, 'w', ['<', { file, as: 'base64' }, '>'])).toString();
  expect(body === `<${(bytes.toString('base64').match(/.{1,76}/g) ?? []).join('\r\n')}>`).toBe(true);
});

test('three files are held at a time, and one of each workspace', async () => {
  const [files, running, ends] = [new Files(store), new Set<string>(), new Map<string, () => void>()];
  const turns = ['a1', 'a2', 'b1', 'c1', 'd1'].map((name) =>
    files.inTurn(name[0], () => new Promise<void>((end) => ends.set(name, end) && running.add(name))),
  );
  const after = async (name: string) => {
    running.delete(name);
    ends.get(name)?.();
    await new Promise(setImmediate);
    return [...running];
  };
  expect(await after('none')).toEqual(['a1', 'b1', 'c1']);
  expect(await after('a1')).toEqual(['b1', 'c1', 'd1']);
  expect(await after('b1')).toEqual(['c1', 'd1', 'a2']);
  for (const end of ends.values()) end();
  await Promise.all(turns);
});

test.each([
  [Buffer.from('\ufeffé'), 'text/plain', 'é'],
  [Buffer.from('é', 'latin1'), 'text/plain; charset=utf-8', 'é'],
  [Buffer.from('\ufeffé', 'utf16le'), 'text/plain', 'é'],
  [Buffer.from([0xc4]), 'text/plain; charset=koi8-r', 'д'],
  [Buffer.from([0x1f, 0x8b, 8, 0]), 'text/plain', undefined],
])('the text of %j as %s is %j', (bytes, type, text) => {
  expect(textIn(bytes, type)).toBe(text);
});
