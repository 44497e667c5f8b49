import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { type Bot, startBot } from '../../dev/servers/bot.ts';
import { serveOnLoopback } from '../../dev/servers/loopback.ts';
import { type Synapse, startSynapse } from '../../dev/servers/synapse.ts';
import { tidily } from '../load.ts';
import { Owner } from './owner.ts';
import { Page } from './page.ts';

/** One owner, their DM with one bot, and their browser. */
export interface Chat {
  bot: Bot;
  botId: string;
  owner: Owner;
  dm: string;
  page: Page;
}

export interface Stage {
  synapse: Synapse;
  serviceUrl: string;
  owner: Owner;
  /** The built bot, with `apps` small apps named "shelf0" and so on. Every user on the homeserver is an owner. */
  bot(name: string, apps: number, config?: object): Promise<Chat>;
  echo(): Promise<{ pid: number; dm: string }>;
}

/** Long enough for an edit and the syncs of the step before to end, as they do while a person reads. */
export const PAUSE = 150;
export const KEY = 'sk_benchmark_0123456789';
export const ANSWER = 'Sprocket';
const WIDGETS = Array.from({ length: 5 }, (_, index) => ({ id: index, name: `${ANSWER} ${index}` }));
/** Passes the check of each app that a row connects. */
const ME = { id: 1, login: 'ada', data: { viewer: { id: '1', email: 'ada' } } };

/** Runs `work` beside one Synapse with rate limits off, and a service on loopback. */
export function onStage<T>(work: (stage: Stage) => Promise<T>): Promise<T> {
  return tidily(async (defer) => {
    const started = async <S extends { stop(): unknown }>(starting: Promise<S>): Promise<S> => {
      const service = await starting;
      defer(() => service.stop());
      return service;
    };
    const synapse = await started(startSynapse());
    const service = await started(serveOnLoopback(({ url }) => Response.json(url.endsWith('/widgets') ? WIDGETS : ME)));
    const owner = await started(Owner.login(synapse.url, await synapse.register('ada')));
    const { host } = new URL(service.url);

    const bot: Stage['bot'] = async (name, apps, more) => {
      const folder = await mkdtemp(join(tmpdir(), 'bench-apps-'));
      defer(() => rm(folder, { recursive: true }));
      for (let index = 0; index < apps; index++)
        await writeFile(join(folder, `shelf${index}.yaml`), stringify(shelf(index, host)));
      const config = {
        catalog: { dirs: [folder], fetch_documents: false },
        egress: { allow_private: [host] },
        limits: { requests_per_minute: 1_000_000 },
        ...more,
      };
      const login = await synapse.register(name);
      const running = await started(startBot({ homeserver: synapse.url, login, owners: ['@*:localhost'], config }));
      const dm = await owner.opensDm(login.userId);
      const page = await new Page().pair(running.url, (code) => owner.asks(dm, code, 'signed in'));
      return { bot: running, botId: login.userId, owner, dm, page };
    };

    const echo: Stage['echo'] = async () => {
      const login = await synapse.register('echo');
      const env = { ECHO_BOT: JSON.stringify({ homeserver: synapse.url, login }) };
      const child = fork(packagePath('dist/bench/chat/echo-bot.js'), { env });
      defer(() => child.kill());
      await once(child, 'message');
      return { pid: child.pid ?? 0, dm: await owner.opensDm(login.userId) };
    };

    return work({ synapse, serviceUrl: service.url, owner, bot, echo });
  });
}

export function requestFor(app: number): string {
  return `list my shelf${app} widgets`;
}

/** The main job once, for an app that is not connected, and then the request again. `between` runs before each timed step. */
export async function timeMainJob(
  { owner, dm, page }: Chat,
  app: number,
  between: () => Promise<unknown>,
): Promise<{ card: number; resume: number; answer: number }> {
  await between();
  const card = await owner.asks(dm, requestFor(app), '/connect/');
  await between();
  const posted = await page.connect(card.body, `shelf${app}`, 'api_key', KEY);
  const resumed = await owner.hears(card.request, ANSWER);
  await between();
  const answer = await owner.asks(dm, requestFor(app), ANSWER);
  return { card: card.took, resume: resumed.at - posted, answer: answer.took };
}

function shelf(index: number, host: string): object {
  const paths = { '/me': { get: { operationId: 'me' } }, '/widgets': { get: { operationId: 'list_widgets' } } };
  return {
    label: `WorkspaceApps${index}`,
    fields: { api_key: { label: 'API key', secret: true } },
    hosts: [host],
    base_url: `http://${host}`,
    headers: [{ name: 'Authorization', format: 'Bearer {api_key}' }],
    keywords: [`shelf${index}`],
    check: { tool: 'me', label: 'login', id: 'id' },
    operations: { openapi: '3.0.3', paths },
    recipes: [{ say: [requestFor(index)], tool: 'list_widgets' }],
  };
}
