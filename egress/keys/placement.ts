import { unescape as percentDecode } from 'node:querystring';
import { canonicalHeader, framesRequest, HTTP_TOKEN, type ServiceRequest } from '../../core/http.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Outgoing } from '../guard/outbound.ts';
import type { Placement } from '../protocol.ts';
import { parseUrl } from '../schemas.ts';

/** A placement with its formats filled in. */
export interface Placed {
  headers: Record<string, string>;
  /** Encoded `name=value` pairs. */
  query: string[];
  /** `username:password`, where there is basic auth. */
  basic?: string;
  /** Names that are the binding's alone, even while an empty field leaves them out. */
  ownHeaders: Set<string>;
  ownQuery: Set<string>;
}

const CONTROL = /[^\t -~\x80-\uffff]/;
const PRINTABLE = /^[ -~]*$/;

/** Undefined if the format names an empty field. One pass, so a value that looks like `{field}` stays text. */
export function fill(format: string, value: (field: string) => string | undefined): string | undefined {
  let whole = true;
  const filled = format.replace(/\{([\w-]+)\}/g, (_, field: string) => {
    const text = value(field) ?? '';
    whole &&= text !== '';
    return text;
  });
  return whole ? filled : undefined;
}

export function place(placement: Placement, values: ReadonlyMap<string, string>): Placed {
  const placed: Placed = { headers: {}, query: [], ownHeaders: new Set(), ownQuery: new Set() };
  // Space around a pasted key is never part of it. Around a password it may be.
  const trimmed = (field: string): string | undefined => values.get(field)?.trim();
  for (const { name, format } of placement.headers) {
    if (!HTTP_TOKEN.test(name) || framesRequest(name)) throw new Refusal('invalid', `A spec cannot set the header "${name}".`);
    placed.ownHeaders.add(canonicalHeader(name));
    const value = fill(format, trimmed);
    if (value !== undefined) placed.headers[name.toLowerCase()] = headerValue(name, value);
  }
  for (const { name, format } of placement.query) {
    placed.ownQuery.add(name.toLowerCase());
    const value = fill(format, trimmed);
    if (value !== undefined) placed.query.push(new URLSearchParams([[name, value]]).toString().replaceAll('+', '%20'));
  }
  if (placement.basic) {
    placed.ownHeaders.add('authorization');
    const username = fill(placement.basic.username, (field) => values.get(field)) ?? '';
    const password = fill(placement.basic.password, (field) => values.get(field)) ?? '';
    // RFC 7617, 2: the first colon ends the name. With no password, a key of the form `id:secret` is the whole pair.
    if (username.includes(':') && password)
      throw new Refusal('invalid', 'A user name for basic auth cannot hold a colon. Connect again without it.');
    if (username || password) {
      placed.basic = `${username}:${password}`;
      placed.headers.authorization = `Basic ${Buffer.from(placed.basic).toString('base64')}`;
    }
  }
  return placed;
}

/** A caller's request, checked, and without the headers that are the transport's. */
export function outgoingOf(request: ServiceRequest): Outgoing {
  const method = request.method.toUpperCase();
  // TRACE exists to echo a request's headers, and CONNECT to reach another host.
  if (!HTTP_TOKEN.test(method) || /^(TRACE|TRACK|CONNECT)$/.test(method)) {
    throw new Refusal('invalid', `The egress does not send the method ${JSON.stringify(method)}.`);
  }
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(request.headers)) {
    if (!HTTP_TOKEN.test(name)) throw new Refusal('invalid', `${JSON.stringify(name)} cannot be the name of a header.`);
    if (!framesRequest(name)) headers[name.toLowerCase()] = headerValue(name, value);
  }
  const body = request.bodyEncoding && request.body ? Buffer.from(request.body, request.bodyEncoding) : request.body;
  return { method, url: parseUrl(request.url, "request's URL"), headers, body };
}

/** Takes out whatever stands under the binding's names and, if `withSecrets`, puts the binding's own values there. */
export function addCredentials(request: Outgoing, placed: Placed, withSecrets: boolean): Outgoing {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(request.headers)) {
    if (!placed.ownHeaders.has(canonicalHeader(name))) headers[name] = value;
  }
  if (withSecrets) Object.assign(headers, placed.headers);

  let { url } = request;
  if (placed.ownQuery.size > 0) {
    url = new URL(url);
    // Split by hand: `searchParams` would write the caller's other parameters anew, in another encoding.
    const others = url.search
      .slice(1)
      .split('&')
      .filter((pair) => pair && !pair.split(';').some((part) => isOwn(part, placed.ownQuery)));
    url.search = `?${[...others, ...(withSecrets ? placed.query : [])].join('&')}`.replace(/^\?$/, '');
  }
  return { ...request, url, headers };
}

/** Many servers read `KEY`, `k%65y` and `key[]` as `key`. */
function isOwn(pair: string, names: Set<string>): boolean {
  const name = percentDecode((pair.split('=', 1)[0] ?? '').replaceAll('+', ' ')).toLowerCase();
  return names.has(name) || names.has(name.split('[', 1)[0] ?? '');
}

/** undici writes a character as one byte, so anything past ASCII is handed over as its UTF-8 bytes. */
function headerValue(name: string, value: string): string {
  if (PRINTABLE.test(value)) return value;
  if (CONTROL.test(value))
    throw new Refusal('invalid', `The value for the header "${name}" holds a line break or a control character.`);
  return Buffer.from(value).toString('latin1');
}
