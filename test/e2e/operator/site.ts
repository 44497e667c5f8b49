import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parse, stringify } from 'yaml';
import { packagePath } from '../../../core/paths.ts';
import { type Daemon, startDaemon } from '../../../dev/servers/daemon.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { until } from '../../support/bot-process.ts';

const CLI = [process.execPath, packagePath('dist/app/cli.js')];

/** An operator's folder, and the built `connect-bot` run in it. */
export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), 'site-'));
  readonly file = join(this.folder, 'connect-bot.yaml');
  readonly listen: string;
  readonly url: string;
  env: Record<string, string> = {};
  readonly #enders: (() => Promise<unknown>)[] = [];

  private constructor(port: number) {
    this.listen = `127.0.0.1:${port}`;
    this.url = `http://localhost:${port}`;
  }

  static async make(settings?: object) {
    const site = new Site(await freePort());
    if (settings) site.configure(settings);
    return site;
  }

  /** Replaces the file. */
  configure(settings: object) {
    writeFileSync(this.file, stringify({ listen: this.listen, catalog: { fetch_documents: false }, ...settings }));
  }

  get settings() {
    return parse(readFileSync(this.file, 'utf8'));
  }

  /** Does not wait for its end. */
  begin(...words: string[]) {
    return this.#spawn([...CLI, ...words]);
  }

  async run(...words: string[]) {
    const running = this.begin(...words);
    return { code: await running.exited, output: running.output() };
  }

  async json(...words: string[]) {
    return JSON.parse((await this.run(...words)).output);
  }

  /** In a pseudo-terminal, from util-linux's `script`. */
  terminal(...words: string[]) {
    const command = [...CLI, ...words].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    return this.#spawn(['script', '-qefc', `stty cols 300 rows 50; exec ${command}`, '/dev/null']);
  }

  /** Each check by its name. */
  async doctor(...flags: string[]) {
    const { code, output } = await this.run('doctor', '--json', ...flags);
    const { ok, checks } = JSON.parse(output);
    expect(code).toBe(ok ? 0 : 1);
    const lines = checks.map(({ check, status, detail, mend }) => [check, `${status}: ${detail}${mend ? ` → ${mend}` : ''}`]);
    return { ok, ...Object.fromEntries(lines) };
  }

  async start(awaited = 'readyz'): Promise<Daemon> {
    const [command, readyUrl] = [[...CLI, 'start'], `http://${this.listen}/${awaited}`];
    const bot = await startDaemon({ name: 'The bot', command, readyUrl, ...this.#options });
    this.#enders.push(() => bot.stop());
    return bot;
  }

  async stop() {
    await Promise.all(this.#enders.map((end) => end()));
    rmSync(this.folder, { recursive: true, force: true });
  }

  get #options() {
    return { cwd: this.folder, env: { PATH: process.env.PATH, TERM: 'xterm', ...this.env } };
  }

  #spawn([program, ...words]: string[]) {
    const child = spawn(program, words, this.#options);
    let [printed, read] = ['', 0];
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (chunk) => (printed += chunk));
    const exited = once(child, 'close').then(([code]) => code);
    this.#enders.push(async () => child.kill() && exited);
    const output = () => stripVTControlCharacters(printed);
    const shows = async (words: string) => {
      await until(words, () => output().includes(words, read) || child.exitCode !== null).catch(() => {});
      if (!output().includes(words, read)) throw new Error(`"${words}" is not in:\n${output().slice(read)}`);
      read = output().indexOf(words, read) + words.length;
    };
    return {
      pid: child.pid!,
      exited,
      output,
      shows,
      async answers(question: string, keys: string) {
        await shows(question);
        child.stdin.write(keys);
      },
    };
  }
}

/** The client API, with no client around it. */
export async function matrixCall(homeserver: string, path: string, body?: object, token?: string) {
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const method = body ? 'POST' : 'GET';
  return (await fetch(`${homeserver}/_matrix/client/v3${path}`, { method, headers, body: JSON.stringify(body) })).json();
}

export function logIn(homeserver: string, { userId, password }, more = {}) {
  const identifier = { type: 'm.id.user', user: userId };
  return matrixCall(homeserver, '/login', { type: 'm.login.password', identifier, password, ...more });
}

/** What others see of an account: its identity, and the devices that have keys. */
export async function published(homeserver: string, token: string, user: string) {
  const keys = await matrixCall(homeserver, '/keys/query', { device_keys: { [user]: [] } }, token);
  const [signer] = Object.keys(keys.self_signing_keys?.[user]?.keys ?? {});
  return {
    identity: Object.keys(keys.master_keys?.[user]?.keys ?? {})[0],
    devices: Object.values<any>(keys.device_keys[user]).map(({ device_id, signatures }) => ({
      id: device_id,
      signed: signer in signatures[user],
    })),
  };
}
