import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { LRUCache } from 'lru-cache';
import type { MatrixClient } from 'matrix-bot-sdk';
import type { Log } from '../../../core/log.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Store } from '../../../store/store.ts';
import type { Content, Incoming, Transport } from '../../transport.ts';
import { ifMatrixRefuses } from '../../transport.ts';
import { isRefused, MatrixStop, path } from '../client/homeserver.ts';
import { load, save } from '../client/saved.ts';
import type { ClientApi } from './client-api.ts';
import { type Credentials, readCredentials } from './registration.ts';
import { transactionRoutes } from './transactions.ts';
import { BotSdkTransport, type Feed, type Receive } from './transport.ts';

interface Account {
  homeserver: string;
  user: string;
}

interface Listener {
  /** The file that `connect-bot registration` wrote. */
  registration: string;
  listen: { host: string; port: number };
}

/** A member's name is room state, which is never encrypted, so this is the one thing that the bot can show in such a room. */
const SIGN = ' (can’t read encrypted rooms; see my other chat)';

/** The bot as an application service, if it is configured as one. This is the only place that loads matrix-bot-sdk. */
export async function appserviceTransport(
  { homeserver, user, appservice }: Account & { appservice?: Listener },
  store: Store,
  log: Log,
): Promise<Transport | undefined> {
  if (!appservice) return undefined;
  const settings = { homeserver, user, ...appservice };
  const credentials = await readCredentials(settings.registration);
  if (!credentials) throw new Refusal('invalid', `There is no ${settings.registration}. Run "connect-bot registration" first.`);
  const client = await clientFor(settings.homeserver, credentials.as_token);
  return new BotSdkTransport({ client, user: settings.user, store, log }, new Transactions(settings, credentials, store, log));
}

async function clientFor(homeserver: string, token: string): Promise<MatrixClient> {
  const sdk = await import('matrix-bot-sdk').catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new Refusal(
      'unavailable',
      code === 'ERR_MODULE_NOT_FOUND'
        ? 'matrix.appservice needs the package matrix-bot-sdk, so run "npm install matrix-bot-sdk" where matrix-connect-bot is installed.'
        : `matrix-bot-sdk is installed but does not load (${message.split('\n', 1)[0]}), so install it again with its install scripts allowed.`,
    );
  });
  // It would print each failure, which we log ourselves, as lines that are not JSON.
  const quiet = (): void => {};
  sdk.LogService.setLogger({ trace: quiet, debug: quiet, info: quiet, warn: quiet, error: quiet });
  return new sdk.MatrixClient(homeserver, token);
}

class Transactions implements Feed {
  readonly #settings: Account & Listener;
  readonly #credentials: Credentials;
  readonly #store: Store;
  readonly #log: Log;
  readonly #signed = new LRUCache<string, true>({ max: 10_000 });
  #historyUntil = Number.NEGATIVE_INFINITY;
  #api: ClientApi | undefined;
  #server: Server | undefined;

  constructor(settings: Account & Listener, credentials: Credentials, store: Store, log: Log) {
    this.#settings = settings;
    this.#credentials = credentials;
    this.#store = store;
    this.#log = log;
  }

  async identify(api: ClientApi): Promise<void> {
    const { registration, user } = this.#settings;
    const { user_id } = await api.get<{ user_id: string }>('/account/whoami').catch((error: unknown) => {
      if (!isRefused(error, 401, 403)) throw error;
      throw new MatrixStop(
        `The homeserver does not know ${registration}. List a copy under its app_service_config_files, and restart it.`,
      );
    });
    if (user_id !== user) {
      throw new MatrixStop(
        `The homeserver has ${registration} down for ${user_id}, and matrix.user is ${user}. Check the name, run "connect-bot registration" again, and give the homeserver the new file.`,
      );
    }
    // Most homeservers make the account themselves, and then refuse this.
    const account = { type: 'm.login.application_service', username: user.slice(1, user.indexOf(':')), inhibit_login: true };
    await api.post('/register', account).catch(ifMatrixRefuses);
    await this.#findHistory(api);
  }

  async open(api: ClientApi, receive: Receive): Promise<void> {
    const { host, port } = this.#settings.listen;
    const routes = transactionRoutes(this.#credentials.hs_token, receive, this.#log);
    const server = createServer(getRequestListener(routes.fetch)).listen(port, host);
    await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) => {
      throw new Refusal('unavailable', `Cannot listen on ${host}:${port} (${code}). Change matrix.appservice.listen.`);
    });
    this.#api = api;
    this.#server = server;
    // Besides checking the way back, it makes Synapse offer its backlog now and not after its own pause.
    await api
      .request('POST', path`/_matrix/client/v1/appservice/${this.#credentials.id}/ping`, { body: {} })
      .catch(({ message }: Error) =>
        this.#log.warn(
          { reason: message },
          'the homeserver did not confirm that it reaches the bot; check matrix.appservice.url',
        ),
      );
  }

  async close(): Promise<void> {
    const server = this.#server;
    // A transaction that is cut off is offered again.
    if (server) await new Promise((closed) => server.close(closed).closeAllConnections());
  }

  takes(incoming: Incoming): boolean {
    if (incoming.kind === 'room' && incoming.facts?.unreadable) void this.#sign(incoming.room);
    return !('sentAt' in incoming && incoming.sentAt < this.#historyUntil);
  }

  /** After a restore the homeserver offers its backlog, which the lost database may have acted on. Only their time tells such events. */
  async #findHistory(api: ClientApi): Promise<void> {
    const now = await api.now(() => this.#store.clock.now());
    await this.#store.write(async ({ db }) => {
      const restored = await load(db, 'restored');
      if (!restored) return;
      this.#historyUntil = restored.started_at ?? now;
      await save(db, 'restored', { started_at: this.#historyUntil });
    });
  }

  /** A courtesy beside the owner's notice, which is durable. If it fails, the room's next change tries again. */
  async #sign(room: string): Promise<void> {
    const api = this.#api;
    if (!api || this.#signed.has(room)) return;
    this.#signed.set(room, true);
    try {
      const endpoint = path`/rooms/${room}/state/m.room.member/${api.user}`;
      const { membership, displayname, avatar_url } = await api.get<Content>(endpoint);
      const name = typeof displayname === 'string' && displayname ? displayname : api.user;
      if (membership !== 'join' || name.endsWith(SIGN)) return;
      await api.put(endpoint, { membership, avatar_url, displayname: name + SIGN });
    } catch (err) {
      this.#signed.delete(room);
      this.#log.warn({ room, err }, 'the bot could not mark an encrypted room as one that it cannot read');
    }
  }
}
