// From a message's text to the verdict on it, with every app of the catalog connected and no model.
import { fork } from 'node:child_process';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import { readConversation, WEEK } from '../../dev/eval/conversation.ts';
import { median, percentile, type Row } from '../row.ts';
import type { Understood } from '../understand-messages.ts';

const MB = 1024 * 1024;
const longest = (start: string, piece: string): string => start.padEnd(DEFAULT_LIMITS.message_characters, piece);

const ODD = [
  longest('email kim@example.com about Notes saying ', 'We met on Monday at 3, and agreed to close issue 4. '),
  longest('', 'show my calendar tomorrow and '),
  longest('add lunch ', 'at 1 on friday from 2 to 3 '),
  longest('', 'a'),
  longest('', '"(🙂 #1, '),
];

export async function measure(): Promise<Row[]> {
  const messages = (await readConversation(WEEK)).turns.flatMap(({ say }) => say ?? []);
  const child = fork(new URL('../understand-messages.js', import.meta.url), { execArgv: ['--expose-gc'] });
  child.send({ everyday: messages, odd: ODD });
  const { first, everyday, odd, heap } = await new Promise<Understood>((resolve, reject) => {
    child.once('message', resolve).once('close', (code) => reject(new Error(`The process ended with ${code}.`)));
  });
  const all = [...everyday, ...odd];
  const within = (what: string, unit: string, ours: number, baseline: number): Row => ({
    what,
    unit,
    ours,
    baseline,
    goal: { atMost: 1 },
  });
  return [
    within('understanding a message, median, beside the goal', 'ms', median(all), 20),
    within('the same, 95th percentile', 'ms', percentile(all, 0.95), 20),
    within('the slowest of the very long and odd messages, beside a second', 'ms', Math.max(...odd), 1000),
    within('the first message, beside a second', 'ms', first, 1000),
    within('heap that the actions and their grammars add, idle, beside the goal', 'MB', heap / MB, 10),
  ];
}
