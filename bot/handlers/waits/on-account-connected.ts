import { listAccounts } from '../../../connections/accounts/accounts.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { md } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import type { Tx } from '../../../store/store.ts';
import { areConnected } from '../../cards/wording.ts';
import { rowByKey } from '../../outbox/outbox.ts';
import { tell } from '../../outbox/tell.ts';
import { cardById, changeCard } from '../../state/cards.ts';
import { setPrompt } from '../../state/prompts.ts';
import { findEnding, originOf, type Task, taskById } from '../../state/tasks.ts';
import { metAt, openWaits, readyAt, type Wait, waitById } from '../../state/waits.ts';
import { intentOf } from '../commands/reading/intent.ts';
import type { Context } from '../context.ts';
import { reviewRules } from '../rules/on-rules-changed.ts';
import { checkContinuity, endWaitIfDue, findSupersedingWait } from './end-wait.ts';

/** However an app was connected, it ends every wait that it completes. */
export async function onAccountConnected(
  tx: Tx,
  context: Context,
  { owner, wait: linked }: JobOf<'account_connected'>,
): Promise<void> {
  await reviewRules(tx, context, { owner });
  let resumed = false;
  for (const wait of await openWaits(tx.db, owner)) {
    const ending = await endWaitIfDue(tx, context, wait);
    resumed ||= ending === 'connected';
    if (!ending && wait.private) await noteProgress(tx, wait);
  }
  const late = linked && !resumed ? await waitById(tx.db, await findSupersedingWait(tx.db, linked)) : undefined;
  if (late?.ended_by === 'timeout') await offer(tx, context, late);
}

async function noteProgress(tx: Tx, wait: Wait): Promise<void> {
  const accounts = await listAccounts(tx.db, wait.workspace);
  const card = (await cardById(tx.db, wait.id))?.card;
  for (const { name, label } of card?.kind === 'connect' ? card.apps : []) {
    const met = wait.needs.some((need) => need.name === name && metAt(need, accounts) !== undefined);
    if (met) await changeCard(tx, wait.id, { line: areConnected([label]) });
  }
}

/** The owner signed in after the wait had timed out. They may no longer want what they asked for, so they are asked. */
async function offer(tx: Tx, context: Context, wait: Wait): Promise<void> {
  const key = `${wait.id}:offer`;
  const ready = readyAt(wait.needs, await listAccounts(tx.db, wait.workspace)) !== undefined;
  const card = (await cardById(tx.db, wait.id))?.card;
  if (!ready || card?.kind !== 'connect' || (await rowByKey(tx.db, key))) return;
  if ((await checkContinuity(context, tx.db, wait.owner, wait.workspace)) !== 'same') return;
  const tasks: Task[] = [];
  for (const id of wait.tasks) {
    const task = await taskById(tx.db, id);
    const command = task && intentOf(task.text)?.command;
    if (task?.text && command !== 'connect' && command !== 'switch' && (await findEnding(tx.db, id)) === 'note') tasks.push(task);
  }
  const quotes = tasks.map(({ text }) => md`> ${clipped(text, 200)}`);
  const question = tasks.length > 0 ? ['Shall I still do this? Say “yes” or “no”.', ...quotes.slice(0, 10)] : [];
  if (tasks.length > 0) await setPrompt(tx, wait.owner, null, { kind: 'offer', tasks: tasks.map(({ id }) => id) });
  const markdown = [md`${areConnected(card.apps.map(({ label }) => label))}`, ...question].join('\n\n');
  await tell(tx, wait.owner, markdown, { key, purpose: 'offer', origin: tasks[0] && originOf(tasks[0]) });
}
