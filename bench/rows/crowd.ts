import { setTimeout as sleep } from 'node:timers/promises';
import { signIn } from '../../dev/servers/account.ts';
import { addCrowd } from '../chat/crowd.ts';
import { onStage, PAUSE, timeMainJob } from '../chat/stage.ts';
import { inTurns, median, type Row } from '../row.ts';

const [WARM_UP, ROUNDS, ROOMS] = [5, 25, 100];

/** A request and a resume with 10,000 owners and 100,000 live waits in the store, beside a bot with a tenth of each. */
export function measure(): Promise<Row[]> {
  return onStage(async (stage) => {
    const people = [];
    for (let n = 0; n < ROOMS; n++) people.push(await signIn(stage.synapse.url, await stage.synapse.register(`crowd${n}`)));
    const [many, few] = [await stage.bot('many', WARM_UP + ROUNDS), await stage.bot('few', WARM_UP + ROUNDS)];
    await addCrowd(many, people, 10_000);
    await addCrowd(few, people, 1000);

    const rounds = [many, few].map((chat) => {
      let app = 0;
      return () => timeMainJob(chat, app++, () => sleep(PAUSE));
    });
    await inTurns(WARM_UP, rounds);
    const [ours = [], baseline = []] = await inTurns(ROUNDS, rounds);
    return (['card', 'resume'] as const).map((step) => ({
      what: `${step === 'card' ? 'a request' : 'a resume'} among 100,000 waits, beside 10,000`,
      unit: 'ms',
      ours: median(ours.map((times) => times[step])),
      baseline: median(baseline.map((times) => times[step])),
      goal: { atMost: 1.3 },
    }));
  });
}
