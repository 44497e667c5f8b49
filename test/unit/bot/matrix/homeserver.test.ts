import { failureOf, Homeserver, path } from '../../../../bot/matrix/client/homeserver.ts';
import { serveOnLoopback } from '../../../../dev/servers/loopback.ts';

test.each([
  [429, { errcode: 'M_LIMIT_EXCEEDED', retry_after_ms: 1200 }, { 'retry-after': '2' }, 'rate_limited', 1200],
  [429, {}, { 'retry-after': '2' }, 'rate_limited', 2000],
  [429, {}, { 'retry-after': 'soon' }, 'rate_limited', undefined],
  [429, {}, {}, 'rate_limited', undefined],
  [500, { errcode: 'M_UNKNOWN' }, {}, 'transient', undefined],
  [502, {}, {}, 'transient', undefined],
  [408, { errcode: 'M_UNKNOWN' }, {}, 'transient', undefined],
  [404, {}, {}, 'transient', undefined],
  [307, {}, {}, 'transient', undefined],
  [200, {}, {}, 'transient', undefined],
  [403, { errcode: 'M_FORBIDDEN' }, {}, 'refused', undefined],
  [401, { errcode: 'M_USER_LOCKED', soft_logout: true }, {}, 'transient', undefined],
  [403, { errcode: 'M_USER_SUSPENDED' }, {}, 'transient', undefined],
  [403, { errcode: 'M_CONSENT_NOT_GIVEN' }, {}, 'transient', undefined],
  [403, { errcode: 'ORG_MATRIX_EXPIRED_ACCOUNT' }, {}, 'transient', undefined],
  [403, { errcode: 'M_RESOURCE_LIMIT_EXCEEDED' }, {}, 'transient', undefined],
  // Synapse, of one room that is too large to join.
  [400, { errcode: 'M_RESOURCE_LIMIT_EXCEEDED' }, {}, 'refused', undefined],
  [403, { errcode: 'M_USER_DEACTIVATED' }, {}, 'refused', undefined],
  [413, {}, {}, 'refused', undefined],
])('%i %j %j is %s', (status, answer, headers, kind, retryAfter) => {
  expect(failureOf('https://example.org', { statusCode: status, headers }, answer)).toMatchObject({ kind, retryAfter });
});

test('an id is one segment of a path', () => {
  expect(path`/rooms/${'!a/b?c#d'}/state`).toBe('/rooms/!a%2Fb%3Fc%23d/state');
});

test('a redirect is not followed, and no failure repeats the token', async () => {
  const asked: string[] = [];
  const server = await serveOnLoopback(({ url }) => {
    asked.push(new URL(url).pathname);
    return new Response(null, { status: 307, headers: { location: '/elsewhere' } });
  });
  const failureWith = (token: string) => new Homeserver(server.url).request(token, 'POST', '/login', { body: {} }).catch(String);
  const failures = [await failureWith('syt_secret'), await failureWith('syt_secret\nmore')];
  await server.stop();
  expect(asked).toEqual(['/_matrix/client/v3/login']);
  expect(failures).toEqual([expect.stringContaining('answered 307'), expect.stringContaining('invalid authorization header')]);
  expect(failures.join()).not.toContain('syt_secret');
});
