import { resolve } from 'node:path';
import type { MatrixClient } from 'matrix-bot-sdk';
import { hostedTransport } from '../bot/matrix/bot-sdk/hosted.ts';
import { DEFAULT_CONFIG_FILE, loadConfig } from '../config/load.ts';
import { Refusal } from '../core/refusal.ts';
import { type Host, open } from './commands/start.ts';
import { type Answer, hostResponder } from './hosted-agent.ts';
import { logger } from './process/logger.ts';

// All that is exported here is kept from version to version. See docs/agent-reference.md.

export { md } from '../core/text/markdown.ts';
export type { OwnerRequest } from './hosted-agent.ts';

export interface AttachOptions {
  /** The configuration file; `connect-bot.yaml` unless given. */
  config?: string;
  /** True for a message that your bot answers by itself. It must give the same verdict each time, and at once. */
  ignore?: (message: { room: string; sender: string; text: string }) => boolean;
  /** Your own answers to owners, with their tools. */
  answer?: Answer;
}

/** Adds connect cards, tools and their pages to a matrix-bot-sdk bot. Await it before `client.start()`, and stop it after `client.stop()`. */
export async function attach(client: MatrixClient, options: AttachOptions = {}): Promise<{ stop(): Promise<void> }> {
  const { config: file = DEFAULT_CONFIG_FILE, ignore, answer } = options;
  const config = await loadConfig(file, process.env);
  if (config.matrix.appservice) throw new Refusal('invalid', `${file} has matrix.appservice, which is for "connect-bot start".`);
  if (answer && config.agent.kind !== 'recipes') {
    throw new Refusal(
      'invalid',
      `${file} has agent.kind: ${config.agent.kind}, which takes every request. Remove it, or "answer".`,
    );
  }
  const log = logger('bot', config.log.level);
  const closers: (() => Promise<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (const each of closers.toReversed()) await each();
  };
  try {
    const host: Host = {
      transport: (store) => hostedTransport({ client, user: config.matrix.user, store, log }, ignore),
      ahead: answer && hostResponder(answer),
    };
    const { bot, failed } = await open(config, resolve(file), log, closers, { host });
    // The host's program is not ours to end.
    failed.catch((err: unknown) => log.error({ err }, 'connect-bot cannot go on'));
    closers.push(() => bot.stop());
    await bot.start();
  } catch (error) {
    await close();
    throw error;
  }
  let stopping: Promise<void> | undefined;
  return { stop: () => (stopping ??= close()) };
}
