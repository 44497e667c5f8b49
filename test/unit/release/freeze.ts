import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { MatrixEvent } from 'matrix-js-sdk';
import { stringify } from 'yaml';
import { startSynapse } from '../../../dev/servers/synapse.ts';
import { Browser } from '../../e2e/faults/browser.ts';
import { logIn } from '../../e2e/operator/site.ts';
import { asks, hears, linkIn, opensDm } from '../../support/chat.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import type { Running } from '../../support/running.ts';
import { keyOf, specOf } from '../../support/world-service.ts';
import { agentOn, overHttp } from '../mcp/client.ts';
import { shiftClock, shiftTo } from './clock.mjs';
import { type Database, type Facts, Fixture } from './fixture.ts';
import { Installation } from './installation.ts';
import { exportKeys } from './owner-keys.ts';
import { CODE, OAUTH_CLIENT, SERVICE_HOST, startFixtureService } from './service.ts';

/** Long past, so that even the first test of a fixture runs at another date. */
const BEGINNING = Date.parse('2025-01-06T09:00Z');
const KEYS = 'freezing';

const yaml = (value: object) => stringify(value, { aliasDuplicateObjects: false });

/** Runs the release that is built in `checkout`, lets an owner use it, and keeps what all the parties then hold. */
export async function freeze(running: Running, checkout: string, database: Database) {
  const clockShift = shiftTo(BEGINNING);
  shiftClock(clockShift);
  const [synapse, service] = await running.all([startSynapse({ durable: true, clockShift }), startFixtureService()]);
  const [bot, owner] = await Promise.all([synapse.register('assistant'), synapse.register('ada')]);
  const surroundings = { checkout: resolve(checkout), homeserver: synapse.url, servicePort: service.port, clockShift };
  const site = await running.add(Installation.make({ ...surroundings, database: await database.create() }));
  const files = filesOf(bot, owner.userId, database);
  mkdirSync(join(site.folder, 'apps'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(site.folder, name), text);
  await site.start();

  const { user_id, device_id, access_token } = await logIn(synapse.url, owner);
  const login = { user_id, device_id, access_token };
  const ada = await running.add(MatrixUser.resume(synapse.url, login, KEYS));
  const auth = { type: 'm.login.password', identifier: { type: 'm.id.user', user: user_id }, password: owner.password };
  await ada.act((client) =>
    client.getCrypto()!.bootstrapCrossSigning({ authUploadDeviceSigningKeys: (send) => send(auth) as any }),
  );
  const held = await uses(ada, site);

  // The bot stops first, so that neither its database nor its backup is older than anything it did at the homeserver.
  await site.stopBot();
  await site.run('backup', 'backup');
  await ada.stop();
  const facts: Facts = { frozenAt: Date.now(), login, ...held };
  const fixture = new Fixture(JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8')).version, database);
  fixture.write('facts.json', `${JSON.stringify(facts, null, 2)}\n`);
  for (const [name, text] of Object.entries(files)) fixture.write(join('site', name), text);
  fixture.write('master.key', readFileSync(join(site.folder, 'data/master.key')));
  fixture.write('database.br', await database.save(site));
  fixture.write('backup.br', readFileSync(join(site.folder, 'backup')));
  fixture.write('owner-keys.br', await exportKeys(KEYS));
  const homeserver = join(site.folder, 'homeserver.db');
  new Sqlite(synapse.databaseFile).prepare('vacuum into ?').bind(homeserver).run();
  fixture.write('homeserver.br', readFileSync(homeserver));
}

/** Acme takes a key, Birch has OAuth, and Dune is not connected. */
function filesOf({ userId: user, password }, owner: string, { name }: Database) {
  const address = `http://${SERVICE_HOST}`;
  const oauth = { authorize_url: `${address}/authorize`, token_url: `${address}/token`, scopes: ['letters'] };
  return {
    'connect-bot.yaml': yaml({
      matrix: { homeserver: '${HOMESERVER}', user, password },
      owners: [owner],
      public_url: 'http://${LISTEN}',
      listen: '${LISTEN}',
      data_dir: './data',
      ...(name === 'postgres' && { database: '${DATABASE_URL}' }),
      apps: { birch: OAUTH_CLIENT },
      catalog: { dirs: ['./apps'], fetch_documents: false },
      egress: { allow_private: [SERVICE_HOST] },
    }),
    'apps/acme.yaml': yaml(specOf(SERVICE_HOST, 'acme', 'widgets')),
    'apps/birch.yaml': yaml(specOf(SERVICE_HOST, 'birch', 'letters', { fields: undefined, headers: undefined, oauth })),
    'apps/dune.yaml': yaml(specOf(SERVICE_HOST, 'dune', 'stones')),
  };
}

async function uses(ada: MatrixUser, site: Installation) {
  const dm = await opensDm(ada);
  const browser = new Browser(site.url);
  const cardFor = async (text: string) => {
    const request = await ada.says(dm, text);
    return { request, link: new URL(linkIn(await hears(ada, request, '/connect/'))).pathname };
  };

  const acme = await cardFor('list my widgets');
  await asks(ada, dm, ((await browser.opens(acme.link)) as { code: string }).code);
  await browser.submitsKey(acme.link, 'acme', keyOf('ada'));
  await hears(ada, acme.request, 'secret acme data of ada');
  await asks(ada, dm, '!level acme_videos deny');

  const birch = await cardFor('list my letters');
  await browser.signsInWithOAuth(birch.link, 'birch', () => CODE);
  await hears(ada, birch.request, 'secret birch data of ada');
  await asks(ada, dm, '!level birch_create allow');

  const { token } = await site.run('token', 'create', '--label', 'Frozen agent');
  const agent = await agentOn(overHttp(site.url, token));
  const { url } = await agent.call('connection_ask', { spec: specOf(SERVICE_HOST, 'cedar', 'planks'), name: 'cedar' });
  await agent.client.close();
  await browser.submitsKey(url, 'cedar', keyOf('ada-own'));

  const wait = await cardFor('list my stones');
  const approval = { request: await ada.says(dm, 'make a widgets called frozen') };
  await hears(ada, approval.request, 'Shall I do this');
  const { id: lastAnswer } = await hears(ada, await ada.says(dm, 'count my widgets'), 'Counted');
  const message = new MatrixEvent({ room_id: dm, type: 'm.room.message', content: { msgtype: 'm.text', body: '!status' } });
  await ada.act((client) => (client.getCrypto() as any).encryptEvent(message, client.getRoom(dm)));
  return { dm, lastAnswer: lastAnswer!, unsent: message.getWireContent(), token, cookies: [...browser.cookies], wait, approval };
}
