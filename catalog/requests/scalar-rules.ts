import { isLosslessNumber } from 'lossless-json';
import { numberOf } from '../json.ts';
import type { JsonSchema } from '../operation.ts';
import { linearPattern, type Pattern } from './pattern.ts';
import { StepBudget } from './step-budget.ts';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

function isNumeric(value: unknown): boolean {
  return Number.isFinite(value) || isLosslessNumber(value);
}

export function hasType(value: unknown, type: string): boolean {
  if (isNumeric(value))
    return type === 'number' || (type === 'integer' && (Number.isInteger(value) || /^-?\d+$/.test(String(value))));
  if (value === null) return type === 'null';
  return Array.isArray(value) ? type === 'array' : typeof value === type && type !== 'number';
}

/**
 * What a value of the wrong type plainly means, or `undefined`. Chat and templates give only text, so that is read as a number or
 * a flag anywhere. `asText` says that the value ends up as text in any case.
 */
export function converted(value: unknown, type: string, asText: boolean): unknown {
  if (type === 'array') return asText && value !== null ? [value] : undefined;
  if (type === 'string')
    return isLosslessNumber(value) || (asText && (isNumeric(value) || typeof value === 'boolean')) ? String(value) : undefined;
  if (typeof value !== 'string') return undefined;
  if (type === 'boolean') return value === 'true' || value === 'false' ? value === 'true' : undefined;
  return NUMBER.test(value) && hasType(numberOf(value), type) ? numberOf(value) : undefined;
}

/** A function where the words are costly: most complaints are of a branch, and are never reported. */
export type Complaint = string | (() => string);

const patterns = new WeakMap<JsonSchema, Pattern | undefined>();

/** Why a value breaks the schema's choices, bounds or pattern, if it does. Never repeats the value. */
export function brokenRule(
  schema: JsonSchema,
  value: unknown,
  effort: StepBudget = new StepBudget(value),
): Complaint | undefined {
  const number = typeof value === 'number' ? value : isNumeric(value) ? Number(String(value)) : undefined;
  const choices = schema.enum;
  if (Array.isArray(choices) && choices.length > 0) {
    effort.spend(choices.length / 100);
    if (!choices.includes(number ?? value)) return () => `must be one of ${firstOf(choices)}`;
  }
  // A comparison with a bound that is not there is false.
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema as Record<string, number>;
  if (number !== undefined) {
    if (number < Number(minimum)) return `must be ${minimum} or more`;
    if (number > Number(maximum)) return `must be ${maximum} or less`;
    if (number <= Number(exclusiveMinimum)) return `must be more than ${exclusiveMinimum}`;
    return number >= Number(exclusiveMaximum) ? `must be less than ${exclusiveMaximum}` : undefined;
  }
  if (Array.isArray(value)) return brokenCount(schema.minItems, schema.maxItems, () => value.length, 'item');
  if (typeof value === 'object' && value) {
    const fields = (): number => {
      const { length } = Object.keys(value);
      effort.spend(length * 2);
      return length;
    };
    return brokenCount(schema.minProperties, schema.maxProperties, fields, 'field');
  }
  if (typeof value !== 'string') return undefined;
  const characters = (): number => {
    effort.spend(value.length / 4);
    return [...value].length;
  };
  const length = brokenCount(schema.minLength, schema.maxLength, characters, 'character');
  if (length || typeof schema.pattern !== 'string') return length;
  if (!patterns.has(schema)) patterns.set(schema, linearPattern(schema.pattern));
  const pattern = patterns.get(schema);
  return pattern && !effort.matches(pattern, value) ? `must match ${schema.pattern}` : undefined;
}

function firstOf(choices: unknown[]): string {
  const shown = choices.slice(0, 30).map((choice) => JSON.stringify(choice));
  return `${shown.join(', ')}${choices.length > 30 ? ', …' : ''}`;
}

function brokenCount(least: unknown, most: unknown, count: () => number, noun: string): string | undefined {
  if (typeof least !== 'number' && typeof most !== 'number') return undefined;
  const found = count();
  if (typeof least === 'number' && found < least) return `must have ${least} ${noun}${least === 1 ? '' : 's'} at least`;
  if (typeof most === 'number' && found > most) return `must have ${most} ${noun}${most === 1 ? '' : 's'} at most`;
  return undefined;
}
