import { generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import canonicalJson from 'fast-json-stable-stringify';
import { userKeysOf } from '../../../bot/matrix/trust/user-keys.ts';
import { holds, mutatedData, stretchedData, unlessRefused } from './mutations.ts';

// Whoever has an owner's password writes what the homeserver says of their keys.

const user_id = '@ada:example.org';
const unpadded = (bytes: Buffer) => bytes.toString('base64').replace(/=+$/, '');

function keyPair() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  return { privateKey, id: unpadded(Buffer.from(publicKey.export({ format: 'jwk' }).x!, 'base64url')) };
}

function signed(content: object, { id, privateKey }: { id: string; privateKey: KeyObject }) {
  const signature = unpadded(sign(null, Buffer.from(canonicalJson(content)), privateKey));
  return { ...content, signatures: { [user_id]: { [`ed25519:${id}`]: signature } } };
}

const [master, selfSigning] = [keyPair(), keyPair()];
const published = ({ id }: { id: string }) => ({ user_id, keys: { [`ed25519:${id}`]: id } });
const device = { user_id, device_id: 'LAPTOP', keys: { 'ed25519:LAPTOP': 'ed', 'curve25519:LAPTOP': 'curve' } };
const ANSWER = {
  device_keys: { [user_id]: { LAPTOP: { ...signed(device, selfSigning), unsigned: { device_display_name: 'Laptop' } } } },
  master_keys: { [user_id]: published(master) },
  self_signing_keys: { [user_id]: signed(published(selfSigning), master) },
};

async function read(answer: object) {
  const keys = (await unlessRefused(() => userKeysOf(answer, user_id)))!;
  expect([undefined, { master: master.id, selfSigning: selfSigning.id }]).toContainEqual(keys.identity);
  const strangers = keys.devices.filter(({ ed25519, curve25519 }) => ed25519 !== 'ed' || curve25519 !== 'curve');
  expect(strangers.flatMap(({ signedBy }) => signedBy)).toEqual([]);
  return keys;
}

test('the sample reads as it is', async () => {
  expect((await read(ANSWER)).devices).toMatchObject([{ name: 'Laptop (LAPTOP)', signedBy: [selfSigning.id] }]);
});
holds('mutated, no changed key counts as signed', mutatedData([ANSWER]), 400, read);
holds('with a long run', stretchedData([ANSWER], 500_000), 15, ({ make }) => read(make()));
