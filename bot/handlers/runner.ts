import { lockOwner } from '../../connections/workspaces.ts';
import type { Job, JobOf } from '../../core/jobs.ts';
import type { JobRunner, Lease } from '../../store/jobs/worker.ts';
import type { Tx } from '../../store/store.ts';
import { onHandoffDeadline } from '../agents/external/close.ts';
import { onApprovalDeadline, onApprovalRequested, onApprovalSettled, onReaction } from './approvals/approval.ts';
import type { Context } from './context.ts';
import { ownerOfJob } from './job-owner.ts';
import { onMessage } from './on-message.ts';
import { onDeadline, onDmLost, onRedaction, onWorkspaceChanged } from './on-redaction.ts';
import { onResume } from './on-resume.ts';
import { onToolsWidened } from './on-tools-widened.ts';
import { TaskEnded } from './turn.ts';
import { giveUp, onGivenUp } from './upkeep/give-up.ts';
import { onSweep } from './upkeep/on-sweep.ts';
import { onAccountConnected } from './waits/on-account-connected.ts';

type Handler<J> = (context: Context, job: J, lease: Lease) => Promise<void>;

/** A handler that is one transaction. */
function atOnce<J extends Job>(handle: (tx: Tx, context: Context, job: J) => Promise<void>): Handler<J> {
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

const HANDLERS: { [Kind in Job['kind']]: Handler<JobOf<Kind>> } = {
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
  handoff_deadline: atOnce(onHandoffDeadline),
  given_up: atOnce(onGivenUp),
  sweep: atOnce(onSweep),
};

export class Handlers implements JobRunner {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async run(job: Job, lease: Lease): Promise<void> {
    try {
      await (HANDLERS[job.kind] as Handler<Job>)(this.#context, job, lease);
    } catch (error) {
      if (!(error instanceof TaskEnded)) throw error;
    }
  }

  async giveUp(tx: Tx, job: Job): Promise<void> {
    await lockOwnerOf(tx, job);
    await giveUp(tx, job);
  }
}
