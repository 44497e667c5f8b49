import { sql } from 'kysely';
import { closePast } from '../../../app/operator/close-past.ts';
import { eraseOwner } from '../../../app/operator/erase-owner.ts';
import { Metrics } from '../../../app/process/metrics.ts';
import { listEvents } from '../../../connections/gate/events.ts';
import { listTokens } from '../../../connections/tokens/tokens.ts';
import { DAY, MINUTE } from '../../../core/clock.ts';
import { type McpSite, mcpSite, REDIRECT } from '../../support/mcp-site.ts';
import { eachInAWorld, type World } from '../../support/world.ts';

let world: World;
let site: McpSite;
eachInAWorld({}, (each) => (world = each));
beforeEach(async () => {
  site = await mcpSite(world);
});
afterEach(() => site.stop());

const INVALID_GRANT = { status: 400, error: 'invalid_grant' };
const tokens = () => listTokens(world.store.db);

describe('a code', () => {
  test('needs its verifier, redirect, client and resource, and lasts five minutes', async () => {
    const { path, exchange } = await site.request();
    const code = (await site.approves(path)).searchParams.get('code')!;
    for (const [change, error] of [
      [{ code_verifier: 'x'.repeat(43) }, 'invalid_grant'],
      [{ code_verifier: undefined }, 'invalid_grant'],
      [{ redirect_uri: `${REDIRECT}/other` }, 'invalid_request'],
      [{ client_id: (await site.register()).client_id }, 'invalid_grant'],
      [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
      [{ grant_type: 'client_credentials', client_secret: 'x' }, 'unauthorized_client'],
    ] as const)
      expect([change, await exchange(code, change)]).toMatchObject([change, { status: 400, error }]);
    await world.passes(5 * MINUTE);
    expect(await exchange(code)).toMatchObject(INVALID_GRANT);
    await world.passes(DAY);
    expect(await tokens()).toEqual([]);
  });

  test('that is used again ends its grant, but not for somebody who lacks the verifier', async () => {
    const { code, exchange, access_token } = await site.signIn();
    await exchange(code, { code_verifier: 'x'.repeat(43) });
    expect(await site.statusWith(access_token)).toBe(200);
    expect(await exchange(code)).toMatchObject(INVALID_GRANT);
    expect(await site.statusWith(access_token)).toBe(401);
  });
});

describe('a grant', () => {
  test('ends when any earlier refresh token comes again', async () => {
    const first = await site.signIn();
    const second = await first.refresh(first.refresh_token, { scope: 'mcp offline_access' });
    const third = await first.refresh(second.refresh_token);
    expect(await site.statusWith(second.access_token)).toBe(401);
    expect(await site.statusWith(third.access_token)).toBe(200);
    expect(await first.refresh(first.refresh_token)).toMatchObject(INVALID_GRANT);
    expect(await site.statusWith(third.access_token)).toBe(401);
    expect(await first.refresh(third.refresh_token)).toMatchObject(INVALID_GRANT);
    const [last] = await listEvents(world.store.db, (await world.ada.workspace()).id, { limit: 1 });
    expect(last.decision).toBe('reuse_refused');
  });

  test('is counted in the metrics once its code is exchanged, and so is a reuse', async () => {
    const metrics = await Metrics.open(world.store);
    const { exchange, code } = await site.signIn();
    await site.approves((await site.request()).path);
    expect(await metrics.read()).toContain('connect_bot_mcp_clients 1\n');
    await exchange(code);
    await world.passes(MINUTE);
    for (const line of ['mcp_clients 0', 'refusals_total{reason="reuse_refused"} 1'])
      expect(await metrics.read()).toContain(line);
  });

  test('gives refreshes that overlap the same tokens, so it never forks', async () => {
    const { refresh, refresh_token } = await site.signIn();
    const answers = await Promise.all([1, 2, 3, 4].map(() => refresh(refresh_token)));
    expect(answers).toEqual(Array(4).fill({ ...answers[0], status: 200 }));
    expect(await refresh(refresh_token)).toMatchObject(INVALID_GRANT);
    expect(await site.statusWith(answers[0].access_token)).toBe(401);
  });

  test('has a token for /mcp at this address, and for nothing else', async () => {
    const { access_token, refresh, refresh_token, code } = await site.signIn();
    for (const path of ['/api/env', '/api/agent/status', '/proxy/acme/things'])
      expect(await site.statusWith(access_token, path)).toBe(401);
    for (const other of [refresh_token, code]) expect(await site.statusWith(other)).toBe(401);
    await world.restart({ config: { public_url: 'https://moved.test' } });
    expect(await site.statusWith(access_token)).toBe(401);
    expect(await refresh(refresh_token)).toMatchObject(INVALID_GRANT);
  });

  test.each(['access_token', 'refresh_token'])('ends when its client revokes its %s', async (kind) => {
    const grant = await site.signIn();
    for (const token of [grant[kind], 'unknown'])
      expect((await site.post('/oauth/revoke', new URLSearchParams({ token }))).status).toBe(200);
    expect(await site.statusWith(grant.access_token)).toBe(401);
    expect(await grant.refresh(grant.refresh_token)).toMatchObject(INVALID_GRANT);
  });

  test('lasts while it is refreshed every 90 days', async () => {
    const first = await site.signIn();
    await world.passes(89 * DAY);
    const second = await first.refresh(first.refresh_token);
    expect(await site.statusWith(second.access_token)).toBe(200);
    await world.passes(92 * DAY);
    expect(await first.refresh(second.refresh_token)).toMatchObject(INVALID_GRANT);
    expect(await tokens()).toEqual([]);
  });

  test('leaves no secret in the database or the log', async () => {
    const { code, access_token, refresh_token } = await site.signIn();
    const tables = await world.store.db.introspection.getTables();
    const own = tables.filter(({ schema }) => schema !== 'graphile_worker');
    const rows = await Promise.all(own.map(({ name }) => sql`select * from ${sql.table(name)}`.execute(world.store.db)));
    const all = JSON.stringify([rows.map((each) => each.rows), world.logs]);
    expect(all).toContain(REDIRECT);
    for (const secret of [code, access_token.slice(4), ...refresh_token.slice(4).split('.')]) expect(all).not.toContain(secret);
  });

  test('is suspended by a restore until its owner says yes, however it is refreshed', async () => {
    const first = await site.signIn();
    await world.store.write((tx) => closePast(tx, world.connections.people, tx.now));
    await world.restart();
    const { access_token } = await first.refresh(first.refresh_token);
    expect(await site.statusWith(access_token)).toBe(401);
    expect(world.ada.dm.last.content.body).toContain('Editor');
    await world.ada.says('yes');
    expect(await site.statusWith(access_token)).toBe(200);
  });

  test.each([
    ['starting over', async () => (await site.browserOf()).open('/settings/workspace/start-over', [])],
    ['deleting its owner', () => world.store.write((tx) => eraseOwner(tx, world.ada.id))],
    ['taking its owner off the list', () => world.restart({ config: { owners: [world.bob.id] } })],
  ])('is cut off by %s', async (_, happens) => {
    const { access_token, refresh, refresh_token } = await site.signIn();
    await happens();
    expect(await site.statusWith(access_token)).toBe(401);
    expect(await refresh(refresh_token)).toMatchObject(INVALID_GRANT);
  });
});
