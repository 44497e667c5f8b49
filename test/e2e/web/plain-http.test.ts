import { chromium } from 'playwright-core';
import { findChromium } from '../../../dev/servers/browser.ts';
import { site } from '../../unit/web/rig.ts';
import { heading, photograph, press, useChromium } from './browser.ts';

// To the browser, a name other than localhost makes the same loopback server an insecure site.
const rules = '--host-resolver-rules=MAP bot.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
const open = useChromium(async () => chromium.launch({ executablePath: await findChromium(), args: ['--disable-gpu', rules] }));

test('over plain http the page takes no key and says why, while pairing, OAuth and Settings work', async () => {
  const bot = await site({ publicUrl: (port) => `http://bot.test:${port}` });
  const { page } = await open();
  await page.goto(bot.url + (await bot.link(['acme'])));
  await press(page, 'Copy');
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  await bot.sendCode((await page.locator('#code').textContent())!);
  await page.getByRole('alert').filter({ hasText: 'plain http' }).waitFor();
  expect(await page.getByLabel('API key').isDisabled()).toBe(true);
  expect(await page.getByRole('button', { name: 'Connect' }).isDisabled()).toBe(true);
  await photograph(page, 'plain-http');

  await page.goto(`${bot.url}/settings`);
  await press(page, 'Connect Almanac');
  await heading(page, 'Connect Almanac');
  await press(page, 'Connect');
  await page.getByRole('link', { name: 'Allow' }).click();
  await heading(page, 'Connected');
});
