import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';

const get = (operationId: string) => ({ get: { operationId } });
const form = { content: { 'application/x-www-form-urlencoded': { schema: { type: 'object' } } } };
const paths = {
  '/files/{name}': { ...get('file'), post: { operationId: 'rename', requestBody: form } },
  '/files/{name}:export': get('export'),
  '/files/{name}.{kind}/raw': get('raw'),
  '/files/recent': get('recent'),
  '/{space}/recent': get('anyRecent'),
  '/tree/{+path}': get('tree'),
  '/named/{+name}': {
    get: {
      operationId: 'space',
      parameters: [{ name: 'name', in: 'path', schema: { type: 'string', pattern: '^spaces/[^/]+$' } }],
    },
  },
  '/do?action=list': get('list'),
  '/do?action=purge': get('purge'),
  '/rpc#one': get('one'),
  '/rpc#two': get('two'),
};
const spec = {
  label: 'Files',
  hosts: ['files.example'],
  base_url: 'https://files.example/v1',
  fields: { key: { label: 'Key', secret: true } },
  query: [{ name: 'key', format: '{key}' }],
  operations: { paths },
};
const toolset = toolsetOf(readSpec(JSON.stringify(spec), { limits, appDomains: [] }), limits);
const match = (url: string, more = {}) => toolset.match({ method: 'GET', url, headers: {}, ...more }, {});

test.each([
  ['/files/a', 'file', '/files/a'],
  ['/files/a,b', 'file', '/files/a,b'],
  ['/files/recent', 'recent', '/files/recent'],
  ['/home/recent', 'any_recent', '/home/recent'],
  ['/files/a:export', 'export', '/files/a:export'],
  ['/files/a:delete', 'file', '/files/a%3Adelete'],
  ['/files/a;x=1', 'file', '/files/a%3Bx%3D1'],
  ['/files/a%2Fb', 'file', '/files/a%2Fb'],
  ['/files/a.tar.gz/raw', 'raw', '/files/a.tar.gz/raw'],
  ['/tree/a/b c', 'tree', '/tree/a/b%20c'],
  ['/named/spaces/a', 'space', '/named/spaces/a'],
  ['/do?action=purge', 'purge', '/do?action=purge'],
  ['/files/a?key={{files.key}}', 'file', '/files/a'],
])('%s is %s, sent as %s', (path, operation, sent) => {
  expect(match(`/v1${path}`)).toMatchObject({ operation, request: { url: `https://files.example/v1${sent}` } });
});

test.each([
  '/files/a',
  '/v1/files/',
  '/v1/files/a/b',
  '/v1/files/%2e%2E',
  '/v1/tree/a/../b',
  '/v1/tree/a//b',
  '/v1/named/spaces/a/secrets',
  '/v1/do',
  '/v1/rpc',
  '/v1/do?action=list&action=purge',
])('%s is no one operation', (path) => {
  expect(() => match(path)).toThrow(expect.objectContaining({ code: 'unknown_tool' }));
});

test('a body goes only to an operation that takes one of its kind', () => {
  const posts = (type: string) => match('/v1/files/a', { method: 'POST', body: 'to=b', headers: { 'content-type': type } });
  expect(posts('application/x-www-form-urlencoded').request.body).toBe('to=b');
  expect(() => posts('text/plain')).toThrow('takes its body as application/x-www-form-urlencoded');
  expect(() => match('/v1/files/a', { body: 'to=b' })).toThrow('takes no body');
});
