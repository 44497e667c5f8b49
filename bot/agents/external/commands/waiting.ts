import * as z from 'zod';
import { lockWorkspace } from '../../../../connections/workspaces.ts';
import type { WaitEnding } from '../../../../core/cards.ts';
import { addJob } from '../../../../store/jobs/add-job.ts';
import type { Tx } from '../../../../store/store.ts';
import { checkContinuity, endWaitIfDue } from '../../../handlers/waits/end-wait.ts';
import { cardById, changeCard } from '../../../state/cards.ts';
import { addHandoff, liveHandoffs, resumeIds } from '../../../state/handoffs.ts';
import { openTask, planOf, queueOf, type Task } from '../../../state/tasks.ts';
import { type Wait, waitById } from '../../../state/waits.ts';
import { fileEntry } from '../card-file.ts';
import { command, type Invocation } from './command.ts';
import { checkKey } from './same-account.ts';
import { listResumed, pendingWaits, waitShape, waitsIn } from './shapes.ts';

const waitId = z.string().regex(/^\d{13}-[\da-f]{8}$/, 'must be a wait id: 13 digits, a dash and 8 hex digits');

/** As the cards file spells them. */
const STATUSES = ['waiting', 'connected', 'claimed', 'timeout', 'user_changed', 'unverified', 'superseded', 'expired'] as const;

export const note = command({
  like: 'connection_ask',
  input: z.object({ wait: waitId, text: z.string().trim().min(1), status: z.enum(STATUSES).optional() }),
  run: ({ context, workspace }, { wait: id, text, status }) =>
    context.store.write(async (tx) => {
      await lockWorkspace(tx, workspace.id);
      const [wait, before] = [await waitById(tx.db, id), await cardById(tx.db, id)];
      if (wait?.workspace !== workspace.id || !before?.room || before.hidden)
        return { yes: false, output: { wait_id: id, noted: false, card: null } };
      // Only the end of its wait takes a card's link away, and nothing brings it back.
      const ending: WaitEnding | undefined =
        !wait.ended_by || status === 'waiting' ? undefined : status === 'claimed' ? 'claim' : status;
      await changeCard(tx, id, { line: text.replace(/\s+/g, ' '), status: ending === before.card.status ? undefined : ending });
      const [card] = fileEntry((await cardById(tx.db, id)) ?? before);
      return { yes: true, output: { wait_id: id, noted: true, card } };
    }),
});

export const claim = command({
  like: 'connection_ask',
  input: z.object({ room: z.string().min(1) }),
  async run(invocation, { room }) {
    const { context, workspace } = invocation;
    const { reason } = await checkKey(invocation);
    invocation.shown.push(`room ${room}`);
    return context.store.write(async (tx) => {
      await lockWorkspace(tx, workspace.id);
      const claimed = [];
      for (const wait of await waitsIn(tx.db, workspace, room)) {
        if (await take(tx, invocation, wait))
          claimed.push({ ...(await waitShape(tx.db, wait)), account_ok: reason === null, account_reason: reason });
      }
      const taken = claimed.map(({ wait_id }) => wait_id);
      const resumed = (await listResumed(tx.db, workspace, tx.now, room)).filter(({ wait_id }) => !taken.includes(wait_id));
      return { yes: claimed.length > 0, output: { claimed, pending: await pendingWaits(tx.db, workspace, room), resumed } };
    });
  },
});

/** Ends a ready wait, and leaves its requests to the agent's next answer in that room. Says whether it did. */
async function take(tx: Tx, { context, workspace, poller }: Invocation, wait: Wait): Promise<boolean> {
  const tasks: Task[] = [];
  for (const id of wait.tasks) tasks.push(...[await openTask(tx.db, id)].filter((task) => task !== undefined));
  // The bot finishes its own commands, such as !connect.
  const theirs = poller !== undefined && tasks.every((task) => planOf(task).kind === 'agent');
  if ((await endWaitIfDue(tx, context, wait, theirs ? 'claim' : 'connected')) !== 'claim') return false;
  const carrier = (await liveHandoffs(tx.db, wait.owner)).find(
    ({ room, state, kind }) => room === wait.room && state === 'open' && kind === 'request',
  );
  for (const task of tasks) {
    await addHandoff(tx, task, {
      workspace: workspace.id,
      name: resumeIds(wait, task.id).name,
      kind: 'claim',
      wait: wait.id,
      carrier: carrier?.id,
      deadline_at: tx.now + context.settings.agentTimeout,
    });
  }
  return true;
}

export const verifyAccount = command({
  like: 'connection_search',
  input: z.object({ wait: waitId }),
  async run(invocation, { wait: id }) {
    const { context, workspace } = invocation;
    const wait = await waitById(context.store.db, id);
    const continuity =
      wait?.owner === workspace.owner ? await checkContinuity(context, context.store.db, wait.owner, wait.workspace) : 'none';
    const reason =
      continuity === 'same'
        ? (await checkKey(invocation)).reason
        : { none: 'no_such_wait', user_changed: 'account_changed', unverified: 'account_unknown' }[continuity];
    return { yes: reason === null, output: { wait_id: id, ok: reason === null, reason } };
  },
});

/** A wait needs no process to watch it, so this finds work only where a job was given up. */
export const rearm = command({
  like: 'connection_search',
  input: z.object({}),
  run: ({ context, workspace }) =>
    context.store.write(async (tx) => {
      await lockWorkspace(tx, workspace.id);
      const output = { rearmed: [] as { wait_id: string }[], running: [] as string[], pruned: 0 };
      for (const wait of await waitsIn(tx.db, workspace, undefined)) {
        const job = { kind: 'deadline', wait: wait.id } as const;
        const key = queueOf({ room: wait.room, user_id: wait.owner });
        const planned = tx.db.selectFrom('jobs').select('id').where('key', '=', key);
        if (await endWaitIfDue(tx, context, wait)) output.pruned++;
        else if (await planned.where('payload', '=', JSON.stringify(job)).executeTakeFirst()) output.running.push(wait.id);
        else {
          await addJob(tx, key, job, wait.deadline_at);
          output.rearmed.push({ wait_id: wait.id });
        }
      }
      return { yes: true, output };
    }),
});
