import { randomUUID } from 'node:crypto';
import { toolName } from '../../../catalog/names.ts';
import type { Operation } from '../../../catalog/operation.ts';
import { digest } from '../../../core/ids.ts';
import type { Files } from '../../../store/files.ts';
import { isOutage } from '../../../store/postgres/errors.ts';
import type { Store, Tx } from '../../../store/store.ts';
import type { Row } from '../../../store/tables.ts';
import { lockWorkspace } from '../../workspaces.ts';
import type { Caller, CallResult, Finished, NeedsApp } from '../call.ts';
import { callEvent, recordEvent } from '../events.ts';
import { entryAt, finishEntry, hasDoubtfulWrite, packedResult, replayOf, startEntry } from '../journal.ts';
import { noteWrite } from '../last-write.ts';
import { writeOf } from '../pass.ts';
import { earlierOutcome, finishTaskWrite, startTaskWrite, type TaskWrite } from '../task-writes.ts';
import type { CallSlots } from './call-slots.ts';
import { type Cleared, dispatch, type Readied, type Senders, unknownOutcome } from './dispatch.ts';
import { composedBody, keptFiles } from './file-transfer.ts';
import { entryAtRest, throughOutages, whileInFlight } from './in-flight.ts';

/** A call that has passed the gate, with what the journal knows it by. */
export interface Outgoing extends Cleared {
  fingerprint: string;
  taskWrite?: TaskWrite;
}

/** Why a call must not be sent, if it must not: it has a result already, or an earlier run of its request has begun it. */
type Instead = Finished | 'begun_before' | undefined;

type Stores = { store: Store; files: Files };

interface Queue {
  slots: CallSlots;
  /** The call as the gate would pass it now, since the owner may take authority away while it waits. */
  recheck(): Promise<Outgoing | NeedsApp>;
}

/** Records the call, sends it unless that could repeat a write, and records what came of it. */
export function sendJournalled(stores: Stores, senders: Senders & Queue, caller: Caller, call: Outgoing): Promise<CallResult> {
  const { parts, download } = call.request;
  const sendRechecked = async (upload?: Uint8Array[]): Promise<CallResult> => {
    const current = await senders.recheck();
    return 'request' in current ? send(stores, senders, caller, { ...current, upload }) : current;
  };
  // A call waits for its turn before it is journalled, so that a crash or a cancel meanwhile leaves no write in doubt.
  if (!parts && !download)
    return senders.slots.take(call.account, caller.request !== undefined, (hasWaited) =>
      hasWaited ? sendRechecked() : send(stores, senders, caller, call),
    );
  const { files } = stores;
  return files.inTurn(caller.workspace, async () => {
    if (download) await files.admit(caller.workspace);
    return sendRechecked(parts && (await composedBody(files, caller.workspace, parts)));
  });
}

async function send(stores: Stores, senders: Senders, caller: Caller, given: Outgoing): Promise<CallResult> {
  const { store } = stores;
  // A server's own word never makes a call safe to send twice.
  const call: Outgoing = given.operation.claimed ? { ...given, operation: { ...given.operation, effect: 'write' } } : given;
  const { account, operation, taskWrite } = call;
  const place = caller.request;
  // The token is renewed first, for the same reason. Renewing would open the connection, which a preview must not.
  const ready = call.preview ? Promise.resolve(account) : senders.refresher.ready(account);
  await Promise.allSettled([ready]);
  const instead = (place ?? taskWrite) && (await beginOrUndo(store, caller, call));
  if (instead === 'begun_before') {
    const entry = place && (await entryAtRest(store, place));
    return entry
      ? ((await replayOf(entry, call.fingerprint)) ?? unknownOutcome(call.spec.label))
      : send(stores, senders, caller, given);
  }
  if (instead) return instead;
  return whileInFlight(store, operation.effect === 'write' ? place : undefined, () =>
    dispatchAndRecord(stores, senders, caller, { ...call, ready }, given.operation.effect),
  );
}

/** `effect` is what the operation claims to have, which a success bears out. */
async function dispatchAndRecord(
  { store, files }: Stores,
  senders: Senders,
  caller: Caller,
  call: Outgoing & Readied,
  effect: Operation['effect'],
): Promise<CallResult> {
  const { account, operation, request, taskWrite } = call;
  const place = caller.request;
  const began = store.clock.now();
  const key = place ? digest(`${place.id} ${place.step}`).slice(0, 32) : randomUUID();
  const { result, status, files: received = [] } = await dispatch(senders, call, key);
  const holder = { workspace: caller.workspace, holder: place?.id ?? caller.conversation };
  if (result.kind === 'ok' && received.length > 0)
    Object.assign(result, await keptFiles(files, holder, request, received, result.data));
  const finished = result.kind === 'needs_app' ? undefined : result;
  const decision = result.kind === 'ok' ? 'allowed' : (finished?.kind === 'failed' && finished.code) || 'connect_required';
  const entry = place && finished && (await packedResult(finished));
  // Not fenced: what reached the service is recorded even if the request has ended meanwhile.
  await (operation.effect === 'write' ? throughOutages(store) : store.write)(async (tx) => {
    if (place) await finishEntry(tx, place, entry, result.kind === 'ok' ? effect : undefined);
    if (taskWrite) await finishTaskWrite(tx, taskWrite, finished);
    const event = callEvent(caller, toolName(account.app, operation.name), decision);
    await recordEvent(tx, {
      ...event,
      account: account.label,
      host: new URL(request.url).host,
      status,
      duration: tx.now - began,
    });
  });
  return result;
}

/** A commit whose answer is lost may have gone through, and would leave a write in doubt that was never sent. */
async function beginOrUndo(store: Store, caller: Caller, call: Outgoing): Promise<Instead> {
  const place = caller.request;
  let startedAt: number | undefined;
  try {
    return await writeOf(
      store,
      caller,
    )(async (tx) => {
      const earlier = place && (await entryAt(tx.db, place));
      const instead = await begin(tx, caller, call, earlier);
      if (!instead && !earlier) startedAt = tx.now;
      return instead;
    });
  } catch (error) {
    if (place && startedAt !== undefined && isOutage(error))
      await throughOutages(store)(async (tx) => {
        if ((await entryAt(tx.db, place))?.at !== startedAt) return;
        await finishEntry(tx, place, undefined);
        if (call.taskWrite) await finishTaskWrite(tx, call.taskWrite, undefined);
      });
    throw error;
  }
}

async function begin(
  tx: Tx,
  { workspace, request: place, isInChat }: Caller,
  call: Outgoing,
  earlier: Row<'calls'> | undefined,
): Promise<Instead> {
  const { spec, operation, fingerprint, taskWrite } = call;
  const repeatable = spec.idempotency_header !== undefined && earlier?.fingerprint === fingerprint;
  if (earlier?.effect === 'write' && !repeatable) return 'begun_before';
  if (place && operation.effect === 'write' && (await hasDoubtfulWrite(tx.db, place))) return unknownOutcome(spec.label);
  // With an earlier entry, this is the same attempt going on after a crash.
  if (taskWrite && !earlier) {
    await lockWorkspace(tx, workspace);
    const outcome = await earlierOutcome(tx.db, taskWrite, spec.label);
    if (outcome) return outcome;
    await startTaskWrite(tx, taskWrite);
  }
  if (place) await startEntry(tx, place, { fingerprint, effect: operation.effect });
  if (place && isInChat && operation.effect === 'write') await noteWrite(tx, call.account, place);
  return undefined;
}
