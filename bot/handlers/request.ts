import type { FileAccess, OwnAccount, ToolOrder, ToolResult, Undo } from '../../actions/calls.ts';
import { paragraphs } from '../../actions/layout.ts';
import type { Memory } from '../../actions/memory.ts';
import { toolName } from '../../catalog/names.ts';
import { ownAccounts } from '../../connections/accounts/accounts.ts';
import { approvalById } from '../../connections/gate/asking/approvals.ts';
import type { NeedsApp } from '../../connections/gate/call.ts';
import { keepUndo, type LastWrite, readLastWrite } from '../../connections/gate/last-write.ts';
import { toolResultOf } from '../../connections/gate/tool-result.ts';
import { codeSpan } from '../../core/text/markdown.ts';
import type { Tx } from '../../store/store.ts';
import { leadOf } from '../cards/wording.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import { audienceOf, reachOfAnswer } from '../privacy/audience.ts';
import { cardById } from '../state/cards.ts';
import { clearPrompt, promptFor, setPrompt } from '../state/prompts.ts';
import { isUnprompted, mayHaveActed, type Plan, updateTask } from '../state/tasks.ts';
import { readUploadLimit } from '../state/upload-limit.ts';
import { openApprovalCards, showApproval } from './approvals/approval.ts';
import { confirmFirst, needsConfirming } from './approvals/confirm.ts';
import { runCall } from './call-plan.ts';
import { chatOf, noteOnUnusedFile } from './chat.ts';
import { recall, remember } from './memory.ts';
import { findNamedApp } from './named-app.ts';
import type { Reply } from './reply.ts';
import { type AgentTools, agentTaskOf, inTurn, type NamedApp, type Outcome, type Responder, type Watched } from './responder.ts';
import { type RuleOrder, type RuleSet, setRule } from './rules/set-rule.ts';
import { callerAt, type Turn } from './turn.ts';
import { startWait } from './waits/start-wait.ts';

/** An agent that keeps asking for what it has would otherwise never end. */
const MOST_PAUSES = 20;
const CARD_UNCHANGED = 'That has changed no open card.';

/** An agent's reach into the workspace. It keeps count of what the agent has seen, which decides where the answer goes. */
export class WatchedTools implements AgentTools, Watched {
  readonly #turn: Turn;
  readonly files: FileAccess;
  readonly called = new Set<string>();
  tainted: boolean;
  /** What the gate said of each account. Calls run side by side, so the last need not be the one that the request stops for. */
  readonly reconnects = new Map<string, NeedsApp['reconnect']>();
  reconnect: NeedsApp['reconnect'];
  spec: string | undefined;
  #chat: ReturnType<typeof chatOf> | undefined;

  constructor(turn: Turn) {
    this.#turn = turn;
    this.tainted = turn.task.tainted === 1;
    const { connections, store } = turn.context;
    this.files = { text: (file) => connections.files.text(turn.workspace.id, file), limit: () => readUploadLimit(store.db) };
  }

  accounts(): Promise<OwnAccount[]> {
    return ownAccounts(this.#turn.context.store.db, this.#turn.workspace.id);
  }

  recall(): Promise<Memory | undefined> {
    return recall(this.#turn.context.store.db, this.#turn.task);
  }

  chat(): ReturnType<typeof chatOf> {
    this.#chat ??= chatOf(this.#turn);
    return this.#chat;
  }

  async lastWrite(): Promise<(LastWrite & { isMeant: boolean }) | undefined> {
    const { context, task, workspace } = this.#turn;
    const last = await readLastWrite(context.store.db, workspace.id);
    const repliedTo = task.reply_to ? await rowByEvent(context.store.db, task.reply_to) : undefined;
    return last && { ...last, isMeant: !repliedTo || repliedTo.task === last.task };
  }

  keepUndo(firstStep: number, undo: Undo): Promise<void> {
    return keepUndo(callerAt(this.#turn, firstStep), undo);
  }

  async setRule(order: RuleOrder): Promise<RuleSet> {
    return setRule(this.#turn, order, (await this.chat())?.read);
  }

  namedApp(text: string): Promise<NamedApp | undefined> {
    return findNamedApp(this.#turn, text);
  }

  async hasActed(): Promise<boolean> {
    const { context, task, workspace } = this.#turn;
    const own = context.store.db.selectFrom('approvals').select('id').where('workspace', '=', workspace.id);
    const asked = own.where('request', '=', task.id).where('step', '>=', 0);
    return (await asked.executeTakeFirst()) !== undefined || mayHaveActed(context.store.db, task.id);
  }

  async call({ step, ...order }: ToolOrder): Promise<ToolResult> {
    this.called.add(order.app);
    const result = await this.#turn.context.connections.gate.call(callerAt(this.#turn, step), order);
    if (result.kind === 'needs_app') this.reconnect = result.reconnect;
    if (result.kind === 'needs_app' && result.reconnect) this.reconnects.set(result.reconnect.account, result.reconnect);
    if (result.kind === 'ok') this.tainted ||= result.visibility === 'private';
    const told = toolResultOf(result);
    if (told.kind !== 'failed') return told;
    this.tainted ||= told.cause !== 'unasked';
    return told.cause === 'denied' ? { ...told, markdown: notExposed(order) } : told;
  }
}

function notExposed({ app, operation }: Omit<ToolOrder, 'step'>): string {
  const tool = toolName(app, operation);
  return `That needs ${codeSpan(tool)}, which you haven’t exposed. Send ${codeSpan(`!level ${tool} allow`)}, or \`ask\` to approve each use, then ask again.`;
}

/** Runs the plan until it has an answer or must wait for the owner. */
export async function runRequest(
  turn: Turn,
  plan: Exclude<Plan, { kind: 'report' }>,
  responders: readonly Responder[],
): Promise<void> {
  const { task } = turn;
  const tools = new WatchedTools(turn);
  if (task.unproven && plan.kind === 'agent' && (await needsConfirming(turn, responders, tools, plan.state)))
    return confirmFirst(turn);
  const outcome =
    plan.kind === 'call'
      ? await runCall(turn, plan, tools)
      : await inTurn(responders, (responder) =>
          responder.run(agentTaskOf(turn, plan.text, plan.sentAt), plan.state, tools, turn),
        );
  if (!outcome) throw new Error('The last responder must answer every request.');
  // A question would be remembered, and its answer would carry the request on.
  if (task.unproven && outcome.kind === 'answer' && outcome.followUp !== undefined) return confirmFirst(turn);
  await turn.finish(async (tx) => {
    // Whatever was asked before, the owner has made a new request since.
    if (task.pauses === 0 && !task.plan && !task.unproven && (await promptFor(tx, task))?.kind === 'follow_up')
      await clearPrompt(tx, task.user_id);
    if (outcome.kind === 'answer') return answerOf(tx, turn, outcome, tools.tainted);
    if (task.pauses >= MOST_PAUSES)
      return { reach: 'private', markdown: `I’ve stopped, since this request has had to wait ${MOST_PAUSES} times.` };
    const saved = plan.kind === 'agent' ? { ...plan, state: outcome.state, goesOn: 'goesOn' in outcome && outcome.goesOn } : plan;
    await updateTask(tx, task.id, { plan: saved, tainted: Number(tools.tainted), pauses: task.pauses + 1 });
    if (outcome.kind === 'needs_apps') {
      const reconnect = outcome.reconnect && (tools.reconnects.get(outcome.reconnect.account) ?? tools.reconnect);
      return startWait(tx, turn, {
        mode: reconnect ? 'reconnect' : 'connect',
        apps: outcome.apps,
        promise: outcome.promise,
        specs: { [outcome.apps[0] ?? '']: tools.spec },
        reconnect,
      });
    }
    if (outcome.kind === 'handed_off') return outcome.begin(tx);
    const approval = await approvalById(tx.db, outcome.approval);
    if (approval?.request !== task.id) throw new Error('The agent named an approval that is not its task’s.');
    await updateTask(tx, task.id, { wait: null });
    await showApproval(tx, approval, task.user_id, task);
    return undefined;
  });
}

async function answerOf(tx: Tx, { task }: Turn, outcome: Outcome & { kind: 'answer' }, tainted: boolean): Promise<Reply> {
  const holdsUp = outcome.followUp !== undefined;
  const reach = reachOfAnswer({ ...outcome, tainted, holdsUp });
  // The owner's next words are no answer to what a rule has said.
  if ((holdsUp || outcome.asks) && !isUnprompted(task)) {
    const room = audienceOf(task.channel_kind, reach) === 'room' ? task.room : null;
    await setPrompt(tx, task.user_id, room, {
      kind: 'follow_up',
      state: outcome.followUp ?? {},
      task: holdsUp ? task.id : undefined,
      takesYes: outcome.asks,
    });
  }
  // A question, or a message that was not understood, leaves the last list as it is.
  if (outcome.memory || !(holdsUp || outcome.notUnderstood))
    await remember(
      tx,
      task,
      outcome.memory && { ...outcome.memory, markdown: outcome.markdown },
      reach !== 'public' || task.channel_kind === 'dm',
    );
  // "Yes but ..." that was not understood must not pass for a change.
  const hasCard =
    outcome.notUnderstood && task.channel_kind === 'dm' && (await openApprovalCards(tx.db, task.user_id)).length > 0;
  const unused = !holdsUp && !outcome.notUnderstood && (await noteOnUnusedFile(tx.db, task));
  const answer: Reply = {
    markdown: paragraphs((await outcome.commit?.(tx)) ?? outcome.markdown, hasCard && CARD_UNCHANGED, unused),
    files: outcome.files,
    lead: outcome.lead,
    reach,
    alert: task.pauses > 0,
    ending: outcome.notUnderstood ? 'not_understood' : undefined,
  };
  const card = task.wait ? (await cardById(tx.db, task.wait))?.card : undefined;
  if (card?.kind !== 'connect') return answer;
  return { ...answer, lead: [leadOf(card), outcome.lead].filter(Boolean).join(' '), alert: true, key: `${task.wait}:answer` };
}
