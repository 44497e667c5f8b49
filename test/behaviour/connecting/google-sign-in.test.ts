import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { disconnect } from '../../../connections/accounts/disconnect.ts';
import { HOUR } from '../../../core/clock.ts';
import { seal } from '../../../core/seal.ts';
import { consent } from '../../../dev/servers/consent.ts';
import { googleSamples } from '../../../dev/servers/google/samples.ts';
import { eachWithGoogle } from '../../support/apps.ts';

let world, google, ada;
eachWithGoogle(googleSamples, (started, its) => {
  [world, google, ada] = [started, its, started.ada];
});

const accounts = async () => listAccounts(world.store.db, (await ada.workspace()).id);
const apps = async () => (await accounts()).map(({ app }) => app).sort();
const exchanges = () => google.requests.filter(({ path }) => path === '/oauth2/token');
const step = async (token = ada.newestToken) => world.connections.signIn.visit(token, await ada.browser());

/** As the page does it. */
async function signsIn({ unticked = [] as string[], own = false, token = ada.newestToken } = {}) {
  const [{ signIn }, session, { name, together }] = [world.connections, await ada.browser(), await step(token)];
  const clientId = own ? google.settings.client_id : undefined;
  const form = { app: name, method: 'oauth', fields: {}, clientId, together: together.map((other) => other.name) };
  const prepared = await signIn.prepare(token, session, form);
  const sealed = async (binding) =>
    own ? { client_secret: await seal(prepared.publicKey, binding, 'client_secret', google.settings.client_secret) } : {};
  const secretsOf = {};
  for (const [app, binding] of Object.entries(prepared.together)) secretsOf[app] = await sealed(binding);
  const rest = {
    key: prepared.key,
    secrets: await sealed(prepared.binding),
    secretsOf,
    levels: { reads: 'allow', writes: 'ask' },
  };
  const authorize = await signIn.beginOAuth(token, session, { ...form, ...rest });
  const result = await signIn.finishOAuth(session, await consent(authorize, undefined, unticked));
  await world.settle();
  return result;
}

test.each([
  ['the operator’s', false],
  ['the owner’s', true],
])('several Google apps on one card take one sign-in with %s client, and each renews its token', async (_, own) => {
  const request = await ada.says('!connect gmail, google calendar and google drive');
  expect(await signsIn({ own })).toMatchObject({
    apps: ['Gmail', 'Google Calendar', 'Google Drive'],
    caveats: [],
    next: undefined,
  });
  expect(exchanges()).toHaveLength(1);
  expect(ada.dm.answersTo(request).at(-1)).toMatch(/Gmail is connected.*Calendar is connected.*Drive is connected/s);
  await world.passes(2 * HOUR);
  expect(await ada.asks('show my inbox')).toContain('Sample: your parcel');
  expect(await ada.asks('list my calendars')).toContain('Your calendars');
  expect(exchanges()).toHaveLength(3);
});

test('another provider’s app on that card keeps its own sign-in', async () => {
  await ada.says('!connect gmail, linear and google drive');
  const { apps: connected, next } = await signsIn();
  expect(connected).toEqual(['Gmail', 'Google Drive']);
  expect(await step(next.split('/')[2])).toMatchObject({ name: 'linear', later: [] });
});

test('disconnecting one leaves the others working, and the last ends the grant', async () => {
  await ada.says('!connect gmail and google calendar');
  await signsIn();
  const remove = async (name) =>
    (
      await disconnect(
        world.connections,
        (await accounts()).filter(({ app }) => app === name),
        ada.id,
      )
    )[0];
  expect((await remove('googlecalendar')).revocation).toEqual({ kind: 'held', for: ['Gmail'] });
  await world.passes(2 * HOUR);
  expect(await ada.asks('show my inbox')).toContain('Sample: your parcel');
  expect((await remove('gmail')).revocation).toEqual({ kind: 'revoked' });
  expect(google.grants.size).toBe(0);
});

test('an app whose every box is unticked is not connected, says why, and stays on the link', async () => {
  await ada.says('!connect gmail and google calendar');
  const { caveats, next } = await signsIn({ unticked: ['gmail.modify'] });
  expect(caveats).toEqual([expect.stringContaining('Gmail needs gmail.modify, which you did not grant')]);
  expect(await apps()).toEqual(['googlecalendar']);
  expect(await signsIn({ token: next.split('/')[2], unticked: ['gmail.modify'] })).toMatchObject({ kind: 'refused' });
  await signsIn();
  expect(await apps()).toEqual(['gmail', 'googlecalendar']);
});

test('one box unticked of several connects the app, and is said', async () => {
  await ada.says('!connect google meet');
  const { caveats } = await signsIn({ unticked: ['meetings.space.created'] });
  expect(caveats).toEqual([expect.stringContaining('You did not grant meetings.space.created')]);
  expect(await apps()).toEqual(['googlemeet']);
});
