import { takesOnlyLevels } from '../../../web/connect/levels.ts';
import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

// An upgrade adds tools and a scope to an app that is connected.

let world, ada, dm, granted: string;

function cloud(host: string, scopes: string[], upgraded: boolean) {
  const oauth = { authorize_url: `http://${host}/cloud/authorize`, token_url: `http://${host}/cloud/token`, scopes };
  const spec: any = specOf(host, 'cloud', 'boxes', { fields: {}, headers: [], oauth });
  if (!upgraded) return { cloud: spec };
  const { get, post } = spec.operations.paths['/things'];
  spec.operations.paths['/bin'] = { get: { ...get, operationId: 'bin' }, post: { ...post, operationId: 'shred' } };
  spec.recipes.push(
    { say: ['show the bin'], tool: 'bin', reply: 'Bin: {{ result.text }}' },
    { say: ['shred {name}'], tool: 'shred', params: { body: { name: '{name}' } }, reply: 'Shredded {{ result.name }}' },
  );
  return { cloud: spec };
}

eachInAWorld({ specs: (host) => cloud(host, ['read'], false), config: { apps: { cloud: { client_id: 'bot' } } } }, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
  world.service.intercept = ({ path, method }) => {
    if (path.endsWith('/token')) return { json: { access_token: 'key-ada', scope: granted } };
    const headers = { 'www-authenticate': 'Bearer error="insufficient_scope"' };
    return method === 'POST' && granted === 'read' && needsWrite ? { status: 403, headers } : undefined;
  };
  needsWrite = false;
});

let needsWrite: boolean;
const USUAL = { reads: 'allow', writes: 'ask' };

async function signsIn(token: string, levels = USUAL) {
  const [{ signIn }, session, form] = [world.connections, await ada.browser(), { app: 'cloud', method: 'oauth', fields: {} }];
  const { key } = await signIn.prepare(token, session, form);
  const { searchParams } = new URL(await signIn.beginOAuth(token, session, { ...form, key, secrets: {}, levels }));
  granted = searchParams.get('scope')!;
  await signIn.finishOAuth(session, { state: searchParams.get('state'), code: 'code' });
  await world.settle();
}
async function saves(levels = USUAL) {
  await world.connections.signIn.submitLevels(ada.newestToken, await ada.browser(), { app: 'cloud', levels });
  await world.settle();
}
async function upgraded(scopes = ['read'], levels = USUAL) {
  await signsIn(await ada.settingsToken('cloud'), levels);
  await world.restart({ specs: (host) => cloud(host, scopes, true) });
}
const step = async () => world.connections.signIn.visit(ada.newestToken, await ada.browser());
const cards = () => dm.messages.filter(({ content }) => content.body.includes('/connect/'));
const approvals = () => dm.texts.filter((text) => text.includes('Shall I do this'));
const callsTo = (path: string) => world.service.seen.filter((seen) => seen.path.startsWith(path));
const calls = async (order: object) => {
  const request = { id: 'a-request', step: 0, write: world.store.write };
  const caller = { workspace: (await ada.workspace()).id, tier: 'owner', actor: ada.id, conversation: 'c', request };
  return world.connections.gate.call(caller, { app: 'cloud', params: {}, ...order });
};

test('what worked before goes on working, and asks nothing', async () => {
  await upgraded(['read', 'write']);
  expect(await ada.asks('list my boxes')).toContain('secret cloud data of ada');
});

test('one private card gives all the new tools their levels, and the request resumes', async () => {
  await upgraded();
  const room = world.room([ada, world.tim]);
  await ada.says('show the bin', { in: room });
  expect(callsTo('/cloud/bin')).toEqual([]);
  expect(takesOnlyLevels(await step(), undefined)).toBe(true);
  await saves({ reads: 'allow', writes: 'allow' });
  expect(dm.texts.at(-1)).toContain('Bin: secret cloud data of ada');
  expect(await ada.asks('shred notes')).toBe('Shredded notes');
  expect(cards()).toHaveLength(1);
  expect(room.texts.join()).not.toMatch(/Cloud|connect\//);
  await ada.says('make a boxes called one');
  expect(approvals()).toHaveLength(1);
});

test('where the scope is too narrow as well, that same card has the wider sign-in', async () => {
  await upgraded(['read', 'write']);
  needsWrite = true;
  await ada.says('shred notes');
  expect(dm.texts.at(-1)).toContain('sign in again as ada@cloud.example');
  expect(takesOnlyLevels(await step(), undefined)).toBe(false);
  await signsIn(ada.newestToken);
  await ada.says('yes');
  expect(dm.texts.at(-1)).toContain('Shredded notes');
  expect(cards()).toHaveLength(1);
  expect(callsTo('/cloud/bin')).toHaveLength(1);
});

test('an approved write that lacks a scope is not asked about again, and its sign-in settles the new tools too', async () => {
  await upgraded(['read', 'write']);
  needsWrite = true;
  await ada.says('make a boxes called one');
  await ada.says('yes');
  await expect(saves()).rejects.toThrow('needs a sign-in');
  await signsIn(ada.newestToken);
  expect(dm.texts.at(-1)).toContain('Made one');
  expect(approvals()).toHaveLength(1);
  expect(await ada.asks('show the bin')).toContain('Bin:');
});

test('Deny on the card is an answer: the request ends, and the next gets no card', async () => {
  await upgraded();
  await ada.says('shred notes');
  await saves({ reads: 'deny', writes: 'deny' });
  expect(dm.texts.at(-1)).toContain('you haven’t exposed');
  expect(await ada.asks('show the bin')).toContain('you haven’t exposed');
  expect(callsTo('/cloud/bin')).toEqual([]);
});

test('a new tool that the owner has put at deny gets no card', async () => {
  await upgraded();
  await ada.says('!level cloud_shred deny');
  expect(await ada.asks('shred notes')).toContain('you haven’t exposed');
});

test('an owner who denied the writes is not asked about new ones, and a card for reads opens none', async () => {
  await upgraded(['read'], { reads: 'allow', writes: 'deny' });
  expect(await ada.asks('shred notes')).toContain('you haven’t exposed');
  await ada.says('show the bin');
  await saves({ reads: 'allow', writes: 'allow' });
  expect(await ada.asks('shred notes')).toContain('you haven’t exposed');
});

test('a read that is not worth a card causes none', async () => {
  await upgraded();
  expect(await calls({ operation: 'bin', action: { from: 0, until: 9, unasked: true } })).toMatchObject({ code: 'unasked' });
});

test('a later write with a new tool holds up the first', async () => {
  await upgraded(['read'], { reads: 'allow', writes: 'allow' });
  const params = { body: { name: 'one' } };
  const action = { from: 0, until: 9, later: [{ operation: 'shred', params }] };
  expect(await calls({ operation: 'create', params, action })).toMatchObject({ reconnect: { cause: 'tools' } });
  expect(world.service.writes()).toEqual([]);
});
