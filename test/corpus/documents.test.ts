import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { buildClientSchema, buildSchema, getVariableValues, parse, validate } from 'graphql';
import { corpusFile, toolsOf } from '../../bench/documents.ts';
import { sampleParams } from '../../bench/sample-params.ts';
import { compileDocument } from '../../catalog/documents/compile.ts';
import { readDocument } from '../../catalog/documents/read.ts';
import type { Toolset } from '../../catalog/operation.ts';
import { DEFAULT_LIMITS as limits } from '../../core/limits.ts';

const COUNTS = {
  'gitea.swagger2.json': 467,
  'github.openapi.json': 1234,
  'google-calendar-v3.discovery.json': 37,
  'google-drive-v3.discovery.json': 58,
  'google-gmail-v1.discovery.json': 79,
  'google-meet-v2.discovery.json': 18,
  'google-youtube-v3.discovery.json': 86,
  'linear.graphql': 535,
  'notion.openapi.json': 24,
  'shopify-admin-2026-10.introspection.json': 812,
  'slack.swagger2.json': 174,
  'stripe-2023-09.openapi.json': 468,
  'stripe-2023-09.openapi.yaml': 468,
};

const compiled = new Map<string, Promise<Toolset>>();
function tools(file: keyof typeof COUNTS) {
  if (!compiled.has(file)) compiled.set(file, compileDocument(corpusFile(file), { limits }).then(toolsOf));
  return compiled.get(file)!;
}

const ajv = new Ajv2020({ strict: false, validateFormats: false });

/** What is wrong with each operation: nothing, if its schema is valid and stands alone and a request can be built from it. */
function faultsOf(toolset: Toolset) {
  return toolset.operations.flatMap(({ name }) => {
    const schema = toolset.inputSchema(name);
    if (!/^[a-z0-9]+(_[a-z0-9]+)*$/.test(name)) return `${name}: not snake case`;
    if (!ajv.validateSchema(schema)) return `${name}: ${ajv.errorsText()}`;
    const references = Array.from(JSON.stringify(schema).matchAll(/"\$ref":"([^"]*)"/g), ([, target]) => target!);
    const dangling = references.find((target) => !(target.replace('#/$defs/', '') in (schema.$defs ?? {})));
    if (dangling) return `${name}: ${dangling} leads nowhere`;
    try {
      const { url } = toolset.request(name, sampleParams(schema), {});
      return /%7B\+?\w+%7D/.test(new URL(url).pathname) ? `${name}: ${url}` : [];
    } catch (error) {
      return `${name}: ${error}`;
    }
  });
}

test.each(Object.entries(COUNTS))('%s gives %i tools, each with a valid schema and a request', async (file, count) => {
  const toolset = await tools(file as keyof typeof COUNTS);
  expect(toolset.operations).toHaveLength(count);
  expect(faultsOf(toolset)).toEqual([]);
});

test('each of the 60 small examples gives a tool for every operation', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'oas-examples-'));
  try {
    execFileSync('tar', ['-x', '-C', folder], { input: corpusFile('oas-examples.tar') });
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.json'));
    expect(files).toHaveLength(60);
    const faults: string[] = [];
    for (const file of files) {
      const bytes = readFileSync(join(folder, file));
      const toolset = toolsOf(await readDocument(bytes, { limits }));
      const methods = Object.values<object>(JSON.parse(bytes.toString()).paths ?? {}).flatMap(Object.keys);
      const count = methods.filter((key) => /^(get|put|post|delete|options|head|patch|trace)$/.test(key)).length;
      if (toolset.operations.length < count) faults.push(`${file}: ${toolset.operations.length} of ${count} operations`);
      faults.push(...faultsOf(toolset).map((fault) => `${file} ${fault}`));
    }
    expect(faults).toEqual([]);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.each([
  ['linear.graphql', (text: string) => buildSchema(text)],
  ['shopify-admin-2026-10.introspection.json', (text: string) => buildClientSchema(JSON.parse(text).data)],
] as const)('every document generated for %s validates, and so do its variables', async (file, build) => {
  const [toolset, schema] = [await tools(file), build(corpusFile(file).toString())];
  const faults = toolset.operations.flatMap(({ name }) => {
    const input = toolset.inputSchema(name);
    const everyArgument = sampleParams(input, 1);
    if ('selection' in everyArgument) everyArgument.selection = (input.properties as any).selection.default;
    return [sampleParams(input), everyArgument].flatMap((params) => {
      const { query, variables } = JSON.parse(toolset.request(name, params, {}).body!);
      const document = parse(query);
      const { errors = [] } = getVariableValues(schema, (document.definitions[0] as any).variableDefinitions, variables);
      return [...validate(schema, document), ...errors].map(({ message }) => `${name}: ${message}`);
    });
  });
  expect(faults).toEqual([]);
});

test("Stripe's YAML and JSON give the same tools", async () => {
  const [yaml, json] = [await tools('stripe-2023-09.openapi.yaml'), await tools('stripe-2023-09.openapi.json')];
  const written = (toolset: Toolset) => toolset.operations.map((one) => JSON.stringify([one, toolset.inputSchema(one.name)]));
  expect(written(yaml)).toEqual(written(json));
});

test("Slack's token is no parameter of any tool", async () => {
  const slack = await tools('slack.swagger2.json');
  const taking = slack.operations.filter(({ name }) => JSON.stringify(slack.inputSchema(name)).includes('"token":'));
  expect(taking.map(({ name }) => name)).toEqual([]);
});

test.each([
  [
    'stripe-2023-09.openapi.json',
    'get_customers',
    { expand: ['data.tax'], created: { gte: 5 } },
    'https://api.stripe.com/v1/customers?created[gte]=5&expand[0]=data.tax',
  ],
  [
    'stripe-2023-09.openapi.json',
    'post_files',
    { body: { file: 'x', purpose: 'dispute_evidence' } },
    'https://files.stripe.com/v1/files',
  ],
  [
    'github.openapi.json',
    'repos_upload_release_asset',
    { owner: 'o', repo: 'r', release_id: 1, name: 'a b' },
    'https://uploads.github.com/repos/o/r/releases/1/assets?name=a%20b',
  ],
  [
    'gitea.swagger2.json',
    'issue_list_issues',
    { owner: 'o', repo: 'r', state: 'open' },
    'https://api.service.example/api/v1/repos/o/r/issues?state=open',
  ],
  [
    'google-gmail-v1.discovery.json',
    'gmail_users_messages_list',
    { labelIds: ['A', 'B'] },
    'https://gmail.googleapis.com/gmail/v1/users/me/messages?labelIds=A&labelIds=B',
  ],
  ['google-meet-v2.discovery.json', 'meet_spaces_get', { name: 'spaces/a b' }, 'https://meet.googleapis.com/v2/spaces/a%20b'],
  [
    'google-calendar-v3.discovery.json',
    'calendar_events_list',
    { calendarId: 'a#b@c' },
    'https://www.googleapis.com/calendar/v3/calendars/a%23b%40c/events',
  ],
  [
    'google-drive-v3.discovery.json',
    'drive_files_create',
    { body: { name: 'a' }, media: 'hi' },
    'https://www.googleapis.com/upload/drive/v3/files?uploadType=multipart',
  ],
] as const)('%s: %s', async (file, name, params, url) => {
  expect((await tools(file)).request(name, params, {}).url).toBe(url);
});

test("Notion's version header is sent unasked", async () => {
  expect((await tools('notion.openapi.json')).request('get_self', {}, {}).headers['notion-version']).toBe('2025-09-03');
});
