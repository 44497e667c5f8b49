import { archiveConnection, liveConnection } from '../../../connections/accounts/connections.ts';
import { site } from '../../unit/web/rig.ts';
import { KEYS } from '../../unit/web/services.ts';
import { heading, photograph, press, useChromium } from './browser.ts';

const open = useChromium();

test('an agent’s spec is connected untested, changed with and without a new sign-in, and archived', async () => {
  const bot = await site();
  const { page } = await open({ signedInTo: bot });
  const first = { ...bot.specs.acme, label: 'Mine', check: undefined, oauth: undefined };
  const offers = async (spec: object, purpose: 'connect' | 'reconnect') => {
    const app = { name: 'mine', spec: JSON.stringify(spec), account: (await bot.accounts())[0]?.id };
    await page.goto(bot.url + (await bot.link([app], { purpose })));
  };
  const allowsReads = () => page.locator('label', { has: page.locator('[name=reads][value=allow]') }).click();
  const typesKey = async () => {
    await page.getByLabel('API key').fill(KEYS.ada);
    await press(page, 'Connect');
    await page.getByText('not tested yet').waitFor();
  };

  await offers(first, 'connect');
  await allowsReads();
  await photograph(page, 'untested');
  await typesKey();

  const { '/me': _, '/widgets': widgets } = first.operations.paths;
  const paths = { '/v2/widgets': widgets, '/orders': { get: { operationId: 'listOrders', summary: 'List your orders' } } };
  const second = { ...first, about: 'Widgets, and now orders.', operations: { openapi: '3.0.3', paths } };
  await offers(second, 'reconnect');
  await page.getByText('list_widgets: GET /v2/widgets').waitFor();
  await allowsReads();
  await photograph(page, 'change');
  await press(page, 'Approve');
  await heading(page, 'Saved');
  expect(await bot.levels('mine_*')).toEqual({
    mine_list_widgets: 'allow',
    mine_create_widget: 'deny',
    mine_list_orders: 'allow',
  });

  await offers({ ...second, hosts: [...first.hosts, 'files.mine.example'] }, 'reconnect');
  await photograph(page, 'change-hosts');
  await typesKey();
  expect(await bot.accounts()).toMatchObject([{ status: 'active', credential: expect.stringContaining('files.mine.example') }]);

  const connection = await liveConnection(bot.store.db, (await bot.workspace()).id, 'mine');
  await bot.store.write((tx) => archiveConnection(tx, connection!));
  await page.goto(`${bot.url}/settings`);
  await heading(page, 'Archived');
  await photograph(page, 'archived');
});
