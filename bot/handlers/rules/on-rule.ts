import { ownAccounts } from '../../../connections/accounts/accounts.ts';
import { RuleCalls } from '../../../connections/rules/calls.ts';
import { STOPPED } from '../../../connections/rules/manage.ts';
import { type Rule, ruleById, runIdOf, updateRule, zonesOf } from '../../../connections/rules/rule.ts';
import { lockWorkspace, type Workspace, workspaceById } from '../../../connections/workspaces.ts';
import { HOUR } from '../../../core/clock.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { isOwner } from '../../../core/people.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Lease } from '../../../store/jobs/worker.ts';
import type { Tx, Write } from '../../../store/store.ts';
import { mayHaveActed, planOf, taskById } from '../../state/tasks.ts';
import { readUploadLimit } from '../../state/upload-limit.ts';
import type { Context } from '../context.ts';
import { refusing } from '../refusing.ts';
import { closeTask } from '../reply.ts';
import { runRequest } from '../request.ts';
import type { Responder } from '../responder.ts';
import { TaskEnded, turnOf } from '../turn.ts';
import { conclude } from './conclude.ts';
import { remindBefore, watchThing } from './polled.ts';
import type { Occasion, Result } from './result.ts';
import { openRunTask } from './tell.ts';
import { makeRequest, remind, sendBriefing } from './timed.ts';
import { watchList } from './watch-list.ts';

/** A write that is later than this is asked about again. */
const OVERDUE_AFTER = HOUR;
const NO_MODEL: Result = { kind: 'failed', cause: 'declined', markdown: 'This needs a model, and I have none.' };

/** One run of a rule. It ends in one transaction with what it says and with the plan for the next, so it happens once. */
export async function onRule(
  context: Context,
  job: JobOf<'rule'>,
  lease: Lease,
  responders: readonly Responder[],
): Promise<void> {
  const { store, connections, settings } = context;
  const rule = await ruleById(store.db, job.rule);
  const workspace = rule?.running === job.due ? await workspaceById(store.db, rule.workspace) : undefined;
  if (!rule || !workspace) return;
  /** Throws once the owner has paused, changed or ended the rule. */
  const locked = async (tx: Tx): Promise<Workspace> => {
    const current = await lockWorkspace(tx, workspace.id);
    const row = await tx.db.selectFrom('rules').select('running').where('id', '=', rule.id).executeTakeFirst();
    if (!current || row?.running !== job.due) throw new TaskEnded();
    return current;
  };
  const write: Write = (work) => lease.write(async (tx) => (await locked(tx)) && work(tx));
  const end = (result: Result, calls?: RuleCalls): Promise<void> =>
    lease.finish(async (tx) => conclude(tx, await locked(tx), rule, result, calls));
  // Whoever is no owner any more hears nothing. Their rules wait, in case the configuration is only mistyped.
  if (!isOwner(rule.owner, settings.people) || workspace.retired_at !== null)
    return write(async (tx) => void (await updateRule(tx, rule, { ...STOPPED, paused: 'trouble' })));
  if (rule.work.kind === 'model') {
    if (!responders.some(({ takesRules }) => takesRules)) return end(NO_MODEL);
    await askModel(context, rule, workspace, { write, finish: write }, responders).catch(async (error: unknown) => {
      if (!(error instanceof TaskEnded)) throw error;
      await lease.write(async (tx) => (await taskById(tx.db, runIdOf(rule))) && closeTask(tx, runIdOf(rule), 'cancelled'));
    });
    return end({ kind: 'ran' });
  }

  const [id, now] = [runIdOf(rule), store.clock.now()];
  if (rule.work.kind === 'write' && now - job.due > OVERDUE_AFTER && !(await mayHaveActed(store.db, id)))
    return end({ kind: 'overdue' });
  const caller = { workspace: workspace.id, tier: 'owner', actor: `rule ${rule.number}`, conversation: rule.id } as const;
  const accounts = rule.calls ? await ownAccounts(store.db, workspace.id) : [];
  const calls = new RuleCalls(connections, { ...caller, request: { id, step: 0, write }, standing: rule.granted }, accounts);
  const occasion: Occasion = {
    rule,
    workspace,
    due: job.due,
    now,
    means: (moment) =>
      calls.meansAt(moment ?? { sentAt: now, timezone: zonesOf(workspace)(now) }, () => readUploadLimit(store.db)),
    calls,
  };
  const result = await resultOf(occasion).catch((error: unknown): Result => {
    if (!(error instanceof Refusal)) throw error;
    return { kind: 'failed', markdown: md`${error.message}` };
  });
  await end(result, calls);
}

async function resultOf(occasion: Occasion): Promise<Result> {
  const { work } = occasion.rule;
  switch (work.kind) {
    case 'reminder':
      return remind(occasion, work);
    case 'briefing':
      return sendBriefing(occasion);
    case 'watch':
      return watchList(occasion, work);
    case 'change':
      return watchThing(occasion, work);
    case 'before':
      return remindBefore(occasion, work);
    default:
      return makeRequest(occasion, work);
  }
}

/** The rule's text is a request like any other, which may pause for a card. The run is over once it has an answer or a card. */
async function askModel(
  context: Context,
  rule: Rule,
  workspace: Workspace,
  lease: Lease,
  responders: readonly Responder[],
): Promise<void> {
  const text = 'text' in rule.work ? rule.work.text : '';
  const task = await lease.write((tx) => openRunTask(tx, rule, { kind: 'agent', text }));
  const plan = planOf(task);
  if (!task.plan || task.pauses > 1 || plan.kind !== 'agent') return;
  const turn = turnOf(context, task, workspace, lease);
  await refusing(turn, 'private', () => runRequest(turn, plan, responders));
}

/** For a run that keeps failing by a fault of ours. */
export async function giveUpRule(tx: Tx, job: JobOf<'rule'>): Promise<void> {
  const rule = await ruleById(tx.db, job.rule);
  const workspace = rule?.running === job.due ? await workspaceById(tx.db, rule.workspace) : undefined;
  const markdown =
    'Something went wrong on my side, and I couldn’t finish that. If it changes something, please check whether it did.';
  if (rule && workspace) await conclude(tx, workspace, rule, { kind: 'failed', markdown });
}
