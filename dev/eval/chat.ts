import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan } from '../../bot/agents/words/plan.ts';
import { clearPrompt } from '../../bot/state/prompts.ts';
import { toolName } from '../../catalog/names.ts';
import { openApprovals, settleApproval } from '../../connections/gate/asking/approvals.ts';
import { listRules } from '../../connections/rules/rule.ts';
import { randomId } from '../../core/ids.ts';
import { type Call, callOf } from './calls.ts';
import { OWNER } from './owner.ts';
import { BOT, COLLEAGUE, DM, SHARED } from './rooms.ts';
import type { Sandbox } from './sandbox.ts';

const POLL = 3;

export interface Message {
  say: string;
  where?: 'dm' | 'room' | 'room/colleague';
  /** To the message before it. */
  relation?: 'reply' | 'edit' | 'thread';
  /** The name of a small text file, whose caption the message is. */
  file?: string;
}

/** All that came of one message. */
export interface Attempt {
  calls: Call[];
  /** The bot's new messages, cards included. */
  answer: string;
  /** It left a question open. `action` is the one that wants a value, if the question is no choice between readings. */
  question?: { action?: string };
  /** An approval card is open, of this message or an earlier one. */
  hasCard: boolean;
}

/** The owner's side of the conversation, with a record of what passes the gate. */
export class Chat {
  readonly #sandbox: Sandbox;
  readonly #signal: AbortSignal | undefined;
  readonly #calls: Call[] = [];
  #lastEvent = '';

  constructor(sandbox: Sandbox, signal?: AbortSignal) {
    this.#sandbox = sandbox;
    this.#signal = signal;
    const { gate, tools } = sandbox.bot.connections;
    const pass = gate.call.bind(gate);
    const effects = new Map<string, Call['effect']>();
    gate.call = async (caller, order) => {
      const result = await pass(caller, order);
      const name = toolName(order.app, order.operation);
      if (!effects.has(name))
        for (const tool of (await tools.matching(sandbox.workspace, '*')).tools) effects.set(tool.name, tool.operation.effect);
      const asks = result.kind === 'needs_approval' || (result.kind === 'failed' && result.wanted);
      const outcome = result.kind === 'ok' ? 'ok' : asks ? 'card' : 'failed';
      // One card covers an action's later writes too.
      const later = outcome === 'card' ? (order.action?.later ?? []) : [];
      for (const each of [{}, ...later]) this.#calls.push(callOf({ ...order, ...each }, effects.get(name) ?? 'read', outcome));
      return result;
    };
  }

  async send({ say, where = 'dm', relation, file }: Message): Promise<Attempt> {
    const { bot, rooms } = this.#sandbox;
    const [id, event_id] = [`$${randomId()}`, this.#lastEvent];
    const text = (body: string): object => ({
      msgtype: 'm.text',
      body,
      'm.mentions': /^assistant:/i.test(body) ? { user_ids: [BOT] } : {},
    });
    const related = {
      reply: { 'm.relates_to': { 'm.in_reply_to': { event_id } } },
      thread: { 'm.relates_to': { rel_type: 'm.thread', event_id } },
      edit: { 'm.relates_to': { rel_type: 'm.replace', event_id }, 'm.new_content': text(say.replace(/^\* /, '')) },
    };
    const sent = file && (await rooms.upload({ name: file, type: 'text/plain', bytes: Buffer.from('Sample data.') }));
    const attached = sent && { msgtype: 'm.file', filename: file, url: sent.url, info: { mimetype: sent.type, size: sent.size } };
    const content = { ...text(say), ...attached, ...(relation && related[relation]) };
    const from = { room: where === 'dm' ? DM : SHARED, sender: where === 'room/colleague' ? COLLEAGUE : OWNER };
    this.#lastEvent = id;
    rooms.messages.set(id, { sender: from.sender, content });
    return this.watch(() =>
      bot.connections.store.write(async (tx) =>
        rooms.intake?.accept(tx, { kind: 'event', type: 'm.room.message', id, sentAt: tx.now, content, ...from }),
      ),
    );
  }

  /** What the bot does about something, once it has come to rest. */
  async watch(happening: () => Promise<unknown>): Promise<Attempt> {
    const { bot, rooms, workspace } = this.#sandbox;
    const before = await this.#prompt();
    await happening();
    await this.#rest();
    const prompt = await this.#prompt();
    // A rule that is set counts as a write. It is not kept, since it would speak in the middle of later turns.
    for (const { id, work, due_at } of await listRules(bot.connections.store.db, workspace)) {
      const values = { title: 'text' in work ? work.text : '', start: new Date(due_at ?? 0).toISOString() };
      this.#calls.push({ does: `rule.${work.kind}`, effect: 'write', outcome: 'ok', values });
      await bot.connections.store.write((tx) => tx.db.deleteFrom('rules').where('id', '=', id).execute());
    }
    const messages = rooms.sent.splice(0).filter(({ content }) => !content['m.new_content']);
    return {
      calls: this.#calls.splice(0),
      answer: messages.map(({ room, content }) => `${room === DM ? '' : '[in the room] '}${content.body}`).join('\n\n'),
      question: prompt && prompt.expires_at !== before?.expires_at ? { action: askingAction(prompt.prompt) } : undefined,
      hasCard: (await openApprovals(bot.connections.store.db, workspace)).length > 0,
    };
  }

  async declineCards(): Promise<void> {
    const { bot, workspace } = this.#sandbox;
    await this.watch(() =>
      bot.connections.store.write(async (tx) => {
        for (const approval of await openApprovals(tx.db, workspace)) await settleApproval(tx, approval, 'declined');
      }),
    );
  }

  /** Declines what is open, and drops any question. */
  async dismiss(): Promise<void> {
    await this.declineCards();
    await this.#sandbox.bot.connections.store.write((tx) => clearPrompt(tx, OWNER));
  }

  /** With the earlier requests goes all memory of them. */
  async forget(): Promise<void> {
    await this.dismiss();
    await this.#sandbox.bot.connections.store.write((tx) => tx.db.deleteFrom('tasks').execute());
  }

  #prompt(): Promise<{ prompt: string; expires_at: number } | undefined> {
    return this.#sandbox.bot.connections.store.db.selectFrom('prompts').selectAll().where('id', '=', OWNER).executeTakeFirst();
  }

  /** One part wakes the next a moment after it stops, so one quiet look is not enough. */
  async #rest(): Promise<void> {
    const { bot } = this.#sandbox;
    for (let quiet = 0; quiet < 2; quiet = bot.busy ? 0 : quiet + 1) {
      this.#signal?.throwIfAborted();
      await sleep(POLL);
    }
  }
}

function askingAction(prompt: string): string | undefined {
  const { question, requests } = (JSON.parse(prompt).state ?? {}) as Partial<Plan>;
  if (question?.about === 'rule') return 'rule';
  return question && question.about !== 'reading' ? requests?.[question.request]?.choices[question.choice]?.action : undefined;
}
