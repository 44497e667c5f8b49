import { type JsonObject, listOf } from '../../json.ts';
import type { JsonSchema } from '../../operation.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

const LONGEST_PATTERN = 1000;

/** Keeps a pattern that JSON Schema cannot read, so that callers see it and `spec check` can name it. */
export const FOREIGN_PATTERN = 'x-unchecked-pattern';

/** Goes by the few keys that a schema has: a large document has tens of thousands of schemas. */
export function scalarRules(raw: JsonObject): JsonSchema {
  const type = typeOf(raw.type);
  const schema: JsonSchema = type ? { type } : {};
  for (const key in raw) {
    const value = raw[key];
    switch (key) {
      case 'format':
        if (typeof value === 'string') schema.format = value;
        break;
      case 'enum':
      case 'const': {
        const choices = choicesOf(raw, type);
        if (choices.length > 0) schema.enum = choices;
        break;
      }
      case 'default':
        if (value !== undefined && value !== null) schema.default = asType(value, type);
        break;
      case 'minLength':
      case 'maxLength':
      case 'minItems':
      case 'maxItems':
      case 'minProperties':
      case 'maxProperties':
        if (Number.isInteger(value) && (value as number) >= 0) schema[key] = value;
        break;
      case 'minimum':
      case 'maximum': {
        const exclusive = key === 'minimum' ? 'exclusiveMinimum' : 'exclusiveMaximum';
        if (Number.isFinite(value)) schema[raw[exclusive] === true ? exclusive : key] = value;
        break;
      }
      case 'exclusiveMinimum':
      case 'exclusiveMaximum':
        if (Number.isFinite(value)) schema[key] = value;
        break;
      case 'pattern':
        if (typeof value === 'string') schema[isPortable(value) ? key : FOREIGN_PATTERN] = value.slice(0, LONGEST_PATTERN);
    }
  }
  return schema;
}

function typeOf(given: unknown): string | string[] | undefined {
  if (!Array.isArray(given)) return TYPES.includes(given as string) ? (given as string) : undefined;
  const types = [...new Set<string>(given)].filter((type) => TYPES.includes(type));
  return types.length > 1 ? types : types[0];
}

function choicesOf(raw: JsonObject, type: string | string[] | undefined): unknown[] {
  // Documents put an array's choices on the array, where they would forbid every value.
  if (type === 'object' || type === 'array' || listOf(type).includes('array')) return [];
  const choices = raw.const === undefined ? listOf(raw.enum) : [raw.const];
  if (choices.some((choice) => typeof choice === 'object' && choice !== null)) return [];
  return [...new Set(choices.map((choice) => asType(choice, type)))];
}

/** `enum: [1, 2]` under `type: string`, and `default: "10"` under `type: integer`, are common. */
function asType(value: unknown, type: unknown): unknown {
  if (type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  if (typeof value !== 'string') return value;
  if ((type === 'integer' || type === 'number') && /^-?\d{1,15}(\.\d+)?$/.test(value)) return Number(value);
  return type === 'boolean' && /^(true|false)$/.test(value) ? value === 'true' : value;
}

/** Many patterns are written for Java or Ruby, or between slashes, and would mean something else here. */
function isPortable(pattern: string): boolean {
  try {
    return pattern.length <= LONGEST_PATTERN && !/^\/.*\/[a-z]*$/.test(pattern) && Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}
