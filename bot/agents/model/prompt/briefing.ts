import type { Memory } from '../../../../actions/memory.ts';
import type { Catalog } from '../../../../catalog/catalog.ts';
import { toolName, wordsOf } from '../../../../catalog/names.ts';
import { searchTools } from '../../../../catalog/search/search.ts';
import { listAccounts } from '../../../../connections/accounts/accounts.ts';
import { actionToolsOf } from '../../../../connections/action-tools/tools.ts';
import type { Turn } from '../../../handlers/turn.ts';
import { MOST_APPS } from '../../../state/waits.ts';
import { linkStemsOf } from '../guards/addresses.ts';
import { appsIn } from '../items.ts';
import type { Briefing, PastRequest } from '../types.ts';

/** A small model has little room, and chooses badly among many. */
const MOST_ACTIONS = 32;
const MOST_TOOLS = { alone: 6, besideActions: 3 };

/**
 * In a shared room this is the same for every owner, whatever they have connected.
 * So a model can make a public call there without a search, whose result would be private.
 */
export async function briefingFor(
  { context, task, workspace }: Turn,
  text: string,
  memory: PastRequest[],
  recalled: Memory | undefined,
): Promise<Briefing> {
  const { store, catalog, toolsets } = context.connections;
  const shared = task.channel_kind === 'room';
  const connected = shared ? undefined : [...new Set((await listAccounts(store.db, workspace.id)).map(({ app }) => app))];
  const apps = catalog.mentioned(text, connected ?? []).slice(0, MOST_APPS);
  const sets = apps.map(({ name, spec }) => ({ connection: name, label: spec.label, toolset: toolsets.bundled(spec) }));
  const followed = shared && recalled?.private ? [] : appsIn(recalled);
  const actions = actionsFor(catalog, text, [...apps.map(({ name }) => name), ...followed], connected ?? []);
  const most = actions.length > 0 ? MOST_TOOLS.besideActions : MOST_TOOLS.alone;
  const tools = searchTools(sets, text, most).map(({ connection, operation }) => ({
    name: toolName(connection, operation.name),
    summary: operation.summary,
    input_schema: sets.find((set) => set.connection === connection)?.toolset.inputSchema(operation.name),
  }));
  return {
    shared,
    memory: memory.map(({ other, request, answer }) => ({ other, request, answer })),
    apps: apps.map(({ name, spec }) => ({ name, label: spec.label, linkStems: linkStemsOf(spec) })),
    tools,
    actions,
    connected,
  };
}

/** First those of the likely apps, then those whose examples are most like the request, then the reads. */
function actionsFor(
  catalog: Catalog,
  text: string,
  likely: readonly string[],
  connected: readonly string[],
): Briefing['actions'] {
  const all = [...actionToolsOf(catalog)];
  const theirs = (apps: readonly string[]): typeof all =>
    apps.flatMap((name) => all.filter(([, { action }]) => action.offers.some(({ app }) => app.name === name)));
  const [first, offered] = [new Set(theirs(likely)), [...new Set(theirs([...likely, ...connected]))]];
  const said = [...new Set(wordsOf(text))];
  const spoken = offered.map(([, { action }]) => new Set(wordsOf([action.about, ...action.examples].join(' '))));
  // A word that few actions have says most about which is meant.
  const weights = said.map((word) => Math.log((1 + offered.length) / (1 + spoken.filter((words) => words.has(word)).length)));
  return offered
    .map((entry, at) => ({
      entry,
      first: Number(first.has(entry)),
      likeness: said.reduce((sum, word, each) => sum + (spoken[at]?.has(word) ? (weights[each] ?? 0) : 0), 0),
      reads: Number(entry[1].effect === 'read'),
    }))
    .sort((one, other) => other.first - one.first || other.likeness - one.likeness || other.reads - one.reads)
    .slice(0, MOST_ACTIONS)
    .map(({ entry }) => entry);
}
