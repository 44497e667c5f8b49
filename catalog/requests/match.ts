import { unescape as percentDecode } from 'node:querystring';
import type { ServiceRequest } from '../../core/http.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { isJsonType } from '../documents/bodies.ts';
import type { CompiledOperation, HttpOperation } from '../documents/compiled.ts';
import { PATH_SLOT } from '../documents/openapi.ts';
import { parseJson, stringifyJson } from '../json.ts';
import type { Matched } from '../operation.ts';
import { splitUrl } from '../spec/address.ts';
import type { Spec } from '../spec/spec.ts';
import { parametersOf } from './http-call.ts';
import { matchGraphql } from './match-graphql.ts';
import { brokenRule } from './scalar-rules.ts';
import { baseOf, filledUrl, onOwnHost } from './server.ts';
import { percentEncode } from './styles.ts';

// A request that code built is written again from its operation's parts, so that the service cannot read it as another operation.

interface Setting {
  spec: Spec;
  fields: Readonly<Record<string, string>>;
  limits: Limits;
}

interface Fit {
  operation: HttpOperation;
  url: string;
  /** For each segment, how many of its characters the document fixes. Of two that fit, the more exact one is meant. */
  exactness: string;
}

/** Besides those that an operation lists. */
const PASSED_HEADERS = ['accept', 'idempotency-key', 'if-match', 'if-none-match', 'if-modified-since', 'if-unmodified-since'];

/** The one operation that `given` asks for, whose `url` is a path with its query. Throws `unknown_tool` or `invalid`. */
export function matchRequest(operations: readonly CompiledOperation[], given: ServiceRequest, setting: Setting): Matched {
  const { spec, fields } = setting;
  const [path, search] = splitAt(given.url, '?');
  const endpoint = spec.graphql && filledUrl(spec.graphql.url, fields);
  if (endpoint && given.method === 'POST' && path.replace(/\/$/, '') === splitAt(splitUrl(endpoint).path, '?')[0]) {
    return matchGraphql(operations, onOwnHost(endpoint, spec, fields), given, setting.limits);
  }
  const pairs = search.split('&').filter(Boolean);
  const [best, second] = operations
    .flatMap((one) => (one.kind === 'http' && one.method === given.method && fitOf(one, path, pairs, setting)) || [])
    .sort((one, other) => Number(other.exactness > one.exactness) - Number(other.exactness < one.exactness));
  const asked = `${given.method} ${path.slice(0, 200)}`;
  if (!best) throw new Refusal('unknown_tool', `${asked} is none of ${spec.label}'s operations.`);
  const { operation } = best;
  if (second?.exactness === best.exactness) {
    throw new Refusal('unknown_tool', `${asked} could be ${operation.name} or ${second.operation.name}. Call it by its name.`);
  }
  const query = queryOf(operation, pairs, spec);
  const listed = [...parametersOf(operation, spec).values()].filter((one) => one.in === 'header');
  const passed = [...PASSED_HEADERS, ...listed.map(({ name }) => name.toLowerCase())];
  const headers = Object.fromEntries([
    ...listed
      .filter(({ fallback }) => fallback !== undefined)
      .map(({ name, fallback }) => [name.toLowerCase(), String(fallback)]),
    ...Object.entries(given.headers).filter(([name]) => passed.includes(name)),
  ]);
  const request = { method: operation.method, url: onOwnHost(best.url + (query && `?${query}`), spec, fields), headers };
  return { operation: operation.name, request: withBody(request, operation, given, setting.limits) };
}

function splitAt(text: string, sign: string): [string, string] {
  const at = text.indexOf(sign);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

/** The path, and the pairs that some documents write into it. */
function templateOf({ path }: HttpOperation): [string, string[]] {
  const [template, fixed] = splitAt(splitAt(path, '#')[0].replace(/^\/?/, '/'), '?');
  return [template, fixed.split('&').filter(Boolean)];
}

function fitOf(operation: HttpOperation, path: string, pairs: string[], { spec, fields }: Setting): Fit | undefined {
  const [template, fixed] = templateOf(operation);
  const literals = template.split(/\{[^{}]*\}/);
  if (!literals.every((literal) => path.includes(literal)) || !fixed.every((pair) => pairs.includes(pair))) return undefined;
  const base = splitUrl(baseOf(operation, spec, fields));
  const whole = base.path + template;
  const filled = refilled(whole, path, operation);
  if (filled === undefined) return undefined;
  const segments = whole.split('/').map((segment) => (segment.includes('{') ? segment.replace(PATH_SLOT, '').length : 9999));
  const exactness = [...segments, fixed.length].map((count) => String(count).padStart(4, '0')).join('');
  return { operation, url: base.origin + filled, exactness };
}

/** The template with the path's values in it, each encoded afresh. One pass: a document is no trusted pattern. */
function refilled(template: string, path: string, { parameters }: HttpOperation): string | undefined {
  const slots = [...template.matchAll(PATH_SLOT)];
  let filled = template.slice(0, slots[0]?.index);
  if (!path.startsWith(filled)) return undefined;
  let at = filled.length;
  for (const [position, { 0: slot, 1: before, 2: name, 3: after, index }] of slots.entries()) {
    const next = slots[position + 1];
    const literal = template.slice(index + slot.length, next?.index);
    const end = next ? path.indexOf(literal, at + 1) : path.length - literal.length;
    const parts = path.slice(at, end).split('/');
    if (end <= at || !path.startsWith(literal, end) || (parts.length > 1 && !before && !after)) return undefined;
    if (parts.some((part) => /^\.{0,2}$/.test(percentDecode(part)))) return undefined;
    // Google has many operations on `/v1/{+name}`, and tells them apart by the pattern of the name.
    const rules = (before || after) && parameters.find((one) => one.in === 'path' && one.name === name)?.schema;
    if (rules && brokenRule(rules, percentDecode(parts.join('/')))) return undefined;
    filled += parts.map((part) => reencoded(part, percentDecode)).join('/') + literal;
    at = end + literal.length;
  }
  return at === path.length ? filled : undefined;
}

/** A bare comma stays, since it parts the items of a list. */
function reencoded(text: string, decode: (text: string) => string): string {
  return text
    .split(',')
    .map((item) => percentEncode(decode(item)))
    .join(',');
}

function queryOf(operation: HttpOperation, pairs: string[], spec: Spec): string {
  const decode = (text: string): string => percentDecode(text.replaceAll('+', ' '));
  const listed = [...parametersOf(operation, spec).values()].filter((one) => one.in === 'query');
  const spreadsObject = listed.some(({ style, explode, schema }) => style === 'form' && explode && schema.type === 'object');
  const [, fixed] = templateOf(operation);
  const written = pairs.flatMap((pair) => {
    if (fixed.includes(pair)) return [pair];
    const [key, value] = splitAt(pair, '=');
    const name = decode(key);
    // Code puts the placeholder where the key goes. The egress puts the key there.
    if (spec.query.some((placed) => placed.name === name)) return [];
    const known = listed.some((one) => one.name === name || name.startsWith(`${one.name}[`));
    if (!known && !(spreadsObject && name !== '_method')) {
      throw new Refusal('invalid', `${name.slice(0, 100)} is not a query parameter of ${operation.name}.`);
    }
    return [`${percentEncode(name)}=${reencoded(value, decode)}`];
  });
  return written.join('&');
}

function withBody(request: ServiceRequest, operation: HttpOperation, given: ServiceRequest, limits: Limits): ServiceRequest {
  const { body, bodyEncoding } = given;
  if (!body) return request;
  if (!operation.body) {
    if (body.trim() === '{}') return request;
    throw new Refusal('invalid', `${operation.name} takes no body.`);
  }
  const { kind, mediaType } = operation.body;
  const type = given.headers['content-type'] ?? mediaType;
  const json = isJsonType(type);
  const sent = json ? 'json' : /^multipart\//i.test(type) ? 'multipart' : /x-www-form-urlencoded/i.test(type) ? 'form' : 'raw';
  if ((kind !== 'raw' && sent !== kind) || (json && bodyEncoding)) {
    throw new Refusal('invalid', `${operation.name} takes its body as ${mediaType}. Say so in Content-Type.`);
  }
  // Written again, JSON has no key twice, so the service reads what an approval card shows.
  const text = json ? stringifyJson(parseJson(body, limits.nesting)) : body;
  return { ...request, headers: { ...request.headers, 'content-type': type }, body: text, bodyEncoding };
}
