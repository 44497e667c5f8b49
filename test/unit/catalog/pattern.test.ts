import fc from 'fast-check';
import { linearPattern, sizeBound } from '../../../catalog/requests/pattern.ts';
import { oneTool, refusalOf } from './acme.ts';

const UUID = '[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}';
const AN_ID = '123e4567-e89b-12d3-a456-426614174000';

describe('a pattern that holds two UUIDs', () => {
  const pattern = `^accounts/${UUID}/keys/${UUID}$`;
  const tools = oneTool('/x', { parameters: [{ name: 'name', in: 'query', schema: { type: 'string', pattern } }] });

  test('refuses what does not match', () => {
    expect(refusalOf(() => tools.request('call', { name: `accounts/${AN_ID}/keys/all` }, {}))).toMatch(/^invalid: .*must match/);
  });

  test('takes what does', () => {
    expect(tools.request('call', { name: `accounts/${AN_ID}/keys/${AN_ID}` }, {}).url).toContain(AN_ID);
  });
});

test('the bound is never far below the size of the program', () => {
  const parts = ['abcdefgh', '[a-z]', '(', '(?:', ')', '|', '{9}', '{2,30}', '*', '\\(', '[)(]', '[])(]', '\\Q)(\\E', '(?i)'];
  const sources = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 10 }).map((chosen) => `(${chosen.join('')}){3}`);
  fc.assert(
    fc.property(sources, (source) => {
      expect(linearPattern(source)?.size ?? 0).toBeLessThanOrEqual(2 * sizeBound(source));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
