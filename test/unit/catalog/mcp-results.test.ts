import { readToolResult } from '../../../catalog/mcp/parse-response.ts';
import { parseAhead } from '../../../catalog/responses/parse-ahead.ts';
import { slicedParser } from '../../../catalog/responses/sliced-json.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { countingTurns } from '../../support/turns.ts';

const text = (value: unknown) => ({ type: 'text', text: JSON.stringify(value) });

async function read(content: object[], limits = DEFAULT_LIMITS): Promise<any> {
  const body = Buffer.from(JSON.stringify({ result: { content } }));
  const response = { status: 200, headers: { 'content-type': 'application/json' }, body };
  await parseAhead(response, limits);
  return readToolResult(response, limits.nesting);
}

describe('the JSON in the blocks of a large result', () => {
  const limits = { ...DEFAULT_LIMITS, answer_values: 1000 };
  const [page, list] = [text({ page: 'a'.repeat(300_000) }), text(Array(600).fill(0))];

  test('is read where a short block holds most of its values', async () => {
    expect((await read([page, list], limits)).data[1]).toHaveLength(600);
  });

  test('is refused where the blocks hold too many values together', async () => {
    await expect(read([page, list, list], limits)).rejects.toThrow('limits.answer_values');
  });
});

test('one parser lets other work go on between many small texts, whether or not they parse', async () => {
  for (const json of ['[0]', '[0']) {
    const parse = slicedParser(DEFAULT_LIMITS);
    const { turns } = await countingTurns(async () => {
      for (let count = 0; count < 5000; count++) await parse(Buffer.from(json)).catch(() => {});
    });
    expect(turns).toBeGreaterThan(0);
  }
});

test('a result gives at most twenty files, and says which it left out', async () => {
  const { files, data } = await read(Array(21).fill({ type: 'image', mimeType: 'image/png', data: 'YQ==' }));
  expect(files).toHaveLength(20);
  expect(data.content[20]).toEqual({ type: 'image', withheld: 'One answer may have 20 files.' });
});
