import { startGoogle } from '../../../dev/servers/google/google.ts';
import { startNotion } from '../../../dev/servers/keyed/notion.ts';
import { startShopify } from '../../../dev/servers/keyed/shopify.ts';
import { startSlack } from '../../../dev/servers/keyed/slack.ts';
import { startStripe } from '../../../dev/servers/keyed/stripe.ts';
import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';

const levels = { reads: 'allow', writes: 'allow' };
const DAY = 86_400_000;
let world, ada, service, data;

async function starts(app: string, standIn, path = '', config = {}) {
  service = await standIn;
  data = service.data;
  world = await World.start(shippedAt({ [app]: service.settings ?? { base_url: service.url + path } }, config));
  ada = world.ada;
}

afterEach(async () => {
  await Promise.all([world.stop(), service.stop().catch(() => {})]);
  expect(world.errors).toEqual([]);
});

const ago = (days: number) => new Date(world.clock.now() - days * DAY).toISOString();

describe('Slack', () => {
  const SCOPES = ['channels:read', 'channels:history', 'users:read', 'search:read', 'chat:write', 'users.profile:write'];
  const says = (...messages: object[]) =>
    data.channels.at(-1).messages.push(...messages.map((each) => ({ ts: '1700000000.1', ...each })));
  beforeEach(async () => {
    await starts('slack', startSlack(), '/api');
    data.tokens = { 'xoxp-ada': [...SCOPES], 'xoxb-bot': SCOPES };
    data.users.push({ id: 'U1', name: 'ada', real_name: 'Ada L' }, { id: 'U2', name: 'kim' });
    data.channels.push(...['one', 'two', 'late'].map((name, at) => ({ id: `C${at}`, name, is_member: true, messages: [] })));
    await ada.connects('slack', { secrets: { user_token: 'xoxp-ada' }, levels });
  });

  test('a channel and its messages are found past short and empty pages', async () => {
    Object.assign(service.quirks, { emptyPages: 2, longestPage: 1 });
    says({ user: 'U1', text: 'older' }, { user: 'U1', text: 'newer' });
    expect(await ada.asks("what's new in #late")).toMatch(/Ada L, .*: newer\s+There is more/);
    expect(await ada.asks('more')).toMatch(/^Earlier in #late:\s+2\. Ada L, .*: older$/);
    expect(await ada.asks("what's new in #gone")).toContain('Slack shows this account no channel #gone. Check the name');
  });

  test.each(["what's new in #late", 'search Slack for see'])(
    '"%s" shows names and links, and other markup as text',
    async (text) => {
      says({
        user: 'U1',
        text: '<@U2> <@U9> <!here> see <https://x.example/?a=1&amp;b=2|doc> in <#C0|one> &lt;b&gt; *x* <javascript:x|y>',
      });
      expect(await ada.asks(text)).toMatch(/Ada L.*: @kim @U9 @here see doc.* in #one <b> \*x\* y$/);
      expect(ada.dm.last.content.formatted_body.match(/<a .*?<\/a>/g)).toEqual([
        '<a href="https://x.example/?a=1&amp;b=2">doc</a>',
      ]);
    },
  );

  test('a message with no text of its own shows its attachments, blocks or files', async () => {
    const section = { type: 'section', text: { type: 'mrkdwn', text: 'Deployed' }, fields: [{ text: 'by <@U2>' }] };
    says(
      { username: 'CI', text: '', attachments: [{ title: 'Build 7', text: 'failed', fallback: 'x' }, { fallback: 'See log' }] },
      { bot_profile: { name: 'Ship' }, blocks: [section] },
      { user: 'U2', text: '', files: [{ title: 'plan.pdf' }] },
    );
    expect(await ada.asks('read #late')).toMatch(
      /CI, .*: Build 7 failed See log\n.*Ship, .*: Deployed by @kim\n.*kim, .*: \(file: plan\.pdf\)$/,
    );
  });

  test('a bot token is refused, with the reason', async () => {
    await expect(ada.connects('slack', { secrets: { user_token: 'xoxb-bot' } })).rejects.toThrow(/bot token.*starts with xoxp-/);
  });

  test('a status ends when it was said to, and the next one does not inherit that', async () => {
    const tomorrow = new Date(world.clock.now() + DAY).setUTCHours(14, 0, 0, 0) / 1000;
    expect(await ada.asks('set my Slack status to away until tomorrow at 2pm')).toMatch(/now “away”, until .* 14:00 \(UTC\)\.$/);
    expect(data.profile).toEqual({ status_text: 'away', status_expiration: tomorrow });
    await ada.says('set my status to heads down for 2 hours');
    expect(data.profile.status_text).toBe('heads down');
    expect(data.profile.status_expiration - world.clock.now() / 1000).toBeCloseTo(7200, -1);
    for (const status_text of ['back on Monday', 'packing for Monday', 'out for lunch']) {
      await ada.says(`set my status to ${status_text}`);
      expect(data.profile).toEqual({ status_text, status_expiration: 0 });
    }
  });

  test('a missing scope gets a card, and a rate limit is named', async () => {
    service.quirks.throttled = 1;
    expect(await ada.asks('list my Slack channels')).toContain('Slack is limiting requests');
    data.tokens['xoxp-ada'] = [];
    await ada.says('search Slack for x');
    expect(ada.dm.cards.at(-1).content.body).toMatch(/^Slack needs more access/);
  });

  test('a post to a channel that is not there names it', async () => {
    expect(await ada.asks('post hi to #gone')).toMatch(
      /^Slack found no such thing, so I couldn’t post in #gone\. Check the name/,
    );
  });
});

describe('Stripe', () => {
  const charge = (id: string, more: object) => ({
    id,
    amount: 1200,
    amount_refunded: 0,
    currency: 'usd',
    status: 'succeeded',
    captured: true,
    created: 1_700_000_000,
    ...more,
  });
  const connects = (api_key: string) => ada.connects('stripe', { secrets: { api_key }, levels });
  beforeEach(async () => {
    await starts('stripe', startStripe());
    data.keys = { sk_test_all: ['*'], rk_test_some: ['customers'] };
    data.customers.push(
      { id: 'cus_a', name: 'Kim', email: 'Kim@Example.org', created: 1_700_000_000 },
      { id: 'cus_b', name: 'Other', email: 'not.kim@example.org', created: 1_600_000_000 },
    );
  });

  test('a payment says what became of it', async () => {
    await connects('sk_test_all');
    data.charges.push(
      charge('ch_1', { amount_refunded: 300 }),
      charge('ch_2', { captured: false }),
      charge('ch_3', { captured: false, refunded: true, amount_refunded: 1200 }),
      charge('ch_4', { disputed: true }),
      charge('ch_5', { disputed: true, amount_refunded: 300 }),
      charge('ch_6', {}),
    );
    expect((await ada.asks('list my payments')).match(/(?<=\$12\.00 · ).*(?= · )/g)).toEqual([
      '$3.00 refunded',
      'not captured',
      'not captured, released',
      'paid, disputed',
      '$3.00 refunded, disputed',
      'succeeded',
    ]);
    expect(await ada.asks('4')).not.toContain('refund ch_4');
    expect(await ada.asks('refund ch_1')).toContain('The refund of $9.00');
    expect(await ada.asks('refund ch_9')).toMatch(/^Stripe found no such thing, .*refund the payment \(charge “ch_9”\)\. Check/);
  });

  test('a customer is found in any letter case, and before the search has seen them', async () => {
    await connects('sk_test_all');
    expect(await ada.asks('find the customer kim@example.org')).toMatch(/:\s+1\. Kim · Kim@Example\.org · since [^\n]+$/);
    await ada.says('add a customer named Bo with email bo@example.org');
    expect(await ada.asks('is bo@example.org a customer')).toContain('1. Bo · bo@example.org');
    data.hasSearch = false;
    expect(await ada.asks('find the customer kim@example.org')).toContain('only in exactly that letter case');
  });

  test('a restricted key that cannot read the account connects, and a wrong key does not', async () => {
    await expect(connects('rk_test_wrong')).rejects.toThrow('did not accept');
    await connects('rk_test_some');
    expect(await ada.asks('list my payments')).toContain('does not have the required permissions');
    expect(await ada.asks('list my customers')).toContain('Kim');
  });
});

describe('Notion', () => {
  let ids = 0;
  const text = (plain_text: string) => [{ plain_text }];
  const block = (type: string, content: string | object, ...children: object[]) => ({
    id: `b${ids++}`,
    type,
    content: typeof content === 'string' ? { rich_text: text(content) } : content,
    children,
  });
  const page = (title: string, ...children: object[]) => block('child_page', { title }, ...children);
  beforeEach(async () => {
    await starts('notion', startNotion('ntn_good'));
    await ada.connects('notion', { secrets: { api_token: 'ntn_good' }, levels });
  });

  test('a page gives all of its text, in order', async () => {
    const row = (...cells: string[]) => block('table_row', { cells: cells.map(text) });
    data.pages.push(
      page(
        'Plan',
        block(
          'column_list',
          {},
          block('column', {}, block('paragraph', 'Left')),
          block('column', {}, block('paragraph', 'Right')),
        ),
        block('toggle', 'Fold', block('paragraph', 'Inside')),
        block('table', {}, row('Who', 'What'), row('Kim', 'Tea')),
        block('bulleted_list_item', 'Top', block('bulleted_list_item', 'Middle', block('to_do', 'Deep'))),
        page('Other', block('paragraph', 'Elsewhere')),
        block('paragraph', 'x'.repeat(900)),
      ),
    );
    Object.assign(service.quirks, { emptyPages: 1, longestPage: 2 });
    const words = (await ada.asks('read the page titled plan')).replace(/\(?https\S+/, '').match(/\w+/g);
    expect(words.join(' ')).toBe(`Plan Left Right Fold Inside Who What Kim Tea Top Middle Deep Other ${'x'.repeat(900)}`);
    expect(ada.dm.last.content.formatted_body).toMatch(/Top(<\/p>)?\s*<ul>\s*<li>Middle\s*<ul>\s*<li>☐ Deep/);
  });

  test('a long page comes in parts, and one past the bound says that it goes on', async () => {
    const toggles = Array.from({ length: 70 }, (_, at) => block('toggle', `T${at}`, block('paragraph', 'y'.repeat(200))));
    data.pages.push(page('Long', ...toggles));
    expect(await ada.asks('read the page titled Long')).toMatch(/T0.*There is more/s);
    expect(await ada.asks('more')).toMatch(/T55.*The page goes on past what I read/s);
  });

  test('a title counts as one page’s only when the search has ended', async () => {
    service.quirks.longestPage = 1;
    data.pages.push(page('Plan'), page('Plan B'), page('Plan'));
    expect(await ada.asks('add milk to the page titled Plan')).toContain('More than one Notion page');
    data.pages.splice(2, 1, ...Array.from({ length: 9 }, (_, at) => page(`Plan ${at}`)));
    expect(await ada.asks('add milk to the page titled Plan')).toContain('I can’t tell which you mean');
    expect(data.pages.flatMap(({ children }) => children)).toEqual([]);
    await ada.says(`add "${'z'.repeat(2500)}" to the page titled Plan B`);
    expect(data.pages[1].children[0].content.rich_text.map(({ plain_text }) => plain_text).join('')).toBe('z'.repeat(2500));
  });

  test('a block that is not there is named, for !call too', async () => {
    expect(await ada.asks('!call notion_get_block_children {"block_id":"gone"}')).toMatch(
      /^Notion found no such thing, so I couldn’t run notion_get_block_children \(block_id “gone”\)\. Check/,
    );
  });

  test('a service that cannot be reached is named, and only the log has its host', async () => {
    await service.stop();
    expect(await ada.asks('list my Notion pages')).toMatch(
      /^I (can’t reach|got no answer from) Notion, so I couldn’t list your pages\. Ask again[^\d]*$/,
    );
    expect(JSON.stringify(world.logs)).toContain(new URL(service.url).host);
  });
});

test('a service that hangs is named, and only the log has the setting', async () => {
  await starts('notion', startNotion('ntn_good'), '', { limits: { answer_seconds: 2 } });
  await ada.connects('notion', { secrets: { api_token: 'ntn_good' }, levels });
  service.quirks.hold = () => new Promise(() => {});
  expect(await ada.asks('search Notion for tea')).toBe(
    'I got no answer from Notion, so I couldn’t search Notion. Ask again in a few minutes. If it goes on, my operator’s log says why.',
  );
  expect(JSON.stringify(world.logs)).toContain('limits.answer_seconds');
});

test('Meet says whose call the last one is, and finds it past an empty page', async () => {
  await starts('google', startGoogle({ publicUrl: 'https://connect.test' }));
  await ada.connects('googlemeet', { oauth: true, levels });
  service.calls.push({ id: 'c0', organiser: 'kim@example.org', startTime: ago(1), participants: ['Noor'] });
  expect(await ada.asks('who joined my last call')).toContain('no call that you organised in the last 30 days');
  service.calls.push(
    ...['Kim', 'Bo'].map((name) => ({ id: name, organiser: service.accounts[0], startTime: ago(2), participants: [name] })),
  );
  service.quirks.emptyPages = 1;
  expect(await ada.asks('who joined my last call')).toMatch(
    /^In the last call that you organised within 30 days, .*:\s+1\. Kim, [^\n]+$/,
  );
});

describe('Shopify', () => {
  beforeEach(async () => {
    await starts(
      'shopify',
      startShopify('shpss_good', () => world.clock.now()),
      '/admin/api/2026-10',
      { catalog: {} },
    );
    data.scopes = ['read_orders', 'write_products'];
    await ada.connects('shopify', {
      fields: { shop: 'acme', client_id: 'id' },
      secrets: { client_secret: 'shpss_good' },
      levels,
    });
  });

  test('orders have their current totals, and every list states the limit', async () => {
    data.orders.push({ name: '#2', createdAt: ago(1), total: 30, returned: 10 }, { name: '#1', createdAt: ago(70), total: 5 });
    expect(await ada.asks('list my orders')).toMatch(/last 60 days.*#2 · €20\.00 · partially refunded[^\n]+$/s);
    expect(await ada.asks('show the orders from the last 90 days')).toMatch(/only the last 60 days.*#2/s);
    expect(await ada.asks('show the orders from today')).toContain('only the last 60 days');
  });

  test('stock that is not tracked is not low', async () => {
    data.products.push(
      { title: 'Gift card', tracksInventory: false, totalInventory: 0 },
      { title: 'Mug', tracksInventory: true, totalInventory: 3 },
    );
    expect(await ada.asks("what's low on stock")).toMatch(/:\s+1\. Mug · from €5\.00 · 3 in stock$/);
  });

  test('each refund has an idempotency key of its own', async () => {
    await ada.says('!level shopify_refund_create allow');
    for (const _ of [1, 2]) await ada.says('!call shopify_refund_create {"orderId":"1"}');
    expect(data.refunds).toHaveLength(2);
  });
});
