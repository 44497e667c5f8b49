import type { NewFile } from '../core/files.ts';
import type { ServiceRequest, ServiceResponse } from '../core/http.ts';
import type { Impact } from '../core/levels.ts';

export type JsonSchema = Record<string, unknown>;

/** One thing that a service can do, whatever kind of document described it. */
export interface Operation {
  /** Snake case, without the connection's name. */
  name: string;
  /** The HTTP method, or `query`, `mutation` or `tools/call`. */
  method: string;
  summary: string;
  effect: 'read' | 'write';
  /** It may delete or overwrite, by its method or its server's word. */
  destructive?: boolean;
  /** Only an MCP server says that this is a read. It is shown as one, and sent with the care of a write. */
  claimed?: boolean;
  visibility: 'public' | 'private';
  returnsCredentials: boolean;
  /** Set on a metered operation. */
  price?: string;
  /** The path as the document writes it; GraphQL has none. */
  path?: string;
  description?: string;
  tags?: readonly string[];
  /** For search: the names of what it takes, and their choices. */
  inputs?: string;
  deprecated?: boolean;
  /** It is in the spec's own `operations`. */
  bundled?: boolean;
}

export function impactOf({ effect, destructive }: Operation): Impact {
  return destructive ? 'destructive' : effect;
}

/** What a service's answer means. `data` is parsed JSON, or a usable form of anything else. */
export type Reading =
  | { kind: 'ok'; data: unknown; files?: NewFile[] }
  | {
      kind: 'failed';
      /** Judged by status and error code, never by words in the body. `in_doubt`: a write may have happened even so. */
      cause: 'credential' | 'scope' | 'rate_limit' | 'in_doubt' | 'other';
      /** One line of the service's own words. */
      message: string;
      /** What the spec says that the owner can do about this error code. */
      cure?: string;
      data: unknown;
    };

/** A request that code built: its operation's name, and the request as it is to be sent. */
export interface Matched {
  operation: string;
  request: ServiceRequest;
}

/** The positions of the operations that have a term and, in step with them, how prominently. */
export interface Posting {
  positions: number[];
  prominences: number[];
}

/** By a term's initial, then by the term. */
export type Postings = Map<string, Map<string, Posting>>;

/** The operations of one spec: its bundled ones, and its document's where that was read. Shared between workspaces. */
export interface Toolset {
  readonly operations: readonly Operation[];
  /** If its document came with an index: where the document's operations begin, and the position of each that is among them. */
  readonly indexed?: { postings: Postings; first: number; positions: (number | undefined)[] };
  get(name: string): Operation | undefined;
  inputSchema(name: string): JsonSchema;
  /** Checks the parameters and builds the request; throws `invalid`, naming the field. `fields` are the account's plain fields. */
  request(name: string, params: unknown, fields: Readonly<Record<string, string>>): ServiceRequest;
  /** For the proxy, where `given.url` is a path with its query. Throws `unknown_tool` or `invalid`. */
  match(given: ServiceRequest, fields: Readonly<Record<string, string>>): Matched;
  read(name: string, response: ServiceResponse): Reading;
}
