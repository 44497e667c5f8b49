import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { SECOND } from '../../../core/clock.ts';
import { MOST_FILE_BYTES } from '../../../core/files.ts';
import { digest } from '../../../core/ids.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { handClock, json, KEY, refusal, refused, rig, service, textOf, until, WORKSPACE } from './rig.ts';

const MB = 1024 * 1024;
const limits = { ...DEFAULT_LIMITS, answer_bytes: 1000, params_bytes: 1000 };

async function acme(answer: Parameters<typeof service>[0]) {
  const api = await service(answer);
  const clock = handClock();
  const { egress, connect } = await rig({ allowPrivate: [api.host], limits }, { clock });
  const order = { workspace: WORKSPACE, credential: await connect({ hosts: [api.host] }) };
  const request = { method: 'GET', url: api.url, headers: {} };
  return {
    api,
    clock,
    download: (field?: string) => egress.call({ ...order, request, effect: 'read', download: { field } }),
    upload: (...upload: Buffer[]) => egress.call({ ...order, request: { ...request, method: 'POST' }, effect: 'write', upload }),
  };
}

const downloadOf = async (bytes: Buffer) => (await acme((response) => response.end(bytes))).download();

test('a file of the largest size passes unchanged, and one byte more does not', async () => {
  const bytes = randomBytes(MOST_FILE_BYTES + 1);
  expect(digest((await downloadOf(bytes.subarray(1))).body)).toBe(digest(bytes.subarray(1)));
  expect(await refusal(downloadOf(bytes))).toEqual(refused('too_large', '25 MB'));
});

test('a file of the largest size comes out of the base64url in a JSON answer', async () => {
  const bytes = randomBytes(MOST_FILE_BYTES);
  const { download } = await acme((response) => json(response, 200, { size: bytes.length, data: bytes.toString('base64url') }));
  expect(digest((await download('data')).body)).toBe(digest(bytes));
});

test('an answer without the field is no file', async () => {
  const { download } = await acme((response) => json(response, 200, { data: 'not base64!' }));
  expect(await refusal(download('data'))).toEqual(refused('no_answer', 'did not answer with the file'));
});

test.each([
  ['that unpacks to more than a file may have', gzipSync(Buffer.alloc(30 * MB, 'row, '))],
  ['with padding after it', Buffer.concat([gzipSync('text'), Buffer.alloc(2 * MB)])],
  ['inside another', gzipSync(gzipSync(randomBytes(2 * MB)))],
])('a gzip file %s stays as it is', async (_, bytes) => {
  expect(digest((await downloadOf(bytes)).body)).toBe(digest(bytes));
});

test.each([
  ['in its text', Buffer.from(`key = ${KEY}`)],
  ['across two windows', Buffer.concat([Buffer.alloc(MB - 5), Buffer.from(KEY)])],
  ['in base64', Buffer.from(Buffer.from(`a${KEY}`).toString('base64'))],
  ['packed', gzipSync(Buffer.concat([randomBytes(2 * MB), Buffer.from(KEY.repeat(3))]))],
  ['packed twice', gzipSync(gzipSync(KEY.repeat(3)))],
  ['after its packed part', Buffer.concat([gzipSync('text'), Buffer.alloc(2 * MB), Buffer.from(KEY)])],
])('a file with the secret %s is refused', async (_, bytes) => {
  expect(await refusal(downloadOf(bytes))).toEqual(refused('unavailable', 'holds the key or token'));
});

test('a damaged gzip file is refused', async () => {
  expect(await refusal(downloadOf(gzipSync('text'.repeat(99)).fill(255, 10, 20)))).toEqual(refused('unavailable', 'damaged'));
});

test('an error in place of a file is scrubbed like any answer', async () => {
  const { download } = await acme((response) => response.writeHead(403).end(`not with ${KEY}`));
  expect(textOf(await download())).toBe('not with {{acme.api_key}}');
});

test('an upload arrives unchanged, and its answer has the usual limit', async () => {
  const pieces = [Buffer.from('head'), randomBytes(3 * MB), Buffer.from('tail')];
  const { api, upload } = await acme((response, _, count) => response.end(Buffer.alloc(count === 1 ? 1000 : 1001)));
  await upload(...pieces);
  expect(digest(api.seen[0].bytes)).toBe(digest(Buffer.concat(pieces)));
  expect(await refusal(upload(...pieces))).toEqual(refused('too_large', 'limits.answer_bytes'));
});

test('a file has a timeout of its own', async () => {
  const { api, clock, download } = await acme(() => {});
  const outcome = refusal(download());
  await until(() => api.seen.length > 0);
  expect(clock.waits()).toEqual([120 * SECOND]);
  clock.advance(120 * SECOND);
  expect(await outcome).toEqual(refused('no_answer', 'limits.file_seconds'));
});
