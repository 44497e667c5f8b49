import { createEmulator } from 'emulate';
import { freePort } from '../../../../dev/servers/machine.ts';
import { html, NOW, shipped } from '../../bot/agents/words/owner.ts';
import { withService } from './reach.ts';

const emulators: Record<string, { url: string; close(): Promise<void> }> = {};
let catalog: Awaited<ReturnType<typeof shipped>>;

beforeAll(async () => {
  for (const service of ['google', 'github', 'slack', 'linear', 'stripe'] as const) {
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
  ['linear', 'admin@linear.local'],
])("%s's check names the account", async (app, label) => {
  expect(await withService(catalog, app, 'any').identity()).toEqual({ label, id: expect.anything() });
});

test('Google Calendar', async () => {
  const ada = withService(catalog, 'googlecalendar', 'any');
  // Far enough on that the emulator's own event, which is today, is long past.
  ada.sentAt = NOW + 364 * 28 * 86_400_000;
  const nothing = /^Nothing is on your calendar: Thu \d+ \w+, 2 calendars\.$/;
  expect(await ada.reads("what's on my calendar tomorrow?")).toMatch(nothing);
  expect(await ada.reads('add Tea with *Bo* to my calendar tomorrow at 4')).toMatch(
    /^Added Tea with \*Bo\*: Thu \d+ \w+, 16:00–17:00\./,
  );
  expect(await ada.reads('put Holiday on my calendar on Friday')).toMatch(/^Added Holiday: Fri \d+ \w+, all day\.$/);
  expect(await ada.reads('show my agenda for this week')).toMatch(
    /: 2 events\nThu .*\n1\. 16:00–17:00 · Tea with \*Bo\*\nFri .*\n2\. All day · Holiday$/,
  );
  expect(await ada.reads('am I free tomorrow morning?')).toMatch(/^You’re free: Thu \d+ \w+, 00:00–12:00/);
  expect(await ada.reads('am I free tomorrow at 4:30pm?')).toContain('16:00–17:00 · Tea');
  expect(await ada.reads("what's my next meeting?")).toMatch(/^Next on your calendar:\n1\. Thu .* 16:00–17:00 · Tea/);
  expect(await ada.reads('find holiday in my calendar')).toMatch(/^Holiday\n- When: Fri /);
  expect(await ada.reads('remove Tea from my calendar tomorrow')).toMatch(/^No event is called just “Tea”\. Do you mean this\?/);
  expect(await ada.reads('remove tea with *bo* from my calendar tomorrow')).toMatch(/^Removed Tea with \*Bo\*/);
  expect(await ada.reads("what's on tomorrow")).toMatch(nothing);
  expect(await ada.reads('list my calendars')).toMatch(/^Your calendars.*testuser@gmail\.com/s);
});

test('Google Drive', async () => {
  const ada = withService(catalog, 'googledrive', 'any');
  expect(html((await ada.says('create a folder called Trips')).markdown)).toMatch(
    /<a href="https:\/\/drive.google.com\/[^"]+">Trips</,
  );
  await ada.says('create a document titled Packing');
  expect(await ada.reads('list my files')).toMatch(/\d\. Trips \(folder\) · [^\n]+\n\d\. Packing \(document\) · /);
});

test('GitHub', async () => {
  const ada = withService(catalog, 'github', 'any');
  await post('github', '/user/repos', { name: 'site', description: 'Our site', private: true });
  expect(await ada.reads('list my repos')).toContain('- admin/site (private) · Our site');
  expect(await ada.reads('create an issue in admin/site titled Fix <it>')).toBe('Created Fix <it> in admin/site.');
  expect(await ada.reads('list my issues')).toContain('1. Fix <it> · admin/site #1');
  expect(await ada.reads('list the issues in admin/site')).toContain('1. Fix <it> · #1');
  expect(await ada.reads('list the pull requests in admin/site')).toBe('I found no open pull requests in admin/site.');
  expect(await ada.reads('comment on admin/site#1 saying On it')).toBe('Added your comment to admin/site #1.');
  expect(await ada.reads('close issue 1 in admin/site')).toBe('Closed admin/site #1 “Fix <it>”.');
  expect(await ada.reads('show admin/site#1')).toMatch(/^Fix <it> · admin\/site #1 · closed · opened by admin/);
  expect(await ada.reads('close issue 9 in admin/site')).toBe('Failed: Not Found');
});

test('Slack', async () => {
  const ada = withService(catalog, 'slack', 'any');
  expect(await ada.reads('list my channels')).toContain('1. #general · General discussion');
  expect(await ada.reads('post 1 < 2 & so on to #general')).toBe('Posted in #general.');
  expect(await ada.reads("what's new in #general?")).toMatch(/^The latest in #general:\n1\. Admin User, .*: 1 < 2 & so on$/);
  expect(await ada.reads("what's new in #nowhere?")).toBe('I found no channel #nowhere.');
  expect(await ada.reads('post hi to #nowhere')).toBe('Failed: channel_not_found');
  await ada.says('set my status to At lunch');
  expect((await post('slack', '/api/users.profile.get', {})).profile.status_text).toBe('At lunch');
});

test('Linear', async () => {
  const ada = withService(catalog, 'linear', 'any');
  const graphql = async (query: string) => (await post('linear', '/graphql', { query })).data;
  expect(await ada.reads('list my teams')).toBe('Teams:\n1. ENG · Engineering');
  expect(await ada.reads('create an issue titled Fix it')).toBe('Created Fix it as ENG-2.');
  expect(await ada.reads('file a ticket for team engineering titled Done already')).toBe('Created Done already as ENG-3.');
  expect(await ada.reads('create an issue in OPS titled Lost')).toMatch(/^I found no team called “OPS”.*\n1\. ENG\n/);

  const { viewer, workflowStates } = await graphql('{ viewer { id } workflowStates { nodes { id type } } }');
  const done = workflowStates.nodes.find(({ type }) => type === 'completed').id;
  await graphql(`mutation { a: issueUpdate(id: "ENG-2", input: { assigneeId: "${viewer.id}" }) { success }
    b: issueUpdate(id: "ENG-3", input: { assigneeId: "${viewer.id}", stateId: "${done}" }) { success } }`);
  expect(await ada.reads('list my issues')).toMatch(/^Open issues that are assigned to you: 1\n1\. Fix it · ENG-2 · \w+$/);
  expect(await ada.reads('comment on eng-2 saying On it')).toBe('Added your comment to ENG-2.');
  expect(await ada.reads('show ENG-1')).toMatch(
    /^Ship Linear emulator · ENG-1 · Todo, Medium · assigned to Developer\nUse local/,
  );
});

test('Stripe', async () => {
  const ada = withService(catalog, 'stripe', 'sk_test_any');
  expect(await ada.reads('add a customer named Ada L with email ada@example.org')).toBe('Created the customer ada@example.org.');
  expect(await ada.reads('find the customer ada@example.org')).toMatch(/:\n1\. Ada L · ada@example.org · since [^\n]+$/);
  expect(await ada.reads('list my customers')).toContain('Test Customer');
  const { id } = await post('stripe', '/v1/payment_intents', { amount: 1999, currency: 'eur' });
  await post('stripe', `/v1/payment_intents/${id}/confirm`, {});
  expect(await ada.reads('list my payments')).toMatch(/^Payments, newest first:\n1\. €19.99 · succeeded · /);
  expect(await ada.reads('1')).toMatch(/say “refund ch_\w+”/);
});
