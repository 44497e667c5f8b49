import { oneTool } from './acme.ts';

const BINARY = { type: 'string', format: 'binary' };
const FILE = { base64: '/wAB', filename: 'a.png' };
const withField = (file: object) => ({ schema: { type: 'object', properties: { title: { type: 'string' }, file } } });
const form = (file: object) => ({ 'multipart/form-data': withField(file) });
const sent = (content: object, body: object) => oneTool('/x', { requestBody: { content } }).request('call', { body }, {});
const parsed = ({ body, bodyEncoding, headers }: ReturnType<typeof sent>) =>
  new Response(Buffer.from(body!, bodyEncoding), { headers }).formData();

test.each([
  ['that is optional', form({ anyOf: [BINARY, { type: 'null' }] })],
  ['that is an optional list', form({ anyOf: [{ type: 'array', items: BINARY }, { type: 'null' }] })],
  ['that may also be an id', form({ oneOf: [BINARY, { type: 'string' }] })],
  ['with a contentMediaType', form({ type: 'string', contentMediaType: 'image/png' })],
  ['with a contentMediaType of text', form({ anyOf: [{ type: 'string', contentMediaType: 'text/csv' }, { type: 'null' }] })],
  ['that JSON has too', { 'application/json': withField(BINARY), ...form(BINARY) }],
  ['that is an address in JSON', { 'application/json': withField({ type: 'string' }), ...form(BINARY) }],
  ['that JSON lacks', { 'application/json': { schema: { type: 'object', additionalProperties: false } }, ...form(BINARY) }],
])('a file for a field %s is a file part', async (_, content) => {
  const parts = await parsed(sent(content, { title: 'T', file: FILE }));
  const file = parts.get('file') as File;
  expect(file.name).toBe('a.png');
  expect([...new Uint8Array(await file.arrayBuffer())]).toEqual([255, 0, 1]);
  expect(parts.get('title')).toBe('T');
});

test('without a file, an operation that offers JSON is sent JSON', () => {
  const content = { 'application/json': withField({ type: 'string' }), ...form(BINARY) };
  expect(sent(content, { title: 'T', file: 'https://a.example/b' }).body).toBe('{"title":"T","file":"https://a.example/b"}');
});

test.each([
  ['an id in place of a file', { oneOf: [BINARY, { type: 'string' }] }],
  ['text in an encoding', { type: 'string', contentMediaType: 'image/png', contentEncoding: 'base64' }],
])('%s stays a plain field', async (_, field) => {
  expect((await parsed(sent(form(field), { file: 'AAAA' }))).get('file')).toBe('AAAA');
});
