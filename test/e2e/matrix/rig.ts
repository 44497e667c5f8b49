import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SdkTransport } from '../../../bot/matrix/sdk-transport.ts';
import type { Incoming, Intake } from '../../../bot/transport.ts';
import { type Login, type Synapse, type SynapseOptions, startSynapse } from '../../../dev/servers/synapse.ts';
import { Store } from '../../../store/store.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { startProxy } from './proxy.ts';

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${look}`);
}

export const text = (body: string) => ({ msgtype: 'm.text', body });

/** Runs with the real time, and can be put forward. */
function movableClock() {
  let ahead = 0;
  const timers = new Set<{ due: number; fire(): void; timer?: NodeJS.Timeout }>();
  const now = () => Date.now() + ahead;
  const arm = (entry: any) => {
    clearTimeout(entry.timer);
    entry.timer = setTimeout(() => timers.delete(entry) && entry.fire(), Math.max(entry.due - now(), 0));
  };
  return {
    now,
    after(delay: number, fire: () => void) {
      const entry: any = { due: now() + delay, fire };
      timers.add(entry);
      arm(entry);
      return () => void (timers.delete(entry) && clearTimeout(entry.timer));
    },
    skip(time: number) {
      ahead += time;
      timers.forEach(arm);
    },
  };
}

/** One Synapse for the file, and a bot, people and proxies that go after each test. */
export function useRig(options?: SynapseOptions) {
  let synapse: Synapse;
  const cleanups: (() => Promise<unknown>)[] = [];
  beforeAll(async () => {
    synapse = await startSynapse(options);
  }, 600_000);
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });
  afterAll(() => synapse?.stop());

  const register = (name: string) => synapse.register(`${name}-${randomUUID().slice(0, 8)}`);

  async function api(token: string | undefined, method: string, path: string, body?: object) {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch(`${synapse.url}/_matrix/client/v3${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }

  async function login(account: Login, url = synapse.url) {
    const user = await MatrixUser.login(url, account);
    cleanups.push(() => user.stop());
    return Object.assign(user, { account });
  }

  /** Not yet started. */
  async function newBot({ account, store, ...settings }: { account?: Login; store?: Store; [setting: string]: any } = {}) {
    const clock = movableClock();
    if (!store) {
      const opened = await Store.open(':memory:', clock);
      cleanups.push(() => opened.close());
      store = opened;
    }
    account ??= await register('bot');
    const incoming: Incoming[] = [];
    const fatal: Error[] = [];
    const logged: string[] = [];
    const log: any = Object.fromEntries(
      ['debug', 'info', 'warn', 'error'].map((level) => [
        level,
        (...args: any[]) => logged.push(`${level} ${JSON.stringify(args)} ${args[0]?.err ?? ''}`),
      ]),
    );
    const transport = new SdkTransport({
      settings: { homeserver: synapse.url, user: account.userId, password: account.password, ...settings },
      store,
      clock: store.clock,
      log,
      onFatal: (error) => fatal.push(error),
    });
    cleanups.push(() => transport.stop());
    const intake: Intake = {
      isOwner: () => false,
      mask: (content) => JSON.parse(JSON.stringify(content).replaceAll('sk-secret', '[masked]')),
      accept: async (_tx, each) => void incoming.push(each),
    };
    const bot = {
      id: account.userId,
      account,
      store,
      clock: store.clock as typeof clock,
      transport,
      intake,
      incoming,
      fatal,
      logged,
      start: () => transport.start(intake).then(() => bot),
      bodies: () => incoming.flatMap((each) => (each.kind === 'event' ? [each.content.body] : [])),
      hears: (id: string): Promise<any> => until(() => incoming.find((each) => each.kind === 'event' && each.id === id)),
      /** Stops, and gives a bot on the same store that is not yet started. */
      async successor(changes: object = {}): Promise<Awaited<ReturnType<typeof newBot>>> {
        await transport.stop();
        return newBot({ account, store, ...settings, ...changes });
      },
    };
    return bot;
  }

  async function dmWith(
    bot: { id: string; transport: SdkTransport },
    user: MatrixUser,
    options?: Parameters<MatrixUser['createsDm']>[1],
  ) {
    const room = await user.createsDm(bot.id, options);
    await bot.transport.join(room);
    await user.sees(room, bot.id, 'join');
    return room;
  }

  return {
    url: () => synapse.url,
    administer: (...request: Parameters<Synapse['administer']>) => synapse.administer(...request),
    afterTest: (cleanup: () => Promise<unknown>) => cleanups.push(cleanup),
    api,
    register,
    login,
    newBot,
    dmWith,
    startBot: async (settings?: Parameters<typeof newBot>[0]) => (await newBot(settings)).start(),
    person: async (name: string) => login(await register(name)),
    newToken: ({ userId, password }: Login) =>
      api(undefined, 'POST', '/login', { type: 'm.login.password', identifier: { type: 'm.id.user', user: userId }, password }),
    async proxy() {
      const proxy = await startProxy(synapse.url);
      cleanups.push(() => proxy.stop());
      return proxy;
    },
  };
}
