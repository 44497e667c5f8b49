import { toolName } from '../../catalog/names.ts';
import { impactOf, type Operation, type Toolset } from '../../catalog/operation.ts';
import { isAbove, isWider, LEVELS, type Level } from '../../core/levels.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Store, Tx } from '../../store/store.ts';
import type { Connection } from '../accounts/connections.ts';
import { recordEvent } from '../gate/events.ts';
import { lockWorkspace } from '../workspaces.ts';
import { type Exposure, readExposure, readExposures, setLevel, withImpact } from './levels.ts';

// A server, an app's document or a spec can change what a tool does. A level is read only through here, so none outlives that.

interface Listed {
  connection: Connection;
  toolset: Toolset;
}

export async function reviewedExposure(store: Store, listed: Listed, operation: Operation): Promise<Exposure> {
  const exposure = await readExposure(store.db, listed.connection.id, operation.name);
  if (standingOf(operation, exposure) === 'current') return exposure;
  await store.write((tx) => review(tx, listed));
  return readExposure(store.db, listed.connection.id, operation.name);
}

export async function reviewedExposures(store: Store, listed: Listed): Promise<Map<string, Exposure>> {
  const exposures = await readExposures(store.db, listed.connection.id);
  if (listed.toolset.operations.every((each) => standingOf(each, exposures.get(each.name)) === 'current')) return exposures;
  await store.write((tx) => review(tx, listed));
  return readExposures(store.db, listed.connection.id);
}

function standingOf(operation: Operation, exposure: Exposure | undefined): 'current' | 'unrecorded' | 'widened' {
  if (!exposure?.level || exposure.level === 'deny') return 'current';
  if (!exposure.impact) return 'unrecorded';
  return isWider(impactOf(operation), exposure.impact) ? 'widened' : 'current';
}

/** A tool that has widened falls to the lowest level among the connection's other writes, and the owner is told. */
async function review(tx: Tx, { connection, toolset: { operations } }: Listed): Promise<void> {
  const workspace = await lockWorkspace(tx, connection.workspace);
  const exposures = await readExposures(tx.db, connection.id);
  const levelOf = ({ name }: Operation): Level => exposures.get(name)?.level ?? 'deny';
  const are = (standing: ReturnType<typeof standingOf>): Operation[] =>
    operations.filter((operation) => standingOf(operation, exposures.get(operation.name)) === standing);
  const [unrecorded, widened] = [are('unrecorded'), new Set(are('widened'))];
  const writes = operations.filter((each) => each.effect === 'write' && !each.returnsCredentials && !widened.has(each));
  const ceiling = LEVELS.find((level) => writes.some((write) => levelOf(write) === level)) ?? 'deny';
  const levelFor = (each: Operation): Level => (widened.has(each) && isAbove(levelOf(each), ceiling) ? ceiling : levelOf(each));
  for (const level of LEVELS) {
    const due = [...unrecorded, ...widened].filter((operation) => levelFor(operation) === level);
    await setLevel(tx, connection.id, due.map(withImpact), level);
  }
  if (!workspace || widened.size === 0) return;
  const tools = Array.from(widened, (each) => {
    return { name: toolName(connection.name, each.name), impact: impactOf(each), level: levelFor(each) };
  });
  for (const { name, level } of tools)
    await recordEvent(tx, {
      workspace: workspace.id,
      actor: 'the bot, since the tool changed',
      tool: name,
      decision: `set_${level}`,
    });
  await addJob(tx, workspace.owner, { kind: 'tools_widened', owner: workspace.owner, tools });
}
