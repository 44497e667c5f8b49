import { buildSchema, graphql } from 'graphql';
import { loadCatalog } from '../../../catalog/catalog.ts';
import { readRpc } from '../../../catalog/mcp/parse-response.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { limits, oneTool, toolsOf } from './acme.ts';

const answer = (body: unknown, status = 200) => ({ status, headers: {}, body: Buffer.from(JSON.stringify(body)) });
const verdictOf = (reading: any) => reading.cause ?? reading.kind;

describe('a 2xx answer', () => {
  const slackLike = { failure: { path: 'ok', equals: false } };
  test.each([
    [{}, { id: 7, errors: { count: 0 } }, 'ok'],
    [{}, { id: 7, errors: { name: [] } }, 'ok'],
    [{}, { id: 7, errors: ['The label was not set'] }, 'in_doubt'],
    [{}, { errors: { name: ['is taken'] } }, 'in_doubt'],
    [{}, { id: 7, ok: false }, 'in_doubt'],
    [{}, { ok: false, error: 'invalid_auth' }, 'credential'],
    [slackLike, { ok: false, error: 'channel_not_found' }, 'other'],
    [slackLike, { ok: false, error: 'fatal_error' }, 'in_doubt'],
    [slackLike, { ok: true, errors: ['The label was not set'] }, 'ok'],
    [{ failure: [{ path: 'results.error' }] }, { results: [{ error: '' }, { error: 'No room' }] }, 'other'],
    [{ failure: [{ path: 'results.error' }] }, { results: [{ error: null }] }, 'ok'],
    [{ failure: [] }, { ok: false, errors: ['A build failed'] }, 'ok'],
  ])('to a write of a spec with %j: %j is %s', (spec, body, verdict) => {
    expect(verdictOf(oneTool('/x', {}, {}, spec).read('call', answer(body, 201)))).toBe(verdict);
  });

  test.each([
    [{}, { ok: false }, 'other'],
    [{}, { id: 7, errors: { count: 2 } }, 'ok'],
    [{ failure: [] }, { errors: ['A build failed'] }, 'ok'],
  ])('to a read of a spec with %j: %j is %s', (spec, body, verdict) => {
    expect(verdictOf(oneTool('/x', {}, {}, { reads: 'call', ...spec }).read('call', answer(body)))).toBe(verdict);
  });
});

describe('a mutation with errors', () => {
  const sdl = 'type Widget { id: ID, owner: String, price: Int! } type Query { a: Int } type Mutation { make: Widget! }';
  const fails = (code: string) => () => {
    throw Object.assign(new Error('No'), { extensions: { code } });
  };
  const declared = { failure: { path: 'errors.extensions.code', equals: 'BAD_INPUT' } };

  test.each([
    ['in the request', {}, '{ nothing }', {}, 'other'],
    ['of the mutation itself', {}, '{ id }', fails('BAD_INPUT'), 'in_doubt'],
    ['of the mutation itself, which the spec knows', declared, '{ id }', fails('BAD_INPUT'), 'other'],
    ['of the mutation itself, about the credential', {}, '{ id }', fails('UNAUTHENTICATED'), 'credential'],
    ['in a field of its answer', declared, '{ id owner }', { id: 7, owner: fails('BAD_INPUT') }, 'in_doubt'],
    [
      'in a field of its answer, about the credential',
      {},
      '{ id owner }',
      { id: 7, owner: fails('UNAUTHENTICATED') },
      'in_doubt',
    ],
    ['in a field that takes all the data with it', declared, '{ price }', { price: fails('BAD_INPUT') }, 'in_doubt'],
  ])('%s', async (_, spec, selection, make, verdict) => {
    const tools = await toolsOf(sdl, { graphql: { url: 'https://api.acme.example/graphql' }, ...spec });
    const result = await graphql({ schema: buildSchema(sdl), rootValue: { make }, source: `mutation { make ${selection} }` });
    expect(verdictOf(tools.read('make', answer(result)))).toBe(verdict);
  });
});

test.each([
  ['slack', 'chat_post_message', { ok: false, error: 'channel_not_found' }],
  ['linear', 'add_comment', { data: null, errors: [{ path: ['commentCreate'], extensions: { userError: true } }] }],
  [
    'shopify',
    'create_draft_product',
    { data: { productCreate: null }, errors: [{ path: ['productCreate'], extensions: { code: 'ACCESS_DENIED' } }] },
  ],
])('the spec of %s knows its service’s way of turning %s down', async (app, operation, body) => {
  const catalog = await loadCatalog({ dirs: [], overrides: {}, limits, appDomains: [] });
  expect(verdictOf(toolsetOf(catalog.get(app)!.spec, limits).read(operation, answer(body)))).toBe('other');
});

test.each([
  [-32603, 'in_doubt'],
  [-32602, 'other'],
])('an MCP server’s error %i is %s', (code, verdict) => {
  expect(verdictOf(readRpc(answer({ jsonrpc: '2.0', id: 1, error: { code, message: 'No' } }), limits.nesting))).toBe(verdict);
});
