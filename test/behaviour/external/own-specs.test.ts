import { buildSchema, graphql } from 'graphql';
import { DAY } from '../../../core/clock.ts';
import type { World } from '../../support/world.ts';
import { accountsOf, approves, get, levelsOf, pageOf, serveNewco } from '../own-specs.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

let world: World;
let agent: Hand;
let newco: ReturnType<typeof serveNewco>;
eachWithAnAgent((each, hand) => {
  [world, agent, newco] = [each, hand, serveNewco(each)];
});

const offers = async (spec: object): Promise<string> => (await agent.calls('connection_ask', { spec })).url.split('/').at(-1);
const connects = async (spec = newco.spec(), more = {}) => world.ada.signsIn('newco', { token: await offers(spec), ...more });
const runs = async (tool: string) => JSON.stringify(await agent.execs('newco', `newco_${tool}`));
const WRONG = { secrets: { api_key: 'wrong' } };

describe('a sign-in is tried', () => {
  function serveGraphql({ isOpen = false } = {}) {
    const schema = buildSchema('type Query { coins: Int }');
    world.service.intercept = async ({ account, body }) =>
      isOpen || (account && !world.service.revoked.has(account))
        ? { json: await graphql({ schema, source: JSON.parse(body).query, rootValue: { coins: 7 } }) }
        : undefined;
    return newco.spec({ openapi: undefined, graphql: { url: `http://${world.service.host}/graphql` } });
  }

  test('by a GraphQL endpoint, whose refusal leaves the link working, and later signs the account out', async () => {
    const token = await offers(serveGraphql());
    await expect(world.ada.signsIn('newco', { token, ...WRONG })).rejects.toThrow(/did not accept that.*bad key/);
    expect(await world.ada.signsIn('newco', { token })).toMatchObject({ caveats: [] });
    world.service.revoked.add('ada');
    await world.passes(DAY + 1);
    expect(await runs('coins')).toContain('connect_required');
    expect(await accountsOf(world)).toMatchObject([{ status: 'signed_out', refusal: expect.stringContaining('bad key') }]);
  });

  test('but not by one that answers anybody', async () => {
    expect(await connects(serveGraphql({ isOpen: true }), WRONG)).toMatchObject({
      caveats: [expect.stringContaining('not tested')],
    });
  });

  test('by its token exchange', async () => {
    const served = world.service.intercept!;
    world.service.intercept = (seen) => {
      if (seen.path !== '/token') return served(seen);
      return seen.body === 'secret=key-ada'
        ? { json: { access_token: 'key-ada' } }
        : { status: 401, json: { error: 'invalid_client' } };
    };
    const exchange = { url: `http://${world.service.host}/token`, form: { secret: '{api_key}' } };
    const token = await offers(newco.spec({ token: exchange, headers: [{ name: 'Authorization', format: 'Bearer {token}' }] }));
    await expect(world.ada.signsIn('newco', { token, ...WRONG })).rejects.toThrow('invalid_client');
    expect(await world.ada.signsIn('newco', { token })).toMatchObject({ caveats: [] });
    expect(await runs('list_audits')).toMatch(/service_error.*Requires an admin key/);
    expect(await runs('list_coins')).toContain('data of ada');
  });

  test('by its document, without which it would have no tools', async () => {
    const spec = newco.spec();
    spec.openapi.url += '.old';
    await expect(connects(spec)).rejects.toThrow('would have no tools');
    expect(await accountsOf(world)).toEqual([]);
  });
});

describe('with nothing to try it by', () => {
  test('a wrong key gets a Reconnect card with the reason, and the right one its answer', async () => {
    const { ada } = world;
    const task = await agent.given('how many coins have I got?');
    await offers(newco.spec());
    const wait = await agent.waits(task, 'newco');
    await ada.signsIn('newco', WRONG);
    await world.passes(2000);
    expect(ada.dm.editsOf(ada.dm.cards[0]).at(-1).body).toContain('not tested yet');
    expect(await runs('list_coins')).toContain('connect_required');
    await agent.answers(agent.resume(wait), '[no-send]');
    expect(ada.dm.cards[1].content.body).toMatch(/did not accept the key of Account 1. It said:.*bad key/);
    await ada.signsIn('newco');
    expect(await runs('list_coins')).toContain('data of ada');
    expect(await accountsOf(world)).toMatchObject([{ untested: 0, refusal: null }]);
  });

  test('card gives that Reconnect card too', async () => {
    await connects(newco.spec(), WRONG);
    const task = await agent.given('how many coins have I got?');
    await runs('list_coins');
    await agent.waits(task, 'newco');
    expect(world.ada.dm.cards[0].content.body).toContain('bad key');
  });

  test('an operation that wants another key stops no other, and one that has worked signs out', async () => {
    await connects();
    expect(await runs('list_audits')).toContain('connect_required');
    expect(await runs('list_coins')).toContain('data of ada');
    expect(await runs('list_audits')).toMatch(/service_error.*Requires an admin key/);
    expect(await runs('list_coins')).toContain('data of ada');
    world.service.revoked.add('ada');
    expect(await runs('list_coins')).toContain('connect_required');
    expect(await accountsOf(world)).toMatchObject([{ status: 'signed_out' }]);
  });

  test('the same key is the same account', async () => {
    await connects();
    const wait = await agent.waits(await agent.given('use my other Newco'), 'newco --switch');
    await expect(world.ada.signsIn('newco')).rejects.toThrow('the same account');
    expect(await accountsOf(world)).toHaveLength(1);
    await world.ada.signsIn('newco', { account: 'work' });
    expect(agent.resume(wait).text).toContain('use my other Newco');
  });
});

describe('a spec can change', () => {
  test('a wrong digest is said at the sign-in, where the owner can take the document as it is', async () => {
    const token = await offers(newco.spec({ openapi: { url: newco.url, digest: 'A'.repeat(64) } }));
    await expect(world.ada.signsIn('newco', { token })).rejects.toThrow(`is ${newco.spec().openapi.digest}, and the spec pins a`);
    await world.ada.signsIn('newco', { token, revision: (await pageOf(world, token)).revision });
    expect(await runs('list_coins')).toContain('data of ada');
  });

  test('a new digest keeps the key and the levels, once the owner has approved it', async () => {
    await connects();
    const [before] = await accountsOf(world);
    newco.document.paths['/notes'] = get('listNotes', 'List notes');
    const task = await agent.given('show my Newco notes');
    await offers(newco.spec());
    const wait = await agent.waits(task, 'newco');
    expect(world.ada.dm.cards[0].content.body).toContain('There is a new spec for Newco');
    expect(await runs('list_notes')).toContain('unknown_tool');
    await approves(world, { reads: 'ask', writes: 'deny' });
    expect(agent.resume(wait).text).toContain('show my Newco notes');
    expect(await levelsOf(world)).toEqual({ newco_list_coins: 'allow', newco_list_audits: 'allow', newco_list_notes: 'ask' });
    expect(await accountsOf(world)).toMatchObject([{ id: before.id, credential: before.credential, status: 'active' }]);
    expect((await agent.asks(await agent.given('again'), 'card newco')).json).toMatchObject({ wait_id: null });
  });

  test.each([
    ['hosts', () => ({ hosts: [world.service.host, 'other.test'] })],
    ['headers', () => ({ headers: [{ name: 'X-Key', format: '{api_key}' }, ...newco.spec().headers] })],
    ['query', () => ({ query: [{ name: 'key', format: '{api_key}' }] })],
    ['basic', () => ({ headers: [], basic: { username: '{api_key}' } })],
  ])('other %s take a new sign-in for every account, and no stored secret moves', async (_, changes) => {
    await connects();
    await world.ada.connects('newco', { account: 'work' });
    const before = await accountsOf(world);
    const token = await offers(newco.spec(changes()));
    await expect(approves(world, undefined, token)).rejects.toThrow('needs a sign-in');
    await expect(world.ada.signsIn('newco', { token })).rejects.toThrow('Reload the page');
    expect(await accountsOf(world)).toEqual(before);
    const levels = { reads: 'deny', writes: 'deny' };
    await world.ada.signsIn('newco', { token, levels, revision: (await pageOf(world, token)).revision });
    const [own, work] = ['Account 1', 'Account 2'].map((label) => before.find((each) => each.label === label)!);
    const after = await accountsOf(world);
    expect(after.find(({ id }) => id === own.id)).toMatchObject({ status: 'active', is_default: 1 });
    expect(after.find(({ id }) => id === work.id)).toMatchObject({ status: 'signed_out', credential: work.credential });
    expect(await levelsOf(world)).toEqual({ newco_list_coins: 'allow', newco_list_audits: 'allow' });
  });

  test('a change that was offered does not reach a namesake', async () => {
    await connects();
    const token = await offers(newco.spec({ about: 'Coins' }));
    await world.store.write(({ db, now }) => db.updateTable('connections').set({ archived_at: now }).execute());
    expect(await agent.calls('connection_show', { name: 'newco' })).toMatchObject({
      status: 'archived',
      archived: [{ label: 'Newco', hosts: [world.service.host], archived_at: expect.any(String) }],
    });
    expect(await pageOf(world, token)).toMatchObject({ kind: 'unusable' });
    await connects();
    expect(await pageOf(world, token)).toMatchObject({ kind: 'unusable' });
  });
});

test('an app whose key has been refused, and never taken, is not called connected', async () => {
  await connects(newco.spec(), WRONG);
  expect((await agent.runs(['find', 'newco'])).json.match.connected).toBe(true);
  expect(await runs('list_coins')).toContain('connect_required');
  expect((await agent.runs(['find', 'newco'])).json.match.connected).toBe(false);
  expect(await agent.runs(['status', 'newco'])).toMatchObject({ code: 1, json: { all_connected: false } });
});
