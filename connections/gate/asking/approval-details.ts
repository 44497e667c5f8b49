import { isUtf8 } from 'node:buffer';
import { isNested, isObject, listOf, objectOf, own, stringifyJson } from '../../../catalog/json.ts';
import type { Question } from '../../../core/cards.ts';
import { sizeLabel } from '../../../core/files.ts';
import type { ServiceRequest } from '../../../core/http.ts';
import { digest } from '../../../core/ids.ts';
import { Refusal } from '../../../core/refusal.ts';

/** A card is one Matrix event, which holds its text twice and grows by a third when it is encrypted. */
const MOST_BYTES = 16_000;
const ROW_BYTES = 16;
/** What a card writes as an escape, of up to `ESCAPE_BYTES`. */
const ESCAPED = /[\p{Cc}\p{Cf}\p{Cs}\p{DI}"&<>\\]/gu;
const ESCAPE_BYTES = 7;

/** The parameters of a call as rows of a name and a value. */
export function detailsOf(params: unknown): Question['details'] {
  return shownWhole(rowsOf(params, []));
}

function* rowsOf(value: unknown, path: string[]): Generator<Question['details'][number]> {
  const entries = isNested(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries)
    yield* rowsOf(inner, path.length === 0 && key === 'body' && isNested(inner) ? [''] : [...path, key]);
  if (entries.length > 0 || path.length === 0 || value === undefined) return;
  yield { name: path.filter(Boolean).join('.') || 'body', value: typeof value === 'string' ? value : stringifyJson(value) };
}

/** The parameters with a size and a digest for each binary file that the request carries, since nobody can read its base64. */
export function withFilesMeasured(params: unknown, request: Pick<ServiceRequest, 'body' | 'bodyEncoding'>): unknown {
  if (request.bodyEncoding !== 'base64') return params;
  const sent = Buffer.from(request.body ?? '', 'base64');
  const measured = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(measured);
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([name, inner]) => {
      const bytes = name === 'base64' && typeof inner === 'string' ? Buffer.from(inner, 'base64') : undefined;
      const isFile = bytes && !isUtf8(bytes) && sent.includes(bytes);
      return [name, isFile ? `a binary file of ${sizeLabel(bytes.length)}, with sha256 ${digest(bytes)}` : measured(inner)];
    });
    return Object.fromEntries(entries);
  };
  return measured(params);
}

/** The owner approves only what they see, so it is all of the rows or a refusal. */
export function shownWhole(rows: Iterable<Question['details'][number]>): Question['details'] {
  const shown: Question['details'] = [];
  let bytes = 0;
  for (const row of rows) {
    bytes += ROW_BYTES + bytesShown(row.name) + bytesShown(row.value);
    if (bytes > MOST_BYTES) {
      throw new Refusal(
        'too_large',
        `This needs the owner's approval, and its values are more than a card can show whole (about ${MOST_BYTES} bytes), so nothing was done. Send less at a time.`,
      );
    }
    shown.push(row);
  }
  return shown;
}

function bytesShown(text: string): number {
  return Buffer.byteLength(text) + ESCAPE_BYTES * (text.slice(0, MOST_BYTES).match(ESCAPED)?.length ?? 0);
}

/**
 * The parameters less those that tell the owner nothing: required, and with one possible value, such as the text of a bundled
 * GraphQL query. An optional one stays, since that it was given is a choice.
 */
export function withoutFixed(params: unknown, schema: unknown): unknown {
  if (!isObject(params)) return params;
  const { properties, required } = objectOf(schema);
  const open = Object.entries(params).flatMap(([name, value]) => {
    const rules = objectOf(own(objectOf(properties), name));
    const choices = 'const' in rules ? [rules.const] : listOf(rules.enum);
    const rest = withoutFixed(value, rules);
    const emptied = isObject(value) && Object.keys(value).length > 0 && Object.keys(objectOf(rest)).length === 0;
    const fixed = emptied || (choices.length === 1 && choices[0] === value);
    return fixed && listOf(required).includes(name) ? [] : [[name, rest]];
  });
  return Object.fromEntries(open);
}
