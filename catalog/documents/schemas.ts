import { isObject, type JsonObject, listOf, objectOf } from '../json.ts';
import type { JsonSchema } from '../operation.ts';
import { DEFINITIONS, type Definitions } from './compiled.ts';
import { lineOf } from './prose.ts';
import { pointedAt, resolved } from './references.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

const LONGEST_PATTERN = 1000;

/** Keeps a pattern that JSON Schema cannot read, so that callers see it and `spec check` can name it. */
export const FOREIGN_PATTERN = 'x-unchecked-pattern';

/** Parameters are JSON, so this is how a caller gives a file. */
export const FILE: JsonSchema = {
  anyOf: [
    { type: 'string', description: 'The content, if it is text.' },
    {
      type: 'object',
      properties: {
        base64: { type: 'string' },
        text: { type: 'string' },
        filename: { type: 'string' },
        content_type: { type: 'string' },
      },
      anyOf: [{ required: ['base64'] }, { required: ['text'] }],
      additionalProperties: false,
    },
  ],
};

export function isFile(raw: JsonObject): boolean {
  return (
    raw.type === 'file' ||
    raw.format === 'binary' ||
    (raw.contentMediaType === 'application/octet-stream' && !raw.contentEncoding)
  );
}

/**
 * Turns the schemas of a document, in any dialect and with any mistakes, into valid JSON Schema 2020-12 for what a caller sends.
 * What makes no sense is left out, so a faulty document refuses less and never more. Only what requests refer to is kept.
 */
export class SchemaReader {
  readonly #root: JsonObject;
  readonly #names = new Map<JsonObject, string>();
  readonly #openTwins = new Map<JsonObject, string>();
  readonly #uses = new Map<string, number>();
  readonly #read = new Map<JsonObject, JsonSchema>();

  constructor(root: JsonObject) {
    this.#root = root;
  }

  /** Everything that the schemas read so far refer to. */
  definitions(): Definitions {
    const definitions: [string, JsonSchema][] = [];
    // Reading one may add more, which this loop then meets: no recursion, however long a chain of references is.
    for (const [raw, name] of this.#names) definitions.push([name, this.read(raw)]);
    return Object.fromEntries(definitions);
  }

  read(raw: unknown): JsonSchema {
    if (!isObject(raw)) return {};
    const known = this.#read.get(raw);
    if (known) return known;
    let schema = isFile(raw) ? { ...FILE } : this.#rules(raw);
    if (raw.nullable === true || raw['x-nullable'] === true) schema = orNull(schema);
    const description = lineOf(raw.description, 300);
    if (description) schema.description = description;
    this.#read.set(raw, schema);
    return schema;
  }

  /** For a field of a multipart form that only its place shows to be a file. */
  readAsFile(raw: JsonObject): void {
    if (!isFile(raw)) this.#read.set(raw, this.read({ ...raw, format: 'binary' }));
  }

  #rules(raw: JsonObject): JsonSchema {
    const schema = scalarRules(raw);
    if (typeof raw.$ref === 'string') this.#addReference(schema, raw.$ref);
    if (raw.properties || raw.required || raw.items || raw.additionalProperties !== undefined) this.#addStructure(schema, raw);
    if (raw.allOf || raw.anyOf || raw.oneOf) this.#addComposition(schema, raw);
    return schema;
  }

  #addReference(schema: JsonSchema, $ref: string): void {
    const target = pointedAt(this.#root, $ref);
    if (!isObject(target)) return;
    if (!this.#names.has(target)) {
      const word = $ref.slice($ref.lastIndexOf('/') + 1).replace(/[^A-Za-z0-9.-]+/g, '_') || 'schema';
      const uses = (this.#uses.get(word) ?? 0) + 1;
      this.#uses.set(word, uses);
      this.#names.set(target, uses === 1 ? word : `${word}__${uses}`);
    }
    schema.$ref = DEFINITIONS + this.#names.get(target);
  }

  #addStructure(schema: JsonSchema, raw: JsonObject): void {
    const readOnly = (property: unknown): boolean =>
      (objectOf(property).readOnly ?? resolved(this.#root, property)?.readOnly) === true;
    const all = Object.entries(objectOf(raw.properties));
    const properties = all.filter(([, property]) => !readOnly(property));
    if (properties.length > 0)
      schema.properties = Object.fromEntries(properties.map(([name, property]) => [name, this.read(property)]));
    const required = listOf(raw.required).filter((name) => typeof name === 'string' && !readOnly(objectOf(raw.properties)[name]));
    if (required.length > 0) schema.required = [...new Set(required)];
    if (!raw.patternProperties) {
      if (isObject(raw.additionalProperties)) schema.additionalProperties = this.read(raw.additionalProperties);
      // Beside `allOf` and its kin this forbids their properties, which no vendor means.
      const composed = raw.allOf || raw.anyOf || raw.oneOf || raw.$ref;
      // Nor does one mean to forbid a field that it requires.
      const unlisted = required.some((name) => !Object.hasOwn(objectOf(raw.properties), name as string));
      if (raw.additionalProperties === false && !composed && !unlisted) schema.additionalProperties = false;
    }
    if (isObject(raw.items) && !raw.prefixItems) schema.items = this.read(raw.items);
  }

  /** Vendors' `oneOf` branches overlap all the time, so it is read as `anyOf`. So is an `allOf` of types that nothing could be at once. */
  #addComposition(schema: JsonSchema, raw: JsonObject): void {
    const members = listOf(raw.allOf);
    const types = members.map((member) => resolved(this.#root, member)?.type).filter((type) => typeof type === 'string');
    const impossible = new Set(types.map((type) => type.replace('integer', 'number'))).size > 1;
    const [anyOf, ...more] = [raw.anyOf, raw.oneOf, impossible ? members : []]
      .map((branches) => listOf(branches).map((branch) => this.read(branch)))
      .filter((branches) => branches.length > 0);
    const allOf = [
      ...(impossible ? [] : members).map((member) =>
        members.length > 1 || raw.properties ? this.#opened(member) : this.read(member),
      ),
      ...more.map((branches) => ({ anyOf: branches })),
    ];
    if (anyOf) schema.anyOf = anyOf;
    if (allOf.length > 0) schema.allOf = allOf;
  }

  /** A member of an `allOf` that forbade its siblings' properties could never be met. */
  #opened(member: unknown): JsonSchema {
    const target = resolved(this.#root, member);
    if (!target?.properties || target.additionalProperties === undefined) return this.read(member);
    const open = { ...target, additionalProperties: undefined };
    if (target === member) return this.read(open);
    if (!this.#openTwins.has(target)) {
      const name = `open__${this.#openTwins.size}__`;
      this.#openTwins.set(target, name);
      this.#names.set(open, name);
    }
    return { $ref: DEFINITIONS + this.#openTwins.get(target) };
  }
}

/** Goes by the few keys that a schema has: a large document has tens of thousands of schemas. */
function scalarRules(raw: JsonObject): JsonSchema {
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

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.$ref || schema.allOf || schema.anyOf) return { anyOf: [schema, { type: 'null' }] };
  if (schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
  if (schema.enum) schema.enum = [...new Set([...listOf(schema.enum), null])];
  return schema;
}
