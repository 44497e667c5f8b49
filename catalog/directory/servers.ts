import { isObject, type JsonObject, objectOf, textOf } from '../json.ts';

/** Why no spec can be derived from a document. */
export class LeftOut extends Error {}

const PLACEHOLDER =
  /(^|\.)(example|your[\w-]*|my-?(company|domain|account)|accountname|hostname|virtserver|demo|staging\d*)(\.|$)/;

/** A stand-in for the customer's own host. Whoever registers that name would be sent the key. */
export function isPlaceholder(hostname: string): boolean {
  return PLACEHOLDER.test(hostname);
}

/** The server's URL with its variables at their defaults. */
export function urlOf(server: unknown): string {
  const { url, variables } = objectOf(server);
  return textOf(url)
    .trim()
    .replace(/\{([^{}]+)\}/g, (slot, name: string) => String(objectOf(objectOf(variables)[name]).default ?? slot));
}

/** As the document has them, each with its `method`. */
export function rawOperationsOf({ paths }: JsonObject): JsonObject[] {
  return Object.values(objectOf(paths)).flatMap((item) =>
    Object.entries(objectOf(item)).flatMap(([method, one]) => (isObject(one) && 'responses' in one ? { ...one, method } : [])),
  );
}
