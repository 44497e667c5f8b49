import { bindingOf, credentialOf, listAccounts } from '../../../connections/accounts/accounts.ts';
import { offerOf } from '../../../web/connect/methods.ts';
import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';
import { startService } from '../../support/world-service.ts';

let world: World;
let ada: any;
let usual: Awaited<ReturnType<typeof forge>>;
let own: typeof usual;

/** Each of these knows one user, `ada` with the id 1, and one issue. */
async function forge(root: string, title: string) {
  const service = await startService();
  const issue = { id: 1, number: 1, title, state: 'open', html_url: 'https://forge.example/1', repository: { full_name: 'a/b' } };
  service.intercept = ({ path, headers }) => {
    if (!path.startsWith(`${root}/api/v1/`)) return { json: { page: 'front' } };
    if (headers.authorization !== 'token good' || service.revoked.has('ada')) return { status: 401, json: { message: 'bad' } };
    return { json: path.endsWith('/user') ? { id: 1, login: 'ada' } : path.includes('/issues') ? [issue] : [] };
  };
  return Object.assign(service, { url: `http://${service.host}${root}` });
}

beforeEach(async () => {
  [usual, own] = await Promise.all([forge('/forge', 'At the usual one'), forge('/git', 'At my own')]);
  const gitea = { base_url: usual.url, client_id: 'operator', client_secret: 'operator-secret' };
  world = await World.start(shippedAt({ gitea }, { egress: { allow_private: [usual.host, own.host] } }));
  ada = world.ada;
});
afterEach(async () => {
  await Promise.all([world.stop(), usual.stop(), own.stop()]);
  expect(world.errors).toEqual([]);
});

const at = (instance?: string) => ({ fields: instance ? { instance } : {}, secrets: { access_token: 'good' } });
const accounts = async () => listAccounts(world.store.db, (await ada.workspace()).id);
const labels = async () => (await accounts()).map(({ label }) => label).sort();
const offer = async () => offerOf((await world.connections.signIn.visit(ada.newestToken, await ada.browser())) as any, undefined);

test('one user name on two instances makes two accounts, and each is asked at its own', async () => {
  await ada.connects('gitea', at());
  await ada.connects('gitea', at(`${own.url}/`));
  expect(await labels()).toEqual(['ada', `ada on ${own.host}/git`]);
  expect(await ada.asks(`list my issues using my ${own.host} account`)).toContain('At my own');
  expect(await ada.asks('list my issues using my ada account')).toContain('At the usual one');
  const sealed = (await accounts()).map((account) => bindingOf(credentialOf(account)).hosts);
  expect(sealed.sort()).toEqual([[usual.host], [own.host]].sort());
});

test('an instance is the same account however it is typed, and the usual one is also when left out', async () => {
  await ada.connects('gitea', at());
  await ada.connects('gitea', at(`${usual.url}/api/v1`));
  await ada.connects('gitea', at(own.url));
  await ada.connects('gitea', at(` ${own.url.replace('http', 'HTTP')}/user/settings/applications?tab=1#tokens `));
  expect(await accounts()).toHaveLength(2);
});

test('Reconnect offers the instance of that account, and never the operator’s client', async () => {
  await ada.connects('gitea', at(own.url));
  own.revoked.add('ada');
  const request = await ada.says('list my issues');
  expect(await offer()).toMatchObject({ method: 'key', others: ['client'], fields: { instance: own.url } });
  own.revoked.clear();
  await expect(ada.signsIn('gitea', at())).rejects.toThrow('is the one to reconnect');
  await ada.signsIn('gitea', at(own.url));
  expect(ada.dm.answersTo(request).at(-1)).toContain('At my own');
});

test('the operator’s client is refused for an owner’s instance, and their own client signs in there', async () => {
  const [{ signIn }, token, session] = [world.connections, await ada.settingsToken('gitea'), await ada.browser()];
  const form = { app: 'gitea', method: 'oauth', fields: { instance: own.url } } as const;
  await expect(signIn.prepare(token, session, form)).rejects.toThrow('not for that server');
  const { key, binding } = await signIn.prepare(token, session, { ...form, clientId: 'mine' });
  expect(JSON.parse(binding).oauth.tokenUrl).toBe(`${own.url}/login/oauth/access_token`);
  const levels = { reads: 'allow', writes: 'ask' } as const;
  const url = await signIn.beginOAuth(token, session, { ...form, clientId: 'mine', key, secrets: {}, levels });
  expect(url.split('?')[0]).toBe(`${own.url}/login/oauth/authorize`);
});

test('an address that the egress does not dial, or that is no Gitea, connects nothing', async () => {
  const unlisted = await forge('', 'Unlisted');
  await expect(ada.connects('gitea', at(unlisted.url))).rejects.toThrow('egress.allow_private');
  await unlisted.stop();
  expect(unlisted.seen).toEqual([]);
  await expect(ada.connects('gitea', at(`http://${own.host}/blog`))).rejects.toThrow('does not answer as Gitea does');
  expect(await accounts()).toEqual([]);
});

test.each(['!connect codeberg', 'list my issues on Codeberg', 'list my Codeberg issues'])(
  '"%s" fills in its address',
  async (text) => {
    await ada.says(text);
    expect(ada.dm.texts.join()).toContain('Codeberg');
    expect(await offer()).toMatchObject({ method: 'key', fields: { instance: 'https://codeberg.org' } });
  },
);

test('an account elsewhere does not pass for one on Codeberg', async () => {
  await ada.connects('gitea', at(own.url));
  expect(await ada.asks('list my Codeberg issues')).toContain('No Gitea account matches “codeberg.org”');
  await ada.says('!connect Codeberg');
  expect((await offer()).fields).toEqual({ instance: 'https://codeberg.org' });
  expect(await ada.asks('list my Forgejo issues')).toContain('At my own');
});
