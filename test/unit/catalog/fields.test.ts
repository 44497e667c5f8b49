import { checkPlainFields, fillPlain, hostsOf } from '../../../catalog/spec/fields.ts';
import { ACME, refusalOf, specOf } from './acme.ts';

const shop = specOf({
  fields: {
    ...ACME.fields,
    shop: { label: 'Shop' },
    area: { label: 'Area' },
    team: { label: 'Team', optional: true, pattern: '^(a+)+$' },
  },
  hosts: ['{shop}.Shops.example', '{team}.teams.example'],
  base_url: 'https://{shop}.shops.example/{area}',
});
const anywhere = specOf({ fields: { ...ACME.fields, host: { label: 'Host' } }, hosts: ['{host}'] });

test.each([' Acme\n', 'acme.shops.example', 'https://ACME.shops.example/'])('%j is the shop acme', (typed) => {
  const fields = checkPlainFields(shop, { shop: typed, area: 'v1.2', team: ' ', key: 'secret', other: 'x' });
  expect(fields).toEqual({ shop: 'acme', area: 'v1.2' });
  expect(hostsOf(shop, fields)).toEqual(['acme.shops.example']);
});

test.each([
  ...['', 'evil.example/', 'evil.example#', 'a.b', 'a@b', 'a:1', '{key}', '-a'].map((value) => [{ shop: value }, 'Shop']),
  ...['..', 'a/b', 'a?b', '%2e%2e'].map((value) => [{ area: value }, 'Area']),
  [{ team: `${'a'.repeat(60)}b` }, 'Team must match'],
  [{ team: 'a\r\na' }, 'Team must be one line'],
])('%j is refused', (values, label) => {
  expect(refusalOf(() => checkPlainFields(shop, { shop: 'a', area: 'a', ...(values as object) }))).toContain(`invalid: ${label}`);
});

test('a field that is a whole host takes a port, no path, and no domain of agents', () => {
  expect(hostsOf(anywhere, checkPlainFields(anywhere, { host: 'https://Git.example:3000/' }))).toEqual(['git.example:3000']);
  expect(refusalOf(() => checkPlainFields(anywhere, { host: 'git.example/x' }))).toMatch(/^invalid: Host/);
  expect(refusalOf(() => checkPlainFields(anywhere, { host: 'a.apps.example' }, ['apps.example']))).toMatch(/^app_host: Host/);
});

test('a value is put in once, as text', () => {
  expect(fillPlain('{a} {b} {key} {constructor}', { a: '{b}$&', b: 'x' })).toBe('{b}$& x {key} {constructor}');
});
