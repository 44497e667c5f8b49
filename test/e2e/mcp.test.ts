import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { digest } from '../../core/ids.ts';
import { packagePath } from '../../core/paths.ts';
import { seal } from '../../core/seal.ts';
import { type Bot, startBot } from '../../dev/servers/bot.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { type Synapse, startSynapse } from '../../dev/servers/synapse.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { type Agent, agentOn, ERAS, overHttp, PENDING, problem } from '../unit/mcp/client.ts';

const CLI = packagePath('dist/app/cli.js');

let synapse: Synapse;
let gitea: Gitea;
let bot: Bot;
let botId: string;
let ada: MatrixUser;
let dm: string;
let spec: object;
const agents: Agent[] = [];

beforeAll(async () => {
  await Promise.all([startSynapse().then((it) => (synapse = it)), startGitea().then((it) => (gitea = it))]);
  const [login, owner] = [await synapse.register('assistant'), await synapse.register('ada')];
  botId = login.userId;
  bot = await startBot({ homeserver: synapse.url, login, owners: [owner.userId], gitea });
  ada = await MatrixUser.login(synapse.url, owner);
  dm = await ada.createsDm(botId);
  await ada.sees(dm, botId, 'join');
  const url = `${gitea.url}/swagger.v1.json`;
  spec = {
    label: 'Forge',
    fields: { api_key: { label: 'Access token', secret: true, variable: 'FORGE_TOKEN' } },
    hosts: [new URL(url).host],
    headers: [{ name: 'Authorization', format: 'token {api_key}' }],
    openapi: { url, digest: digest(await (await fetch(url)).text()) },
  };
});

afterAll(async () => {
  await Promise.all(agents.map(({ client }) => client.close()));
  await Promise.all([ada?.stop(), bot?.stop()]);
  await Promise.all([synapse?.stop(), gitea?.stop()]);
});

function command(...args: string[]): Promise<{ exit: unknown; printed: any }> {
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args, '--config', bot.configFile], (error, stdout) =>
      resolve({ exit: error?.code ?? 0, printed: JSON.parse(stdout) }),
    ).stdin?.end(),
  );
}

const newToken = async (...flags: string[]) => (await command('token', 'create', '--owner', ada.id, ...flags)).printed;
const overStdio = (args: string[], env = {}) =>
  new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], env });

async function opened(...args: Parameters<typeof agentOn>) {
  agents.push(await agentOn(...args));
  return agents.at(-1)!;
}

async function eventually<T>(look: () => Promise<T>, done: (found: T) => boolean) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await new Promise((resume) => setTimeout(resume, 100))) {
    const found = await look();
    if (done(found)) return found;
  }
  throw new Error(`Never came true: ${done}\n${bot.log()}`);
}

/** Does what the connect page's script does, in a browser that is new to the bot. */
async function signsIn({ url, name }: { url: string; name: string }) {
  const first = await fetch(url);
  const cookie = first.headers.getSetCookie()[0]!.split(';')[0]!;
  await ada.says(dm, /id="code">([^<]+)/.exec(await first.text())![1]!);
  const headers = { cookie, origin: bot.url, 'content-type': 'application/json' };
  const post = (to: string, body: object) => fetch(to, { method: 'POST', headers, body: JSON.stringify(body) });
  const form = { app: name, method: 'key', fields: {} };
  const prepared = await eventually(
    () => post(`${url}/prepare`, form),
    ({ ok }) => ok,
  );
  const { key, publicKey, binding } = await prepared.json();
  const secrets = { api_key: await seal(publicKey, binding, 'api_key', gitea.token) };
  expect((await post(url, { ...form, key, secrets, levels: {} })).status).toBe(200);
}

/** Makes a call that needs the owner, has her react to its card in the DM, and repeats it for the outcome. */
async function withOwner(call: () => Promise<any>, words: string, reaction: string) {
  const before = new Set(ada.messages(dm).map(({ id }) => id));
  expect(await call()).toEqual(PENDING);
  const card = await ada.waitFor(
    ({ id, sender, content }) =>
      !before.has(id) && sender === botId && !content['m.new_content'] && content.body?.includes(words),
  );
  expect(card).toMatchObject({ room: dm, encrypted: true });
  expect(await call()).toEqual(PENDING);
  await ada.reacts(dm, card.id!, reaction);
  return eventually(call, ({ error }) => error !== 'approval_pending');
}

test.each([
  ['HTTP', 'forge', (token: string) => overHttp(bot.url, token)],
  ['stdio', 'smithy', (token: string) => overStdio([], { CONNECT_BOT_URL: bot.url, CONNECT_BOT_TOKEN: token })],
])(
  'over %s, a client connects Gitea from its own spec and, with the owner, creates and lists an issue',
  async (_, name, transport) => {
    const agent = await opened(transport((await newToken()).token));
    await signsIn(await agent.call('connection_ask', { spec, name }));

    const [create, list] = [`${name}_issue_create_issue`, `${name}_issue_list_issues`];
    const { tools } = await agent.call('tool_search', { keyword: 'create an issue', connection: name, limit: 3 });
    expect(tools).toContainEqual(expect.objectContaining({ name: create, level: 'deny' }));
    expect((await agent.call('connection_show', { name })).tools).toMatchObject({ ask: 0, allow: 0 });
    const repository = { owner: gitea.user, repo: 'website' };
    const title = `Filed through ${name}`;
    const creates = () => agent.runs(create, { ...repository, body: { title } }, { fields: ['number', 'title'] });
    expect(await creates()).toEqual(problem('denied'));

    expect(await withOwner(() => agent.sets(`${name}_*`, 'allow'), 'tools to allow', '❌')).toEqual(problem('declined'));
    expect(await creates()).toEqual(problem('denied'));
    expect(await withOwner(() => agent.sets(create, 'ask'), create, '✅')).toMatchObject({ changed: 1 });
    expect(await withOwner(() => agent.sets(list, 'allow'), list, '✅')).toMatchObject({ changed: 1 });

    const issue = await withOwner(creates, title, '✅');
    expect(issue).toEqual({ number: expect.any(Number), title });
    expect(await creates()).toEqual(issue);
    const listed = await agent.runs(list, repository, { fields: ['number', 'title'] });
    expect(listed.filter((one: any) => one.title === title)).toEqual([issue]);
    expect(await gitea.api('GET', `/repos/${gitea.user}/website/issues/${issue.number}`)).toMatchObject({ title });
    expect(bot.log() + JSON.stringify(ada.received)).not.toContain(gitea.token);
  },
);

test('sandboxed code reaches what is exposed of Gitea, with no key', async () => {
  const { base_url, token, variables } = (await command('env', 'forge')).printed;
  expect(variables).toEqual({ FORGE_TOKEN: '{{forge.api_key}}' });
  const send = (method: string, path: string) =>
    fetch(`${base_url}/api/v1/repos/${gitea.user}/website${path}`, { method, headers: { authorization: `token ${token}` } });
  const listed = await send('GET', '/issues?state=open&limit=1');
  expect(await listed.json()).toMatchObject([{ state: 'open' }]);
  expect(listed.headers.get('link')).toContain(`<${base_url}/api/v1/`);
  expect(await (await send('DELETE', '')).json()).toEqual(problem('denied', 'forge_repo_delete'));
});

test('the commands list and revoke tokens, and register and archive an app', async () => {
  expect(statSync(join(bot.dataDir, 'admin.token')).mode & 0o777).toBe(0o600);
  const { id, token } = await newToken('--preview', '--label', 'Staging');
  expect((await command('token', 'list')).printed.tokens.at(-1)).toMatchObject({
    id,
    owner: ada.id,
    label: 'Staging',
    preview: true,
  });
  const preview = await opened(overHttp(bot.url, token));
  expect(await preview.runs('forge_issue_list_issues')).toEqual(problem('preview'));
  expect(await command('token', 'revoke', id)).toEqual({ exit: 0, printed: { revoked: [id] } });
  await expect(preview.client.listTools()).rejects.toThrow();

  expect((await command('app', 'add', 'mine', gitea.url)).printed).toHaveProperty('key');
  expect(await command('app', 'add', 'mine', gitea.url)).toEqual({ exit: 2, printed: problem('taken') });
  expect((await command('app', 'list')).printed).toEqual({ apps: [{ name: 'mine', url: gitea.url }] });
  expect((await command('app', 'archive', 'mine')).printed).toEqual({ name: 'mine', archived: true });
});

test('a stdio client of either era finds the bot from the configuration, hears when it is down, and outlives a restart', async () => {
  const both = await Promise.all(ERAS.map((era) => opened(overStdio(['--config', bot.configFile]), era)));
  const statuses = () => Promise.all(both.map(async ({ call }) => (await call('connection_show', { name: 'forge' })).status));
  expect(await statuses()).toEqual(['connected', 'connected']);
  await bot.kill('SIGTERM');
  for (const { call } of both) await expect(call('connection_search')).rejects.toThrow('cloud_error');
  expect(await command('mcp')).toEqual({ exit: 2, printed: problem('cloud_error') });
  await bot.restart();
  expect(await statuses()).toEqual(['connected', 'connected']);
});
