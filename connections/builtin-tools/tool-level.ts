import * as z from 'zod';
import { type Impact, isAbove, LEVELS, type Level } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db } from '../../store/store.ts';
import { liveConnections } from '../accounts/connections.ts';
import { detailsOf } from '../gate/asking/approval-details.ts';
import { recordEvent } from '../gate/events.ts';
import { readExposures, setLevel, withImpact } from '../toolsets/levels.ts';
import { lockWorkspace } from '../workspaces.ts';
import { type BuiltinTool, type Commit, type Plan, type ToolContext, words } from './builtin-tool.ts';
import { builtinToolsMatching, readBuiltinLevels } from './levels.ts';

const input = z.strictObject({
  tool: words.min(1).describe('A tool\'s name, or a pattern with *, such as "acme_list_*".'),
  level: z.enum(LEVELS).describe('deny: never runs. ask: the owner approves each call. allow: runs at once.'),
});

type Input = z.infer<typeof input>;

/** One tool's row among the levels. */
interface Target {
  name: string;
  scope: string;
  operation: string;
  /** What it did when the owner was asked. The built-in tools never change. */
  impact?: Impact;
}

interface Change extends Input {
  /** The pattern as it was expanded, less the tools that were at the level already. */
  targets: Target[];
  raises: boolean;
}

type Group = 'return credentials' | 'metered' | "the bot's own" | 'writes' | 'reads';

const NAMES_ANSWERED = 50;
/** Of each group, so that all five fit on a card. The pattern and the counts say what the rest is. */
const CHARACTERS_NAMED = 2500;

export const toolLevelSet: BuiltinTool<Input, Change> = {
  description:
    'Sets the level of a tool, or of every tool that a pattern matches now. Lowering is done at once. Raising needs the owner: ' +
    'it answers approval_pending, and once they have answered in chat, repeating the same call gives the outcome.',
  input,
  effect: 'write',

  async plan(context: ToolContext, { tool, level }: Input): Promise<Plan<Change>> {
    const changing = (await matching(context, tool)).filter((match) => match.level !== level);
    const raises = changing.some((match) => isAbove(level, match.level));
    const groups: Record<string, string> = {};
    for (const group of new Set(changing.map((match) => match.group))) {
      const names = changing.filter((match) => match.group === group).map(({ name }) => name);
      groups[`${group} (${names.length})`] = firstOf(names);
    }
    const what = changing.length === 1 ? changing[0]?.name : `${changing.length} tools`;
    return {
      params: { tool, level, raises, targets: changing.map(({ level: _, group: __, ...target }) => target) },
      asks: raises,
      summary: `Set ${what} to ${level}, to run ${level === 'allow' ? 'without asking you' : 'each time you approve'}`,
      details: detailsOf({ ...(tool.includes('*') && { pattern: tool }), ...groups }),
    };
  },

  async run({ caller: { workspace, actor } }: ToolContext, { tool, level, targets, raises }: Change): Promise<Commit> {
    return async (tx) => {
      await lockWorkspace(tx, workspace);
      const scopes = [workspace, ...(await liveConnections(tx.db, workspace)).map(({ id }) => id)];
      if (targets.some(({ scope }) => !scopes.includes(scope))) {
        throw new Refusal('unknown_tool', 'A connection of these tools was archived meanwhile, so no level was set.');
      }
      // Nobody approved a lowering, so it must not undo a lower level that the owner set a moment ago.
      const set = raises ? targets : await whereLevel(tx.db, workspace, targets, (now) => isAbove(now, level));
      for (const scope of new Set(set.map((target) => target.scope))) {
        const ofScope = set.filter((target) => target.scope === scope);
        await setLevel(tx, scope, ofScope, level);
      }
      if (set.length > 0) await recordEvent(tx, { workspace, actor, tool, decision: `set_${level}` });
      return { level, changed: set.length, tools: set.slice(0, NAMES_ANSWERED).map(({ name }) => name) };
    };
  },

  async undone({ connections, caller: { workspace } }: ToolContext, { level, targets }: Change): Promise<boolean> {
    const { db } = connections.store;
    const scopes = [workspace, ...(await liveConnections(db, workspace)).map(({ id }) => id)];
    const moved = await whereLevel(db, workspace, targets, (now) => now !== level);
    return moved.length > 0 || targets.some(({ scope }) => !scopes.includes(scope));
  },
};

function firstOf(names: readonly string[]): string {
  let length = 0;
  const shown = names.filter((name) => {
    length += name.length + 2;
    return length <= CHARACTERS_NAMED;
  });
  return [...shown, ...(shown.length < names.length ? [`and ${names.length - shown.length} more`] : [])].join(', ');
}

async function matching(
  { connections, caller }: ToolContext,
  pattern: string,
): Promise<(Target & { level: Level; group: Group })[]> {
  const { workspace } = caller;
  const names = builtinToolsMatching(pattern);
  if (names.length > 0) {
    const own = [...(await readBuiltinLevels(connections.store.db, workspace))].filter(([name]) => names.includes(name));
    return own.map(([name, level]) => ({ name, scope: workspace, operation: name, level, group: "the bot's own" }));
  }
  const { tools, unavailable } = await connections.tools.matching(workspace, pattern);
  if (tools.length === 0) {
    const [first] = unavailable;
    throw first
      ? new Refusal('unavailable', `No tool matches ${pattern}, and ${first.connection}'s could not be read. ${first.reason}`)
      : new Refusal('unknown_tool', `No tool matches ${pattern}. Find its name with tool_search.`);
  }
  return tools.map(({ name, connection, operation, level }) => {
    const { returnsCredentials, price, effect } = operation;
    const group = returnsCredentials ? 'return credentials' : price ? 'metered' : (`${effect}s` as const);
    return { name, scope: connection.id, ...withImpact(operation), level, group };
  });
}

async function whereLevel(db: Db, workspace: string, targets: Target[], test: (level: Level) => boolean): Promise<Target[]> {
  const own = await readBuiltinLevels(db, workspace);
  const found: Target[] = [];
  for (const scope of new Set(targets.map((target) => target.scope))) {
    const exposures = await readExposures(db, scope);
    const levelOf = (operation: string): Level =>
      (scope === workspace ? own.get(operation) : exposures.get(operation)?.level) ?? 'deny';
    for (const target of targets) if (target.scope === scope && test(levelOf(target.operation))) found.push(target);
  }
  return found;
}
