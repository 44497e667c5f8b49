import { buildSchema, graphql } from 'graphql';
import { type Gitea, startGitea } from '../../../dev/servers/gitea.ts';
import { shippedAt } from '../../support/apps.ts';
import { eachInAWorld, World } from '../../support/world.ts';
import { approves, get, levelsOf, pageOf, serveNewco } from '../own-specs.ts';

describe('!connect with an address', () => {
  let world: World;
  eachInAWorld({}, (each) => {
    world = each;
  });
  const KEY = { secrets: { key: 'key-ada' } };

  test('drafts a spec from an OpenAPI document, and offers a change when that has changed', async () => {
    const { ada } = world;
    const { url, document } = serveNewco(world);
    const request = await ada.says(`!connect ${url}`);
    await ada.signsIn('newco', KEY);
    expect(ada.dm.answersTo(request)).toEqual([expect.stringMatching(/Newco is connected.*not tested yet/s)]);
    expect(await ada.asks('list the coins in Newco')).toContain('data of ada');
    expect(await ada.asks(`!connect ${url}`)).toContain('is connected');
    document.paths['/notes'] = get('listNotes', 'List notes');
    await ada.says(`!connect ${url}`);
    await approves(world);
    expect(await levelsOf(world)).toMatchObject({ newco_list_coins: 'allow', newco_list_notes: 'deny' });
  });

  test('a wrong key there gets a Reconnect card, and the request one answer', async () => {
    const { ada } = world;
    await ada.says(`!connect ${serveNewco(world).url}`);
    await ada.signsIn('newco', { secrets: { key: 'wrong' } });
    const request = await ada.says('list the coins in Newco');
    expect(ada.dm.cards[1].content.body).toContain('bad key');
    await ada.signsIn('newco', KEY);
    expect(ada.dm.answersTo(request)).toEqual([expect.stringContaining('data of ada')]);
  });

  const schemes = (securitySchemes: object) => ({ components: { securitySchemes } });
  test.each([
    [
      'a server on another host',
      { servers: [{ url: 'https://api.newco.test/v2/' }] },
      { hosts: ['api.newco.test'], base_url: 'https://api.newco.test/v2' },
    ],
    [
      'a server that is each customer’s own',
      { servers: [{ url: 'https://{team}.newco.test' }] },
      { hosts: [], fields: { server_address: { instance: true } } },
    ],
    [
      'a stand-in for a server',
      { servers: [{ url: 'https://example.com' }] },
      { hosts: [], fields: { server_address: { instance: true } } },
    ],
    [
      'a key in the query',
      schemes({ key: { type: 'apiKey', in: 'query', name: 'k' } }),
      { query: [{ name: 'k', format: '{key}' }] },
    ],
    [
      'a token exchange',
      schemes({ key: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } } }),
      { token: { url: expect.stringMatching(/^http:.*\/token$/) } },
    ],
    ['no sign-in', schemes({}), { fields: { key: { optional: true } } }],
  ])('reads %s', async (_, more, spec) => {
    const responses = { 401: {} };
    await world.ada.says(`!connect ${serveNewco(world, { paths: { '/coins': { get: { responses } } }, ...more }).url}`);
    expect((await pageOf(world)).spec).toMatchObject(spec);
  });

  test('drafts one for a GraphQL endpoint', async () => {
    const { ada, service } = world;
    const schema = buildSchema('type Query { coins: Int }');
    service.intercept = async ({ account, body }) =>
      account ? { json: await graphql({ schema, source: JSON.parse(body).query, rootValue: { coins: 7041 } }) } : undefined;
    await ada.says(`!connect http://${service.host}/graphql as Newco`);
    await expect(ada.signsIn('newco', { secrets: { key: 'wrong' } })).rejects.toThrow('bad key');
    await ada.signsIn('newco', KEY);
    expect(await ada.asks('show coins in Newco')).toContain('7041');
  });

  test('says why a document is of no use, and gives no card', async () => {
    const { ada, service } = world;
    const { url } = serveNewco(world, schemes({ key: { type: 'apiKey', in: 'cookie', name: 'id' } }));
    expect(await ada.asks(`!connect ${url}`)).toContain('only sign-ins that I can’t make');
    expect(await ada.asks(`!connect http://${service.host}/gone.json`)).toContain('gave HTTP 401');
    expect(ada.dm.cards).toEqual([]);
  });
});

describe('real Gitea', () => {
  let gitea: Gitea;
  let world: World;
  beforeAll(async () => {
    gitea = await startGitea();
  }, 120_000);
  afterAll(async () => {
    await world?.stop();
    await gitea?.stop();
  });

  test('given only as the address of its document, connects and answers', async () => {
    const { host } = new URL(gitea.url);
    world = await World.start(shippedAt({}, { egress: { allow_private: [host] } }));
    const { ada } = world;
    const connecting = await ada.says(`!connect ${gitea.url}/swagger.v1.json`);
    const { spec } = await pageOf(world);
    expect(spec.hosts).toEqual([host]);
    expect(Object.keys(spec.fields)).toEqual(['key']);
    await expect(ada.signsIn('gitea-api', { secrets: { key: 'wrong' } })).rejects.toThrow('did not accept');
    await ada.signsIn('gitea-api', { secrets: { key: gitea.token } });
    expect(ada.dm.answersTo(connecting)).toEqual([expect.stringContaining(`Gitea API is connected as ${gitea.user}`)]);
    expect(await ada.asks('search for repositories in Gitea API')).toContain('garden-planner');
  }, 60_000);
});
