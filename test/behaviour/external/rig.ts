import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { runAgentCommand } from '../../../app/commands/agent/client.ts';
import { createToken } from '../../../connections/tokens/tokens.ts';
import { HOUR } from '../../../core/clock.ts';
import { createApi } from '../../../mcp/api.ts';
import { eachInAWorld, type World } from '../../support/world.ts';
import type { Person } from '../../support/world-people.ts';
import { specOf } from '../../support/world-service.ts';
import { agentOn, overHttp } from '../../unit/mcp/client.ts';

export const ADMIN = 'the-operators-token';
export const REMEMBERING = { kind: 'external', workspace: 'agents/{owner}' };
export const EXTERNAL = { agent: { ...REMEMBERING, fresh_per_task: true }, mcp: { station: true } };

export interface Given {
  id: string;
  source: string;
  room: string;
  event: string;
  headers: Record<string, string>;
  text: string;
}

/** An outside agent that a test moves by hand. It has the folder, the commands' own code, and the official MCP client. */
export class Hand {
  /** How a command is run. An end-to-end test puts the built program here. */
  static terminal = async (args: string[], env: Record<string, string>, stdin: string) => {
    let printed = '';
    const stdout = { write: (text: string) => (printed += text) };
    const terminal = { env, stdin: Readable.from([stdin]), stdout, stderr: { write() {} }, exitCode: 0 };
    expect(await runAgentCommand(args, terminal)).toBe(true);
    return { code: terminal.exitCode, printed };
  };

  readonly folder: string;
  token = '';
  mcp!: Awaited<ReturnType<typeof agentOn>>;
  readonly #world: World;
  readonly #url: string;
  readonly #owner: Person;

  constructor(world: World, url: string, owner: Person) {
    this.#world = world;
    this.#url = url;
    this.#owner = owner;
    this.folder = join(world.folder, 'agents', owner.id);
  }

  async signIn(preview = false) {
    const wanted = { workspace: (await this.#owner.workspace()).id, label: 'Agent', preview };
    this.token = (await this.#world.store.write((tx) => createToken(tx, wanted, 'test'))).token;
    await this.mcp?.client.close();
    this.mcp = await agentOn(overHttp(this.#url, this.token));
    return this;
  }

  path(tray: string, id: string) {
    return join(this.folder, tray, `${id}.txt`);
  }

  names(tray = 'tasks') {
    return readdirSync(join(this.folder, tray)).map((file) => file.replace(/\.txt$/, ''));
  }

  has(tray: string, id: string) {
    return existsSync(this.path(tray, id));
  }

  read(id: string): Given {
    const source = readFileSync(this.path('tasks', id), 'utf8');
    const [, head, text] = /^([\s\S]*?)\ntask: ([\s\S]*)\n$/.exec(source)!;
    const headers = Object.fromEntries(head.split('\n').map((line) => line.split(/: (.*)/, 2)));
    return { id, source, room: headers.channel_id, event: headers.source_message_id, headers, text };
  }

  /** The owner says something, and this is the task that comes of it. */
  async given(text: string, saying?: object): Promise<Given> {
    const before = this.names();
    await this.#owner.says(text, saying);
    const fresh = this.names().filter((name) => !before.includes(name));
    expect(fresh).toHaveLength(1);
    return this.read(fresh[0]);
  }

  resume(wait: string, suffix = '') {
    return this.read(`task-connect-${wait}${suffix}`);
  }

  drops(id: string, headers: Record<string, string | number>, text = 'list my widgets') {
    const head = Object.entries({ id, ...headers }).map(([key, value]) => `${key}: ${value}\n`);
    writeFileSync(this.path('tasks', id), `${head.join('')}task: ${text}\n`);
    return { id, room: String(headers.channel_id ?? '!none'), event: '$none', text } as Given;
  }

  /** Writes the result, and gives the bot the time that it takes to find one. */
  async answers({ id }: Pick<Given, 'id'>, content: string | Buffer) {
    writeFileSync(this.path('results', id), content);
    await this.#world.passes(6000);
  }

  async runs(args: string[], { stdin = '', token = this.token, url = this.#url } = {}) {
    const { code, printed } = await Hand.terminal(args, { CONNECT_BOT_URL: url, CONNECT_BOT_TOKEN: token }, stdin);
    await this.#world.settle();
    return { code, json: printed ? JSON.parse(printed) : undefined };
  }

  /** `card`, `await` or `reauth` with its slugs and flags, for that task. */
  asks({ id, room, event, text }: Given, words: string, ...more: string[]) {
    const owner = more.includes('--owner') ? [] : ['--owner-from-task'];
    const about = ['--room', room, '--reply-to', event, '--task', id, '--request-file', '-', ...owner];
    return this.runs([...words.split(' '), ...about, ...more], { stdin: text });
  }

  async waits(task: Given, words: string, ...more: string[]): Promise<string> {
    const { code, json } = await this.asks(task, `card ${words}`, ...more);
    expect({ code, json }).toMatchObject({ code: 0, json: { wait_id: expect.any(String) } });
    return json.wait_id;
  }

  async calls(tool: string, args: Record<string, unknown>) {
    const answer = await this.mcp.call(tool, args);
    await this.#world.settle();
    return answer;
  }

  execs(toolkit: string, action: string, args?: object) {
    return this.calls('composio_exec', { toolkit, action, arguments: args });
  }

  sends({ id, room, event }: Given, body: string, more: object = {}) {
    return this.calls('room.message.send', { room, body, reply_to: event, operation_id: `${id}:answer`, ...more });
  }
}

/** Gives each test a world with an outside agent for Ada, and a way to get one for somebody else. */
export function eachWithAnAgent(use: (world: World, agent: Hand, agentFor: (owner: Person) => Promise<Hand>) => void) {
  let world: World;
  let server: ReturnType<typeof createServer>;
  const hands: Hand[] = [];
  const specs = (host: string) => ({
    'my-notes': specOf(host, 'my-notes', 'notes', { label: 'My Notes', icon: { glyph: 'N', color: '#336699' } }),
    later: specOf(host, 'later', 'dreams', { coming_soon: true }),
  });
  afterEach(async () => {
    for (const hand of hands.splice(0)) await hand.mcp.client.close();
    await new Promise((closed) => server.close(closed).closeAllConnections());
  });
  eachInAWorld({ config: EXTERNAL, specs }, (each) => {
    world = each;
  });
  beforeEach(async () => {
    const api = () => {
      const { connections, outside } = world.bot;
      return createApi({ connections, outside, adminToken: ADMIN, station: world.options.config?.mcp.station });
    };
    server = createServer(getRequestListener((request) => api().fetch(request), { overrideGlobalObjects: false }));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    async function agentFor(owner: Person) {
      hands.push(await new Hand(world, `http://127.0.0.1:${(server.address() as any).port}`, owner).signIn());
      return hands.at(-1)!;
    }
    use(world, await agentFor(world.ada), agentFor);
    await world.settle();
  });
}

export const refused = (error: string, words = '') => ({ code: 2, json: { error, detail: expect.stringContaining(words) } });

/** The app is connected, and the job that would resume Ada's waits has not run yet. */
export async function signsInUnnoticed(world: World, app: string) {
  const held = {
    key: world.ada.id,
    share: world.ada.id,
    payload: '{"kind":"sweep"}',
    due_at: world.clock.now() + HOUR,
    failures: 1,
  };
  await world.store.write(({ db }) => db.insertInto('jobs').values(held).execute());
  await world.ada.signsIn(app);
}
