import { catalogOf, Owner, shipped } from '../../bot/agents/words/owner.ts';
import { withSamples } from './reach.ts';
import { CHARGE } from './samples.ts';

const catalog = await shipped();

/** An owner whose service gives these answers in turn, and then the last again. */
function answered(app: string, ...answers: object[]) {
  const ada = withSamples(catalog, app);
  const { service } = ada;
  ada.service = async (order) => {
    await service(order);
    return { kind: 'ok', data: answers.length > 1 ? answers.shift() : answers[0] };
  };
  return ada;
}

const connection = (key: string) => (nodes: object[], next?: string) => ({
  data: { [key]: { nodes, pageInfo: { hasNextPage: Boolean(next), endCursor: next ?? 'end' } } },
});
const slack = (channels: object[], next_cursor = '') => ({ channels, response_metadata: { next_cursor } });

describe.each([
  ['googlemeet', 'list my video calls', (conferenceRecords, nextPageToken) => ({ conferenceRecords, nextPageToken })],
  ['youtube', 'list my playlists', (items, nextPageToken) => ({ items, nextPageToken })],
  ['notion', 'list my pages', (results, next_cursor) => ({ results, next_cursor, has_more: Boolean(next_cursor) })],
  ['shopify', 'list my orders', connection('orders')],
  ['linear', 'list my projects', connection('projects')],
  ['slack', 'list my channels', slack],
] as [string, string, (entries: object[], next?: string) => object][])('%s: %s', (app, text, page) => {
  const entries = [{ name: 'one', is_member: true }];

  test('"more" asks for the next page, and the last one offers none', async () => {
    const ada = answered(app, page(entries, 'next7'), page(entries));
    expect(await ada.reads(text)).toMatch(/Say “more” to see it\.$/);
    expect(await ada.reads('more')).not.toContain('“more”');
    expect(JSON.stringify(ada.requests.at(-1))).toContain('next7');
  });

  test('an empty page with a cursor is followed', async () => {
    expect(await answered(app, page([], 'next7'), page(entries)).reads(text)).toMatch(/\n1\. /);
  });

  test('empty pages without end are not taken for an empty list', async () => {
    expect(await answered(app, page([], 'next7')).reads(text)).toMatch(/I have not seen it all/);
  });
});

test('Stripe goes on after the last payment shown, and only if it has more', async () => {
  const ada = answered('stripe', { data: [CHARGE], has_more: true }, { data: [CHARGE], has_more: false });
  await ada.says('list my payments');
  expect(await ada.reads('more')).not.toContain('“more”');
  expect(ada.requests[1].url).toContain('starting_after=ch_1');
});

test('Slack’s search goes on by the number of its page', async () => {
  const found = (page: number) => ({ messages: { matches: [{ text: 'a' }], paging: { page, pages: 2 } } });
  const ada = answered('slack', found(1), found(2));
  await ada.says('search Slack for a');
  expect(await ada.reads('more')).not.toContain('“more”');
  expect(ada.requests.map(({ body }) => new URLSearchParams(body).get('page'))).toEqual(['1', '2']);
});

test('a page of more than fifty entries is shown in parts', async () => {
  const channels = Array.from({ length: 52 }, (_, at) => ({ name: `c${100 + at}`, is_member: true }));
  const ada = answered('slack', slack(channels));
  expect(await ada.reads('list my channels')).toMatch(/50\. #c149\nThere is more/);
  expect(await ada.reads('more')).toMatch(/#c150\n\d+\. #c151$/);
});

test('a channel past the first page is found', async () => {
  const ada = answered('slack', slack([], 'next7'), slack([{ id: 'C9', name: 'late' }]), {});
  expect(await ada.reads("what's new in #late")).toBe('Nothing has been said in #late.');
  expect(ada.calls.at(-1).params).toMatchObject({ body: { channel: 'C9' } });
});

test('a look-up that runs out of pages does not say that there is no such thing', async () => {
  expect(await answered('slack', slack([], 'next7')).reads("what's new in #late")).toMatch(/I look no further/);
});

test('a number shows an entry’s details, with no call', async () => {
  const ada = withSamples(catalog, 'stripe');
  await ada.says('list my payments');
  expect(await ada.reads('1')).toMatch(/Refunded: \$3\.00\nTo give it back, say “refund ch_1”/);
  expect(ada.calls).toEqual([]);
});

test('a write is never sent again for another page', async () => {
  const recipe = { say: 'add a batch', tool: 'add', items: { of: 'result.made', line: '{{ item }}', cursor: 'result.next' } };
  const ada = new Owner(catalogOf({ acme: `label: Acme\nrecipes: ${JSON.stringify([recipe])}` }), ['acme']);
  ada.service = () => ({ kind: 'ok', data: { made: [], next: 'n' } });
  await ada.says('add a batch');
  expect(ada.calls).toHaveLength(1);
});

test('orders "from Monday" are last Monday’s', async () => {
  const ada = withSamples(catalog, 'shopify');
  await ada.says('show the orders from Monday');
  expect(ada.requests[0].body).toContain("created_at:>='2027-03-22T00:00:00+01:00'");
});

test.each([
  [
    'stripe',
    'refund ch_1',
    'Refund the payment\nAmount: $9.00\nCustomer: Ada\nEmail: ada@example.org\nPayment: $12.00, Tue 23 Mar 10:00',
  ],
  ['stripe', 'add a customer for bo@example.org', 'Create the customer\nEmail: bo@example.org'],
  ['slack', 'post R&D is done to #general', 'Post in #general\nChannel: #general\nMessage: R&D is done'],
  ['slack', 'set my status to Away', 'Set your status\nStatus: Away'],
  ['notion', 'add milk to the page Page', 'Add that to the page\nPage: PAGE\nText: milk'],
  ['notion', 'create a page titled Trip under Page', 'Create the page\nTitle: Trip\nUnder: PAGE'],
  ['shopify', 'create a product called Mug', 'Create the product\nTitle: Mug\nStatus: Draft, which shoppers do not see'],
  ['youtube', 'create a playlist called Trip', 'Create the playlist\nTitle: Trip\nVisible to: Only you'],
  ['googlemeet', 'start a video call', 'Create a meeting link\nInvited: Nobody'],
])('%s: the card for "%s"', async (app, text, card) => {
  const ada = withSamples(catalog, app);
  await ada.says(text);
  expect(ada.card).toBe(card);
});

test('a refund sends the amount that its card shows', async () => {
  const ada = withSamples(catalog, 'stripe');
  await ada.says('refund ch_1');
  expect(ada.requests.at(-1).body).toBe('charge=ch_1&amount=900');
});

test.each([
  ['lunch until 2pm', 'today 14:00'],
  ['lunch until 2', 'today 14:00'],
  ['lunch till Friday', 'Fri 26 Mar 00:00'],
  ['lunch for an hour', 'today 11:00'],
])('the status "%s" is cleared %s', async (said, until) => {
  const ada = withSamples(catalog, 'slack');
  await ada.says(`set my Slack status to ${said}`);
  expect(ada.card).toBe(`Set your status\nStatus: lunch\nUntil: ${until}`);
});

test('"how many" is kept at the start of what is searched for', async () => {
  const ada = withSamples(catalog, 'notion');
  await ada.says('search Notion for how many seats');
  expect(ada.calls[0].params).toMatchObject({ body: { query: 'how many seats' } });
});

test('one match is not taken for the only one while pages remain', async () => {
  const first = [{ as: 'one', tool: 'list', params: { page: '{cursor}' }, pick: 'result.all', cursor: 'result.next' }];
  const ada = new Owner(
    catalogOf({ acme: `label: Acme\nrecipes: ${JSON.stringify([{ say: 'paint it', first, tool: 'paint' }])}` }),
    ['acme'],
  );
  ada.service = ({ params }: any) => ({ kind: 'ok', data: { all: params.page ? [] : [1], next: 'n' } });
  expect(await ada.reads('paint it')).toContain('can’t tell that only one fits');
});

test('a payment that is refunded already gets no card', async () => {
  const ada = answered('stripe', { ...CHARGE, amount_refunded: CHARGE.amount });
  expect(await ada.reads('refund ch_1')).toBe('That payment has been refunded in full already.');
  expect(ada.card).toBeUndefined();
});
