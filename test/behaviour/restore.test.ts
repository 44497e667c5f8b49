import { closePast } from '../../app/operator/close-past.ts';
import { checkBearer, createToken, revokeToken } from '../../connections/tokens/tokens.ts';
import { MINUTE } from '../../core/clock.ts';
import { eachInAWorld, type World } from '../support/world.ts';

let world: World;
let made: { id: string; token: string };
eachInAWorld({}, (each) => (world = each));

const SUSPENDED = { code: 'not_signed_in', message: expect.stringContaining('suspended') };
const cards = () => world.ada.dm.texts.filter((text) => text.includes('Let this API token work again'));

async function newToken(label: string) {
  const wanted = { workspace: (await world.ada.workspace()).id, label, preview: false };
  return world.store.write((tx) => createToken(tx, wanted, 'test'));
}

async function uses({ token } = made) {
  const outcome = await checkBearer(world.connections, token).catch((refusal) => refusal);
  await world.settle();
  return outcome;
}

async function restores() {
  await world.store.write((tx) => closePast(tx, { owners: [world.ada.id], team: [], collaborators: [] }, tx.now));
  await world.restart();
}

beforeEach(async () => {
  await world.ada.says('!help');
  made = await newToken('Editor');
});

test('after a restore a token asks its owner once, and works when they say yes', async () => {
  const other = await newToken('Nightly');
  await restores();
  expect(world.ada.dm.last.content.body).toContain('Your API tokens are suspended');
  expect(await uses()).toMatchObject(SUSPENDED);
  expect(await uses()).toMatchObject(SUSPENDED);
  expect(cards()).toEqual([expect.stringContaining('Editor')]);
  await world.ada.says('yes');
  expect(await uses()).toMatchObject({ id: made.id });
  expect(await uses(other)).toMatchObject(SUSPENDED);
});

test('a token that its owner declines stays suspended, and does not ask again at once', async () => {
  await restores();
  await uses();
  await world.ada.says('no');
  await world.passes(MINUTE);
  expect(await uses()).toMatchObject(SUSPENDED);
  expect(cards()).toHaveLength(1);
});

test('a yes does not bring back a token that was revoked meanwhile', async () => {
  await restores();
  await uses();
  await world.store.write((tx) => revokeToken(tx, made.id, 'test'));
  await world.ada.says('yes');
  expect(await uses()).toMatchObject({ message: expect.stringContaining('revoked') });
});

test('a token that is made after the restore works at once', async () => {
  await restores();
  const fresh = await newToken('New');
  expect(await uses(fresh)).toMatchObject({ id: fresh.id });
});

test('a restore that holds no pin says so, and what it advises pins again', async () => {
  const { ada } = world;
  await ada.setsUpIdentity('first');
  await restores();
  expect(ada.dm.texts.at(-1)).toContain('Send !trust on from a verified device');
  await ada.says('!trust on');
  expect(await ada.asks('!status')).toContain('Only your verified devices speak for you');
  await restores();
  expect(ada.dm.texts.at(-1)).not.toContain('!trust on');
});
