import { randomBytes } from 'node:crypto';
import type { Browser, Page } from 'playwright-core';
import { MINUTE } from '../../core/clock.ts';
import { type Account, signIn } from '../../dev/servers/account.ts';
import { type Bot, reserveBotUrl, startBot } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { serveClients } from '../../dev/servers/clients.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { type Google, startGoogle } from '../../dev/servers/google/google.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { egressPids, isRunning, logEntries, MOVABLE_CLOCK, timePasses, until } from '../support/bot-process.ts';
import {
  ASSISTANT,
  asks,
  hears,
  linkIn,
  opensDm,
  pairingCode,
  saidAbout,
  showsHeading,
  signsInAtGoogle,
  submitsToken,
} from '../support/chat.ts';
import { Hydrogen, newProfile, screenshot } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { type Recorder, startRecorder } from '../support/recorder.ts';
import { Running } from '../support/running.ts';
import { filesIn, recordRequests, type Sample, sample, sightings } from '../support/secret-search.ts';

// One story, told in order. Ada types in Hydrogen, and her phone, a second device, keeps a record. Bea is another owner.

const WRONG_TOKEN = randomBytes(20).toString('hex');
const running = new Running();
const browserRequests: Sample[] = [];
const dataFiles: Sample[] = [];
let bot: Bot;
let browser: Browser;
let gitea: Gitea;
let giteaDoor: Recorder;
let google: Google;
let ada: Hydrogen;
let phone: MatrixUser;
let bea: MatrixUser;
let stranger: MatrixUser;
let script: Account;
let dm: string;
let beasDm: string;

async function anotherBrowser() {
  const page = await newProfile(browser);
  recordRequests(page.context(), browserRequests);
  return page;
}

async function newTab(beside: Page, url: string) {
  const tab = await beside.context().newPage();
  await tab.goto(url);
  return tab;
}

/** The bodies of all that the bot has to say about one of Ada's requests. */
async function allAbout(request: string) {
  await asks(phone, dm, '!timezone');
  return saidAbout(phone, request).map(({ content }) => content.body);
}

beforeAll(async () => {
  const publicUrl = await reserveBotUrl();
  const started = await running.all([startSynapse(), startGitea(), startGoogle({ publicUrl })]);
  const [synapse] = started;
  [, gitea, google] = started;
  giteaDoor = await running.add(startRecorder(gitea.url));
  const [login, ...people] = await Promise.all(['assistant', 'ada', 'bea', 'stranger'].map((name) => synapse.register(name)));
  const owners = [people[0].userId, people[1].userId];
  const apps = { gitea: { ...gitea, url: giteaDoor.url }, google };
  const config = { log: { level: 'debug' } };
  [bot, phone, bea, stranger] = await running.all([
    startBot({ homeserver: synapse.url, login, owners, publicUrl, ...apps, config, nodeFlags: MOVABLE_CLOCK }),
    MatrixUser.login(synapse.url, people[0]),
    MatrixUser.login(synapse.url, people[1]),
    MatrixUser.login(synapse.url, people[2]),
  ]);
  script = await signIn(synapse.url, people[0]);
  const clients = await running.add(serveClients(synapse.url));
  browser = await running.add(startBrowser());
  [dm, beasDm] = await Promise.all([opensDm(phone), opensDm(bea)]);
  ada = new Hydrogen(await anotherBrowser());
  await ada.page.goto(clients.hydrogenUrl(people[0], dm));
  await ada.composer.waitFor();
});

afterAll(() => running.stop());

describe('Gitea, with a token', () => {
  let request: string;
  let link: string;
  let tab: Page;
  let staleTab: Page;

  test('a request in the encrypted DM gets a Connect card', async () => {
    request = await ada.send('list my repositories');
    const card = await hears(phone, request, 'Connect Gitea');
    link = linkIn(card);
    expect(card).toMatchObject({
      room: dm,
      encrypted: true,
      content: { msgtype: 'm.text', 'm.mentions': { user_ids: [phone.id] } },
    });
    expect(card.content.body).toContain(link);
    expect(JSON.stringify(card.content['space.ag2.connector'])).toContain('gitea');
    expect(giteaDoor.exchanges).toEqual([]);
  });

  test('a preview of the link learns nothing and spends nothing', async () => {
    for (const method of ['HEAD', 'GET', 'GET']) {
      const response = await fetch(link, { method });
      expect(response.status).toBe(200);
      expect([...response.headers].join() + (await response.text())).not.toMatch(/gitea|@ada/i);
    }
  });

  test('forwarded, it connects nothing, even for another owner who is signed in', async () => {
    const page = await anotherBrowser();
    await page.goto(link);
    expect(await asks(bea, beasDm, await pairingCode(page))).toContain('I don’t know that code');
    await page.reload();
    await showsHeading(page, 'Confirm that it’s you');

    await page.goto(`${bot.url}/settings`);
    expect(await asks(bea, beasDm, await pairingCode(page))).toContain('is signed in as you');
    await page.getByRole('heading', { name: 'Integrations' }).waitFor();
    expect((await page.goto(link))?.status()).toBe(403);
    await showsHeading(page, 'This link is for someone else');
    expect(await page.locator('input').count()).toBe(0);
    await page.context().close();
  });

  test('pairing works when the page is closed before the code is sent', async () => {
    const first = await ada.clickLink('Connect Gitea');
    const code = await pairingCode(first);
    await first.close();
    await ada.send(code.toLowerCase());
    tab = await ada.clickLink('Back to the page');
    await showsHeading(tab, 'Connect Gitea');
    // The card's own link has outlived the previews and the forwarding.
    staleTab = await newTab(tab, link);
    await showsHeading(staleTab, 'Connect Gitea');
  });

  test('a wrong token is refused on the page', async () => {
    await submitsToken(tab, WRONG_TOKEN);
    await tab.locator('#problem').waitFor();
    await screenshot(tab, 'main-job-wrong-token');
    expect(await tab.locator('#problem').innerText()).toContain('Gitea');
    expect(giteaDoor.exchanges).toMatchObject([{ authorization: `token ${WRONG_TOKEN}`, status: 401 }]);
    expect(await allAbout(request)).toHaveLength(1);
  });

  test('the link still works, and the right token brings one answer with no further message', async () => {
    await tab.reload();
    await submitsToken(tab, gitea.token);
    await showsHeading(tab, 'Connected');
    await ada.repliesTo('list my repositories').getByText('sample/private-notes').waitFor();
    dataFiles.push(...filesIn(bot.dataDir));

    expect(await allAbout(request)).toEqual([
      expect.stringContaining('Connect Gitea'),
      expect.stringMatching(/^Gitea is connected\./),
    ]);
    expect(saidAbout(phone, request)[1]).toMatchObject({ room: dm, encrypted: true });
    const listings = giteaDoor.exchanges.filter(({ path }) => path === '/api/v1/user/repos');
    expect(listings).toMatchObject([{ authorization: `token ${gitea.token}`, status: 200 }]);
  });

  test('once used it connects nothing, not even from a form that was open already', async () => {
    const before = giteaDoor.exchanges.length;
    expect((await fetch(link)).status).toBe(410);
    await submitsToken(staleTab, gitea.token);
    await showsHeading(staleTab, 'This link has been used');
    expect(giteaDoor.exchanges).toHaveLength(before);
    await Promise.all([tab.close(), staleTab.close()]);
  });
});

test('Google Calendar, with OAuth, answers "what\'s on my calendar tomorrow?"', async () => {
  const request = await ada.send("what's on my calendar tomorrow?");
  const tab = await ada.clickLink('Connect Google Calendar');
  await signsInAtGoogle(tab, google.accounts[0]);
  await tab.close();
  await ada.repliesTo('my calendar tomorrow').getByText('Sample: design review').waitFor();

  const [, answer, ...more] = await allAbout(request);
  expect(answer.match(/Sample: [\w -]+\w/g)).toEqual(['Sample: team stand-up', 'Sample: design review', 'Sample: dentist']);
  expect(more).toEqual([]);
  expect(google.requests.find(({ path }) => path.startsWith('/o/oauth2/v2/auth?'))?.path).toContain('code_challenge_method=S256');
  const reads = google.requests.filter(({ path }) => path.includes('/events?'));
  expect(new Set(reads.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${google.tokens[0]}`]));
});

test('a stranger gets no card and no data, and cannot tell what is connected', async () => {
  const before = [giteaDoor.exchanges.length, google.requests.length];
  const theirDm = await stranger.createsDm(ASSISTANT);
  await stranger.says(theirDm, 'list my repositories');
  await stranger.sees(theirDm, ASSISTANT, 'leave');

  const room = await phone.createsRoom({ invite: [ASSISTANT, stranger.id] });
  await stranger.joins(room);
  await stranger.sees(room, ASSISTANT, 'join');
  const connected = await asks(stranger, room, `${ASSISTANT} list my repositories`);
  const missing = await asks(stranger, room, `${ASSISTANT} show my inbox`);

  expect([connected, missing]).toEqual(Array(2).fill('Sorry, I only take requests from my owners.'));
  expect([...stranger.messages(theirDm, ASSISTANT), ...stranger.messages(room, ASSISTANT)]).toHaveLength(2);
  expect(JSON.stringify(stranger.received)).not.toMatch(/\/connect\/|space\.ag2|private-notes/);
  expect([giteaDoor.exchanges.length, google.requests.length]).toEqual(before);
});

test('a lapsed link connects nothing, not even from a form that was open already', async () => {
  const link = linkIn(await hears(bea, await bea.says(beasDm, 'list my repositories')));
  const page = await anotherBrowser();
  await page.goto(link);
  await bea.says(beasDm, await pairingCode(page));
  await showsHeading(page, 'Connect Gitea');
  await hears(bea, await bea.says(beasDm, '!timezone'));
  const before = giteaDoor.exchanges.length;

  await timePasses(bot, 15 * MINUTE);
  const response = await fetch(link);
  expect([response.status, await response.text()]).toEqual([410, expect.stringContaining('This link has lapsed')]);
  await submitsToken(page, gitea.token);
  await page.getByText('That link had lapsed, so here is a new one').waitFor();
  expect(page.url()).not.toBe(link);
  expect(giteaDoor.exchanges).toHaveLength(before);
  expect(JSON.stringify(bea.received)).not.toContain('private-notes');
  await page.context().close();
});

test('an egress that is killed comes back, and a request made meanwhile is answered', async () => {
  const [egress] = egressPids(bot);
  process.kill(egress, 'SIGKILL');
  await until('the bot to notice', () => bot.log().includes('the egress died'));
  const request = await ada.send('list my open issues');
  await hears(phone, request);
  expect(await allAbout(request)).toEqual([expect.stringContaining('Sample: add a dark theme')]);
  expect(egressPids(bot).map(isRunning)).toEqual([false, true]);
  expect((await fetch(`${bot.url}/readyz`)).status).toBe(200);
});

test('after SIGKILL, a request buried under 150 events is answered, and an earlier card still brings one answer', async () => {
  const waiting = await ada.send('show my inbox');
  const link = linkIn(await hears(phone, waiting, 'Connect Gmail'));
  expect(await bot.kill('SIGKILL')).toBe('SIGKILL');
  await until('the egress to follow its parent', () => !egressPids(bot).some(isRunning));
  dataFiles.push(...filesIn(bot.dataDir));

  // Under a room key that the bot has never had.
  await phone.act((client) => client.getCrypto()!.forceDiscardSession(dm));
  const buried = await phone.says(dm, 'list the issues in sample/garden-planner');
  await ada.page.goto('about:blank');
  await phone.waitFor(({ id }) => id === buried);
  const notes = `/rooms/${encodeURIComponent(dm)}/send/m.room.message`;
  const note = { msgtype: 'm.notice', body: 'A note' };
  await Promise.all(Array.from({ length: 150 }, (_, at) => script.api('PUT', `${notes}/${at}`, note)));
  await bot.restart();
  await hears(phone, buried);
  expect(phone.received.find(({ id }) => id === buried)?.encrypted).toBe(true);

  await ada.page.goto(link);
  await signsInAtGoogle(ada.page, google.accounts[0]);
  await hears(phone, waiting, 'your parcel');
  expect(await allAbout(buried)).toEqual([expect.stringContaining('Sample: export the sowing calendar')]);
  expect(await allAbout(waiting)).toEqual([expect.stringContaining('Connect Gmail'), expect.stringContaining('your parcel')]);
});

test('over the whole story, restart included, nothing was said twice', () => {
  const replies = phone
    .messages(dm, phone.id)
    .filter(({ content }) => content.msgtype === 'm.text')
    .map(({ id }) => saidAbout(phone, id!));
  const answers = replies.map((said) => said.filter(({ content }) => !content['space.ag2.connector']).length);
  expect(answers.length).toBeGreaterThan(10);
  expect(answers).toEqual(answers.map(() => 1));
});

test('SIGTERM stops it cleanly, with its egress', async () => {
  dataFiles.push(...filesIn(bot.dataDir));
  expect(egressPids(bot).filter(isRunning)).toHaveLength(1);
  expect(await bot.kill('SIGTERM')).toBe(0);
  expect(egressPids(bot).filter(isRunning)).toEqual([]);
  await expect(fetch(`${bot.url}/healthz`)).rejects.toThrow();
  expect(logEntries(bot).filter(({ level }) => level === 'error')).toMatchObject([{ msg: 'the egress died' }]);
  dataFiles.push(...filesIn(bot.dataDir));
});

describe('the keys and tokens', () => {
  const secrets = () => [gitea.token, WRONG_TOKEN, google.settings.client_secret, ...google.tokens];
  const matrixEvents = () =>
    [phone, bea, stranger].flatMap(({ id, received, syncs }) => [...received, ...syncs].map((each) => sample(id, each)));

  // Each place comes with something that is known to be there, so that an empty or unreadable record cannot pass.
  test.each([
    ['request from a browser', () => browserRequests, '"secrets":{"access_token":"'],
    ['file in the data folder', () => dataFiles, 'list my repositories'],
    ['log line', () => [sample('the log', bot.log())], 'the egress is listening'],
    ['Matrix event, as sent or as decrypted', matrixEvents, 'sample/private-notes'],
  ])('are in no %s', (_, samples, known) => {
    expect(sightings(known, samples())).not.toEqual([]);
    expect(google.tokens).toHaveLength(4);
    for (const secret of secrets()) expect(sightings(secret, samples())).toEqual([]);
  });

  test('the search covered the write-ahead log, and every event from the bot was readable', () => {
    expect(sightings('list my repositories', dataFiles)).toEqual(expect.arrayContaining(['bot.db', 'bot.db-wal']));
    const unread = phone.received.filter(
      ({ room, sender, type }) => room === dm && sender === ASSISTANT && type === 'm.room.encrypted',
    );
    expect(unread).toEqual([]);
  });

  test('the same search finds them at the services, and in each encoding', () => {
    const services = [sample('Gitea', giteaDoor.exchanges), sample('Google', google.requests)];
    expect([gitea.token, WRONG_TOKEN, google.tokens[0]].map((secret) => sightings(secret, services))).toEqual([
      ['Gitea'],
      ['Gitea'],
      ['Google'],
    ]);

    const bytes = Buffer.from(gitea.token);
    const planted = [
      ...['', 'a', 'a:', 'token '].map((before) => sample(`base64 after "${before}"`, btoa(`${before + gitea.token}!`))),
      sample('hex', bytes.toString('hex')),
      sample('upper case', gitea.token.toUpperCase()),
      sample('percent', [...bytes].map((byte) => `%${byte.toString(16)}`).join('')),
      sample('a Buffer as JSON', bytes),
      { where: 'UTF-16', bytes: Buffer.from(`key ${gitea.token}`, 'utf16le') },
      { where: 'packed', bytes: Buffer.from(`00${gitea.token}`, 'hex') },
    ];
    expect(sightings(gitea.token, planted)).toEqual(planted.map(({ where }) => where));
  });
});
