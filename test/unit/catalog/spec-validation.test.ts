import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stringify } from 'yaml';
import { specCheck } from '../../../app/commands/spec.ts';
import { ACME } from './acme.ts';

const dir = mkdtempSync(join(tmpdir(), 'spec-validation-'));
afterAll(() => rmSync(dir, { recursive: true }));

function saved(name: string, text: string) {
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

const get = { operationId: 'listWidgets', responses: { 200: { description: 'Done' } } };
const VALID = { openapi: '3.0.3', info: { title: 'Acme', version: '1' }, paths: { '/widgets': { get } } };
const withSchemas = (schemas: object) => ({ ...VALID, components: { schemas } });

async function warningsAbout(document: object, write: (value: object) => string = JSON.stringify) {
  const spec = saved('acme.yaml', JSON.stringify(ACME));
  const result = await specCheck(spec, { document: saved('document', write(document)) }, () =>
    Promise.reject(new Error('fetched')),
  );
  expect(result.ok).toBe(true);
  return (result.warnings as string[]).filter((warning) => warning.includes('breaks its standard'));
}

test.each([
  ['JSON', JSON.stringify],
  ['YAML', stringify],
])('a fault in %s is one warning, with its place', async (_, write) => {
  const document = withSchemas({ Widget: { type: 'object', properties: { size: { type: 'integer', minimum: 'one' } } } });
  expect(await warningsAbout(document, write)).toEqual([
    expect.stringContaining('#/components/schemas/Widget/properties/size/minimum must be number'),
  ]);
});

test('a $ref that leads nowhere is a warning', async () => {
  const document = withSchemas({ Widget: { properties: { part: { $ref: '#/components/schemas/Gone' } } } });
  expect(await warningsAbout(document)).toEqual([expect.stringContaining('Gone')]);
});

test("Swagger's own rules are checked", async () => {
  const document = { swagger: '2.0', info: VALID.info, paths: { '/widgets/{id}': { get } } };
  expect(await warningsAbout(document)).toEqual([expect.stringContaining('missing path parameter')]);
});

test('a required property may come from another definition', async () => {
  const definitions = {
    Named: { properties: { name: {} } },
    Widget: { required: ['name'], allOf: [{ $ref: '#/definitions/Named' }] },
  };
  expect(await warningsAbout({ swagger: '2.0', info: VALID.info, paths: VALID.paths, definitions })).toEqual([]);
});

test('ten faults are shown, and the rest are counted', async () => {
  const schemas = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`S${at}`, { minimum: 'one' }]));
  const warnings = await warningsAbout(withSchemas(schemas));
  expect(warnings).toHaveLength(11);
  expect(warnings.at(-1)).toContain('490 more places');
});

test('a schema that is used in 2^40 places is checked once', async () => {
  const twice = (at: number) => ({ allOf: [1, 2].map(() => ({ $ref: `#/components/schemas/S${at + 1}` })) });
  const schemas = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`S${at}`, twice(at)]));
  expect(await warningsAbout(withSchemas({ ...schemas, S40: { minimum: 'one' } }))).toEqual([
    expect.stringContaining('S40/minimum'),
  ]);
});

test.each([
  ['path', (file: string) => file],
  ['URL', (file: string) => pathToFileURL(file).href],
])('a file that a $ref names by its %s is not read', async (_, nameOf) => {
  const $ref = nameOf(saved('other.json', JSON.stringify({ notAMethod: true })));
  expect(await warningsAbout({ ...VALID, paths: { ...VALID.paths, '/other': { $ref } } })).toEqual([]);
});

test('an address that a $ref names is not fetched', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end('{"notAMethod": true}')).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const $ref = `http://127.0.0.1:${(server.address() as AddressInfo).port}/other.json`;
  const warnings = await warningsAbout({ ...VALID, paths: { ...VALID.paths, '/other': { $ref } } }).finally(() => server.close());
  // Left to itself, the library would refuse a loopback address, and that would be a warning.
  expect(warnings).toEqual([]);
  expect(connections).toBe(0);
});
