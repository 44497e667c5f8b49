import fc from 'fast-check';
import { readToolResult } from '../../../../catalog/mcp/parse-response.ts';
import { mcpToolsOf } from '../../../../catalog/mcp/tools.ts';
import { mcpToolsetOf } from '../../../../catalog/mcp/toolset.ts';
import { readSpec } from '../../../../catalog/spec/read.ts';
import { DEFAULT_LIMITS as limits } from '../../../../core/limits.ts';
import { ResponseFinder } from '../../../../egress/guard/event-stream.ts';

const url = 'https://mcp.example.org/mcp';
const specOf = (more: object = {}) => readSpec(JSON.stringify({ label: 'X', mcp: { url }, ...more }), { limits, appDomains: [] });
const namesOf = (ids: string[]) =>
  Object.fromEntries(mcpToolsOf(ids.map((name) => ({ name }))).map(({ id, name }) => [id, name]));

test("a spec's host is its server's, and what does not go with mcp is refused", () => {
  expect(specOf().hosts).toEqual(['mcp.example.org']);
  expect(() => specOf({ mcp: { url: `${url}?key=hunter2` } })).toThrow(/^(?!.*hunter2).*may hold a secret/);
  expect(() => specOf({ mcp: { url: 'https://a:hunter2@mcp.example.org' } })).toThrow(/^(?!.*hunter2).*no user name/);
  expect(() => specOf({ hosts: ['other.example'] })).toThrow('not under hosts');
  expect(() => specOf({ graphql: { url } })).toThrow('cannot stand beside');
});

test('names are distinct, well formed and independent of their order', () => {
  const id = fc.oneof(fc.constantFrom('getUser', 'get_user', 'get.user', '検索', '__proto__'), fc.string({ minLength: 1 }));
  const holds = fc.property(fc.uniqueArray(id), (ids) => {
    const names = namesOf(ids);
    expect(namesOf(ids.toReversed())).toEqual(names);
    expect(new Set(Object.values(names)).size).toBe(ids.length);
    for (const name of Object.values(names)) expect(name).toMatch(/^[a-z0-9_]+$/);
  });
  fc.assert(holds, { seed: 5 });
  const clashing = Object.values(namesOf(['getUser', 'get_user']));
  expect(clashing).not.toContain('get_user');
  expect(new Set(Object.values(namesOf(['getUser', 'get_user', clashing[0]]))).size).toBe(3);
});

test('references in a schema are followed, and one that allows more parameters gets them', () => {
  const inputSchema = {
    properties: { to: { $ref: '#/$defs/Person' } },
    additionalProperties: true,
    $defs: { Person: { type: 'object', required: ['name'] } },
  };
  const toolset = mcpToolsetOf(specOf(), url, limits, mcpToolsOf([{ name: 'send', inputSchema }, null, { name: 7 }]));
  expect(toolset.operations.map(({ name }) => name)).toEqual(['send']);
  expect(() => toolset.request('send', { to: {} }, {})).toThrow('to.name is missing');
  expect(JSON.parse(toolset.request('send', { cc: 1 }, {}).body!).params).toEqual({ name: 'send', arguments: { cc: 1 } });
});

const text = (words: string) => ({ type: 'text', text: words });
const image = { type: 'image', data: 'AA==', mimeType: 'image/png' };

test.each([
  [{ content: [] }, null],
  [{ content: [text('[draft] Hello')] }, '[draft] Hello'],
  [{ content: [text('{"errors":["a record"]}')] }, { errors: ['a record'] }],
  [{ content: [text('{"a":1}'), text('b')] }, [{ a: 1 }, 'b']],
  [{ content: [text('One')], structuredContent: { count: 1 } }, { count: 1 }],
  [
    { content: [{ ...image, data: 'AA{{acme.token}}' }] },
    { content: [{ type: 'image', withheld: expect.stringContaining('secret') }] },
  ],
])('the result %j', (result, data) => {
  const response = { status: 200, headers: {}, body: Buffer.from(JSON.stringify({ result })) };
  expect(readToolResult(response, limits.nesting)).toEqual({ kind: 'ok', data });
});

test('a result’s files are taken out of its data', () => {
  const resource = { type: 'resource', resource: { uri: 'file:///tmp/a.pdf', mimeType: 'application/pdf', blob: 'AQI=' } };
  const body = Buffer.from(JSON.stringify({ result: { content: [text('Look'), image, resource] } }));
  expect(readToolResult({ status: 200, headers: {}, body }, limits.nesting)).toEqual({
    kind: 'ok',
    data: { content: [text('Look'), { type: 'image', file: 'image-1.png' }, { type: 'resource', file: 'a.pdf' }] },
    files: [
      { name: 'image-1.png', type: 'image/png', bytes: Buffer.from([0]) },
      { name: 'a.pdf', type: 'application/pdf', bytes: Buffer.from([1, 2]) },
    ],
  });
});

test('the response is found wherever the stream is cut, whichever line ending it has', () => {
  const response = '{"id":"r1",\n"result":"naïve 🙂"}';
  const stream = `\uFEFF: hello\n\ndata: {"id":"r2","result":"r1"}\n\ndata: r1\n\ndata:${response.replace('\n', '\ndata: ')}\n\n`;
  const holds = fc.property(fc.constantFrom('\n', '\r', '\r\n'), fc.integer({ min: 1, max: 40 }), (ending, size) => {
    const [bytes, finder, found] = [Buffer.from(stream.replaceAll('\n', ending)), new ResponseFinder('r1'), [] as unknown[]];
    for (let at = 0; at < bytes.length; at += size) found.push(finder.take(bytes.subarray(at, at + size)));
    expect(found.filter(Boolean)).toEqual([response]);
  });
  fc.assert(holds, { seed: 5, numRuns: 200 });
});
