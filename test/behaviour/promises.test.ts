import { reply } from '../../bot/handlers/reply.ts';
import { taskById } from '../../bot/state/tasks.ts';
import { approvalById, openApprovals, settleApproval } from '../../connections/gate/asking/approvals.ts';
import { mintPath } from '../../connections/sign-in/links.ts';
import { MINUTE } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';

// Checks that matter only in a race, or once an earlier check has been passed, so that no everyday conversation reaches them.

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

async function calls(operation: string, caller: object) {
  const workspace = (await ada.workspace()).id;
  const usual = { workspace, tier: 'owner', actor: ada.id, conversation: 'a test' };
  return world.connections.gate.call({ ...usual, ...caller }, { app: 'acme', operation, params: {} });
}

describe('one answer, to its own question', () => {
  test('a job that comes second to a request adds no answer', async () => {
    await ada.connects('acme');
    const request = await ada.says('list my widgets');
    const { id } = await world.store.db
      .selectFrom('tasks')
      .select('id')
      .where('source_message_id', '=', request)
      .executeTakeFirst();
    await world.store.write(async (tx) => reply(tx, (await taskById(tx.db, id))!, { reach: 'private', markdown: 'Again' }));
    await world.settle();
    expect(dm.answersTo(request)).toEqual(['Found: secret acme data of ada']);
  });

  test('the same words in two rooms are two requests, though the second comes as the first is resumed', async () => {
    const room = world.room([ada, world.bob]);
    const inDm = await ada.says('find widgets videos');
    await world.bot.stop();
    await ada.signsIn('acme');
    const inRoom = await ada.says('find widgets videos', { in: room });
    await world.restart();
    expect(dm.answersTo(inDm)).toEqual([expect.stringContaining('a public video')]);
    expect(room.answersTo(inRoom)).toEqual(['Found: a public video']);
  });

  test('a rerun that makes another read at the same step does not get the first one’s result', async () => {
    await ada.connects('acme');
    const request = { id: 'a-request', step: 0, write: world.store.write };
    await calls('list', { request });
    expect(await calls('videos', { request })).toMatchObject({ data: { title: 'a public video' } });
  });
});

describe('a shared room learns nothing private', () => {
  test('a card is not edited in a DM that somebody has joined, though the bot has yet to hear of it', async () => {
    await ada.says('list my widgets');
    await dm.changes({ members: [...world.matrix.rooms.get(dm.id).members, world.gus.id] }, { unseen: true });
    await ada.signsIn('acme');
    expect(ada.dms[0].texts.join()).toContain('secret acme data');
    expect(dm.editsOf(dm.cards[0])).toEqual([]);
  });

  test('a new DM that turns out to hold somebody else gets nothing', async () => {
    const { bob, gus, matrix } = world;
    await bob.connects('acme');
    const room = world.room([ada, bob]);
    matrix.faults.after = (call: string) => {
      const [made, { members }] = [...matrix.rooms].at(-1);
      if (call === 'createDm') matrix.change(made, { members: [...members, gus.id] }, true);
    };
    await bob.says('list my widgets', { in: room });
    expect(room.texts).toEqual([expect.stringContaining('can’t reach you privately')]);
    expect(matrix.events.filter(({ audience }) => audience.includes(gus.id))).toEqual([]);
  });
});

describe('nothing runs unless the owner exposed it', () => {
  test('a tool that was never given a level is at deny', async () => {
    await ada.connects('acme');
    expect(await calls('keys', {})).toMatchObject({ kind: 'failed', code: 'denied' });
  });

  test('the gate itself refuses a caller who is no owner', async () => {
    await ada.connects('acme');
    expect(await calls('list', { tier: 'team' })).toMatchObject({ kind: 'failed', code: 'denied' });
  });

  test('a yes after the deadline approves nothing, though the deadline’s job has not run', async () => {
    await ada.connects('acme');
    await ada.says('make a widgets called late');
    const [approval] = await openApprovals(world.store.db, (await ada.workspace()).id);
    await world.store.write((tx) => settleApproval({ ...tx, now: approval.deadline_at }, approval, 'approved'));
    await world.settle();
    expect(await approvalById(world.store.db, approval.id)).toMatchObject({ state: 'lapsed' });
    expect(world.service.writes()).toEqual([]);
  });
});

describe('only the owner’s devices speak for the owner', () => {
  test('an unsigned device’s write is still asked about when it is offered again after a late sign-in', async () => {
    ada.devices.thief = [];
    await ada.setsUpIdentity('first');
    await ada.says('!timezone');
    await ada.says('make a widgets called theirs', { from: 'thief' });
    const token = ada.newestToken;
    await world.passes(40 * MINUTE);
    const { link } = await world.connections.signIn.visit(token, await ada.browser());
    const path = await world.store.write((tx) => mintPath(tx, link));
    await ada.signsIn('acme', { token: path.split('/')[2], levels: { reads: 'allow', writes: 'allow' } });
    await ada.says('yes');
    expect(world.service.writes()).toEqual([]);
    expect(dm.approvals.at(-1).content.body).toMatch(/haven’t verified/);
  });
});
