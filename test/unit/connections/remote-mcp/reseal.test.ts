import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../../../config/load.ts';
import { credentialOf } from '../../../../connections/accounts/accounts.ts';
import { MINUTE } from '../../../../core/clock.ts';
import { addMasterKey } from '../../../../egress/keys/key-file.ts';
import type { World } from '../../../support/world.ts';
import { until } from '../../egress/rig.ts';
import { rig } from './rig.ts';

const keyFileOf = async (world: World) => (await loadConfig(join(world.folder, 'connect-bot.yaml'), {})).egress.key_file;
const lastReport = (world: World) => world.logs.findLast(({ line }) => /master key/.test(line[1]))?.line;

test('after a rotation, a start reseals every account, and the old key can go', async () => {
  const { world, ada, issuer, connects, accounts } = await rig({ oauth: {} });
  await connects();
  const file = await keyFileOf(world);
  const key = await addMasterKey(file);
  await world.restart();
  await until(() => lastReport(world));
  expect(lastReport(world)).toEqual([{ resealed: 1 }, 'every account is sealed under the newest master key']);
  expect(credentialOf((await accounts())[0]).key).toBe(key);

  writeFileSync(file, readFileSync(file, 'utf8').trim().split('\n').at(-1)!);
  await world.egress.publicKey('makes the egress read the file again');
  await issuer.endAccess();
  expect(await ada.asks('!call tracker_whoami')).toContain('ada with');
});

test('an account is resealed when it is used', async () => {
  const { world, connects, call, accounts } = await rig({ oauth: {} });
  await connects();
  await call('whoami');
  const key = await addMasterKey(await keyFileOf(world));
  await world.passes(MINUTE);
  expect((await call('whoami')).kind).toBe('ok');
  expect(credentialOf((await accounts())[0]).key).toBe(key);
});

test.each(['exchange', 'reseal'] as const)('a rotated refresh token is kept when the %s is the slower', async (slow) => {
  const { world, issuer, connects, call, accounts } = await rig({ oauth: {} });
  await connects();
  await call('whoami');
  await issuer.endAccess();
  const key = await addMasterKey(await keyFileOf(world));
  const orders = { exchange: () => call('whoami'), reseal: () => world.connections.resealer.all() };
  const real = world.egress[slow].bind(world.egress);
  world.egress[slow] = async (order: any): Promise<any> => {
    world.egress[slow] = real as any;
    const answer = await real(order);
    await orders[slow === 'exchange' ? 'reseal' : 'exchange']();
    return answer;
  };
  await orders[slow]();
  expect(credentialOf((await accounts())[0]).key).toBe(key);
  await issuer.endAccess();
  expect((await call('whoami')).kind).toBe('ok');
  expect(issuer.grants).toHaveLength(3);
});

test('an account that does not open is counted, and left as it is', async () => {
  const { world, connects, accounts } = await rig({ oauth: {} });
  await connects();
  const credential = JSON.stringify({ ...credentialOf((await accounts())[0]), key: 'lost' });
  await world.store.write(({ db }) => db.updateTable('accounts').set({ credential }).execute());
  expect(await world.connections.resealer.all()).toEqual({ resealed: 0, left: 1 });
  expect((await accounts())[0].credential).toBe(credential);
});
