// One owner's slowest reply in chat while another gets very large answers, beside the slowest of as many replies with nothing going on.

import { Owner } from '../chat/owner.ts';
import { peaksOf } from '../chat/resident.ts';
import { ANSWER, onStage, requestFor, timeMainJob } from '../chat/stage.ts';
import { forkServer, tidily } from '../load.ts';
import { clientWithApps } from '../own-apps.ts';
import { median, type Row } from '../row.ts';

const [WARM_UP, ROUNDS, CROWDED_ROUNDS, CALLS] = [20, 7, 3, 60];
const MOST_MEGABYTES = 512;

export function measure(): Promise<Row[]> {
  return onStage((stage) =>
    tidily(async (defer) => {
      const service = await forkServer('large');
      defer(service.stop);
      const chat = await stage.bot('assistant', 1, {
        egress: { allow_private: [new URL(stage.serviceUrl).host, service.address] },
      });
      const app = { name: 'big', url: `http://${service.address}`, allowed: ['tiny', 'widgets'] };
      const login = await stage.synapse.register('bea');
      const callTool = await clientWithApps(chat.bot, login.userId, [app], defer);
      const bea = await Owner.login(stage.synapse.url, login);
      defer(() => bea.stop());
      const dm = await bea.opensDm(chat.botId);
      await timeMainJob(chat, 0, async () => {});

      const reply = async (): Promise<number> => (await chat.owner.asks(chat.dm, requestFor(0), ANSWER)).took;
      const slowestOf = async (count: number): Promise<number> => {
        let slowest = 0;
        for (let made = 0; made < count; made++) slowest = Math.max(slowest, await reply());
        return slowest;
      };
      const during = async (what: string, rounds: number, work: () => Promise<unknown>): Promise<Row> => {
        const [busy, quiet]: [number[], number[]] = [[], []];
        for (let round = 0; round < rounds; round++) {
          let working = true;
          const times: number[] = [];
          const asking = async (): Promise<void> => {
            while (working) times.push(await reply());
          };
          await Promise.all([work().finally(() => (working = false)), asking()]);
          busy.push(Math.max(...times));
          quiet.push(await slowestOf(times.length));
        }
        return {
          what: `another owner's slowest reply, during ${what}`,
          unit: 'ms',
          ours: median(busy),
          baseline: median(quiet),
          goal: { atMost: 2 },
        };
      };
      const largeCall = async (): Promise<void> => {
        const answer = await callTool('tool_call', { tool: 'big_widgets' });
        if (!answer.includes('more items')) throw new Error(`A large call failed: ${answer.slice(0, 500)}`);
      };

      // A first client loads the MCP server, whatever it asks for.
      await callTool('tool_search', { query: 'widgets' });
      await slowestOf(WARM_UP);
      const rows = [
        await during('9 MB of tiny objects', ROUNDS, () => bea.asks(dm, '!call big_tiny', 'values')),
        await during('8.9 MB asked for in chat', ROUNDS, () => bea.asks(dm, '!call big_widgets', 'Widget')),
        await during(`${CALLS} calls of 8.9 MB`, CROWDED_ROUNDS, () => Promise.all(Array.from({ length: CALLS }, largeCall))),
      ];
      const peaks = Object.entries(peaksOf(chat.bot.pid())).map(
        ([part, ours]): Row => ({
          what: `the ${part}'s peak in all three, beside its bound`,
          unit: 'MB',
          ours,
          baseline: MOST_MEGABYTES,
          goal: { atMost: 1 },
        }),
      );
      return [...rows, ...peaks];
    }),
  );
}
