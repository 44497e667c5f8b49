import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { DEFINITIONS } from '../../../catalog/documents/compiled.ts';
import { validateParams } from '../../../catalog/requests/validate-params.ts';
import { oneTool, refusalOf } from './acme.ts';

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const taking = (schema: object, schemas: object = {}) =>
  oneTool(
    '/x',
    {
      parameters: [{ name: 'limit', in: 'query', schema: { type: 'integer', maximum: 100 } }],
      requestBody: { required: true, content: { 'application/json': { schema } } },
    },
    { components: { schemas } },
  );

const order = taking(
  {
    type: 'object',
    required: ['title', 'id'],
    additionalProperties: false,
    properties: {
      id: { type: 'string', readOnly: true },
      title: { type: 'string', minLength: 1 },
      state: { type: 'string', enum: ['open', 'closed'], nullable: true },
      items: {
        anyOf: [
          { type: 'array', items: ref('Item') },
          { type: 'string', enum: [''] },
        ],
      },
      code: { type: 'string', pattern: '^(a+)+$' },
      either: { oneOf: [{ type: 'integer' }, { type: 'string' }] },
    },
  },
  { Item: { type: 'object', required: ['price'], properties: { price: { type: 'integer' }, gift: { type: 'boolean' } } } },
);

test.each([
  [{}, 'body is missing.'],
  [{ body: {} }, 'body.title is missing.'],
  [{ title: 'a' }, "title is not a parameter of this tool. It takes limit, body. The request body's fields go under body."],
  [{ limt: 1 }, 'limt is not a parameter of this tool. The nearest is limit.'],
  [{ constructor: 1 }, expect.stringContaining('constructor is not a parameter')],
  [{ limit: 'ten' }, 'limit must be a whole number.'],
  [{ limit: 1.5 }, 'limit must be a whole number.'],
  [{ limit: '101' }, 'limit must be 100 or less.'],
  [{ body: { title: 5 } }, 'body.title must be text.'],
  [{ body: { title: '' } }, 'body.title must have 1 character at least.'],
  [{ body: { state: 'done' } }, 'body.state must be one of "open", "closed", null.'],
  [{ body: { items: [{ price: 1 }, { price: 'x' }] } }, 'body.items[1].price must be a whole number.'],
  [{ body: { items: 5 } }, 'body.items must be a list or text.'],
  [{ body: { code: `${'a'.repeat(5000)}b` } }, 'body.code must match ^(a+)+$.'],
  [[], expect.stringContaining('must be an object')],
])('%#: wrong parameters are refused by name', (params, message) => {
  expect(refusalOf(() => order.request('call', params, {})).replace('invalid: ', '')).toEqual(message);
});

test('text becomes a number or a flag only where text is not allowed', () => {
  const body = { title: '5', state: null, either: '7', items: [{ price: '12', gift: 'true' }] };
  expect(order.request('call', { body }, {}).body).toBe(
    '{"title":"5","state":null,"either":"7","items":[{"price":12,"gift":true}]}',
  );
  expect(body.items).toEqual([{ price: '12', gift: 'true' }]);
});

test('a schema that refers to itself is finite, and checks at any depth', () => {
  const tools = taking(ref('Node'), { Node: { type: 'object', properties: { n: { type: 'integer' }, next: ref('Node') } } });
  const valid = new Ajv2020().compile(tools.inputSchema('call'));
  expect([valid({ body: { next: { next: { n: 1 } } } }), valid({ body: { next: { next: { n: 'x' } } } })]).toEqual([true, false]);
  expect(refusalOf(() => tools.request('call', { body: { next: { next: { n: 'x' } } } }, {}))).toContain('body.next.next.n');
});

test('a parent that lists its children, as with a discriminator, ends', () => {
  const tools = taking(ref('Pet'), {
    Pet: { required: ['name'], oneOf: [ref('Cat')] },
    Cat: { allOf: [ref('Pet'), { required: ['lives'] }] },
  });
  expect(tools.request('call', { body: { name: 'a', lives: 9 } }, {}).body).toBe('{"name":"a","lives":9}');
  expect(refusalOf(() => tools.request('call', { body: { name: 'a' } }, {}))).toContain('body.lives is missing');
});

test('closed members of an allOf take one another’s fields', () => {
  const closed = (name: string) => ({ properties: { [name]: { type: 'integer' } }, additionalProperties: false });
  expect(taking({ allOf: [ref('A'), closed('b')] }, { A: closed('a') }).request('call', { body: { a: 1, b: 2 } }, {}).body).toBe(
    '{"a":1,"b":2}',
  );
});

test('a closed parent takes the fields of the schema that extends it', () => {
  const parent = { properties: { a: {} }, additionalProperties: false };
  const tools = taking({ allOf: [ref('Parent')], properties: { b: {} } }, { Parent: parent });
  expect(tools.request('call', { body: { a: 1, b: 2 } }, {}).body).toBe('{"a":1,"b":2}');
});

test('a closed schema takes a field that it requires and does not list', () => {
  const tools = taking({ required: ['b'], properties: { a: {} }, additionalProperties: false });
  expect(tools.request('call', { body: { b: 2 } }, {}).body).toBe('{"b":2}');
});

describe('the work of a check', () => {
  const many = (count: number, make: (at: number) => unknown) => Array.from({ length: count }, (_, at) => make(at));
  const sending = (schema: object, body: unknown, schemas?: object) =>
    refusalOf(() => taking(schema, schemas).request('call', { body }, {}).body?.length);

  test('is given up soon on branches that multiply over small parameters', () => {
    let looks = 0;
    const branch = { properties: { next: { $ref: `${DEFINITIONS}Node` } }, required: ['never'] };
    const Node = Object.defineProperty({}, 'anyOf', { get: () => ++looks && [branch, branch] });
    const params = Array.from({ length: 100 }).reduce((next) => ({ next }), {}) as any;
    expect(refusalOf(() => validateParams(Node, params, { Node }))).toMatch(/^too_large: .*too involved/);
    expect(looks).toBeLessThan(50_000);
  });

  test.each([
    ['a wide pattern on a long text', { pattern: '[ab]*a[ab]{1000}c' }, 'ab'.repeat(100_000)],
    ['many large patterns', { allOf: many(100, (at) => ({ pattern: `^|${'[ab]{1000}'.repeat(10)}${at}` })) }, 'a'],
  ])('is given up on %s', (_, schema, body) => {
    expect(sending(schema, body)).toMatch(/^too_large: .*too involved/);
  });

  const kinds = many(10, (at) => ({ properties: { kind: { enum: [`k${at}`] }, id: { type: 'integer' } }, required: ['kind'] }));
  test.each([
    ['numbers', { items: ref('Count') }, () => many(500_000, () => 0)],
    ['rows of ten kinds', { items: { oneOf: kinds } }, () => many(40_000, (at) => ({ kind: `k${at % 10}`, id: at }))],
    ['texts with a pattern', { items: { pattern: '^[a-z ]{1,1000}$' } }, () => many(1000, () => 'a'.repeat(1000))],
    ['base64', { pattern: '^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$' }, () => 'abcd'.repeat(255_000)],
  ])('is enough for a megabyte of %s', (_, schema, make) => {
    const body = make();
    const Count = { anyOf: [{ type: 'null' }, { type: 'integer' }] };
    expect(sending(schema, body, { Count })).toBe(`not refused: ${JSON.stringify(body).length}`);
  });
});

test('a body is taken exactly when Ajv takes it', () => {
  const keys = fc.constantFrom('a', 'b');
  const scalar = fc.constantFrom<unknown>(null, true, 0, 1, 2.5, '', 'x', 'xyz');
  const { schema, value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(keys, tie('value'), { noNullPrototype: true }),
    ),
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.record(
        {
          type: fc.constantFrom('string', 'integer', 'number', 'boolean', 'null', 'array', 'object'),
          minimum: fc.nat(2),
          exclusiveMaximum: fc.nat(3),
          maxLength: fc.nat(2),
          minItems: fc.nat(1),
          pattern: fc.constant('^x'),
        },
        { requiredKeys: [] },
      ),
      fc.record({ enum: fc.array(scalar, { minLength: 1 }) }),
      fc.record({ items: tie('schema') }),
      fc.record({
        properties: fc.dictionary(keys, tie('schema')),
        required: fc.subarray(['a', 'b']),
        additionalProperties: fc.boolean(),
      }),
      fc.record({ anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
      fc.record({ allOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
    ),
  }));
  const ajv = new Ajv2020({ strict: false });
  fc.assert(
    fc.property(schema, fc.array(value, { minLength: 10, maxLength: 10 }), (rules, values) => {
      const tools = taking({ properties: { it: rules } });
      const valid = ajv.compile(tools.inputSchema('call'));
      for (const params of values.map((it) => ({ body: { it } }))) {
        expect(refusalOf(() => tools.request('call', params, {})).startsWith('not refused')).toBe(valid(params));
      }
    }),
    { seed: 1, numRuns: 80 },
  );
});
