import { Refusal, type RefusalCode } from '../../../core/refusal.ts';

export interface BotOptions {
  config?: string;
  owner?: string;
}

const WILDCARDS: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** An HTTP client of the running bot, for the commands that read or change a workspace. */
export class BotClient {
  readonly #origin: string;
  readonly #token: () => Promise<string>;
  readonly #owner: string | undefined;

  private constructor(origin: string, token: () => Promise<string>, owner: string | undefined) {
    this.#origin = origin;
    this.#token = token;
    this.#owner = owner;
  }

  /** From CONNECT_BOT_URL and CONNECT_BOT_TOKEN, or else from the configuration. The admin token goes only to `listen`. */
  static async find({ config, owner }: BotOptions, env: NodeJS.ProcessEnv = process.env): Promise<BotClient> {
    const [url, token] = [env.CONNECT_BOT_URL?.trim(), env.CONNECT_BOT_TOKEN?.trim()];
    if (token && !/^[!-~]+$/.test(token)) throw new Refusal('invalid', 'CONNECT_BOT_TOKEN must be the token alone.');
    if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
      throw new Refusal('invalid', 'CONNECT_BOT_URL must be a URL such as https://connect.example.org.');
    }
    if (url && !token) throw new Refusal('not_signed_in', 'CONNECT_BOT_URL is set, so CONNECT_BOT_TOKEN is needed too.');
    if (url && token) return new BotClient(new URL(url).origin, async () => token, owner);

    const { DEFAULT_CONFIG_FILE, loadClientConfig } = await import('../../../config/load.ts');
    const { listen, data_dir } = await loadClientConfig(config ?? DEFAULT_CONFIG_FILE, env);
    const host = WILDCARDS[listen.host] ?? listen.host;
    const origin = `http://${host.includes(':') ? `[${host}]` : host}:${listen.port}`;
    return new BotClient(origin, async () => token || adminToken(data_dir), owner);
  }

  /** Throws `cloud_error` if no answer comes. */
  async fetch(path: string, init: RequestInit & { headers?: Record<string, string> } = {}): Promise<Response> {
    const headers = { ...init.headers, authorization: `Bearer ${await this.#token()}` };
    return fetch(this.#url(path), { ...init, headers, redirect: 'manual' }).catch((error: Error) => this.#unreachable(error));
  }

  /** A GET, or with a body a POST. The bot's refusal is thrown as it was made. */
  async ask(path: string, body?: object): Promise<object> {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${await this.#token()}` };
    const sending = exchange(this.#url(path), headers, body && JSON.stringify(body));
    const { status, answer } = await sending.catch((error: Error) => this.#unreachable(error));
    if (status >= 200 && status < 300 && typeof answer === 'object' && answer !== null) return answer;
    throw this.refusalOf(status, answer);
  }

  #url(path: string): URL {
    const url = new URL(path, this.#origin);
    if (this.#owner) url.searchParams.set('owner', this.#owner);
    return url;
  }

  #unreachable(error: Error): never {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw new Refusal('cloud_error', `The bot is not reachable at ${this.#origin} (${code ?? message}). Is it running?`);
  }

  refusalOf(status: number, answer: unknown): Refusal {
    const { error, detail } = Object(answer) as Record<string, unknown>;
    if (typeof error === 'string' && typeof detail === 'string') return new Refusal(error as RefusalCode, detail);
    return new Refusal('cloud_error', `${this.#origin} answered HTTP ${status}, and not as the bot does. Check the address.`);
  }
}

const PATIENCE = 300_000;

/** Not `fetch`, which takes longer to load than Node.js takes to start. `answer` is undefined unless it is JSON. */
function exchange(url: URL, headers: Record<string, string>, body?: string): Promise<{ status: number; answer: unknown }> {
  const { request } = url.protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  return new Promise((resolve, reject) => {
    const sent = request(url, { method: body ? 'POST' : 'GET', headers, agent: false, timeout: PATIENCE }, (response) => {
      const status = response.statusCode ?? 0;
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', reject);
      response.on('end', () => {
        try {
          resolve({ status, answer: JSON.parse(String(Buffer.concat(chunks))) });
        } catch {
          resolve({ status, answer: undefined });
        }
      });
    });
    sent.on('error', reject).on('timeout', () => sent.destroy(new Error('no answer in 5 minutes')));
    sent.end(body);
  });
}

/** Read for each request, since the bot may write a new one when it starts. */
async function adminToken(dataDir: string): Promise<string> {
  const [{ readFile }, { join }] = await Promise.all([import('node:fs/promises'), import('node:path')]);
  const file = join(dataDir, 'admin.token');
  const text = await readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw code === 'ENOENT'
      ? new Refusal('cloud_error', `The bot is not running: there is no ${file}. Start it with "connect-bot start".`)
      : new Refusal('not_signed_in', `${file} cannot be read (${code}). Run this as the bot's user, or set CONNECT_BOT_TOKEN.`);
  });
  return text.trim();
}
