import { matchesPattern, toolName } from '../../catalog/names.ts';
import type { Operation, Toolset } from '../../catalog/operation.ts';
import { searchTools } from '../../catalog/search/search.ts';
import type { Level, Visibility } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Store, Tx } from '../../store/store.ts';
import { credentialOf, listAccounts } from '../accounts/accounts.ts';
import { type Connection, liveConnections } from '../accounts/connections.ts';
import { recordEvent } from '../gate/events.ts';
import { reviewedExposure, reviewedExposures } from './level-review.ts';
import { type Exposure, expose, setLevel, withImpact } from './levels.ts';
import type { Specs } from './specs.ts';
import { introspects, type Toolsets } from './toolsets.ts';

/** An operation of one workspace's connection, with what its owner has said about it. */
export interface Tool {
  name: string;
  connection: Connection;
  toolset: Toolset;
  operation: Operation;
  level: Level;
  visibility: Visibility;
}

export interface Listing {
  tools: Tool[];
  /** Connections whose spec or document could not be read. */
  unavailable: { connection: string; reason: string }[];
}

interface Loaded {
  connection: Connection;
  label: string;
  toolset: Toolset;
}

/** A workspace's tools, across its connections. */
export class Tools {
  readonly #store: Store;
  readonly #specs: Specs;
  readonly #toolsets: Toolsets;

  constructor(store: Store, specs: Specs, toolsets: Toolsets) {
    this.#store = store;
    this.#specs = specs;
    this.#toolsets = toolsets;
  }

  /** The best matches first. `app` narrows the search to one connection. */
  async search(workspace: string, words: string, limit: number, app?: string, preview = false): Promise<Listing> {
    const { sets, unavailable } = await this.#load(workspace, (name) => app === undefined || name === app, preview);
    const named = sets.map((set) => ({ ...set, connection: set.connection.name }));
    const hits = searchTools(named, words, limit).flatMap(({ connection, operation }) =>
      sets.filter((set) => set.connection.name === connection).map((set) => ({ ...set, operation })),
    );
    const tools = hits.map(async (hit) => toolOf(hit, await reviewedExposure(this.#store, hit, hit.operation)));
    return { tools: await Promise.all(tools), unavailable };
  }

  /** The tools that a name or a pattern with `*` stands for now. */
  async matching(workspace: string, pattern: string, preview = false): Promise<Listing> {
    const [start = ''] = pattern.split('*');
    const mayMatch = (name: string): boolean => toolName(name, '').startsWith(start) || start.startsWith(toolName(name, ''));
    const { sets, unavailable } = await this.#load(workspace, mayMatch, preview);
    const tools: Tool[][] = [];
    for (const set of sets) {
      const hits = set.toolset.operations.filter(({ name }) => matchesPattern(pattern, toolName(set.connection.name, name)));
      const exposures = hits.length > 0 ? await reviewedExposures(this.#store, set) : undefined;
      tools.push(hits.map((operation) => toolOf({ ...set, operation }, exposures?.get(operation.name))));
    }
    return { tools: tools.flat(), unavailable };
  }

  async #load(
    workspace: string,
    wanted: (name: string) => boolean,
    preview: boolean,
  ): Promise<{ sets: Loaded[]; unavailable: Listing['unavailable'] }> {
    const { db } = this.#store;
    const defaults = (await listAccounts(db, workspace)).filter(({ is_default }) => is_default);
    const unavailable: Listing['unavailable'] = [];
    const load = async (connection: Connection): Promise<Loaded[]> => {
      try {
        const spec = this.#specs.of(connection);
        const stored = defaults.find((account) => account.connection === connection.id);
        if (introspects(spec) && preview) {
          unavailable.push({
            connection: connection.name,
            reason: 'A preview never opens a connection, even to list its tools.',
          });
          return [{ connection, label: spec.label, toolset: this.#toolsets.bundled(spec) }];
        }
        const account = stored && (await this.#toolsets.lister(spec, stored));
        const { toolset, unavailable: reason } = await this.#toolsets.whole(spec, account && credentialOf(account));
        if (reason) unavailable.push({ connection: connection.name, reason });
        return [{ connection, label: spec.label, toolset }];
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        unavailable.push({ connection: connection.name, reason: error.message });
        return [];
      }
    };
    const connections = (await liveConnections(db, workspace)).filter(({ name }) => wanted(name));
    return { sets: (await Promise.all(connections.map(load))).flat(), unavailable };
  }
}

function toolOf({ connection, toolset, operation }: Loaded & { operation: Operation }, exposure: Exposure | undefined): Tool {
  return {
    name: toolName(connection.name, operation.name),
    connection,
    toolset,
    operation,
    level: exposure?.level ?? 'deny',
    visibility: exposure?.visibility ?? operation.visibility,
  };
}

/** Sets the level or visibility of `tools`, and keeps an event under the name or `pattern` that the `actor` gave. */
export async function exposeTools(
  tx: Tx,
  { workspace, actor, pattern }: { workspace: string; actor: string; pattern: string },
  tools: readonly Pick<Tool, 'connection' | 'operation'>[],
  change: { level: Level } | { visibility: Visibility },
): Promise<void> {
  for (const id of new Set(tools.map(({ connection }) => connection.id))) {
    const operations = tools.filter(({ connection }) => connection.id === id).map(({ operation }) => operation);
    const names = operations.map(({ name }) => name);
    await ('level' in change ? setLevel(tx, id, operations.map(withImpact), change.level) : expose(tx, id, names, change));
  }
  await recordEvent(tx, {
    workspace,
    actor,
    tool: pattern,
    decision: `set_${'level' in change ? change.level : change.visibility}`,
  });
}
