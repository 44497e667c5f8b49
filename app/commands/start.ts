import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Hono } from 'hono';
import { appserviceTransport } from '../../bot/matrix/bot-sdk/appservice.ts';
import { SdkTransport } from '../../bot/matrix/sdk-transport.ts';
import type { Transport } from '../../bot/transport.ts';
import { type Config, loadConfig } from '../../config/load.ts';
import { configSchema } from '../../config/schema.ts';
import { keepPruned } from '../../connections/toolsets/cache.ts';
import { systemClock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import { isLoopback } from '../../core/loopback.ts';
import { Refusal } from '../../core/refusal.ts';
import { EgressClient } from '../../egress/client.ts';
import { createApi } from '../../mcp/api.ts';
import { CacheFile } from '../../store/cache-file.ts';
import { LeaderLock } from '../../store/postgres/leader-lock.ts';
import { Store } from '../../store/store.ts';
import { healthRoutes } from '../../web/health.ts';
import { createProxy } from '../../web/proxy.ts';
import { createWeb } from '../../web/web.ts';
import { Bot, type BotParts } from '../bot.ts';
import { checkKeyFile, checkRemoteKeys } from '../egress/master-keys.ts';
import { reachEgress } from '../egress/reach.ts';
import { configuredCatalog } from '../load-catalog.ts';
import { matrixSettings } from '../matrix-settings.ts';
import { refuseIfDataLeftBehind } from '../operator/database.ts';
import { operatorRoutes } from '../operator/routes.ts';
import { removeLeftovers } from '../operator/scratch.ts';
import { expireUpgradeBackups, upgradeAfterBackup } from '../operator/upgrade.ts';
import { ensureAdminToken } from '../process/admin-token.ts';
import { logger, logNodeWarnings } from '../process/logger.ts';
import { ROLES, type Role, rolesOf, usesEgress } from '../process/roles.ts';
import { type Closers, serve } from '../process/serve.ts';
import { closeWithin, stopSeconds, stopSignal } from '../process/signals.ts';
import { optimiseOnlyHotWasm } from '../process/tiering.ts';
import { untilCurrent } from '../process/until-current.ts';

interface Flags {
  role?: string[];
  listen?: string;
}

/** Runs its roles until a signal says to stop, or Matrix cannot go on. */
export async function start(file: string, flags: Flags = {}): Promise<void> {
  const stopped = stopSignal();
  const config = await loadConfig(file, process.env);
  const roles = rolesOf(flags.role ?? [], config);
  if (flags.listen !== undefined) config.listen = addressOf(flags.listen);
  const log = logger('bot', config.log.level);
  logNodeWarnings(log);
  const closers: Closers = [];
  // Everything that the bot writes is for its own user alone.
  process.umask(0o077);
  optimiseOnlyHotWasm();
  try {
    const { bot, failed } = await open(config, resolve(file), log, closers, { roles });
    closers.push(() => bot.stop());
    const running = bot.start().then(() => {
      log.info({ user: config.matrix.user, url: config.public_url, roles }, 'ready');
      return failed;
    });
    await Promise.race([running, failed, stopped]);
    log.info('stopping');
  } finally {
    await closeWithin(closers, stopSeconds(config.limits));
  }
}

function addressOf(typed: string): Config['listen'] {
  const { data } = configSchema.shape.listen.safeParse(typed);
  if (!data) throw new Refusal('invalid', '--listen must be a host and a port, such as 127.0.0.1:8421.');
  return data;
}

/** What a program that embeds the bot brings in place of our own. */
export interface Host extends Pick<BotParts, 'ahead'> {
  transport(store: Store): Transport;
}

export async function open(
  config: Config,
  file: string,
  log: Log,
  closers: Closers,
  { host, roles = ROLES }: { host?: Host; roles?: readonly Role[] },
): Promise<{ bot: Bot; failed: Promise<never> }> {
  const catalog = await configuredCatalog(config);
  await mkdir(config.data_dir, { recursive: true, mode: 0o700 });
  await removeLeftovers(config.data_dir);
  closers.push(await expireUpgradeBackups(config, log));
  const location = config.database ?? join(config.data_dir, 'bot.db');
  const store = await Store.open(location, systemClock, upgradeAfterBackup(config.data_dir, log));
  closers.push(() => store.close());
  store.postgres?.limitQueries();
  await store.postgres?.checkWritable();
  await refuseIfDataLeftBehind(config, store.db);
  if (usesEgress(roles) && !config.egress.url) await checkKeyFile(store, config.egress.key_file);
  // The device alone never calls its egress, so it starts none.
  const egress = usesEgress(roles) ? await reachEgress(config, file, log, closers) : new EgressClient({ socket: '' });

  let onFatal: (error: Error) => void = () => {};
  const failed = new Promise<never>((_, reject) => {
    onFatal = reject;
  });
  await store.postgres?.keepToThisHistory(onFatal);
  if (usesEgress(roles) && config.egress.url) {
    const stopping = new AbortController();
    closers.push(async () => stopping.abort());
    const check = (): Promise<void> => checkRemoteKeys(store.db, egress, stopping.signal);
    // The bot starts without an egress that is down, and stops if that comes up with the wrong keys.
    await egress.ping().then(check, () => void check().catch(onFatal));
  }
  const leader = store.postgres && roles.includes('matrix') ? new LeaderLock(store, store.postgres, onFatal) : undefined;
  if (leader) closers.push(() => leader.leave());
  const deviceStore = leader?.store ?? store;
  const { homeserver, user, openid_url } = config.matrix;
  const settings = matrixSettings(config);
  const transport =
    host?.transport(deviceStore) ??
    (await appserviceTransport(config.matrix, deviceStore, log)) ??
    new SdkTransport({ settings, store: deviceStore, clock: systemClock, log, onFatal });
  const cacheFile = new CacheFile(config.data_dir, log);
  closers.push(keepPruned(store, cacheFile));
  const bot = new Bot({ config, store, cacheFile, log, catalog, egress, transport, roles, leader, ahead: host?.ahead });

  const ready = async (): Promise<boolean> => {
    await store.postgres?.checkReady();
    if (usesEgress(roles)) await egress.ping();
    return bot.isCurrent && !bot.stalled && (!roles.includes('matrix') || bot.standingBy || transport.isSyncing());
  };
  if (config.metrics.listen)
    await (await import('../process/metrics.ts')).serveMetrics(store, config.metrics.listen, log, closers);
  if (!roles.includes('web')) {
    await serve(healthRoutes(ready), config.listen, closers);
    return { bot, failed };
  }
  const adminToken = await ensureAdminToken(config);
  const { connections } = bot;
  const routes = new Hono();
  if (!store.postgres) routes.route('/', operatorRoutes(connections, config, adminToken));
  routes.use(untilCurrent(bot));
  routes.route('/', createApi({ connections, adminToken, outside: bot.outside, station: config.mcp.station }));
  routes.route('/', createProxy(connections));
  routes.route(
    '/',
    createWeb({
      connections,
      homeserver: { name: user.slice(user.indexOf(':') + 1), url: homeserver, openIdUrl: openid_url },
      panel: config.cards.private.includes('panel'),
      ready,
    }),
  );
  await serve(routes, config.listen, closers);
  warnIfUnsealable(config.public_url, log);
  return { bot, failed };
}

function warnIfUnsealable(publicUrl: string, log: Log): void {
  const { protocol, hostname } = new URL(publicUrl);
  if (protocol === 'https:' || isLoopback(hostname)) return;
  log.warn(
    'public_url is plain http and not localhost. Browsers offer no encryption there, so the connect page cannot seal a key. Use https: with no domain, "tailscale funnel" gives an address.',
  );
}
