import type { Action } from '../../actions/action.ts';
import type { FileAccess, ToolResult } from '../../actions/calls.ts';
import { type Done, perform } from '../../actions/perform.ts';
import type { Item } from '../../actions/slots.ts';
import type { ReadChat } from '../../actions/sources.ts';
import type { Query } from '../../actions/stop.ts';
import { Refusal } from '../../core/refusal.ts';
import { md, unescapeMarkdown } from '../../core/text/markdown.ts';
import { ownAccounts } from '../accounts/accounts.ts';
import type { BuiltinResult, ToolContext } from '../builtin-tools/builtin-tool.ts';
import { builtinLevelOf } from '../builtin-tools/levels.ts';
import { replayNote } from '../builtin-tools/tool-call.ts';
import type { CallResult, Finished, Order } from '../gate/call.ts';
import { keepUndo } from '../gate/last-write.ts';
import { toolResultOf } from '../gate/tool-result.ts';
import { reaches } from '../tokens/limits.ts';
import type { ItemMemory, Prepared } from './prepare.ts';
import { actionToolsOf } from './tools.ts';

/** What an action's tool answers. */
export interface ActionAnswer {
  text: string;
  items?: { number: number; kind: string; label: string }[];
  /** The number of the one thing that was shown or made. */
  item?: number;
  more?: true;
}

export interface Means {
  memory: ItemMemory;
  chat?: ReadChat;
  firstStep: number;
  /** An MCP client's, if absent. */
  fileLimit?: FileAccess['limit'];
  call(step: number, order: Order): Promise<CallResult>;
}

/** A file goes to an MCP client as base64, inside one JSON answer. */
const MCP_FILES = { bytes: 5 * 1024 * 1024, of: 'an answer over MCP' };

/** Items are numbered from here until the action is over, so that calls which run side by side never share a number. */
const UNNUMBERED = 7_000_000_000;

/** An action is `tool_call` by another road, so that tool's level holds for it too. Says whether every call is to ask. */
export async function admitAction({ connections, caller }: ToolContext): Promise<boolean> {
  const level = await builtinLevelOf(connections.store.db, caller, 'tool_call');
  if (caller.preview) throw new Refusal('preview', 'A preview never opens a connection.');
  return level === 'ask';
}

/** Performs the action for a model or an MCP client, and words what came of it as a tool's result. */
export async function runAction(
  { connections, caller }: ToolContext,
  action: Action,
  prepared: Prepared,
  asks: boolean,
  means: Means,
): Promise<BuiltinResult> {
  const { choice, moment, careful, task, repeat } = prepared;
  const offer = action.offers.find(({ app }) => app.name === choice.app);
  if (!offer) throw new Refusal('unavailable', `${choice.app} no longer does this, so nothing was done.`);
  const missing = offer.missing(choice.values);
  if (missing) return questionOf({ ...missing, options: [] }, means.memory);

  const results: CallResult[] = [];
  const ran = await perform(action, offer, choice.values, {
    account: choice.account,
    everywhere: choice.everywhere,
    accounts: (await ownAccounts(connections.store.db, caller.workspace)).filter(({ app }) => reaches(caller, app)),
    actions: Array.from(actionToolsOf(connections.catalog).values(), (tool) => tool.action),
    moment,
    careful,
    cursor: choice.cursor,
    files: { text: (file) => connections.files.text(caller.workspace, file), limit: means.fileLimit ?? (async () => MCP_FILES) },
    chat: means.chat,
    firstStep: means.firstStep,
    firstNumber: UNNUMBERED,
    async call({ step, ...order }): Promise<ToolResult> {
      const result = await means.call(step, { ...order, asks, task, repeat });
      if (result.kind !== 'failed' || result.code !== 'unasked') results.push(result);
      return toolResultOf(result);
    },
  });
  if (ran.kind === 'done' && ran.undo) await keepUndo(caller, ran.undo);
  if (ran.kind === 'done') return answerOf(ran, prepared, results, means.memory);
  if (ran.kind === 'question') return questionOf(ran, means.memory);
  if (ran.kind === 'needs_approval') return ran;
  if (ran.kind === 'needs_apps') return results.findLast(({ kind }) => kind === 'needs_app') as CallResult;
  const failures = results.filter((result) => result.kind === 'failed');
  const cause = failures.findLast(
    ({ message, status }) => ran.markdown.endsWith(md`${message}`) || (status && status === ran.status),
  );
  return { kind: 'failed', code: cause?.code ?? 'invalid', message: unescapeMarkdown(ran.markdown) };
}

async function answerOf(done: Done, prepared: Prepared, results: CallResult[], memory: ItemMemory): Promise<BuiltinResult> {
  const { items, cursor } = done;
  const allPublic = results.length > 0 && results.every((result) => result.kind === 'ok' && result.visibility === 'public');
  const isPrivate = !allPublic || prepared.private || done.private === true;
  const focus = done.focus && !items.some(({ id }) => id === done.focus?.id) ? done.focus : undefined;
  const goesOn = prepared.choice.cursor !== undefined;
  const first = await memory.keep({ items, focus, choice: { ...prepared.choice, cursor }, goesOn, private: isPrivate });
  const numbered = done.markdown.replace(/^7\d{9}(?=\. )/gm, (number) => String(Number(number) - UNNUMBERED + first));
  const data: ActionAnswer = {
    text: unescapeMarkdown(numbered),
    items: items.length > 0 ? items.map(({ kind, label }, at) => ({ number: first + at, kind, label })) : undefined,
    item: focus && first + items.length,
    more: cursor === undefined ? undefined : true,
  };
  const [replayed] = results.flatMap((result) => (result.kind === 'ok' && result.replayOf) || []);
  const note = replayed ? replayNote(replayed) : undefined;
  return { kind: 'ok', data, visibility: isPrivate ? 'private' : 'public', note, files: done.files };
}

/** Where each option is an item, it gets a number like any other. */
async function questionOf(query: Omit<Query, 'kind'>, memory: ItemMemory): Promise<Finished> {
  const { question, options } = query;
  const items = options.flatMap(({ values }): Item[] =>
    Object.values(values).flatMap((value) => (value && typeof value === 'object' && 'kind' in value ? value : [])),
  );
  const first =
    items.length > 0 && items.length === options.length && (await memory.keep({ items, goesOn: false, private: true }));
  const lines = options.map(({ label }, at) => `${first ? `${first + at}.` : '-'} ${label.replace(/\s+/g, ' ')}`);
  const slot = query.slot ?? Object.keys(options[0]?.values ?? {})[0] ?? 'other values';
  const next = `Nothing was changed. Ask the owner, unless they have said, and call again with ${slot}.`;
  return { kind: 'failed', code: 'question', message: [question, ...lines, next].join('\n') };
}
