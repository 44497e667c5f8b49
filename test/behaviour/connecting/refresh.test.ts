import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { sql } from 'kysely';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { Refresher } from '../../../connections/accounts/refresh.ts';
import { HOUR, SECOND } from '../../../core/clock.ts';
import { database } from '../../support/database.ts';
import { gate } from '../../support/gate.ts';
import { eachInAWorld } from '../../support/world.ts';
import { WITH_CLOUD } from './cloud.ts';

// A provider that rotates refresh tokens may end the grant when it sees one twice.

let world, account;
/** The refresh tokens that reached the provider, and what it does before it answers. */
let presented: string[], beforeAnswer: () => unknown;

eachInAWorld(WITH_CLOUD, (each) => {
  world = each;
});

beforeEach(async () => {
  [presented, beforeAnswer] = [[], () => {}];
  world.service.intercept = async ({ path, body }) => {
    if (!path.endsWith('/token')) return undefined;
    const token = new URLSearchParams(body).get('refresh_token');
    if (token) presented.push(token);
    await beforeAnswer();
    return {
      json: { token_type: 'Bearer', access_token: 'key-ada', refresh_token: `refresh-${presented.length}`, expires_in: 3600 },
    };
  };
  const { signIn } = world.connections;
  const [token, session] = [await world.ada.settingsToken('cloud'), await world.ada.browser()];
  const form = { app: 'cloud', method: 'oauth', fields: {} };
  const { key } = await signIn.prepare(token, session, form);
  const page = new URL(
    await signIn.beginOAuth(token, session, { ...form, key, secrets: {}, levels: { reads: 'allow', writes: 'ask' } }),
  );
  await signIn.finishOAuth(session, { state: page.searchParams.get('state'), code: 'code' });
  await world.passes(2 * HOUR);
  [account] = await listAccounts(world.store.db, (await world.ada.workspace()).id);
});

test('a write whose process is killed while its token is renewed is made once, and is not in doubt', async () => {
  await world.ada.says('!level cloud_create allow');
  const held = gate();
  beforeAnswer = () => held.opened;
  const request = world.ada.sends('make a files called plan');
  await world.until(() => presented.length > 0);
  world.kill();
  beforeAnswer = () => {};
  await world.passes(60 * SECOND);
  await world.restart();
  await world.settle();
  expect(world.ada.dm.answersTo(request)).toEqual([expect.stringContaining('Made plan')]);
  expect(world.service.writes()).toHaveLength(1);
});

/** One to a process. */
const newRefresher = () => new Refresher(world.connections, world.connections.resealer);

test('new tokens that the database did not take are stored later, and the old one is not used again', async () => {
  const refresher = newRefresher();
  beforeAnswer = () => jest.spyOn(world.store, 'write').mockRejectedValueOnce(new Error('The disk is full.'));
  await expect(refresher.ready(account)).rejects.toThrow('The disk is full.');
  beforeAnswer = () => {};
  await refresher.renew((await refresher.ready(account))!);
  expect(presented).toEqual(['refresh-0', 'refresh-1']);
});

test('after a crash during a refresh, the next one does not wait for that to time out', async () => {
  beforeAnswer = () => new Promise(() => {});
  void newRefresher().ready(account);
  await world.until(() => presented.length > 0);
  await world.restart();
  beforeAnswer = () => {};
  const began = world.clock.now();
  jest.spyOn(world.store, 'changed').mockImplementation(async (_, timeout) => world.clock.jump(timeout));
  expect(await newRefresher().ready(account)).toMatchObject({ revision: account.revision + 1 });
  expect(world.clock.now() - began).toBe(database.kind === 'postgres' ? 5 * SECOND : 0);
});

if (database.kind === 'postgres') {
  test.each([
    ['holds its lock', async () => {}],
    [
      'has lost its connection',
      () =>
        sql`select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory'
          and (classid::bigint << 32 | objid::bigint) = hashtextextended(${`account:${account.id}`}, 0)`.execute(world.store.db),
    ],
  ])('a process takes the tokens of another that is refreshing and %s', async (_, meanwhile) => {
    const held = gate();
    beforeAnswer = () => held.opened;
    const first = newRefresher().ready(account);
    await world.until(() => presented.length > 0);
    await meanwhile();
    const second = newRefresher().ready(account);
    await sleep(300);
    held.open();
    expect(await second).toEqual(await first);
    expect(presented).toEqual(['refresh-0']);
  });
}
