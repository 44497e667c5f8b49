import { closest, distance } from 'fastest-levenshtein';
import { Refusal } from '../../core/refusal.ts';
import type { Definitions } from '../documents/compiled.ts';
import { isObject, type JsonObject, listOf, objectOf, own } from '../json.ts';
import type { JsonSchema } from '../operation.ts';
import { definitionName } from './input-schema.ts';
import { brokenRule, type Complaint, converted, hasType } from './scalar-rules.ts';
import { StepBudget, tooInvolved } from './step-budget.ts';

// Schemas are walked, not compiled: a validator for one of Stripe's bodies would hold up the event loop while it is generated, and
// would round long numbers.

const LONGEST_CHAIN = 30;

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

interface Position {
  above: Position | undefined;
  key: string | number;
  depth: number;
  asText: boolean;
}

/** The definitions that one value is being held against, the innermost first. */
interface Chain {
  definition: JsonSchema;
  outer: Chain | undefined;
  length: number;
}

interface Options {
  optionalTakesNull?: boolean;
  /** What is under `body` is sent with its types, where a URL or a form has only text. */
  jsonBody?: boolean;
}

class Mismatch {
  readonly at: Position;
  /** A list where the value is of another type altogether: the types that would do. */
  readonly problem: Complaint | readonly string[];

  constructor(at: Position, problem: Mismatch['problem']) {
    this.at = at;
    this.problem = problem;
  }
}

const ANYTHING: JsonSchema = {};

function below(above: Position, key: string | number, asText: boolean = above.asText): Position {
  return { above, key, depth: above.depth + 1, asText };
}

function isEntered(definition: JsonSchema, chain: Chain | undefined): boolean {
  return chain !== undefined && (chain.definition === definition || isEntered(definition, chain.outer));
}

/** The parameters with each value in the type that the schema asks for. Throws `invalid`, naming the field. */
export function validateParams(
  schema: JsonSchema,
  params: JsonObject,
  definitions: Definitions,
  { optionalTakesNull, jsonBody }: Options = {},
): JsonObject {
  const effort = new StepBudget(params);
  const targets = new Map<JsonSchema, JsonSchema>();

  function check(schema: JsonSchema, given: unknown, from: Position, converting: boolean, chain?: Chain): unknown {
    effort.spend(1);
    let value = given;
    let at = from;
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
      return new Mismatch(at, 'is a number so long that it may have been rounded on its way here. Give its digits as text');
    }
    const types = (typeof schema.type === 'string' ? [schema.type] : listOf(schema.type)) as string[];
    if (types.length > 0 && !types.some((type) => hasType(given, type))) {
      if (!converting) return new Mismatch(at, types);
      effort.spend(types.length * (typeof given === 'string' ? 1 + given.length / 40 : 1));
      value = types.map((type) => converted(given, type, from.asText)).find((other) => other !== undefined);
      if (value === undefined) return new Mismatch(at, types);
      // A list of lists of lists would wrap one value for ever.
      if (Array.isArray(value)) at = { ...at, asText: !Array.isArray(given) && at.depth < LONGEST_CHAIN };
    }
    if (schema.$ref !== undefined) {
      const definition = targetOf(schema);
      const length = (chain?.length ?? 0) + 1;
      if (length <= LONGEST_CHAIN && !isEntered(definition, chain))
        value = check(definition, value, at, converting, { definition, outer: chain, length });
    }
    for (const member of listOf(schema.allOf)) {
      if (value instanceof Mismatch) break;
      value = check(member as JsonSchema, value, at, converting, chain);
    }
    if (value instanceof Mismatch) return value;

    const broken = brokenRule(schema, value, effort);
    if (broken) return new Mismatch(at, broken);
    if (Array.isArray(value)) value = checkItems(schema, value, at, converting);
    else if (isObject(value)) value = checkProperties(schema, value, at, converting);
    if (!schema.anyOf || value instanceof Mismatch) return value;
    return checkBranches(schema.anyOf as JsonSchema[], value, at, converting, chain);
  }

  function targetOf(reference: JsonSchema): JsonSchema {
    let target = targets.get(reference);
    if (!target) {
      target = own(definitions, definitionName(reference) ?? '') ?? ANYTHING;
      targets.set(reference, target);
    }
    return target;
  }

  function checkItems({ items: rules }: JsonSchema, items: unknown[], at: Position, converting: boolean): unknown {
    let checked = items;
    for (let position = 0; position < items.length; position++) {
      const result = check(isObject(rules) ? rules : ANYTHING, items[position], below(at, position), converting);
      if (result instanceof Mismatch) return result;
      if (result === items[position]) continue;
      if (checked === items) {
        effort.spend(items.length / 20);
        checked = [...items];
      }
      checked[position] = result;
    }
    return checked;
  }

  function checkProperties(schema: JsonSchema, object: JsonObject, at: Position, converting: boolean): unknown {
    const properties = objectOf(schema.properties);
    const required = listOf(schema.required) as string[];
    const keys = Object.keys(object);
    // Listing the keys of a wide object costs more for each.
    effort.spend(keys.length * (keys.length > 100 ? 3 : 0.5) + required.length / 4);
    let changes: Map<string, unknown> | undefined;
    for (const key of keys) {
      const value = object[key];
      if (value === undefined) continue;
      const rules = own(properties, key) ?? schema.additionalProperties;
      if (rules === false) return new Mismatch(below(at, key), () => unknownField(key, Object.keys(properties), at));
      if (value === null && optionalTakesNull && !required.includes(key)) continue;
      const asText = at.asText && !(jsonBody && at.depth === 0 && key === 'body');
      const result = check(isObject(rules) ? rules : ANYTHING, value, below(at, key, asText), converting);
      if (result instanceof Mismatch) return result;
      if (result !== value) changes = (changes ?? new Map()).set(key, result);
    }
    const missing = required.find((key) => own(object, key) === undefined);
    if (missing !== undefined) return new Mismatch(below(at, missing), 'is missing');
    if (!changes && keys.every((key) => object[key] !== undefined)) return object;
    effort.spend(keys.length * 2);
    const entries = keys.map((key) => [key, changes?.get(key) ?? object[key]]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** A branch that takes the value as it is beats one that would convert it. If none does, the one that got farthest is reported. */
  function checkBranches(branches: JsonSchema[], value: unknown, at: Position, converting: boolean, chain?: Chain): unknown {
    if (converting) {
      const asItIs = checkBranches(branches, value, at, false, chain);
      if (!(asItIs instanceof Mismatch)) return asItIs;
    }
    let best: Mismatch | undefined;
    const types: string[] = [];
    for (const branch of branches) {
      const result = check(branch, value, at, converting, chain);
      if (!(result instanceof Mismatch)) return result;
      if (!best || progressOf(result) > progressOf(best)) best = result;
      if (typeof result.problem === 'object') for (const type of result.problem) if (!types.includes(type)) types.push(type);
    }
    return best && progressOf(best) > 2 * at.depth ? best : new Mismatch(at, types);
  }

  let result: unknown;
  try {
    result = check(schema, params, { above: undefined, key: '', depth: 0, asText: true }, true);
  } catch (error) {
    // Deep parameters under deep schemas can use up the stack.
    throw error instanceof RangeError ? tooInvolved() : error;
  }
  if (!(result instanceof Mismatch)) return result as JsonObject;
  throw new Refusal('invalid', `${pathOf(result.at)} ${wordsFor(result)}.`);
}

function progressOf({ at, problem }: Mismatch): number {
  return 2 * at.depth + (typeof problem === 'object' ? 0 : 1);
}

/** Such as `body.items[0].price`. */
function pathOf({ above, key }: Position): string {
  if (!above) return '';
  const before = pathOf(above);
  return typeof key === 'number' ? `${before}[${key}]` : `${before}${before && '.'}${key.slice(0, 100)}`;
}

function wordsFor({ problem }: Mismatch): string {
  if (typeof problem === 'object') return `must be ${problem.map((type) => TYPE_WORDS[type] ?? type).join(' or ')}`;
  return typeof problem === 'string' ? problem : problem();
}

function unknownField(key: string, known: string[], at: Position): string {
  const what = at.depth === 0 ? 'is not a parameter of this tool' : 'is not a field here';
  if (known.length === 0) return `${what}, which takes none`;
  const nearest = closest(key.slice(0, 100), known);
  if (distance(key.slice(0, 100), nearest) <= 2) return `${what}. The nearest is ${nearest}`;
  const hint = at.depth === 0 && known.includes('body') ? ". The request body's fields go under body" : '';
  return `${what}. It takes ${known.slice(0, 20).join(', ')}${known.length > 20 ? ', …' : ''}${hint}`;
}
