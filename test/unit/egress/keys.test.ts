import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOUR } from '../../../core/clock.ts';
import { addMasterKey, ensureKeyFile, readMasterKeys } from '../../../egress/keys/key-file.ts';
import { credentialFor, folder, handClock, KEY, refusal, refused, rig, service, WORKSPACE } from './rig.ts';

test('the first start makes one key file that only its owner reads, however many race', async () => {
  const path = join(folder(), 'new', 'egress.key');
  const keys = await Promise.all([1, 2, 3, 4].map(() => ensureKeyFile(path).then(() => readMasterKeys(path))));
  expect(new Set(keys.map(({ current }) => current)).size).toBe(1);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(dirname(path))).toEqual(['egress.key']);
});

test('a key file saved with a byte order mark and CRLF is the same file', async () => {
  const path = join(folder(), 'egress.key');
  await ensureKeyFile(path);
  const { current } = await readMasterKeys(path);
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', ' \r\n')}`);
  expect((await readMasterKeys(path)).current).toBe(current);
});

test.each([
  ['', 'holds no master key'],
  ['# keys\nhalf-a-key', 'Line 2'],
])('a damaged key file (%j) stops the start and is left as it is', async (text, words) => {
  const keyFile = join(folder(), 'egress.key');
  writeFileSync(keyFile, text);
  expect(await refusal(rig({ keyFile }))).toEqual(refused('unavailable', words));
  expect(await refusal(addMasterKey(keyFile))).toEqual(refused('unavailable', words));
  expect(readFileSync(keyFile, 'utf8')).toBe(text);
});

test('a workspace has its own key, the same after a restart and another under another master key', async () => {
  const first = await rig();
  const key = await first.egress.publicKey('a');
  expect((await first.egress.publicKey('b')).publicKey).not.toBe(key.publicKey);
  expect(await (await rig({ keyFile: first.settings.keyFile })).egress.publicKey('a')).toEqual(key);
  expect((await (await rig()).egress.publicKey('a')).publicKey).not.toBe(key.publicKey);
});

test('changing a stored credential makes its secret refuse to open, even right after the true one opened', async () => {
  const [api, other] = [await service(), await service()];
  const { egress, connect, call } = await rig({ allowPrivate: [api.host, other.host] });
  const credential = await connect({ hosts: [api.host] });
  await call(credential, api.url);
  const changed = (change: object) => ({
    ...credential,
    binding: JSON.stringify({ ...JSON.parse(credential.binding), ...change }),
  });

  expect(await refusal(call(changed({ hosts: [other.host] }), other.url))).toEqual(refused('sealed', 'api_key'));
  for (const forged of [
    changed({ hosts: [api.host, other.host] }),
    changed({ query: [{ name: 'q', format: '{api_key}' }] }),
    changed({ token: { url: other.url, form: { key: '{api_key}' } } }),
    changed({ connection: 'c2' }),
    changed({ fields: { team: 'x' } }),
    { ...credential, secrets: { other: credential.secrets.api_key } },
    { ...credential, secrets: { api_key: KEY } },
    { ...credential, key: 'unknown' },
  ]) {
    expect((await refusal(call(forged, api.url))).code).toBe('sealed');
    expect((await refusal(egress.reseal({ workspace: WORKSPACE, credential: forged }))).code).toBe('sealed');
  }

  const request = { method: 'GET', url: api.url, headers: {} };
  for (const moved of [credential, changed({ workspace: 'ws2' })]) {
    expect((await refusal(egress.call({ workspace: 'ws2', credential: moved, request, effect: 'read' }))).code).toBe('sealed');
  }
  expect([api.seen.length, other.seen.length]).toEqual([1, 0]);
});

test('after a rotation old seals still open, and resealed ones need the old key no more', async () => {
  const api = await service();
  const { egress, connect, call, settings } = await rig({ allowPrivate: [api.host] });
  const old = await connect({ hosts: [api.host] });
  const before = readFileSync(settings.keyFile, 'utf8');

  const added = await addMasterKey(settings.keyFile);
  expect(added).not.toBe(old.key);
  expect((await egress.publicKey(WORKSPACE)).key).toBe(added);
  await call(old, api.url);
  const resealed = await egress.reseal({ workspace: WORKSPACE, credential: old });
  expect(resealed).toMatchObject({ key: added, binding: old.binding });

  writeFileSync(settings.keyFile, readFileSync(settings.keyFile, 'utf8').slice(before.length));
  const restarted = await rig({ allowPrivate: [api.host], keyFile: settings.keyFile });
  await restarted.call(resealed, api.url);
  expect(await refusal(restarted.call(old, api.url))).toEqual(refused('sealed', 'master key'));
  expect(api.seen.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
});

test('nothing more is sealed to a key whose file is gone', async () => {
  const { egress, settings } = await rig();
  rmSync(settings.keyFile);
  expect(await refusal(egress.publicKey(WORKSPACE))).toEqual(refused('unavailable', 'no key file'));
});

test("a secret that is sealed to one workspace's key, but bound to another workspace, is not sent", async () => {
  const api = await service();
  const { connect, call } = await rig({ allowPrivate: [api.host] });
  const credential = await connect({ hosts: [api.host], workspace: 'another' });
  expect(await refusal(call(credential, api.url))).toEqual(refused('sealed', 'another workspace'));
  expect(api.seen).toEqual([]);
});

test('keys are compared only so often that it is no way to guess one', async () => {
  const clock = handClock();
  const { egress } = await rig({}, { clock });
  const [credential, guess] = [await credentialFor(egress, {}), await credentialFor(egress, {}, { api_key: 'a-guess' })];
  const compare = (others) => egress.compare({ workspace: WORKSPACE, credential, others });
  for (let round = 0; round < 5; round++) expect(await compare(Array(100).fill(guess))).toEqual(Array(100).fill(false));
  expect(await refusal(compare([credential]))).toEqual(refused('unavailable', 'too many sign-ins'));
  clock.advance(HOUR);
  expect(await compare([credential])).toEqual([true]);
});
