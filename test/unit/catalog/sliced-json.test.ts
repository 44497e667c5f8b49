import fc from 'fast-check';
import { parseJson, stringifyJson } from '../../../catalog/json.ts';
import { slicedParser } from '../../../catalog/responses/sliced-json.ts';
import { topLevelIn } from '../../../core/body.ts';

const bounds = { nesting: 200, answer_values: 1000 };
const slices = fc.integer({ min: 1, max: 40 });
const outcome = (parse: () => unknown) =>
  Promise.resolve()
    .then(parse)
    .then(stringifyJson, (error) => `refused as ${error.code}`);

async function expectAlike(text: string, slice: number) {
  const bytes = Buffer.from(text);
  expect(await outcome(() => slicedParser(bounds, slice)(bytes))).toBe(await outcome(() => parseJson(bytes.toString())));
}

test('any JSON, however it is laid out and cut, is parsed as it would be whole', async () => {
  const texts = fc
    .tuple(fc.jsonValue({ stringUnit: 'grapheme' }), fc.nat(2))
    .map(([value, gap]) => JSON.stringify(value, null, gap));
  await fc.assert(fc.asyncProperty(texts, slices, expectAlike), { seed: 1, numRuns: 500 });
});

test('JSON with a sign put in or left out is refused exactly where it would be whole', async () => {
  const signs = fc.constantFrom('', ...'",:[]{}\\ 1');
  const texts = fc.tuple(fc.json({ maxDepth: 3 }), fc.nat(), signs, fc.nat(1)).map(([text, place, sign, cut]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + sign + text.slice(at + cut);
  });
  await fc.assert(fc.asyncProperty(texts, slices, expectAlike), { seed: 2, numRuns: 3000 });
});

test.each([
  '',
  '[1,]',
  '[,1]',
  '1,2',
  '[    ]',
  '{"a":[1,2],"a":[3]}',
  '{"__proto__":{"a":[1]}}',
  '[[1][2]]',
  '{[1]:2}',
  '[9007199254740993]',
])('%j is read alike', (text) => expectAlike(text, 1));

test('too many values are refused, and commas in a text are none', async () => {
  await expect(slicedParser(bounds)(Buffer.from(`[${'0,'.repeat(1000)}0]`))).rejects.toThrow('limits.answer_values');
  expect(await slicedParser(bounds)(Buffer.from(`["${'0,'.repeat(1000)}"]`))).toHaveLength(1);
});

test('of a long text, the egress parses only the top level', () => {
  const text = JSON.stringify({ result: { rows: Array(100_000).fill({ id: '}"' }) }, id: 'a"[' });
  expect(topLevelIn(text)).toEqual({ result: null, id: 'a"[' });
  expect(topLevelIn(text.slice(0, -1))).toBeUndefined();
});
