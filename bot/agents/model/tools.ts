import { objectOf, stringifyJson, textOf } from '../../../catalog/json.ts';
import { splitTool } from '../../../catalog/names.ts';
import type { Operation, Toolset } from '../../../catalog/operation.ts';
import { shorten } from '../../../catalog/responses/shorten.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import type { BuiltinResult } from '../../../connections/builtin-tools/builtin-tool.ts';
import { readBuiltinLevels } from '../../../connections/builtin-tools/levels.ts';
import { callBuiltinTool } from '../../../connections/builtin-tools/run.ts';
import { toolCall } from '../../../connections/builtin-tools/tool-call.ts';
import type { NeedsApp } from '../../../connections/gate/call.ts';
import { problemOf } from '../../../connections/gate/problems.ts';
import { closeLink, linkByToken } from '../../../connections/sign-in/links.ts';
import { callerAt, type Turn } from '../../handlers/turn.ts';
import { updateTask } from '../../state/tasks.ts';
import { MOST_APPS } from '../../state/waits.ts';
import { addressesIn } from './addresses.ts';
import { mayCarry, merged, type Sources, sourceOf, textsIn, UNKNOWN, wordsIn } from './exfiltration.ts';
import { receiptOf } from './receipt.ts';
import type { Briefing, Halt, ModelTools, Shown, ToolUse } from './types.ts';

/** What a model has been shown for one task. It is saved with the model's steps, and the model never sees or sets it. */
interface Ledger {
  tainted: boolean;
  sources: Sources;
  /** The addresses that services returned. */
  addresses: string[];
  /** The addresses that the model sent, which a service may only have repeated. */
  sent: string[];
  served: boolean;
  usedOwnTools: boolean;
}

/** A task's plan holds this as its state. */
export interface Progress {
  ledger: Ledger;
  model: unknown;
}

const CAUTIONS = {
  call: 'I’m checking because the model has read things in this conversation, and this would send words that you didn’t write.',
  spec: 'I’m checking because the model has read things in this conversation, and could have put them in the spec’s addresses.',
};

/** Runs a model's calls through the same tools, levels and approvals as MCP's, and keeps the ledger. */
export class WatchedModelTools implements ModelTools {
  readonly briefing: Briefing;
  readonly progress: Progress;
  /** What the card is to be, beyond its apps. */
  demand: { reconnect?: NeedsApp['reconnect']; spec?: string } = {};
  readonly #turn: Turn;
  readonly #text: string;
  readonly #characters: number;

  constructor(turn: Turn, text: string, briefing: Briefing, progress: Progress, resultCharacters: number) {
    this.#turn = turn;
    this.#text = text;
    this.#characters = resultCharacters;
    this.briefing = briefing;
    this.progress = progress;
  }

  /** What the owner has written in this conversation. */
  get ownersWords(): string[] {
    return [this.#text, ...this.briefing.memory.flatMap(({ other, request }) => (other ? [] : request))];
  }

  save(state: unknown): Promise<void> {
    this.progress.model = state;
    const plan = { kind: 'agent', text: this.#text, state: this.progress } as const;
    return this.#turn.write((tx) => updateTask(tx, this.#turn.task.id, { plan, tainted: Number(this.progress.ledger.tainted) }));
  }

  async use(step: number, call: ToolUse, later: readonly ToolUse[]): Promise<Shown | Halt> {
    const { context } = this.#turn;
    const caller = { ...callerAt(this.#turn, step), caution: await this.#cautionFor(call) };
    const { tool, params, fields } = objectOf(call.input);
    const inTheOpen = call.name === 'tool_call' && !this.progress.ledger.tainted;
    const receipted = inTheOpen && (await this.#described(appOf(call), textOf(tool).trim()))?.operation.effect !== 'read';
    // Picking fields could pass a part of the answer off as the whole.
    const bounds = { max_characters: this.#characters, fields: receipted ? undefined : fields };
    const input = call.name === 'tool_call' ? { ...objectOf(call.input), ...bounds } : call.input;
    let result = await callBuiltinTool(context.connections, caller, call.name, input);
    if (result.kind === 'ok' && call.name === 'connection_ask') result = await this.#asCard(result.data);
    if (result.kind === 'needs_approval') return result;
    if (result.kind === 'needs_app') {
      const { app, reconnect } = result;
      this.demand.reconnect = reconnect;
      const more = reconnect || this.demand.spec ? [] : await this.#missingFor(later);
      return { kind: 'needs_apps', apps: [...new Set([app, ...more])].slice(0, MOST_APPS), reconnect };
    }
    // The owner must hear this as it is, and not as a model retells it.
    if (result.kind === 'failed' && result.code === 'unknown_outcome') return { kind: 'stopped', reason: result.message };
    if (receipted && result.kind === 'ok' && result.visibility === 'public')
      result = { kind: 'ok', visibility: 'public', data: receiptOf(result.data, parsedParams(params)) };
    return this.#show(call, result);
  }

  /** The one place where anything of the workspace's reaches the model. */
  #show(call: ToolUse, result: BuiltinResult & { kind: 'ok' | 'failed' }): Shown {
    const { ledger } = this.progress;
    const ok = result.kind === 'ok';
    const data = shorten(ok ? result.data : problemOf(result), this.#characters);
    const served = ok && call.name === 'tool_call';
    ledger.tainted ||= !ok || result.visibility === 'private';
    ledger.served ||= served;
    ledger.usedOwnTools ||= call.name !== 'tool_call';
    const sent = textsIn(parsedParams(objectOf(call.input).params)).flatMap(addressesIn);
    ledger.sent = [...new Set([...ledger.sent, ...sent])];
    // An error may repeat what the model sent, so its words vouch for nothing.
    if (call.name === 'tool_call')
      ledger.sources = merged(ledger.sources, [[sourceOf(this.#turn.context.catalog, appOf(call)), served ? wordsIn(data) : []]]);
    // These can name accounts. Our other tools name only apps and tools.
    else if (call.name === 'connection_show' || (call.name === 'connection_ask' && !ok && objectOf(call.input).account))
      ledger.sources = merged(ledger.sources, [[UNKNOWN, []]]);
    if (served) {
      const returned = textsIn(data).flatMap(addressesIn);
      ledger.addresses = [
        ...new Set([...ledger.addresses, ...returned.filter((address) => !ledger.sent.some((own) => address.includes(own)))]),
      ];
    }
    const note = result.note ? '\nThis was shortened; … marks each cut. Pick fields, or ask for a smaller page.' : '';
    return { kind: 'shown', text: stringifyJson(data) + note, failed: !ok };
  }

  /** Why the owner is asked about this call whatever its level, if they are. */
  async #cautionFor(call: ToolUse): Promise<string | undefined> {
    const { sources } = this.progress.ledger;
    if (sources.length === 0) return undefined;
    const { tool, params, spec } = objectOf(call.input);
    // The page fetches a spec's documents as soon as it is opened.
    if (call.name === 'connection_ask') return (spec ?? undefined) === undefined ? undefined : CAUTIONS.spec;
    if (call.name !== 'tool_call') return undefined;
    const app = appOf(call);
    const found = await this.#described(app, textOf(tool).trim());
    const { context, workspace } = this.#turn;
    const recipes = context.catalog.get(app)?.spec.recipes.map(({ params: usual }) => usual);
    const outgoing = {
      to: sourceOf(this.#turn.context.catalog, app),
      effect: found && !found.operation.claimed ? found.operation.effect : 'write',
      params: parsedParams(params),
      harmless: [this.ownersWords, workspace.timezone ?? 'UTC', found?.toolset.inputSchema(found.operation.name), recipes],
    } as const;
    return mayCarry(sources, outgoing) ? CAUTIONS.call : undefined;
  }

  async #described(app: string, tool: string): Promise<{ operation: Operation; toolset: Toolset } | undefined> {
    const { context, workspace } = this.#turn;
    const { toolsets, tools } = context.connections;
    const spec = context.catalog.get(app)?.spec;
    const toolset = spec && toolsets.bundled(spec);
    const operation = toolset?.get(splitTool(tool).operation);
    if (toolset && operation) return { toolset, operation };
    if (!app || tool.includes('*')) return undefined;
    return (await tools.matching(workspace.id, tool)).tools.find(({ name }) => name === tool);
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
    if (accounts.some(({ status }) => status === 'active')) {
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
    return later
      .filter(({ name }) => (name === 'tool_call' || name === 'connection_ask') && levels.get(name) === 'allow')
      .flatMap((call) => catalog.get(call.name === 'tool_call' ? appOf(call) : textOf(objectOf(call.input).service)) ?? [])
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
