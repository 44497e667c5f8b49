import { readSpec } from '../../../catalog/spec/read.ts';
import { limits, refusalOf, specOf } from './acme.ts';

const DIGEST = 'ab12'.repeat(16);
const CLEAN = `label: Acme
help: https://acme.example/keys
fields:
  api_key: {label: API key, secret: true, pattern: "^ak_"}
  team: {label: Team, optional: true}
hosts: [api.acme.example]
headers:
  - {name: Authorization, format: "Bearer {api_key}"}
  - {name: Acme-Team, format: "{team}"}
openapi: {url: "https://acme.example/openapi.json", digest: "${DIGEST}"}
`;

const read = (source: string, appDomains: string[] = []) => readSpec(source, { limits, appDomains });

test('a spec of base keys reads, with its defaults', () => {
  expect(read(CLEAN)).toMatchObject({
    label: 'Acme',
    fields: { api_key: { secret: true, optional: false, pattern: '^ak_' }, team: { secret: false, optional: true } },
    hosts: ['api.acme.example'],
    openapi: { digest: DIGEST },
    coming_soon: false,
    recipes: [],
  });
});

test.each([
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['an upper-case host', CLEAN.replace('api.acme', 'API.Acme')],
  ['an upper-case digest', CLEAN.replace(DIGEST, DIGEST.toUpperCase())],
  ['sha256: before the digest', CLEAN.replace(DIGEST, `sha256:${DIGEST}`)],
  ['https:// before a host', CLEAN.replace('[api.acme.example]', '[https://api.acme.example/]')],
  ['port 443', CLEAN.replace('[api.acme.example]', '["api.acme.example:443"]')],
  ['one host with no brackets', CLEAN.replace('[api.acme.example]', 'api.acme.example')],
  ['an unquoted {field}', CLEAN.replace('"{team}"', '{team}')],
  ['yes for true', CLEAN.replace('secret: true', 'secret: yes')],
  ['a key with nothing under it', `${CLEAN}query:\n  # - {name: a, format: b}\n`],
  ['JSON, with tabs', JSON.stringify(read(CLEAN), null, '\t')],
])('%s reads like the clean one', (_, source) => {
  expect(read(source)).toEqual(read(CLEAN));
});

test('what looks like a number stays what was typed', () => {
  const digits = `${'1'.repeat(60)}e123`;
  const spec = read(
    `${CLEAN.replace(`"${DIGEST}"`, digits).replace('"{team}"', '2.10')}check: {tool: a, params: {id: 1917043659912705296, n: 5}}`,
  );
  expect([spec.openapi?.digest, spec.headers[1]?.format, spec.check?.params]).toEqual([
    digits,
    '2.10',
    { id: '1917043659912705296', n: 5 },
  ]);
});

test.each([
  ['label: Acme\n', '', /Line 1: label is missing/],
  ['hosts: [api.acme.example]', 'hosts: []', /Line 6: hosts needs one host/],
  ['hosts:', 'host:', /Line 6: host is not a key here. The nearest is hosts/],
  ['api.acme.example', 'api.acme.example/v1', /Line 6: hosts\[0\] must be one host/],
  ['api.acme.example', '"*.acme.example"', /hosts\[0\] must be one host/],
  ['api.acme.example', '"me@api.acme.example"', /hosts\[0\] must be one host/],
  ['api.acme.example', '"{api_key}.acme.example"', /hosts\[0\] names the secret/],
  ['api.acme.example', '{team}.acme.example', /Line 6: a value that holds \{team\} must be in quotes/],
  ['"Bearer {api_key}"', 'Bearer {api_key}', /Line 8: a value that holds \{api_key\} must be in quotes/],
  ['{api_key}"', '{apikey}"', /Line 8: headers\[0\].format names \{apikey\}, which is not under fields/],
  ['{api_key}"', '{token}"', /no token exchange/],
  ['{api_key}"', '{{api_key}}"', /single braces/],
  ['{api_key}"', '${api_key}"', /single braces/],
  ['"{team}"', '{{team}}', /Line 9: headers\[1\].format must be in quotes/],
  ['"{team}"', '“{team}”', /straight quotes/],
  ['"{team}"', '"a\\r\\nX-Other: b"', /one line/],
  ['Acme-Team', 'Host', /Line 9: headers\[1\].name is a header that the egress sets/],
  ['Acme-Team', 'X-Forwarded-Host', /name is a header that the egress sets/],
  ['Acme-Team', 'Content_Length', /name is a header that the egress sets/],
  ['Acme-Team', 'authorization', /a second time/],
  ['^ak_', '(?=a)', /Line 4: fields.api_key.pattern must be a regular expression/],
  ['^ak_', `(${'ab'.repeat(400)}){1000}`, /pattern must be a regular expression of modest size/],
  ['secret: true', 'secret: ture', /fields.api_key.secret must be true or false/],
  ['secret: true', 'secert: true', /The nearest is secret/],
  ['secret: true', 'secret: ', /fields.api_key.secret must be true or false/],
  [DIGEST, 'abc', /Line 10: openapi.digest must be/],
  ['https://acme.example/openapi.json', 'file:///etc/hosts', /openapi.url must be a URL/],
  ['label: Acme', '```yaml\nlabel: Acme', /Line 1: remove the ```/],
  ['label: Acme', '// mine\nlabel: Acme', /Line 1: a comment starts with #/],
  ['label: ', 'label:\u00a0', /Line 1: .*no-break space/],
  ['help:', 'label:', /Line 2: label is given twice/],
  ['  team', '\tteam', /Line 5: indent with spaces/],
  [
    'help: https://acme.example/keys',
    'base_url: https://other.example',
    /Line 2: base_url is on other.example, which is not under hosts/,
  ],
  ['help: https://acme.example/keys', 'graphql: {url: /graphql}', /one document/],
  ['help: https://acme.example/keys', 'reads: [*_list]', /starts with \* in quotes/],
  ['help: https://acme.example/keys', 'operations: &a {paths: *a}', /alias/],
])('%j as %j is refused, naming the cause', (from, to, message) => {
  const refusal = refusalOf(() => read(CLEAN.replace(from, () => to)));
  expect(refusal).toMatch(/^invalid: /);
  expect(refusal).toMatch(message);
});

test.each(['', '- a', 'just words', Buffer.from(CLEAN, 'utf16le').toString()])('%#: what is no spec is refused', (source) => {
  expect(refusalOf(() => read(source))).toMatch(/^invalid: (This is no spec|The spec is not UTF-8)/);
});

test.each([
  [CLEAN.replace('api.acme.example', 'X.Apps.example'), /^app_host: Line 6: hosts\[0\]/],
  [CLEAN.replace('api.acme.example', '"apps.example.:8443"'), /^app_host/],
  [`${CLEAN}token: {url: "https://a.apps.example/t"}`, /^app_host: Line 11: token.url/],
  [CLEAN.replace('api.acme.example', 'myapps.example'), /^not refused/],
])('%#: no secret goes where agent-written code runs', (source, outcome) => {
  expect(refusalOf(() => read(source, ['apps.example']))).toMatch(outcome);
});

test('past a limit, the limit is named', () => {
  expect(refusalOf(() => read(`${CLEAN}# ${'é'.repeat(limits.spec_bytes / 2)}`))).toMatch(/^too_large: .*limits.spec_bytes/);
  for (const depth of [201, 100_000]) {
    expect(refusalOf(() => read(`${CLEAN}operations: ${'['.repeat(depth)}${']'.repeat(depth)}`))).toMatch(
      /^too_large: .*limits.nesting/,
    );
  }
});

test('aliases that multiply are refused', () => {
  const levels = Array.from({ length: 12 }, (_, level) => `  l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`);
  expect(refusalOf(() => read(`${CLEAN}operations:\n  l0: &l0 x\n${levels.join('\n')}`))).toMatch(/^invalid: An alias/);
});

test('a path counts from the origin of base_url, and OAuth has its defaults', () => {
  const { oauth } = specOf({
    base_url: 'https://api.acme.example/v1/',
    oauth: { authorize_url: '/auth', token_url: 'https://id.example/t' },
  });
  expect(oauth).toMatchObject({
    authorize_url: 'https://api.acme.example/auth',
    token_url: 'https://id.example/t',
    scope_separator: ' ',
    headers: [{ name: 'Authorization', format: 'Bearer {token}' }],
  });
});
