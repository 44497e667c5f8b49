import { settleApproval } from '../../../connections/gate/asking/approvals.ts';
import { listLiveRules } from '../../../connections/rules/rule.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import { abridged, clipped } from '../../../core/text/plain.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { approvalLine, summaryOf } from '../../cards/wording.ts';
import { cardById, type StoredCard, unfinishedCards } from '../../state/cards.ts';
import { clearPrompt, promptFor } from '../../state/prompts.ts';
import { earlierTasks, mayHaveActed, type Task } from '../../state/tasks.ts';
import { withdrawUnsent } from '../../state/unsent-approvals.ts';
import { openWaits, type Wait } from '../../state/waits.ts';
import { cardApp, leadingApps, unknownApp } from '../app-names.ts';
import { cardAt, openApprovalCards, withdrawApprovalsOf } from '../approvals/approval.ts';
import { findLastAnswer, recall } from '../memory.ts';
import { closeTask } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { endWait, findSupersedingWait } from '../waits/end-wait.ts';
import { NOT_A_COMMAND } from './command.ts';
import { type CommandName, type Intent, intentOf } from './reading/intent.ts';
import { ruleIntentOf, rules } from './rules.ts';
import { meant } from './waiting.ts';

const MOST_QUOTED = 5;
const LONGEST_QUOTE = 80;
const RULES_STAY = 'Your rules stay as they are. `!rules` lists them, and “end rule 1” ends one.';

/** These may take authority away themselves, so a later cancel leaves them to run. */
const SPARED: (CommandName | undefined)[] = ['cancel', 'no', 'signout', 'level', 'private', 'status'];

/** What can be dropped: cards that wait, and requests that are queued or running. */
interface Chosen {
  cards: StoredCard[];
  requests: Task[];
}

/** For so long after an answer, "cancel that" may be about the thing in it. */
const JUST_ANSWERED = 30 * MINUTE;

/** With nothing to take back, "cancel that" asks to remove what the last answer was about, which is a responder's work. */
async function isAboutItem(turn: Turn): Promise<boolean> {
  const { context, task } = turn;
  if (!/^[^!]*\bcancel\s+(?:it|that|this)(?!\s+(?:request|all))\b/i.test(task.text)) return false;
  const { db } = context.store;
  const last = await findLastAnswer(db, task);
  if (!last || last.at < task.created_at - JUST_ANSWERED || !(await recall(db, task))?.focus) return false;
  return isIdle(turn);
}

/** No card, question or request of the owner's is open. */
async function isIdle({ context, task, write }: Turn): Promise<boolean> {
  const { db } = context.store;
  // The card may be this very message's, if its job in the queue has overtaken the urgent one.
  const cards = (await unfinishedCards(db, task.user_id)).filter((card) => card.task !== task.id);
  if (cards.length > 0 || (await listUnderWay(db, task)).length > 0) return false;
  return (await write((tx) => promptFor(tx, task))) === undefined;
}

export async function cancel(turn: Turn, { args }: Intent): Promise<unknown> {
  const { task } = turn;
  const aboutRule = !args && (await isIdle(turn)) ? await ruleIntentOf(turn) : undefined;
  if (aboutRule) return rules(turn, aboutRule);
  if (!args && (await isAboutItem(turn))) return NOT_A_COMMAND;
  return turn.finish(async (tx) => {
    const waits = await openWaits(tx.db, task.user_id);
    const approvals = await openApprovalCards(tx.db, task.user_id);
    const cards: StoredCard[] = approvals.map(({ card }) => card);
    for (const { id } of waits) cards.push(...[await cardById(tx.db, id)].filter((card) => card !== undefined));
    const open = { cards, requests: await listUnpaused(tx.db, task, waits, approvals) };
    const chosen =
      (await named(tx, turn, args, open)) ??
      (await repliedTo(tx.db, task.reply_to, open, waits)) ??
      (await nearest(tx, task, open));

    // Whatever is cancelled, the owner has moved on from a question, and their next words must not be taken for its answer.
    const dropped = await clearPrompt(tx, task.user_id);
    const isChosen = ({ id }: { id: string }): boolean => chosen.cards.some((card) => card.id === id);
    for (const wait of waits.filter(isChosen)) await endWait(tx, wait, 'cancelled');
    for (const { approval } of approvals) if (isChosen(approval)) await settleApproval(tx, approval, 'withdrawn');
    const stopped = await stop(tx, chosen.requests);
    if (chosen.cards.length > 0 && !stopped && task.channel_kind === 'room' && chosen.cards.every(({ message }) => !message)) {
      await closeTask(tx, task.id, 'note');
      return undefined;
    }
    const names = chosen.cards.map(({ card }) => (card.kind === 'approval' ? approvalLine(card) : summaryOf(card).title));
    const cancelled =
      names.length > 1
        ? ['Cancelled:', ...names.map((name) => md`- ${name}`)].join('\n')
        : names[0] && md`Cancelled: ${names[0]}.`;
    const said = [cancelled, stopped].filter(Boolean).join('\n\n');
    const hasRules = (args || !(said || dropped)) && (await listLiveRules(tx.db, turn.workspace.id)).length > 0;
    const outcome = said || (dropped ? 'All right, I’ll leave it.' : 'There is nothing to cancel.');
    return { reach: 'unseen', markdown: hasRules ? `${outcome}\n\n${RULES_STAY}` : outcome };
  });
}

/** The sender's earlier requests that are queued or running, and so have no card to be cancelled by. */
export async function listUnderWay(db: Db, task: Task): Promise<Task[]> {
  return listUnpaused(db, task, await openWaits(db, task.user_id), await openApprovalCards(db, task.user_id));
}

async function listUnpaused(db: Db, task: Task, waits: Wait[], approvals: { card: StoredCard }[]): Promise<Task[]> {
  const paused = new Set([...waits.flatMap(({ tasks }) => tasks), ...approvals.map(({ card }) => card.task)]);
  return (await earlierTasks(db, task)).filter(
    (each) => !paused.has(each.id) && !each.duplicate_of && !each.problem && !SPARED.includes(intentOf(each.text)?.command),
  );
}

/** Ends the requests, and returns what to say of them. A call that has gone out cannot be called back. */
export async function stop(tx: Tx, requests: readonly Task[]): Promise<string> {
  const begun: string[] = [];
  const untouched: string[] = [];
  for (const request of requests) {
    const { id, text } = request;
    ((await mayHaveActed(tx.db, id)) ? begun : untouched).push(md`- ${clipped(text, LONGEST_QUOTE)}`);
    await withdrawUnsent(tx, id);
    await closeTask(tx, id, 'cancelled');
    await withdrawApprovalsOf(tx, request);
  }
  const paragraphs = [
    untouched.length > 0 && ['Dropped, with nothing changed:', ...abridged(untouched, MOST_QUOTED)].join('\n'),
    begun.length > 0 && ['Stopped, but this had begun, so please check whether it was done:', ...begun].join('\n'),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

/** A bare "cancel". A question that is open comes before any card. */
async function nearest(tx: Tx, task: Task, { cards, requests }: Chosen): Promise<Chosen> {
  const prompt = await promptFor(tx, task);
  if (prompt?.kind === 'offer' || prompt?.task) return { cards: [], requests: requests.filter(({ room }) => room === task.room) };
  const found = meant<StoredCard | Task>(task, [...cards, ...requests], (each) =>
    'card' in each ? each.origin?.room : each.room,
  );
  return { cards: cards.filter((card) => found.includes(card)), requests: requests.filter((request) => found.includes(request)) };
}

/** `!cancel all`, `!cancel gmail`. */
async function named(tx: Tx, { context, workspace }: Turn, words: string, open: Chosen): Promise<Chosen | undefined> {
  if (!words || /^(it|that|this)$/i.test(words)) return undefined;
  if (/^(all|everything)\W*$/i.test(words)) return open;
  const { apps, rest } = await leadingApps(context, tx.db, workspace.id, words);
  if (rest) throw unknownApp(context, rest);
  const labels: string[] = [];
  for (const name of apps) labels.push((await cardApp(context, tx.db, workspace.id, name)).label);
  return {
    cards: open.cards.filter(({ card }) =>
      card.kind === 'connect' ? card.apps.some(({ name }) => apps.includes(name)) : labels.includes(card.question.app),
    ),
    requests: open.requests.filter(({ text }) => context.catalog.mentioned(text, apps).some(({ name }) => apps.includes(name))),
  };
}

/** A reply to a card, even one that has moved, or to the request itself. */
async function repliedTo(db: Db, event: string | null, { cards, requests }: Chosen, waits: Wait[]): Promise<Chosen | undefined> {
  if (!event) return undefined;
  const pointedAt = await cardAt(db, event);
  const current = pointedAt && (await findSupersedingWait(db, pointedAt.id));
  if (current)
    return { cards: cards.filter(({ id }) => id === current), requests: requests.filter(({ id }) => id === pointedAt.task) };
  const asked = (await db.selectFrom('tasks').select('id').where('source_message_id', '=', event).execute()).map(({ id }) => id);
  const holds = (card: StoredCard): string[] => waits.find(({ id }) => id === card.id)?.tasks ?? [card.task ?? ''];
  if (asked.length === 0) return undefined;
  return {
    cards: cards.filter((card) => holds(card).some((id) => asked.includes(id))),
    requests: requests.filter(({ id }) => asked.includes(id)),
  };
}
