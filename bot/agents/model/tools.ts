import type { Choice } from '../../../actions/memory.ts';
import { objectOf, stringifyJson, textOf } from '../../../catalog/json.ts';
import { splitTool } from '../../../catalog/names.ts';
import { shorten } from '../../../catalog/responses/shorten.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { type ActionTool, actionToolsOf } from '../../../connections/action-tools/tools.ts';
import type { BuiltinResult } from '../../../connections/builtin-tools/builtin-tool.ts';
import { readBuiltinLevels } from '../../../connections/builtin-tools/levels.ts';
import { BUILTIN_TOOL_LIST, callBuiltinTool } from '../../../connections/builtin-tools/run.ts';
import { toolCall } from '../../../connections/builtin-tools/tool-call.ts';
import type { NeedsApp } from '../../../connections/gate/call.ts';
import { problemOf } from '../../../connections/gate/problems.ts';
import { closeLink, linkByToken } from '../../../connections/sign-in/links.ts';
import type { FileRef } from '../../../core/files.ts';
import type { AgentTask } from '../../handlers/responder.ts';
import { callerAt, type Turn } from '../../handlers/turn.ts';
import { updateTask } from '../../state/tasks.ts';
import { MOST_APPS } from '../../state/waits.ts';
import { cautionFor, findOperation, SPEC_CAUTION } from './guards/cautions.ts';
import { merged, sourceOf, UNKNOWN } from './guards/exfiltration.ts';
import { type Ledger, noteCall } from './guards/ledger.ts';
import { type Items, ModelItems } from './items.ts';
import { receiptOf } from './receipt.ts';
import { SEARCH } from './steps.ts';
import type { Briefing, Halt, ModelTools, Shown, ToolUse } from './types.ts';
import { type ActionUse, useAction } from './use-action.ts';

/** What came of a call of any tool, with what the model sent to its app. */
type Used = ActionUse & { sent?: unknown };

/** A task's plan holds this as its state. */
export interface Progress {
  ledger: Ledger;
  items: Items;
  model: unknown;
  /** What its calls have brought, which follows its answer. */
  files?: FileRef[];
  /** The action whose card is open, where the owner may correct it. */
  waiting?: Choice;
}

/** Runs a model's calls through the same tools, levels and approvals as MCP's, and keeps the ledger. */
export class WatchedModelTools implements ModelTools {
  readonly briefing: Briefing;
  readonly progress: Progress;
  readonly items: ModelItems;
  /** What the card is to be, beyond its apps. */
  demand: { reconnect?: NeedsApp['reconnect']; spec?: string } = {};
  readonly #turn: Turn;
  readonly #asked: AgentTask;
  readonly #characters: number;

  constructor(turn: Turn, asked: AgentTask, briefing: Briefing, progress: Progress, resultCharacters: number) {
    this.#turn = turn;
    this.#asked = asked;
    this.#characters = resultCharacters;
    this.briefing = briefing;
    this.progress = progress;
    this.items = new ModelItems(progress.items, briefing.chat !== undefined);
  }

  /** What the owner has written in this conversation. */
  get ownersWords(): string[] {
    return [this.#asked.text, ...this.briefing.memory.flatMap(({ other, request }) => (other ? [] : request))];
  }

  save(state: unknown): Promise<void> {
    this.progress.model = state;
    const plan = { kind: 'agent', text: this.#asked.text, state: this.progress } as const;
    return this.#turn.write((tx) => updateTask(tx, this.#turn.task.id, { plan, tainted: Number(this.progress.ledger.tainted) }));
  }

  async use(step: number, given: ToolUse, behind: readonly ToolUse[]): Promise<Shown | Halt> {
    const [call, later] = [this.#meant(given), behind.map((each) => this.#meant(each))];
    const action = actionToolsOf(this.#turn.context.catalog).get(call.name);
    const { result, ...used } = await (action ? this.#useAction(step, call, action) : this.#useBuiltin(step, call));
    // A correction ends the model's work, which must not drop the calls that wait behind this one.
    this.progress.waiting = later.length === 0 ? used.waiting : undefined;
    if (result.kind === 'needs_approval') return result;
    if (result.kind === 'needs_app') {
      const { app, reconnect } = result;
      this.demand.reconnect = reconnect;
      const more = reconnect || this.demand.spec ? [] : await this.#missingFor(later);
      const promise = later.length === 0 ? used.promise : undefined;
      return { kind: 'needs_apps', apps: [...new Set([app, ...more])].slice(0, MOST_APPS), reconnect, promise };
    }
    // The owner must hear this as it is, and not as a model retells it.
    if (result.kind === 'failed' && result.code === 'unknown_outcome') return { kind: 'stopped', reason: result.message };
    return this.#show(call, result, used);
  }

  /** Models call an app's tool by its own name, once a suggestion or a search has shown it. */
  #meant({ name, input }: ToolUse): ToolUse {
    if (name === SEARCH.offered) return { name: SEARCH.ours, input };
    const isOurs = BUILTIN_TOOL_LIST.has(name) || actionToolsOf(this.#turn.context.catalog).has(name);
    return isOurs ? { name, input } : { name: 'tool_call', input: { tool: name, params: input } };
  }

  async #useAction(step: number, call: ToolUse, tool: ActionTool): Promise<Used> {
    const { items, ownersWords, progress } = this;
    const { sentAt, timezone } = this.#asked;
    const setting = { turn: this.#turn, moment: { sentAt, timezone }, ledger: progress.ledger, items, ownersWords };
    const { result, app = UNKNOWN, ...use } = await useAction(setting, step, call, tool);
    if (result.kind === 'ok') items.noteShown(textOf(objectOf(result.data).text));
    if (result.kind === 'failed') items.noteShown(result.message);
    // A refusal of its input holds no service's data, but one of its account may list labels.
    const isBare = app === UNKNOWN && !objectOf(call.input).account;
    return { ...use, result, app: isBare ? undefined : app, sent: call.input };
  }

  async #useBuiltin(step: number, call: ToolUse): Promise<Used> {
    const { connections } = this.#turn.context;
    const { sources, tainted } = this.progress.ledger;
    const given = objectOf(call.input);
    const caller = callerAt(this.#turn, step);
    if (call.name !== 'tool_call') {
      this.progress.ledger.usedOwnTools = true;
      // The page fetches a spec's documents as soon as it is opened.
      const mayLeak = call.name === 'connection_ask' && (given.spec ?? undefined) !== undefined && sources.length > 0;
      const result = await callBuiltinTool(
        connections,
        { ...caller, caution: mayLeak ? SPEC_CAUTION : undefined },
        call.name,
        call.input,
      );
      return { result: result.kind === 'ok' && call.name === 'connection_ask' ? await this.#asCard(result.data) : result };
    }
    const [tool, sent] = [textOf(given.tool).trim(), parsedParams(given.params)];
    const caution = await cautionFor(this.#turn, sources, { tool, params: sent, harmless: this.ownersWords });
    const receipted = !tainted && (await findOperation(this.#turn, tool))?.operation.effect !== 'read';
    // Picking fields could pass a part of the answer off as the whole.
    const input = { ...given, max_characters: this.#characters, fields: receipted ? undefined : given.fields };
    let result = await callBuiltinTool(connections, { ...caller, caution }, call.name, input);
    if (receipted && result.kind === 'ok' && result.visibility === 'public')
      result = { kind: 'ok', visibility: 'public', data: receiptOf(result.data, sent) };
    return { result, app: appOf(call), sent };
  }

  /** The one place where anything of the workspace's reaches the model. */
  #show(call: ToolUse, result: BuiltinResult & { kind: 'ok' | 'failed' }, { app, sent }: Omit<Used, 'result'>): Shown {
    const { ledger } = this.progress;
    const ok = result.kind === 'ok';
    const data = shorten(ok ? result.data : problemOf(result), this.#characters);
    const isNew = ({ digest, name }: FileRef): boolean =>
      !this.progress.files?.some((own) => own.digest === digest && own.name === name);
    const files = ok ? (result.files ?? []) : [];
    if (files.length > 0) this.progress.files = [...(this.progress.files ?? []), ...files.filter(isNew)];
    ledger.tainted ||= !ok || result.visibility === 'private';
    if (app !== undefined) noteCall(ledger, sourceOf(this.#turn.context.catalog, app), sent, ok ? { data } : undefined);
    // These can name accounts. Our other tools name only apps and tools.
    else if (call.name === 'connection_show' || (call.name === 'connection_ask' && !ok && objectOf(call.input).account))
      ledger.sources = merged(ledger.sources, [[UNKNOWN, []]]);
    const note = result.note ? '\nThis was shortened; … marks each cut. Pick fields, or ask for a smaller page.' : '';
    const sending = files.length > 0 ? '\nThe bot sends the file along with your answer.' : '';
    return { kind: 'shown', text: stringifyJson(data) + note + sending, failed: !ok };
  }

  /** Over MCP, `connection_ask` gives a link. Here the owner gets a card and a wait, and the model never holds a link. */
  async #asCard(answer: unknown): Promise<BuiltinResult> {
    const { context, workspace, write } = this.#turn;
    const { db } = context.store;
    const link = (await linkByToken(db, textOf(objectOf(answer).url).split('/').at(-1) ?? ''))?.link;
    const [app] = link?.apps ?? [];
    if (!link || !app) throw new Error('connection_ask gave no link.');
    await write((tx) => closeLink(tx, link.id, 'revoked'));
    const accounts = (await listAccounts(db, workspace.id, app.name)).filter(({ id }) => !app.account || id === app.account);
    // Once its card has been shown the link is closed, and this step is only being replayed.
    const offersChange = app.spec !== undefined && link.state === 'open';
    if (!offersChange && accounts.some(({ status }) => status === 'active')) {
      const data = { name: app.name, status: 'connected', another_account: `The owner sends: !switch ${app.name}` };
      return { kind: 'ok', data, visibility: 'private' };
    }
    this.demand.spec = app.spec;
    return {
      kind: 'needs_app',
      app: app.name,
      reconnect: app.account ? { account: app.account, cause: 'credential' } : undefined,
    };
  }

  /** The catalog's apps that these calls would ask for next. */
  async #missingFor(later: readonly ToolUse[]): Promise<string[]> {
    const { context, workspace } = this.#turn;
    const { store, catalog } = context;
    const [accounts, levels] = [await listAccounts(store.db, workspace.id), await readBuiltinLevels(store.db, workspace.id)];
    const appFor = (call: ToolUse): string => {
      const given = objectOf(call.input);
      if (call.name === 'connection_ask') return textOf(given.service);
      if (call.name === 'tool_call') return appOf(call);
      const offers = actionToolsOf(catalog).get(call.name)?.action.offers ?? [];
      return offers.find(({ app }) => offers.length === 1 || app.name === given.app)?.app.name ?? '';
    };
    return later
      .filter(({ name }) => (levels.get(name) ?? levels.get('tool_call')) === 'allow')
      .flatMap((call) => catalog.get(appFor(call)) ?? [])
      .filter(({ name, spec }) => !spec.coming_soon && !spec.prefer_skill && !accounts.some(({ app }) => app === name))
      .map(({ name }) => name);
  }
}

function appOf({ input }: ToolUse): string {
  return splitTool(textOf(objectOf(input).tool).trim()).connection;
}

/** As the tool will read them, so that escapes in JSON text hide nothing. What does not read is refused there. */
function parsedParams(params: unknown): unknown {
  try {
    return toolCall.input.parse({ tool: 'any', params }).params;
  } catch {
    return params;
  }
}
