import { isNested, isObject, type JsonObject, listOf, objectOf, own } from '../../json.ts';
import type { JsonSchema } from '../../operation.ts';
import { DEFINITIONS, type Definitions } from '../compiled.ts';
import { lineOf } from '../prose.ts';
import {
  flattened,
  hasRules,
  isComposed,
  MOST_PARTS,
  merged,
  type Parts,
  partsOf,
  UNCHECKED,
  WITH_CHOICES,
} from './composition.ts';
import { scalarRules } from './scalars.ts';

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

const ANYTHING: JsonObject = {};
const READ_ONLY: JsonObject = { readOnly: true };

const NOTES = ['description', 'default', 'nullable', 'x-nullable'];

/** With one of these, an object may have fields that no `properties` lists. */
const ADDS_FIELDS = ['patternProperties', 'if', 'dependencies', 'dependentSchemas'];

/** In parts and fields. Schemas that refer to each other can be composed in more ways than there is time for. */
const MOST_MERGED = 500_000;

/**
 * Turns the schemas of a document, in any dialect and with any mistakes, into valid JSON Schema 2020-12 for what a caller sends.
 * What makes no sense is left out, so a faulty document refuses less and never more. Only what requests refer to is kept.
 */
export class SchemaReader {
  /** The keywords that were left out, and the references that lead nowhere. */
  readonly unchecked = new Set<string>();
  readonly lost = new Set<string>();
  readonly #root: JsonObject;
  /** By a reference's target, or by the ids of the parts that are merged. */
  readonly #named = new Map<JsonObject | string, { name: string; read(): JsonSchema }>();
  readonly #uses = new Map<string, number>();
  readonly #read = new Map<JsonObject, JsonSchema>();
  readonly #ids = new Map<JsonObject, number>();
  readonly #files = new Set<JsonObject>();
  readonly #settings = new Map<string, JsonObject>();
  #merges = 0;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  /** Everything that the schemas read so far refer to. */
  definitions(): Definitions {
    const definitions: [string, JsonSchema][] = [];
    // Reading one may add more, which this loop then meets: no recursion, however long a chain of references is.
    for (const { name, read } of this.#named.values()) definitions.push([name, read()]);
    return Object.fromEntries(definitions);
  }

  read(raw: unknown): JsonSchema {
    if (!isObject(raw)) return {};
    const schema = this.#read.get(raw) ?? this.#schemaOf(raw, false);
    this.#read.set(raw, schema);
    return schema;
  }

  /** For a field of a multipart form that only its place shows to be a file. */
  readAsFile(raw: JsonObject): void {
    this.#files.add(raw);
    this.#read.delete(raw);
  }

  /** A merge that follows a reference may meet itself again, so it becomes a definition, unless it is one already. */
  #schemaOf(raw: JsonObject, isDefinition: boolean): JsonSchema {
    if (!isComposed(raw)) return noted(this.#flat(raw, this.#files.has(raw)), raw);
    const { all, referred, lost, isWhole } = this.#partsOf(raw);
    for (const reference of lost) this.lost.add(reference);
    const ruling = all.filter(hasRules);
    const noting = all.filter((part) => part === raw || !hasRules(part));
    const notes = Object.fromEntries(NOTES.map((key) => [key, noting.find((part) => part[key] !== undefined)?.[key]]));
    const described = (schema: JsonSchema): JsonSchema => noted({ ...schema, ...scalarRules({ default: notes.default }) }, notes);
    const [only] = ruling;
    const reference = only && ruling.length === 1 && isWhole ? referred.get(only) : undefined;
    if (only && reference) return described(this.#reference(only, reference, () => this.#schemaOf(only, true)));
    if (isDefinition || referred.size === 0 || !only) return this.#merged(all, isWhole);
    const key = `${isWhole} ${ruling.map((part) => this.#idOf(part)).join()}`;
    return described(this.#reference(key, [...referred.values()][0] ?? '', () => this.#merged(ruling, isWhole)));
  }

  /** A reference to a flat schema, as most are, costs nothing. */
  #partsOf(raw: JsonObject, keys?: readonly string[]): Parts {
    if (this.#merges > MOST_MERGED) return { all: [raw], referred: new Map(), lost: [], isWhole: false };
    const parts = partsOf(this.#root, raw, keys);
    this.#merges += parts.isWhole || parts.lost.length > 0 ? Math.max(parts.all.length - 2, 0) : MOST_PARTS;
    return parts;
  }

  #idOf(part: JsonObject): number {
    if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    return this.#ids.get(part) as number;
  }

  #reference(key: JsonObject | string, $ref: string, read: () => JsonSchema): JsonSchema {
    if (!this.#named.has(key)) {
      const word = $ref.slice($ref.lastIndexOf('/') + 1).replace(/[^A-Za-z0-9.-]+/g, '_') || 'schema';
      const uses = (this.#uses.get(word) ?? 0) + 1;
      this.#uses.set(word, uses);
      this.#named.set(key, { name: uses === 1 ? word : `${word}__${uses}`, read });
    }
    return { $ref: DEFINITIONS + this.#named.get(key)?.name };
  }

  #flat(raw: JsonObject, asFile: boolean): JsonSchema {
    if (asFile || isFile(raw)) return { ...FILE };
    const schema = scalarRules(raw);
    for (const key in raw) if (UNCHECKED.has(key) && raw[key] !== false) this.unchecked.add(key);
    if (raw.properties || raw.required || raw.items || extrasOf(raw) !== undefined) this.#addStructure(schema, raw);
    return schema;
  }

  #isReadOnly(property: unknown): boolean {
    const raw = objectOf(property);
    const parts = isComposed(raw) ? this.#partsOf(raw).all : [raw];
    return parts.find(({ readOnly }) => readOnly !== undefined)?.readOnly === true;
  }

  #addStructure(schema: JsonSchema, raw: JsonObject): void {
    const listed = objectOf(raw.properties);
    const properties = Object.entries(listed).filter(([, property]) => !this.#isReadOnly(property));
    if (properties.length > 0)
      schema.properties = Object.fromEntries(properties.map(([name, property]) => [name, this.read(property)]));
    const required = listOf(raw.required).filter((name) => typeof name === 'string' && !this.#isReadOnly(own(listed, name)));
    if (required.length > 0) schema.required = [...new Set(required)];
    const extras = ADDS_FIELDS.some((key) => raw[key]) ? undefined : extrasOf(raw);
    if (isObject(extras)) schema.additionalProperties = this.read(extras);
    // No vendor means to forbid a field that it requires.
    if (extras === false && required.every((name) => Object.hasOwn(listed, name as string))) schema.additionalProperties = false;
    if (isObject(raw.items) && !raw.prefixItems) schema.items = this.read(raw.items);
  }

  /** Vendors' `oneOf` branches overlap all the time, so it is read as `anyOf`. So is an `allOf` of types that nothing could be at once. */
  #merged(parts: readonly JsonObject[], isWhole: boolean): JsonSchema {
    if (!this.#affords(parts)) return {};
    const flat = merged(parts);
    const typed = parts.filter(({ type }) => type !== undefined);
    if (Array.isArray(flat.type) && flat.type.length === 0 && typed.length > 1)
      return noted({ anyOf: typed.map((part) => this.#merged([part], false)) }, flat);

    // A subtype takes on its parent's choice among the subtypes, which it meets by being one.
    const isMet = (branch: unknown): boolean => {
      const ruling = this.#partsOf(objectOf(branch)).all.filter(hasRules);
      return ruling.length > 0 && ruling.every((part) => parts.includes(part));
    };
    const choices = parts
      .flatMap(({ anyOf, oneOf }) => [listOf(anyOf), listOf(oneOf)])
      .filter((list) => list.length > 0 && !list.some(isMet));
    const branches = choices.map((list) => list.map((branch) => this.#partsOf(objectOf(branch), WITH_CHOICES)));
    const members = branches.map((list) => list.flatMap(({ all }) => all));
    if (!this.#affords(members.flat())) return {};

    // What forbids other fields never means those of its own branches, and cannot be kept where some of them are unknown.
    const isKnown =
      isWhole &&
      branches.flat().every((branch) => branch.isWhole) &&
      !members.flat().some((member) => ADDS_FIELDS.some((key) => member[key]));
    const isLimited = isKnown && extrasOf(flat) !== undefined && extrasOf(flat) !== true;
    const further = [...this.#fieldsOf(members.flat())].filter(([, field]) => isLimited || field === READ_ONLY);
    const whole = {
      ...flat,
      ...(further.length > 0 && { properties: { ...Object.fromEntries(further), ...objectOf(flat.properties) } }),
      ...(!isKnown && { additionalProperties: undefined, unevaluatedProperties: undefined }),
      ...(members.flat().some((member) => isFile(member) || this.#files.has(member)) && { type: undefined }),
    };
    const asFile = parts.some((part) => this.#files.has(part));
    const schema = this.#flat(whole, asFile);
    if (asFile || isFile(whole)) return noted(schema, flat);

    const [anyOf, ...more] = choices.map((list, at) => {
      const beside = this.#fieldsOf([flat, ...members.filter((_, other) => other !== at).flat()]);
      return list.map((branch, place) => this.#branch(branch, branches[at]?.[place]?.all ?? [], whole.type, beside));
    });
    const patterns = parts.filter(({ pattern }) => pattern !== undefined && pattern !== flat.pattern);
    const allOf = [...patterns.map(({ pattern }) => scalarRules({ pattern })), ...more.map((list) => ({ anyOf: list }))];
    return noted({ ...schema, ...(anyOf && { anyOf }), ...(allOf.length > 0 && { allOf }) }, flat);
  }

  /** With what it must know of the schema around it: the type of its values, and the fields that stand `beside` its own. */
  #branch(branch: unknown, members: readonly JsonObject[], type: unknown, beside: Map<string, JsonObject>): JsonSchema {
    if (!this.#affords(members)) return {};
    const needsType =
      type !== undefined &&
      members.some((member) => (member.enum ?? member.const) !== undefined) &&
      flattened(this.#root, branch).type === undefined;
    const isLimited = members.some((member) => extrasOf(member) !== undefined && extrasOf(member) !== true);
    const required = new Set(members.flatMap((member) => listOf(member.required)));
    this.#merges += beside.size;
    if (!this.#affords([])) return {};
    const fields = [...beside].filter(([name, field]) => isLimited || (field === READ_ONLY && required.has(name)));
    if (!needsType && fields.length === 0) return this.read(branch);
    const setting = { ...(needsType && { type }), ...(fields.length > 0 && { properties: Object.fromEntries(fields) }) };
    // The same setting must be the same part, or branches that refer to each other would be merged for ever.
    const key = JSON.stringify(setting);
    if (!this.#settings.has(key)) this.#settings.set(key, setting);
    return this.read({ allOf: [branch, this.#settings.get(key)] });
  }

  /** By name, and only as to whether a caller may send them. */
  #fieldsOf(parts: readonly JsonObject[]): Map<string, JsonObject> {
    const fields = new Map<string, JsonObject>();
    for (const [name, property] of parts.flatMap(({ properties }) => Object.entries(objectOf(properties))))
      fields.set(name, fields.get(name) !== ANYTHING && this.#isReadOnly(property) ? READ_ONLY : ANYTHING);
    return fields;
  }

  #affords(parts: readonly JsonObject[]): boolean {
    for (const part of parts) {
      if (this.#merges > MOST_MERGED) break;
      for (const inner of [part, part.properties, part.enum, part.required, part.anyOf, part.oneOf])
        this.#merges += isNested(inner) ? Object.keys(inner).length : 0;
    }
    if (this.#merges > MOST_MERGED) this.unchecked.add('allOf').add('anyOf').add('oneOf');
    return this.#merges <= MOST_MERGED;
  }
}

/** What holds for the fields that are not listed. Once a schema is flat, the two keywords mean the same. */
function extrasOf(raw: JsonObject): unknown {
  return raw.additionalProperties ?? raw.unevaluatedProperties;
}

function noted(rules: JsonSchema, raw: JsonObject): JsonSchema {
  const schema = raw.nullable === true || raw['x-nullable'] === true ? orNull(rules) : rules;
  const description = lineOf(raw.description, 300);
  if (description) schema.description = description;
  return schema;
}

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.$ref || schema.allOf || schema.anyOf) return { anyOf: [schema, { type: 'null' }] };
  if (schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
  if (schema.enum) schema.enum = [...new Set([...listOf(schema.enum), null])];
  return schema;
}
