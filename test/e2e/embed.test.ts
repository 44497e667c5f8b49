import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { stringify } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { type Account, signIn } from '../../dev/servers/account.ts';
import { reserveBotUrl } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { type Daemon, startDaemon } from '../../dev/servers/daemon.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { ASSISTANT, asks, hears, linkIn, opensDm, pairingCode, saidAbout, showsHeading, submitsToken } from '../support/chat.ts';
import { newProfile } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';

// examples/embed.mjs, run as it is shipped.

const running = new Running();
const folder = mkdtempSync(join(tmpdir(), 'embed-'));
let startHost: () => Promise<Daemon>;
let host: Daemon;
let account: Account;
let gitea: Gitea;
let page: Page;
let ada: MatrixUser;
let guest: MatrixUser;
let dm: string;
let history: string;

async function allAbout(request: string) {
  await asks(ada, dm, '!timezone');
  return saidAbout(ada, request).map(({ content }) => content.body);
}

beforeAll(async () => {
  const started = await running.all([startSynapse(), startGitea(), startBrowser()]);
  const [synapse, , browser] = started;
  gitea = started[1];
  const [login, ...people] = await Promise.all(['assistant', 'ada', 'guest'].map((name) => synapse.register(name)));
  [ada, guest] = await running.all([MatrixUser.login(synapse.url, people[0]), MatrixUser.login(synapse.url, people[1])]);
  account = await signIn(synapse.url, login);
  dm = await ada.createsDm(ASSISTANT, { encrypted: false });
  await account.join(dm);
  history = await ada.says(dm, 'list my repositories');

  const url = await reserveBotUrl();
  const listen = `127.0.0.1:${new URL(url).port}`;
  const config = {
    matrix: { homeserver: '${MATRIX_URL}', user: ASSISTANT, access_token: '${MATRIX_TOKEN}' },
    owners: ada.id,
    listen,
    catalog: { fetch_documents: false },
    apps: { gitea: { base_url: gitea.url } },
    egress: { allow_private: new URL(gitea.url).host },
  };
  writeFileSync(join(folder, 'connect-bot.yaml'), stringify(config));
  const env = { ...process.env, MATRIX_URL: synapse.url, MATRIX_TOKEN: account.accessToken };
  const command = [process.execPath, packagePath('examples/embed.mjs')];
  startHost = () =>
    running.add(startDaemon({ name: 'The example', command, cwd: folder, env, readyUrl: `http://${listen}/readyz` }));
  host = await startHost();
  page = await newProfile(browser);
});

afterAll(async () => {
  await running.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('the host’s own command gets the host’s answer alone, and what was said before gets none', async () => {
  const ping = await ada.says(dm, '!ping');
  await hears(ada, ping, 'pong');
  expect([await allAbout(ping), await allAbout(history)]).toEqual([[expect.stringContaining('pong')], []]);
  expect(statSync(join(folder, 'data')).mode & 0o777).toBe(0o700);
});

test('the host’s tool call brings a Connect card and, across a SIGKILL, one answer', async () => {
  const request = await ada.says(dm, 'how many repositories?');
  await page.goto(linkIn(await hears(ada, request, 'Connect Gitea')));
  await ada.says(dm, await pairingCode(page));
  await showsHeading(page, 'Connect Gitea');
  await host.stop('SIGKILL');
  // A host that has lost its sync token is given old events again.
  rmSync(join(folder, 'sync.json'));
  host = await startHost();
  await submitsToken(page, gitea.token);
  await hears(ada, request, 'You have');

  const listed = await fetch(`${gitea.url}/api/v1/user/repos`, { headers: { authorization: `token ${gitea.token}` } });
  const answer = `You have ${(await listed.json()).length} repositories.`;
  expect(await allAbout(request)).toEqual([expect.stringContaining('Connect Gitea'), expect.stringContaining(answer)]);
  expect(await allAbout(history)).toEqual([]);
});

test('the recipes take what the host passes over', async () => {
  expect(await asks(ada, dm, 'list my repositories')).toContain('sample/private-notes');
});

test('in a shared room, the host’s answer goes to the DM', async () => {
  const room = await ada.createsRoom({ invite: [ASSISTANT, guest.id], encrypted: false });
  await guest.joins(room);
  await ada.sees(room, ASSISTANT, 'join');
  const request = await ada.says(room, 'how many repositories?', { mention: ASSISTANT });
  expect((await hears(ada, request, 'You have')).room).toBe(dm);
  await hears(guest, request, 'your DM');
  expect(guest.syncs.join()).not.toContain('You have');
});

test('invitations stay the host’s to decide', async () => {
  const theirs = await opensDm(guest, { encrypted: false });
  expect(await asks(guest, theirs, '!ping')).toContain('pong');
  expect(await asks(guest, theirs, 'how many repositories?')).toBe('Sorry, I only take requests from my owners.');
});

test('a host with no encryption sends nothing into an encrypted room, and the owner is told', async () => {
  const encrypted = await opensDm(ada);
  const request = await ada.says(encrypted, 'how many repositories?');
  expect((await hears(ada, request, 'That room is encrypted')).room).toBe(dm);
  expect(ada.messages(encrypted, ASSISTANT)).toEqual([]);
});

test('it stops cleanly', async () => {
  expect(await host.stop()).toBe(0);
  expect(host.log()).not.toContain('"level":"error"');
});
