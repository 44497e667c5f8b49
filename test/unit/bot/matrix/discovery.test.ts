import { jest } from '@jest/globals';
import { findHomeserver } from '../../../../bot/matrix/client/discovery.ts';

afterEach(() => jest.restoreAllMocks());

test.each([
  ['example.org', 'https://example.org'],
  ['example.org:8448', 'https://example.org'],
  ['localhost:8008', 'http://localhost:8008'],
])('the homeserver of %s is named by %s', async (name, origin) => {
  const asked = jest
    .spyOn(globalThis, 'fetch')
    .mockResolvedValue(Response.json({ 'm.homeserver': { base_url: 'https://matrix.example.org/' } }));
  expect(await findHomeserver(`@bot:${name}`)).toBe('https://matrix.example.org');
  expect(asked.mock.calls.map(([url]) => url)).toEqual([`${origin}/.well-known/matrix/client`]);
});
