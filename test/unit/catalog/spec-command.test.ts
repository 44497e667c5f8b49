import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { specCheck, specRequest, specTools } from '../../../app/commands/spec.ts';
import { digest } from '../../../core/ids.ts';
import { ACME } from './acme.ts';

const responses = { 200: { description: 'Done' } };
const DOCUMENT = JSON.stringify({
  openapi: '3.0.0',
  info: { title: 'Acme', version: '1' },
  paths: {
    '/widgets': {
      get: { operationId: 'listWidgets', responses },
      post: {
        operationId: 'makeWidget',
        summary: 'Create a widget',
        requestBody: { content: { 'application/json': {} } },
        responses,
      },
    },
  },
});
const openapi = { url: 'https://acme.example/openapi.json', digest: digest(DOCUMENT) };
const serving = (text: string) => async () => Buffer.from(text);
const never = () => Promise.reject(new Error('nothing is to be fetched'));

const dir = mkdtempSync(join(tmpdir(), 'spec-command-'));
afterAll(() => rmSync(dir, { recursive: true }));
function saved(name: string, content: object | string) {
  writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify({ ...ACME, openapi, ...content }));
  return join(dir, name);
}

test('check counts the tools, and warns of a mark that matches none', async () => {
  expect(await specCheck(saved('acme.yaml', { reads: ['find_*', 'make_*'] }), {}, serving(DOCUMENT))).toMatchObject({
    ok: true,
    name: 'acme',
    tools: 2,
    warnings: ['reads names find_*, which matches no operation.'],
  });
});

test.each(['^(?!admin)\\w+$', '^\\p{Alpha}++$', '^a{1,5000}$'])(
  'check names %s, which no call is checked against',
  async (pattern) => {
    const parameters = [pattern, '^\\d+$'].map((each, at) => ({ name: `p${at}`, in: 'query', schema: { pattern: each } }));
    const operations = { openapi: '3.0.0', paths: { '/users': { get: { operationId: 'findUser', parameters } } } };
    const { warnings } = await specCheck(saved('acme.yaml', { operations }), {}, serving(DOCUMENT));
    expect(warnings).toEqual([expect.stringContaining(`Only the service checks the pattern ${pattern} in find_user`)]);
  },
);

test('a spec saved as Latin-1 is refused, not garbled', async () => {
  const file = join(dir, 'cafe.yaml');
  writeFileSync(file, 'label: Café\nhosts: [a.example]', 'latin1');
  await expect(specCheck(file, {}, never)).rejects.toThrow(/not UTF-8/);
});

test('a changed document is unavailable, unless it is given as a file', async () => {
  const [file, changed] = [saved('acme.yaml', {}), `${DOCUMENT}\n`];
  await expect(specTools(file, {}, serving(changed))).rejects.toMatchObject({ code: 'unavailable' });
  expect((await specCheck(file, {}, serving(changed))).warnings).toEqual([expect.stringContaining(digest(changed))]);
  const { tools } = await specTools(file, { document: saved('local.json', changed), search: 'new widget' }, never);
  expect(tools[0]).toMatchObject({ name: 'acme_make_widget', method: 'POST', summary: 'Create a widget' });
});

test('request shows fields as placeholders, and leaves a placeholder in the parameters as text', async () => {
  const file = saved('My Shop.yaml', {
    fields: { ...ACME.fields, shop: { label: 'Shop' }, team: { label: 'Team', optional: true } },
    hosts: ['{shop}.acme.example'],
    headers: [...ACME.headers, { name: 'Team', format: '{team}' }],
    query: [{ name: 'k', format: '{key}' }],
  });
  const params = '{"body":{"id":1917043659912705296,"a":"{key}"}}';
  expect(await specRequest(file, 'my-shop_make_widget', { params }, serving(DOCUMENT))).toEqual({
    method: 'POST',
    url: 'https://{{my-shop.shop}}.acme.example/widgets?k={{my-shop.key}}',
    headers: { authorization: 'Bearer {{my-shop.key}}', 'content-type': 'application/json' },
    body: '{"id":1917043659912705296,"a":"{key}"}',
  });
});

test.each([
  [() => specCheck(join(dir, 'none.yaml'), {}, never), 'invalid', /none\.yaml cannot be read/],
  [() => specCheck(saved('tool.yaml', {}), {}, never), 'taken', /tool/],
  [() => specCheck(saved('big.yaml', '#'.repeat(300_000)), {}, never), 'too_large', /spec_bytes/],
  [() => specRequest(saved('acme.yaml', {}), 'x', { params: '{a}' }, never), 'invalid', /^--params: /],
  [() => specRequest(saved('acme.yaml', {}), 'acme_list_widget', {}, serving(DOCUMENT)), 'unknown_tool', /list_widgets/],
])('%#: a refusal names its cause', async (run, code, message) => {
  await expect(run()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});
