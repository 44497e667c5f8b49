import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, SECOND } from '../../core/clock.ts';
import { addRules, connectOwners, readRuns } from '../chat/rules.ts';
import { ANSWER, type Chat, KEY, onStage, PAUSE, requestFor } from '../chat/stage.ts';
import { inTurns, median, percentile, type Row } from '../row.ts';

const [WARM_UP, ROUNDS, OWNERS, EACH] = [5, 40, 200, 50];
const IDLE = 30 * SECOND;
/** Time to start the bot and take its usual figures. */
const LEAD = 40 * SECOND;

async function connected(chat: Chat): Promise<() => Promise<number>> {
  const { owner, dm, page } = chat;
  const card = await owner.asks(dm, requestFor(0), '/connect/');
  await page.connect(card.body, 'shelf0', 'api_key', KEY);
  await owner.hears(card.request, ANSWER);
  return async () => {
    await sleep(PAUSE);
    return (await owner.asks(dm, requestFor(0), ANSWER)).took;
  };
}

/** Milliseconds, from the kernel's count in hundredths of a second. */
function processorTime(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** A request beside 100,000 rules that are not due, and during 10,000 that are due at once. */
export function measure(): Promise<Row[]> {
  return onStage(async (stage) => {
    const [many, none] = [await stage.bot('many', 1), await stage.bot('none', 1)];
    const asks = [await connected(many), await connected(none)] as const;
    const owners = await connectOwners(stage, many, OWNERS);
    await many.owner.asks(many.dm, `${requestFor(0)} every day at 8am`, 'Rule 1');
    await many.owner.asks(many.dm, 'remind me every day at 8am to stretch', 'Rule 2');
    const absent = Array.from({ length: 100_000 / EACH }, (_, n) => `@absent${n}:localhost`);
    await addRules(many, absent, EACH, Date.now() + DAY);

    await inTurns(WARM_UP, asks);
    const [beside, alone] = await inTurns(ROUNDS, asks);
    const before = processorTime(many.bot.pid());
    await sleep(IDLE);
    const idle = processorTime(many.bot.pid()) - before;

    const due = Date.now() + LEAD;
    await addRules(many, owners.ids, EACH, due);
    await inTurns(WARM_UP, [asks[0]]);
    const [usual] = await inTurns(ROUNDS, [asks[0]]);
    if (Date.now() > due) throw new Error('The rules fell due while the usual time was being taken.');
    await sleep(due - Date.now());
    const during: number[] = [];
    while (!(await owners.haveHeard(EACH))) {
      during.push(await asks[0]());
      await sleep(SECOND);
    }
    const { runs, firsts, last } = await readRuns(many);
    return [
      {
        what: 'an answer among 100,000 rules that are not due, beside none',
        unit: 'ms',
        ours: median(beside),
        baseline: median(alone),
        goal: { atMost: 1.1 },
      },
      {
        what: 'that bot’s processor time while idle, beside the time that passed',
        unit: 'ms',
        ours: idle,
        baseline: IDLE,
        goal: { atMost: 0.01 },
      },
      {
        what: 'rules that were told once, of those that were due at once',
        unit: 'rules',
        ours: runs,
        baseline: OWNERS * EACH,
        goal: { atLeast: 1 },
      },
      {
        what: 'until every owner had heard of one, beside until all were told',
        unit: 'ms',
        ours: firsts - due,
        baseline: last - due,
        goal: { atMost: 0.1 },
      },
      {
        what: 'an answer meanwhile, beside the usual one',
        unit: 'ms',
        ours: median(during),
        baseline: median(usual),
        goal: { atMost: 2 },
      },
      {
        what: `the first ${ROUNDS} of them, while the rules’ calls are still being made`,
        unit: 'ms',
        ours: median(during.slice(0, ROUNDS)),
        baseline: median(usual),
        goal: { atMost: 2 },
      },
      {
        what: 'all of them, 95th percentile',
        unit: 'ms',
        ours: percentile(during, 0.95),
        baseline: percentile(usual, 0.95),
        goal: { atMost: 2 },
      },
    ];
  });
}
