import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DateTime } from 'luxon';
import { stringify } from 'yaml';
import { Bot } from '../../app/bot.ts';
import { egressSettings } from '../../app/egress/settings.ts';
import { configuredCatalog } from '../../app/load-catalog.ts';
import { logger } from '../../app/process/logger.ts';
import { type Config, loadConfig, loadEgressConfig } from '../../config/load.ts';
import { type Clock, systemClock } from '../../core/clock.ts';
import { LocalEgress } from '../../egress/local.ts';
import { Store } from '../../store/store.ts';
import type { Stoppable } from '../servers/daemon.ts';
import { startGitea } from '../servers/gitea.ts';
import { findGitea } from '../servers/gitea-install.ts';
import { type Google, startGoogle } from '../servers/google/google.ts';
import { startVendor } from '../servers/vendors.ts';
import { connect, OWNER, openBrowser } from './owner.ts';
import { BOT, ROOMS, Rooms } from './rooms.ts';
import { fillGitea, fillSlack, googleSeedOf, type Samples } from './samples.ts';

/** Never dialled, and nothing listens there: sign-ins are handed to the bot directly. */
const PUBLIC_URL = 'http://localhost';

export interface Setting {
  zone: string;
  /** A time in that zone. */
  now: string;
  samples: Samples;
}

/** The real bot, gate and egress in this process, beside the sample apps. Nothing of the operator's own is touched. */
export interface Sandbox {
  bot: Bot;
  rooms: Rooms;
  google: Google;
  workspace: string;
  connect(apps: readonly string[]): Promise<void>;
  /** Sets the bot's clock, which then runs on. */
  moveTo(time: string): void;
}

/** Each part is added to `running` as it comes up, so that the caller can stop them however far this got. */
export async function openSandbox(
  running: Stoppable[],
  { zone, now, samples }: Setting,
  model: Config['agent']['model'],
  print: (line: string) => void,
): Promise<Sandbox> {
  await findGitea(print);
  const folder = await mkdtemp(join(tmpdir(), 'connect-bot-eval-'));
  running.push({ stop: () => rm(folder, { recursive: true, force: true }) });
  const google = await startGoogle({ publicUrl: PUBLIC_URL, seed: googleSeedOf(samples, zone) });
  running.push(google);
  const slack = await startVendor('slack', { publicUrl: PUBLIC_URL });
  running.push(slack);
  const gitea = await startGitea();
  running.push(gitea);
  await Promise.all([fillSlack(slack, samples), fillGitea(gitea, samples)]);

  const file = join(folder, 'connect-bot.yaml');
  const settings = {
    matrix: { homeserver: PUBLIC_URL, user: BOT, password: 'unused' },
    owners: [OWNER],
    public_url: PUBLIC_URL,
    catalog: { fetch_documents: false },
    apps: { gitea: { base_url: gitea.url }, google: google.settings, slack: slack.settings },
    egress: { allow_private: [gitea, google, slack].map(({ url }) => new URL(url).host) },
    limits: { requests_per_minute: 100_000 },
  };
  await writeFile(file, stringify(settings));
  const loaded = await loadConfig(file, {});
  // The model's key is put in here, so that it is never written to a file.
  const config: Config = { ...loaded, agent: { ...loaded.agent, kind: model ? 'model' : 'recipes', model } };

  let ahead = 0;
  const clock: Clock = { ...systemClock, now: () => Date.now() + ahead };
  const moveTo = (time: string): void => {
    ahead = DateTime.fromISO(time, { zone }).toMillis() - Date.now();
  };
  moveTo(now);
  const log = logger('eval', 'error');
  const catalog = await configuredCatalog(config);
  const egress = await LocalEgress.open(egressSettings(await loadEgressConfig(file, {}), catalog.all()), { clock, log });
  running.push({ stop: () => egress.close() });
  const store = await Store.open(':memory:', clock);
  running.push({ stop: () => store.close() });
  const rooms = new Rooms(clock);
  const bot = new Bot({ config, store, log, catalog, egress, transport: rooms });
  running.push(bot);
  await bot.start();
  const browser = await openBrowser(bot.connections, zone);
  for (const [room, facts] of Object.entries(ROOMS))
    await store.write(async (tx) => rooms.intake?.accept(tx, { kind: 'room', room, facts }));
  return {
    bot,
    rooms,
    google,
    workspace: browser.workspace,
    moveTo,
    connect: (apps) => connect(bot.connections, browser, apps, gitea.token),
  };
}
