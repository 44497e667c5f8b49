import { draftOf } from '../../../catalog/directory/draft.ts';
import { appsNamedIn } from '../../../catalog/named-apps.ts';
import { instanceIn } from '../../../catalog/spec/instance.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { mayHoldSecret } from '../../../catalog/spec/secret-address.ts';
import { challengeOf, discoverOAuth } from '../../../connections/remote-mcp/metadata.ts';
import { codeIn, idInLongCode, longCodeOf, longIdOf } from '../../../core/pairing-codes.ts';
import { Refusal } from '../../../core/refusal.ts';
import { shipped } from '../bot/agents/words/owner.ts';
import { documentOf, limits } from '../catalog/acme.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

// What is read while an app or a browser is being connected.

const LONG = 500_000;
const catalog = await shipped();

describe('a document that a spec is drafted from', () => {
  const me = { responses: { 200: { schema: { properties: { id: { type: 'integer' }, login: { type: 'string' } } } } } };
  const paths = { '/user': { get: { operationId: 'me', ...me } }, '/things': { post: { security: [{ oauth: ['write'] }] } } };
  const flow = { authorizationUrl: 'https://acme.dev/authorize', tokenUrl: '/token' };
  const key = { type: 'apiKey', in: 'header', name: 'Authorization', description: 'Prepend "token " to it.' };
  const common = { info: { title: 'Acme API' }, paths, security: [{ key: [] }] };
  const securitySchemes = {
    key: { type: 'apiKey', in: 'query', name: 'k' },
    oauth: { type: 'oauth2', flows: { authorizationCode: flow, clientCredentials: flow } },
  };
  const securityDefinitions = { key, basic: { type: 'basic' }, oauth: { type: 'oauth2', flow: 'accessCode', ...flow } };
  const DOCUMENTS = [
    { openapi: '3.0.3', servers: [{ url: 'https://api.acme.dev/v1/' }], components: { securitySchemes }, ...common },
    { swagger: '2.0', host: 'acme.dev', basePath: '/api', schemes: ['https'], securityDefinitions, ...common },
  ];

  async function read(given: any) {
    const document = await unlessRefused(() => documentOf(given));
    const draft = document && (await unlessRefused(() => draftOf(given, document, new URL('https://acme.dev/openapi.json'))));
    return draft && unlessRefused(() => readSpec(JSON.stringify({ label: 'Acme', ...draft.spec }), { limits, appDomains: [] }));
  }
  test('the samples read as they are', async () => {
    for (const each of DOCUMENTS) expect((await read(each))?.check?.tool).toBe('me');
  });
  holds('mutated', mutatedData(DOCUMENTS), 300, read);
  holds('with a long run', stretchedData(DOCUMENTS, LONG), 10, ({ make }) => read(make()));
});

describe('how an MCP server says to sign in', () => {
  const SERVER = 'https://mcp.acme.dev/mcp?read_only=true';
  const CHALLENGES = ['Bearer error="a \\"b\\"", resource_metadata="https://mcp.acme.dev/resource", scope="read write"'];
  const METADATA = {
    resource: {
      resource: ['https://mcp.acme.dev/mcp'],
      authorization_servers: ['https://id.acme.dev/a'],
      scopes_supported: ['a'],
    },
    issuer: {
      issuer: 'https://id.acme.dev/a',
      authorization_endpoint: 'https://id.acme.dev/authorize',
      token_endpoint: 'https://id.acme.dev/token',
      registration_endpoint: 'https://id.acme.dev/register',
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
    },
  };

  /** Nothing is fetched. As the egress does, the stand-in answers only for an address that parses. */
  async function read({ resource, issuer }: any, header = CHALLENGES[0]) {
    const fetch = async (url: string) => {
      if (!URL.canParse(url)) throw new Refusal('invalid', 'That is no address.');
      const body = Buffer.from(JSON.stringify((url.includes('resource') ? resource : issuer) ?? null));
      return { status: 200, headers: { 'content-type': 'application/json' }, body };
    };
    const parts: any = { egress: { fetch }, limits, appDomains: [], publicUrl: 'https://bot.example' };
    const oauth = await unlessRefused(() => discoverOAuth(parts, SERVER, challengeOf(header)));
    if (oauth) expect(new URL(oauth.discovered!.resource).origin).toBe('https://mcp.acme.dev');
    return oauth;
  }
  test('the sample reads as it is', async () => {
    expect(await read(METADATA)).toMatchObject({ token_url: 'https://id.acme.dev/token', scopes: ['read', 'write'] });
  });
  holds('with mutated metadata', mutatedData([METADATA]), 400, read);
  holds('with a long run in the metadata', stretchedData([METADATA], limits.spec_bytes / 8), 15, ({ make }) => read(make()));
  holds('with a mutated challenge', mutatedText(CHALLENGES), 200, (header) => read(METADATA, header));
  holds('with a long run in the challenge', stretchedText(CHALLENGES, LONG), 15, ({ make }) => read(METADATA, make()));
});

describe('an address or an app’s name, as an owner types it', () => {
  const { spec } = catalog.get('gitea')!;
  const TYPED = [
    'git.example.org:8443/forge/api/v1/',
    'https://a.example/mcp?project_ref=a1&read_only=true',
    'my Box files in Asana',
  ];

  async function read(typed: string) {
    await unlessRefused(() => [mayHoldSecret(typed), appsNamedIn(typed, catalog, [])]);
    const instance = await unlessRefused(() => instanceIn(spec, typed, 'The address'));
    if (instance) expect(new URL(instance)).toMatchObject({ username: '', search: '', hash: '' });
    return instance;
  }
  test('a sample reads as it is', async () => expect(await read(TYPED[0])).toBe('https://git.example.org:8443/forge'));
  holds('mutated', mutatedText(TYPED), 300, read);
  holds('with a long run', stretchedText(TYPED, limits.message_characters), 20, ({ make }) => read(make()));
});

describe('a long pairing code', () => {
  const id = longIdOf('a cookie');
  const code = longCodeOf(id, 0);

  holds('mutated, names no other browser', mutatedText([code, `\`${code.toLowerCase()}\`.`]), 500, async (text) => {
    expect([id, undefined]).toContain(idInLongCode(codeIn(text) ?? '', 0));
  });
});
