import { listTokens } from '../../../connections/tokens/tokens.ts';
import { HOUR, MINUTE } from '../../../core/clock.ts';
import { loopbackCertificate } from '../../support/certificate.ts';
import { type McpSite, mcpSite, REDIRECT } from '../../support/mcp-site.ts';
import { signedInClient } from '../../support/oauth-client.ts';
import { eachInAWorld, type World } from '../../support/world.ts';
import { json, service } from '../../unit/egress/rig.ts';
import { ERAS } from '../../unit/mcp/client.ts';

let world: World;
let site: McpSite;
eachInAWorld({}, (each) => (world = each));
beforeEach(async () => {
  site = await mcpSite(world);
});
afterEach(() => site.stop());

const tokens = () => listTokens(world.store.db);
const opens = async (path: string) => (await site.browserOf()).open(path);

test.each(ERAS)('the official client of era %j signs in from the URL, calls, refreshes and is cut off', async (era) => {
  await world.ada.connects('acme');
  const { runs, client, kept, pages } = await signedInClient(site.url, REDIRECT, site.approves, { era });
  expect(await runs('acme_list')).toEqual({ text: 'secret acme data of ada' });
  const first = kept.tokens;
  await world.passes(HOUR);
  expect(await runs('acme_list')).toEqual({ text: 'secret acme data of ada' });
  expect(kept.tokens.refresh_token).not.toBe(first.refresh_token);
  expect(pages).toHaveLength(1);

  await (await site.browserOf()).open('/settings/clients/revoke', [['id', (await tokens())[0].id]]);
  await expect(runs('acme_list')).rejects.toThrow(/unauthorized/i);
  expect(pages).toHaveLength(2);
  await client.close();
});

test('calls that the official client makes side by side as its token lapses do not end its grant', async () => {
  await world.ada.connects('acme');
  const { runs, client } = await signedInClient(site.url, REDIRECT, site.approves);
  await world.passes(HOUR);
  const answers = await Promise.all([1, 2, 3, 4].map((limit) => runs('acme_list', { limit })));
  expect(answers).toEqual(Array(4).fill({ text: 'secret acme data of ada' }));
  await client.close();
});

describe('the owner’s consent', () => {
  test('the page and the card name the client and its redirect, as text, and call the name its own claim', async () => {
    const redirect_uri = 'https://client.example/cb?a=1';
    const { client_id } = await site.register({ client_name: '<b>**Bank**\u202e\n</b>', redirect_uris: [redirect_uri] });
    const { path } = await site.request({ client_id, redirect_uri });
    const { text } = await opens(path);
    for (const words of ['&lt;b&gt;**Bank** &lt;/b&gt;', 'own claim', 'goes to client.example']) expect(text).toContain(words);
    const waiting = await site.consents(path);
    const { body, formatted_body } = world.ada.dm.last.content;
    for (const words of ['<b>**Bank** </b>', 'own claim', redirect_uri]) expect(body).toContain(words);
    expect(formatted_body).toContain('&lt;b&gt;**Bank**');
    await world.ada.says('yes');
    const answer = Object.fromEntries(new URL((await opens(waiting)).next).searchParams);
    expect(answer).toEqual({ a: '1', code: expect.any(String), state: 'a b&c', iss: site.url });
  });

  test('a forwarded link grants nothing, before the yes or after it', async () => {
    const { path } = await site.request();
    const [stranger, bob, second] = [site.browser(), await site.browserOf(world.bob), await site.browser().pairedBy(world.ada)];
    expect((await stranger.open(path)).text).toContain('id="code"');
    expect((await stranger.open(path, [['access', 'all']])).status).toBe(401);
    expect(world.ada.dm.approvals).toEqual([]);
    const waiting = await site.consents(path);
    await world.ada.says('yes');
    for (const other of [stranger, bob, second]) expect((await other.open(waiting)).status).toBe(410);
    expect(await tokens()).toEqual([]);
  });

  test('another site can neither frame the page nor send its form', async () => {
    const address = site.url + (await site.request()).path;
    expect((await fetch(address)).headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    const sent = await fetch(address, { method: 'POST', headers: { origin: 'https://other.example' }, body: 'access=all' });
    expect(sent.status).toBe(403);
  });

  test('only a proven yes counts', async () => {
    const { ada } = world;
    await ada.setsUpIdentity('first');
    ada.devices.stolen = [];
    await ada.says('!help');
    const waiting = await site.consents((await site.request()).path);
    const card = ada.dm.last;
    await ada.says('yes', { from: 'stolen' });
    await ada.reacts(card, '✅', { plain: true });
    expect((await opens(waiting)).text).toContain('Waiting for your answer');
    await ada.says('yes', { replyTo: card.id });
    expect((await opens(waiting)).next).toContain('code=');
  });

  test.each([
    ['a no', () => world.ada.says('no'), 'You said no'],
    ['no answer', () => world.passes(31 * MINUTE), 'lapsed'],
  ])('after %s, the page only offers to tell the client', async (_, happens, words) => {
    const waiting = await site.consents((await site.request()).path);
    await happens();
    const { text, next } = await opens(waiting);
    expect(next).toBeNull();
    for (const part of [words, 'error=access_denied']) expect(text).toContain(part);
    expect(await tokens()).toEqual([]);
  });

  test('a form sent twice gets one card, and a yes gives one code, even after a revocation', async () => {
    const { path } = await site.request();
    const [waiting] = [await site.consents(path), await site.consents(path)];
    expect(world.ada.dm.approvals).toHaveLength(1);
    await world.ada.says('yes');
    await (await site.browserOf()).open(waiting, undefined, 'HEAD');
    const pages = await Promise.all([opens(waiting), opens(waiting)]);
    expect(pages.filter(({ next }) => next)).toHaveLength(1);
    await (await site.browserOf()).open('/settings/clients/revoke', [['id', (await tokens())[0].id]]);
    expect((await opens(waiting)).text).toContain('This sign-in is over');
  });
});

describe('a request', () => {
  test('with a redirect that was not registered sends the browser nowhere, and only a port on localhost may differ', async () => {
    const { client_id } = await site.register({ redirect_uris: [REDIRECT, 'https://client.example/cb'] });
    const page = async (redirect_uri?: string) => opens((await site.request({ client_id, redirect_uri })).path);
    for (const wrong of [
      `${REDIRECT}/`,
      `${REDIRECT}?a=1`,
      'http://localhost:9/callback',
      'http://127.0.0.1:9@other.example/callback',
      'https://client.example:8443/cb',
      'https://client.example.other.example/cb',
      undefined,
    ]) {
      const { status, text } = await page(wrong);
      expect([wrong, status, /href="http/.test(text)]).toEqual([wrong, 400, false]);
    }
    expect((await page('http://127.0.0.1:10/callback')).status).toBe(200);
  });

  test('without S256, for another resource or for an implicit grant is refused, and asks nobody', async () => {
    for (const [change, error] of [
      [{ code_challenge: undefined }, 'invalid_request'],
      [{ code_challenge_method: 'plain' }, 'invalid_request'],
      [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
      [{ response_type: 'token' }, 'unsupported_response_type'],
    ] as const) {
      const { path } = await site.request(change);
      expect((await opens(path)).text).toContain(`error=${error}`);
      expect(await site.consents(path)).toBeNull();
    }
    expect(world.ada.dm.approvals).toEqual([]);
  });
});

describe('registration', () => {
  test('stores nothing, so no number of them pushes out an owner’s', async () => {
    const client = await site.request();
    const writes: unknown[] = [];
    world.tamper = (tx) => writes.push(tx) && tx;
    for (let count = 0; count < 20; count++) expect((await site.register()).status).toBe(201);
    expect(writes).toEqual([]);
    expect((await client.exchange((await site.approves(client.path)).searchParams.get('code')!)).status).toBe(200);
  });

  test('keeps only the redirects that are safe, and refuses what is too large', async () => {
    const unsafe = [
      'http://client.example/cb',
      'javascript:alert(1)',
      'app://cb',
      'https://a.example/#x',
      'https://a@b.example/',
    ];
    const secretive = { redirect_uris: [...unsafe, REDIRECT], token_endpoint_auth_method: 'client_secret_post' };
    expect(await site.register(secretive)).toMatchObject({ redirect_uris: [REDIRECT], token_endpoint_auth_method: 'none' });
    expect(await site.register({ redirect_uris: unsafe })).toMatchObject({ status: 400, error: 'invalid_redirect_uri' });
    const many = Array.from({ length: 99 }, (_, at) => `${REDIRECT}/${at}`);
    expect(await site.register({ redirect_uris: many })).toMatchObject({ status: 400, error: 'invalid_redirect_uri' });
    expect(await site.post('/oauth/register', '[')).toMatchObject({ status: 400, error: 'invalid_client_metadata' });
    expect((await site.register({ client_name: 'x'.repeat(20_000) })).status).toBe(413);
  });
});

describe('a metadata document', () => {
  async function publisher({ allowed = true } = {}) {
    const tls = loopbackCertificate(world.folder);
    const host = await service((response, { url }) => {
      const document = { client_id: address(url), client_name: 'Published', redirect_uris: [REDIRECT] };
      if (url === '/moved') return response.writeHead(302, { location: '/moved/here' }).end();
      if (url === '/other') document.client_id = address('/client.json');
      json(response, 200, { ...document, ...(url === '/secret' && { token_endpoint_auth_method: 'client_secret_post' }) });
    }, tls);
    const address = (path: string) => `https://${host.host}${path}`;
    await world.egress.close();
    world.egress = undefined;
    await world.restart({ config: { egress: { allow_private: allowed ? [host.host] : [], ca_file: tls.file } } });
    return { ...host, address, page: async (path: string) => (await site.request({ client_id: address(path) })).path };
  }

  test('stands in for a registration, and the card names its host', async () => {
    const { address, host } = await publisher();
    const { kept, client } = await signedInClient(site.url, REDIRECT, site.approves, {
      clientMetadataUrl: address('/client.json'),
    });
    expect(kept.client.client_id).toBe(address('/client.json'));
    expect(world.ada.dm.approvals[0].content.body).toContain(`described by: ${host}`);
    await client.close();
  });

  test('is fetched for no stranger, and must be its own, public and at its very address', async () => {
    const { page, seen } = await publisher();
    await site.browser().open(await page('/client.json'));
    expect(seen).toEqual([]);
    for (const [path, why] of [
      ['/other', 'its own address'],
      ['/moved', 'HTTP 302'],
      ['/secret', 'a secret or a key'],
      ['/a/../client.json', 'dot segment'],
    ])
      expect((await opens(await page(path))).text).toContain(why);
  });

  test('is not fetched from an address that the egress does not dial', async () => {
    const { page, connections } = await publisher({ allowed: false });
    expect((await opens(await page('/client.json'))).text).toContain('does not dial');
    expect(connections()).toBe(0);
  });
});
