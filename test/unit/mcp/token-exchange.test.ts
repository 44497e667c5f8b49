import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { json, service } from '../egress/rig.ts';
import { rig } from './rig.ts';

/** A shop that trades a client's id and secret for a token, and takes only the newest. */
async function shop() {
  const state = { issued: 0, live: 0, made: 0 };
  const served = await service((response, { url, headers }) => {
    if (url === '/token') {
      state.live = ++state.issued;
      return json(response, 200, { access_token: `access-token-${state.live}`, expires_in: 3600 });
    }
    if (headers.authorization !== `Bearer access-token-${state.live}`) return json(response, 401, {});
    return json(response, 200, url === '/me' ? { id: 7, name: 'Corner shop' } : { made: ++state.made });
  });
  const all = await rig({ alsoPrivate: [served.host] });
  const spec = {
    label: 'Shop',
    fields: { app: { label: 'Client ID' }, api_key: { label: 'Client secret', secret: true } },
    hosts: [served.host],
    base_url: served.url,
    token: { url: '/token', form: { client_id: '{app}', client_secret: '{api_key}' } },
    headers: [{ name: 'Authorization', format: 'Bearer {token}' }],
    check: { tool: 'me', label: 'name', id: 'id' },
    operations: {
      openapi: '3.0.3',
      paths: { '/me': { get: { operationId: 'me' } }, '/make': { post: { operationId: 'make' } } },
    },
  };
  await all.connects(spec, { app: 'first' });
  await all.exposes('shop_make', 'allow');
  const accounts = async () =>
    (await listAccounts(all.store.db, all.workspace.id)).map(({ label, status }) => `${label} ${status}`);
  return { ...all, state, accounts };
}

test('a write that meets a token which ended early gets a new one, runs once, and signs nobody out', async () => {
  const { agent, state, accounts } = await shop();
  state.live = 0;
  expect(await agent.call('tool_call', { tool: 'shop_make' })).toEqual({ made: 1 });
  expect(await accounts()).toEqual(['Corner shop active']);
});

test('an account can be reconnected with another client', async () => {
  const { agent, signsIn, accounts } = await shop();
  await signsIn(await agent.call('connection_ask', { service: 'shop', account: 'corner' }), { app: 'second' });
  expect(await accounts()).toEqual(['Corner shop active']);
});
