import { createEmulator } from 'emulate';
import { freePort } from '../../../../dev/servers/machine.ts';
import { shipped } from '../../bot/agents/words/owner.ts';
import { withService } from './reach.ts';

const emulators: Record<string, { url: string; close(): Promise<void> }> = {};
let catalog: Awaited<ReturnType<typeof shipped>>;

beforeAll(async () => {
  for (const service of ['google', 'github', 'slack', 'stripe'] as const) {
    const port = await freePort();
    emulators[service] = await createEmulator({ service, port, baseUrl: `http://127.0.0.1:${port}` });
  }
  catalog = await shipped(Object.fromEntries(Object.entries(emulators).map(([name, { url }]) => [name, { base_url: url }])));
});

afterAll(() => Promise.all(Object.values(emulators).map((emulator) => emulator.close())));

/** Arranges what no action can. The emulators take any token. */
async function post(service: string, path: string, body: object): Promise<any> {
  const headers = { authorization: 'Bearer any', 'content-type': 'application/json' };
  return (await fetch(emulators[service]!.url + path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

test.each([
  ['googlecalendar', 'testuser@gmail.com'],
  ['gmail', 'testuser@gmail.com'],
  ['googledrive', 'testuser@gmail.com'],
  ['github', 'admin'],
  ['slack', 'Emulate'],
])("%s's check names the account", async (app, label) => {
  expect(await withService(catalog, app, 'any').identity()).toEqual({ label, id: expect.anything() });
});

test('Slack', async () => {
  const ada = withService(catalog, 'slack', 'any');
  expect(await ada.reads('list my channels')).toContain('1. #general · General discussion');
  expect(await ada.reads('post 1 < 2 & so on to #general')).toBe('Posted in #general.');
  expect(await ada.reads("what's new in #general?")).toMatch(/^The latest in #general:\n1\. Admin User, .*: 1 < 2 & so on$/);
  expect(await ada.reads("what's new in #nowhere?")).toBe(
    'Slack shows this account no channel #nowhere. Check the name, or say “list my Slack channels”.',
  );
  expect(await ada.reads('post hi to #nowhere')).toBe('Failed: channel_not_found');
  await ada.says('set my status to At lunch');
  expect((await post('slack', '/api/users.profile.get', {})).profile.status_text).toBe('At lunch');
});

test('Stripe', async () => {
  const ada = withService(catalog, 'stripe', 'sk_test_any');
  expect(await ada.reads('add a customer named Ada L with email ada@example.org')).toBe('Created the customer ada@example.org.');
  expect(await ada.reads('find the customer ada@example.org')).toMatch(/:\n1\. Ada L · ada@example.org · since /);
  expect(await ada.reads('list my customers')).toContain('Test Customer');
  const { id } = await post('stripe', '/v1/payment_intents', { amount: 1999, currency: 'eur' });
  await post('stripe', `/v1/payment_intents/${id}/confirm`, {});
  expect(await ada.reads('list my payments')).toMatch(/^Payments, newest first:\n1\. €19.99 · succeeded · /);
  expect(await ada.reads('1')).toMatch(/say “refund ch_[\w-]+”/);
});
