import { archiveConnection, liveConnection } from '../../../connections/accounts/connections.ts';
import { openApprovals, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { checkBearer, createToken, revokeToken } from '../../../connections/tokens/tokens.ts';
import { eachInAWorld } from '../../support/world.ts';

let world, ada, dm, workspace;
eachInAWorld({}, (each) => {
  [world, ada, dm] = [each, each.ada, each.ada.dm];
});
beforeEach(async () => {
  await ada.connects('acme');
  workspace = (await ada.workspace()).id;
});

const newToken = (more: object = {}) =>
  world.store.write((tx) => createToken(tx, { workspace, label: 'Editor', preview: false, ...more }, 'test'));

/** Returns the approval's card. */
async function asksToWrite({ token }) {
  const { caller } = await checkBearer(world.connections, token);
  await world.connections.gate.call(caller, { app: 'acme', operation: 'create', params: { body: { name: 'Cog' } } });
  await world.settle();
  return dm.last;
}

async function revokes({ id }) {
  await world.store.write((tx) => revokeToken(tx, id, ada.id));
  await world.settle();
}

const lastEditOf = (card) => dm.editsOf(card).at(-1)?.body;

test('revoking a token withdraws its card, and a yes runs nothing', async () => {
  const token = await newToken();
  const card = await asksToWrite(token);
  await revokes(token);
  await ada.says('yes', { replyTo: card.id });
  expect(lastEditOf(card)).toMatch(/withdrawn/i);
  expect(world.service.writes()).toEqual([]);
});

test('so it does for the tokens that it made, and for no other', async () => {
  const [parent, other] = [await newToken(), await newToken({ label: 'Other' })];
  await asksToWrite(await newToken({ parent: parent.id }));
  await asksToWrite(other);
  await revokes(parent);
  const open = await openApprovals(world.store.db, workspace);
  expect(open.map(({ question }) => question.asker)).toEqual([expect.stringContaining('Other')]);
});

test('archiving a connection withdraws the cards of its sandboxed code', async () => {
  const connection = (await liveConnection(world.store.db, workspace, 'acme'))!;
  const card = await asksToWrite(await newToken({ connection: connection.id }));
  await world.store.write((tx) => archiveConnection(tx, connection));
  await world.settle();
  expect(lastEditOf(card)).toMatch(/withdrawn/i);
});

test('a write that is approved but not yet sent when its token is revoked is not sent', async () => {
  const token = await newToken();
  const card = await asksToWrite(token);
  await world.store.write(async (tx) => {
    await settleApproval(tx, (await openApprovals(tx.db, workspace))[0]!, 'approved');
    await revokeToken(tx, token.id, ada.id);
  });
  await world.settle();
  expect(lastEditOf(card)).toContain('has been revoked');
  expect(world.service.writes()).toEqual([]);
});
