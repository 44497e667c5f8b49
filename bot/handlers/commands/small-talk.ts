import { MINUTE } from '../../../core/clock.ts';
import type { Db, Tx } from '../../../store/store.ts';
import type { SmallTalk } from '../../intake/small-talk.ts';
import { rowByEvent } from '../../outbox/outbox.ts';
import { promptFor } from '../../state/prompts.ts';
import type { Task } from '../../state/tasks.ts';
import { isAgentSpeaking } from '../agent-talk.ts';
import { openApprovalCards } from '../approvals/approval.ts';
import { closeTask, type Reply } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { ONLY_IN_DM } from './answers.ts';
import { NOT_A_COMMAND } from './command.ts';
import type { Intent } from './reading/intent.ts';

const REPLIES: Record<SmallTalk, string> = {
  hello: 'Hi! What can I do for you?',
  good_day: 'Hello! What can I do for you?',
  how_are_you: 'I’m here and doing well, thanks. What can I do for you?',
  thanks: 'You’re welcome!',
  noted: 'All right.',
  goodbye: 'Bye for now!',
};

const INTRODUCTION =
  'Hi! I work with your apps, such as your calendar, mail and issues. Ask me for something, such as “what’s on my calendar tomorrow?”. If it needs an app that isn’t connected, I’ll send you a card and finish once you’ve signed in.\n\n`!apps` lists the apps that I know, and `!help` my commands.';

/** These open a conversation, so a model or an agent, where there is one, answers them in its own way. */
const OPENERS: SmallTalk[] = ['good_day', 'how_are_you'];

/** For so long after an outside agent was given a request, the owner is taken to be talking with it. */
const CONVERSATION = 30 * MINUTE;

/** It settles nothing, not even as "OK", which is too idle a word to approve a write. */
export async function smallTalk(turn: Turn, { args }: Intent): Promise<unknown> {
  const { context, task } = turn;
  const kind = args as SmallTalk;
  if (context.converses && (OPENERS.includes(kind) || (await isForAgent(turn)))) return NOT_A_COMMAND;
  return turn.finish(async (tx) => {
    const reply = await replyTo(tx, task, kind);
    if (!reply) await closeTask(tx, task.id, 'acknowledged');
    return reply;
  });
}

async function replyTo(tx: Tx, task: Task, kind: SmallTalk): Promise<Reply | undefined> {
  const inDm = task.channel_kind === 'dm';
  const cards = (await openApprovalCards(tx.db, task.user_id)).filter(({ card }) => inDm || card.origin?.room === task.room);
  if (kind === 'noted' && (cards.length > 0 || (inDm && (await promptFor(tx, task))?.kind === 'offer')))
    return { reach: 'unseen', markdown: inDm ? 'If that is a yes, please say “yes”.' : ONLY_IN_DM };
  // What a shared room hears depends on nothing but the words.
  if (!inDm) return kind === 'noted' || kind === 'thanks' ? undefined : { reach: 'public', markdown: REPLIES[kind] };
  const isNew = (kind === 'hello' || kind === 'good_day') && cards.length === 0 && !(await hasBeenAnswered(tx.db, task));
  const reminder = cards.length > 0 ? ' An approval still waits for your “yes” or “no”.' : '';
  return { reach: 'unseen', ending: 'acknowledged', markdown: isNew ? INTRODUCTION : `${REPLIES[kind]}${reminder}` };
}

async function hasBeenAnswered(db: Db, { user_id }: Task): Promise<boolean> {
  const tasks = db.selectFrom('tasks').innerJoin('endings', 'endings.id', 'tasks.id').select('tasks.id');
  return (await tasks.where('user_id', '=', user_id).where('kind', '=', 'answer').limit(1).executeTakeFirst()) !== undefined;
}

/** It replies to an agent's message, or follows a request that an outside agent has had. */
async function isForAgent({ context, task }: Turn): Promise<boolean> {
  const { db } = context.store;
  const repliedTo = task.reply_to ? await rowByEvent(db, task.reply_to) : undefined;
  if (repliedTo) return isAgentSpeaking(context, db, repliedTo);
  const handedOff = await db
    .selectFrom('tasks')
    .innerJoin('handoffs', 'handoffs.task', 'tasks.id')
    .leftJoin('endings', 'endings.id', 'tasks.id')
    .select('tasks.id')
    .where('tasks.user_id', '=', task.user_id)
    .where((row) => (task.channel_kind === 'dm' ? row.and([]) : row('tasks.room', '=', task.room)))
    .where((row) => row('endings.at', 'is', null).or('endings.at', '>', task.created_at - CONVERSATION))
    .limit(1)
    .executeTakeFirst();
  if (!handedOff) return false;
  // With a card open, "OK" may as well be meant for that, and the owner is told how to approve it.
  return (await openApprovalCards(db, task.user_id)).length === 0;
}
