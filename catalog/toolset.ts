import { closest } from 'fastest-levenshtein';
import type { ServiceRequest, ServiceResponse } from '../core/http.ts';
import type { Limits } from '../core/limits.ts';
import { Refusal } from '../core/refusal.ts';
import type { CompiledOperation, Contents } from './documents/compiled.ts';
import { readOpenApi } from './documents/openapi.ts';
import { isNested, isObject, type JsonObject, own, stringifyJson, tooDeep } from './json.ts';
import { patternFinder } from './names.ts';
import type { JsonSchema, Matched, Operation, Reading, Toolset } from './operation.ts';
import { graphqlRequest, graphqlSchema } from './requests/graphql-call.ts';
import { httpRequest, httpSchema } from './requests/http-call.ts';
import { inputWords, standalone } from './requests/input-schema.ts';
import { matchRequest } from './requests/match.ts';
import { readOutcome } from './responses/outcome.ts';
import type { Spec } from './spec/spec.ts';

/** A full document has too many operations for a spec to list every one that may answer with a credential. */
export const ABOUT_CREDENTIALS =
  /(^|_)(tokens?|secrets?|credentials?|passwords?|(api|access|private|signing|ephemeral)_?keys?)(_|$)/;

interface Entry {
  operation: Operation;
  compiled: CompiledOperation;
  source: Contents;
}

/** The spec's bundled operations, and those of its document if that has been read. A bundled one wins over its namesake. */
export function toolsetOf(spec: Spec, limits: Limits, document?: Contents): Toolset {
  const entries = new Map<string, Entry>();
  const marks = marksOf(spec);
  const bundled = spec.operations && readOpenApi(spec.operations);
  for (const source of [bundled, document]) {
    for (const compiled of source?.operations ?? []) {
      if (!source || entries.has(compiled.name)) continue;
      entries.set(compiled.name, { operation: describe(compiled, source, marks, source === bundled), compiled, source });
    }
  }

  const positions = new Map(Array.from(entries.values(), ({ compiled }, position) => [compiled, position]));
  const indexed = document?.postings && {
    postings: document.postings,
    first: new Set(bundled?.operations.map(({ name }) => name)).size,
    positions: document.operations.map((compiled) => positions.get(compiled)),
  };

  const entryOf = (name: string): Entry => {
    const entry = entries.get(name);
    if (entry) return entry;
    const nearest = entries.size > 0 ? ` The nearest is ${closest(name.slice(0, 100), [...entries.keys()])}.` : '';
    throw new Refusal('unknown_tool', `${spec.label} has no operation ${name.slice(0, 100)}.${nearest}`);
  };

  return {
    operations: Array.from(entries.values(), ({ operation }) => operation),
    indexed,
    get: (name: string): Operation | undefined => entries.get(name)?.operation,
    inputSchema(name: string): JsonSchema {
      const { compiled, source } = entryOf(name);
      return standalone(compiled.kind === 'http' ? httpSchema(compiled, spec) : graphqlSchema(compiled), source.definitions);
    },
    request(name: string, params: unknown, fields: Readonly<Record<string, string>>): ServiceRequest {
      const { compiled, source } = entryOf(name);
      const given = withinLimits(params ?? {}, limits);
      return compiled.kind === 'http'
        ? httpRequest(compiled, source.definitions, spec, given, fields)
        : graphqlRequest(compiled, source, { spec, fields, nesting: limits.nesting }, given);
    },
    match(given: ServiceRequest, fields: Readonly<Record<string, string>>): Matched {
      const operations = Array.from(entries.values(), ({ compiled }) => compiled);
      return matchRequest(operations, given, { spec, fields, limits });
    },
    read(name: string, response: ServiceResponse): Reading {
      return readOutcome(response, spec, entryOf(name).operation.effect, limits.nesting);
    },
  };
}

type Marks = Record<'reads' | 'writes' | 'public' | 'credentials' | 'price', (name: string) => string | undefined>;

function marksOf(spec: Spec): Marks {
  const metered = patternFinder(Object.keys(spec.metered));
  return {
    reads: patternFinder(spec.reads),
    writes: patternFinder(spec.writes),
    public: patternFinder(spec.public),
    credentials: patternFinder(spec.credentials),
    price: (name) => own(spec.metered, metered(name) ?? name),
  };
}

function describe(compiled: CompiledOperation, { definitions }: Contents, marks: Marks, bundled: boolean): Operation {
  const { name, method, summary, description, tags, deprecated } = compiled;
  const price = marks.price(name);
  const reads = ['GET', 'HEAD', 'OPTIONS', 'PROPFIND', 'REPORT', 'query'].includes(method) || marks.reads(name);
  return {
    name,
    method,
    summary,
    effect: reads && !marks.writes(name) ? 'read' : 'write',
    destructive: method === 'DELETE',
    visibility: marks.public(name) ? 'public' : 'private',
    returnsCredentials: marks.credentials(name) !== undefined || (!bundled && ABOUT_CREDENTIALS.test(name)),
    ...(price !== undefined && { price }),
    ...(compiled.kind === 'http' && { path: compiled.path }),
    description,
    tags,
    inputs: inputWords(compiled, definitions),
    deprecated,
    bundled,
  };
}

export function withinLimits(params: unknown, limits: Limits): JsonObject {
  if (!isObject(params)) throw new Refusal('invalid', 'The parameters must be an object, such as {"id": 7}.');
  const tooLarge = (): Refusal =>
    new Refusal('too_large', `The parameters have more than ${limits.params_bytes} bytes (limits.params_bytes).`);
  // Each value takes a byte at least, so this stops early on what would be slow, or endless, to write out.
  let least = 0;
  const measure = (value: unknown, depth: number): void => {
    least += typeof value === 'string' ? value.length + 1 : 1;
    if (least > limits.params_bytes) throw tooLarge();
    if (!isNested(value)) return;
    if (depth > limits.nesting) throw tooDeep(limits.nesting);
    for (const item of Array.isArray(value) ? value : Object.values(value)) measure(item, depth + 1);
  };
  measure(params, 1);
  if (Buffer.byteLength(stringifyJson(params)) > limits.params_bytes) throw tooLarge();
  return params;
}
