import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { md } from '../../../core/text/markdown.ts';
import { listed, summaryOf } from '../../cards/wording.ts';
import { rowByEvent } from '../../outbox/outbox.ts';
import { cardById, changeCard } from '../../state/cards.ts';
import { type Task, taskById } from '../../state/tasks.ts';
import { justResumed, metAt, openWaits, type Wait } from '../../state/waits.ts';
import { isAgentSpeaking, lastSaidBefore, textOf } from '../agent-talk.ts';
import { closeTask } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { endWaitIfDue } from '../waits/end-wait.ts';
import { NOT_A_COMMAND } from './command.ts';

/** Those of this room. Private cards show in the DM, so there, with none of its own, it is all of them. */
export function meant<T>(task: Task, all: readonly T[], roomOf: (each: T) => string | undefined): T[] {
  const here = all.filter((each) => roomOf(each) === task.room);
  return here.length > 0 || task.channel_kind === 'room' ? here : [...all];
}

/** "Done" asks for nothing itself: if the sign-in is through, the resumed answer is its answer too. */
export async function done(turn: Turn): Promise<unknown> {
  const { context, task } = turn;
  if (context.converses && (await isLeftToAgent(turn))) return NOT_A_COMMAND;
  return turn.finish(async (tx) => {
    const waiting: Wait[] = [];
    for (const wait of await openWaits(tx.db, task.user_id))
      if (!(await endWaitIfDue(tx, context, wait, 'claim'))) waiting.push(wait);
    const wait = meant(task, waiting, ({ room }) => room).at(-1);
    const stored = wait && (await cardById(tx.db, wait.id));
    if (!wait || stored?.card.kind !== 'connect') {
      if (!(await justResumed(tx.db, task.user_id, tx.now)))
        return {
          reach: 'unseen',
          markdown: 'I wasn’t waiting for anything. Ask for what you need, and I’ll send a card if it takes one.',
        };
      await closeTask(tx, task.id, 'acknowledged');
      return undefined;
    }
    const accounts = await listAccounts(tx.db, wait.workspace);
    const missing = stored.card.apps.filter(({ name }) =>
      wait.needs.some((need) => need.name === name && metAt(need, accounts) === undefined),
    );
    const labels = listed(missing.map(({ label }) => label));
    const reminder = wait.mode === 'switch' ? `I don’t see another ${labels} account yet.` : `I still can’t see ${labels}.`;
    if (stored.message || task.channel_kind === 'dm') {
      const label = `${summaryOf({ ...stored.card, apps: missing }).action} →`;
      return {
        reach: 'unseen',
        alert: true,
        markdown: md`${reminder} Here is a fresh link, and I’ll keep waiting.`,
        link: { id: wait.link, label },
      };
    }
    await changeCard(tx, wait.id, { line: reminder });
    await closeTask(tx, task.id, 'note');
    return undefined;
  });
}

/** No sign-in is awaited, and the last thing that the owner did was not one. */
async function isLeftToAgent({ context, task }: Turn): Promise<boolean> {
  const { db, clock } = context.store;
  if ((await openWaits(db, task.user_id)).length > 0) return false;
  const repliedTo = task.reply_to ? await rowByEvent(db, task.reply_to) : undefined;
  if (repliedTo) return isAgentSpeaking(context, db, repliedTo);
  const last = await lastSaidBefore(db, task);
  if (last && textOf(last) === undefined) return false;
  if (!(await justResumed(db, task.user_id, clock.now()))) return true;
  // The talk has gone on since the resumed answer.
  const answered = last?.task ? await taskById(db, last.task) : undefined;
  return answered !== undefined && answered.wait === null && last !== undefined && isAgentSpeaking(context, db, last);
}
