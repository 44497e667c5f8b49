import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBot } from '../../../dev/servers/bot.ts';
import { type Clients, panelUrl, serveClients } from '../../../dev/servers/clients.ts';
import { type Login, type Synapse, startSynapse } from '../../../dev/servers/synapse.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { afterTest, folder } from '../../unit/egress/rig.ts';
import { placeCard } from '../../unit/web/cards.ts';
import { site } from '../../unit/web/rig.ts';
import { acme, KEYS, specsFor } from '../../unit/web/services.ts';
import { heading, photograph, press, useChromium } from './browser.ts';

const open = useChromium();
let synapse: Synapse;
let clients: Clients;
let ada: Login;
let sam: Login;

beforeAll(async () => {
  synapse = await startSynapse();
  clients = await serveClients(synapse.url);
  [ada, sam] = [await synapse.register('ada'), await synapse.register('sam')];
}, 600_000);
afterAll(() => Promise.all([clients?.stop(), synapse?.stop()]));

/** The panel inside the host side of matrix-widget-api, in this user's own browser. */
async function panelFor(login: Login, url: string, openId?: 'block') {
  const browser = await open();
  const answers: Promise<string>[] = [];
  browser.page.on(
    'response',
    (response) => response.url().endsWith('/panel/cards') && answers.push(response.text().catch(String)),
  );
  await browser.page.goto(await clients.widgetHostUrl(login, url, openId));
  return { ...browser, answers, panel: browser.page.frameLocator('iframe') };
}

async function client(login: Login) {
  const user = await MatrixUser.login(synapse.url, login);
  afterTest(() => user.stop());
  return user;
}

test('the owner connects an app from a card that appears on the panel, and another member sees nothing of it', async () => {
  const [service, login, dir] = [await acme(), await synapse.register('bot'), folder()];
  const recipes = [{ say: ['list my widgets'], tool: 'list_widgets', reply: 'You have no widgets.' }];
  writeFileSync(join(dir, 'acme.json'), JSON.stringify({ ...specsFor(service).acme, keywords: ['widgets'], recipes }));
  const config = { catalog: { dirs: [dir] }, egress: { allow_private: [service.host] }, cards: { private: ['panel'] } };
  const bot = await startBot({ homeserver: synapse.url, login, owners: [ada.userId], config });
  afterTest(() => bot.stop());
  const owner = await client(ada);
  const [dm, room] = [await owner.createsDm(login.userId), await owner.createsRoom({ invite: [login.userId, sam.userId] })];
  await (await client(sam)).joins(room);
  for (const each of [dm, room]) await owner.sees(each, login.userId, 'join');

  const [hers, his] = [await panelFor(ada, panelUrl(bot.url, room)), await panelFor(sam, panelUrl(bot.url, room))];
  for (const { panel } of [hers, his]) await panel.getByText('Nothing here for you.').waitFor();
  const empty = await hers.panel.locator('main').innerHTML();
  await owner.says(room, 'list my widgets', { mention: login.userId });
  await hers.panel.getByText('I can’t see Acme yet.').waitFor();
  await hers.panel.getByRole('heading', { name: 'Only visible to you' }).waitFor();
  await photograph(hers.page, 'panel');
  await his.page.reload();
  await his.panel.getByText('Nothing here for you.').waitFor();
  expect(await his.panel.locator('main').innerHTML()).toBe(empty);
  expect(await hers.context.cookies()).toEqual([]);

  const [tab] = await Promise.all([hers.context.waitForEvent('page'), press(hers.panel, 'Connect Acme')]);
  await owner.says(dm, (await tab.locator('#code').textContent())!);
  await tab.getByLabel('API key').fill(KEYS.ada);
  expect(await tab.evaluate(() => opener)).toBeNull();
  await press(tab, 'Connect');
  await heading(tab, 'Connected');
  await hers.panel.getByText('✅ Connected.').waitFor();
  expect(await hers.panel.getByRole('button').count()).toBe(0);
  await owner.waitFor((event) => event.room === dm && event.content.body?.includes('You have no widgets.'));
  expect(await his.panel.locator('main').innerHTML()).toBe(empty);
  expect((await Promise.all(his.answers)).join()).not.toMatch(/acme/i);
  const { openId } = JSON.parse(hers.requests.find(({ url }) => url.endsWith('/panel/cards'))!.body);
  for (const secret of [openId.access_token, KEYS.ada]) expect(bot.log()).not.toContain(secret);

  await bot.kill('SIGTERM');
  await hers.panel.getByText('The bot is not answering').waitFor();
  await bot.restart();
  await hers.panel.getByText('The bot is not answering').waitFor({ state: 'hidden' });
  await hers.panel.getByText('✅ Connected.').waitFor();
});

async function pages() {
  const bot = await site({ homeserver: { url: synapse.url, name: synapse.serverName } });
  bot.people.owners.push(ada.userId);
  return bot;
}

test('an approval shows what would be done, as text, above the cards that have ended', async () => {
  const bot = await pages();
  await (await placeCard(bot, ada.userId, '!room')).end();
  const details = [{ name: 'name', value: '<b>Sprocket</b>\u202E' }];
  const question = { app: 'Acme', account: 'ada@example.org', tool: 'acme_create_widget', summary: 'Make a widget', details };
  await placeCard(bot, ada.userId, '!room', {
    kind: 'approval',
    status: 'open',
    lines: [],
    question: { ...question, glyph: '🧰' },
  });
  const { page, panel } = await panelFor(ada, panelUrl(bot.url, '!room'));
  await panel.getByText('<b>Sprocket</b>\\u202e').waitFor();
  expect(await panel.locator('article h2').allTextContents()).toEqual(['Make a widget', 'Acme']);
  expect(await panel.locator('article header').first().textContent()).toContain('🧰');
  await photograph(page, 'panel-approval');
});

test('a viewer who declines to be verified is told what the panel needs, and outside a client it says what it is', async () => {
  const bot = await pages();
  await placeCard(bot, ada.userId, '!room');
  const { page, panel, answers } = await panelFor(ada, panelUrl(bot.url, '!room'), 'block');
  await panel.getByText('Let this widget verify your identity').waitFor();
  await panel.getByRole('button', { name: 'Try again' }).waitFor();
  expect(answers).toEqual([]);
  await page.goto(panelUrl(bot.url, '!room'));
  await page.getByText('This page is a room widget.').waitFor();
});

test('a client cannot frame any other page', async () => {
  const bot = await pages();
  const { page } = await open({ signedInTo: bot });
  const blocked = page.waitForEvent('requestfailed');
  await page.goto(await clients.widgetHostUrl(ada, `${bot.url}/settings`));
  expect((await blocked).failure()?.errorText).toBe('net::ERR_BLOCKED_BY_RESPONSE');
});
