import { standingOfFile } from '../../bot/agents/external/dropped.ts';
import { AgentFolder } from '../../bot/agents/external/folder.ts';
import { parseTask } from '../../bot/agents/external/task-file.ts';
import { handoffNamed } from '../../bot/state/handoffs.ts';
import type { Log } from '../../core/log.ts';
import type { People } from '../../core/people.ts';
import type { Db } from '../../store/store.ts';

/**
 * Removes the files of tasks that the bot once gave an outside agent and no longer awaits, which the agent would carry out
 * again. After a restore, the database has never heard of some of them. Other programs' tasks stay.
 */
export async function removePastTasks(db: Db, template: string, people: People, log: Log): Promise<void> {
  const known = await db.selectFrom('workspaces').select('owner').execute();
  for (const owner of new Set([...people.owners.filter((id) => !id.includes('*')), ...known.map((row) => row.owner)])) {
    await removeFrom(db, new AgentFolder(template, owner), owner).catch((err: unknown) =>
      log.error({ err, owner }, 'past tasks were not removed from an agent workspace; check agent.workspace'),
    );
  }
}

async function removeFrom(db: Db, folder: AgentFolder, owner: string): Promise<void> {
  for (const name of await folder.names('tasks')) {
    if ((await handoffNamed(db, owner, name))?.closed_at === null) continue;
    const source = await folder.read('tasks', name);
    const file = typeof source === 'string' ? parseTask(source) : undefined;
    // `forged` is whatever only the bot may write.
    if (typeof file !== 'object' || standingOfFile(name, file, owner) !== 'forged') continue;
    await folder.remove('tasks', name);
    await folder.remove('results', name);
  }
}
