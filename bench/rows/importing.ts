import { setTimeout as sleep } from 'node:timers/promises';
import { BotClient } from '../../app/commands/client/bot-client.ts';
import { SECOND } from '../../core/clock.ts';
import { ANSWER, onStage, PAUSE, requestFor, timeMainJob } from '../chat/stage.ts';
import { forkServer } from '../load.ts';
import { median, type Row } from '../row.ts';

const ROUNDS = 20;

/** One owner's answers while another imports GitHub's document, beside their answers just before. */
export async function measure(): Promise<Row[]> {
  const vendor = await forkServer('vendor', 'github.openapi.json');
  return onStage(async (stage) => {
    const egress = { allow_private: [new URL(stage.serviceUrl).host, vendor.address] };
    const chat = await stage.bot('assistant', 1, { egress });
    await timeMainJob(chat, 0, async () => {});
    const other = await BotClient.find({ config: chat.bot.configFile, owner: '@bea:localhost' }, {});
    const answer = async (): Promise<number> => (await chat.owner.asks(chat.dm, requestFor(0), ANSWER)).took;
    const answersDuring = async (work: Promise<unknown>): Promise<number[]> => {
      let working = true;
      const times: number[] = [];
      const asking = async (): Promise<void> => {
        while (working) times.push(await answer());
      };
      await Promise.all([work.finally(() => (working = false)), asking()]);
      return times;
    };
    const [idle, importing]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      idle.push(...(await answersDuring(sleep(SECOND))));
      importing.push(
        ...(await answersDuring(other.ask('/api/apps', { name: `large${round}`, url: `http://${vendor.address}` }))),
      );
      await sleep(PAUSE);
    }
    const what = 'an answer while a 13 MB document is imported';
    return [{ what, unit: 'ms', ours: median(importing), baseline: median(idle), goal: { atMost: 1.25 } }];
  }).finally(vendor.stop);
}
