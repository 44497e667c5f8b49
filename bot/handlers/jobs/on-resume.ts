import { aliasIn } from '../../../catalog/spec/instance.ts';
import { accountsAt, listAccounts } from '../../../connections/accounts/accounts.ts';
import { untestedNote } from '../../../connections/accounts/refusals.ts';
import { lockOwner, workspaceById } from '../../../connections/workspaces.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Lease } from '../../../store/jobs/worker.ts';
import type { Tx } from '../../../store/store.ts';
import { openTask, planOf } from '../../state/tasks.ts';
import { cardApp } from '../app-names.ts';
import type { Context } from '../context.ts';
import { refusing } from '../refusing.ts';
import { type Reply, reply } from '../reply.ts';
import { runRequest } from '../request.ts';
import type { Responder } from '../responder.ts';
import { type Turn, turnOf } from '../turn.ts';
import { checkContinuity, NO_DATA } from '../waits/end-wait.ts';
import { startWait } from '../waits/start-wait.ts';

/** Goes on with a task, now that the owner has signed in or approved. */
export async function onResume(
  context: Context,
  job: JobOf<'resume'>,
  lease: Lease,
  responders: readonly Responder[],
): Promise<void> {
  const { db } = context.store;
  const task = await openTask(db, job.task);
  if (!task) return;
  const continuity = await checkContinuity(context, db, task.user_id, task.workspace);
  const workspace = await workspaceById(db, task.workspace ?? '');
  if (continuity !== 'same' || !workspace) {
    const markdown = NO_DATA[continuity === 'same' ? 'unverified' : continuity];
    return lease.finish(async (tx) => {
      await lockOwner(tx, task.user_id);
      await reply(tx, task, { reach: 'unseen', alert: true, markdown });
    });
  }
  const turn = turnOf(context, task, workspace, lease);
  const plan = planOf(task);
  await refusing(turn, 'unseen', () =>
    plan.kind === 'report' ? turn.finish((tx) => report(tx, turn, plan.apps)) : runRequest(turn, plan, responders),
  );
}

/** Answers a request that was only to connect or switch, with the account that is now in use. */
async function report(tx: Tx, turn: Turn, apps: string[]): Promise<Reply | undefined> {
  const { context, task, workspace } = turn;
  const lines: string[] = [];
  for (const name of apps) {
    const spec = context.catalog.get(name)?.spec;
    const alias = spec && aliasIn(spec, task.text)?.name;
    const active = accountsAt(await listAccounts(tx.db, workspace.id, name), spec, alias).filter(
      ({ status }) => status === 'active',
    );
    const account = active.find(({ is_default }) => is_default) ?? active[0];
    if (!account) return startWait(tx, turn, { mode: 'connect', apps });
    const label = alias ?? (await cardApp(context, tx.db, workspace.id, name)).label;
    lines.push(md`${label} is connected as **${account.label}**.`);
    if (account.untested) lines.push(md`${untestedNote(label)}`);
  }
  return { reach: 'unseen', alert: true, markdown: lines.join('\n'), key: task.wait ? `${task.wait}:answer` : undefined };
}
