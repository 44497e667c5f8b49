import { Hono } from 'hono';
import { listSessions } from '../../../connections/sign-in/sessions.ts';
import { DAY, MINUTE } from '../../../core/clock.ts';
import { isWebUrl } from '../../../web/layout.ts';
import { POLL_TIME } from '../../../web/long-poll.ts';
import { browserName } from '../../../web/pairing.ts';
import { until } from '../egress/rig.ts';
import { ADA, BOB, site } from './rig.ts';
import { KEYS } from './services.ts';

const LEVELS = { reads: 'allow', writes: 'ask' };

test('/readyz follows ready(), and /healthz does not', async () => {
  const answers = [async () => false, () => Promise.reject(new Error('down')), async () => true];
  const { visitor } = await site({ ready: () => answers.shift()!() });
  const statuses = [];
  for (const path of ['/healthz', '/readyz', '/readyz', '/readyz']) statuses.push((await visitor().send(path)).status);
  expect(statuses).toEqual([200, 503, 503, 200]);
});

test('routes mounted beside the pages get none of their middleware', async () => {
  const { web } = await site();
  const app = new Hono().route('/', web).post('/mcp', async (c) => c.json((await c.req.text()).length));
  const response = await app.request('/mcp', { method: 'POST', body: 'x'.repeat(500_000) });
  expect([await response.json(), response.headers.get('content-security-policy')]).toEqual([500_000, null]);
});

test('no page is cached, loads from elsewhere or names itself to another site, and only the panel may be framed', async () => {
  const bot = await site();
  const ada = await bot.signedIn();
  for (const path of [
    await bot.link(['acme']),
    '/connect/none',
    '/oauth/callback',
    '/settings',
    '/settings/tools?page=x',
    '/panel',
  ]) {
    const { headers } = await ada.send(path);
    const policy = headers.get('content-security-policy')!;
    expect(policy).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);
    expect([path, policy.includes("frame-ancestors 'none'")]).toEqual([path, path !== '/panel']);
    expect(headers.get('cache-control')).toBe('no-store');
    expect(headers.get('referrer-policy')).toBe(path.startsWith('/settings') ? 'same-origin' : 'no-referrer');
  }
});

test.each([
  [
    'https://connect.example.org',
    /^__Host-connect-bot-session=[\w-]{32}; Max-Age=\d{7}; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
  ],
  ['http://localhost:8420', /^connect-bot-session=[\w-]{32}; Max-Age=\d{7}; Path=\/; HttpOnly; SameSite=Lax$/],
])('the cookie at %s', async (url, cookie) => {
  const bot = await site({ publicUrl: () => url });
  expect((await bot.visitor().send('/settings')).headers.get('set-cookie')).toMatch(cookie);
  const ada = await bot.signedIn();
  await ada.submitKey(await bot.link(['acme']));
  expect((await ada.send('/connected')).text).toContain('Acme is connected');
});

test('every POST from another origin, or from none, is refused', async () => {
  const bot = await site();
  const ada = await bot.signedIn();
  const paths = new Set(bot.web.routes.filter(({ method }) => method === 'POST').map(({ path }) => path));
  expect(paths.size).toBeGreaterThan(15);
  const strangers = [{}, { origin: 'null' }, { origin: 'http://localhost:1', 'sec-fetch-site': 'same-site' }] as HeadersInit[];
  for (const path of paths) {
    for (const headers of strangers)
      expect([path, (await ada.send(path, { method: 'POST', headers })).status]).toEqual([path, 403]);
  }
});

test('a body past the limit, or one that does not read, is refused without being repeated', async () => {
  const bot = await site();
  const [ada, path] = [await bot.signedIn(), await bot.link(['acme'])];
  const large = await ada.post(path, { app: 'x'.repeat(200_000) });
  expect([large.status, large.json().detail]).toEqual([413, expect.stringContaining('128 KB')]);
  const headers = { origin: bot.url, 'content-type': 'application/json' };
  const broken = await ada.send(path, { method: 'POST', headers, body: `{"secrets": ${KEYS.ada}` });
  expect(broken.status).toBe(400);
  expect(broken.text + bot.logged).not.toContain('ak_');
});

test('a secret sent in clear is refused, is not repeated, and leaves the link usable', async () => {
  const bot = await site();
  const [ada, path] = [await bot.signedIn(), await bot.link(['acme'])];
  const form = { app: 'acme', method: 'key', key: 'k', fields: {}, secrets: {}, levels: LEVELS };
  for (const part of ['fields', 'secrets']) {
    const { json, text } = await ada.post(path, { ...form, [part]: { api_key: KEYS.ada } });
    expect(json()).toEqual({ error: 'invalid', detail: expect.stringContaining('API key came unsealed') });
    expect(text + bot.logged).not.toContain(KEYS.ada);
  }
  expect(bot.service.seen).toEqual([]);
  expect((await ada.submitKey(path)).status).toBe(200);
});

test('previews leave a link usable, and it is used once, even by two tabs at the same moment', async () => {
  const bot = await site();
  const [ada, path] = [await bot.signedIn(), await bot.link(['acme'], { purpose: 'add' })];
  for (const method of ['HEAD', 'GET']) expect((await bot.visitor().send(path, { method })).status).toBe(200);
  const answers = await Promise.all([ada.submitKey(path), ada.submitKey(path, { secret: KEYS.work })]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 410]);
  expect(await bot.accounts()).toHaveLength(1);
});

test('a forwarded link connects nothing, and neither does a lapsed one', async () => {
  const bot = await site();
  const [ada, bob, stranger, path] = [await bot.signedIn(), await bot.signedIn(BOB), bot.visitor(), await bot.link(['acme'])];
  expect(await bot.sendCode(await stranger.code(path), BOB)).toBe('unknown');
  expect([(await stranger.submitKey(path)).status, (await bob.submitKey(path)).status]).toEqual([401, 410]);
  for (const other of [stranger, bob]) {
    expect((await other.post(`${path}/hosts`, { app: 'acme', method: 'key', fields: {} })).text).not.toContain(bot.service.host);
  }
  bot.clock.advance(15 * MINUTE);
  expect((await ada.submitKey(path)).status).toBe(410);
  expect((await stranger.send(path)).text).toContain('This link has lapsed');
  expect([await bot.accounts(), await bot.accounts(BOB)]).toEqual([[], []]);
  const renewed = (await ada.send(path)).headers.get('location')!;
  expect((await ada.submitKey(renewed)).status).toBe(200);
});

test('a waiting browser keeps its code from page to page, and the code is for the last of them', async () => {
  const bot = await site();
  const browser = bot.visitor();
  const code = await browser.code(await bot.link(['acme']));
  expect(await browser.code(await bot.link(['acme'], { owner: BOB }))).toBe(code);
  expect([await bot.sendCode(code, ADA), await bot.sendCode(code, BOB)]).toEqual(['unknown', 'paired']);
});

test('a session lasts 30 days', async () => {
  const bot = await site();
  const ada = await bot.signedIn();
  bot.clock.advance(30 * DAY - 1);
  expect(await ada.code('/settings')).toBeUndefined();
  bot.clock.advance(1);
  expect(await ada.code('/settings')).toMatch(/^[A-Z]{4}-\d{4}$/);
  expect(await listSessions(bot.store.db, ADA, bot.clock.now())).toEqual([]);
});

test('the wait for a code ends at its time, leaves no timer when the browser goes, and notices a missing cookie', async () => {
  const bot = await site();
  const browser = bot.visitor();
  const code = await browser.code('/settings');
  const waiting = browser.post('/pairing/wait', { code });
  await until(() => bot.clock.waits().length === 1);
  bot.clock.advance(POLL_TIME);
  expect((await waiting).json()).toBe('waiting');

  const leaving = new AbortController();
  const request = { method: 'POST', headers: { origin: bot.url }, body: JSON.stringify({ code }), signal: leaving.signal };
  const left = browser.send('/pairing/wait', request).catch(() => 'left');
  await until(() => bot.clock.waits().length === 1);
  leaving.abort();
  expect(await left).toBe('left');
  await until(() => bot.clock.waits().length === 0);
  expect((await bot.visitor().post('/pairing/wait', { code })).json()).toBe('no_cookie');
});

test('the OAuth callback works once, and only in the browser that began it', async () => {
  const bot = await site();
  const [ada, otherBrowser, path] = [await bot.signedIn(), await bot.signedIn(), await bot.link(['almanac'])];
  const form = { app: 'almanac', method: 'oauth', fields: {} };
  const { key } = (await ada.post(`${path}/prepare`, form)).json();
  const { next } = (await ada.post(path, { ...form, key, secrets: {}, levels: LEVELS })).json();
  const callback = /\/oauth\/callback[^"]+/.exec(await (await fetch(next)).text())![0];
  for (const other of [bot.visitor(), otherBrowser]) expect((await other.send(callback)).status).toBe(400);
  await ada.send(callback, { method: 'HEAD' });
  expect(await bot.accounts()).toEqual([]);
  expect((await ada.send(callback)).headers.get('location')).toBe('/connected');
  expect((await ada.send(callback)).status).toBe(400);
  expect(await bot.accounts()).toHaveLength(1);
});

test('a typed field cannot lead a key to a domain where agents run code', async () => {
  const bot = await site({ appDomains: ['apps.bazaar.example'] });
  const answer = await (await bot.signedIn()).submitKey(await bot.link(['bazaar']), { app: 'bazaar', fields: { shop: 'apps' } });
  expect(answer.json().error).toBe('app_host');
});

test('a fault is logged by its route, without the link', async () => {
  const bot = await site();
  const [ada, path] = [await bot.signedIn(), await bot.link(['acme'])];
  bot.egress.publicKey = () => Promise.reject(new Error('an inner detail'));
  const { status, text } = await ada.submitKey(path);
  expect([status, text.includes('inner detail')]).toEqual([500, false]);
  expect(bot.logged.map((line) => JSON.parse(line).route)).toEqual(['/connect/:token/prepare']);
  expect(bot.logged.join()).not.toContain(path.split('/')[2]);
});

test.each([
  ['Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0', 'Firefox on Android'],
  ['Your own phone, so ignore this/1.0 x', 'A browser'],
  ['', 'A browser'],
])('the user agent "%s" is named %s', (userAgent, name) => expect(browserName(userAgent)).toBe(name));

test('only an http(s) address becomes a link', () => {
  const addresses = [
    'https://a.example/x',
    'http://a.example',
    ' JavaScript:alert(1)',
    'data:text/html,x',
    '//a.example',
    'keys',
  ];
  expect(addresses.filter(isWebUrl)).toEqual(['https://a.example/x', 'http://a.example']);
});

test('an owner who makes a client of their own is told which scopes to give it', async () => {
  const bot = await site();
  const { text } = await (await bot.signedIn()).send(`${await bot.link(['acme'])}?method=client`);
  expect(text).toContain('<code id="scopes">widgets:read, widgets:write</code>');
});
