// `tool_search` as an MCP client waits for it: with the token's check, the levels and input schemas of what is found, and its event.
import { readDocument } from '../../catalog/documents/read.ts';
import { DEFAULT_LIMITS as limits } from '../../core/limits.ts';
import { serveOnLoopback } from '../../dev/servers/loopback.ts';
import { corpusFile } from '../documents.ts';
import { tidily } from '../load.ts';
import { botWithApps, type OwnApp } from '../own-apps.ts';
import { percentile, type Row } from '../row.ts';
import { labelledQueries } from '../search-quality.ts';

const [WARM_UP, ROUNDS] = [3, 5];
const TOOLS = 5000;
const SERVICES = { github: 'github.openapi.json', stripe: 'stripe-2023-09.openapi.json' };

export async function measure(): Promise<Row[]> {
  return tidily(async (defer) => {
    const services: OwnApp[] = [];
    for (const [name, file] of Object.entries(SERVICES)) {
      const bytes = corpusFile(file);
      const { url, stop } = await serveOnLoopback(() => new Response(new Uint8Array(bytes)));
      defer(stop);
      services.push({ name, url, allowed: (await readDocument(bytes, { limits })).operations.map((one) => one.name) });
    }
    const toolsIn = (apps: OwnApp[]): number => apps.flatMap(({ allowed }) => allowed).length;
    const copies = Array.from({ length: Math.ceil(TOOLS / toolsIn(services)) }, (_, copy) => copy);
    const apps = copies.flatMap((copy) => services.map((app) => ({ ...app, name: `${app.name}-${copy}` })));
    const callTool = await botWithApps(apps, defer);

    const queries = labelledQueries();
    const times: number[] = [];
    for (let round = 0; round < WARM_UP + ROUNDS; round++) {
      for (const { query } of queries) {
        const began = performance.now();
        const answer = await callTool('tool_search', { keyword: query });
        if (round >= WARM_UP) times.push(performance.now() - began);
        const { tools, unavailable } = JSON.parse(JSON.parse(answer).result.content[0].text);
        if (!tools || unavailable) throw new Error(`A search failed: ${answer}`);
      }
    }
    const what = `tool_search over ${toolsIn(apps).toLocaleString('en')} tools, p95`;
    return [{ what, unit: 'ms', ours: percentile(times, 0.95), baseline: 10, goal: { atMost: 1 } }];
  });
}
