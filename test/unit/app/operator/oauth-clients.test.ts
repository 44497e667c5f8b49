import { checkOAuthClients } from '../../../../app/commands/doctor/oauth.ts';
import { Catalog } from '../../../../catalog/catalog.ts';
import { specOf } from '../../catalog/acme.ts';

const catalog = new Catalog([
  { name: 'mail', spec: specOf({ oauth: { provider: 'corp', authorize_url: '/auth', token_url: '/token' } }) },
  { name: 'keyed', spec: specOf() },
]);

test.each([
  ['corp', 'ok'],
  ['mail', 'ok'],
  ['keyed', 'fail'],
])('doctor says of a client under apps.%s: %s', async (section, status) => {
  const config: any = { apps: { [section]: { client_id: 'id' } }, egress: { url: 'http://127.0.0.1:1' } };
  expect(await checkOAuthClients('unread.yaml', config, catalog)).toMatchObject({ status });
});
