import { toolsetOf } from '../../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../../core/limits.ts';
import { html, shipped } from '../../bot/agents/words/owner.ts';
import { withSamples } from './reach.ts';

const catalog = await shipped();

test.each([
  ['googlemeet', 'start a video call', 'Here is your meeting: https://meet.google.com/abc-mnop-xyz'],
  ['googlemeet', 'list my video calls', 'Calls that you organised in the last 30 days:\n1. Tue 23 Mar 10:00–10:30'],
  [
    'googlemeet',
    'who joined my last call?',
    'In the last call that you organised within 30 days, Tue 23 Mar 10:00:\n1. Ada, from 10:00\n2. Guest, from 10:00',
  ],
  [
    'googlemeet',
    'show my last recording',
    'The last call that you organised within 30 days, Tue 23 Mar 10:00:\n1. Recording, from 10:00',
  ],
  [
    'googlemeet',
    'show my last transcript',
    'The last call that you organised within 30 days, Tue 23 Mar 10:00:\n1. Transcript, from 10:00 (not ready yet)',
  ],
  ['youtube', 'search YouTube for cats', 'Videos for “cats”:\n1. Cats & dogs · Pets'],
  ['youtube', 'list my liked videos', 'Videos that you liked:\n1. Cats & dogs · Pets'],
  ['youtube', 'list my playlists', 'Your playlists:\n1. Later · 2 videos'],
  ['youtube', 'list my YouTube subscriptions', 'You subscribe to:\n1. Pets'],
  ['youtube', 'how many subscribers do I have', 'Ada\n- Subscribers: 12\n- Views: 340\n- Videos: 5'],
  ['youtube', 'create a playlist called Road trip', 'Created the private playlist Road trip.'],
  ['slack', 'search Slack for b', 'Messages with “b”, newest first:\n1. ada in #general, Tue 23 Mar 10:00: a < b'],
  ['notion', 'list my pages', 'Edited most recently:\n1. PAGE · Tue 23 Mar 10:00'],
  ['notion', 'read the page called page', 'PAGE\nPlan\nFirst *this*.\n- ☑ Pack\n- Socks'],
  [
    'notion',
    'add milk to the page Pag',
    'No Notion page that is shared with this connection is called “Pag”. Give its whole title, or share it in Notion.\n- PAGE',
  ],
  ['notion', 'create a page titled Trip under Page', 'Created Trip under Page.'],
  ['linear', 'search Linear for login', 'Issues with the words “login”: 1\n1. Login · ENG-1 · Todo'],
  ['linear', 'list my projects', 'Projects that you lead or are a member of:\n1. Launch · Planned · due Thu 1 Apr'],
  [
    'shopify',
    'list my orders',
    'Orders of the last 60 days, newest first:\n1. #1001 · €19.90 · partially paid, unfulfilled · Tue 23 Mar 10:00\nThere is more. Say “more” to see it.',
  ],
  ['shopify', "what's low on stock?", 'Fewer than 5 in stock:\n1. Mug · from €19.90 · 3 in stock'],
  ['shopify', 'list my customers', 'Customers, newest first:\n1. Ada · orders: 2 · spent €19.90'],
  ['shopify', 'create a product called Mug', 'Created “Mug” as a draft, which shoppers do not see.'],
  ['stripe', "what's my Stripe balance?", 'Your Stripe balance:\n- Available: €1,234.56\n- Pending: ¥500'],
  ['stripe', 'list unpaid invoices', 'Unpaid invoices:\n1. A-1 · $9.00 · Ada · due Tue 23 Mar'],
  ['stripe', 'list my payments', 'Payments, newest first:\n1. $12.00 · $3.00 refunded · Tue 23 Mar 10:00'],
  ['stripe', 'list my payouts', 'Payouts, newest first:\n1. £9.00 · in transit · made Tue 23 Mar'],
  ['stripe', 'refund ch_1', 'The refund of $9.00 has the status “succeeded”.'],
])('%s: %s', async (app, text, expected) => {
  expect((await withSamples(catalog, app).reads(text)).replaceAll('- \n', '- ')).toBe(expected);
});

test('a video links to its page', async () => {
  const { markdown } = await withSamples(catalog, 'youtube').says('find videos about cats');
  expect(html(markdown)).toContain('<a href="https://www.youtube.com/watch?v=v1">Cats &amp; dogs</a>');
});

test.each([
  ['linear', 'list_teams'],
  ['shopify', 'list_orders'],
])('%s: a bundled GraphQL read takes no other query', (app, tool) => {
  const toolset = toolsetOf(catalog.get(app)!.spec, DEFAULT_LIMITS);
  expect(() => toolset.request(tool, { body: { query: 'mutation { x }', variables: {} } }, { shop: 'acme' })).toThrow(/query/);
});

test('a mail with a long line or a subject in another script is encoded, and loses nothing', async () => {
  const ada = withSamples(catalog, 'gmail');
  const [subject, text] = ['Grüße aus 東京 und Köln', 'ü'.repeat(600)];
  await ada.says(`email bob@example.org about ${subject} saying ${text}`);
  const [head = '', body = ''] = ada.requests[0]!.body!.split('\r\n\r\n');
  const decode = (base64 = '') => Buffer.from(base64, 'base64').toString();
  expect([...head.matchAll(/=\?UTF-8\?B\?(.*?)\?=/g)].map(([, part]) => decode(part)).join('')).toBe(subject);
  expect(head).toContain('Content-Transfer-Encoding: base64');
  expect(decode(body)).toBe(text);
});

describe('what the owner said stays text', () => {
  test('in a Drive query', async () => {
    const ada = withSamples(catalog, 'googledrive');
    await ada.says(String.raw`search my Drive for Ada's \ notes`);
    expect(new URL(ada.requests[0]!.url).searchParams.get('q')).toBe(
      String.raw`name contains 'Ada\'s' and name contains '\\' and name contains 'notes' and trashed = false`,
    );
  });

  test('in a Slack message', async () => {
    const ada = withSamples(catalog, 'slack');
    await ada.says('tell #general that <!channel> R&D is done, please');
    expect(new URLSearchParams(ada.requests[0]!.body).get('text')).toBe('&lt;!channel&gt; R&amp;D is done, please');
  });

  test("in a mail's headers", async () => {
    const ada = withSamples(catalog, 'gmail');
    await ada.says('email bob@example.org about Hi\nBcc: eve@example.org saying Hello');
    const [head = '', body] = ada.requests[0]!.body!.split('\r\n\r\n');
    expect(head.split('\r\n').slice(0, 3)).toEqual(['To: bob@example.org', 'Subject: Hi', 'MIME-Version: 1.0']);
    expect(head).not.toContain('Bcc');
    expect(body).toContain('Bcc: eve@example.org');
  });
});
