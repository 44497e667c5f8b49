import { openApprovals, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { recordEvent } from '../../../connections/gate/events.ts';
import { listSessions } from '../../../connections/sign-in/sessions.ts';
import { createToken, listTokens } from '../../../connections/tokens/tokens.ts';
import { setStays } from '../../../connections/workspaces.ts';
import { MINUTE } from '../../../core/clock.ts';
import { ADA, BOB, site } from './rig.ts';
import { KEYS } from './services.ts';

const PAGES = ['/settings', '/settings/tools', '/settings/events', '/settings/clients', '/settings/workspace'];

async function connected() {
  const bot = await site();
  const ada = await bot.signedIn();
  await ada.submitKey(await bot.link(['acme']));
  await ada.send('/connected');
  return { bot, ada, account: (await bot.accounts())[0]! };
}

test('a session whose user is no longer an owner sees and changes nothing', async () => {
  const { bot, ada, account } = await connected();
  bot.people.owners = [BOB];
  expect((await ada.form(`/settings/accounts/${account.id}/disconnect`)).status).toBe(401);
  const jar = [...ada.jar];
  for (const path of PAGES) {
    for (const [name, value] of jar) ada.jar.set(name, value);
    const { text } = await ada.send(path);
    expect(text).toContain('id="code"');
    expect(text).not.toMatch(/acme|ada@|@ada/i);
  }
  expect(await bot.accounts()).toHaveLength(1);
});

test('one owner can neither see nor change what is another’s', async () => {
  const { bot, account } = await connected();
  const token = await bot.store.write((tx) =>
    createToken(tx, { workspace: account.workspace, label: 'hers', preview: false }, ADA),
  );
  const sessions = () => listSessions(bot.store.db, ADA, bot.clock.now());
  const state = async () => [await bot.accounts(), await bot.levels(), await listTokens(bot.store.db), await sessions()];
  const [before, bob] = [await state(), await bot.signedIn(BOB)];
  for (const path of PAGES) expect((await bob.send(path)).text).not.toMatch(/ada@|@ada|hers|acme_/);
  const attempts: [string, Record<string, string>?][] = [
    [`/accounts/${account.id}/default`],
    ['/sign-in', { purpose: 'reconnect', app: 'acme', account: account.id }],
    ['/tools', { to: 'allow', tool: 'acme_create_widget' }],
  ];
  for (const [path, form] of attempts) expect([path, (await bob.form(`/settings${path}`, form)).status]).toEqual([path, 400]);
  await bob.form(`/settings/accounts/${account.id}/disconnect`);
  await bob.form(`/settings/connections/${account.connection}/archive`);
  await bob.form('/settings/clients/revoke', { id: token.id });
  await bob.form('/settings/workspace/sign-out', { id: (await sessions())[0]!.id });
  expect(await state()).toEqual(before);
});

test('a confirmation page changes nothing by being opened', async () => {
  const { bot, ada, account } = await connected();
  for (const path of [
    `/accounts/${account.id}/disconnect`,
    `/connections/${account.connection}/archive`,
    '/workspace/start-over',
  ]) {
    for (const method of ['HEAD', 'GET']) expect((await ada.send(`/settings${path}`, { method })).status).toBe(200);
  }
  expect(await bot.accounts()).toEqual([account]);
});

test.each([
  ['/sign-in', { purpose: 'connect', app: 'later' }, 'Later is not available yet'],
  ['/sign-in', { purpose: 'connect', app: 'nothing' }, 'neither in the catalog'],
  ['/workspace/timezone', { zone: '<b>Mars' }, '&lt;b&gt;Mars&quot; is not a time zone'],
  ['/tools', { to: 'allow' }, 'No tool is selected'],
  ['/tools', { to: 'always', tool: 'acme_who_am_i' }, '&quot;to&quot; is missing or does not read'],
  ['/tools/own', { to: 'allow', tool: 'acme_list_keys' }, '&quot;tool&quot; is missing or does not read'],
])('%s refuses %j and says why', async (path, form, why) => {
  const { ada } = await connected();
  const { status, text } = await ada.form(`/settings${path}`, form);
  expect([status, text]).toEqual([400, expect.stringContaining(why)]);
});

test('tools come a page at a time, and "all" reaches every page of the filter and nothing outside it', async () => {
  const { bot, ada } = await connected();
  const item = (at: number) => [`/r${at}`, { get: { operationId: `get${at}` }, post: { operationId: `make${at}` } }];
  const paths = Object.fromEntries(Array.from({ length: 60 }, (_, at) => item(at)));
  const spec = JSON.stringify({ ...bot.specs.acme, check: undefined, credentials: [], operations: { openapi: '3.0.3', paths } });
  await ada.submitKey(await bot.link([{ name: 'big', spec }]), { app: 'big' });
  const rows = async (query: string) => (await ada.send(`/settings/tools?${query}`)).text.match(/form="many"/g)?.length;
  expect([await rows('app=big'), await rows('app=big&page=3'), await rows('app=big&page=9'), await rows('q=big_make*')]).toEqual([
    50, 20, 20, 50,
  ]);
  await ada.form('/settings/tools?app=big&effect=write', { to: 'deny', every: 'on' });
  const denied = Object.entries(await bot.levels()).filter(([, level]) => level === 'deny');
  expect(denied.map(([name]) => name).filter((name) => !name.startsWith('big_make'))).toEqual(['acme_list_keys']);
  expect(denied).toHaveLength(61);
});

test.each([
  ['bazaar', []],
  ['Acme', ['acme_create_widget', 'acme_list_keys', 'acme_list_widgets', 'acme_who_am_i']],
  ['acme widgets', ['acme_create_widget', 'acme_list_widgets']],
  ['list my wid', ['acme_list_widgets', 'other_list_widgets']],
  ['other_list_keys', ['other_list_keys']],
  ['?', []],
])('a search for %j finds only the tools that have every word', async (q, names) => {
  const { bot, ada } = await connected();
  const spec = JSON.stringify({ ...bot.specs.acme, label: 'Other' });
  await ada.submitKey(await bot.link([{ name: 'other', spec }]), { app: 'other' });
  const { text } = await ada.send(`/settings/tools?${new URLSearchParams({ q })}`);
  expect(Array.from(text.matchAll(/form="many" name="tool" value="(\w+)"/g), ([, name]) => name).sort()).toEqual(names);
});

test('a yes to a change of many tools covers none that was not named in the question', async () => {
  const { bot, ada } = await connected();
  const change = { to: 'allow', every: 'on' };
  const confirmed = /name="confirmed" value="(\w+)"/.exec((await ada.form('/settings/tools', change)).text)![1]!;
  await ada.submitKey(await bot.link([{ name: 'other', spec: JSON.stringify(bot.specs.acme) }]), { app: 'other' });
  expect((await ada.form('/settings/tools', { ...change, confirmed })).text).toContain('Allow 2 tools?');
  expect(await bot.levels('*_create_widget')).toEqual({ acme_create_widget: 'ask', other_create_widget: 'ask' });
});

test('a Disconnect that is sent twice is no failure', async () => {
  const { ada, account } = await connected();
  const disconnects = () => ada.form(`/settings/accounts/${account.id}/disconnect`);
  await disconnects();
  expect((await disconnects()).status).toBe(303);
});

test('events come a page at a time, each once, and the filter holds from page to page', async () => {
  const { bot, ada, account } = await connected();
  await bot.store.write(async (tx) => {
    for (let at = 0; at < 120; at++)
      await recordEvent(tx, {
        workspace: account.workspace,
        actor: ADA,
        tool: `tool_${at}`,
        decision: at % 2 ? 'denied' : 'allowed',
      });
  });
  const seen = [];
  for (let path: string | undefined = '/settings/events?decision=denied'; path; ) {
    const { text }: { text: string } = await ada.send(path);
    seen.push(...Array.from(text.matchAll(/<code>tool_(\d+)/g), ([, at]) => Number(at)));
    path = /href="([^"]+)">Older/.exec(text)?.[1]?.replaceAll('&amp;', '&');
  }
  expect(seen).toEqual(Array.from({ length: 60 }, (_, at) => 119 - 2 * at));
});

test('Settings shows a stay, and saving a zone ends it', async () => {
  const { bot, ada } = await connected();
  const workspace = await bot.workspace();
  await bot.store.write((tx) => setStays(tx, workspace, [{ zone: 'Asia/Tokyo', from: 0 }]));
  expect((await ada.send('/settings/workspace')).text).toContain('Your time zone is Asia/Tokyo until');
  await ada.form('/settings/workspace/timezone', { zone: 'Asia/Kolkata' });
  const { text } = await ada.send('/settings/workspace');
  expect(text).not.toContain('Asia/Tokyo until');
  expect(text).toContain('<option value="Asia/Kolkata" selected>');
});

test('with two accounts, Switch makes the other one the default', async () => {
  const { bot, ada } = await connected();
  await ada.submitKey(await bot.link(['acme'], { purpose: 'add' }), { secret: KEYS.work });
  const { text } = await ada.send('/settings');
  await ada.form(/action="([^"]+)"><button[^>]+>Switch</.exec(text)![1]);
  expect((await bot.accounts()).find(({ is_default }) => is_default)?.label).toBe('ada@work.example');
});

test('an event is a sentence that names its account, is found by its app’s label, and a no reads Declined', async () => {
  const { bot, ada } = await connected();
  const spec = JSON.stringify({ ...bot.specs.acme, label: 'Widget Works' });
  await ada.submitKey(await bot.link([{ name: 'ww', spec }]), { app: 'ww' });
  await ada.submitKey(await bot.link(['ww'], { purpose: 'add' }), { app: 'ww', secret: KEYS.work });
  const caller = { workspace: (await bot.workspace()).id, tier: 'owner', actor: ADA, conversation: 'test' } as const;
  const calls = (app: string, operation: string, account?: string) =>
    bot.connections.gate.call(caller, { app, operation, account, params: {}, asks: operation === 'who_am_i' });
  await calls('acme', 'list_widgets');
  await calls('ww', 'list_widgets', 'work');
  await calls('ww', 'who_am_i');
  await bot.store.write(async (tx) => settleApproval(tx, (await openApprovals(tx.db, caller.workspace))[0], 'declined'));
  async function rows(q: string) {
    const { text } = await ada.send(`/settings/events?${new URLSearchParams({ q })}`);
    return Array.from(text.matchAll(/<bdi>.*/g), ([row]) => row.replace(/<.*?>/g, ''));
  }
  const listed = 'You ran ww_list_widgets in Widget Works as ada@work.example. Allowed';
  expect((await rows('Widget Works')).slice(0, 3)).toEqual([
    'You declined ww_who_am_i in Widget Works as ada@example.org. Declined',
    'You were asked about ww_who_am_i in Widget Works as ada@example.org. Asked',
    listed,
  ]);
  expect(await rows('widget works list')).toEqual([listed]);
});

test('three browsers of one make are told apart by their last use', async () => {
  const bot = await site();
  const browsers = [await bot.signedIn(), await bot.signedIn(), await bot.signedIn()];
  let text = '';
  for (const browser of browsers) {
    bot.clock.advance(5 * MINUTE);
    ({ text } = await browser.send('/settings/workspace'));
  }
  expect(new Set(text.match(/>Last used [^<]+/g)).size).toBe(3);
});

test.each([
  ['/settings/', '/settings'],
  ['/settings/tools/?app=acme', '/settings/tools?app=acme'],
])('%s leads to %s', async (path, page) => {
  expect((await (await site()).visitor().send(path)).headers.get('location')).toBe(page);
});

describe('once strangers have used up the room for short codes', () => {
  async function crowded() {
    const bot = await site();
    const early = await bot.visitor().code('/settings');
    await bot.store.write(async (tx) => {
      const row = { browser: 'A stranger', created_at: tx.now, expires_at: tx.now + MINUTE };
      for (const batch of ['a', 'b']) {
        const rows = Array.from({ length: 5000 }, (_, at) => ({ ...row, id: batch + at }));
        await tx.db.insertInto('sessions').values(rows).execute();
      }
    });
    const browser = bot.visitor();
    return { bot, early, browser, code: await browser.code('/settings') };
  }

  test('an earlier code and a link still sign a browser in, and short codes come back', async () => {
    const { bot, early } = await crowded();
    expect(await bot.sendCode(early)).toBe('paired');
    expect(await bot.visitor().signIn()).toBe('paired');
    bot.clock.advance(MINUTE);
    expect(await bot.visitor().code('/settings')).toHaveLength(9);
  });

  test('a visit stores nothing, and its long code signs in that browser alone', async () => {
    const { bot, browser, code } = await crowded();
    const stranger = bot.visitor();
    const theirs = await stranger.code('/settings');
    expect(await bot.store.db.selectFrom('sessions').select('id').execute()).toHaveLength(10_001);
    expect(await browser.code('/oauth/authorize')).toBe(code);
    const waiting = browser.post('/pairing/wait', { code, timezone: 'Asia/Tokyo' });
    expect(await bot.sendCode(code)).toBe('paired');
    expect((await waiting).json()).toBe('over');
    expect((await bot.workspace()).timezone).toBe('Asia/Tokyo');
    expect((await browser.send('/settings')).text).toContain(ADA);
    expect(await stranger.code('/settings')).toBe(theirs);
    expect(await bot.sendCode(code, BOB)).toBe('unknown');
  });

  test('a long code that is mistyped or old signs nothing in', async () => {
    const { bot, code } = await crowded();
    expect(await bot.sendCode((code[0] === 'A' ? 'B' : 'A') + code.slice(1))).toBe('unknown');
    bot.clock.advance(30 * MINUTE);
    expect(await bot.sendCode(code)).toBe('unknown');
  });

  test('a cookie that was signed out is not offered again', async () => {
    const { bot, browser, code } = await crowded();
    await bot.sendCode(code);
    await browser.post('/pairing/end', {});
    expect(await browser.code('/settings')).not.toBe(code);
  });
});
