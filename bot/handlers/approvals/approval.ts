import { runApproved } from '../../../connections/builtin-tools/run.ts';
import { type Approval, approvalById, keepOutcome, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import type { CallResult } from '../../../connections/gate/call.ts';
import { closeJournal } from '../../../connections/gate/journal.ts';
import { lockWorkspace, workspaceById } from '../../../connections/workspaces.ts';
import { MINUTE, SECOND } from '../../../core/clock.ts';
import type { JobOf } from '../../../core/jobs.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Lease } from '../../../store/jobs/worker.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { isSendingInto, rowByEvent } from '../../outbox/outbox.ts';
import { tell } from '../../outbox/tell.ts';
import { addCard, cardById, cardByMessage, changeCard, type StoredCard, unfinishedCards } from '../../state/cards.ts';
import { roomById } from '../../state/rooms.ts';
import { openTask, originOf, planOf, queueOf, type Task, updateTask } from '../../state/tasks.ts';
import { readPin } from '../../trust/pins.ts';
import type { Context } from '../context.ts';
import { closeTask, reply } from '../reply.ts';
import { checkContinuity, EARLIER_STEPS } from '../waits/end-wait.ts';

/** A number is not given out again this soon, so that "yes 2" cannot meet a card other than the one that was read. */
const NUMBER_RESTS = 30 * MINUTE;

async function freeNumber({ db, now }: Tx, owner: string): Promise<number> {
  const recent = await db
    .selectFrom('cards')
    .select('card')
    .where('owner', '=', owner)
    .where((card) => card.or([card('finished_at', 'is', null), card('finished_at', '>', now - NUMBER_RESTS)]))
    .execute();
  const taken = new Set(recent.map(({ card }) => JSON.parse(card).number));
  let number = 1;
  while (taken.has(number)) number++;
  return number;
}

/** Posts the approval's card in the DM, as a reply to its request if it has one. */
export async function showApproval(tx: Tx, { id, question, state }: Approval, owner: string, task?: Task): Promise<void> {
  if (state !== 'open' || (await cardById(tx.db, id))) return;
  const room = task?.channel_kind === 'room' ? task.room : null;
  const [number, typedOnly] = [await freeNumber(tx, owner), (await readPin(tx.db, owner)) !== undefined];
  const card = { kind: 'approval', question, number, typedOnly, status: 'open', lines: [] } satisfies StoredCard['card'];
  await addCard(
    tx,
    { id, owner, task: task?.id ?? null, origin: task && originOf(task), room, card },
    `${task?.id ?? id}:approval-card`,
  );
}

export async function openApprovalCards(db: Db, owner: string): Promise<{ card: StoredCard; approval: Approval }[]> {
  const open: { card: StoredCard; approval: Approval }[] = [];
  for (const card of await unfinishedCards(db, owner)) {
    const approval = card.card.kind === 'approval' ? await approvalById(db, card.id) : undefined;
    if (approval?.state === 'open') open.push({ card, approval });
  }
  return open;
}

/** Withdraws the request's open approvals, and those that an outside agent asked for while it had the request. */
export async function withdrawApprovalsOf(tx: Tx, { id, user_id }: Task): Promise<void> {
  for (const { approval } of await openApprovalCards(tx.db, user_id)) {
    const served = approval.subject.kind === 'call' ? approval.subject.taskWrite?.tasks : undefined;
    if (approval.request === id || served?.includes(id)) await settleApproval(tx, approval, 'withdrawn');
  }
}

/** The card that this event stands for, if it is the card's newest. */
export async function cardAt(db: Db, event: string): Promise<StoredCard | undefined> {
  const row = await rowByEvent(db, event);
  return row && cardByMessage(db, row.payload.kind === 'edit' ? row.payload.of : row.key);
}

export async function onApprovalRequested(tx: Tx, _context: Context, job: JobOf<'approval_requested'>): Promise<void> {
  const approval = await approvalById(tx.db, job.approval);
  const workspace = approval && (await workspaceById(tx.db, approval.workspace));
  if (approval && workspace) await showApproval(tx, approval, workspace.owner);
}

export async function onApprovalDeadline(tx: Tx, _context: Context, job: JobOf<'approval_deadline'>): Promise<void> {
  const approval = await approvalById(tx.db, job.approval);
  if (approval) await settleApproval(tx, approval, 'lapsed');
}

const REACTIONS: Record<string, 'approved' | 'declined' | 'unclear'> = {
  '👍': 'unclear',
  '👌': 'unclear',
  '👎': 'declined',
  '✅': 'approved',
  '✔': 'approved',
  '☑': 'approved',
  '❌': 'declined',
  '✖': 'declined',
};

export async function onReaction(tx: Tx, _context: Context, job: JobOf<'reaction'>): Promise<void> {
  const answer = Object.entries(REACTIONS).find(([sign]) => sign === job.key.replace(/\uFE0F|\p{Emoji_Modifier}/gu, ''))?.[1];
  if (!answer || (await roomById(tx.db, job.room))?.dm_of !== job.sender) return;
  // In this order: a send that ends between the two reads is then seen by the second.
  const sending = await isSendingInto(tx.db, job.room);
  const card = await cardAt(tx.db, job.event);
  // The owner can see a card before the bot has learnt its event id, as after a crash.
  if (!card && sending) return addJob(tx, job.event, job, tx.now + SECOND);
  const approval = card?.owner === job.sender ? await approvalById(tx.db, card.id) : undefined;
  if (approval?.state !== 'open' || card?.card.kind !== 'approval') return;
  if (answer === 'unclear')
    return tell(tx, job.sender, `If that is a yes, please say “yes ${card.card.number}”.`, { key: `${card.id}:unclear` });
  if (answer === 'declined' || !job.unproven) return void (await settleApproval(tx, approval, answer));
  const markdown = `A reaction can’t approve, since I can’t tell which device sent it. Answer “yes ${card.card.number}”.`;
  await tell(tx, job.sender, markdown, { key: `${card.id}:reaction` });
}

const NOT_DONE = {
  declined: 'All right, I haven’t done that.',
  lapsed: 'The approval lapsed after 30 minutes, so I haven’t done that. Ask again if you still want it.',
};

export async function onApprovalSettled(context: Context, job: JobOf<'approval_settled'>, lease: Lease): Promise<void> {
  const approval = await approvalById(context.store.db, job.approval);
  if (!approval || approval.state === 'open') return;
  const { id, state, request } = approval;
  if (!request && state === 'approved') return runForAgent(context, approval, lease);
  await lease.finish(async (tx) => {
    await lockWorkspace(tx, approval.workspace);
    // Its request may have been stopped since it was read.
    if ((await approvalById(tx.db, id))?.state !== state) return;
    const task = request ? await openTask(tx.db, request) : undefined;
    const plan = task && planOf(task);
    const goesOn = state === 'approved' || (state !== 'withdrawn' && plan?.kind === 'agent' && plan.goesOn === true);
    const wrote = task !== undefined && !goesOn && (await closeJournal(tx, task.id));
    await changeCard(tx, id, { status: state, line: wrote && state === 'withdrawn' ? EARLIER_STEPS : undefined });
    if (!task) return;
    const confirmed = approval.subject.kind === 'message';
    if (state === 'approved' && confirmed) await updateTask(tx, task.id, { unproven: null, outer_relation: 0 });
    if (state === 'approved' || goesOn)
      return addJob(tx, queueOf(task), { kind: confirmed && !task.plan ? 'message' : 'resume', task: task.id });
    const earlier = wrote ? ` ${EARLIER_STEPS}` : '';
    if (state === 'withdrawn') await closeTask(tx, task.id, 'cancelled');
    else await reply(tx, task, { reach: 'unseen', alert: state === 'lapsed', markdown: `${NOT_DONE[state]}${earlier}` });
  });
}

/** Nobody is waiting on the line, so the bot runs it, and keeps the outcome for when the agent asks again. */
async function runForAgent(context: Context, approval: Approval, lease: Lease): Promise<void> {
  const { db } = context.store;
  const owner = (await workspaceById(db, approval.workspace))?.owner ?? '';
  const outcome =
    (await checkContinuity(context, db, owner, approval.workspace)) === 'same'
      ? await runApproved(context.connections, approval, lease.write)
      : ({ kind: 'failed', code: 'not_signed_in', message: 'The workspace that asked is no longer the owner’s.' } as const);
  await lease.finish(async (tx) => {
    await lockWorkspace(tx, approval.workspace);
    await keepOutcome(tx, approval.id, outcome);
    await closeJournal(tx, approval.id);
    await changeCard(tx, approval.id, {
      status: 'approved',
      line: approval.subject.kind === 'rule' && outcome.kind === 'ok' ? 'The rule goes on.' : lineOf(outcome),
    });
  });
}

function lineOf(outcome: CallResult): string {
  switch (outcome.kind) {
    case 'ok':
      return 'Done.';
    case 'failed':
      return outcome.code === 'question'
        ? 'Nothing was changed: the agent must say more exactly what it means.'
        : outcome.message;
    case 'needs_approval':
      return 'Its next step has a card of its own.';
    case 'needs_app':
      return 'It was not done: the app must be connected again.';
  }
}
