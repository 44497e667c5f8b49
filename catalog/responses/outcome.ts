import type { ServiceResponse } from '../../core/http.ts';
import { lineOf } from '../documents/prose.ts';
import { isNested, isObject, listOf, objectOf, own, textOf } from '../json.ts';
import type { Operation, Reading } from '../operation.ts';
import type { FailureRule, Spec } from '../spec/spec.ts';
import { codesOf, failureIn, NO_WORDS, plainCode, readResponse } from './parse-response.ts';

/** Error codes that say what HTTP 500 says, written as `codesOf` gives them. */
const SERVER_FAULTS = ['internalerror', 'internalservererror', 'fatalerror', 'serviceunavailable'];

/** Whether an operation succeeded. With a 2xx status only the spec can say that a write failed; any other complaint leaves it in doubt. */
export function readOutcome(response: ServiceResponse, spec: Spec, effect: Operation['effect'], nesting: number): Reading {
  const reading = judge(response, spec, effect, nesting);
  if (reading.kind === 'ok' || reading.cause !== 'other') return reading;
  const codes = codesOf(response, reading.data);
  return spec.missing_scope.some((code) => codes.includes(plainCode(code))) ? { ...reading, cause: 'scope' } : reading;
}

function judge(response: ServiceResponse, spec: Spec, effect: Operation['effect'], nesting: number): Reading {
  const reading = readResponse(response, nesting, spec.cures);
  if (reading.kind === 'failed') return reading;
  const { data } = reading;
  const mutates = spec.graphql !== undefined && effect === 'write';
  const declared = spec.failure?.some((rule) => fits(rule, data)) ?? false;
  const complains = spec.graphql ? hasErrors(data) : !spec.failure && (objectOf(data).ok === false || hasErrors(data));
  if (!declared && !complains) return mutates ? withUserErrors(reading) : reading;

  const failure = failureIn(response, data, spec.cures);
  if (effect === 'read') return failure;
  const progress = mutates ? progressOf(data) : 'unknown';
  const turnedDown = declared || failure.cause !== 'other' || progress === 'not_started';
  const faulted = codesOf(response, data).some((code) => SERVER_FAULTS.includes(code));
  return turnedDown && !faulted && progress !== 'ran' ? failure : { ...failure, cause: 'in_doubt' };
}

function fits({ path, equals }: FailureRule, data: unknown): boolean {
  const found = path.split('.').reduce<unknown[]>((values, step) => values.flatMap((value) => partsAt(value, step)), [data]);
  return found.some((value) => (equals === undefined ? isSet(value) : !isNested(value) && String(value) === equals));
}

function partsAt(value: unknown, step: string): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => partsAt(item, step));
  return isObject(value) && own(value, step) !== undefined ? [value[step]] : [];
}

function isSet(value: unknown): boolean {
  return isNested(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** An object of figures, such as `{"count": 0}`, is data. */
function hasErrors(data: unknown): boolean {
  const names = (value: unknown): boolean =>
    isObject(value) ? Object.values(value).some(names) : listOf(value).length + textOf(value).length > 0;
  return names(objectOf(data).errors);
}

/**
 * How far a mutation with errors got (GraphQL, 7.1). An error in the request leaves no `data`, and one in execution has a `path`.
 * A path below the mutation's own field means that it ran, and that only its answer could not be made.
 */
function progressOf(answer: unknown): 'not_started' | 'unknown' | 'ran' {
  const { data, errors } = objectOf(answer);
  const depths = listOf(errors).map((error) => listOf(objectOf(error).path).length);
  if (Object.values(objectOf(data)).some((value) => value !== null) || depths.some((depth) => depth > 1)) return 'ran';
  return isObject(data) || (data === null && depths.includes(1)) ? 'unknown' : 'not_started';
}

/** A mutation that was turned down says so inside its data, under `userErrors` or as `success: false`. */
function withUserErrors(reading: Reading): Reading {
  const payload = objectOf(Object.values(objectOf(objectOf(reading.data).data))[0]);
  const [complaint] = Object.entries(payload).flatMap(([key, value]) => (/userErrors$/i.test(key) ? listOf(value) : []));
  if (!complaint && payload.success !== false) return reading;
  return { kind: 'failed', cause: 'other', message: lineOf(objectOf(complaint).message, 300) || NO_WORDS, data: reading.data };
}
