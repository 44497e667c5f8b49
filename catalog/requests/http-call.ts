import { framesRequest, HTTP_TOKEN, type ServiceRequest } from '../../core/http.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Definitions, HttpOperation, Parameter } from '../documents/compiled.ts';
import { PATH_SLOT } from '../documents/openapi.ts';
import { FILE } from '../documents/schemas/schemas.ts';
import { type JsonObject, own } from '../json.ts';
import type { JsonSchema } from '../operation.ts';
import { splitUrl } from '../spec/address.ts';
import { hostsOf } from '../spec/fields.ts';
import type { Spec } from '../spec/spec.ts';
import { encodeBody, encodeUpload, isComposed } from './body.ts';
import { closedObject } from './input-schema.ts';
import { baseOf, onOwnHost } from './server.ts';
import { inlineText, pairsOf, percentEncode } from './styles.ts';
import { validateParams } from './validate-params.ts';

type Fields = Readonly<Record<string, string>>;

/** OpenAPI has parameters of the first three names ignored. The others would let a caller run another operation than the one allowed. */
const OUR_HEADER = /^(accept|content-type|authorization|cookie|x-(http-)?method(-override)?)$/i;

/** A parameter that the connection fills is no parameter of the tool. */
function isFilled({ name, in: place, signsIn }: Parameter, spec: Spec): boolean {
  const headers = [...spec.headers, ...(spec.oauth?.headers ?? [])];
  if (signsIn && (headers.length > 0 || spec.query.length > 0 || spec.basic)) return true;
  if (place === 'query') return spec.query.some((placed) => placed.name === name);
  if (place !== 'header') return false;
  const placed = headers.some((header) => header.name.toLowerCase() === name.toLowerCase());
  return placed || OUR_HEADER.test(name) || framesRequest(name) || !HTTP_TOKEN.test(name);
}

/** By the name that a caller uses. Where two share one, the later is `query_id`, `header_id` and so on. */
export function parametersOf(operation: HttpOperation, spec: Spec): Map<string, Parameter> {
  const named = new Map<string, Parameter>();
  for (const parameter of operation.parameters.filter((one) => !isFilled(one, spec))) {
    let key = parameter.name;
    while (named.has(key) || (key === 'body' && operation.body) || (key === 'media' && operation.uploadPath))
      key = `${parameter.in}_${key}`;
    named.set(key, parameter);
  }
  return named;
}

/** A path parameter that is named like one of the spec's plain fields takes that field's value. */
function comesFromField({ name, in: place }: Parameter, spec: Spec): boolean {
  return place === 'path' && own(spec.fields, name)?.secret === false;
}

export function httpSchema(operation: HttpOperation, spec: Spec): JsonSchema {
  const parameters = [...parametersOf(operation, spec)];
  const properties = parameters.map(([key, { schema }]) => [key, schema]);
  const required = parameters
    .filter(([, one]) => one.required && one.fallback === undefined && !comesFromField(one, spec))
    .map(([key]) => key);
  if (operation.body) properties.push(['body', operation.body.schema]);
  if (operation.body?.required) required.push('body');
  if (operation.uploadPath) properties.push(['media', { ...FILE, description: 'A file to upload with this call.' }]);
  return closedObject(properties, required);
}

export function httpRequest(
  operation: HttpOperation,
  definitions: Definitions,
  spec: Spec,
  given: JsonObject,
  fields: Fields,
): ServiceRequest {
  // Models write `null` for what they mean to leave out.
  const present = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  // Only actions compose a file of parts, so the schema that callers are shown does not have that form.
  const places = [operation.uploadPath && 'media', operation.body?.kind === 'raw' && 'body'];
  const composed = Object.entries(present).filter(([key, value]) => places.includes(key) && isComposed(value));
  const plain = { ...present, ...Object.fromEntries(composed.map(([key]) => [key, ''])) };
  const valid = validateParams(httpSchema(operation, spec), plain, definitions, { jsonBody: operation.body?.kind === 'json' });
  const params = { ...valid, ...Object.fromEntries(composed) };
  const inPath = new Map<string, [Parameter, unknown]>();
  const query: string[] = [];
  const cookies: string[] = [];
  const headers: [string, string][] = operation.accept ? [['accept', operation.accept]] : [];

  for (const [key, parameter] of parametersOf(operation, spec)) {
    const { name } = parameter;
    const value = own(params, key) ?? (comesFromField(parameter, spec) ? own(fields, name) : undefined) ?? parameter.fallback;
    if (parameter.in === 'path') inPath.set(name, [parameter, value]);
    else if (value === undefined || (Array.isArray(value) && value.length === 0)) continue;
    else if (parameter.in === 'header') headers.push([name.toLowerCase(), headerText(key, parameter, value)]);
    else
      (parameter.in === 'query' ? query : cookies).push(
        pairsOf(name, value, parameter).join(parameter.in === 'query' ? '&' : '; '),
      );
  }
  if (cookies.length > 0) headers.push(['cookie', cookies.join('; ')]);

  const uploadPath = params.media === undefined ? undefined : operation.uploadPath;
  const payload = uploadPath
    ? encodeUpload(params.body, params.media)
    : operation.body && params.body !== undefined
      ? encodeBody(operation.body, params.body)
      : undefined;
  if (uploadPath) query.push('uploadType=multipart');
  const { contentType, ...body } = payload ?? {};
  if (contentType) headers.push(['content-type', contentType]);

  let base = baseOf(operation, spec, fields);
  if (uploadPath) base = splitUrl(base).origin;
  const [, reference] = [...inPath.values()].find(([{ style }]) => style === 'url') ?? [];
  const path = reference === undefined ? filledPath(uploadPath ?? operation.path, inPath) : '';
  if (reference !== undefined) base = referredTo(String(reference), base, spec, fields);
  const search = query.filter(Boolean).join('&');
  const url = `${base}${path}${search && (path.includes('?') ? '&' : '?')}${search}`;
  return { method: operation.method, url: onOwnHost(url, spec, fields), headers: Object.fromEntries(headers), ...body };
}

/** An address that the service gave, which counts from the base as a link does from its page. */
function referredTo(reference: string, base: string, spec: Spec, fields: Fields): string {
  // RFC 6764, 6: a well-known address stands in for a path that the owner has not given.
  const url = URL.parse(reference.startsWith('/.well-known/') && splitUrl(base).path ? '' : reference, `${base}/`);
  if (!url || url.username || url.password || url.protocol !== URL.parse(base)?.protocol)
    throw new Refusal(
      'invalid',
      `${spec.label} gave an address that I can’t use: ${reference.slice(0, 200)}. Check the server’s settings.`,
    );
  if (hostsOf(spec, fields).includes(url.host)) return url.href;
  throw new Refusal(
    'host_refused',
    `${spec.label} points to ${url.host}, which is not one of this account’s hosts, so nothing was sent there. If you trust it, connect the account again and give it as the further host.`,
  );
}

function headerText(key: string, parameter: Parameter, value: unknown): string {
  const text = inlineText(parameter.name, value, parameter, String);
  if (/[^\t -~\u00a0-\u00ff]/.test(text))
    throw new Refusal('invalid', `${key} goes in a header, so it must be one line of Latin text.`);
  return text;
}

/** A document tells operations on one path apart by a `#fragment`, which is never sent. */
function filledPath(template: string, values: Map<string, [Parameter, unknown]>): string {
  const segments = template.replace(/#.*/s, '').replace(/^\/?/, '/').split('/');
  const filled = segments.map((segment) => {
    const names: string[] = [];
    const text = segment.replace(PATH_SLOT, (_, before: string, name: string, after: string) => {
      const [parameter, value] = values.get(name) ?? [];
      if (!parameter || value === undefined) throw new Refusal('invalid', `${name} is missing.`);
      const encode = before || after ? (part: string): string => part.split('/').map(percentEncode).join('/') : percentEncode;
      const piece = inlineText(name, value, parameter, encode);
      if (!piece) throw new Refusal('invalid', `${name} must not be empty.`);
      names.push(name);
      return piece;
    });
    if (names.length > 0 && text.split('/').some((part) => part === '.' || part === '..')) {
      throw new Refusal('invalid', `${names.join(' and ')} must not be "." or "..": that would lead to another address.`);
    }
    return text;
  });
  return filled.join('/');
}
