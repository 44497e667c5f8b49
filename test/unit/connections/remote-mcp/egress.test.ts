import { gzipSync } from 'node:zlib';
import { json, KEY, refusal, refused, rig, service, textOf, WORKSPACE } from '../../egress/rig.ts';

const SECRET = 'issued-secret-7Hq2';

async function registering(status: number, answer: object) {
  const provider = await service((response, { url }) =>
    url === '/register' ? json(response, status, answer) : json(response, 200, { access_token: 'token-1' }),
  );
  const { egress, connect } = await rig({ allowPrivate: [provider.host] });
  const client = { from: 'registered', url: `${provider.url}/register`, id: '' } as const;
  const oauth = { tokenUrl: `${provider.url}/token`, client, clientAuth: 'body', tokenBody: 'form', resource: 'urn:x' } as const;
  const credential = await connect({ oauth }, { refresh_token: KEY });
  const grant = { type: 'register', redirectUri: 'https://bot.example/cb', method: 'none' } as const;
  return { provider, egress, registered: egress.exchange({ workspace: WORKSPACE, credential, grant }) };
}

test("a registration keeps only the new client's secret, sealed, and uses the method that was granted", async () => {
  const answer = { client_id: 'c1', client_secret: SECRET, token_endpoint_auth_method: 'client_secret_basic' };
  const { provider, egress, registered } = await registering(201, { ...answer, registration_access_token: SECRET });
  const { credential } = await registered;
  expect(Object.keys(credential.secrets)).toEqual(['client_secret']);
  expect(JSON.stringify(await registered)).not.toContain(SECRET);
  await egress.exchange({
    workspace: WORKSPACE,
    credential,
    grant: { type: 'code', code: 'c', verifier: 'v', redirectUri: 'r' },
  });
  expect(provider.seen[1].headers.authorization).toBe(`Basic ${btoa(`c1:${SECRET}`)}`);
  expect(new URLSearchParams(provider.seen[1].body).get('resource')).toBe('urn:x');
});

test('a registration that does not read repeats no secret', async () => {
  const { registered } = await registering(201, { client_secret: SECRET, message: `Yours is ${SECRET}` });
  expect(await refusal(registered)).toEqual(refused('unavailable', 'Yours is {{acme.client_secret}}'));
});

test.each(['left open', 'compressed'])('an event stream that is %s gives its response, scrubbed', async (how) => {
  const stream = `data: {"method":"notifications/message"}\n\ndata: {"id":"r1","result":"${KEY}"}\n\n`;
  const server = await service((response) => {
    response.setHeader('content-type', 'text/event-stream');
    return how === 'left open' ? response.write(stream) : response.setHeader('content-encoding', 'gzip').end(gzipSync(stream));
  });
  const { egress, connect } = await rig({ allowPrivate: [server.host] });
  const credential = await connect({ hosts: [server.host] });
  const request = { method: 'POST', url: server.url, headers: {} };
  const answer = await egress.call({ workspace: WORKSPACE, credential, request, effect: 'write', rpcId: 'r1' });
  expect(textOf(answer)).toBe('{"id":"r1","result":"{{acme.api_key}}"}');
});
