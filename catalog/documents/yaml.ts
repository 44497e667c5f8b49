import { CORE_SCHEMA, load, mergeTag, YAMLException } from 'js-yaml';
import { Refusal } from '../../core/refusal.ts';
import { tooDeep } from '../json.ts';

const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
/** How many times the size of its text a document may grow to through aliases. */
const GROWTH = 50;

/**
 * Both YAML parsers are needed. `yaml` gives specs and settings their line numbers, which this one cannot, but on Stripe's 4 MB
 * it takes four times as long (2.1 s against 0.5 s) and 90 MB more.
 */
export function parseYamlDocument(text: string, nesting: number): unknown {
  let value: unknown;
  try {
    value = load(text, { schema: SCHEMA, json: true, maxDepth: nesting + 2 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep(nesting);
    throw new Refusal(
      'invalid',
      `The document does not read as YAML${error.mark ? ` at line ${error.mark.line + 1}` : ''}: ${error.reason}.`,
    );
  }
  let left = text.length * GROWTH;
  const sizes = new Map<object, { size: number; height: number }>();
  const measure = (node: unknown, depth: number): number => {
    left -= typeof node === 'string' ? node.length + 1 : 1;
    if (left < 0)
      throw new Refusal('too_large', `The document's aliases make it more than ${GROWTH} times the size of its text.`);
    if (typeof node !== 'object' || node === null) return 0;
    const known = sizes.get(node);
    if (depth + (known?.height ?? 1) > nesting) throw tooDeep(nesting);
    if (known) {
      left -= known.size;
      return known.height;
    }
    const before = left;
    const height = 1 + Object.values(node).reduce((highest: number, item) => Math.max(highest, measure(item, depth + 1)), 0);
    sizes.set(node, { size: before - left, height });
    return height;
  };
  measure([value, 0], -1);
  return value;
}
