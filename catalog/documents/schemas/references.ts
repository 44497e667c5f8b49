import { unescape as percentDecode } from 'node:querystring';
import { isObject, type JsonObject, own } from '../../json.ts';

const targets = new WeakMap<JsonObject, Map<string, unknown>>();

/** What a `$ref` points at inside this document. One that names a file or a URL points at nothing. */
export function pointedAt(root: JsonObject, reference: string): unknown {
  const known = targets.get(root) ?? new Map<string, unknown>();
  if (!known.has(reference)) targets.set(root, known.set(reference, followed(root, reference)));
  return known.get(reference);
}

function followed(root: JsonObject, reference: string): unknown {
  if (!reference.startsWith('#/')) return undefined;
  let found: unknown = root;
  for (const step of reference.slice(2).split('/')) {
    if (typeof found !== 'object' || found === null) return undefined;
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    found = own(found as JsonObject, key) ?? own(found as JsonObject, percentDecode(key));
  }
  return found;
}

const LONGEST_CHAIN = 30;

/** The object itself, or the one at the end of its `$ref`s. Nothing if they lead nowhere. */
export function resolved(root: JsonObject, value: unknown): JsonObject | undefined {
  let current = value;
  for (let hops = 0; hops < LONGEST_CHAIN && isObject(current); hops++) {
    if (typeof current.$ref !== 'string') return current;
    current = pointedAt(root, current.$ref);
  }
  return undefined;
}
