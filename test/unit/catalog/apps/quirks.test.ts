import { render } from '../../../../bot/cards/render.ts';
import { readOpenApi } from '../../../../catalog/documents/openapi.ts';
import { toolsetOf } from '../../../../catalog/toolset.ts';
import { detailsOf, withoutFixed } from '../../../../connections/gate/asking/approval-details.ts';
import { dispatch } from '../../../../connections/gate/sending/dispatch.ts';
import { DEFAULT_LIMITS as limits } from '../../../../core/limits.ts';
import { shipped } from '../../bot/agents/words/owner.ts';

const catalog = await shipped();

/** What the owner is told when the service answers a read with 403 and this error. */
async function told(app: string, error: object) {
  const { spec } = catalog.get(app)!;
  const toolset = toolsetOf(spec, limits);
  const credential = JSON.stringify({ binding: JSON.stringify({ hosts: spec.hosts, fields: {} }) });
  const egress = { call: async () => ({ status: 403, headers: {}, body: Buffer.from(JSON.stringify({ error })) }) };
  const call = { spec, toolset, operation: toolset.operations[0], account: { credential }, request: { url: spec.base_url } };
  const { result } = await dispatch({ egress } as any, { ...call, ready: call.account } as any, 'key');
  return (result as any).message;
}

test.each(catalog.all().filter(({ spec }) => spec.oauth?.provider === 'google'))(
  '$name names its disabled API, as its set-up steps do, and the cure',
  async ({ name, spec }) => {
    const api = /enable the (.*)\.$/m.exec(spec.oauth!.setup.join('\n'))![1];
    for (const form of [{ errors: [{ reason: 'accessNotConfigured' }] }, { details: [{ reason: 'SERVICE_DISABLED' }] }]) {
      expect(await told(name, { message: 'Off in project 7.', status: 'PERMISSION_DENIED', ...form })).toMatch(
        new RegExp(`The ${api} is not enabled .* APIs & Services, Library.* said: Off in project 7\\.$`),
      );
    }
    expect(await told(name, { message: 'accessNotConfigured', errors: [{ reason: 'forbidden' }] })).not.toContain('enable');
  },
);

test("Slack's actions are writes although its document gives them as GET, and only those that return a token stay hidden", () => {
  const ids = ['auth_revoke', 'views_publish', 'oauth_v2_access', 'team_info'];
  const paths = Object.fromEntries(ids.map((operationId) => [`/${operationId}`, { get: { operationId } }]));
  const toolset = toolsetOf(catalog.get('slack')!.spec, limits, readOpenApi({ swagger: '2.0', paths }));
  expect(ids.map((id) => `${toolset.get(id)?.effect} ${toolset.get(id)?.returnsCredentials}`)).toEqual([
    'write false',
    'write false',
    'write true',
    'read false',
  ]);
});

describe.each(['linear', 'shopify'])('an approval card of %s', (app) => {
  const toolset = toolsetOf(catalog.get(app)!.spec, limits);

  test.each(toolset.operations)('shows the variables of $name, and its query only if that is not the fixed one', ({ name }) => {
    const schema: any = toolset.inputSchema(name);
    const [query] = schema.properties.body.properties.query.enum;
    const rows = (body: object) => detailsOf(withoutFixed({ body }, schema));
    expect(rows({ query })).toEqual([]);
    expect(rows({ query, variables: { title: query } }).map((row) => row.name)).toEqual(['variables.title']);
    expect(rows({ query: 'mutation { other }' })).toEqual([{ name: 'query', value: 'mutation { other }' }]);
  });
});

test.each([
  ['linear', { success: false }],
  ['shopify', { userErrors: [{ message: 'Title is taken' }] }],
])('a bundled write that %s turns down inside its data is a failure', (app, payload) => {
  const toolset = toolsetOf(catalog.get(app)!.spec, limits);
  const response = { status: 200, headers: {}, body: Buffer.from(JSON.stringify({ data: { payload } })) };
  const writes = toolset.operations.filter(({ effect }) => effect === 'write');
  expect(new Set(writes.map(({ name }) => toolset.read(name, response).kind))).toEqual(new Set(['failed']));
});

test('an optional parameter with one value, and a required one with two, stay on the card', () => {
  const force = { properties: { yes: { const: true } }, required: ['yes'] };
  const schema = { properties: { purge: { enum: [true] }, mode: { enum: ['a', 'b'] }, force }, required: ['mode'] };
  const params = { purge: true, mode: 'a', force: { yes: true } };
  expect(detailsOf(withoutFixed(params, schema)).map(({ name }) => name)).toEqual(['purge', 'mode', 'force']);
});

test.each([
  ...['x', '字', '"', '&', '\\', '\n', '\u200B', '\u{E0100}', '\uD800'].map((sign) => [
    JSON.stringify(sign),
    (count) => ({ text: sign.repeat(count) }),
  ]),
  ['empty rows', (count) => ({ a: Array(count).fill('') })],
] as [string, (count: number) => object][])(
  'the fullest approval card of %s fits an encrypted event, as an edit too',
  (_, params) => {
    let details = detailsOf({});
    expect(() => {
      for (let count = 100; count < 100_000; count = Math.ceil(count * 1.05)) details = detailsOf(params(count));
    }).toThrow(/card can show whole/);
    const question = { app: 'Acme', tool: 'acme_create', summary: 'Create', details };
    const card = { kind: 'approval', question, status: 'approved', lines: [] } as any;
    const content = render({ card, user: '@ada:example.org', tone: 'alert' }, { room: '!dm', replaces: '$card' });
    expect(details).not.toEqual([]);
    expect(Buffer.byteLength(JSON.stringify(content))).toBeLessThan(40_000);
  },
);

describe('with OAuth', () => {
  /** What comes of an operation that the service refuses, while its check passes. */
  async function refused(app: string, name: string, status: number, reason: string) {
    const { spec } = catalog.get(app)!;
    const document = readOpenApi({ openapi: '3.0.3', paths: { '/more': { get: { operationId: 'more' } } } });
    const toolset = toolsetOf(spec, limits, document);
    const credential = JSON.stringify({ secrets: {}, binding: JSON.stringify({ hosts: spec.hosts, fields: {}, oauth: {} }) });
    const error = Buffer.from(JSON.stringify({ error: { message: 'No.', errors: [{ reason }] } }));
    const egress = {
      call: async ({ request }) =>
        request.url.endsWith('/userinfo')
          ? { status: 200, headers: {}, body: Buffer.from('{}') }
          : { status, headers: {}, body: error },
    };
    const call = { spec, toolset, operation: toolset.get(name), account: { credential }, request: { url: spec.base_url } };
    return (await dispatch({ egress } as any, { ...call, ready: call.account } as any, 'key')).result;
  }

  test('a missing scope asks for a new sign-in only where that would ask for the scope', async () => {
    expect(await refused('gmail', 'gmail_users_labels_list', 403, 'insufficientPermissions')).toMatchObject({
      kind: 'needs_app',
    });
    expect(await refused('gmail', 'more', 403, 'insufficientPermissions')).toMatchObject({
      kind: 'failed',
      message: expect.stringContaining('add its scope'),
    });
  });

  test("YouTube's 401 for an account without a channel says so", async () => {
    expect(await refused('youtube', 'youtube_playlists_list', 401, 'youtubeSignupRequired')).toMatchObject({
      message: expect.stringContaining('has no YouTube channel'),
    });
  });

  test.each([
    ['github', 'select_account'],
    ['linear', 'consent'],
    ['gmail', 'consent select_account'],
  ])('%s lets the owner choose another account', (app, prompt) => {
    expect(catalog.get(app)!.spec.oauth!.authorize_params.prompt).toBe(prompt);
  });
});

test.each(catalog.all())(
  'no public write of $name changes what exists, since its answer would tell what that holds',
  ({ spec }) => {
    const toolset = toolsetOf(spec, limits);
    expect(spec.public.filter((name) => /PATCH|PUT|DELETE/.test(toolset.get(name)!.method))).toEqual([]);
  },
);
