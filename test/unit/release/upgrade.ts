import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { MINUTE } from '../../../core/clock.ts';
import { packagePath } from '../../../core/paths.ts';
import { startSynapse } from '../../../dev/servers/synapse.ts';
import { Browser } from '../../e2e/faults/browser.ts';
import { matrixCall, published } from '../../e2e/operator/site.ts';
import { ASSISTANT, asks, hears, linkIn, saidAbout } from '../../support/chat.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { Running } from '../../support/running.ts';
import { keyOf } from '../../support/world-service.ts';
import { agentOn, overHttp } from '../mcp/client.ts';
import { shiftClock, shiftTo } from './clock.mjs';
import { type Database, type Facts, Fixture } from './fixture.ts';
import { freeze } from './freeze.ts';
import { Installation } from './installation.ts';
import { importKeys } from './owner-keys.ts';
import { CODE, startFixtureService } from './service.ts';
import '../../setup/slow.ts';

/** Today's build on what each release left in this kind of database. With FREEZE, it adds a release's fixture instead. */
export function testUpgrades(database: Database) {
  const { FREEZE } = process.env;
  if (!FREEZE) return describe.each(Fixture.versions(database))('after %s', (version) => upgradeFrom(version, database));
  test(`the release in ${FREEZE} is frozen`, async () => {
    const [running, before] = [new Running(), Fixture.versions(database)];
    await freeze(running, FREEZE, database).finally(() => running.stop());
    expect(Fixture.versions(database)).toHaveLength(before.length + 1);
  });
}

/** What an upgrade does to a spec: one more read and, with OAuth, a scope for it. */
function addTool(file: string, app: string) {
  const spec = parse(readFileSync(file, 'utf8'));
  spec.operations.paths['/archive'] = { get: { operationId: 'archive', summary: 'List the archive' } };
  spec.recipes.push({ say: [`open the ${app} archive`], tool: 'archive', reply: 'Archived: {{ result.text }}' });
  spec.oauth?.scopes.push('archive');
  writeFileSync(file, stringify(spec));
}

/** One conversation, a minute after the freeze by every party's clock. */
function upgradeFrom(version: string, database: Database) {
  const running = new Running();
  const fixture = new Fixture(version, database);
  const facts: Facts = JSON.parse(String(fixture.read('facts.json')));
  const { dm } = facts;
  let synapse, service, clockShift: number, site: Installation, ada: MatrixUser, browser: Browser, before, untouched;

  async function newSite() {
    const surroundings = { checkout: packagePath(), homeserver: synapse.url, servicePort: service.port, clockShift };
    const made = await running.add(Installation.make({ ...surroundings, database: await database.create() }));
    cpSync(fixture.site, made.folder, { recursive: true });
    return made;
  }
  const botsKeys = () => published(synapse.url, facts.login.access_token, ASSISTANT);
  const written = () => service.writes().map(({ path, account, body }) => `${account} ${path} ${JSON.parse(body).name}`);

  beforeAll(async () => {
    clockShift = shiftTo(facts.frozenAt + MINUTE);
    shiftClock(clockShift);
    const homeserver = { durable: true, database: fixture.read('homeserver.br'), clockShift };
    [synapse, service] = await running.all([startSynapse(homeserver), startFixtureService()]);
    before = await botsKeys();
    site = await newSite();
    for (const app of ['acme', 'birch']) addTool(join(site.folder, `apps/${app}.yaml`), app);
    mkdirSync(join(site.folder, 'data'), { mode: 0o700 });
    writeFileSync(join(site.folder, 'data/master.key'), fixture.read('master.key'), { mode: 0o600 });
    await database.load(site, fixture.read('database.br'));
    const stored = await database.schema(site);
    untouched = { backup: await site.run('backup', 'before.backup'), stored, afterwards: await database.schema(site) };
    await site.start();
    await importKeys(version, fixture.read('owner-keys.br'));
    ada = await running.add(MatrixUser.resume(synapse.url, facts.login, version));
    browser = new Browser(site.url);
    for (const [name, value] of facts.cookies) browser.cookies.set(name, value);
  });
  afterAll(() => running.stop());

  test('the bot reads the DM with a room key from before, and answers from the device that it had', async () => {
    const path = `/rooms/${encodeURIComponent(dm)}/send/m.room.encrypted`;
    const { event_id: request } = await matrixCall(synapse.url, path, facts.unsent, facts.login.access_token);
    const answer = await hears(ada, request, 'ada@acme.example');
    const earlier = await ada.waitFor(({ id }) => id === facts.lastAnswer);
    expect(answer.raw.content).toHaveProperty('sender_key', earlier.raw.content.sender_key);
    expect(await botsKeys()).toEqual(before);
  });

  test('a backup before the first start upgrades nothing', () => {
    expect(untouched.backup).toMatchObject({ master_keys: true });
    expect(untouched.afterwards).toEqual(untouched.stored);
  });

  test('a ciphertext from before that is posted again does nothing', async () => {
    const { raw } = await ada.waitFor(({ id }) => id === facts.approval.request);
    const path = `/rooms/${encodeURIComponent(dm)}/send/m.room.encrypted`;
    const { event_id: replay } = await matrixCall(synapse.url, path, raw.content, facts.login.access_token);
    await asks(ada, dm, '!timezone');
    expect(saidAbout(ada, replay)).toEqual([]);
  });

  test('the open approval has a number', async () => {
    expect(await asks(ada, dm, '!status')).toContain('“yes 1”');
  });

  test('"yes" runs the write whose approval was open', async () => {
    expect(written()).toEqual([]);
    await ada.says(dm, 'yes');
    await hears(ada, facts.approval.request, 'Made frozen');
    expect(written()).toEqual(['ada /acme/things frozen']);
  });

  test('the browser is still paired', async () => {
    expect(await browser.readsSettings()).toContain('ada@acme.example');
  });

  test('a sign-in on the card from before answers the request that was waiting', async () => {
    expect(await browser.opens(facts.wait.link)).toEqual({ page: 'form', app: 'dune' });
    await browser.submitsKey(facts.wait.link, 'dune', keyOf('ada'));
    expect((await hears(ada, facts.wait.request, 'Found')).content.body).toContain('secret dune data of ada');
  });

  test('the key account works', async () => {
    expect(await asks(ada, dm, 'list my widgets')).toContain('secret acme data of ada');
  });

  test('a tool that the upgrade added gets one card for its level, and the request resumes', async () => {
    const request = await ada.says(dm, 'open the acme archive');
    const link = new URL(linkIn(await hears(ada, request, 'Review Acme'))).pathname;
    expect(service.seen.map(({ path }) => path)).not.toContain('/acme/archive');
    await browser.savesLevels(link, 'acme');
    await hears(ada, request, 'Archived: secret acme data of ada');
  });

  test('the OAuth account works, and so does its refresh token', async () => {
    expect(await asks(ada, dm, 'list my letters')).toContain('secret birch data of ada-signed-in');
    service.revoked.add('ada-signed-in');
    expect(await asks(ada, dm, 'count my letters')).toContain('secret birch data of ada-refreshed');
  });

  test('a new tool that needs a wider scope takes one card too, with the sign-in', async () => {
    const request = await ada.says(dm, 'open the birch archive');
    const link = new URL(linkIn(await hears(ada, request, 'sign in again as'))).pathname;
    service.revoked.clear();
    await browser.signsInWithOAuth(link, 'birch', ({ searchParams }) =>
      searchParams.get('scope') === 'letters archive' ? CODE : '',
    );
    await hears(ada, request, 'Archived: secret birch data of ada');
    service.revoked.add('ada-signed-in');
  });

  test('the levels hold', async () => {
    expect(await asks(ada, dm, 'find widgets videos')).toContain('acme_videos');
    expect(service.seen.map(({ path }) => path)).not.toContain('/acme/videos');
    expect(await asks(ada, dm, 'make a letters called unasked')).toContain('Made unasked');
  });

  test("the owner's own spec works", async () => {
    expect(await asks(ada, dm, '!call cedar_list')).toContain('secret cedar data of ada-own');
  });

  test('the API token works', async () => {
    const agent = await agentOn(overHttp(site.url, facts.token));
    expect(await agent.runs('acme_list').finally(() => agent.client.close())).toEqual({ text: 'secret acme data of ada' });
  });

  test('the bot has logged no error', () => {
    expect(site.log().match(/^.*"level":(50|60|"error"|"fatal").*$/gm)).toBeNull();
  });

  test('the backup restores: the owner hears what was open, the accounts work, and no write is repeated', async () => {
    await site.stopBot();
    const [restored, writes] = [await newSite(), written()];
    writeFileSync(join(restored.folder, 'backup'), fixture.read('backup.br'));
    expect(await restored.run('restore', 'backup')).toMatchObject({ open_requests: 2 });
    await restored.start();
    const note = await ada.waitFor(({ content }) => content.body?.includes('restored from a backup'));
    expect(note.content.body).toMatch(/list my stones.*called frozen/s);
    expect(await asks(ada, dm, 'list my widgets')).toContain('secret acme data of ada');
    expect(await asks(ada, dm, 'list my letters')).toContain('secret birch data of ada-refreshed');
    expect(written()).toEqual(writes);

    // A restore makes its tables anew, so a difference means that a released migration was edited.
    await restored.stopBot();
    expect(await database.schema(site)).toEqual(await database.schema(restored));
  });
}
