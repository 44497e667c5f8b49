import { readdirSync, readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { actionsOf } from '../../../actions/registry.ts';
import { Vocabulary } from '../../../bot/agents/words/reader/vocabulary.ts';
import { readSdl } from '../../../catalog/documents/graphql/graphql.ts';
import { readDocument } from '../../../catalog/documents/read.ts';
import { parseYamlDocument } from '../../../catalog/documents/yaml.ts';
import { parseJson } from '../../../catalog/json.ts';
import type { Toolset } from '../../../catalog/operation.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { packagePath } from '../../../core/paths.ts';
import { specOf as widgetsSpec } from '../../support/world-service.ts';
import { documentOf, limits, specOf } from '../catalog/acme.ts';
import { DOCUMENTS, OPENAPI, PARAMS, SDL } from './documents.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

const LONG = 500_000;
const REST = specOf();
const GRAPHQL = specOf({ graphql: { url: 'https://api.acme.example/graphql' } });

/** Builds each operation's request, which must be one that can be sent, and has the proxy recognise it. Returns how many were built. */
async function exercise(tools: Toolset | undefined, all: unknown[] = PARAMS) {
  let built = 0;
  for (const { name } of tools?.operations ?? []) {
    await unlessRefused(() => JSON.stringify(tools!.inputSchema(name)));
    for (const params of all) {
      const request = await unlessRefused(() => tools!.request(name, params, {}));
      if (!request) continue;
      built++;
      const { pathname, search, username } = new URL(request.url);
      expect(username).toBe('');
      expect(Object.entries(request.headers).filter((header) => /[\r\n\0]/.test(header.join()))).toEqual([]);
      await unlessRefused(() => tools!.match({ ...request, url: pathname + search }, {}));
    }
  }
  return built;
}

async function toolsOf(document: object | string) {
  const read = await unlessRefused(() => documentOf(document));
  const graphql = read?.operations.some(({ kind }) => kind !== 'http');
  return read && unlessRefused(() => toolsetOf(graphql ? GRAPHQL : REST, limits, read));
}

describe('specs', () => {
  const folder = packagePath('catalog/apps');
  const shipped = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  const texts = shipped.map((name) => readFileSync(`${folder}/${name}`, 'utf8')).filter((text) => text.length < 9000);
  const data = [widgetsSpec('api.acme.example', 'acme', 'widgets'), ...texts.map((text) => parse(text, { merge: true }))];
  // Operations are most of a spec's text, and are fuzzed as documents.
  const heads = data.map(({ operations, ...head }) => head);

  async function load(text: string) {
    const spec = await unlessRefused(() => readSpec(text, { limits, appDomains: [] }));
    if (!spec) return false;
    await unlessRefused(() => new Vocabulary(actionsOf([{ name: 'acme', spec }])));
    await exercise(await unlessRefused(() => toolsetOf(spec, limits)), [{}]);
    return true;
  }

  test('the samples read as they are', async () => {
    expect(texts.length).toBeGreaterThan(3);
    for (const each of [...data, ...heads]) expect(await load(JSON.stringify(each))).toBe(true);
  });
  holds('mutated as text', mutatedText([...texts, ...heads.map((head) => stringify(head))]), 37, load);
  holds('mutated as data', mutatedData([...data, ...heads]), 50, (spec) => load(JSON.stringify(spec)));
  holds('with a long run in the text', stretchedText(texts, 240_000), 2, ({ make }) => load(make()));
  holds('with a long run in a value', stretchedData(heads, 120_000), 7, ({ make }) => load(JSON.stringify(make())));

  const presets = Object.values<any>(parse(readFileSync(`${folder}/mcp/presets.yaml`, 'utf8'))).map(({ spec }) => spec);
  holds('of an MCP server, mutated', mutatedData(presets), 100, (spec) => load(JSON.stringify(spec)));
  holds('of an MCP server, with a long run', stretchedData(presets, 120_000), 7, ({ make }) => load(JSON.stringify(make())));
});

describe('an API document in several files', () => {
  const body = { content: { 'application/json': { schema: { $ref: '../pet.json' } } } };
  const FILES = {
    'api.json': { openapi: '3.0.3', paths: { '/pets': { $ref: 'paths/pets.json#/~1pets' } }, tag: { type: 'string' } },
    'paths/pets.json': { '/pets': { post: { operationId: 'add', requestBody: body } } },
    'pet.json': { properties: { mother: { $ref: '#' }, tag: { $ref: './api.json#/tag' }, other: { $ref: 'unlisted.json' } } },
  };
  async function load(files: object) {
    const [main, ...others] = Object.entries(files).map(([name, root]) => ({
      url: `https://api.acme.example/${encodeURI(name.toWellFormed())}`,
      bytes: Buffer.from(JSON.stringify(root)),
    }));
    const read =
      main && (await unlessRefused(() => readDocument(main.bytes, { limits, further: { base: main.url, files: others } })));
    return exercise(read && (await unlessRefused(() => toolsetOf(REST, limits, read))), [{ body: { mother: { tag: 'a' } } }]);
  }
  test('the sample builds a request', async () => expect(await load(FILES)).toBe(1));
  test('half a surrogate pair in a name does no harm', async () => {
    expect(await load({ ...FILES, 'pet.json': { ...FILES['pet.json'], '\ud83d': {} } })).toBe(1);
  });
  holds('mutated', mutatedData([FILES]), 50, load);
  holds('with a long run', stretchedData([FILES], LONG), 3, ({ make }) => load(make()));
});

describe('API documents', () => {
  const load = async (document: object | string) => exercise(await toolsOf(document));
  const yaml = stringify(OPENAPI);

  test('every operation of the samples builds a request', async () => {
    for (const document of [...DOCUMENTS, SDL, yaml]) {
      const tools = (await toolsOf(document))!;
      expect(tools.operations).not.toEqual([]);
      for (const operation of tools.operations) {
        expect([operation.name, await exercise({ ...tools, operations: [operation] })]).not.toContain(0);
      }
    }
  });
  holds('mutated as data', mutatedData(DOCUMENTS), 50, load);
  holds('mutated as text', mutatedText([SDL, yaml]), 25, load);
  holds('with a long run in a value', stretchedData(DOCUMENTS, LONG), 7, ({ make }) => load(make()));
  holds('with a long run in the text', stretchedText([SDL, yaml], LONG), 2, async ({ make }) => {
    await load(make());
    // Those that are loaded on demand run beyond the watch for hangs, so they are called once more.
    await unlessRefused(() => parseYamlDocument(make(), limits.nesting));
    await unlessRefused(async () => readSdl(make(), limits.nesting)).catch((error) => {
      if (error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    });
  });
});

const toolsets = (await Promise.all([...DOCUMENTS.slice(0, 3), SDL].map(toolsOf))) as Toolset[];

describe('requests', () => {
  const build = (params: unknown) => Promise.all(toolsets.map((tools) => exercise(tools, [params])));
  const typed = PARAMS.map((params) => JSON.stringify(params));
  const proxied = [
    { method: 'GET', url: '/v1/widgets/a?tags=a|b&more[a]=1', headers: { 'x-name': 'x' } },
    { method: 'PUT', url: '/v1/widgets/7', headers: { 'content-type': 'application/json' }, body: '{"name":"a"}' },
    {
      method: 'POST',
      url: '/graphql',
      headers: {},
      body: '{"query":"query A($a: ID) { thing(id: $a) { ...B } } fragment B on Page { x }"}',
    },
  ];
  async function match({ method, url, headers, body }: any) {
    if (![method, url, body ?? '', ...Object.values(headers ?? { 0: 0 })].every((part) => typeof part === 'string')) return;
    for (const tools of toolsets) await unlessRefused(() => tools.match({ method, url, headers, body }, {}));
  }

  holds('from mutated parameters', mutatedData(PARAMS), 50, build);
  holds('from mutated JSON', mutatedText(typed), 50, async (text) => build(await unlessRefused(() => parseJson(text))));
  holds('from a long run in a parameter', stretchedData(PARAMS.slice(1), LONG), 2, ({ make }) => build(make()));
  holds('from a long run in JSON', stretchedText(typed, LONG), 2, async ({ make }) =>
    build(await unlessRefused(() => parseJson(make()))),
  );
  holds('that a program built, mutated', mutatedData(proxied), 50, match);
  holds('that a program built, with a long run', stretchedData(proxied, LONG), 5, ({ make }) => match(make()));
});
