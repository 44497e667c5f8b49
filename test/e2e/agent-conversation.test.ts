import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Page } from 'playwright-core';
import { digest } from '../../core/ids.ts';
import { packagePath } from '../../core/paths.ts';
import { type Bot, startBot } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { until } from '../support/bot-process.ts';
import {
  ASSISTANT,
  asks,
  bytesOf,
  hears,
  linkIn,
  opensDm,
  pairingCode,
  saidAbout,
  shares,
  showsHeading,
} from '../support/chat.ts';
import { newProfile } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';
import { filesIn, sample, sightings } from '../support/secret-search.ts';
import { startLarder } from './larder.ts';

// One conversation, in Ada's encrypted DM, with an outside agent that follows the shipped skill.

const [WRONG_KEY, KEY, NEW_KEY] = [1, 2, 3].map(() => `lk_${randomBytes(12).toString('hex')}`);
/** One whose date is not UTC's just now. */
const ZONE = new Date().getUTCHours() < 10 ? 'Pacific/Pago_Pago' : 'Pacific/Kiritimati';
const photo = randomBytes(200_000);

const running = new Running();
const folder = mkdtempSync(join(tmpdir(), 'agent-conversation-'));
const agents = new Map<string, ChildProcess>();
let watching: NodeJS.Timeout | undefined;
let shown = '';
let complaints = '';
let larder: Awaited<ReturnType<typeof startLarder>>;
let bot: Bot;
let page: Page;
let ada: MatrixUser;
let dm: string;

beforeAll(async () => {
  const started = await running.all([startSynapse(), startLarder(KEY)]);
  const [synapse] = started;
  [, larder] = started;
  const [login, owner] = await Promise.all(['assistant', 'ada'].map((name) => synapse.register(name)));
  const config = {
    agent: { kind: 'external', workspace: folder },
    mcp: { station: true },
    egress: { allow_private: [new URL(larder.url).host] },
  };
  [bot, ada] = await running.all([
    startBot({ homeserver: synapse.url, login, owners: [owner.userId], config }),
    MatrixUser.login(synapse.url, owner),
  ]);
  page = await newProfile(await running.add(startBrowser()));
  dm = await opensDm(ada);
  await asks(ada, dm, `!timezone ${ZONE}`);

  mkdirSync(join(folder, 'bin'));
  symlinkSync(packagePath('dist/app/cli.js'), join(folder, 'bin/connect-bot'));
  const PATH = [join(folder, 'bin'), dirname(process.execPath)].join(delimiter);
  const created = execFileSync('connect-bot', ['token', 'create', '--config', bot.configFile], { env: { PATH } });
  const env = { PATH, CONNECT_BOT_URL: bot.url, CONNECT_BOT_TOKEN: JSON.parse(String(created)).token };
  watching = setInterval(() => {
    for (const file of readdirSync(join(folder, 'tasks'))) {
      const id = /^(task-.+)\.txt$/.exec(file)?.[1];
      if (!id || agents.has(id)) continue;
      const agent = spawn(process.execPath, [packagePath('test/e2e/skill-agent.mjs'), id], { cwd: folder, env });
      agent.stdout.on('data', (text) => (shown += text));
      agent.stderr.on('data', (text) => (complaints += text));
      agents.set(id, agent);
    }
  }, 100);
});

afterAll(async () => {
  clearInterval(watching);
  await Promise.all([...agents.values()].map((agent) => agent.kill() && once(agent, 'exit')));
  await running.stop();
  rmSync(folder, { recursive: true });
});

afterEach(() => expect(complaints).toBe(''));

/** For each request, all that the bot may ever say about it: its cards, and then its one answer. */
const script = new Map<string, string[]>();

async function isAnswered(request: string, answer: string, ...cards: string[]) {
  script.set(request, [...cards, answer]);
  await hears(ada, request, answer);
}

const writes = () => larder.requests.filter((line) => !line.startsWith('GET'));

async function typesKey(key: string) {
  await page.getByLabel('API key').fill(key);
  await page.getByRole('button', { name: /^(Rec|C)onnect$/ }).click();
}

/** An approval's card is no reply, since a call over MCP need not be for any request. */
async function approves(words: string, writesSoFar: number) {
  await ada.waitFor(
    ({ sender, content }) => sender === ASSISTANT && content.body?.includes(words) && content.body.includes('❌'),
  );
  expect(writes()).toHaveLength(writesSoFar);
  await ada.says(dm, 'yes');
}

test('a question, a new service, an approval, files, a new sign-in and a kill give each request one answer', async () => {
  // A question, a bare answer, a new service, a wrong key and the right one.
  const request = await ada.says(dm, `what expires today in my Larder? Its API is at ${larder.url}/openapi.json`);
  const { raw } = await ada.waitFor(({ id }) => id === request);
  const today = new Date(raw.origin_server_ts).toLocaleDateString('sv', { timeZone: ZONE });
  await isAnswered(request, `Do opened jars count too? I will list what expires by ${today}`);

  const yes = await ada.says(dm, 'yes');
  await page.goto(linkIn(await hears(ada, yes, 'Connect Larder')));
  await asks(ada, dm, await pairingCode(page));
  await page.getByText('An agent wrote this connection.').waitFor();
  await page.getByRole('radiogroup', { name: 'Read' }).getByLabel('Allow').check();
  await page.getByRole('radiogroup', { name: 'Write' }).getByLabel('Ask').check();
  await typesKey(WRONG_KEY);
  await page.getByRole('alert').filter({ hasText: 'did not accept' }).waitFor();
  await typesKey(KEY);
  await showsHeading(page, 'Connected');
  await isAnswered(yes, 'You have pickles.', 'Connect Larder');
  expect(larder.requests).toEqual(['GET /me', 'GET /me', `GET /jars?by=${today}&opened=true`]);

  // A write waits for its approval.
  const honey = await ada.says(dm, 'add honey to my Larder');
  await approves('name: honey', 0);
  await isAnswered(honey, 'Added honey.');

  // A file goes to the service and comes back, byte for byte.
  const upload = await shares(ada, dm, 'my shelf.png', photo, 'keep this in my Larder', 'image/png');
  await approves('Store the photo', 1);
  await isAnswered(upload, 'Stored my shelf.png, of 200000 bytes.');
  expect(digest(larder.photo)).toBe(digest(photo));

  await isAnswered(await ada.says(dm, 'send me the photo from my Larder'), 'This is your shelf.');
  const sent = await ada.waitFor(({ sender, content }) => sender === ASSISTANT && content.filename === 'shelf.png');
  expect(digest(await bytesOf(ada, sent))).toBe(digest(photo));

  // A signed-out account gets a Reconnect card, and the request its answer.
  larder.key = NEW_KEY;
  const stale = await ada.says(dm, 'what is in my Larder?');
  await page.goto(linkIn(await hears(ada, stale, 'Reconnect Larder')));
  await typesKey(NEW_KEY);
  await isAnswered(stale, 'You have pickles and honey.', 'Reconnect Larder');

  // The bot is killed while the service holds a write, and the agent’s retry does not send it again.
  const killed = new Promise((resolve) => (larder.afterAdding = () => bot.kill('SIGKILL').then(resolve)));
  const jam = await ada.says(dm, 'add jam to my Larder');
  await approves('name: jam', 2);
  expect(await killed).toBe('SIGKILL');
  await until('the agent to miss the bot', () => shown.includes('cloud_error'));
  await bot.restart();
  await isAnswered(jam, 'Please check in Larder.');
  await isAnswered(await ada.says(dm, 'what is in my Larder?'), 'You have pickles and honey and jam.');

  // Each request had one answer, each write went once, the bot typed, and the agent saw no key.
  await until('the folders to empty', () => ['tasks', 'results'].every((tray) => readdirSync(join(folder, tray)).length === 0));
  await asks(ada, dm, '!timezone');
  expect(script.size).toBe(8);
  for (const [request, said] of script) {
    const texts = saidAbout(ada, request).filter(({ content }) => !content.file);
    expect(texts.map(({ content }) => content.body)).toEqual(said.map((words) => expect.stringContaining(words)));
  }
  const replies = [...script.keys()].flatMap((each) => saidAbout(ada, each)).filter(({ content }) => !content.file);
  const others = ada.messages(dm, ASSISTANT).filter((each) => !replies.includes(each) && !each.content['m.new_content']);
  expect(others.map(({ content }) => content.body)).toEqual(
    [ZONE, 'is signed in as you', 'name: honey', 'Store the photo', 'shelf.png', 'name: jam', ZONE].map((words) =>
      expect.stringContaining(words),
    ),
  );
  expect(ada.messages(dm).filter(({ encrypted }) => !encrypted)).toEqual([]);
  expect(writes()).toEqual(['POST /jars', 'PUT /photo', 'POST /jars']);

  const typists = () =>
    ada.received.filter(({ type, room }) => type === 'm.typing' && room === dm).map(({ content }) => content.user_ids);
  expect(typists()).toContainEqual([ASSISTANT]);
  await until('the typing to end', () => typists().at(-1).length === 0);

  // The service put the key in this field.
  expect(shown).toContain('read_with');
  const seen = [sample('what the agent was shown', shown), sample('the chat', ada.messages(dm)), ...filesIn(folder)];
  expect([WRONG_KEY, KEY, NEW_KEY].flatMap((key) => sightings(key, seen))).toEqual([]);
});
