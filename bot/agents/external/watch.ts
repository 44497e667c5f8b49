import type { Caller, CallResult } from '../../../connections/gate/call.ts';
import type { AgentWatch } from '../../../connections/parts.ts';
import { workspaceById } from '../../../connections/workspaces.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Tx } from '../../../store/store.ts';
import type { Context } from '../../handlers/context.ts';
import { noteCall } from '../../privacy/external-answer.ts';
import { type Fact, noteRemembered, noteShown } from '../../privacy/external-knowledge.ts';
import { handoffNamed, liveHandoffs } from '../../state/handoffs.ts';
import { findEnding } from '../../state/tasks.ts';
import type { TaskFolderPoller } from './task-folder-poller.ts';

/** Follows the calls of a workspace's tokens. Each note comes before the caller gets its result, so no answer can overtake it. */
export class Watch implements AgentWatch {
  readonly #context: Context;
  readonly #poller: TaskFolderPoller | undefined;
  /** With no outside agent: the workspaces whose clients are known to have read something. */
  readonly #noted = new Set<string>();

  constructor(context: Context, poller: TaskFolderPoller | undefined) {
    this.#context = context;
    this.#poller = poller;
  }

  onResult(caller: Caller, result: CallResult, app?: string): Promise<void> {
    return this.#note(caller, async (tx, owner) => {
      await noteCall(tx, this.#context.settings, caller.workspace, result);
      await noteShown(tx, owner, factsIn(result, app));
    });
  }

  onAppsShown(caller: Caller, apps: readonly string[]): Promise<void> {
    const facts = apps.map((app): Fact => `shown ${app}`);
    return this.onFacts(caller, facts);
  }

  async onFacts(caller: Caller, facts: readonly Fact[]): Promise<void> {
    if (facts.length > 0) await this.#note(caller, (tx, owner) => noteShown(tx, owner, facts));
  }

  async openTasks({ workspace }: Caller, named?: string): Promise<string[]> {
    const { db } = this.#context.store;
    const owner = this.#poller && (await workspaceById(db, workspace))?.owner;
    if (!owner) return [];
    await this.#poller?.findDropped(owner);
    const handoff = named ? await handoffNamed(db, owner, named) : undefined;
    const ending = handoff && (await findEnding(db, handoff.task));
    if (ending && ending !== 'answer')
      throw new Refusal(
        'declined',
        `${named} was cancelled or has ended without its answer, so nothing was sent. Stop work on it.`,
      );
    const live = (await liveHandoffs(db, owner)).filter((each) => each.workspace === workspace);
    const open = live.filter(({ state }) => state === 'open' || state === 'waiting');
    const meant = open.find(({ name }) => name === named);
    if (meant) return [meant.task];
    // Of equal requests, each is owed its own writes, and the oldest gets them first.
    return open
      .filter((each) => open.find(({ fingerprint }) => fingerprint === each.fingerprint) === each)
      .map(({ task }) => task);
  }

  async #note({ workspace }: Caller, work: (tx: Tx, owner: string) => Promise<void>): Promise<void> {
    const { store } = this.#context;
    const owner = this.#noted.has(workspace) ? undefined : (await workspaceById(store.db, workspace))?.owner;
    if (!owner) return;
    if (this.#poller) {
      await this.#poller.findDropped(owner);
      return store.write((tx) => work(tx, owner));
    }
    // Today's MCP client may be made the outside agent tomorrow.
    await store.write((tx) => noteRemembered(tx, owner, 'private'));
    this.#noted.add(workspace);
  }
}

function factsIn(result: CallResult, app: string | undefined): Fact[] {
  if (result.kind === 'ok') return [app && result.visibility === 'public' ? `called ${app}` : 'private'];
  if (result.kind === 'failed') return ['private'];
  return app && (result.kind === 'needs_approval' || result.reconnect) ? [`shown ${app}`] : [];
}
