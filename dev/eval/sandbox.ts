import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { Bot } from '../../app/bot.ts';
import { egressSettings } from '../../app/egress/settings.ts';
import { configuredCatalog } from '../../app/load-catalog.ts';
import { logger } from '../../app/process/logger.ts';
import { bodiesOf } from '../../bot/cards/markdown.ts';
import { summaryOf } from '../../bot/cards/wording.ts';
import { rowsOfTask } from '../../bot/outbox/outbox.ts';
import { clearPrompt } from '../../bot/state/prompts.ts';
import { endTask, openTask } from '../../bot/state/tasks.ts';
import type { Intake, RoomFacts, Transport } from '../../bot/transport.ts';
import { type Config, loadConfig, loadEgressConfig } from '../../config/load.ts';
import { openApprovals, settleApproval } from '../../connections/gate/approvals.ts';
import { systemClock } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import { LocalEgress } from '../../egress/local.ts';
import { Store } from '../../store/store.ts';
import type { Stoppable } from '../servers/daemon.ts';
import { startGitea } from '../servers/gitea.ts';
import { findGitea } from '../servers/gitea-install.ts';
import { startGoogle } from '../servers/google.ts';
import { connectAll, OWNER } from './owner.ts';

const BOT = '@assistant:localhost';
/** Never dialled, and nothing listens there: sign-ins are handed to the bot directly. */
const PUBLIC_URL = 'http://localhost';
const DM: RoomFacts = { members: [BOT, OWNER], joinRule: 'invite', history: 'invited', encrypted: false };
const POLL = 20;

export interface Attempt {
  /** Of the apps' tools, in order. */
  calls: { tool: string; effect: 'read' | 'write'; ok: boolean }[];
  answer: string;
}

/** Matrix has no part in which tool is chosen, so here every room is the owner's DM, and answers are read from the outbox. */
class Nowhere implements Transport {
  readonly userId = BOT;
  readonly deviceId = 'EVAL';
  readonly checksDevices = false;
  intake: Intake | undefined;

  async start(intake: Intake): Promise<void> {
    this.intake = intake;
  }

  isSyncing = (): boolean => true;
  room = async (): Promise<RoomFacts> => DM;
  send = async (): Promise<string> => `$${randomId()}`;
  find = async (): Promise<undefined> => undefined;
  sentAt = async (): Promise<number> => Date.now();
  createDm = async (): Promise<string> => `!${randomId()}`;
  stop = async (): Promise<void> => {};
  join = this.stop;
  leave = this.stop;
  setState = this.stop;
  redact = this.stop;
}

/** The real bot, gate and egress in this process, with the trial's apps connected. Nothing of the operator's own is touched. */
export class Sandbox {
  readonly #bot: Bot;
  readonly #transport: Nowhere;
  readonly #workspace: string;

  private constructor(bot: Bot, transport: Nowhere, workspace: string) {
    this.#bot = bot;
    this.#transport = transport;
    this.#workspace = workspace;
  }

  /** Each part is added to `running` as it comes up, so that the caller can stop them however far this got. */
  static async open(running: Stoppable[], model: Config['agent']['model'], print: (line: string) => void): Promise<Sandbox> {
    await findGitea(print);
    const folder = await mkdtemp(join(tmpdir(), 'connect-bot-eval-'));
    running.push({ stop: () => rm(folder, { recursive: true, force: true }) });
    const google = await startGoogle({ publicUrl: PUBLIC_URL });
    running.push(google);
    const gitea = await startGitea();
    running.push(gitea);

    const file = join(folder, 'connect-bot.yaml');
    const settings = {
      matrix: { homeserver: PUBLIC_URL, user: BOT, password: 'unused' },
      owners: [OWNER],
      public_url: PUBLIC_URL,
      catalog: { fetch_documents: false },
      apps: { gitea: { base_url: gitea.url }, google: google.settings },
      egress: { allow_private: [gitea, google].map(({ url }) => new URL(url).host) },
      limits: { requests_per_minute: 1000 },
    };
    await writeFile(file, stringify(settings));
    const loaded = await loadConfig(file, {});
    // The model's key is put in here, so that it is never written to a file.
    const config: Config = { ...loaded, agent: { ...loaded.agent, kind: model ? 'model' : 'recipes', model } };
    const log = logger('eval', 'error');
    const catalog = await configuredCatalog(config);
    const egress = await LocalEgress.open(egressSettings(await loadEgressConfig(file, {}), catalog.all()), {
      clock: systemClock,
      log,
    });
    running.push({ stop: () => egress.close() });
    const store = await Store.open(':memory:');
    running.push({ stop: () => store.close() });
    const transport = new Nowhere();
    const bot = new Bot({ config, store, log, catalog, egress, transport });
    running.push(bot);
    await bot.start();
    return new Sandbox(bot, transport, await connectAll(bot.connections, gitea, google));
  }

  /** The owner approves whatever they are asked to, and neither answers a question nor connects another app. */
  async ask(text: string, signal?: AbortSignal): Promise<Attempt> {
    const { store } = this.#bot.connections;
    const [room, id] = [`!${randomId()}`, `$${randomId()}`];
    await store.write(async (tx) => {
      await clearPrompt(tx, OWNER);
      // With the earlier requests goes all memory of them.
      await tx.db.deleteFrom('tasks').execute();
      await this.#transport.intake?.accept(tx, { kind: 'room', room, facts: DM });
      const content = { msgtype: 'm.text', body: text };
      await this.#transport.intake?.accept(tx, {
        kind: 'event',
        type: 'm.room.message',
        room,
        id,
        sender: OWNER,
        sentAt: tx.now,
        content,
      });
    });
    const { id: task } = await store.db
      .selectFrom('tasks')
      .select('id')
      .where('source_message_id', '=', id)
      .executeTakeFirstOrThrow();
    for (let open = await openTask(store.db, task); open; open = await openTask(store.db, task)) {
      signal?.throwIfAborted();
      if (open.wait) await store.write((tx) => endTask(tx, task, 'cancelled'));
      for (const approval of await openApprovals(store.db, this.#workspace))
        await store.write((tx) => settleApproval(tx, approval, 'approved'));
      await sleep(POLL);
    }
    return { calls: await this.#callsOf(task), answer: await this.#answerTo(task) };
  }

  async #callsOf(task: string): Promise<Attempt['calls']> {
    const { store, tools } = this.#bot.connections;
    const known = (await tools.matching(this.#workspace, '*')).tools;
    const events = await store.db.selectFrom('events').selectAll().where('task', '=', task).orderBy('id').execute();
    return events.flatMap(({ tool, decision }) => {
      const operation = known.find(({ name }) => name === tool)?.operation;
      return operation && decision !== 'asked' ? { tool, effect: operation.effect, ok: decision === 'allowed' } : [];
    });
  }

  async #answerTo(task: string): Promise<string> {
    const payload = (await rowsOfTask(this.#bot.connections.store.db, task)).at(-1)?.payload;
    if (payload?.kind !== 'message') return '';
    const { card } = payload.message;
    return card.kind === 'text' ? bodiesOf(card.markdown).body : summaryOf(card).text;
  }
}
