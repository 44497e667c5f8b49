import { isObject, stringifyJson } from '../../catalog/json.ts';
import { toolName } from '../../catalog/names.ts';
import { impactOf, type Operation } from '../../catalog/operation.ts';
import { MADE_ID } from '../../core/cards.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { isWider } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Files } from '../../store/files.ts';
import { bindingOf, credentialOf, listAccounts } from '../accounts/accounts.ts';
import { liveConnection } from '../accounts/connections.ts';
import type { Refresher } from '../accounts/refresh.ts';
import type { Parts } from '../parts.ts';
import { isRevoked } from '../tokens/tokens.ts';
import type { Specs } from '../toolsets/specs.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import { type Approval, isCovered, type Subject } from './asking/approvals.ts';
import { noteConsent } from './asking/consents.ts';
import { questionOf } from './asking/question.ts';
import { lackOf } from './asking/standing.ts';
import type { Caller, CallResult, NeedsApp, Order } from './call.ts';
import { callEvent, recordEvent } from './events.ts';
import { type Found, findTool } from './find-tool.ts';
import { hasDoubtfulWrite } from './journal.ts';
import { askOwner, pass, refusing, writeOf } from './pass.ts';
import { type RelayOrder, shownParams, verbatim } from './relay.ts';
import { CallSlots } from './sending/call-slots.ts';
import { unknownOutcome } from './sending/dispatch.ts';
import { requestWithFiles } from './sending/file-transfer.ts';
import { type Outgoing, sendJournalled } from './sending/journalled-send.ts';
import { earlierOutcome, type TaskWrite, writeFingerprint } from './task-writes.ts';
import { isTrouble, troubleOf } from './trouble.ts';

type GateParts = Pick<Parts, 'store' | 'catalog' | 'log' | 'agentWatch'> & { files: Files };
type CallSubject = Subject & { kind: 'call' };

const UNASKED = { kind: 'failed', code: 'unasked', message: 'That needs an approval, which has not been given.' } as const;

/** The one way to a service. Whoever calls, the level is checked, the owner asked, the call journalled and the event kept. */
export class Gate {
  readonly #parts: GateParts;
  readonly #specs: Specs;
  readonly #toolsets: Toolsets;
  readonly #refresher: Refresher;
  readonly #slots = new CallSlots();

  constructor(parts: GateParts, specs: Specs, toolsets: Toolsets, refresher: Refresher) {
    this.#parts = parts;
    this.#specs = specs;
    this.#toolsets = toolsets;
    this.#refresher = refresher;
  }

  call(caller: Caller, order: Order): Promise<CallResult> {
    return this.#refusing(caller, order, async () => {
      admit(caller);
      const fingerprint = fingerprintOf(caller, order);
      return pass(this.#parts.store, caller, {
        fingerprint,
        begin: () => this.#begin(caller, order, fingerprint),
        resume: (subject, approved) => {
          if (subject.kind !== 'call') return undefined;
          // An action may by now make another read at this step, which must not get the answer to the first.
          const isAnother = subject.covers?.reads && approved !== fingerprint;
          return isAnother ? this.#begin(caller, order, fingerprint) : this.#runSubject(caller, subject, approved);
        },
        isSpent: (approval) => this.servedEarlierTasks(caller, approval),
      });
    });
  }

  /** A call that sandboxed code built itself, on the default account. The `url` of `given` is a path with its query. */
  relay(caller: Caller, order: RelayOrder, given: ServiceRequest): Promise<CallResult> {
    const { app } = order;
    return this.#refusing(caller, { app, operation: '?' }, async () => {
      admit(caller);
      const { db } = this.#parts.store;
      const connection = await liveConnection(db, caller.workspace, app);
      const stored = (await listAccounts(db, caller.workspace, app)).find(({ is_default }) => is_default);
      if (!connection || !stored) return { kind: 'needs_app', app };
      const spec = this.#specs.of(connection);
      const account = spec.graphql ? await this.#refresher.ready(stored) : stored;
      if (!account) return { kind: 'needs_app', app, reconnect: { account: stored.id, cause: 'credential' } };
      const credential = credentialOf(account);
      const { toolset, unavailable } = await this.#toolsets.whole(spec, credential);
      if (unavailable && toolset.operations.length === 0) throw new Refusal('unavailable', unavailable);
      const { operation, request } = toolset.match(given, bindingOf(credential).fields);
      return this.call(caller, { ...order, operation, account: account.id, params: shownParams(request), relayed: request });
    });
  }

  /** For an approval that no request will resume. */
  runApproved(caller: Caller, subject: CallSubject, fingerprint: string): Promise<CallResult> {
    return this.#refusing(caller, subject, () => this.#runSubject(caller, subject, fingerprint));
  }

  async #begin(caller: Caller, order: Order, fingerprint: string): Promise<CallResult> {
    const found = await this.#find(caller, order);
    if (found.kind === 'needs_app') return this.#needing(caller, order, found);
    const { fields } = bindingOf(credentialOf(found.account));
    const built =
      order.relayed ?? found.toolset.request(order.operation, withMadeId(order.params ?? {}, order.action?.madeId), fields);
    const request = requestWithFiles(built, order);
    const call = { ...found, request, fingerprint, taskWrite: await this.#taskWrite(caller, order, found) };
    const isFree = isFreeRead(found.operation);
    const caution = caller.caution ?? (isFree ? undefined : caller.doubt);
    const isCareful = order.action?.careful && (found.operation.effect === 'write' || found.operation.claimed);
    const later = await this.#laterAsk(caller, order, fields);
    if (typeof later === 'object') return this.#needing(caller, order, later);
    if (caller.standing) {
      const standing = lackOf(caller.standing, order, { ...found, account: found.account.id });
      if (!standing) return this.#send(caller, call);
      return order.action?.unasked ? UNASKED : { ...UNASKED, wanted: { standing, question: questionOf(order, call) } };
    }
    const asks = later || (found.asks && !(caller.mayRead && isFree)) || order.asks || isCareful || caution;
    const covered = { account: found.account.id, fingerprint, isFreeRead: isFree };
    const mayBeCovered = order.action && found.operation.price === undefined;
    if (!asks || (mayBeCovered && (await isCovered(this.#parts.store.db, caller, covered))))
      return this.#send(caller, { ...call, toolset: order.relayed ? verbatim(found.toolset) : found.toolset });
    if (order.action?.unasked) return UNASKED;
    return this.#ask({ ...caller, caution }, order, call);
  }

  async #needing(caller: Caller, order: Order, needs: NeedsApp): Promise<CallResult> {
    if (order.action?.unasked && needs.reconnect?.cause.startsWith('tools')) return UNASKED;
    const event = callEvent(caller, toolName(order.app, order.operation), 'connect_required');
    await this.#parts.store.write((tx) => recordEvent(tx, event));
    return needs;
  }

  /** Whether one of the action's later writes is at `ask`. One that would be refused or held up does so to all, before any is made. */
  async #laterAsk(caller: Caller, order: Order, fields: Readonly<Record<string, string>>): Promise<boolean | NeedsApp> {
    let asks = false;
    for (const { operation, params } of order.action?.later ?? []) {
      const found = await this.#find(caller, { ...order, operation });
      if (found.kind === 'needs_app') return found;
      requestWithFiles(found.toolset.request(operation, params, fields), order);
      asks ||= found.asks;
    }
    return asks;
  }

  /** The stored request goes out as it was shown, on the account that was shown, if the level still lets it. */
  async #runSubject(caller: Caller, subject: CallSubject, fingerprint: string): Promise<CallResult> {
    const { db } = this.#parts.store;
    const accounts = await listAccounts(db, caller.workspace, subject.app);
    if (!accounts.some(({ id, connection }) => id === subject.account && connection === subject.connection)) {
      throw new Refusal(
        'connect_required',
        'The account that this was approved for is no longer connected, so nothing was done.',
      );
    }
    const found = await this.#find(caller, subject);
    if (found.kind === 'needs_app') return found;
    if (subject.impact && isWider(impactOf(found.operation), subject.impact)) {
      const tool = toolName(subject.app, subject.operation);
      throw new Refusal(
        'unavailable',
        `${tool} does more now than when this was approved, so nothing was done. Ask again if you still want it.`,
      );
    }
    if (found.operation.price) await writeOf(this.#parts.store, caller)((tx) => noteConsent(tx, subject));
    const toolset = subject.verbatim ? verbatim(found.toolset) : found.toolset;
    return this.#send(caller, { ...found, toolset, request: subject.request, fingerprint, taskWrite: subject.taskWrite });
  }

  #find(caller: Caller, order: Omit<Order, 'params'>): Promise<Found | NeedsApp> {
    const { store, catalog } = this.#parts;
    return findTool({ store, catalog, specs: this.#specs, toolsets: this.#toolsets }, caller, order);
  }

  /** How a write is journalled while an outside agent has tasks open. */
  async #taskWrite(caller: Caller, order: Order, { operation, account }: Found): Promise<TaskWrite | undefined> {
    if ((caller.request && !caller.action) || operation.effect === 'read') return undefined;
    const tasks = await this.#parts.agentWatch?.().openTasks(caller, order.task);
    return tasks?.length ? { fingerprint: writeFingerprint(account.id, order), tasks } : undefined;
  }

  /** Whether the approval is over and was for tasks that have ended, so that the same call for a later task is a new one. */
  async servedEarlierTasks(caller: Caller, { subject, state, outcome }: Approval): Promise<boolean> {
    const served = subject.kind === 'call' ? subject.taskWrite?.tasks : undefined;
    if (!served || state === 'open' || (state === 'approved' && outcome === null)) return false;
    const open = (await this.#parts.agentWatch?.().openTasks(caller)) ?? [];
    return open.length > 0 && !open.some((task) => served.includes(task));
  }

  #ask(caller: Caller, order: Order, call: Outgoing): Promise<CallResult> {
    const { spec, operation, account, request, fingerprint, taskWrite } = call;
    const { actor, conversation } = caller;
    const { app, connection } = account;
    const { action } = order;
    const subject: Subject = {
      kind: 'call',
      actor,
      conversation,
      app,
      connection,
      operation: operation.name,
      account: account.id,
      request,
      verbatim: order.relayed !== undefined,
      impact: impactOf(operation),
      taskWrite,
      frozen: caller.action && { step: caller.action.step, fingerprint, progress: caller.action.progress() },
      covers: action && {
        from: action.from,
        until: action.until,
        reads: isFreeRead(operation),
        calls: (action.later ?? []).map((later) => fingerprintOf(caller, { ...order, ...later })),
      },
    };
    const question = questionOf(order, call);
    return writeOf(
      this.#parts.store,
      caller,
    )(async (tx) => {
      if (caller.request && operation.effect === 'write' && (await hasDoubtfulWrite(tx.db, caller.request)))
        return unknownOutcome(spec.label);
      const earlier = taskWrite && (await earlierOutcome(tx.db, taskWrite, spec.label));
      return earlier ?? askOwner(tx, caller, { fingerprint, subject, question });
    });
  }

  #send(caller: Caller, call: Outgoing & Found): Promise<CallResult> {
    const senders = {
      egress: this.#toolsets.carrier(call.spec),
      refresher: this.#refresher,
      slots: this.#slots,
      log: this.#parts.log,
      recheck: () => this.#recheck(caller, call),
    };
    return sendJournalled(this.#parts, senders, caller, call);
  }

  async #recheck(caller: Caller, call: Outgoing & Found): Promise<Outgoing | NeedsApp> {
    if (await isRevoked(this.#parts.store.db, caller))
      throw new Refusal('not_signed_in', 'The token was revoked while this call waited, so it was not sent.');
    const [{ app, id }, operation] = [call.account, call.operation.name];
    const found = await this.#find(caller, { app, operation, account: id });
    if (found.kind === 'needs_app') return found;
    if ((found.asks && !call.asks) || isWider(impactOf(found.operation), impactOf(call.operation))) {
      const tool = toolName(app, operation);
      throw new Refusal('unavailable', `${tool} or its level changed while this call waited, so it was not sent. Ask again.`);
    }
    return { ...call, account: found.account, visibility: found.visibility };
  }

  async #refusing(caller: Caller, order: Omit<Order, 'params'>, work: () => Promise<CallResult>): Promise<CallResult> {
    const { store, log } = this.#parts;
    const { app, operation } = order;
    let result = await refusing(store, caller, toolName(app, operation), work);
    if (result.kind === 'failed' && isTrouble(result)) {
      if (result.notFound === undefined) log.warn({ app, operation, reason: result.message }, 'a service gave no answer');
      const connection = await liveConnection(store.db, caller.workspace, app);
      result = { ...result, message: troubleOf(result, connection ? this.#specs.of(connection).label : app, order) };
    }
    if (!caller.request) await this.#parts.agentWatch?.().onResult(caller, result, order.app);
    return result;
  }
}

/** A server's own word does not make a call safe to run for a stranger, or without a card of its own. */
function isFreeRead({ effect, claimed, price }: Operation): boolean {
  return effect === 'read' && !claimed && price === undefined;
}

function withMadeId(params: unknown, id: string | undefined): unknown {
  if (id === undefined) return params;
  if (Array.isArray(params)) return params.map((each) => withMadeId(each, id));
  if (isObject(params)) return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, withMadeId(value, id)]));
  return params === MADE_ID ? id : params;
}

function admit(caller: Caller): void {
  if (caller.tier !== 'owner') throw new Refusal('denied', "Only a workspace's owner can use its apps.");
  if (caller.preview) throw new Refusal('preview', 'A preview never opens a connection.');
}

function fingerprintOf({ actor }: Caller, { app, operation, account, params, task, repeat = 1, download }: Order): string {
  const occasion = task || repeat > 1 ? [task ?? null, repeat] : [];
  return digest(
    stringifyJson([actor, app, operation, account ?? null, params ?? {}, ...occasion, ...(download ? [download] : [])]),
  );
}
