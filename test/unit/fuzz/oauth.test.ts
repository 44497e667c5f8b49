import { callbackUrl, readAuthorizationRequest, repeatedIn } from '../../../connections/tokens/authorization-request.ts';
import { mcpSite, REDIRECT } from '../../support/mcp-site.ts';
import { World } from '../../support/world.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

const LONG = 500_000;
/** Just within the limit of a request, so that it is read. */
const LONGEST_READ = 15_000;
const DESCRIPTION = { client_name: 'Editor', redirect_uris: [REDIRECT, 'https://editor.example/back?a=1'] };

describe('a client’s requests', () => {
  const FORMS = [
    `grant_type=authorization_code&code=a&code_verifier=${'b'.repeat(43)}&client_id=c&redirect_uri=${REDIRECT}`,
    'grant_type=refresh_token&refresh_token=a.b&client_id=c&scope=mcp',
    'token=a&token_type_hint=refresh_token&resource=https://bot.example/mcp',
  ];
  let [world, site] = [] as unknown as [World, Awaited<ReturnType<typeof mcpSite>>];
  beforeAll(async () => {
    world = await World.start();
    site = await mcpSite(world);
  });
  afterAll(async () => {
    await site.stop();
    await world.stop();
  });

  async function register(description: object) {
    expect([201, 400, 413]).toContain((await site.register(description)).status);
  }
  async function send(form: string) {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const statusAt = async (path: string) => {
      const response = await fetch(site.url + path, { method: 'POST', headers, body: form });
      await response.json();
      return response.status;
    };
    expect([400, 401, 413]).toContain(await statusAt('/oauth/token'));
    expect([200, 400, 413]).toContain(await statusAt('/oauth/revoke'));
    expect(world.errors).toEqual([]);
  }
  holds('to register, mutated', mutatedData([DESCRIPTION]), 100, register);
  holds('to register, with a long run', stretchedData([DESCRIPTION], LONGEST_READ), 10, ({ make }) => register(make()));
  holds('for a token, mutated', mutatedText(FORMS), 100, send);
  holds('for a token, with a long run', stretchedText(FORMS, LONGEST_READ), 10, ({ make }) => send(make()));
});

describe('an authorization request', () => {
  const publicUrl = 'https://bot.example';
  const client_id = 'https://editor.example/client.json';
  const DOCUMENT = { client_id, token_endpoint_auth_method: 'none', ...DESCRIPTION };
  const registered = `cbc_${Buffer.from(JSON.stringify(['a', 'Editor', REDIRECT])).toString('base64url')}`;
  const QUERIES = [client_id, registered].map(
    (id) =>
      `client_id=${id}&redirect_uri=${REDIRECT}&response_type=code&state=a+b&code_challenge_method=S256&code_challenge=${'c'.repeat(43)}&resource=${publicUrl}/mcp`,
  );

  /** Nothing is fetched. Whatever is read, a browser is sent only to https or to this machine. */
  async function read(query: string, document: object = DOCUMENT) {
    const egress: any = { fetch: async () => ({ status: 200, body: Buffer.from(JSON.stringify(document)) }) };
    const reading = await unlessRefused(() => readAuthorizationRequest({ egress, publicUrl }, new URLSearchParams(query)));
    if (!reading) return undefined;
    const back = new URL(callbackUrl(publicUrl, reading.kind === 'valid' ? reading.request : reading.callback, {}));
    expect(back.origin).toMatch(/^https:|^http:\/\/127\./);
    return reading.kind;
  }
  test('the samples read as they are', async () => {
    for (const query of QUERIES) expect(await read(query)).toBe('valid');
  });
  test('a repeated name is found among very many, and only `resource` may be repeated', async () => {
    const many = Array.from({ length: LONG }, (_, at) => `n${at}=`).join('&');
    expect(await unlessRefused(() => repeatedIn(new URLSearchParams(`resource=a&resource=b&${many}&a=1&a=2`)))).toBe('a');
  });
  holds('mutated', mutatedText(QUERIES), 300, read);
  holds('with a long run', stretchedText(QUERIES, LONGEST_READ), 20, ({ make }) => read(make()));
  holds('with a mutated metadata document', mutatedData([DOCUMENT]), 300, (document) => read(QUERIES[0], document));
  for (const length of [LONGEST_READ, LONG])
    holds(`with a run of ${length} in that`, stretchedData([DOCUMENT], length), 10, ({ make }) => read(QUERIES[0], make()));
});
