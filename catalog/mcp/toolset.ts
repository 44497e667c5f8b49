import type { ServiceRequest, ServiceResponse } from '../../core/http.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { membersOf } from '../documents/schemas/composition.ts';
import { objectOf, stringifyJson } from '../json.ts';
import { matchesPattern } from '../names.ts';
import type { JsonSchema, Operation, Reading, Toolset } from '../operation.ts';
import { standalone } from '../requests/input-schema.ts';
import { validateParams } from '../requests/validate-params.ts';
import { fillPlain } from '../spec/fields.ts';
import type { Spec } from '../spec/spec.ts';
import { ABOUT_CREDENTIALS, withinLimits } from '../toolset.ts';
import { readToolResult } from './parse-response.ts';
import { type McpTool, mcpSchema, mirroredHeaders } from './tools.ts';

const LONGEST_SCHEMA = 24_000;

/** A JSON-RPC request as it is stored. Its id, and what its revision and session need, are added as it is sent. */
export function rpcRequest(url: string, method: string, params: object, headers: Record<string, string> = {}): ServiceRequest {
  return { method: 'POST', url, headers, body: stringifyJson({ jsonrpc: '2.0', method, params }) };
}

/** The tools that one account sees on the MCP server at `url`. */
export function mcpToolsetOf(spec: Spec, url: string, limits: Limits, tools: readonly McpTool[]): Toolset {
  const entries = new Map(tools.map((tool) => [tool.name, { tool, operation: describe(tool, spec) }]));
  const toolOf = (name: string): McpTool => {
    const entry = entries.get(name);
    if (!entry) throw new Refusal('unknown_tool', `${spec.label} has no tool ${name.slice(0, 100)}.`);
    return entry.tool;
  };
  return {
    operations: Array.from(entries.values(), ({ operation }) => operation),
    get: (name: string): Operation | undefined => entries.get(name)?.operation,
    inputSchema(name: string): JsonSchema {
      const tool = toolOf(name);
      const { schema, definitions, isWhole } = mcpSchema(tool);
      // A caller must see the rules that only the server checks, such as `if` and `then`.
      const isShownAsIs = !isWhole && stringifyJson(tool.inputSchema).length <= LONGEST_SCHEMA;
      return isShownAsIs ? tool.inputSchema : standalone(schema, definitions);
    },
    request(name: string, params: unknown, fields: Readonly<Record<string, string>>): ServiceRequest {
      const tool = toolOf(name);
      const { schema, definitions } = mcpSchema(tool);
      const args = validateParams(schema, withinLimits(params ?? {}, limits), definitions, { optionalTakesNull: true });
      const headers = mirroredHeaders(tool.inputSchema, args);
      return rpcRequest(fillPlain(url, fields), 'tools/call', { name: tool.id, arguments: args }, headers);
    },
    match(): never {
      throw new Refusal('invalid', `${spec.label} is an MCP server, which the proxy does not serve. Use tool_call.`);
    },
    read: (_name: string, response: ServiceResponse): Reading => readToolResult(response, limits.nesting),
  };
}

function describe({ name, summary, description, readOnly, destructive, inputSchema }: McpTool, spec: Spec): Operation {
  const matches = (pattern: string): boolean => matchesPattern(pattern, name);
  const reads = spec.reads.some(matches);
  const effect = (reads || readOnly) && !spec.writes.some(matches) ? 'read' : 'write';
  return {
    name,
    method: 'tools/call',
    summary,
    description,
    effect,
    // In MCP, a write is destructive unless its server says otherwise.
    destructive: destructive ?? effect === 'write',
    claimed: effect === 'read' && !reads,
    visibility: spec.public.some(matches) ? 'public' : 'private',
    returnsCredentials: spec.credentials.some(matches) || ABOUT_CREDENTIALS.test(name),
    price: Object.entries(spec.metered).find(([pattern]) => matches(pattern))?.[1],
    inputs: membersOf(inputSchema, inputSchema)
      .flatMap(({ properties }) => Object.keys(objectOf(properties)))
      .join(' ')
      .slice(0, 1000),
  };
}
