import type { SelectQueryBuilder } from 'kysely';
import { parseJson, stringifyJson } from '../../../catalog/json.ts';
import { type Question, withoutValues } from '../../../core/cards.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { ServiceRequest } from '../../../core/http.ts';
import { timedId } from '../../../core/ids.ts';
import type { Impact } from '../../../core/levels.ts';
import { Refusal } from '../../../core/refusal.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import { prepared } from '../../../store/prepared.ts';
import type { Db, Tx } from '../../../store/store.ts';
import type { Row, Tables } from '../../../store/tables.ts';
import { lockWorkspace } from '../../workspaces.ts';
import type { Caller, CallResult, Finished } from '../call.ts';
import { recordEvent } from '../events.ts';
import type { TaskWrite } from '../task-writes.ts';
import type { Standing } from './standing.ts';

const APPROVAL_LIFE = 30 * MINUTE;
/** An outcome that was fetched stays this long, for a caller that lost the answer. Afterwards the same call is a new one. */
const OUTCOME_GRACE = 2 * MINUTE;
/** So that an agent in a loop cannot bury the owner in cards. */
const MOST_OPEN = 20;

/** The action of a caller with no request, as far as it got. `step` and `fingerprint` are those of the call that asked. */
export interface FrozenAction {
  step: number;
  fingerprint: string;
  progress: string;
}

/** Exactly what runs if the owner says yes. */
export type Subject = Pick<Caller, 'actor' | 'conversation'> &
  (
    | {
        kind: 'call';
        app: string;
        connection: string;
        operation: string;
        account: string;
        request: ServiceRequest;
        verbatim?: boolean;
        /** What the tool did when the owner was asked. */
        impact?: Impact;
        taskWrite?: TaskWrite;
        frozen?: FrozenAction;
        /** What else of the same action runs on this account, at the steps from `from` up to `until`: its reads, or these very calls. */
        covers?: { from: number; until: number; reads: boolean; calls: string[] };
      }
    /** One of the built-in tools. */
    | { kind: 'own'; tool: string; params: unknown }
    /** What a rule may do by itself. With no `rule`, it is the one that the request is about to set. */
    | { kind: 'rule'; rule?: string; standing: Standing }
    /** An unproven message, which then runs as its owner's. */
    | { kind: 'message' }
  );

export type Approval = Omit<Row<'approvals'>, 'subject' | 'question'> & { subject: Subject; question: Question };

function parsed(row: Row<'approvals'>): Approval {
  return { ...row, subject: JSON.parse(row.subject) as Subject, question: JSON.parse(row.question) as Question };
}

/** Notified when the approval is settled. */
export function approvalTopic(id: string): string {
  return `approval:${id}`;
}

export async function approvalById(db: Db, id: string): Promise<Approval | undefined> {
  const row = await db.selectFrom('approvals').selectAll().where('id', '=', id).executeTakeFirst();
  return row && parsed(row);
}

/** Oldest first. */
export async function openApprovals(db: Db, workspace: string): Promise<Approval[]> {
  const rows = await db
    .selectFrom('approvals')
    .selectAll()
    .where('workspace', '=', workspace)
    .where('state', '=', 'open')
    .orderBy('id')
    .execute();
  return rows.map(parsed);
}

function newestOf(db: Db, workspace: string): SelectQueryBuilder<Tables, 'approvals', Row<'approvals'>> {
  return db.selectFrom('approvals').selectAll().where('workspace', '=', workspace).orderBy('id', 'desc').limit(1);
}

const atStep = prepared((db, { workspace, id, step }: { workspace: string; id: string; step: number }) =>
  newestOf(db, workspace).where('request', '=', id).where('step', '=', step),
);
const forSameCall = prepared((db, { workspace, fingerprint, now }: { workspace: string; fingerprint: string; now: number }) =>
  newestOf(db, workspace).where('request', 'is', null).where('fingerprint', '=', fingerprint).where('deadline_at', '>', now),
);

/** The approval that stands for this call: its request's at this step or, without a request, the same call's while it lasts. */
export async function approvalFor(
  db: Db,
  { workspace, request }: Caller,
  fingerprint: string,
  now: number,
): Promise<Approval | undefined> {
  const [row] = await (request
    ? atStep(db, { workspace, id: request.id, step: request.step })
    : forSameCall(db, { workspace, fingerprint, now }));
  return row && parsed(row);
}

/** Whether the owner has approved this call along with an earlier one of its action. */
export async function isCovered(
  db: Db,
  { workspace, request }: Caller,
  call: { account: string; fingerprint: string; isFreeRead: boolean },
): Promise<boolean> {
  if (!request) return false;
  const approved = await db
    .selectFrom('approvals')
    .selectAll()
    .where('workspace', '=', workspace)
    .where('state', '=', 'approved')
    // An approval that has no request stands in for one.
    .where((row) => row.or([row('id', '=', request.id), row('request', '=', request.id)]))
    .execute();
  return approved.map(parsed).some(({ subject }) => {
    const covers = subject.kind === 'call' && subject.account === call.account ? subject.covers : undefined;
    return (
      covers &&
      covers.from <= request.step &&
      request.step < covers.until &&
      ((covers.reads && call.isFreeRead) || covers.calls.includes(call.fingerprint))
    );
  });
}

/** Returns the approval's id. The card is the bot's to post: with the request's pause, or else through a job. */
export async function askApproval(
  tx: Tx,
  caller: Caller,
  ask: Pick<Approval, 'fingerprint' | 'subject' | 'question'>,
): Promise<string> {
  const { workspace, request } = caller;
  await lockWorkspace(tx, workspace);
  const duplicate = await approvalFor(tx.db, caller, ask.fingerprint, tx.now);
  if (duplicate) return duplicate.id;
  if ((await openApprovals(tx.db, workspace)).length >= MOST_OPEN) {
    throw new Refusal('too_large', `${MOST_OPEN} approvals are open already. Settle some, or let them lapse, and try again.`);
  }
  const id = timedId(tx.now);
  const deadline_at = tx.now + APPROVAL_LIFE;
  await tx.db
    .insertInto('approvals')
    .values({
      id,
      workspace,
      request: request?.id,
      step: request?.step,
      fingerprint: ask.fingerprint,
      subject: JSON.stringify(ask.subject),
      question: JSON.stringify({ ...ask.question, caution: caller.caution }),
      state: 'open',
      created_at: tx.now,
      deadline_at,
    })
    .execute();
  if (!request) await addJob(tx, id, { kind: 'approval_requested', approval: id });
  await addJob(tx, id, { kind: 'approval_deadline', approval: id }, deadline_at);
  return id;
}

/** Settles an open approval, once, and returns the state it got. An answer that comes too late finds it `lapsed`. */
export async function settleApproval(
  tx: Tx,
  { id, workspace, deadline_at, subject, question, request }: Approval,
  answer: Exclude<Approval['state'], 'open'>,
): Promise<Approval['state'] | undefined> {
  await lockWorkspace(tx, workspace);
  const state = answer === 'approved' && tx.now >= deadline_at ? 'lapsed' : answer;
  const settled = await tx.db
    .updateTable('approvals')
    .set({ state, deadline_at: tx.now + APPROVAL_LIFE })
    .where('id', '=', id)
    .where('state', '=', 'open')
    .returning('id')
    .executeTakeFirst();
  if (!settled) return undefined;
  const { tool, account } = question;
  if (state === 'declined' && tool)
    await recordEvent(tx, { workspace, actor: subject.actor, task: request, tool, account, decision: state });
  tx.notify(approvalTopic(id));
  // Its job may call a service. The end of one that is refused must not wait behind those that hang.
  await addJob(tx, state === 'approved' ? `${id} ${workspace}` : id, { kind: 'approval_settled', approval: id });
  return state;
}

export async function keepOutcome(tx: Tx, id: string, outcome: CallResult): Promise<void> {
  await tx.db
    .updateTable('approvals')
    .set({ outcome: stringifyJson(outcome) })
    .where('id', '=', id)
    .execute();
}

/** From now on, the same call is a new one and no fetch of this approval's outcome. */
export async function expireOutcome(tx: Tx, id: string): Promise<void> {
  await tx.db.updateTable('approvals').set({ deadline_at: tx.now }).where('id', '=', id).execute();
}

/** Empties the values of a request's approvals, or of a retired workspace's. None of them will run. */
export async function forgetApprovals(tx: Tx, workspace: string, request?: string): Promise<void> {
  const all = tx.db.selectFrom('approvals').selectAll().where('workspace', '=', workspace);
  const own = request === undefined ? all : all.where('request', '=', request);
  for (const { id, subject, question } of (await own.execute()).map(parsed)) {
    const emptied: Subject =
      subject.kind === 'call'
        ? { ...subject, request: { method: '', url: '', headers: {} }, frozen: undefined }
        : { ...subject, ...(subject.kind === 'own' && { params: null }) };
    await tx.db
      .updateTable('approvals')
      .set({
        subject: JSON.stringify(emptied),
        question: JSON.stringify({ ...withoutValues(question), account: undefined }),
        outcome: null,
      })
      .where('id', '=', id)
      .execute();
  }
}

const NOT_APPROVED: Partial<Record<Approval['state'], string>> = {
  declined: 'The owner said no, so it was not done.',
  lapsed: 'The owner did not answer in 30 minutes, so it was not done.',
  withdrawn: 'The approval was withdrawn, so it was not done.',
};

/** What a caller hears of an approval that it does not run itself. */
export async function outcomeOf(tx: Tx, approval: Approval): Promise<CallResult> {
  const message = NOT_APPROVED[approval.state];
  if (!message && approval.outcome === null) return { kind: 'needs_approval', approval: approval.id };
  const deadline_at = Math.min(approval.deadline_at, tx.now + OUTCOME_GRACE);
  await tx.db.updateTable('approvals').set({ deadline_at }).where('id', '=', approval.id).execute();
  return message
    ? ({ kind: 'failed', code: 'declined', message } satisfies Finished)
    : (parseJson(approval.outcome ?? '') as CallResult);
}
