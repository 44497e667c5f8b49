import { jest } from '@jest/globals';
import { actionsOf } from '../../../actions/registry.ts';
import { Vocabulary } from '../../../bot/agents/words/reader/vocabulary.ts';
import { readSdl } from '../../../catalog/documents/graphql/graphql.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { ACME, documentOf, limits, specOf } from '../catalog/acme.ts';
import { HANG, unlessRefused } from './mutations.ts';

// Inputs within the limits that mutation would never build: very wide, very long chains, or doubling at each step.

jest.setTimeout(3 * HANG);

const WIDE = 30_000;
const many = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));
const keyed = (count: number, make: (at: number) => unknown) => Object.fromEntries(many(count, (at) => [`k${at}`, make(at)]));
const names = many(WIDE, (at) => `k${at}`);
const ref = (at: number) => ({ $ref: `#/components/schemas/k${at}` });
const calling = (operation: object, root = {}, path = '/a') => ({
  openapi: '3.0.3',
  paths: { [path]: { post: { operationId: 'call', ...operation } } },
  ...root,
});
const taking = (schema: object, schemas = {}, type = 'application/json') =>
  calling({ requestBody: { content: { [type]: { schema } } } }, { components: { schemas } });
const doubling = (word: string) =>
  taking(
    ref(0),
    keyed(60, (at) => (at < 59 ? { [word]: [ref(at + 1), { ...ref(at + 1), title: 'b' }] } : { required: ['z'] })),
  );
const nested = (depth: number): object => (depth ? { a: nested(depth - 1) } : {});

/** Each gives a document and parameters for its first operation. */
const DOCUMENTS: Record<string, () => [object, object?]> = {
  'many parameters': () => [calling({ parameters: names.map((name) => ({ name, in: 'query' })) }), keyed(WIDE, () => 1)],
  'many slots in a path': () => [calling({}, {}, names.map((name) => `/{${name}}`).join('')), keyed(WIDE, () => 1)],
  'many required properties': () => [
    taking({ properties: keyed(WIDE, () => ({})), required: names }),
    { body: keyed(WIDE, () => 1) },
  ],
  'many missing properties': () => [taking({ properties: keyed(WIDE, () => ({})), required: names }), { body: {} }],
  'many unknown parameters': () => [
    calling({ parameters: names.map((name) => ({ name: `${name}x`, in: 'query' })) }),
    keyed(WIDE, () => 1),
  ],
  'many form fields': () => [
    taking({ properties: keyed(WIDE, () => ({})) }, {}, 'multipart/form-data'),
    { body: keyed(WIDE, () => 1) },
  ],
  'many choices, each chosen': () => [taking({ type: 'array', items: { enum: names }, uniqueItems: true }), { body: names }],
  'many alternatives, each chosen': () => [
    taking({ type: 'array', items: { anyOf: names.map((name) => ({ const: name })) } }),
    { body: names },
  ],
  'many parts of one schema': () => [taking({ allOf: names.map((name) => ({ properties: { [name]: {} }, required: [name] })) })],
  'a long chain of references': () => [
    taking(
      ref(0),
      keyed(WIDE, (at) => ref(at + 1)),
    ),
    { body: {} },
  ],
  'a long chain of parts': () => [
    taking(
      ref(0),
      keyed(WIDE, (at) => ({ allOf: [ref(at + 1)] })),
    ),
    { body: {} },
  ],
  'a long chain of properties': () => [
    taking(
      ref(0),
      keyed(WIDE, (at) => ({ properties: { a: ref(at + 1) } })),
    ),
    { body: nested(150) },
  ],
  'a ring of alternatives': () => [
    taking(
      ref(0),
      keyed(50, (at) => ({ anyOf: [ref((at + 1) % 50), ref(0)] })),
    ),
    { body: {} },
  ],
  'allOf that doubles': () => [doubling('allOf'), { body: {} }],
  'oneOf that doubles': () => [doubling('oneOf'), { body: {} }],
  'alternatives at each level of the value': () => {
    const level = { properties: { a: ref(0) }, required: ['a'] };
    return [taking(ref(0), { k0: { anyOf: [level, { ...level, minProperties: 1 }] } }), { body: nested(80) }];
  },
  'a wide pattern for a long text': () => [
    taking({ pattern: `[ab]*a${'[ab]{1000}'.repeat(10)}c` }),
    { body: 'ab'.repeat(500_000) },
  ],
  'many alternatives for a wide value': () => [
    taking({ anyOf: many(WIDE, () => ({ additionalProperties: false })) }),
    { body: keyed(WIDE, () => 1) },
  ],
  'many rules for a long text': () => [taking({ allOf: many(WIDE, () => ({ minLength: 1 })) }), { body: 'é😀'.repeat(150_000) }],
  'a wide alternative that each item misses': () => [
    taking({ type: 'array', items: { anyOf: [{ properties: keyed(WIDE, () => ({})), additionalProperties: false }, {}] } }),
    { body: many(WIDE, () => ({ a: 1 })) },
  ],
  'many operations of one name': () => [
    { openapi: '3.0.3', paths: Object.fromEntries(many(WIDE / 3, (at) => [`/${at}`, { get: { operationId: 'a' } }])) },
  ],
  'many operations that share a wide schema': () => {
    const { post } = taking(ref(0)).paths['/a'];
    const paths = Object.fromEntries(many(WIDE / 6, (at) => [`/${at}`, { post: { ...post, operationId: `a${at}` } }]));
    return [{ openapi: '3.0.3', paths, components: { schemas: { k0: { properties: keyed(WIDE, () => ({})) } } } }];
  },
  'many server variables': () => {
    const url = `https://api.acme.example/${names.map((name) => `{${name}}`).join('')}`;
    return [calling({}, { servers: [{ url, variables: keyed(WIDE, () => ({ default: 'a' })) }] })];
  },
};

for (const [name, make] of Object.entries(DOCUMENTS)) {
  test(`a document with ${name}`, async () => {
    const [document, params = {}] = make();
    const read = await unlessRefused(() => documentOf(document));
    const tools = read && (await unlessRefused(() => toolsetOf(specOf(), limits, read)));
    const [first] = tools?.operations ?? [];
    if (!tools || !first) return;
    await unlessRefused(() => tools.inputSchema(first.name));
    await unlessRefused(() => tools.request(first.name, params, {}));
    await unlessRefused(() => tools.match({ method: 'POST', url: '/a', headers: {} }, {}));
  });
}

const SCHEMAS = {
  'types that all name each other': () =>
    many(200, (at) => `type ${at ? `T${at}` : 'Query'} { ${many(199, (to) => `f${to}: T${to + 1}`).join(' ')} }`).join('\n'),
  'a long chain of inputs': () =>
    `type Query { a(a: T0): Int } input T${WIDE / 3} { a: Int } ${many(WIDE / 3, (at) => `input T${at} { a: T${at + 1} }`).join('\n')}`,
};

for (const [name, make] of Object.entries(SCHEMAS)) {
  test(`a GraphQL schema with ${name}`, async () => {
    const spec = specOf({ graphql: { url: 'https://api.acme.example/graphql' } });
    const tools = await unlessRefused(() => toolsetOf(spec, limits, readSdl(make(), limits.nesting)));
    const { name } = tools!.operations[0];
    await unlessRefused(() => [tools!.inputSchema(name), tools!.request(name, {}, {})]);
  });
}

const saying = (say: string[], reply = 'Done.') => ({ operations: calling({}), recipes: [{ say, tool: 'call', reply }] });
const marking = (marks: string[]) => ({
  ...saying(['do it']),
  public: marks,
  operations: { openapi: '3.0.3', paths: Object.fromEntries(many(5000, (at) => [`/${at}`, { get: {} }])) },
});
const SPECS: Record<string, () => object | string> = {
  'a phrase that doubles': () => saying([`do ${'(a|b) [c] '.repeat(40)}`]),
  'many phrases with choices': () => saying(many(4000, (at) => `do ${at} ${'(a|b) '.repeat(6)}`)),
  'a long phrase with choices': () => saying([`${'(a|b) '.repeat(8)}${'word '.repeat(40_000)}`]),
  'many large slot patterns': () => {
    const slots = keyed(200, () => ({ pattern: '[ab]{1000}'.repeat(100) }));
    return { ...saying(['do it']), recipes: [{ say: 'do it', tool: 'call', slots }] };
  },
  'many marks for many operations': () => marking(many(20_000, (at) => `${at}`)),
  'many patterns for many operations': () => marking(many(15_000, (at) => `*${at}`)),
  'a deeply nested phrase': () => saying([`do ${'['.repeat(50_000)}a${']'.repeat(50_000)}`]),
  'a deeply nested reply': () => saying(['do it'], `${'{% if a %}'.repeat(10_000)}${'{% endif %}'.repeat(10_000)}`),
  'deeply nested blocks': () => `keywords:\n  ${'- '.repeat(WIDE)}a\nlabel: Acme`,
  'many aliases': () => `label: &a Acme\nhosts: [a.example]\nkeywords: [${'*a,'.repeat(WIDE)}]`,
  'many anchors, each used': () =>
    `label: Acme\nhosts: [a.example]\nkeywords: [${many(14_000, (at) => `&${at} a,*${at}`).join()}]`,
  'aliases that double': () => `k0: &k0 [a]\n${many(40, (at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`).join('\n')}`,
  'merges that double': () =>
    `k0: &k0 { a: 1 }\n${many(40, (at) => `k${at + 1}: &k${at + 1} { <<: [*k${at}, *k${at}] }`).join('\n')}`,
};

for (const [name, make] of Object.entries(SPECS)) {
  test(`a spec with ${name}`, async () => {
    const made = make();
    const text = typeof made === 'string' ? made : JSON.stringify({ ...ACME, ...made });
    expect(text.length).toBeLessThan(limits.spec_bytes);
    await unlessRefused(() => new Vocabulary(actionsOf([{ name: 'acme', spec: readSpec(text, { limits, appDomains: [] }) }])));
  });
}
