import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BotClient } from '../../app/commands/client/bot-client.ts';
import { packagePath } from '../../core/paths.ts';
import { onStage } from '../chat/stage.ts';
import { inTurns, median, type Row } from '../row.ts';

const [WARM_UP, ROUNDS] = [3, 41];

/** `connect-bot status` as a whole process, its request to the bot included, beside Node.js doing nothing. */
export function measure(): Promise<Row[]> {
  return onStage(async (stage) => {
    const { bot } = await stage.bot('assistant', 0);
    const operator = await BotClient.find({ config: bot.configFile, owner: '@ada:localhost' }, {});
    const { token } = (await operator.ask('/api/tokens', {})) as { token: string };
    // Nothing is inherited: NODE_EXTRA_CA_CERTS, for one, slows both down, which would flatter the ratio.
    const env = { CONNECT_BOT_URL: `http://127.0.0.1:${new URL(bot.url).port}`, CONNECT_BOT_TOKEN: token };
    const runs = [
      [packagePath('dist/app/cli.js'), 'status'],
      ['-e', '0'],
    ].map((args) => async (): Promise<number> => {
      const began = performance.now();
      await promisify(execFile)(process.execPath, args, { env });
      return performance.now() - began;
    });
    await inTurns(WARM_UP, runs);
    const [ours = [], bare = []] = await inTurns(ROUNDS, runs);
    return [{ what: "an outside agent's command", unit: 'ms', ours: median(ours), baseline: median(bare), goal: { atMost: 2 } }];
  });
}
