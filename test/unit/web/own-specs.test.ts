import { archiveConnection, liveConnection } from '../../../connections/accounts/connections.ts';
import { site } from './rig.ts';

/** An agent's spec with no `check`, connected as `mine`. */
async function connected() {
  const at = await site();
  const spec = { ...at.specs.acme, label: 'Mine', check: undefined, recipes: [] };
  const browser = await at.signedIn();
  const path = await at.link([{ name: 'mine', spec: JSON.stringify(spec) }]);
  const form = (await browser.send(path)).text;
  const done = (await browser.send((await browser.submitKey(path, { app: 'mine' })).json().next)).text;
  const offers = async (changes: object) => {
    const app = { name: 'mine', spec: JSON.stringify({ ...spec, ...changes }), account: (await at.accounts())[0].id };
    return at.link([app], { purpose: 'reconnect' });
  };
  return { at, spec, browser, form, done, offers };
}

test('a key that cannot be tried is called untested before, after and in Settings', async () => {
  const { browser, form, done } = await connected();
  expect(form).toContain('can’t be tested here');
  expect(done).toContain('not tested yet');
  expect(done).not.toContain('ready to use');
  expect((await browser.send('/settings')).text).toContain('Not tested yet');
});

test('the page of a change shows what differs as text, and approves only what it showed', async () => {
  const { browser, offers } = await connected();
  const path = await offers({ about: '<b>New</b>' });
  const { text } = await browser.send(path);
  expect(text).toContain('&lt;b&gt;New');
  expect(text).not.toContain('type="password"');
  expect((await browser.form(`${path}/levels`, { app: 'mine', revision: 'another' })).status).toBe(400);
  const revision = /name="revision" value="(\w+)"/.exec(text)![1];
  expect((await browser.form(`${path}/levels`, { app: 'mine', revision })).status).toBe(303);
  expect((await browser.send(path)).status).toBe(410);
});

test('a change of hosts shows them, and asks for the key', async () => {
  const { browser, offers, spec } = await connected();
  const { text } = await browser.send(await offers({ hosts: [...spec.hosts, 'other.test'] }));
  expect(text).toMatch(/takes a new sign-in.*now <code>[^<]*other\.test.*type="password"/s);
});

test('Settings shows an archived connection, with its hosts and a way to its events', async () => {
  const { at, browser } = await connected();
  const connection = await liveConnection(at.store.db, (await at.workspace()).id, 'mine');
  await at.store.write((tx) => archiveConnection(tx, connection!));
  const [, archived] = (await browser.send('/settings')).text.split('id="archived"');
  expect(archived).toContain(`mine · ${at.service.host}`);
  expect(archived).toContain('/settings/events?q=mine');
});
