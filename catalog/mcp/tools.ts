import { HTTP_TOKEN } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import type { Definitions } from '../documents/compiled.ts';
import { snakeOf } from '../documents/naming.ts';
import { firstSentence, lineOf } from '../documents/prose.ts';
import { membersOf } from '../documents/schemas/composition.ts';
import { SchemaReader } from '../documents/schemas/schemas.ts';
import { isNested, isObject, type JsonObject, objectOf, own, textOf } from '../json.ts';
import type { JsonSchema } from '../operation.ts';

/** A tool as an MCP server lists it. */
export interface McpTool {
  /** The operation's name. */
  name: string;
  /** The server's own name for it. */
  id: string;
  summary: string;
  description: string;
  /** The server's claim, which nothing can check. */
  readOnly: boolean;
  /** Absent where the server does not say. */
  destructive?: boolean;
  inputSchema: JsonObject;
}

const LONGEST_ID = 128;

/** As with documents, no colliding name stays bare, so a level cannot pass to another tool when the list changes. */
export function mcpToolsOf(listed: readonly unknown[]): McpTool[] {
  const byId = new Map(listed.map(objectOf).map((raw) => [textOf(raw.name), raw]));
  const usable = [...byId].filter(([id, raw]) => id && id.length <= LONGEST_ID && hasSoundHeaders(raw.inputSchema));
  const tools = usable.map(([id, raw]) => toolOf(id, raw));
  const suffixed = ({ name, id }: McpTool): string => `${name || 'tool'}_${digest(id).slice(0, 8)}`;
  const uses = new Map<string, number>();
  for (const name of tools.flatMap((tool) => [tool.name, suffixed(tool)])) uses.set(name, (uses.get(name) ?? 0) + 1);
  return tools.map((tool) => (tool.name && uses.get(tool.name) === 1 ? tool : { ...tool, name: suffixed(tool) }));
}

function toolOf(id: string, raw: JsonObject): McpTool {
  const annotations = objectOf(raw.annotations);
  const description = lineOf(raw.description, 1000);
  return {
    name: snakeOf(id),
    id,
    summary: lineOf(raw.title, 200) || lineOf(annotations.title, 200) || firstSentence(description) || lineOf(id, LONGEST_ID),
    description,
    readOnly: annotations.readOnlyHint === true && annotations.destructiveHint !== true,
    destructive: typeof annotations.destructiveHint === 'boolean' ? annotations.destructiveHint : undefined,
    inputSchema: objectOf(raw.inputSchema),
  };
}

/** A tool that lists its parameters takes no others unless it says so: most servers would drop a mistyped one in silence. */
export function mcpSchema({ inputSchema }: McpTool): { schema: JsonSchema; definitions: Definitions; isWhole: boolean } {
  const reader = new SchemaReader(inputSchema);
  const members = membersOf(inputSchema, inputSchema);
  const lists = members.some(({ properties }) => Object.keys(objectOf(properties)).length > 0);
  const closed = lists && members.every((member) => member.additionalProperties === undefined) && { additionalProperties: false };
  const schema = reader.read({ ...inputSchema, ...closed, type: 'object' });
  return { schema, definitions: reader.definitions(), isWhole: reader.unchecked.size === 0 };
}

const HEADER_TYPES = ['string', 'integer', 'boolean'];
/** Under these keywords are values, and no schemas. */
const HOLDS_VALUES = ['default', 'const', 'enum', 'examples'];

/**
 * A client must leave out a tool with an `x-mcp-header` that is no header's name, is used twice, is on a value of another type, or is
 * reached through more than `properties` (MCP 2026-07-28, "Custom Headers from Tool Parameters").
 */
export function hasSoundHeaders(inputSchema: unknown): boolean {
  const taken = new Set<string>();
  const isSound = (schema: unknown, isReached: boolean): boolean => {
    if (Array.isArray(schema)) return schema.every((member) => isSound(member, false));
    const { 'x-mcp-header': name, properties, ...others } = objectOf(schema);
    if (name !== undefined) {
      const types = [others.type].flat().filter((type) => type !== 'null');
      const isPlain = types.length > 0 && types.every((type) => HEADER_TYPES.includes(textOf(type)));
      if (!isReached || !isPlain || typeof name !== 'string' || !HTTP_TOKEN.test(name) || taken.has(name.toLowerCase()))
        return false;
      taken.add(name.toLowerCase());
    }
    return (
      Object.values(objectOf(properties)).every((property) => isSound(property, isReached)) &&
      Object.entries(others).every(([key, inner]) => HOLDS_VALUES.includes(key) || !isNested(inner) || isSound(inner, false))
    );
  };
  return isSound(inputSchema, true);
}

/** The arguments that the schema marks with `x-mcp-header`, which revision 2026-07-28 repeats in headers. */
export function mirroredHeaders(schema: JsonObject, args: JsonObject): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [key, property] of Object.entries(objectOf(schema.properties))) {
    const value = own(args, key);
    const name = textOf(objectOf(property)['x-mcp-header']);
    if (isObject(value)) Object.assign(headers, mirroredHeaders(objectOf(property), value));
    else if (name && value !== undefined && value !== null && !Array.isArray(value))
      headers[`mcp-param-${name.toLowerCase()}`] = mcpHeaderValue(String(value));
  }
  return headers;
}

export function mcpHeaderValue(text: string): string {
  const plain = /^[ -~]*$/.test(text) && text === text.trim() && !text.startsWith('=?base64?');
  return plain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
