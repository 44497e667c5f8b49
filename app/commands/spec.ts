import { readFile, stat } from 'node:fs/promises';
import { parse } from 'node:path';
import type { CompiledDocument } from '../../catalog/documents/compiled.ts';
import { loadFurtherFiles } from '../../catalog/documents/further-files.ts';
import { readOpenApi } from '../../catalog/documents/openapi.ts';
import {
  type DocumentText,
  decodeDocument,
  parseRoot,
  readDocumentText,
  withFurtherFiles,
} from '../../catalog/documents/read.ts';
import { uncheckedPatternsOf } from '../../catalog/documents/schemas/unchecked-patterns.ts';
import { own, parseJson } from '../../catalog/json.ts';
import { checkName, matchesPattern, operationIn, slugOf, toolName } from '../../catalog/names.ts';
import type { Operation, Toolset } from '../../catalog/operation.ts';
import { percentEncode } from '../../catalog/requests/styles.ts';
import { searchTools } from '../../catalog/search/search.ts';
import { SLOT, slotsOf } from '../../catalog/spec/address.ts';
import { checkedSpec } from '../../catalog/spec/check.ts';
import { isOptional } from '../../catalog/spec/fields.ts';
import { specSchemaWith } from '../../catalog/spec/schema.ts';
import type { Placed, Spec } from '../../catalog/spec/spec.ts';
import { specText } from '../../catalog/spec/yaml.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { DEFAULT_LIMITS as limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';

type FetchDocument = (url: string) => Promise<Uint8Array>;

interface Options {
  /** A local file to read in place of the spec's document, digest or no digest. */
  document?: string;
}

interface Loaded {
  name: string;
  spec: Spec;
  toolset: Toolset;
  document?: CompiledDocument;
  decoded?: DocumentText;
  /** Why the spec's document is not there, if it has one. */
  unavailable?: Refusal;
}

const MATCHES_SHOWN = 10;

/** Whether the spec reads. Its document is fetched too, and trouble with that is a warning unless `document` names a file. */
export async function specCheck(file: string, options: Options, fetchDocument: FetchDocument): Promise<Record<string, unknown>> {
  const loaded = await load(file, options, fetchDocument);
  const { name, spec, toolset, document } = loaded;
  return {
    ok: true,
    name,
    label: spec.label,
    hosts: spec.hosts,
    fields: Object.keys(spec.fields),
    tools: toolset.operations.length,
    ...(document && { document: { format: document.format, digest: document.digest, operations: document.operations.length } }),
    warnings: [...warningsOf(loaded), ...(await validate(loaded))],
  };
}

export async function specTools(
  file: string,
  options: Options & { search?: string },
  fetchDocument: FetchDocument,
): Promise<{ tools: Record<string, unknown>[]; unavailable?: string }> {
  const { name, spec, toolset, unavailable } = await load(file, options, fetchDocument);
  if (unavailable && toolset.operations.length === 0) throw unavailable;
  const row = ({ name: operation, method, path, summary, effect }: Operation): Record<string, unknown> => ({
    name: toolName(name, operation),
    method,
    path,
    summary,
    effect,
  });
  const tools =
    options.search === undefined
      ? toolset.operations.map(row)
      : searchTools([{ connection: name, label: spec.label, toolset }], options.search, MATCHES_SHOWN).map(({ operation }) => ({
          ...row(operation),
          input_schema: toolset.inputSchema(operation.name),
        }));
  return { tools, ...(unavailable && { unavailable: unavailable.message }) };
}

/** `tool` may be given with the connection's name or without. `params` is JSON text. Fields show as `{{name.field}}`. */
export async function specRequest(
  file: string,
  tool: string,
  options: Options & { params?: string },
  fetchDocument: FetchDocument,
): Promise<Omit<ServiceRequest, 'body'> & { body: string | null }> {
  if (Buffer.byteLength(options.params ?? '') > limits.params_bytes) {
    throw new Refusal('too_large', `--params has more than ${limits.params_bytes} bytes (limits.params_bytes).`);
  }
  const params = about('--params', () => parseJson(options.params ?? '{}', limits.nesting));
  const { name, spec, toolset, unavailable } = await load(file, options, fetchDocument);
  const operation = [operationIn(name, tool), tool].find((one) => one && toolset.get(one)) ?? operationIn(name, tool) ?? tool;
  if (unavailable && !toolset.get(operation)) throw unavailable;

  // No value is known here, so each plain field gets a word that survives in a host, and is shown as its placeholder afterwards.
  const plain = Object.entries(spec.fields).filter(([, field]) => !field.secret && !isOptional(spec, field));
  const standIns = plain.map(([field, { instance }], at) => [field, `${instance ? 'https://' : ''}plain-field-${at}-x`] as const);
  const request = toolset.request(operation, params, Object.fromEntries(standIns));
  const url = standIns.reduce((shown, [field, word]) => shown.replaceAll(word, `{{${name}.${field}}}`), request.url);
  return { ...withPlaceholders({ ...request, url }, name, spec), body: request.body ?? null };
}

function withPlaceholders(request: ServiceRequest, name: string, spec: Spec): ServiceRequest {
  const fill = (format: string): string => format.replace(SLOT, `{{${name}.$1}}`);
  const sent = ({ format }: Placed): boolean => !slotsOf(format).some((field) => own(spec.fields, field)?.optional);
  const hasKey = Object.values(spec.fields).some(({ secret }) => secret);
  const placed = [...spec.headers, ...(hasKey ? [] : (spec.oauth?.headers ?? []))].filter(sent);
  const headers = {
    ...request.headers,
    ...Object.fromEntries(placed.map((header) => [header.name.toLowerCase(), fill(header.format)])),
  };
  if (spec.basic) headers.authorization = `Basic base64(${fill(spec.basic.username)}:${fill(spec.basic.password)})`;
  const query = spec.query
    .filter(sent)
    .map((pair) => `${percentEncode(pair.name)}=${fill(pair.format)}`)
    .join('&');
  return { ...request, url: query ? `${request.url}${request.url.includes('?') ? '&' : '?'}${query}` : request.url, headers };
}

function about<T>(part: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, `${part}: ${error.message}`) : error;
  }
}

async function bytesOf(file: string, limit: 'spec_bytes' | 'document_bytes'): Promise<Buffer> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    throw new Refusal('invalid', `${file} cannot be read (${error.code}).`);
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > limits[limit]) throw new Refusal('too_large', `${file} has more than ${limits[limit]} bytes (limits.${limit}).`);
  return readFile(file).catch(unreadable);
}

async function documentIn(file: string): Promise<DocumentText> {
  return decodeDocument(await bytesOf(file, 'document_bytes'), { limits });
}

async function specIn(file: string): Promise<Spec> {
  const source = specText(await bytesOf(file, 'spec_bytes'));
  const recipes = source.includes('recipes') ? await import('../../catalog/spec/recipe.ts') : undefined;
  return checkedSpec(source, specSchemaWith(recipes?.recipesSchema), { limits, appDomains: [] });
}

async function load(file: string, options: Options, fetchDocument: FetchDocument): Promise<Loaded> {
  const spec = await specIn(file);
  const name = slugOf(parse(file).name);
  about(file, () => checkName(name));
  const having = async (main?: DocumentText): Promise<Loaded> => {
    const { url: base = '', files } = spec.openapi ?? {};
    const place = { base, size: main?.text.length ?? 0, limits };
    const decoded = main && { ...main, further: await loadFurtherFiles(place, files, ({ url }) => fetchDocument(url)) };
    const document = decoded && (await readDocumentText(decoded));
    return { name, spec, document, decoded, toolset: toolsetOf(spec, limits, document) };
  };
  if (options.document) return having(await documentIn(options.document));

  const source = spec.openapi ?? spec.discovery ?? spec.graphql?.schema;
  try {
    if (spec.mcp) throw new Refusal('unavailable', 'An MCP server lists its tools once an account is connected.');
    if (source ? slotsOf(source.url).length > 0 : spec.graphql) {
      throw new Refusal(
        'unavailable',
        'The API document is read once an account is connected. Until then, give a copy with --document.',
      );
    }
    return await having(source && decodeDocument(await fetchDocument(source.url), { digest: source.digest, limits }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      ...(await having()),
      unavailable: new Refusal(error.code === 'too_large' ? error.code : 'unavailable', error.message),
    };
  }
}

/** Real documents are rarely valid, and the bot reads them all the same, so what this finds is only a warning. */
async function validate({ document, decoded }: Loaded): Promise<string[]> {
  if (!decoded || (document?.format !== 'openapi' && document?.format !== 'swagger')) return [];
  const { violationsOf } = await import('../../catalog/documents/validate.ts');
  return violationsOf(await withFurtherFiles(await parseRoot(decoded.text, limits.nesting), limits.nesting, decoded.further));
}

function* warningsOf({ spec, toolset, document, unavailable }: Loaded): Iterable<string> {
  for (const contents of [spec.operations && readOpenApi(spec.operations), document]) {
    if (!contents) continue;
    yield* contents.skipped.map((reason) => `Left out: ${reason}.`);
    yield* contents.losses ?? [];
    for (const { pattern, place } of uncheckedPatternsOf(contents))
      yield `Only the service checks the pattern ${pattern} in ${place}: it is too large, of another dialect, or needs look-around or a back-reference.`;
  }
  if (spec.openapi && document && document.digest !== spec.openapi.digest)
    yield `openapi.digest is not this document's, which is ${document.digest}.`;
  if (unavailable) {
    yield unavailable.message;
    return;
  }
  if (toolset.operations.length === 0 && !spec.coming_soon && !spec.prefer_skill)
    yield 'The spec gives no tools. Add openapi, discovery, graphql or operations.';
  const named = {
    'check.tool': spec.check ? [spec.check.tool] : [],
    recipes: spec.recipes.map(({ tool }) => tool),
    reads: spec.reads,
    writes: spec.writes,
    public: spec.public,
    credentials: spec.credentials,
    metered: Object.keys(spec.metered),
  };
  for (const [key, patterns] of Object.entries(named)) {
    const unmatched = patterns.filter((pattern) => !toolset.operations.some(({ name }) => matchesPattern(pattern, name)));
    yield* unmatched.map((pattern) => `${key} names ${pattern}, which matches no operation.`);
  }
}
