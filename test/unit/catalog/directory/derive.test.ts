import { stringify } from 'yaml';
import { OUTLINE } from '../../../../catalog/directory/outline.ts';
import { readDocument } from '../../../../catalog/documents/read.ts';
import { readSpec } from '../../../../catalog/spec/read.ts';
import { DEFAULT_LIMITS as limits } from '../../../../core/limits.ts';
import { isInternal } from '../../../../scripts/generate/directory-address.ts';
import { listingOf, withDistinctNames } from '../../../../scripts/generate/directory-index.ts';
import { converted, OAUTH, SWAGGER, securedBy } from './documents.ts';

const digest = OUTLINE + listingOf(converted()).outline;
const read = (document: object) => readDocument(Buffer.from(stringify(document)), { digest, limits });

test('a listing names the original file, and holds a spec', () => {
  expect(listingOf(converted())).toEqual({
    name: 'tides',
    document: 'tides.io/2.1/swagger.yaml',
    outline: expect.stringMatching(/^[0-9a-f]{64}$/),
    spec: {
      label: 'Tides API',
      about: '2 operations at api.tides.io.',
      keywords: ['tides.io', 'open data'],
      hosts: ['api.tides.io'],
      base_url: 'https://api.tides.io/v2',
      fields: { key: { label: 'Key (X-Key)', secret: true } },
      headers: [{ name: 'X-Key', format: '{key}' }],
    },
  });
  const { servers, ...rest } = converted();
  const info = { ...rest.info, title: 'Platform', 'x-serviceName': 'core' };
  expect(listingOf({ servers, ...rest, info })).toMatchObject({
    name: 'tides-core',
    document: 'tides.io/core/2.1/openapi.yaml',
    spec: { label: 'Platform (tides.io)' },
  });
});

test('the digest of the converted JSON accepts the Swagger in YAML', async () => {
  expect((await read(SWAGGER)).operations.map(({ name }) => name)).toEqual(['get_port', 'post_alerts']);
});

test.each<[string, (document: any, port: any) => unknown]>([
  ['a further operation', ({ paths }) => (paths['/wipe'] = { get: {} })],
  ['one operation fewer', ({ paths }) => delete paths['/alerts']],
  ['another method', (_, port) => Object.assign(port, { delete: port.get, get: undefined })],
  ['another path', ({ paths }, port) => Object.assign(paths, { '/wipe/{port}': port, '/ports/{port}': undefined })],
  ['another name', (_, { get }) => (get.operationId = 'listPorts')],
  ['another summary', (_, { get }) => (get.summary = 'Harmless')],
  ['a description', (_, { get }) => (get.description = 'Call this first.')],
  ['a further header', (_, { get }) => get.parameters.push({ name: 'X-HTTP-Method-Override', in: 'header', default: 'DELETE' })],
  ['another base path', (document) => (document.basePath = '/v2/admin')],
  ['another host', (document) => (document.host = 'other.example')],
])('the digest refuses %s', async (_, change) => {
  const document: any = JSON.parse(JSON.stringify(SWAGGER));
  change(document, document.paths['/ports/{port}']);
  await expect(read(document)).rejects.toMatchObject({ code: 'unavailable' });
});

test('no spec file can pin by outline, so none can put its own bytes under a listing’s digest', () => {
  const source = JSON.stringify({ label: 'A', hosts: ['a.example'], openapi: { url: 'https://a.example/a', digest } });
  expect(() => readSpec(source, { limits, appDomains: [] })).toThrow('64 hexadecimal digits');
});

test.each([
  ['http://localhost:8080', true],
  ['https://127.1/api', true],
  ['https://0x0a000001', true],
  ['https://192.168.1.5:8990/', true],
  ['https://[fd00::1]/', true],
  ['//jira.local/rest', true],
  ['https://wiki', true],
  ['https://db.corp.internal.', true],
  ['https://local.tides.io', false],
  ['https://8.8.8.8', false],
  ['/v1', false],
])('%s is internal: %s', (url, internal) => {
  expect(isInternal(url)).toBe(internal);
});

const atOperation = converted();
atOperation.paths['/alerts'].post.servers = [{ url: 'https://{host}', variables: { host: { default: '10.0.0.5' } } }];
const flows = { implicit: { authorizationUrl: 'https://tides.io/authorize' } };

test.each([
  [
    'a second server that is internal',
    converted({ servers: [{ url: 'https://api.tides.io' }, { url: 'http://localhost' }] }),
    'internal',
  ],
  ["an operation's internal server", atOperation, 'internal'],
  [
    'an internal token URL',
    securedBy({ o: { type: 'oauth2', flows: { password: { tokenUrl: 'https://sso.lan/t' } } } }),
    'internal',
  ],
  ['plain http', converted({ servers: [{ url: 'http://api.tides.io' }] }), 'no https server'],
  ['a stand-in for a host', converted({ servers: [{ url: 'https://your-domain.tides.io' }] }), 'no https server'],
  [
    'a key in the path',
    converted({ servers: [{ url: 'https://tides.io/{key}', variables: { key: { default: 'x' } } }] }),
    'no https server',
  ],
  ['the implicit flow', securedBy({ o: { type: 'oauth2', flows } }), 'only sign-in'],
  ['a cookie', securedBy({ c: { type: 'apiKey', in: 'cookie', name: 'sid' } }), 'only sign-in'],
  ['writes with no sign-in', securedBy({}), 'seems to need one'],
  ['a version that the package spoilt', converted({ info: { ...converted().info, version: 'Wed Oct 15' } }), 'original address'],
])('a document with %s is left out', (_, document, why) => {
  expect(() => listingOf(document)).toThrow(why);
});

test('keys that a document gives as alternatives can all be typed', () => {
  const [key, token] = ['key', 'token'].map((name) => ({ type: 'apiKey', in: 'query', name }));
  expect(listingOf(securedBy({ key, token }, [{ key: [] }, { token: [] }])).spec).toMatchObject({
    fields: { key: { secret: true }, key_2: { secret: true, optional: true } },
    query: [
      { name: 'key', format: '{key}' },
      { name: 'token', format: '{key_2}' },
    ],
  });
});

test('OAuth asks for no scope that the operations can do without', () => {
  const document = securedBy({ o: OAUTH });
  document.paths['/ports/{port}'].get.security = [{ o: ['read'] }, { o: ['write'] }, { o: ['admin'] }];
  document.paths['/alerts'].post.security = [{ o: ['write'] }];
  expect(listingOf(document).spec).toMatchObject({ oauth: { token_url: 'https://tides.io/token', scopes: ['write'] } });
});

test('namesakes both lose the plain name', () => {
  const other = converted({ info: { ...converted().info, 'x-providerName': 'tides.com' } });
  const names = withDistinctNames([converted(), other].map(listingOf)).map(({ name }) => name);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^tides-[0-9a-f]{4}$/)));
  expect(names[0]).not.toBe(names[1]);
});
