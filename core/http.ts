import { SECOND } from './clock.ts';
import type { BodyPart, Download } from './files.ts';

/** A request to a service before the egress has added any secret. Header names are lower-case. */
export interface ServiceRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** Always text, so that a request can be stored for an approval and sent later, unchanged. */
  body?: string;
  /** Set when `body` stands for bytes that are not text. */
  bodyEncoding?: 'base64';
  /** In place of `body`, where that holds files. Their bytes are put in only as it is sent. */
  parts?: BodyPart[];
  download?: Download;
}

/** A service's answer, decompressed and scrubbed of secrets. Header names are lower-case. */
export interface ServiceResponse {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** The body, without a copy. */
export function bufferOf({ body }: ServiceResponse): Buffer {
  return Buffer.from(body.buffer, body.byteOffset, body.length);
}

/** The egress sets these on an event stream that ended before its response: the last event's id, and its `retry` field. */
export const LAST_EVENT = 'x-last-event-id';
export const RETRY_AFTER_MS = 'x-retry-after-ms';

/** Milliseconds, from either form of `Retry-After` in RFC 9110, 10.2.3. */
export function retryWaitOf(value: string | undefined, now: number): number | undefined {
  if (!value) return undefined;
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * SECOND : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** RFC 9110, 5.6.2: a method, or the name of a header. */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

const FRAMING =
  /^(host|forwarded|x-forwarded-host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|proxy-.*)$/;

/** CGI and its heirs cannot tell `_` from `-`. */
export function canonicalHeader(name: string): string {
  return name.toLowerCase().replaceAll('_', '-');
}

/** Such a header is the egress's alone. With `host`, a shared front end would hand the secret to another of its tenants. */
export function framesRequest(header: string): boolean {
  return FRAMING.test(canonicalHeader(header));
}
