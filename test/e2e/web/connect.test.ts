import { listSessions } from '../../../connections/sign-in/sessions.ts';
import { MINUTE } from '../../../core/clock.ts';
import { until } from '../../unit/egress/rig.ts';
import { ADA, BOB, site } from '../../unit/web/rig.ts';
import { ACCESS_TOKEN, CLIENTS, KEYS } from '../../unit/web/services.ts';
import { heading, photograph, press, useChromium } from './browser.ts';

const open = useChromium();

test('an owner pairs a browser, is refused a wrong key, and connects with the right one, which no request holds', async () => {
  const bot = await site();
  const { page, requests } = await open({ timezoneId: 'Asia/Tokyo', permissions: ['clipboard-read', 'clipboard-write'] });
  const link = bot.url + (await bot.link(['acme'], { wait: 'w1' }));
  await page.goto(link);
  expect(await page.content()).not.toMatch(/acme|ada/i);
  await photograph(page, 'pairing');
  await press(page, 'Copy');
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await bot.sendCode(await page.evaluate(() => navigator.clipboard.readText()))).toBe('paired');

  await heading(page, 'Connect Acme');
  expect(await page.locator('#hosts li').allTextContents()).toEqual([bot.service.host]);
  expect(await page.getByRole('link', { name: 'acme.example' }).getAttribute('href')).toBe('https://acme.example/keys');
  await photograph(page, 'connect');
  const key = page.getByLabel('API key');
  await key.fill('sk_of_another_service');
  await press(page, 'Connect');
  await page.getByText('API key doesn’t look right').waitFor();
  await key.fill('ak_Wrong0000000000');
  await press(page, 'Connect');
  expect(await page.getByRole('alert').filter({ hasText: 'did not accept' }).textContent()).not.toContain('ak_Wrong');
  await photograph(page, 'refused');
  await key.fill(` \u200B${KEYS.ada}\t `);
  await key.press('Enter');
  await page.getByText('Acme is connected as ada@example.org. Go back to your chat').waitFor();
  await photograph(page, 'connected');

  expect(bot.service.seen.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer ak_Wrong0000000000',
    `Bearer ${KEYS.ada}`,
  ]);
  expect(JSON.stringify([requests, bot.logged, await bot.accounts()])).not.toMatch(/ak_Wrong|ak_Ada|sk_of/);
  expect(requests).not.toEqual([]);
  expect(requests.filter(({ url, referer }) => !url.startsWith(bot.url) || referer)).toEqual([]);
  expect(await bot.levels()).toEqual({
    acme_who_am_i: 'allow',
    acme_list_widgets: 'allow',
    acme_create_widget: 'ask',
    acme_list_keys: 'deny',
  });
  expect((await bot.workspace()).timezone).toBe('Asia/Tokyo');
  expect((await listSessions(bot.store.db, ADA, bot.clock.now()))[0]?.browser).toMatch(/^Chrom\w+ on \w+$/);
  await page.goto(link);
  await heading(page, 'This link has been used');
});

test('the code survives a closed page, and works while the page is closed', async () => {
  const bot = await site();
  const { page, context } = await open();
  const link = bot.url + (await bot.link(['acme']));
  await page.goto(link);
  const code = (await page.locator('#code').textContent())!;
  await page.close();
  const again = await context.newPage();
  await again.goto(link);
  expect(await again.locator('#code').textContent()).toBe(code);
  await again.close();
  await bot.sendCode(code);
  const last = await context.newPage();
  await last.goto(link);
  await heading(last, 'Connect Acme');
});

test('a code that lapses on an open page is replaced', async () => {
  const bot = await site();
  const { page } = await open();
  await page.goto(`${bot.url}/settings`);
  const old = (await page.locator('#code').textContent())!;
  await until(() => bot.clock.waits().length > 0);
  bot.clock.advance(16 * MINUTE);
  const fresh = await page.locator('#code').filter({ hasNotText: old }).textContent();
  expect([await bot.sendCode(old), await bot.sendCode(fresh!)]).toEqual(['unknown', 'paired']);
  await heading(page, 'Integrations');
});

test('a link steps through its apps: OAuth, refused once, and then a key, by keyboard', async () => {
  const bot = await site();
  const { page, requests } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link(['almanac', 'acme'])));
  await page.getByText('After this: Acme.').waitFor();
  await page.getByText(`Next, you sign in at ${bot.service.host}.`).waitFor();
  await page.getByRole('radiogroup', { name: 'Write' }).getByLabel('Deny').check();
  await photograph(page, 'oauth');
  await press(page, 'Connect');
  await page.getByRole('link', { name: 'Refuse' }).click();
  await page.getByRole('alert').filter({ hasText: 'Access was not granted at Almanac' }).waitFor();
  await press(page, 'Connect');
  await page.getByRole('link', { name: 'Allow' }).click();
  await page.getByText('Almanac is connected as ada@oauth.example.').waitFor();

  await page.waitForLoadState();
  await page.keyboard.press('Tab');
  await page.keyboard.type(KEYS.ada);
  for (const key of ['Tab', 'Tab', 'Tab', 'ArrowLeft', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await heading(page, 'Connected');
  expect(await bot.levels('*_widget*')).toEqual({
    almanac_list_widgets: 'allow',
    almanac_create_widget: 'deny',
    acme_list_widgets: 'ask',
    acme_create_widget: 'ask',
  });
  expect(JSON.stringify([requests, bot.logged, await bot.accounts()])).not.toContain(ACCESS_TOKEN);
  expect(requests.find(({ url }) => url.includes('/authorize'))?.referer).toBeFalsy();
});

test('where the operator has no OAuth client, the page takes the owner’s own, sealed', async () => {
  const bot = await site();
  const { page, requests } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link(['acme'])));
  await page.getByRole('link', { name: 'Use an OAuth client of your own instead' }).click();
  expect(await page.locator('#redirect-uri').textContent()).toBe(`${bot.url}/oauth/callback`);
  expect(await page.locator('ol a').getAttribute('href')).toBe('https://acme.example/apps');
  await photograph(page, 'own-client');
  await page.getByLabel('Client ID').fill(' own-id ');
  await page.getByLabel('Client secret').fill(CLIENTS.own);
  await press(page, 'Connect');
  await page.getByRole('link', { name: 'Allow' }).click();
  await heading(page, 'Connected');
  const exchange = new URLSearchParams(bot.service.seen.find(({ url }) => url === '/token')?.body);
  expect(Object.fromEntries(exchange)).toMatchObject({ client_id: 'own-id', client_secret: CLIENTS.own });
  expect(JSON.stringify(requests)).not.toContain(CLIENTS.own);
});

test('the hosts follow what is typed, and a field that will not do is named', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link(['bazaar'])));
  expect(await page.locator('#hosts li').first().textContent()).toBe('‹shop›.bazaar.example');
  await press(page, 'Connect');
  await page.getByText('Shop is needed.').waitFor();
  await page.getByLabel('Shop').fill('other.example/');
  await page.getByLabel('API key').fill(KEYS.ada);
  await press(page, 'Connect');
  await page.getByRole('alert').filter({ hasText: 'Shop is one word of the address' }).waitFor();
  await page.getByLabel('Shop').fill('https://Tea.bazaar.example/');
  await page.getByText('tea.bazaar.example', { exact: true }).waitFor();
  await press(page, 'Connect');
  await heading(page, 'Connected');
  expect(JSON.parse(JSON.parse((await bot.accounts())[0]!.credential).binding).hosts).toEqual([
    'tea.bazaar.example',
    bot.service.host,
  ]);
});

test('an agent’s spec is said to be one, stays text, cannot hang the page, and exposes nothing by default', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  const label = '<b>Gizmo</b> "API"';
  const fields = { api_key: { label: '<i>Key</i>', secret: true, pattern: '^(\\w+)+$' } };
  const spec = JSON.stringify({ ...bot.specs.acme, oauth: undefined, icon: undefined, label, fields });
  await page.goto(bot.url + (await bot.link([{ name: 'gizmo', spec }])));
  await heading(page, `Connect ${label}`);
  await page.getByText('An agent wrote this connection.').waitFor();
  expect(await page.getByRole('radio', { checked: true }).count()).toBe(0);
  await photograph(page, 'agent');
  await page.getByLabel('<i>Key</i>').fill(`${'a'.repeat(5000)}!`);
  await press(page, 'Connect');
  await page.getByText('<i>Key</i> doesn’t look right').waitFor();
  await page.getByLabel('<i>Key</i>').fill(KEYS.ada);
  await press(page, 'Connect');
  await heading(page, 'Connected');
  expect(Object.values(await bot.levels())).toEqual(['deny', 'deny', 'deny', 'deny']);
});

test('a link that lapses while its owner looks for the key is renewed', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  const link = bot.url + (await bot.link(['acme']));
  await page.goto(link);
  bot.clock.advance(16 * MINUTE);
  await page.getByLabel('API key').fill(KEYS.ada);
  await press(page, 'Connect');
  await page.waitForURL((url) => url.href !== link);
  await page.getByText('That link had lapsed').waitFor();
  await page.getByLabel('API key').fill(KEYS.ada);
  await press(page, 'Connect');
  await heading(page, 'Connected');
});

test('another owner’s link shows nothing, and lets a shared browser be signed out', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link(['acme'], { owner: BOB })));
  await heading(page, 'This link is for someone else');
  expect(await page.content()).not.toMatch(/acme|bob/i);
  await press(page, 'Sign out of this browser');
  await bot.sendCode((await page.locator('#code').textContent())!, BOB);
  await page.getByText(`Signed in as ${BOB}`).waitFor();
});

test('without JavaScript, a key cannot leave the page', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot, javaScriptEnabled: false });
  await page.goto(bot.url + (await bot.link(['bazaar'])));
  expect(await page.getByRole('button', { name: 'Connect' }).isDisabled()).toBe(true);
  expect(await page.locator('input[name]:not([type=radio])').count()).toBe(0);
  expect(await page.getByRole('alert').innerText()).toContain('needs JavaScript');
});

test('the pairing page copies its code and leads back to the chat in one press', async () => {
  const bot = await site();
  const { page } = await open({ permissions: ['clipboard-read', 'clipboard-write'] });
  const path = await bot.link(['acme']);
  await bot.store.write(({ db }) => db.updateTable('link_tokens').set({ room: '!dm:example.org' }).execute());
  await page.goto(bot.url + path);
  const button = page.getByRole('link', { name: 'Copy it and open the chat' });
  expect(await button.getAttribute('href')).toBe('matrix:roomid/dm:example.org');
  await photograph(page, 'pairing-from-chat');
  // No Matrix app is installed here.
  await button.evaluate((link) => link.addEventListener('click', (event) => event.preventDefault()));
  await button.click();
  await page.getByText('Copied. Paste it').waitFor();
  const code = await page.evaluate(() => navigator.clipboard.readText());
  expect(await bot.sendCode(code, BOB)).toBe('unknown');
  expect(await bot.sendCode(code)).toBe('paired');
  await heading(page, 'Connect Acme');
});

test('an owner types their own server, sees where the key will go, and later gives a new tool its level', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link([{ name: 'forge', alias: 'Hill' }])));
  expect(await page.getByLabel('Server address').inputValue()).toBe('https://hill.example');
  await photograph(page, 'instance');
  await page.getByLabel('Server address').fill(`${bot.service.url}/`);
  await page.locator('#hosts li', { hasText: bot.service.host }).waitFor();
  expect(await page.locator('#help a').getAttribute('href')).toBe(`${bot.service.url}/keys`);
  await page.getByLabel('API key').fill(KEYS.ada);
  await press(page, 'Connect');
  await page.getByText(`is connected as ada@example.org on ${bot.service.host}.`).waitFor();

  await bot.store.write(({ db }) => db.deleteFrom('levels').where('operation', 'like', '%_widget%').execute());
  const [{ id }] = await bot.accounts();
  await page.goto(bot.url + (await bot.link([{ name: 'forge', account: id, forNewTools: true }], { purpose: 'reconnect' })));
  await photograph(page, 'new-tools');
  await page.getByRole('radiogroup', { name: 'Read' }).getByLabel('Ask').check();
  await press(page, 'Save');
  await heading(page, 'Saved');
  expect(await bot.levels()).toMatchObject({ forge_who_am_i: 'allow', forge_list_widgets: 'ask', forge_create_widget: 'ask' });
});

test('two apps of one provider take one sign-in, with the owner’s client sealed for each', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  await page.goto(bot.url + (await bot.link(['suite-mail', 'suite-files'])));
  await heading(page, 'Connect Suite Mail and Suite Files');
  await photograph(page, 'together');
  await page.getByLabel('Client ID').fill('mine');
  await page.getByLabel('Client secret').fill(CLIENTS.own);
  await press(page, 'Connect');
  await page.getByRole('link', { name: 'Allow' }).click();
  await page.getByText('Suite Mail and Suite Files are connected as ada@oauth.example.').waitFor();
});
