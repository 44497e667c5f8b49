import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { pair } from '../../connections/sign-in/sessions.ts';
import { createWeb } from '../../web/web.ts';
import { rig } from '../unit/connections/remote-mcp/rig.ts';
import { onLoopback } from '../unit/egress/rig.ts';
import { heading, photograph, press, useChromium } from './web/browser.ts';

const open = useChromium();

test('an owner connects a remote MCP server with OAuth from chat, in a browser, and calls it', async () => {
  const http = createServer();
  const url = `http://localhost:${(await onLoopback(http)).port}`;
  const { world, ada, server, issuer, asksForCard, levels } = await rig({
    oauth: {},
    era: 'sessions with events',
    config: { public_url: url },
  });
  const web = createWeb({ connections: world.connections, homeserver: { url }, panel: false, ready: async () => true });
  http.on('request', getRequestListener(web.fetch, { overrideGlobalObjects: false }));
  const request = await asksForCard();

  const { page, requests } = await open();
  await page.goto(`${url}/connect/${ada.newestToken}`);
  const code = (await page.locator('#code').textContent())!;
  expect(server.seen).toEqual([]);
  await world.store.write((tx) => pair(tx, ada.id, code));
  await heading(page, 'Connect tracker');
  await page.getByText('This MCP server is not from the bot’s catalog.').waitFor();
  expect(await page.locator('#hosts li').allTextContents()).toEqual([server.host, issuer.host]);
  expect(await page.locator('#issuer strong').textContent()).toBe(issuer.host);
  expect(await page.locator('[type=radio]:checked').count()).toBe(0);
  await photograph(page, 'remote-mcp');
  expect(issuer.clients).toEqual([]);

  await page.getByRole('radiogroup', { name: 'Read' }).getByText('Allow').click();
  await press(page, 'Connect');
  await heading(page, 'Connected');
  await world.settle();
  expect(ada.dm.answersTo(request)).toEqual([expect.stringContaining('tracker is connected')]);
  expect(await levels()).toMatchObject({ tracker_search_issues: 'allow', tracker_create_issue: 'deny' });
  expect(await ada.asks('!call tracker_search_issues')).toContain('Printer on fire');
  expect(server.calls).toMatchObject([{ name: 'searchIssues', user: 'ada' }]);
  expect(issuer.clients).toMatchObject([{ application_type: 'native', client_secret: expect.any(String) }]);
  expect(JSON.stringify(requests)).not.toContain(issuer.clients[0].client_secret);
});
