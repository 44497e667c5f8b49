import { isObject, type JsonObject, listOf, objectOf } from '../../json.ts';
import { pointedAt } from './references.ts';

// A composed schema is read as the flat one that says the same, so that no keyword needs a second meaning.

/** The bot checks none of these, and leaves them to the service. */
export const UNCHECKED = new Set(
  'not if multipleOf uniqueItems contains prefixItems patternProperties propertyNames dependencies dependentRequired dependentSchemas'.split(
    ' ',
  ),
);

const LEAST = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const MOST = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const RULES = [
  ...['type', 'format', 'enum', 'const', 'pattern', 'contentMediaType', 'contentEncoding', 'anyOf', 'oneOf'],
  ...['properties', 'required', 'items', 'additionalProperties', 'unevaluatedProperties', ...LEAST, ...MOST, ...UNCHECKED],
];

export const MOST_PARTS = 200;

export function isComposed(raw: JsonObject): boolean {
  return Boolean(raw.$ref ?? raw.allOf ?? raw.anyOf ?? raw.oneOf);
}

/** A schema without any only describes, or points on. */
export function hasRules(raw: JsonObject): boolean {
  return RULES.some((key) => raw[key] !== undefined);
}

export interface Parts {
  /** The schema itself comes first. */
  all: JsonObject[];
  /** Those that a `$ref` led to, each with that reference. */
  referred: Map<JsonObject, string>;
  /** The references that lead nowhere. */
  lost: string[];
  /** Nothing is lost, and there were not too many to follow. */
  isWhole: boolean;
}

/** The schema and everything under its `$ref` and its `keys`, to any depth. By default, all that a value must meet at once. */
export function partsOf(root: JsonObject, raw: JsonObject, keys: readonly string[] = ['allOf']): Parts {
  const all = new Set([raw]);
  const referred = new Map<JsonObject, string>();
  const lost: string[] = [];
  let left = MOST_PARTS;
  for (const part of all) {
    const target = typeof part.$ref === 'string' ? pointedAt(root, part.$ref) : undefined;
    if (isObject(target)) referred.set(target, part.$ref as string);
    else if (typeof part.$ref === 'string' && target === undefined) lost.push(part.$ref);
    for (const under of [target, ...keys.map((key) => part[key])]) {
      for (const next of Array.isArray(under) ? under : under ? [under] : []) {
        if (left-- === 0) return { all: [...all], referred, lost, isWhole: false };
        if (isObject(next)) all.add(next);
      }
    }
  }
  return { all: [...all], referred, lost, isWhole: lost.length === 0 };
}

export const WITH_CHOICES = ['allOf', 'anyOf', 'oneOf'];

/** The schema, and all that it is composed of. With `items`, the entries of its lists too. */
export function membersOf(root: JsonObject, schema: JsonObject, items = false): JsonObject[] {
  return partsOf(root, schema, items ? [...WITH_CHOICES, 'items'] : WITH_CHOICES).all;
}

/** For a keyword or two of a schema that may be composed. Its choices are left out. */
export function flattened(root: JsonObject, raw: unknown): JsonObject {
  return isComposed(objectOf(raw)) ? merged(partsOf(root, objectOf(raw)).all) : objectOf(raw);
}

/** One schema with the rules of all, less their `$ref`, `allOf`, `anyOf` and `oneOf`. Where two only describe, the first wins. */
export function merged(parts: readonly JsonObject[]): JsonObject {
  const given = new Map<string, unknown[]>();
  for (const part of parts.map(withPlainBounds)) {
    for (const [key, value] of Object.entries(part)) {
      if (value !== undefined && key !== '$ref' && !WITH_CHOICES.includes(key))
        given.set(key, [...(given.get(key) ?? []), value]);
    }
  }
  return Object.fromEntries(Array.from(given, ([key, values]) => [key, values.length > 1 ? combined(key, values) : values[0]]));
}

function combined(key: string, values: unknown[]): unknown {
  const numbers = values.filter((value) => typeof value === 'number');
  if (LEAST.includes(key) && numbers.length > 0) return Math.max(...numbers);
  if (MOST.includes(key) && numbers.length > 0) return Math.min(...numbers);
  switch (key) {
    case 'type':
      return sharedTypes(values);
    case 'enum':
      return sharedChoices(values.map(listOf));
    case 'required':
      return values.flatMap(listOf);
    case 'items':
      return { allOf: values };
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return values.includes(false) ? false : { allOf: values };
    case 'properties': {
      const byName = new Map<string, unknown[]>();
      for (const [name, property] of values.flatMap((value) => Object.entries(objectOf(value))))
        byName.set(name, [...(byName.get(name) ?? []), property]);
      return Object.fromEntries(Array.from(byName, ([name, all]) => [name, all.length > 1 ? { allOf: all } : all[0]]));
    }
    default:
      return values[0];
  }
}

/** `const` as an `enum`, and OpenAPI 3.0's flag beside a bound as that bound, so that each stays true when it meets another. */
function withPlainBounds(part: JsonObject): JsonObject {
  const plain = part.const === undefined ? { ...part } : { ...part, const: undefined, enum: [part.const] };
  for (const [bound, flag] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (part[flag] === true && part[bound] !== undefined) Object.assign(plain, { [flag]: part[bound], [bound]: undefined });
  }
  return plain;
}

/** Empty where nothing could have them all at once. */
function sharedTypes(values: unknown[]): unknown {
  const lists = values.map((value) => [value].flat());
  const allows = (types: unknown[], type: unknown): boolean =>
    types.includes(type) || (type === 'integer' && types.includes('number'));
  const shared = [...new Set(lists.flat())].filter((type) => lists.every((types) => allows(types, type)));
  return shared.length === 1 ? shared[0] : shared;
}

/** Lists that share nothing are a vendor's way to replace one with another, so then all of them count. */
function sharedChoices(lists: unknown[][]): unknown[] {
  const spellings = lists.map((list) => new Set(list.map((choice) => JSON.stringify(choice)?.replace(/^"|"$/g, ''))));
  const isShared = (choice: unknown): boolean => spellings.every((set) => set.has(JSON.stringify(choice)?.replace(/^"|"$/g, '')));
  const shared = (lists[0] ?? []).filter(isShared);
  return shared.length > 0 ? shared : lists.flat();
}
