import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { parseJson, stringifyJson } from '../../catalog/json.ts';
import { sourceOf } from '../../catalog/responses/parse-ahead.ts';
import { slicedParser } from '../../catalog/responses/sliced-json.ts';
import { LARGE_BYTES } from '../../core/concurrency/byte-budget.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Finished } from './call.ts';

type Entry = Row<'calls'>;
type Place = { id: string; step: number };

export function entryAt(db: Db, { id, step }: Place): Promise<Entry | undefined> {
  return db.selectFrom('calls').selectAll().where('request', '=', id).where('step', '=', step).executeTakeFirst();
}

/** What a rerun gets without sending anything. A write stands for its step even if it is worded differently this time. */
export async function replayOf(entry: Entry | undefined, fingerprint: string): Promise<Finished | undefined> {
  if (!entry?.result || (entry.effect === 'read' && entry.fingerprint !== fingerprint)) return undefined;
  const { packed, ...result } = (await parsed(Buffer.from(entry.result))) as Finished & { packed?: string };
  return packed ? { ...result, data: await parsed(await promisify(gunzip)(Buffer.from(packed, 'base64'))) } : result;
}

/** It was within the limits when it came. */
const parsed = (json: Buffer): Promise<unknown> => slicedParser({ nesting: Infinity, answer_values: Infinity })(json);

/** A result as the journal takes it. Large data is compressed off the event loop, which SQLite holds for as long as it writes. */
export async function packedResult(result: Finished): Promise<Finished & { packed?: string }> {
  const json = result.data === undefined ? '' : (sourceOf(result.data) ?? stringifyJson(result.data));
  if (json.length <= LARGE_BYTES) return result;
  return { ...result, data: undefined, packed: (await promisify(gzip)(json, { level: 1 })).toString('base64') };
}

/** Whether another write of the request may or may not have happened. */
export async function hasDoubtfulWrite(db: Db, { id, step }: Place): Promise<boolean> {
  const doubtful = await db
    .selectFrom('calls')
    .select('step')
    .where('request', '=', id)
    .where('step', '!=', step)
    .where('effect', '=', 'write')
    .where('state', '!=', 'done')
    .executeTakeFirst();
  return doubtful !== undefined;
}

export async function startEntry(tx: Tx, { id, step }: Place, call: Pick<Entry, 'fingerprint' | 'effect'>): Promise<void> {
  const started = { ...call, state: 'started', result: null, at: tx.now } as const;
  await tx.db
    .insertInto('calls')
    .values({ request: id, step, ...started })
    .onConflict((conflict) => conflict.columns(['request', 'step']).doUpdateSet(started))
    .execute();
}

/** With no result, the call had no effect, and the step is free to be tried again. `effect` corrects the one that it began with. */
export async function finishEntry(
  tx: Tx,
  { id, step }: Place,
  result: Finished | undefined,
  effect?: Entry['effect'],
): Promise<void> {
  if (!result) {
    await tx.db.deleteFrom('calls').where('request', '=', id).where('step', '=', step).execute();
    return;
  }
  const state = result.kind === 'failed' && result.code === 'unknown_outcome' ? 'unknown' : 'done';
  await tx.db
    .updateTable('calls')
    .set({ state, result: stringifyJson(result), effect })
    .where('request', '=', id)
    .where('step', '=', step)
    .execute();
}

/** Whether a write of the request is known to have gone through. */
export async function hasWritten(db: Db, request: string): Promise<boolean> {
  const writes = await db
    .selectFrom('calls')
    .select('result')
    .where('request', '=', request)
    .where('effect', '=', 'write')
    .execute();
  return writes.some(succeeded);
}

function succeeded({ result }: Pick<Entry, 'result'>): boolean {
  return result !== null && (parseJson(result) as Finished).kind === 'ok';
}

/** The journal holds the owner's data, so it goes as soon as its request has ended. Returns whether a write may have happened. */
export async function closeJournal(tx: Tx, request: string): Promise<boolean> {
  const entries = await tx.db.deleteFrom('calls').where('request', '=', request).returningAll().execute();
  return entries.some((entry) => entry.effect === 'write' && (entry.state !== 'done' || succeeded(entry)));
}
