import { generateKeyPairSync, sign } from 'node:crypto';
import canonicalJson from 'fast-json-stable-stringify';
import { deviceWith, userKeysOf } from '../../../../bot/matrix/trust/user-keys.ts';

const ADA = '@ada:test';
const unpadded = (bytes: Buffer) => bytes.toString('base64').replace(/=+$/, '');

function signingKey() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const key = unpadded(Buffer.from(publicKey.export({ format: 'jwk' }).x!, 'base64url'));
  const signs = (signed: object) => ({
    ...signed,
    signatures: { [ADA]: { [`ed25519:${key}`]: unpadded(sign(null, Buffer.from(canonicalJson(signed)), privateKey)) } },
  });
  return { key, signs, published: { user_id: ADA, keys: { [`ed25519:${key}`]: key } } };
}

const [master, selfSigning, stranger] = [signingKey(), signingKey(), signingKey()];
const device = (id: string, ed25519 = 'ed') => ({
  user_id: ADA,
  device_id: id,
  keys: { [`ed25519:${id}`]: ed25519, [`curve25519:${id}`]: 'curve' },
});
const keysOf = (devices: object, signedKey: object = master.signs(selfSigning.published)) =>
  userKeysOf(
    { device_keys: { [ADA]: devices as any }, master_keys: { [ADA]: master.published }, self_signing_keys: { [ADA]: signedKey } },
    ADA,
  );

test('a signed device names its signer, whatever the server has added to it', () => {
  const keys = keysOf({ A: { ...selfSigning.signs(device('A')), unsigned: { device_display_name: 'Lap\ntop' } } });
  expect(keys.identity).toEqual({ master: master.key, selfSigning: selfSigning.key });
  expect(keys.devices).toMatchObject([{ name: 'Lap top (A)', signedBy: [selfSigning.key] }]);
});

test.each([
  ['other keys under a copied signature', { ...selfSigning.signs(device('A')), keys: device('A', 'theirs').keys }],
  ['a signature that is no signature', { ...device('A'), signatures: { [ADA]: { [`ed25519:${selfSigning.key}`]: '!' } } }],
  ['a key that is no point of the curve', { ...device('A'), signatures: { [ADA]: { [`ed25519:${'/'.repeat(43)}`]: 'AA' } } }],
])('%s sign nothing', (_, published) => {
  expect(keysOf({ A: published }).devices).toMatchObject([{ signedBy: [] }]);
});

test.each([
  ['another device’s signed keys', selfSigning.signs(device('B'))],
  ['another user’s', selfSigning.signs({ ...device('A'), user_id: '@bob:test' })],
  ['no keys at all', { user_id: ADA, keys: 7 }],
])('%s are no device', (_, published) => {
  expect(keysOf({ A: published }).devices).toEqual([]);
});

test('a self-signing key that the master key has not signed is no identity', () => {
  expect(keysOf({}, stranger.signs(selfSigning.published)).identity).toBeUndefined();
});

test('an unsigned copy of a device’s public keys does not shut that device out', () => {
  const keys = keysOf({ COPY: device('COPY'), A: selfSigning.signs(device('A')) });
  expect(deviceWith(keys, { curve25519: 'curve', ed25519: 'ed' })?.signedBy).toEqual([selfSigning.key]);
});

test.each([
  ['signing', { curve25519: 'curve', ed25519: 'theirs' }],
  ['encryption', { curve25519: 'theirs', ed25519: 'ed' }],
])('a sender with another %s key is not the signed device', (_, sender) => {
  expect(deviceWith(keysOf({ A: selfSigning.signs(device('A')) }), sender)).toBeUndefined();
});
