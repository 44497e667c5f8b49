import SwaggerParser from '@apidevtools/swagger-parser';
import { isNested, isObject, type JsonObject, objectOf } from '../json.ts';
import { pointedAt } from './schemas/references.ts';

export interface ParsedFile {
  url: string;
  root: JsonObject;
}

type Document = Parameters<typeof SwaggerParser.bundle>[1];

/** Holds a reference that is not followed, while the bundler would stop at it. */
const SET_ASIDE = 'x-unfollowed-ref';
/** The bundler knows the files only by these names, so whatever a `$ref` says, it has nothing to open or to dial. */
const nameOf = (position: number): string => `https://pinned.invalid/${position}`;

/** The first file, with all that it refers to in the others. A `$ref` to any other file or address is left as it is. */
export async function bundled(files: readonly ParsedFile[]): Promise<JsonObject> {
  const places = new Map(files.map(({ url }, position) => [new URL(url).href, position]));
  const roots = files.map(({ url, root }) =>
    withReferences(root, '$ref', (reference) => {
      const [file = '', pointer = ''] = reference.split('#');
      const position = places.get(URL.parse(file, url)?.href ?? '') ?? -1;
      const target = files[position]?.root;
      const isThere = target && (pointer === '' || pointedAt(target, `#${pointer}`) !== undefined);
      return isThere ? { $ref: `${nameOf(position)}#${pointer.toWellFormed()}` } : { [SET_ASIDE]: reference };
    }),
  );
  const main = objectOf(roots[0]);
  // It refuses a version that it does not know, and a document here never has to be valid.
  const lenient = { ...main, swagger: undefined, openapi: '3.0.3', info: { title: '', version: '' }, paths: main.paths ?? {} };
  const pinned = {
    order: 1,
    canRead: true,
    read: ({ url }: { url: string }) => JSON.stringify(roots[Number(url.split('/').at(-1))]),
  };
  const whole = await SwaggerParser.bundle(nameOf(0), lenient as unknown as Document, {
    resolve: { file: false, http: false, pinned },
  });
  const { swagger, openapi, info } = main;
  return objectOf(withReferences({ ...whole, swagger, openapi, info }, SET_ASIDE, ($ref) => ({ $ref })));
}

/**
 * A copy in which each text under `key` is replaced by what `change` makes of it.
 * Its names are well formed: at half a surrogate pair, the bundler rejects a promise that nobody can catch.
 */
function withReferences(value: unknown, key: string, change: (reference: string) => JsonObject): unknown {
  if (!isNested(value)) return value;
  if (!isObject(value)) return value.map((item) => withReferences(item, key, change));
  const entries = Object.entries(value).flatMap(([name, inner]) => {
    if (inner === undefined) return [];
    return name === key && typeof inner === 'string'
      ? Object.entries(change(inner))
      : [[name.toWellFormed(), withReferences(inner, key, change)]];
  });
  return Object.fromEntries(entries);
}
