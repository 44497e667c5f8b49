import { searchTools } from '../../../catalog/search/search.ts';
import { toolsOf } from './acme.ts';

const shop = await toolsOf({
  openapi: '3.0.0',
  paths: {
    '/refunds/{id}/notes': { post: { summary: 'Create a refund note for a refund' } },
    '/refunds': { get: {}, post: {} },
    '/refunds/{id}': { get: {}, post: {}, delete: {} },
    '/users/{id}/repositories': { get: { summary: 'List repositories of a user' } },
    '/user/repositories': { get: { summary: 'List repositories of the authenticated user' } },
    '/issues': { post: { summary: 'Create an issue' } },
  },
});
const tracker = await toolsOf('type Query { issues: [Int] } type Mutation { issueCreate: Int }');
const sets = [
  { connection: 'shop', label: 'Shop', toolset: shop },
  { connection: 'tracker', label: 'Big Tracker', toolset: tracker },
];
const found = (words: string, limit = 1) =>
  searchTools(sets, words, limit).map(({ connection, operation }) => `${connection}_${operation.name}`);

test.each([
  ['create refund', 'shop_post_refunds'],
  ['refund an order', 'shop_post_refunds'],
  ['Refunds', 'shop_get_refunds'],
  ['fetch one refund', 'shop_get_refunds_id'],
  ['edit a refund', 'shop_post_refunds_id'],
  ['remove a refund', 'shop_delete_refunds_id'],
  ['my repos', 'shop_get_user_repositories'],
  ['new ticket in big tracker', 'tracker_issue_create'],
  ['new ticket in shop', 'shop_post_issues'],
  ['shop_post_refunds_id', 'shop_post_refunds_id'],
  ['get_refunds', 'shop_get_refunds'],
  ['repositor', expect.stringContaining('repositories')],
  ['create refnud', 'shop_post_refunds'],
])('%j finds %s', (words, tool) => {
  expect(found(words)).toEqual([tool]);
});

test("unknown words find nothing, and a connection's name alone finds its tools", () => {
  expect([found('zebra', 5), found('list zebras', 5)]).toEqual([[], []]);
  expect(found('tracker', 2)).toEqual(['tracker_issues', 'tracker_issue_create']);
});

test("a connection's name alone finds no tool of another", () => {
  expect(new Set(found('tracker', 50).map((name) => name.split('_')[0]))).toEqual(new Set(['tracker']));
});
