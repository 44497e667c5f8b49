import { listAccounts } from '../../connections/accounts/accounts.ts';
import { disconnect } from '../../connections/accounts/disconnect.ts';
import { CALL_SLOTS } from '../../connections/gate/sending/call-slots.ts';
import { checkBearer, createToken, revokeToken } from '../../connections/tokens/tokens.ts';
import { SHARE_SLOTS } from '../../store/jobs/leases.ts';
import { gate } from '../support/gate.ts';
import { eachInAWorld } from '../support/world.ts';

let world, ada, bob, recovery: ReturnType<typeof gate>;
eachInAWorld({ config: { limits: { requests_per_minute: 10_000 } } }, (each) => {
  world = each;
  ({ ada, bob } = each);
});

const hanging = () => world.service.seen.filter(({ account, path }) => account === 'ada' && path.startsWith('/acme/things'));
async function answerTo(person, text: string) {
  const event = person.sends(text);
  await world.until(() => person.dm.answersTo(event).length > 0);
  return person.dm.answersTo(event)[0];
}

beforeEach(async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  await ada.connects('birch');
  await bob.connects('acme');
  recovery = gate();
  world.service.intercept = (seen) => (hanging().includes(seen) ? recovery.opened : undefined);
});

test('with more hanging requests than a worker has slots, another owner is answered, and so is a cancel', async () => {
  const rooms = Array.from({ length: 70 }, () => world.room([ada, world.tim]));
  await world.settle();
  for (const room of rooms) ada.sends('list my widgets', { in: room });
  await world.until(() => hanging().length >= SHARE_SLOTS);
  expect(await answerTo(bob, 'list my widgets')).toContain('secret acme data of bob');
  expect(await answerTo(ada, '!cancel all')).toContain('Dropped');
  recovery.open();
  await world.settle();
  expect(hanging()).toHaveLength(SHARE_SLOTS);
});

test('the requests past an owner’s share run once there is room', async () => {
  const rooms = Array.from({ length: SHARE_SLOTS + 3 }, () => world.room([ada, world.tim]));
  await world.settle();
  for (const room of rooms) ada.sends('list my widgets', { in: room });
  await world.until(() => hanging().length >= SHARE_SLOTS);
  recovery.open();
  await world.settle();
  expect(ada.dm.texts.filter((text) => text.includes('secret acme data of ada'))).toHaveLength(rooms.length);
});

describe('with an agent’s calls hanging in all the slots of one app', () => {
  let calls: Promise<any>[];
  beforeEach(async () => {
    const caller = { workspace: (await ada.workspace()).id, tier: 'owner', actor: 'agent', conversation: 'agent' };
    calls = Array.from({ length: 220 }, () =>
      world.connections.gate.call(caller, { app: 'acme', operation: 'list', params: {} }),
    );
    await Promise.race(calls);
    await world.until(() => hanging().length >= CALL_SLOTS.connection);
  });

  test('other owners and apps go on, the surplus is refused, and the rest are sent later', async () => {
    expect(await answerTo(bob, 'list my widgets')).toContain('secret acme data of bob');
    expect(await answerTo(ada, 'list my letters')).toContain('secret birch data of ada');
    expect(hanging()).toHaveLength(CALL_SLOTS.connection);
    recovery.open();
    const failed = (await Promise.all(calls)).filter(({ kind }) => kind !== 'ok');
    expect(failed.map(({ message }) => message)).toEqual(Array(4).fill(expect.stringContaining('was not sent')));
  });

  test('a write that is cancelled while it waits is never sent', async () => {
    ada.sends('make a widgets called bolt');
    await answerTo(bob, 'list my widgets');
    expect(await answerTo(ada, '!cancel')).toContain('bolt');
    recovery.open();
    await Promise.all(calls);
    await world.settle();
    expect(world.service.writes()).toEqual([]);
  });
});

describe('a client’s write that waits for a slot', () => {
  let token: string, write: Promise<any>;
  beforeEach(async () => {
    const wanted = { workspace: (await ada.workspace()).id, label: 'client', preview: false };
    ({ token } = await world.store.write((tx) => createToken(tx, wanted, ada.id)));
    const { caller } = await checkBearer(world.connections, token);
    const call = (operation: string, params = {}) => world.connections.gate.call(caller, { app: 'acme', operation, params });
    const reads = Array.from({ length: CALL_SLOTS.connection }, () => call('list'));
    await world.until(() => hanging().length === reads.length);
    write = call('create', { body: { name: 'bolt' } });
    await answerTo(bob, 'list my widgets');
  });

  test('is sent once there is one', async () => {
    recovery.open();
    expect((await write).data).toEqual({ name: 'bolt' });
  });

  test.each([
    ['its tool is denied', () => answerTo(ada, '!level acme_create deny')],
    ['its tool is set to ask', () => answerTo(ada, '!level acme_create ask')],
    [
      'its app is disconnected',
      async () => disconnect(world.connections, await listAccounts(world.store.db, (await ada.workspace()).id, 'acme'), ada.id),
    ],
    ['its token is revoked', () => world.store.write((tx) => revokeToken(tx, token, ada.id))],
  ])('is never sent if %s meanwhile', async (_, change) => {
    await change();
    recovery.open();
    expect((await write).kind).not.toBe('ok');
    expect(world.service.writes()).toEqual([]);
  });
});
