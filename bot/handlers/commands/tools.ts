import { builtinToolsMatching, readBuiltinLevels, setBuiltinLevel } from '../../../connections/builtin-tools/levels.ts';
import { exposeTools, type Listing, type Tool } from '../../../connections/toolsets/tools.ts';
import { isAbove, LEVELS, type Level, type Visibility } from '../../../core/levels.ts';
import { Refusal } from '../../../core/refusal.ts';
import { codeSpan, md } from '../../../core/text/markdown.ts';
import type { Db } from '../../../store/store.ts';
import { DOUBTS } from '../../trust/proof.ts';
import { askToConfirm } from '../approvals/confirm.ts';
import type { Turn } from '../turn.ts';
import { usage } from './command.ts';
import type { Intent } from './reading/intent.ts';

const MOST_LISTED = 10;
const LONGEST_NAME = 200;

export async function tools(turn: Turn, { args }: Intent): Promise<void> {
  if (!args) throw usage('!tools WORDS', '!tools create issue');
  const { tools: found, unavailable } = await turn.context.connections.tools.search(turn.workspace.id, args, MOST_LISTED);
  const lines = found.map(({ name, level, visibility, operation: { summary, price } }) => {
    const marks = [level, visibility === 'public' ? 'public' : '', price ?? ''].filter(Boolean).join(', ');
    return `- ${codeSpan(name)} ${md`(${marks}) ${summary.slice(0, 120).toWellFormed()}`}`;
  });
  const list = lines.join('\n') || 'No tool of your connected apps fits those words.';
  await turn.finish(async () => ({ reach: 'private', markdown: [list, ...unavailableLines(unavailable)].join('\n\n') }));
}

function unavailableLines(unavailable: Listing['unavailable']): string[] {
  return unavailable.map(({ connection, reason }) => md`Some tools of ${connection} are unavailable. ${reason}`);
}

export async function level(turn: Turn, { args }: Intent): Promise<void> {
  const [pattern = '', word, ...more] = args.toLowerCase().replaceAll('`', '').split(/\s+/);
  const chosen = LEVELS.find((each) => each === word);
  if (!chosen || more.length > 0) throw usage('!level TOOL deny, ask or allow', '!level gitea_* ask');
  const by = { workspace: turn.workspace.id, actor: turn.task.user_id, pattern };
  const own = builtinToolsMatching(pattern);
  const { tools: found, spared } = own.length > 0 ? { tools: [], spared: '' } : await toolsFor(turn, pattern, chosen !== 'deny');
  await turn.finish(async (tx) => {
    const doubt = turn.task.unproven;
    if (doubt && (await wouldRaise(tx.db, turn.workspace.id, { own, found }, chosen)))
      return askToConfirm(tx, turn, DOUBTS[doubt]);
    if (own.length === 0) await exposeTools(tx, by, found, { level: chosen });
    else await setBuiltinLevel(tx, turn.workspace, pattern, chosen);
    return {
      reach: 'private',
      markdown: `${subject([...own, ...found.map(({ name }) => name)])} now at **${chosen}**.${spared}`,
    };
  });
}

async function wouldRaise(
  db: Db,
  workspace: string,
  { own, found }: { own: string[]; found: Tool[] },
  to: Level,
): Promise<boolean> {
  const ownLevels = await readBuiltinLevels(db, workspace);
  const now = [...own.map((name) => ownLevels.get(name) ?? 'deny'), ...found.map(({ level }) => level)];
  return now.some((level) => isAbove(to, level));
}

export function makePublic(turn: Turn, intent: Intent): Promise<void> {
  return setVisibility(turn, intent, 'public', 'what you ask in a shared room is answered there, for everyone to read');
}

export function makePrivate(turn: Turn, intent: Intent): Promise<void> {
  return setVisibility(turn, intent, 'private', 'answers go to our DM only');
}

async function setVisibility(turn: Turn, { args }: Intent, visibility: Visibility, meaning: string): Promise<void> {
  const pattern = args.toLowerCase().replaceAll('`', '');
  if (!/^\S+$/.test(pattern)) throw usage(`!${visibility} TOOL`, `!${visibility} gitea_repo_search`);
  const { tools: found, spared } = await toolsFor(turn, pattern, visibility === 'public');
  await turn.finish(async (tx) => {
    await exposeTools(tx, { workspace: turn.workspace.id, actor: turn.task.user_id, pattern }, found, { visibility });
    return { reach: 'private', markdown: `${subject(found.map(({ name }) => name))} now ${visibility}: ${meaning}.${spared}` };
  });
}

/** A pattern never widens a tool that returns credentials: that takes its own name. */
async function toolsFor(
  { context, workspace }: Turn,
  pattern: string,
  widens: boolean,
): Promise<{ tools: Tool[]; spared: string }> {
  const { tools: all, unavailable } = await context.connections.tools.matching(workspace.id, pattern.slice(0, LONGEST_NAME));
  if (all.length === 0) {
    const cause = unavailable[0]
      ? `${unavailable[0].connection} is unavailable. ${unavailable[0].reason}`
      : 'Find its name with !tools WORDS.';
    throw new Refusal('unknown_tool', `None of your connected apps has a tool ${pattern.slice(0, LONGEST_NAME)}. ${cause}`);
  }
  const tools = all.filter(({ operation }) => !(widens && operation.returnsCredentials && pattern.includes('*')));
  const left = all.length - tools.length;
  return { tools, spared: left > 0 ? ` I left out ${left} that can return credentials: name each to include it.` : '' };
}

function subject(names: readonly string[]): string {
  return names.length === 1 ? `${codeSpan(names[0] ?? '')} is` : `${names.length} tools are`;
}
