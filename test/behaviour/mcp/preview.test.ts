import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { Refresher } from '../../../connections/accounts/refresh.ts';
import { dispatch } from '../../../connections/gate/sending/dispatch.ts';
import { eachInAWorld } from '../../support/world.ts';

let world;
eachInAWorld({}, (each) => {
  world = each;
});

test('a preview’s call that got past the gate is refused by the egress', async () => {
  await world.ada.connects('acme');
  world.service.seen.length = 0;
  const { toolsets, resealer } = world.connections;
  const { spec } = world.connections.catalog.get('acme');
  const toolset = toolsets.bundled(spec);
  const [account] = await listAccounts(world.store.db, (await world.ada.workspace()).id);
  const call = { spec, toolset, account, operation: toolset.get('list'), request: toolset.request('list', {}, {}) };
  const senders = { egress: world.egress, refresher: new Refresher(world.connections, resealer) };
  const { result } = await dispatch(
    senders,
    { ...call, visibility: 'private', preview: true, ready: Promise.resolve(account) },
    'key',
  );
  expect(result).toMatchObject({ kind: 'failed', code: 'preview' });
  expect(world.service.seen).toEqual([]);
});
