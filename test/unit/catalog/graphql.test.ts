import { buildSchema, graphql, parse, validate } from 'graphql';
import { introspectionRequest } from '../../../catalog/documents/compile.ts';
import { parseJson } from '../../../catalog/json.ts';
import { refusalOf, toolsOf } from './acme.ts';

const SDL = `
scalar Big
enum State { OPEN CLOSED }
type PageInfo { hasNextPage: Boolean! endCursor: String }
type User { id: ID! name: String }
type Widget { id: ID! title: String price(currency: String!): Int old: Int @deprecated assignee: User parts: WidgetPage }
type WidgetPage { nodes: [Widget!]! pageInfo: PageInfo! }
type Loop { next: Loop }
type Problem { message: String! }
type Payload { widget: Widget userErrors: [Problem!]! query: Query }
union Thing = Widget | User
input Filter { state: State and: [Filter!] }
input WidgetInput { title: String! big: Big note: String }
type Query { widgets(first: Int, filter: Filter): WidgetPage! widget(id: ID!): Widget count: Int loop: Loop thing: Thing }
type Mutation { widgetCreate(input: WidgetInput!): Payload wipe: Boolean count: Int }`;

const schema = buildSchema(SDL);
const spec = { graphql: { url: 'https://api.acme.example/graphql' } };
const tools = await toolsOf(SDL, spec);
const sent = (name: string, params: unknown = {}) => JSON.parse(tools.request(name, params, {}).body!);

test('a list gets a size, a page and a few fields, none of which needs an argument', () => {
  expect(sent('widgets')).toEqual({
    query:
      'query($first: Int) { widgets(first: $first) { nodes { id title assignee { name } } pageInfo { hasNextPage endCursor } } }',
    variables: { first: 25 },
  });
});

test('every default selection validates, at the depth limit too', () => {
  const params: Record<string, object> = { widget: { id: 1 }, widget_create: { input: { title: 'a' } } };
  expect(tools.operations).toHaveLength(8);
  expect(tools.operations.flatMap(({ name }) => validate(schema, parse(sent(name, params[name]).query)))).toEqual([]);
});

test('introspection gives the same tools as the schema file', async () => {
  const result = await graphql({ schema, source: JSON.parse(introspectionRequest(spec.graphql.url).body!).query });
  const introspected = await toolsOf(result, spec);
  expect(introspected.operations).toEqual(tools.operations);
  expect(introspected.inputSchema('widgets')).toEqual(tools.inputSchema('widgets'));
});

test('a query reads and a mutation writes, and namesakes are told apart', () => {
  expect(tools.operations.filter(({ name }) => /^count_\w{8}$/.test(name)).map(({ effect }) => effect)).toEqual([
    'read',
    'write',
  ]);
});

test('values travel as variables, with their digits and their nulls', () => {
  const input = '{"title":"\\") { wipe }","big":1917043659912705296,"note":null}';
  expect(tools.request('widget_create', parseJson(`{"input":${input}}`), {}).body).toContain(`"variables":{"input":${input}}`);
  expect(refusalOf(() => sent('widgets', { filter: { and: [{ state: 'open' }] } }))).toBe(
    'invalid: filter.and[0].state must be one of "OPEN", "CLOSED".',
  );
});

test.each(['id price(currency: "EUR") # a comment', '{ ... on Widget { assignee { name } } }'])(
  'the selection %j is used',
  (selection) => {
    const { query } = sent('widget', { id: 1, selection });
    expect([validate(schema, parse(query)), query.includes('title')]).toEqual([[], false]);
  },
);

test.each([
  ['widget { id } } wipe #', /not GraphQL/],
  ['widget { id } } mutation { wipe', /one set of fields/],
  ['query { count }', /count, which is no field of Query/],
  ['widget { titel }', /The nearest is title/],
  ['widget', /which fields of widget/],
  ['...Named', /named fragment/],
  [`${'widget {'.repeat(300)}`, /nesting/],
])('%#: a selection reaches nothing but its own operation’s answer', (selection, message) => {
  expect(refusalOf(() => sent('widget_create', { input: { title: 'a' }, selection }))).toMatch(message);
});

test.each([
  [{ userErrors: [{ message: 'Title is taken' }] }, { kind: 'failed', message: 'Title is taken' }],
  [{ success: false }, { kind: 'failed' }],
  [{ userErrors: [] }, { kind: 'ok' }],
])('a mutation that answers %j', (widgetCreate, reading) => {
  const body = Buffer.from(JSON.stringify({ data: { widgetCreate } }));
  expect(tools.read('widget_create', { status: 200, headers: {}, body })).toMatchObject(reading);
});
