import { matchesPattern } from '../../catalog/names.ts';
import type { Level } from '../../core/levels.ts';
import type { Db, Tx } from '../../store/store.ts';
import { recordEvent } from '../gate/events.ts';
import { expose, exposuresOf } from '../toolsets/levels.ts';
import type { Workspace } from '../workspaces.ts';

/** Our own tools, and the level that each has until the owner sets another. */
export const OWN_TOOLS: Readonly<Record<string, Level>> = {
  connection_ask: 'allow',
  connection_search: 'allow',
  connection_show: 'allow',
  connection_archive: 'ask',
  tool_search: 'allow',
  tool_call: 'allow',
  tool_level_set: 'ask',
};

/** The level of each of our own tools in a workspace. Their scope among the levels is its id. */
export async function ownLevelsOf(db: Db, workspace: string): Promise<Map<string, Level>> {
  const set = await exposuresOf(db, workspace);
  return new Map(Object.entries(OWN_TOOLS).map(([name, level]) => [name, set.get(name)?.level ?? level]));
}

/** Our own tools are meant only by a pattern that starts as they do, so that `*` cannot lock an agent out or let it loose. */
export function ownToolsMatching(pattern: string): string[] {
  return /^(connection|tool)_/.test(pattern) ? Object.keys(OWN_TOOLS).filter((name) => matchesPattern(pattern, name)) : [];
}

/** The owner's own doing. `pattern` is one of our own tools, or stands for several. */
export async function setOwnLevel(tx: Tx, { id, owner }: Workspace, pattern: string, level: Level): Promise<void> {
  await expose(tx, id, ownToolsMatching(pattern), { level });
  await recordEvent(tx, { workspace: id, actor: owner, tool: pattern, decision: `set_${level}` });
}
