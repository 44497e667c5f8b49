import { stringifyJson } from '../../catalog/json.ts';
import { toolName } from '../../catalog/names.ts';
import { impactOf } from '../../catalog/operation.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { isWider } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Write } from '../../store/store.ts';
import { type Account, accountsNamed, bindingOf, credentialOf, listAccounts } from '../accounts/accounts.ts';
import { type Connection, liveConnection } from '../accounts/connections.ts';
import type { Refresher } from '../accounts/refresh.ts';
import type { Parts } from '../parts.ts';
import { reviewedExposure } from '../toolsets/level-review.ts';
import type { Specs } from '../toolsets/specs.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import { detailsOf, withoutFixed } from './approval-details.ts';
import { type Approval, approvalFor, askApproval, expireOutcome, outcomeOf, type Subject } from './approvals.ts';
import type { Caller, CallResult, NeedsApp, Order } from './call.ts';
import { hasConsent, noteConsent } from './consents.ts';
import { type Cleared, unknownOutcome } from './dispatch.ts';
import { callEvent, recordEvent } from './events.ts';
import { entryAt, hasDoubtfulWrite, replayOf } from './journal.ts';
import { type Outgoing, sendJournalled } from './journalled-send.ts';
import { type RelayOrder, shownParams, verbatim } from './relay.ts';
import { earlierOutcome, type TaskWrite, writeFingerprint } from './task-writes.ts';

type Found = Omit<Cleared, 'request'> & { kind: 'found'; connection: Connection; asks: boolean };
type CallSubject = Subject & { kind: 'call' };

/** The one way to a service. Whoever calls, the level is checked, the owner asked, the call journalled and the event kept. */
export class Gate {
  readonly #parts: Parts;
  readonly #specs: Specs;
  readonly #toolsets: Toolsets;
  readonly #refresher: Refresher;

  constructor(parts: Parts, specs: Specs, toolsets: Toolsets, refresher: Refresher) {
    this.#parts = parts;
    this.#specs = specs;
    this.#toolsets = toolsets;
    this.#refresher = refresher;
  }

  call(caller: Caller, order: Order): Promise<CallResult> {
    return this.#refusing(caller, order, async () => {
      admit(caller);
      const { db, clock } = this.#parts.store;
      const fingerprint = fingerprintOf(caller, order);
      const replay = caller.request && replayOf(await entryAt(db, caller.request), fingerprint);
      if (replay) return replay;

      const approval = await approvalFor(db, caller, fingerprint, clock.now());
      if (approval?.state === 'approved' && caller.request && approval.subject.kind === 'call') {
        return this.#runSubject(caller, approval.subject, approval.fingerprint);
      }
      if (approval) {
        if (!(await this.#servedEarlierTasks(caller, approval))) return this.#write(caller)((tx) => outcomeOf(tx, approval));
        await this.#write(caller)((tx) => expireOutcome(tx, approval.id));
      }

      const found = await this.#find(caller, order);
      if (found.kind === 'needs_app') {
        await this.#parts.store.write((tx) => recordEvent(tx, { ...callEvent(caller, order), decision: 'connect_required' }));
        return found;
      }
      const { fields } = bindingOf(credentialOf(found.account));
      const request = order.relayed ?? found.toolset.request(order.operation, order.params ?? {}, fields);
      const call = { ...found, request, fingerprint, taskWrite: await this.#taskWrite(caller, order, found) };
      // A server's own word does not make a call safe to run for a stranger.
      const { effect, claimed, price } = found.operation;
      const isFreeRead = effect === 'read' && !claimed && price === undefined;
      const caution = caller.caution ?? (isFreeRead ? undefined : caller.doubt);
      if (found.asks || order.asks || caution) return this.#ask({ ...caller, caution }, order, call);
      return this.#send(caller, { ...call, toolset: order.relayed ? verbatim(found.toolset) : found.toolset });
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

  /** Runs what the owner approved for a caller without a request. The approval stands in for one, so that it runs once. */
  runApproved({ id, workspace, fingerprint }: Approval, subject: CallSubject, write: Write): Promise<CallResult> {
    const request = { id, step: 0, write };
    const caller: Caller = { workspace, tier: 'owner', actor: subject.actor, conversation: subject.conversation, request };
    return this.#refusing(caller, subject, async () => {
      const replay = replayOf(await entryAt(this.#parts.store.db, request), fingerprint);
      return replay ?? this.#runSubject(caller, subject, fingerprint);
    });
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
    if (found.operation.price) await this.#write(caller)((tx) => noteConsent(tx, subject));
    const toolset = subject.verbatim ? verbatim(found.toolset) : found.toolset;
    return this.#send(caller, { ...found, toolset, request: subject.request, fingerprint, taskWrite: subject.taskWrite });
  }

  async #find(caller: Caller, order: Omit<Order, 'params'>): Promise<Found | NeedsApp> {
    const { store, catalog } = this.#parts;
    const connection = await liveConnection(store.db, caller.workspace, order.app);
    const accounts = connection ? await listAccounts(store.db, caller.workspace, order.app) : [];
    if (!connection || accounts.length === 0) {
      const app = catalog.listed(order.app);
      if (!connection && !app) throw new Refusal('unknown_app', `There is no app or connection named ${order.app}.`);
      if (app?.spec.coming_soon) throw new Refusal('coming_soon', `${app.spec.label} is not available yet.`);
      return { kind: 'needs_app', app: order.app };
    }
    const spec = this.#specs.of(connection);
    const account = chosen(accounts, order.account, spec.label);
    const signedOut: NeedsApp = { kind: 'needs_app', app: order.app, reconnect: { account: account.id, cause: 'credential' } };
    const bundled = this.#toolsets.bundled(spec).get(order.operation);
    const usable = bundled ? account : await this.#toolsets.lister(spec, account);
    if (!usable) return signedOut;
    const toolset = await this.#toolsets.having(spec, order.operation, credentialOf(usable));
    const operation = toolset.get(order.operation);
    const { level, visibility } = (operation && (await reviewedExposure(store, { connection, toolset }, operation))) ?? {};
    if (!operation || !level || level === 'deny') {
      throw new Refusal('denied', `${toolName(order.app, order.operation)} is at deny. Only the owner can expose it.`);
    }
    if (usable.status !== 'active') return signedOut;
    const use = { connection: connection.id, operation: order.operation, conversation: caller.conversation };
    const asks = level === 'ask' || (operation.price !== undefined && !(await hasConsent(store.db, use, store.clock.now())));
    return {
      kind: 'found',
      connection,
      spec,
      toolset,
      operation,
      account: usable,
      visibility: visibility ?? operation.visibility,
      preview: caller.preview === true,
      asks,
    };
  }

  /** How a write is journalled while an outside agent has tasks open. */
  async #taskWrite(caller: Caller, order: Order, { operation, account }: Found): Promise<TaskWrite | undefined> {
    if (caller.request || operation.effect === 'read') return undefined;
    const tasks = await this.#parts.agentWatch?.().openTasks(caller, order.task);
    return tasks?.length ? { fingerprint: writeFingerprint(account.id, order), tasks } : undefined;
  }

  /** Whether the approval is over and was for tasks that have ended, so that the same call for a later task is a new one. */
  async #servedEarlierTasks(caller: Caller, { subject, state, outcome }: Approval): Promise<boolean> {
    const served = subject.kind === 'call' ? subject.taskWrite?.tasks : undefined;
    if (!served || state === 'open' || (state === 'approved' && outcome === null)) return false;
    const open = (await this.#parts.agentWatch?.().openTasks(caller)) ?? [];
    return open.length > 0 && !open.some((task) => served.includes(task));
  }

  #ask(caller: Caller, order: Order, call: Outgoing): Promise<CallResult> {
    const { spec, toolset, operation, account, request, fingerprint, taskWrite } = call;
    const { actor, conversation } = caller;
    const { app, connection } = account;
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
    };
    const question = {
      app: spec.label,
      glyph: spec.icon?.glyph,
      account: account.label,
      tool: toolName(app, operation.name),
      summary: operation.summary,
      details: detailsOf(withoutFixed(order.params, toolset.inputSchema(operation.name))),
      price: operation.price,
      asker: caller.request ? undefined : actor,
    };
    return this.#write(caller)(async (tx) => {
      if (caller.request && operation.effect === 'write' && (await hasDoubtfulWrite(tx.db, caller.request)))
        return unknownOutcome(spec.label);
      const earlier = taskWrite && (await earlierOutcome(tx.db, taskWrite, spec.label));
      if (earlier) return earlier;
      const approval = await askApproval(tx, caller, { fingerprint, subject, question });
      await recordEvent(tx, { ...callEvent(caller, order), decision: 'asked' });
      return { kind: 'needs_approval', approval };
    });
  }

  #send(caller: Caller, call: Outgoing): Promise<CallResult> {
    const senders = { egress: this.#toolsets.carrier(call.spec), refresher: this.#refresher };
    return sendJournalled(this.#parts.store, senders, caller, call);
  }

  async #refusing(caller: Caller, order: Omit<Order, 'params'>, work: () => Promise<CallResult>): Promise<CallResult> {
    const result = await work().catch(async (error: unknown): Promise<CallResult> => {
      if (!(error instanceof Refusal)) throw error;
      await this.#parts.store.write((tx) => recordEvent(tx, { ...callEvent(caller, order), decision: error.code }));
      return { kind: 'failed', code: error.code, message: error.message };
    });
    if (!caller.request) await this.#parts.agentWatch?.().onResult(caller, result, order.app);
    return result;
  }

  #write(caller: Caller): Write {
    return caller.request?.write ?? this.#parts.store.write;
  }
}

function admit(caller: Caller): void {
  if (caller.tier !== 'owner') throw new Refusal('denied', "Only a workspace's owner can use its apps.");
  if (caller.preview) throw new Refusal('preview', 'A preview never opens a connection.');
}

function chosen(accounts: Account[], words: string | undefined, label: string): Account {
  const found = words ? accountsNamed(accounts, words) : accounts.filter(({ is_default }) => is_default);
  if (found[0] && found.length === 1) return found[0];
  const labels = (found.length > 0 ? found : accounts).map((account) => account.label).join(', ');
  throw new Refusal('invalid', `Which ${label} account is meant? There ${accounts.length > 1 ? 'are' : 'is only'}: ${labels}.`);
}

function fingerprintOf({ actor }: Caller, { app, operation, account, params, task, repeat = 1 }: Order): string {
  const occasion = task || repeat > 1 ? [task ?? null, repeat] : [];
  return digest(stringifyJson([actor, app, operation, account ?? null, params ?? {}, ...occasion]));
}
