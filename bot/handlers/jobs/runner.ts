import { lockOwner } from '../../../connections/workspaces.ts';
import type { Job, JobOf } from '../../../core/jobs.ts';
import type { JobRunner, Lease } from '../../../store/jobs/worker.ts';
import type { Tx } from '../../../store/store.ts';
import { onApprovalDeadline, onApprovalRequested, onApprovalSettled, onReaction } from '../approvals/approval.ts';
import type { Context } from '../context.ts';
import type { Responder } from '../responder.ts';
import { onRule } from '../rules/on-rule.ts';
import { reviewRules } from '../rules/on-rules-changed.ts';
import { onRulesDue } from '../rules/on-rules-due.ts';
import { TaskEnded } from '../turn.ts';
import { giveUp, onGivenUp } from '../upkeep/give-up.ts';
import { onSweep } from '../upkeep/on-sweep.ts';
import { onAccountConnected } from '../waits/on-account-connected.ts';
import { onDeadline } from '../waits/on-deadline.ts';
import { ownerOfJob } from './job-owner.ts';
import { onDmLost } from './on-dm-lost.ts';
import { onMessage } from './on-message.ts';
import { onRedaction } from './on-redaction.ts';
import { onResume } from './on-resume.ts';
import { onToolsWidened } from './on-tools-widened.ts';
import { onWorkspaceChanged } from './on-workspace-changed.ts';

type Handler<J> = (context: Context, job: J, lease: Lease, responders: readonly Responder[]) => Promise<void>;
type Step<J> = (tx: Tx, context: Context, job: J) => Promise<void>;

/** A handler that is one transaction. */
function atOnce<J extends Job>(handle: Step<J>): Handler<J> {
  return (context, job, lease) =>
    lease.finish(async (tx) => {
      await lockOwnerOf(tx, job);
      await handle(tx, context, job);
    });
}

/** Comes before the first read, so that nothing is decided on what another process is changing. */
async function lockOwnerOf(tx: Tx, job: Job): Promise<void> {
  const owner = await ownerOfJob(tx.db, job);
  if (owner) await lockOwner(tx, owner);
}

const HANDLERS: { [Kind in Exclude<Job['kind'], 'handoff_deadline'>]: Handler<JobOf<Kind>> } = {
  message: onMessage,
  urgent: onMessage,
  resume: onResume,
  account_connected: atOnce(onAccountConnected),
  workspace_changed: atOnce(onWorkspaceChanged),
  tools_widened: atOnce(onToolsWidened),
  deadline: atOnce(onDeadline),
  approval_requested: atOnce(onApprovalRequested),
  approval_settled: onApprovalSettled,
  approval_deadline: atOnce(onApprovalDeadline),
  reaction: atOnce(onReaction),
  redacted: atOnce(onRedaction),
  dm_lost: atOnce(onDmLost),
  given_up: atOnce(onGivenUp),
  rules_due: atOnce(onRulesDue),
  rule: onRule,
  rules_changed: atOnce<JobOf<'rules_changed'>>(reviewRules),
  sweep: atOnce(onSweep),
};

export class Handlers implements JobRunner {
  readonly #context: Context;
  readonly #responders: readonly Responder[];
  readonly #handlers: Record<Job['kind'], Handler<Job>>;

  /** An outside agent's deadlines are its own folder's to handle, also once another agent has taken its place. */
  constructor(context: Context, responders: readonly Responder[], onHandoffDeadline: Step<JobOf<'handoff_deadline'>>) {
    this.#context = context;
    this.#responders = responders;
    this.#handlers = { ...HANDLERS, handoff_deadline: atOnce(onHandoffDeadline) } as Record<Job['kind'], Handler<Job>>;
  }

  async run(job: Job, lease: Lease): Promise<void> {
    try {
      await this.#handlers[job.kind](this.#context, job, lease, this.#responders);
    } catch (error) {
      if (!(error instanceof TaskEnded)) throw error;
    }
  }

  async giveUp(tx: Tx, job: Job): Promise<void> {
    await lockOwnerOf(tx, job);
    await giveUp(tx, job);
  }
}
