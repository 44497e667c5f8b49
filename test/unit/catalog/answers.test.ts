import fc from 'fast-check';
import { parseJson, stringifyJson } from '../../../catalog/json.ts';
import { pickFields, shorten } from '../../../catalog/responses/shorten.ts';
import { oneTool } from './acme.ts';

const responses = { 200: { content: { 'application/json': { schema: { type: 'array' } } } } };
const tools = oneTool('/x', { responses }, {}, { reads: 'call' });
const read = (status: number, body: object | string, headers: Record<string, string> = {}) =>
  tools.read('call', {
    status,
    headers,
    body: Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
  });

test('an answer that breaks its own schema is passed on, with its digits', () => {
  expect(stringifyJson(read(200, '\uFEFF{"id":1917043659912705296,"errors":[]}').data)).toBe(
    '{"id":1917043659912705296,"errors":[]}',
  );
});

test.each([
  [204, '', '', { status: 204 }],
  [200, 'a,b', 'text/csv', { status: 200, content_type: 'text/csv', text: 'a,b' }],
  [200, Buffer.from([0xe9]), 'text/plain; charset=ISO-8859-1', { status: 200, content_type: 'text/plain', text: 'é' }],
  [200, '{"cut', 'application/json', { status: 200, content_type: 'application/json', text: '{"cut' }],
  [200, Buffer.from([255, 0, 1]), 'image/png', { status: 200, content_type: 'image/png', bytes: 3, base64: '/wAB' }],
])('%#: what is not JSON comes back usable', (status, body, type, data) => {
  expect(read(status, body, { 'content-type': type })).toEqual({ kind: 'ok', data });
});

test.each([
  [200, { errors: [{ message: 'No such issue' }], data: null }, {}, 'other', 'No such issue'],
  [200, { ok: false, error: 'channel_not_found' }, {}, 'other', 'channel_not_found'],
  [200, { ok: false, error: 'invalid_auth' }, {}, 'credential', 'invalid_auth'],
  [200, { ok: false, error: 'missing_scope' }, {}, 'scope', 'missing_scope'],
  [400, { errors: [{ message: 'Slow', extensions: { code: 'RATELIMITED' } }] }, {}, 'rate_limit', 'Slow'],
  [401, '', {}, 'credential', 'HTTP 401 Unauthorized'],
  [403, '', { 'www-authenticate': 'Bearer error="insufficient_scope"' }, 'scope', 'HTTP 403 Forbidden'],
  [403, { error: { message: 'Scopes', details: [{ reason: 'ACCESS_TOKEN_SCOPE_INSUFFICIENT' }] } }, {}, 'scope', 'Scopes'],
  [403, { error: { message: 'Quota', errors: [{ reason: 'userRateLimitExceeded' }] } }, {}, 'rate_limit', 'Quota'],
  [403, { message: 'Limit' }, { 'x-ratelimit-remaining': '0' }, 'rate_limit', 'Limit'],
  [403, { message: 'invalid token:\nunauthorized' }, {}, 'other', 'invalid token: unauthorized'],
  [429, 'Too fast', {}, 'rate_limit', 'Too fast'],
  [502, '<html>Bad</html>', { 'content-type': 'text/html' }, 'other', 'HTTP 502 Bad Gateway'],
])('%i %j %j is a failure: %s', (status, body, headers, cause, message) => {
  expect(read(status, body, headers)).toMatchObject({ kind: 'failed', cause, message });
});

test('fields are picked through lists, in the shape of the answer', () => {
  const data = {
    total: 2,
    '@odata.next': 'n',
    items: [
      { id: 1, user: { login: 'a', x: 0 } },
      { id: 2, user: null },
    ],
    by: { a: { n: 1, m: 2 } },
  };
  expect(pickFields(data, ['items[].id', 'items.user.login', 'by.*.n', '@odata.next', 'constructor', 'total.x'])).toEqual({
    '@odata.next': 'n',
    items: [
      { id: 1, user: { login: 'a' } },
      { id: 2, user: null },
    ],
    by: { a: { n: 1 } },
  });
  expect(pickFields(data, [])).toBe(data);
});

test('a long list keeps its first items whole, what follows it, and a count of the rest', () => {
  const item = parseJson('{"id":1917043659912705296,"title":"a"}');
  const short = stringifyJson(shorten({ items: Array(5000).fill(item), next: 'cursor' }, 250));
  expect(short).toBe(`{"items":[${`${stringifyJson(item)},`.repeat(5)}"… (4995 more items)"],"next":"cursor"}`);
});

test('a long text uses most of the room', () => {
  expect((shorten({ text: 'x'.repeat(100_000) }, 20_000) as any).text).toMatch(/^x{18000}… \(82000 more characters\)$/);
});

test('any answer fits afterwards, and one that fits is untouched', () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ depthSize: 'large', stringUnit: 'binary' }),
      fc.integer({ min: 3, max: 400 }),
      (data, characters) => {
        const short = shorten(data, characters);
        expect(stringifyJson(short).length).toBeLessThanOrEqual(characters);
        if (stringifyJson(data).length <= characters) expect(short).toBe(data);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
