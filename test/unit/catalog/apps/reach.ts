import type { ToolOrder, ToolResult } from '../../../../actions/calls.ts';
import type { Catalog } from '../../../../catalog/catalog.ts';
import { toolsetOf } from '../../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../../core/limits.ts';
import { Owner } from '../../bot/agents/words/owner.ts';
import { SAMPLES } from './samples.ts';

const FIELDS = { shop: 'acme' };

/** An owner of one app, whose calls are built for real and answered from the samples. */
export function withSamples(catalog: Catalog, app: string) {
  const toolset = toolsetOf(catalog.get(app)!.spec, DEFAULT_LIMITS);
  const requests: ReturnType<typeof toolset.request>[] = [];
  const owner = new Owner(catalog, [app]);
  owner.service = ({ operation, params }) => {
    requests.push(toolset.request(operation, params, FIELDS));
    return { kind: 'ok', data: SAMPLES[app]?.[operation] ?? {} };
  };
  return Object.assign(owner, { requests });
}

/** An owner of one app, whose calls go with the key to the loopback server that the catalog names for it. */
export function withService(catalog: Catalog, app: string, key: string) {
  const { spec } = catalog.get(app)!;
  if (!spec.hosts.every((host) => host.startsWith('127.0.0.1:'))) throw new Error(`${app} is not on loopback`);
  const toolset = toolsetOf(spec, DEFAULT_LIMITS);
  const placed = spec.headers.length > 0 ? spec.headers : spec.oauth!.headers;
  const headers = Object.fromEntries(placed.map(({ name, format }) => [name, format.replace(/\{\w+\}/, key)]));
  const send = async ({ operation, params }: Pick<ToolOrder, 'operation' | 'params'>): Promise<ToolResult> => {
    const request = toolset.request(operation, params, FIELDS);
    const response = await fetch(request.url, { ...request, headers: { ...request.headers, ...headers }, redirect: 'error' });
    const body = new Uint8Array(await response.arrayBuffer());
    const reading = toolset.read(operation, { status: response.status, headers: Object.fromEntries(response.headers), body });
    const { status } = response;
    return reading.kind === 'ok'
      ? { ...reading, status, headers: Object.fromEntries(response.headers) }
      : { kind: 'failed', markdown: `Failed: ${reading.message}`, status };
  };
  const owner = new Owner(catalog, [app]);
  owner.service = send;
  owner.sentAt = Date.now();
  return Object.assign(owner, {
    /** What the spec's check makes of the account. */
    async identity() {
      const { tool, params, label, id } = spec.check!;
      const result = await send({ operation: tool, params });
      const at = (path = '') => path.split('.').reduce((value, key) => value?.[key], (result as any).data);
      return { label: at(label), id: at(id) };
    },
  });
}
