// The process that rows/understanding.ts starts, so that the first message is cold and the memory holds nothing else.
import { once } from 'node:events';
import type { AgentTools } from '../bot/handlers/responder.ts';
import { loadCatalog } from '../catalog/catalog.ts';
import { DEFAULT_LIMITS } from '../core/limits.ts';

export interface Understood {
  /** In milliseconds. The first message builds the actions and their grammars. */
  first: number;
  everyday: number[];
  odd: number[];
  /** Bytes more than with the catalog alone. Resident memory moves by more than this from one look to the next. */
  heap: number;
}

const [WARM_UP, ROUNDS] = [2, 5];

function liveBytes(): number {
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const [{ everyday, odd }] = (await once(process, 'message')) as [Record<'everyday' | 'odd', string[]>];
const catalog = await loadCatalog({ dirs: [], overrides: {}, limits: DEFAULT_LIMITS, appDomains: [] });
// The rest of the bot needs the time zones, SQL and Markdown too.
await Promise.all([import('kysely'), import('markdown-it')]);
(await import('luxon')).DateTime.now().setZone('America/Los_Angeles').toFormat('ccc d LLL');
const before = liveBytes();

const { WordsResponder } = await import('../bot/agents/words/responder.ts');
const responder = new WordsResponder({ catalog });
const accounts = catalog.all().map(({ name }) => ({ app: name, id: name, label: 'sample', isDefault: true }));
const tools: AgentTools = {
  accounts: async () => accounts,
  recall: async () => undefined,
  namedApp: async () => undefined,
  hasActed: async () => false,
  call: () => Promise.reject(new Error('Understanding makes no call.')),
};

async function timesOf(texts: readonly string[], rounds: number): Promise<number[]> {
  const times: number[] = [];
  for (const text of Array.from({ length: rounds }, () => texts).flat()) {
    const start = performance.now();
    await responder.certaintyOf({ id: 'sample', text, sentAt: Date.now(), timezone: 'America/Los_Angeles' }, tools);
    times.push(performance.now() - start);
  }
  return times;
}

const [first = Number.NaN] = await timesOf(['what is on my calendar tomorrow'], 1);
const after = liveBytes();
await timesOf([...everyday, ...odd], WARM_UP);
const times = { first, everyday: await timesOf(everyday, ROUNDS), odd: await timesOf(odd, ROUNDS) };
const understood: Understood = { ...times, heap: after - before };
process.send?.(understood, () => process.disconnect?.());
