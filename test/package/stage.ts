import { execFile, type SpawnOptions, spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Browser, Page } from 'playwright-core';
import { startBrowser } from '../../dev/servers/browser.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { lastLines } from '../../dev/servers/machine.ts';
import { type Login, type Synapse, startSynapse } from '../../dev/servers/synapse.ts';
import { ASSISTANT, asks, hears, linkIn, opensDm, pairingCode, saidAbout, showsHeading, submitsToken } from '../support/chat.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';

const START_MS = 150_000;

export const run = promisify(execFile);

/** A folder outside the checkout, which goes with the suite. */
export function scratch(name: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `${name}-`)));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A homeserver, an app, a browser and an owner, around a bot that the test brings. */
export class Stage {
  readonly running = new Running();
  synapse!: Synapse;
  gitea!: Gitea;
  browser!: Browser;
  assistant!: Login;
  owner!: Login;
  ada!: MatrixUser;

  async open() {
    [this.synapse, this.gitea, this.browser] = await this.running.all([startSynapse(), startGitea(), startBrowser()]);
    [this.assistant, this.owner] = await Promise.all(['assistant', 'ada'].map((name) => this.synapse.register(name)));
    this.ada = await this.running.add(MatrixUser.login(this.synapse.url, this.owner));
    return this;
  }

  /** Resolves once `isUp` does. */
  async start([program, ...args]: string[], options: SpawnOptions, isUp: () => Promise<unknown>) {
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    let [output, ended] = ['', false];
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const exited = new Promise((resolve) => child.once('error', resolve).once('exit', (code, signal) => resolve(code ?? signal)));
    void exited.then(() => (ended = true));
    const stop = () => {
      child.kill('SIGTERM');
      const timer = setTimeout(() => child.kill('SIGKILL'), 30_000);
      return exited.finally(() => clearTimeout(timer));
    };
    const started = await this.running.add(Promise.resolve({ stop, log: () => output }));
    const deadline = Date.now() + START_MS;
    while (!ended && !(await isUp().catch(() => false))) await (Date.now() < deadline ? sleep(500) : stop());
    if (ended) throw new Error(`${[program, ...args].join(' ')} did not come up (${await exited}):\n${lastLines(output)}`);
    return started;
  }

  /** What a configuration needs to reach our Gitea, and nothing beyond this machine. */
  addGitea(config: { setIn(path: string[], value: unknown): void; get(key: string): unknown }) {
    const allow_private = new URL(this.gitea.url).host;
    config.setIn(['apps'], { gitea: { base_url: this.gitea.url } });
    config.setIn(['catalog'], { fetch_documents: false });
    if (config.get('egress')) config.setIn(['egress', 'allow_private'], allow_private);
    else config.setIn(['egress'], { allow_private });
  }

  async newPage() {
    // The proxies' certificate is made for the test.
    const context = await this.browser.newContext({ ignoreHTTPSErrors: true });
    context.setDefaultTimeout(60_000);
    return context.newPage();
  }

  async connectsGitea(page: Page, dm: string) {
    await this.ada.says(dm, await pairingCode(page));
    await showsHeading(page, 'Connect Gitea');
    await submitsToken(page, this.gitea.token);
    await showsHeading(page, 'Connected');
  }

  /** Ask in an encrypted DM, connect in a browser, and get one answer with no further message. */
  async mainJob() {
    const { ada } = this;
    const [dm, page] = await Promise.all([opensDm(ada), this.newPage()]);
    const assets = new Map<string, number>();
    page.on('response', (response) => response.url().includes('/assets/') && assets.set(response.url(), response.status()));
    const request = await ada.says(dm, 'list my repositories');
    await page.goto(linkIn(await hears(ada, request, 'Connect Gitea')));
    await this.connectsGitea(page, dm);
    expect(await hears(ada, request, 'sample/private-notes')).toMatchObject({ room: dm, sender: ASSISTANT, encrypted: true });
    await asks(ada, dm, '!timezone');
    expect(saidAbout(ada, request)).toHaveLength(2);
    expect(assets.size).toBeGreaterThan(2);
    expect([...assets].filter(([, status]) => status >= 400)).toEqual([]);
    return dm;
  }
}

/** A new stage for each test, so that each bot meets an account that has no device yet. */
export function useStage() {
  let stage: Stage | undefined;
  afterEach(() => stage?.running.stop());
  return () => {
    stage = new Stage();
    return stage.open();
  };
}
