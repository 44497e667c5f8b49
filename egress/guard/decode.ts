import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate, inflateRaw } from 'node:zlib';
import { type Admit, LARGE_BYTES } from '../../core/concurrency/byte-budget.ts';
import type { ServiceResponse } from '../../core/http.ts';
import type { RawAnswer } from './round-trip.ts';

export const ACCEPT_ENCODING = 'gzip, br';

export interface Answer extends ServiceResponse {
  body: Buffer;
}

type Decoder = (body: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const DECODERS = new Map<string, Decoder>([
  ['gzip', promisify(gunzip)],
  ['x-gzip', promisify(gunzip)],
  ['br', promisify(brotliDecompress)],
  // RFC 9110, 8.4.1.2: some servers leave the zlib wrapper off.
  ['deflate', (body, options) => promisify(body.readUInt8(0) % 16 === 8 ? inflate : inflateRaw)(body, options)],
]);

const MOST_CODINGS = 3;

/** These describe the bytes on the wire, which are not the ones passed on; and a session cookie is as good as the key. */
const DROPPED = new Set(['connection', 'keep-alive', 'transfer-encoding', 'trailer', 'content-encoding', 'set-cookie']);

/** Undoes all compression, since the scrubber cannot vouch for bytes that it cannot read. */
export async function decode(raw: RawAnswer, bytes: number, admit?: Admit): Promise<Answer | 'large' | 'unreadable'> {
  if (admit && bytes > LARGE_BYTES) {
    // A few kilobytes may unpack to megabytes.
    const small = await decode(raw, LARGE_BYTES);
    if (small !== 'large') return small;
    await admit(bytes);
  }
  let { body } = raw;
  const codings = body.length > 0 ? codingsOf(raw) : [];
  if (codings.length > MOST_CODINGS) return 'unreadable';
  for (const coding of codings.reverse()) {
    const decoder = DECODERS.get(coding);
    if (!decoder) return 'unreadable';
    try {
      body = await decoder(body, { maxOutputLength: bytes });
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? 'large' : 'unreadable';
    }
  }

  const headers: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(raw.headers)) {
    // Only where there is no body, as after HEAD, does the length say something that the body does not.
    if (DROPPED.has(name) || (name === 'content-length' && raw.body.length > 0)) continue;
    headers[name] = typeof value === 'string' ? value : value.join(', ');
  }
  return { status: raw.status, headers, body };
}

function codingsOf({ headers }: RawAnswer): string[] {
  const named = `${headers['content-encoding'] ?? ''},${headers['transfer-encoding'] ?? ''}`.toLowerCase().match(/[^\s,]+/g);
  // `utf-8` and `none` are no codings, but servers do send them as such.
  return named?.filter((coding) => !['identity', 'chunked', 'utf-8', 'none'].includes(coding)) ?? [];
}
