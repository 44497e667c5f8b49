import { type Approval, settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { approvalLine } from '../../cards/wording.ts';
import { type OutboxRow, rowByEvent, rowByKey } from '../../outbox/outbox.ts';
import type { StoredCard } from '../../state/cards.ts';
import { clearPrompt, promptFor } from '../../state/prompts.ts';
import { mayHaveActed, openTask, rerunTask, type Task, taskById } from '../../state/tasks.ts';
import { hasAgentSpokenSince, isAgentSpeaking, lastSaidBefore, textOf } from '../agent-talk.ts';
import { cardAt, openApprovalCards } from '../approvals/approval.ts';
import type { Context } from '../context.ts';
import { closeTask, type Reply } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { listUnderWay, stop } from './cancel.ts';
import { NOT_A_COMMAND } from './command.ts';
import type { Intent } from './reading/intent.ts';
import { type Answer, type Candidate, type Meant, meantBy } from './which-card.ts';

/** For this long after a card was turned down or withdrawn, the owner may still be answering it. */
const JUST_GONE = 2 * MINUTE;

export const ONLY_IN_DM = 'I take a yes only here, in our DM.';

const unseen = (markdown: string): Reply => ({ reach: 'unseen', markdown });

export async function answerYesOrNo(turn: Turn, { command, args }: Intent): Promise<unknown> {
  const { context, task } = turn;
  const repliedTo = task.reply_to ? await rowByEvent(context.store.db, task.reply_to) : undefined;
  if (repliedTo && (await isAgentSpeaking(context, context.store.db, repliedTo))) return NOT_A_COMMAND;
  // With no card open, "cancel 3" is about the third thing in a list, and "send it" about a draft.
  const isAboutItem =
    (args === '' ? /^send it/i : /^cancel/i).test(task.text) &&
    (await openApprovalCards(context.store.db, task.user_id)).every(({ card }) => card.task === task.id);
  if (isAboutItem || (args === '' && (await isLeftToAgent(turn, command === 'yes', repliedTo)))) return NOT_A_COMMAND;
  return turn.finish((tx) => answer(tx, turn, command === 'yes', [...new Set(args.match(/\d+/g)?.map(Number))]));
}

/** Where there is a model or an outside agent, the bot keeps only a yes or a no that can be meant for something of its own. */
async function isLeftToAgent({ context, task }: Turn, yes: boolean, repliedTo: OutboxRow | undefined): Promise<boolean> {
  const { db, clock } = context.store;
  if (!context.converses || task.unproven || repliedTo?.purpose) return false;
  if ((await openApprovalCards(db, task.user_id)).length > 0) return false;
  if ((await promptFor({ db, now: clock.now() }, task))?.kind === 'offer') return false;
  const last = await lastSaidBefore(db, task);
  if ((last && textOf(last) === undefined) || (await hasCardJustGone(db, task, { since: last?.tried_at ?? 0 }))) return false;
  // A no takes back what the owner has asked for since the agent last spoke.
  const since = last && (await isAgentSpeaking(context, db, last)) ? (last.tried_at ?? 0) : 0;
  return yes || (await listUnbegun(db, task)).every(({ created_at }) => created_at < since);
}

async function answer(tx: Tx, { context, task }: Turn, yes: boolean, numbers: number[]): Promise<Reply | undefined> {
  const { db } = tx;
  const [number] = numbers;
  if (task.channel_kind !== 'dm') return answerInRoom(tx, task, yes, numbers);
  if (yes && task.unproven)
    return unseen('That “yes” settles nothing, since I take one only from a verified device of yours, here in our encrypted DM.');
  const prompt = await promptFor(tx, task);
  const open: { card: StoredCard; approval: Approval; candidate: Candidate }[] = [];
  for (const each of await openApprovalCards(db, task.user_id)) {
    // The card of a request that was just deleted or edited has yet to be withdrawn.
    const request = each.card.task ? await openTask(db, each.card.task) : undefined;
    if (request || !each.card.task) open.push({ ...each, candidate: await candidateOf(tx, context, task, each.card, request) });
  }
  const said: Answer = { yes, number, replyTo: await repliedToBy(db, task), outer: task.outer_relation === 1 };
  const verdicts = (numbers.length > 1 ? numbers : [number]).map((each) =>
    meantBy(
      { ...said, number: each, replyTo: numbers.length > 1 ? undefined : said.replyTo },
      open.map(({ candidate }) => candidate),
      // A question for a value takes no yes or no.
      prompt?.kind === 'follow_up' && prompt.task && !prompt.takesYes ? undefined : prompt?.kind,
    ),
  );
  // One wrong number puts the others in doubt, so all are settled or none.
  const meant = verdicts.find(({ kind }) => kind !== 'card');
  const chosen = open.filter(({ card }) => verdicts.some((each) => each.kind === 'card' && each.id === card.id));
  if (!meant) for (const { approval } of chosen) await settleApproval(tx, approval, yes ? 'approved' : 'declined');
  else if (meant.kind === 'offer' && prompt?.kind === 'offer') {
    await clearPrompt(tx, task.user_id);
    if (!yes) return unseen('All right, I’ll leave it.');
    if (!(await rerunOffered(tx, prompt.tasks)))
      return unseen('That request has since been deleted or edited, so I haven’t run it.');
  } else {
    const stopped = !yes && meant.kind === 'nothing' && !said.replyTo ? await stop(tx, await listUnbegun(db, task)) : '';
    if (stopped) return unseen(stopped);
    const offer = prompt?.kind === 'offer' ? 'To answer my offer, reply to it.' : '';
    const advice = choicesOf(
      open.map(({ card }) => card),
      yes,
    );
    return unseen([UNSETTLED[meant.kind], advice, offer].filter(Boolean).join('\n\n'));
  }
  // The no may have been meant for the question too, and the next words must not be taken for its answer.
  if (!meant && !yes && prompt?.kind === 'follow_up' && prompt.task && number === undefined && !said.replyTo) {
    await clearPrompt(tx, task.user_id);
    return unseen('I’ve dropped my question too.');
  }
  await closeTask(tx, task.id, 'acknowledged');
  return undefined;
}

/** A shared room approves nothing. A no there declines the cards that it names, or the one card that was asked for there. */
async function answerInRoom(tx: Tx, task: Task, yes: boolean, numbers: number[]): Promise<Reply | undefined> {
  const here = (await openApprovalCards(tx.db, task.user_id)).filter(({ card }) => card.origin?.room === task.room);
  const named = here.filter(
    ({ card: { card } }) => numbers.length === 0 || (card.kind === 'approval' && numbers.includes(card.number ?? 0)),
  );
  if (yes || named.length !== (numbers.length || 1)) {
    const cards = here.map(({ card }) => card);
    return unseen([yes ? ONLY_IN_DM : 'Please answer here, in our DM.', choicesOf(cards, yes)].filter(Boolean).join('\n\n'));
  }
  for (const { approval } of named) await settleApproval(tx, approval, 'declined');
  await closeTask(tx, task.id, 'acknowledged');
  return undefined;
}

/** A no with no card to decline takes back what has done nothing yet, such as a write that was approved a moment ago. */
async function listUnbegun(db: Db, task: Task): Promise<Task[]> {
  const unbegun: Task[] = [];
  for (const each of await listUnderWay(db, task)) if (!(await mayHaveActed(db, each.id))) unbegun.push(each);
  return unbegun;
}

const UNSETTLED: Partial<Record<Meant['kind'], string>> = {
  nothing: 'Nothing is waiting for a yes or a no.',
  card_ended: 'That card is not waiting for an answer.',
  no_such_number: 'No open approval has that number.',
  elsewhere: 'That is a reply to another message, so it settles no approval.',
  too_early: 'That came before my question.',
  several: 'More than one thing is waiting for your answer. Which do you mean?',
  spoken_over: 'Do you mean the approval, or what I have said since? For that, reply to my message.',
  swapped: 'Another approval ended a moment ago, so I want to be sure that you mean this one.',
};

function choicesOf(cards: readonly StoredCard[], yes: boolean): string {
  const word = yes ? 'yes' : 'no';
  return cards
    .flatMap(({ card }) => (card.kind === 'approval' ? [md`- **${word} ${card.number ?? ''}** for ${approvalLine(card)}`] : []))
    .join('\n');
}

async function rerunOffered(tx: Tx, ids: readonly string[]): Promise<boolean> {
  let any = false;
  for (const id of ids) {
    const old = await taskById(tx.db, id);
    if (!old?.text) continue;
    await rerunTask(tx, old);
    any = true;
  }
  return any;
}

async function repliedToBy(db: Db, { reply_to, thread_root }: Task): Promise<Answer['replyTo']> {
  const event = reply_to ?? thread_root;
  if (!event) return undefined;
  const card = await cardAt(db, event);
  if (card) return { kind: 'card', id: card.id };
  if ((await rowByEvent(db, event))?.purpose === 'offer') return { kind: 'offer' };
  return reply_to ? { kind: 'other' } : { kind: 'thread', root: event };
}

async function candidateOf(
  { db }: Tx,
  context: Context,
  task: Task,
  stored: StoredCard,
  request: Task | undefined,
): Promise<Candidate> {
  const row = stored.message ? await rowByKey(db, stored.message) : undefined;
  // Each clock is compared only with itself.
  const sent = row?.event_id && row.tried_at !== null && row.tried_at <= task.created_at;
  return {
    id: stored.id,
    number: stored.card.kind === 'approval' ? stored.card.number : undefined,
    shown: !sent ? 'no' : (row.shown_at ?? 0) <= task.sent_at ? 'yes' : 'later',
    spokenOver: row !== undefined && (await hasAgentSpokenSince(context, db, row)),
    swapped: Boolean(request?.unproven) && (await hasCardJustGone(db, task, { unapproved: true })),
    thread: stored.origin?.thread,
  };
}

/** `since` leaves out the cards that were made before that time. */
async function hasCardJustGone(db: Db, { user_id, created_at }: Task, { since = 0, unapproved = false }): Promise<boolean> {
  const gone = await db
    .selectFrom('approvals')
    .innerJoin('cards', 'cards.id', 'approvals.id')
    .leftJoin('endings', 'endings.id', 'cards.task')
    .select('cards.id')
    .where('owner', '=', user_id)
    .where('cards.created_at', '>=', since)
    .$if(unapproved, (query) => query.where('state', '!=', 'approved'))
    // One whose card has yet to be edited counts too.
    .where((row) => row.or([row('state', '!=', 'open'), row('endings.id', 'is not', null)]))
    .where((row) => row.or([row('finished_at', 'is', null), row('finished_at', '>', created_at - JUST_GONE)]))
    .executeTakeFirst();
  return gone !== undefined;
}
