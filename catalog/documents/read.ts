import { digest as digestOf } from '../../core/ids.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { OUTLINE, outlineDigest } from '../directory/outline.ts';
import { checkNesting, isObject, type JsonObject, listOf, objectOf } from '../json.ts';
import type { CompiledDocument, Contents } from './compiled.ts';
import { documentText } from './decode.ts';
import { checkDigest } from './digest.ts';
import { readDiscovery } from './discovery.ts';
import { readOpenApi } from './openapi.ts';
import { lineOf } from './prose.ts';

export interface DocumentRules {
  /** The sha256 that the spec pins, in hex, or the digest of its outline. */
  digest?: string;
  limits: Limits;
  further?: FurtherFiles;
}

/** The files that a document's `$ref`s may lead to, once their digests have passed. `base` is the document's own address. */
export interface FurtherFiles {
  base: string;
  files: { url: string; bytes: Uint8Array }[];
}

export function checkDocumentSize(bytes: number, limits: Limits): void {
  if (bytes <= limits.document_bytes) return;
  throw new Refusal('too_large', `The API document has more than ${limits.document_bytes} bytes (limits.document_bytes).`);
}

/** A document whose size and digest have passed. */
export interface DocumentText extends DocumentRules {
  text: string;
  sha256: string;
}

/** In this process, which suits a command. The bot uses `compileDocument`. */
export async function readDocument(bytes: Uint8Array, rules: DocumentRules): Promise<CompiledDocument> {
  return readDocumentText(decodeDocument(bytes, rules));
}

/** The first half of `readDocument`, after which the bytes can be freed. */
export function decodeDocument(bytes: Uint8Array, { digest: pinned, limits, further }: DocumentRules): DocumentText {
  checkDocumentSize(bytes.length, limits);
  const digest = digestOf(bytes);
  checkDigest(digest, pinned);
  return { text: documentText(bytes), sha256: digest, digest: pinned, limits, further };
}

export async function readDocumentText({
  text,
  sha256,
  digest: pinned,
  limits,
  further,
}: DocumentText): Promise<CompiledDocument> {
  try {
    const contents = await contentsOf(text, limits.nesting, further);
    if (pinned?.startsWith(OUTLINE) && outlineDigest(contents) !== pinned) {
      throw new Refusal('unavailable', "The API document's operations are not those that the directory's index lists for it.");
    }
    return { ...contents, digest: sha256 };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal('invalid', `The API document does not read: ${lineOf((error as Error).message, 300)}`);
  }
}

const JSON_START = /^\s*[{[]/;
const DESCRIBED = /^["']?(openapi|swagger|discoveryVersion)["']?[ \t]*:/m;
const SDL = /^[ \t]*(schema|type[ \t]+\w+)\b[^:\n]{0,200}(\{|$)/m;

export async function parseRoot(text: string, nesting: number): Promise<JsonObject> {
  if (!JSON_START.test(text)) return objectOf((await import('./yaml.ts')).parseYamlDocument(text, nesting));
  checkNesting(text, nesting);
  return objectOf(JSON.parse(text));
}

/** The bundler is loaded only for a document that has further files. */
export async function withFurtherFiles(root: JsonObject, nesting: number, further?: FurtherFiles): Promise<JsonObject> {
  if (!further) return root;
  const parsed = further.files.map(async ({ url, bytes }) => ({
    url,
    root: await parseRoot(new TextDecoder().decode(bytes), nesting),
  }));
  return (await import('./bundle.ts')).bundled([{ url: further.base, root }, ...(await Promise.all(parsed))]);
}

/** The parsers of YAML and GraphQL are loaded only for a document that needs them. */
async function contentsOf(text: string, nesting: number, further?: FurtherFiles): Promise<Contents> {
  if (/^\s*</.test(text))
    throw new Refusal('invalid', 'The API document is a web page or XML. Give the address of the file itself.');
  if (!JSON_START.test(text) && !DESCRIBED.test(text) && SDL.test(text))
    return (await import('./graphql/graphql.ts')).readSdl(text, nesting);
  const root = await parseRoot(text, nesting);

  if (root.openapi !== undefined || root.swagger !== undefined || isObject(root.paths))
    return readOpenApi(await withFurtherFiles(root, nesting, further));
  if (root.discoveryVersion !== undefined || root.kind === 'discovery#restDescription') return readDiscovery(root);
  const result = [root, objectOf(root.data)].find((candidate) => isObject(candidate.__schema));
  if (result) return (await import('./graphql/graphql.ts')).readIntrospection(result);
  const [refused] = listOf(root.errors);
  if (refused) {
    throw new Refusal(
      'unavailable',
      `The service refused introspection (${lineOf(objectOf(refused).message, 200)}). Pin its schema under graphql.schema.`,
    );
  }
  throw new Refusal('invalid', 'The API document is not Swagger 2, OpenAPI 3, Google Discovery or a GraphQL schema.');
}
