import fc from 'fast-check';
import { type JsonObject, listOf, objectOf } from '../catalog/json.ts';
import type { JsonSchema } from '../catalog/operation.ts';
import { linearPattern } from '../catalog/requests/pattern.ts';

/** A text that fits, if one is found: not every pattern can be run backwards. */
function textMatching(pattern: string, least: number, most: number): string {
  const plain = 'x'.padEnd(least, 'x');
  const checker = linearPattern(pattern);
  if (!checker || checker.test(plain)) return plain;
  try {
    const texts = fc.sample(fc.stringMatching(new RegExp(pattern)), { seed: 1, numRuns: 30 });
    return texts.find((text) => text.length >= least && text.length <= most && /^[ -~]+$/.test(text)) ?? plain;
  } catch {
    return plain;
  }
}

/** Parameters that fit an input schema: the required ones, or with `levels` the optional ones too, that far down. */
export function sampleParams(schema: JsonSchema, levels = 0): JsonObject {
  const definitions = objectOf(schema.$defs);

  /** The schema with what it refers to, its `allOf` and the first of its `anyOf` folded in. */
  function folded(given: JsonSchema, seen: Set<unknown>): JsonSchema {
    const referred =
      typeof given.$ref === 'string' && !seen.has(given.$ref) ? definitions[given.$ref.replace('#/$defs/', '')] : undefined;
    seen.add(given.$ref);
    const parts = [referred, ...listOf(given.allOf), listOf(given.anyOf)[0]]
      .filter(Boolean)
      .map((part) => folded(objectOf(part), seen));
    const all = [given, ...parts];
    const properties = new Map<string, unknown[]>();
    for (const [name, property] of all.flatMap((part) => Object.entries(objectOf(part.properties)))) {
      properties.set(name, [...(properties.get(name) ?? []), property]);
    }
    return Object.assign({}, ...all, {
      required: all.flatMap((part) => listOf(part.required)),
      properties: Object.fromEntries(Array.from(properties, ([name, allOf]) => [name, { allOf }])),
    });
  }

  function sample(given: JsonSchema, depth: number): unknown {
    const rules = folded(given, new Set());
    const properties = objectOf(rules.properties);
    const count = (key: string, usual: number): number => Math.min(Number(rules[key] ?? usual), 10_000);
    if (rules.enum) return listOf(rules.enum).find((choice) => choice !== '') ?? listOf(rules.enum)[0];
    switch (
      [rules.type].flat()[0] ??
      (rules.items
        ? 'array'
        : rules.pattern || (depth > 1 && Object.keys(properties).length + listOf(rules.required).length === 0)
          ? 'string'
          : 'object')
    ) {
      case 'null':
        return null;
      case 'boolean':
        return true;
      case 'integer':
      case 'number':
        return Math.min(
          Math.max(1, Number(rules.minimum ?? 1), Number(rules.exclusiveMinimum ?? 0) + 1),
          Number(rules.maximum ?? Infinity),
        );
      case 'array':
        return Array.from({ length: Math.max(count('minItems', 0), depth < 5 ? 1 : 0) }, () =>
          sample(objectOf(rules.items), depth + 1),
        );
      case 'string':
        return textMatching(String(rules.pattern ?? ''), count('minLength', 0), count('maxLength', 10_000));
      default: {
        const optional = Object.keys(properties).slice(
          0,
          depth < levels ? count('maxProperties', 10_000) : count('minProperties', 0),
        );
        const names = new Set([...(listOf(rules.required) as string[]), ...optional]);
        while (names.size < count('minProperties', 0)) names.add(`key${names.size}`);
        if (depth === 1 && !('maxProperties' in rules) && rules.additionalProperties !== false && names.size === 0)
          names.add('key');
        const value = (name: string): unknown => sample(objectOf(properties[name] ?? rules.additionalProperties), depth + 1);
        return depth > 10 ? {} : Object.fromEntries(Array.from(names, (name) => [name, value(name)]));
      }
    }
  }
  return objectOf(sample(schema, 0));
}
