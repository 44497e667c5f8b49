import {
  buildClientSchema,
  buildSchema,
  getVariableValues,
  NoDeprecatedCustomRule,
  parse,
  specifiedRules,
  validate,
} from 'graphql';
import { corpusFile } from '../../bench/documents.ts';
import { WordsResponder } from '../../bot/agents/words/responder.ts';
import type { HttpOperation } from '../../catalog/documents/compiled.ts';
import { readOpenApi } from '../../catalog/documents/openapi.ts';
import { readDocument } from '../../catalog/documents/read.ts';
import { matchesPattern } from '../../catalog/names.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import { digest } from '../../core/ids.ts';
import { DEFAULT_LIMITS as limits } from '../../core/limits.ts';
import { samplesOf, VERIFIED } from '../../scripts/generate/apps-page.ts';
import { shipped } from '../unit/bot/agents/words/owner.ts';
import { withSamples } from '../unit/catalog/apps/reach.ts';
import { SAMPLES } from '../unit/catalog/apps/samples.ts';

const catalog = await shipped();
const apps = catalog
  .all()
  .map((app) => ({ ...app, file: VERIFIED[app.name]!.document }))
  .filter(({ file }) => file);
const bundledOf = (spec) => readOpenApi(spec.operations).operations as HttpOperation[];
const textOf = (file: string) => corpusFile(file).toString();

/** What `ours` allows and `theirs` does not describe. */
function surplus(ours: any, theirs: any, definitions: any, at: string): string[] {
  if (theirs?.$ref) return surplus(ours, definitions[theirs.$ref.split('/').at(-1)], definitions, at);
  if (!theirs) return [`${at} is not the vendor's`];
  const choices = theirs.oneOf ?? theirs.anyOf;
  if (choices && !theirs.properties) {
    const found = choices.map((choice) => surplus(ours, choice, definitions, at));
    return found.some((list) => list.length === 0) ? [] : found[0];
  }
  // In a patch, null clears any field.
  const types = [theirs.type ?? ours.type].flat();
  return [
    ...([ours.type].flat().every((type) => type === 'null' || types.includes(type))
      ? []
      : [`${at} is ${types}, not ${ours.type}`]),
    ...(ours.enum ?? [])
      .filter((value) => theirs.enum && !theirs.enum.includes(value))
      .map((value) => `${at} cannot be ${value}`),
    ...(ours.items && theirs.items ? surplus(ours.items, theirs.items, definitions, `${at}[]`) : []),
    ...Object.entries(ours.properties ?? {}).flatMap(([key, inner]) =>
      surplus(
        inner,
        theirs.properties?.[key] ?? (theirs.type === 'object' && !theirs.properties ? inner : undefined),
        definitions,
        `${at}.${key}`,
      ),
    ),
    ...(ours.properties ? (theirs.required ?? []) : [])
      .filter((key) => !ours.required?.includes(key))
      .map((key) => `${at}.${key} is required`),
  ];
}

/** The schema that just this value fits. */
function schemaOf(value: any): object {
  if (Array.isArray(value)) return { type: 'array', items: value.length > 0 ? schemaOf(value[0]) : undefined };
  if (typeof value !== 'object') return { type: Number.isInteger(value) ? 'integer' : typeof value, enum: [value] };
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined && inner !== null);
  const properties = Object.fromEntries(given.map(([key, inner]) => [key, schemaOf(inner)]));
  return { type: 'object', properties, required: Object.keys(properties) };
}

const FORGE = ['assign owner/repo#1 to ada', 'label owner/repo#1 as bug'];
const ATTACHED = { filename: 'a.txt', body: { attachmentId: 'a1' } };

/** Requests that send what the samples of docs/apps.md leave out, each with the answers that it needs in place of the usual. */
const FULLER: Record<string, (string | [string, object])[]> = {
  gitea: ['list the closed issues in owner/repo with label bug', ...FORGE],
  github: [
    ...FORGE,
    ['show owner/repo#1', { issues_get: { number: 1, title: 'Login', state: 'open', comments: 1 } }],
    ['list the issues in owner/repo', { search_issues_and_pull_requests: 422, repos_get: { full_name: 'owner/repo' } }],
  ],
  gmail: [
    'show my unread emails',
    ['send me the attachment', { gmail_users_messages_get: { id: 'm1', payload: ATTACHED } }],
    ['draft an email to ada@example.org about a saying b', { gmail_users_drafts_create: { id: 'd1' } }],
    [
      'send my last draft',
      {
        gmail_users_messages_get: { id: 'm1', labelIds: ['DRAFT'] },
        gmail_users_drafts_list: { drafts: [{ id: 'd1', message: { id: 'm1' } }] },
      },
    ],
  ],
  // An event is asked for by its id only once it has left the day on which it was listed.
  googlecalendar: [
    'add lunch with kim@example.org to my calendar on Friday',
    'what’s on my calendar tomorrow',
    ['1', { calendar_events_list: {} }],
  ],
  linear: [
    'list the issues in ENG',
    'assign ENG-1 to Ada',
    ['comment on ENG-1 saying a', { add_comment: { data: { a: { comment: { id: 'c1' } } } } }],
  ],
};

/** Only "undo" calls them, after answers that the samples lack. */
const UNDOING = ['drive_files_update', 'drive_permissions_update', 'drive_permissions_delete'];

/** Every call that an app's adapter makes for those requests, or leaves for "undo". */
async function adapterCalls(name: string) {
  const [ada, calls] = [withSamples(catalog, name), []];
  const usual = ada.service;
  for (const request of [...(await samplesOf(catalog.get(name)!, new WordsResponder({ catalog }))), ...(FULLER[name] ?? [])]) {
    const [text, answers = {}] = [request].flat();
    ada.service = (order) => {
      const data = answers[order.operation];
      return data === 422 ? { kind: 'failed', markdown: '', status: data } : { ...usual(order), ...(data && { data }) };
    };
    await ada.says(text as string, null);
    calls.push(...ada.calls, ...(ada.undo?.calls ?? []));
  }
  return calls;
}

/** Bundled for `!call` and for agents. */
const ONLY_BY_NAME = ['users_list'];

test.each(apps.filter(({ spec }) => spec.adapter))('$name’s adapter calls each bundled operation', async ({ name, spec }) => {
  const called = new Set([
    spec.check!.tool,
    ...UNDOING,
    ...ONLY_BY_NAME,
    ...(await adapterCalls(name)).map(({ operation }) => operation),
  ]);
  expect(bundledOf(spec).flatMap((operation) => (called.has(operation.name) ? [] : operation.name))).toEqual([]);
});

test('the comparison finds a wrong name, type, value and a missing requirement', () => {
  const theirs = { type: 'object', required: ['a'], properties: { a: { type: 'string', enum: ['x'] }, b: { type: 'integer' } } };
  const ours = { type: 'object', properties: { a: { type: 'string', enum: ['y'] }, b: { type: 'string' }, c: {} } };
  expect(surplus(ours, theirs, {}, 'body')).toHaveLength(4);
});

test.each(apps.filter(({ spec }) => spec.openapi ?? spec.discovery ?? spec.graphql?.schema))(
  '$name pins the digest of its document',
  async ({ spec, file }) => {
    expect((spec.openapi ?? spec.discovery ?? spec.graphql?.schema)?.digest).toBe(digest(corpusFile(file)));
  },
);

describe.each(apps.filter(({ spec }) => !spec.graphql))('$name', ({ name, spec, file }) => {
  // Who is signed in is asked of another of Google's APIs, whose document is not in the folder.
  const bundled = bundledOf(spec).filter(({ id }) => id !== 'oauth2.userinfo.get');
  let document: Awaited<ReturnType<typeof readDocument>>;
  let raw: any;
  beforeAll(async () => {
    document = await readDocument(corpusFile(file), { limits });
    raw = JSON.parse(textOf(file.replace('.yaml', '.json')));
  });
  const methodOf = (id: string) =>
    id
      .split('.')
      .slice(1)
      .reduce((at, key, index, all) => at[index === all.length - 1 ? 'methods' : 'resources'][key], raw);

  test.each(bundled)('$id agrees with the document', (ours) => {
    const theirs = document.operations.find(({ id }) => id === ours.id) as HttpOperation;
    expect(theirs?.name).toBe(ours.name);
    const placed = (operation: HttpOperation) =>
      operation.parameters.filter((one) => one.in !== 'header' && one.name !== 'token');
    const asObject = (parameters: HttpOperation['parameters']) => ({
      type: 'object',
      properties: Object.fromEntries(parameters.map((one) => [`${one.in}:${one.name}`, one.schema])),
      required: parameters.filter((one) => one.required).map((one) => `${one.in}:${one.name}`),
    });
    const compare = (mine: unknown, vendors: unknown) =>
      expect(surplus(mine, vendors, document.definitions, ours.id)).toEqual([]);

    if (name === 'slack' && theirs.method === 'GET') {
      // Slack takes any method's arguments as a form too.
      expect([ours.method, ours.path]).toEqual(['POST', theirs.path]);
      const properties = Object.fromEntries(placed(theirs).map((one) => [one.name, one.schema]));
      return compare(ours.body?.schema ?? { type: 'object' }, { type: 'object', properties });
    }
    expect(ours.method).toBe(theirs.method);
    if (ours.path.startsWith('/upload/')) {
      const { mediaUpload } = methodOf(ours.id);
      expect([ours.path, mediaUpload.accept]).toEqual([mediaUpload.protocols.simple.path, ['message/*']]);
      expect(raw.parameters.uploadType.location).toBe('query');
      return compare(asObject(placed(ours).filter((one) => one.name !== 'uploadType')), asObject(placed(theirs)));
    }
    if (theirs.path.includes('{+') || theirs.parameters.some((one) => one.allowReserved)) {
      // Discovery gives such a path a second, flat form, with other names in it.
      expect(ours.path).toBe(`/${methodOf(ours.id).flatPath}`);
      const query = (operation: HttpOperation) => asObject(placed(operation).filter((one) => one.in === 'query'));
      return compare(query(ours), query(theirs));
    }
    const root = (theirs.servers[0]?.url ?? '').replace(/^https?:\/\/[^/]*/, '').replace(/\/$/, '');
    expect(new URL(spec.base_url!).pathname.replace(/\/$/, '') + ours.path).toBe(root + theirs.path.split('#')[0]);
    compare(asObject(placed(ours)), asObject(placed(theirs)));
    if (ours.body) expect(ours.body.kind).toBe(theirs.body?.kind);
    if (ours.body) compare(ours.body.schema, theirs.body?.schema);
  });

  if (spec.adapter) {
    test('its adapter sends only what the document describes, and all that it requires', async () => {
      for (const { operation, params } of await adapterCalls(name)) {
        const theirs = document.operations.find((one) => one.name === operation) as HttpOperation;
        const placed = theirs.parameters.filter((one) => one.in !== 'header' && one.name !== 'token');
        const properties = { ...Object.fromEntries(placed.map((one) => [one.name, one.schema])), body: theirs.body?.schema };
        const required = placed.filter((one) => one.required).map((one) => one.name);
        // A mail goes to the upload path as it is, which the test above holds against the document.
        const sent =
          typeof params.body === 'string' || params.body?.parts ? { ...params, body: undefined, uploadType: undefined } : params;
        // Slack takes any method's arguments as a form too.
        const given = name === 'slack' && theirs.method === 'GET' ? params.body : sent;
        expect(surplus(schemaOf(given), { type: 'object', properties, required }, document.definitions, operation)).toEqual([]);
      }
    });
  }

  test('every pattern of the spec meets an operation', () => {
    const names = toolsetOf(spec, limits, document).operations.map((operation) => operation.name);
    const patterns = [...spec.reads, ...spec.writes, ...spec.public, ...spec.credentials];
    expect(patterns.filter((pattern) => !names.some((one) => matchesPattern(pattern, one)))).toEqual([]);
  });

  if (!spec.discovery) return;

  test('its scopes allow every bundled operation, and each is needed', () => {
    const scopes = spec.oauth!.scopes.filter((scope) => !scope.endsWith('userinfo.email'));
    const granted = bundled.map(({ id }) => scopes.filter((scope) => methodOf(id).scopes.includes(scope)));
    expect(granted.filter((some) => some.length === 0)).toEqual([]);
    expect(new Set(granted.flat())).toEqual(new Set(scopes));
  });

  if (!SAMPLES[name]) return;

  test.each(Object.entries(SAMPLES[name]))("the sample answer of %s has only the vendor's fields", (tool, sample) => {
    const unknown = (value: any, schema: any): string[] => {
      if (schema.$ref) return unknown(value, raw.schemas[schema.$ref]);
      if (Array.isArray(value)) return value.flatMap((item) => unknown(item, schema.items));
      if (typeof value !== 'object') return [];
      return Object.keys(value).flatMap((key) => (schema.properties[key] ? unknown(value[key], schema.properties[key]) : [key]));
    };
    expect(unknown(sample, methodOf(bundled.find((one) => one.name === tool)!.id).response)).toEqual([]);
  });
});

test.each(apps.filter(({ spec }) => spec.graphql))(
  "$name's queries are valid, use nothing deprecated, and only its reads read",
  async ({ name: app, spec, file }) => {
    const text = textOf(file);
    const schema = file.endsWith('.graphql') ? buildSchema(text) : buildClientSchema(JSON.parse(text).data ?? JSON.parse(text));
    const toolset = toolsetOf(spec, limits);
    expect(bundledOf(spec)).not.toEqual([]);
    for (const { name, body } of bundledOf(spec)) {
      const { query, variables } = (body!.schema as any).properties;
      const request = parse(query.enum[0]);
      const [definition] = request.definitions as any;
      expect([name, validate(schema, request, [...specifiedRules, NoDeprecatedCustomRule]).map(String)]).toEqual([name, []]);
      expect(definition.operation).toBe(toolset.get(name)?.effect === 'read' ? 'query' : 'mutation');
      expect(Object.keys(variables?.properties ?? {})).toEqual(
        (definition.variableDefinitions ?? []).map((one) => one.variable.name.value),
      );
    }
    for (const { operation, params } of await adapterCalls(app)) {
      const { variableDefinitions = [] } = parse(params.body.query).definitions[0] as any;
      const variables = JSON.parse(JSON.stringify(params.body.variables ?? {}));
      expect([operation, getVariableValues(schema, variableDefinitions, variables).errors]).toEqual([operation, undefined]);
      expect(variableDefinitions.map((one) => one.variable.name.value)).toEqual(expect.arrayContaining(Object.keys(variables)));
    }
    // A pattern in `reads` must not make a read of one of the vendor's mutations.
    const whole = toolsetOf(spec, limits, await readDocument(corpusFile(file), { limits }));
    expect(whole.operations.filter(({ method, effect }) => method === 'mutation' && effect === 'read')).toEqual([]);
  },
);

test('the Shopify mutations that want an idempotency key get one, in a valid request', async () => {
  const { spec, file } = apps.find(({ name }) => name === 'shopify')!;
  const document = await readDocument(corpusFile(file), { limits });
  expect(document.operations.filter((one) => one.kind === 'graphql' && one.keyed)).toHaveLength(16);
  const request = toolsetOf(spec, limits, document).request('refund_create', { input: { orderId: '1' } }, { shop: 'acme' });
  const { query } = JSON.parse(request.body!);
  expect(query).toMatch(/refundCreate\(input: \$input\) @idempotent\(key: "[\w-]{36}"\)/);
  const json = JSON.parse(textOf(file));
  expect(validate(buildClientSchema(json.data ?? json), parse(query))).toEqual([]);
});
