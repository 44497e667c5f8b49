import { isObject, parseJson, stringifyJson } from '../../catalog/json.ts';
import { digest } from '../../core/ids.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Finished, Order } from './call.ts';
import { finishEntry, startEntry } from './journal.ts';
import { unknownOutcome } from './sending/dispatch.ts';

// An outside agent that starts a task again makes its calls again, in any order. So its writes are journalled by what they are.

export interface TaskWrite {
  fingerprint: string;
  /** The open tasks that it may be for. */
  tasks: string[];
}

/** The same whichever token makes the call, and however its keys are ordered. */
export function writeFingerprint(account: string, { operation, params, repeat = 1 }: Order): string {
  return digest(stringifyJson([account, operation, withSortedKeys(params ?? {}), repeat]));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}

/** What came of the same write for one of these tasks, if it has been sent. */
export async function earlierOutcome(db: Db, { fingerprint, tasks }: TaskWrite, label: string): Promise<Finished | undefined> {
  const entry = await db
    .selectFrom('calls')
    .select(['result', 'at'])
    .where('request', 'in', tasks)
    .where('fingerprint', '=', fingerprint)
    .executeTakeFirst();
  if (!entry) return undefined;
  const result = entry.result ? (parseJson(entry.result) as Finished) : unknownOutcome(label);
  return result.kind === 'ok' ? { ...result, replayOf: entry.at } : result;
}

/** The caller holds the workspace's lock. A task that has ended keeps no journal. */
export async function startTaskWrite(tx: Tx, { fingerprint, tasks }: TaskWrite): Promise<void> {
  const ended = await tx.db.selectFrom('endings').select('id').where('id', 'in', tasks).execute();
  for (const id of tasks.filter((task) => !ended.some((ending) => ending.id === task))) {
    const steps = tx.db.selectFrom('calls').select('step').where('request', '=', id);
    const last = await steps.orderBy('step', 'desc').limit(1).executeTakeFirst();
    await startEntry(tx, { id, step: (last?.step ?? -1) + 1 }, { fingerprint, effect: 'write' });
  }
}

/** A write that plainly failed is forgotten, so that the agent can try it again. */
export async function finishTaskWrite(tx: Tx, { fingerprint, tasks }: TaskWrite, result: Finished | undefined): Promise<void> {
  const kept = result?.kind === 'failed' && result.code !== 'unknown_outcome' ? undefined : result;
  const places = tx.db.selectFrom('calls').select(['request as id', 'step']).where('request', 'in', tasks);
  for (const place of await places.where('fingerprint', '=', fingerprint).execute()) await finishEntry(tx, place, kept);
}
