import type { Credential, Grant, OAuthBinding } from '../../../egress/protocol.ts';
import { json, refusal, refused, rig, service, textOf, WORKSPACE } from './rig.ts';

const SECRET = 'GOCSPX-op_secret.1';
const CODE: Grant = {
  type: 'code',
  code: 'the-code-123',
  verifier: 'the-verifier-123',
  redirectUri: 'https://bot.example/oauth/callback',
};
const SIGNED_IN = { token: 'old-access-token', refresh_token: 'old-refresh-token' };
const REFRESH: Grant = { type: 'refresh' };
const REVOKE: Grant = { type: 'revoke' };

type Reply = [status: number, body: object | string];

async function provider(
  replies: Reply[],
  oauth: Partial<OAuthBinding> = {},
  secrets: Record<string, string> = SIGNED_IN,
  insideApi = false,
) {
  const auth = await service((response, _, count) => {
    const [status, body] = replies[Math.min(count, replies.length) - 1];
    if (typeof body === 'string') response.writeHead(status, { location: '/elsewhere' }).end(body);
    else json(response, status, body);
  });
  const api = await service((response, { headers }) =>
    response.end(`${headers.authorization} ${SECRET} ${SIGNED_IN.refresh_token}`),
  );
  const urls = [`${auth.url}/token`, `${auth.url}/revoke`];
  const oauthClients = { acme: { id: 'my-id.apps', secret: SECRET, urls } };
  const { egress, connect, call, logged } = await rig({ allowPrivate: [auth.host, api.host], oauthClients });
  const headers = [
    { name: 'Authorization', format: 'Bearer {token}' },
    { name: 'X-More', format: '{refresh_token}' },
    { name: 'Acme-Version', format: '7' },
  ];
  const client = { from: 'operator', provider: 'acme', id: 'my-id.apps' } as const;
  const start = await connect(
    {
      hosts: insideApi ? [api.host, auth.host] : [api.host],
      headers,
      oauth: { tokenUrl: urls[0], revokeUrl: urls[1], client, clientAuth: 'body', tokenBody: 'form', ...oauth },
    },
    secrets,
  );
  return {
    auth,
    api,
    logged,
    /** Another connection with the same client, unless that is changed. */
    sibling: (changes: Partial<OAuthBinding> = {}, sealed: Record<string, string> = {}) =>
      connect({ name: 'other', hosts: [api.host], headers, oauth: { ...JSON.parse(start.binding).oauth, ...changes } }, sealed),
    exchange: (grant: Grant, credential = start) => egress.exchange({ workspace: WORKSPACE, credential, grant }),
    use: (credential = start) => call(credential, api.url),
    async tokenOf(credential: Credential) {
      await call(credential, api.url);
      return api.seen.at(-1)!.headers.authorization;
    },
    forms: () => auth.seen.map(({ body }) => Object.fromEntries(new URLSearchParams(body))),
  };
}

test("a code is exchanged with the operator's secret in the body, and the tokens come back sealed", async () => {
  const tokens = { access_token: 'new-access', refresh_token: 'new-refresh', expires_in: '3599', scope: 'a b' };
  const { exchange, forms, tokenOf, use, logged } = await provider([[200, tokens]], {}, {});
  expect((await refusal(use())).code).toBe('connect_required');
  const exchanged = await exchange(CODE);
  expect(forms()).toEqual([
    {
      grant_type: 'authorization_code',
      code: 'the-code-123',
      code_verifier: 'the-verifier-123',
      redirect_uri: 'https://bot.example/oauth/callback',
      client_id: 'my-id.apps',
      client_secret: SECRET,
    },
  ]);
  expect(exchanged).toMatchObject({ expiresIn: 3599 });
  expect(await tokenOf(exchanged.credential)).toBe('Bearer new-access');
  expect(JSON.stringify([exchanged, logged])).not.toMatch(/new-access|new-refresh|op_secret|the-code/);
});

test('a call places the access token alone, and all three secrets are scrubbed', async () => {
  const { api, use } = await provider([]);
  expect(textOf(await use())).toBe('Bearer {{acme.token}} {{acme.client_secret}} {{acme.refresh_token}}');
  expect(api.seen[0].headers['x-more']).toBeUndefined();
});

test.each([undefined, null, ''])('the old refresh token is kept when the new one is %p', async (refresh_token) => {
  const { exchange, forms } = await provider([[200, { access_token: 'new-access', refresh_token }]]);
  await exchange(REFRESH, (await exchange(REFRESH)).credential);
  expect(forms().map((form) => form.refresh_token)).toEqual(['old-refresh-token', 'old-refresh-token']);
});

test("a new sign-in does not inherit the last one's refresh token", async () => {
  const { exchange } = await provider([[200, { access_token: 'new-access' }]]);
  const { credential } = await exchange(CODE);
  expect(await refusal(exchange(REFRESH, credential))).toEqual(refused('rejected', 'no refresh token'));
});

test('a nested token wins over the one beside it, and a refreshed one may come at the top', async () => {
  const user = { access_token: 'user-access', refresh_token: 'user-refresh', expires_in: 43200, scope: 'a,b' };
  const replies: Reply[] = [
    [200, { ok: true, access_token: 'bot-access', refresh_token: 'bot-refresh', scope: 'c', authed_user: user }],
    [200, { ok: true, access_token: 'user-access-2' }],
  ];
  const { exchange, tokenOf, forms } = await provider(replies, { tokenPath: 'authed_user' });
  const first = await exchange(CODE);
  expect([await tokenOf(first.credential), first.expiresIn]).toEqual(['Bearer user-access', 43200]);
  expect(await tokenOf((await exchange(REFRESH, first.credential)).credential)).toBe('Bearer user-access-2');
  expect(forms()[1].refresh_token).toBe('user-refresh');
});

test("basic auth with a JSON body, from the owner's own client, whose secret outlives the exchange", async () => {
  const oauth = { client: { from: 'owner', id: 'own-id.1' }, clientAuth: 'basic', tokenBody: 'json' } as const;
  const { auth, exchange } = await provider([[200, { access_token: 'new-access' }]], oauth, {
    ...SIGNED_IN,
    client_secret: 'own_secret-1',
  });
  await exchange(REFRESH, (await exchange(REFRESH)).credential);
  expect(auth.seen[1].headers).toMatchObject({
    authorization: `Basic ${btoa('own-id.1:own_secret-1')}`,
    'content-type': 'application/json',
  });
  expect(JSON.parse(auth.seen[1].body)).toEqual({ grant_type: 'refresh_token', refresh_token: 'old-refresh-token' });
});

test('a client with no secret names itself in the body, and an answer may be a form', async () => {
  const oauth = { client: { from: 'owner', id: 'public' }, clientAuth: 'basic' } as const;
  const { auth, exchange, tokenOf } = await provider([[200, 'access_token=new%2Baccess&token_type=bearer']], oauth);
  expect(await tokenOf((await exchange(REFRESH)).credential)).toBe('Bearer new+access');
  expect(auth.seen[0].body).toBe('grant_type=refresh_token&refresh_token=old-refresh-token&client_id=public');
  expect(auth.seen[0].headers.authorization).toBeUndefined();
});

test.each<[...Reply, string]>([
  [400, { error: 'invalid_grant' }, 'rejected'],
  [200, { error: 'bad_refresh_token' }, 'rejected'],
  [200, { ok: false, error: 'invalid_refresh_token' }, 'rejected'],
  [200, { error: 'invalid_grant', access_token: 'half-issued' }, 'rejected'],
  [400, { error: 'unauthorized_client', error_description: 'token was already used' }, 'rejected'],
  [400, { error: 'unauthorized_client', error_description: 'invalid client secret' }, 'unavailable'],
  [401, { error: 'invalid_client' }, 'unavailable'],
  [200, { error: 'incorrect_client_credentials' }, 'unavailable'],
  [400, { error: 'invalid_request' }, 'unavailable'],
  [500, { error: 'invalid_grant' }, 'unavailable'],
  [429, { error: 'invalid_grant' }, 'unavailable'],
  [403, '<h1>Blocked</h1>', 'unavailable'],
  [200, {}, 'unavailable'],
  [200, { ok: false, access_token: 'half-issued' }, 'unavailable'],
  [307, '', 'unavailable'],
])('HTTP %i with %j is %s, after one request', async (status, body, code) => {
  const { auth, exchange } = await provider([[status, body]]);
  expect(await refusal(exchange(REFRESH))).toEqual(refused(code, `HTTP ${status}`));
  expect(auth.seen).toHaveLength(1);
});

test("a provider's error is quoted without any secret, even one that the cut would have split", async () => {
  const echo = [SECRET, btoa(`my-id.apps:${SECRET}`), 'the-code-123', 'old-refresh-token', 'half-issued'].join(' ');
  const { exchange } = await provider(
    [
      [400, { error: 'invalid_grant', error_description: echo, access_token: 'half-issued' }],
      [400, { error: 'invalid_grant', error_description: `${'x'.repeat(285)}${SECRET}` }],
    ],
    { clientAuth: 'basic' },
  );
  expect((await refusal(exchange(CODE))).message).toContain(
    '{{acme.client_secret}} {{acme.client_secret}} {{acme.code}} {{acme.refresh_token}} {{acme.token}}',
  );
  expect((await refusal(exchange(CODE))).message).not.toContain('GOCSPX');
});

test("the operator's secret goes to no URL but the operator's, and with no other client", async () => {
  const other = await service();
  const elsewhere = await provider([], { tokenUrl: `${other.url}/token`, revokeUrl: `${other.url}/revoke` });
  for (const grant of [CODE, REFRESH, REVOKE]) {
    expect(await refusal(elsewhere.exchange(grant))).toEqual(refused('host_refused', 'apps.acme is not for use at'));
  }
  for (const client of [
    { provider: 'acme', id: 'former' },
    { provider: 'constructor', id: 'my-id.apps' },
  ]) {
    const { auth, exchange } = await provider([], { client: { from: 'operator', ...client } });
    expect(await refusal(exchange(REFRESH))).toEqual(refused('unavailable', 'client_id'));
    expect(auth.seen).toEqual([]);
  }
  expect(other.seen).toEqual([]);
});

describe('revocation', () => {
  test('both tokens are revoked, and one that is dead already is no failure', async () => {
    const { exchange, forms } = await provider([
      [200, ''],
      [400, { error: 'invalid_token' }],
    ]);
    expect((await exchange(REVOKE)).credential.secrets).toEqual({});
    expect(forms()).toMatchObject([
      { token: 'old-refresh-token', token_type_hint: 'refresh_token', client_secret: SECRET },
      { token: 'old-access-token', token_type_hint: 'access_token' },
    ]);
  });

  test('with no revocation URL the tokens are only dropped', async () => {
    const { auth, exchange } = await provider([], { revokeUrl: undefined });
    expect([(await exchange(REVOKE)).credential.secrets, auth.seen]).toEqual([{}, []]);
  });

  test.each<Reply[]>([
    [
      [503, ''],
      [200, ''],
    ],
    [[401, { error: 'invalid_client' }]],
  ])('a token that may still live is reported (%j)', async (...replies) => {
    const { exchange } = await provider(replies);
    expect(await refusal(exchange(REVOKE))).toEqual(refused('unavailable', 'did not revoke'));
  });
});

test.each([CODE, REFRESH, REVOKE])(
  'a $type request inside the API has its fixed headers, and none that holds a secret',
  async (grant) => {
    for (const insideApi of [true, false]) {
      const { auth, exchange } = await provider([[200, { access_token: 'new-access' }]], {}, SIGNED_IN, insideApi);
      await exchange(grant);
      expect(auth.seen[0].headers['acme-version']).toBe(insideApi ? '7' : undefined);
      expect(Object.keys(auth.seen[0].headers).filter((name) => /^(authorization|x-more)$/.test(name))).toEqual([]);
    }
  },
);

describe('one code for several connections', () => {
  const granted: Reply = [200, { access_token: 'new-access-token', scope: 'one,two three' }];

  test('is exchanged once, and gives each the new token and none of the stored ones', async () => {
    const { exchange, sibling, tokenOf, auth } = await provider([granted]);
    const { together, scopes } = await exchange({ ...CODE, together: [await sibling()] } as Grant);
    expect(await tokenOf(together![0])).toBe('Bearer new-access-token');
    expect(Object.keys(together![0].secrets)).toEqual(['token']);
    expect(scopes).toEqual(['one', 'two', 'three']);
    expect(auth.seen).toHaveLength(1);
  });

  test('is refused where one has another client or lacks its secret, before the code is spent', async () => {
    const { exchange, sibling, auth } = await provider(
      [granted],
      { client: { from: 'owner', id: 'a' } },
      { client_secret: 'own-secret' },
    );
    for (const other of [await sibling(), await sibling({ client: { from: 'owner', id: 'b' } }, { client_secret: 'own-secret' })])
      expect(await refusal(exchange({ ...CODE, together: [other] } as Grant))).toEqual(refused('invalid', 'sign-in of its own'));
    expect(auth.seen).toEqual([]);
  });

  test('is the only way: a refresh seals nothing for another', async () => {
    const { exchange, sibling } = await provider([granted]);
    expect((await exchange({ ...REFRESH, together: [await sibling()] } as Grant)).together).toBeUndefined();
  });
});

test('GitHub’s grant is deleted with the client’s own sign-in, and a refusal is not taken for done', async () => {
  const { exchange, auth } = await provider(
    [
      [204, ''],
      [422, { message: 'Validation Failed' }],
    ],
    { revokeStyle: 'github' },
  );
  await exchange(REVOKE);
  expect(auth.seen[0]).toMatchObject({
    method: 'DELETE',
    url: '/revoke/my-id.apps/grant',
    headers: { authorization: `Basic ${btoa(`my-id.apps:${SECRET}`)}` },
    body: '{"access_token":"old-access-token"}',
  });
  expect(await refusal(exchange(REVOKE))).toEqual(refused('unavailable', 'Validation Failed'));
});
