import { isUtf8 } from 'node:buffer';
import type { ServiceResponse } from '../../core/http.ts';
import { isJsonType } from '../documents/bodies.ts';
import { lineOf } from '../documents/prose.ts';
import { listOf, objectOf, textOf } from '../json.ts';
import type { Reading } from '../operation.ts';
import { charsetOf, jsonIn } from './parse-ahead.ts';

type Failure = Extract<Reading, { kind: 'failed' }>;
type Cause = Failure['cause'];
type Cures = Readonly<Record<string, string>>;

/** Error codes from RFC 6750 and from services whose status does not tell, in lower case and without their separators. */
const CODES: [Cause, string[]][] = [
  [
    'rate_limit',
    [
      'ratelimited',
      'ratelimitexceeded',
      'userratelimitexceeded',
      'dailylimitexceeded',
      'quotaexceeded',
      'resourceexhausted',
      'throttled',
    ],
  ],
  [
    'scope',
    [
      'insufficientscope',
      'insufficientscopes',
      'missingscope',
      'insufficientpermissions',
      'accesstokenscopeinsufficient',
      'appnotauthorizedtofile',
    ],
  ],
  [
    'credential',
    [
      'invalidtoken',
      'invalidauth',
      'notauthed',
      'tokenrevoked',
      'tokenexpired',
      'accountinactive',
      'unauthenticated',
      'authenticationerror',
    ],
  ],
];

export const NO_WORDS = 'The service reported an error.';
const LARGEST_BINARY = 1024 * 1024;

/** Goes by the status alone. An answer is never held against its schema. */
export function readResponse(response: ServiceResponse, nesting: number, cures: Cures = {}): Reading {
  const data = dataOf(response, nesting);
  return response.status >= 200 && response.status < 300 ? { kind: 'ok', data } : failureIn(response, data, cures);
}

/** The cause and the words of an answer that is a failure. */
export function failureIn(response: ServiceResponse, data: unknown, cures: Cures): Failure {
  const codes = codesOf(response, data);
  const cure = Object.entries(cures).find(([code]) => codes.includes(plainCode(code)))?.[1];
  return { kind: 'failed', cause: causeOf(response, codes), message: messageOf(response, data), ...(cure && { cure }), data };
}

function dataOf({ status, headers, body }: ServiceResponse, nesting: number): unknown {
  if (body.length === 0) return { status, ...(headers.location && { location: headers.location }) };
  const type = headers['content-type'] ?? '';
  const about = { status, content_type: type.split(';')[0]?.trim() };
  let text: string | undefined;
  const jsonText = (): string | undefined => {
    text = textIn(body, type);
    return isJsonType(type) || /^\s*[{[]/.test(text ?? '') ? text : undefined;
  };
  const json = jsonIn(body, jsonText, nesting);
  if (json !== undefined) return json;
  text ??= textIn(body, type);
  if (text === undefined) {
    return {
      ...about,
      bytes: body.length,
      ...(body.length <= LARGEST_BINARY && { base64: Buffer.from(body).toString('base64') }),
    };
  }
  return { ...about, text };
}

function textIn(body: Uint8Array, type: string): string | undefined {
  const charset = charsetOf(type);
  const textual = isJsonType(type) || /^text\//i.test(type) || (isUtf8(body) && !body.includes(0));
  return charset || textual ? new TextDecoder(charset).decode(body) : undefined;
}

/** The places where services put an error: the answer itself, `error`, and the lists in either. */
function errorsIn(data: unknown): Record<string, unknown>[] {
  const top = objectOf(Array.isArray(data) ? data[0] : data);
  const error = objectOf(top.error);
  return [error, top, ...[top.errors, error.errors, error.details].flatMap((list) => listOf(list).slice(0, 20)).map(objectOf)];
}

export function plainCode(code: unknown): string {
  return textOf(code).toLowerCase().replace(/[_-]/g, '');
}

export function codesOf({ headers }: ServiceResponse, data: unknown): string[] {
  return errorsIn(data)
    .flatMap((error) => [error.error, error.code, error.status, error.reason, error.type, objectOf(error.extensions).code])
    .concat(/\berror="?(\w+)/.exec(headers['www-authenticate'] ?? '')?.[1])
    .map(plainCode);
}

function causeOf({ status, headers }: ServiceResponse, codes: string[]): Cause {
  if (status === 429 || (status === 403 && (headers['x-ratelimit-remaining'] === '0' || headers['retry-after'])))
    return 'rate_limit';
  if (status >= 500) return 'other';
  const [cause] = CODES.find(([, known]) => codes.some((code) => known.includes(code))) ?? [];
  return cause ?? (status === 401 ? 'credential' : 'other');
}

function messageOf({ status }: ServiceResponse, data: unknown): string {
  const top = objectOf(data);
  const said = [
    ...errorsIn(data).flatMap((error) => [error.message, error.error_description, error.detail, error.title]),
    top.error,
    [top.errors].flat()[0],
    top.content_type === 'text/html' ? undefined : top.text,
  ].find((words) => textOf(words).trim());
  // "Validation Failed" says nothing without the list that comes with it.
  const details = listOf(top.errors).flatMap((error) => {
    const { message, field, code } = objectOf(error);
    return textOf(message) || (field && code ? `${textOf(field)} is ${textOf(code)}` : []);
  });
  return (
    lineOf(said === top.message && details.length > 0 ? `${said}: ${details.join('; ')}` : said, 300) ||
    (status < 300 ? NO_WORDS : `HTTP ${status} ${process.getBuiltinModule('node:http').STATUS_CODES[status] ?? ''}`.trim())
  );
}
