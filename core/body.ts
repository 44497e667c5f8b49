import { Refusal } from './refusal.ts';

/** Throws `too_large`, naming the `limit`, without reading past it. */
export async function readBody(request: Request, most: number, limit: string): Promise<Buffer> {
  const tooLarge = (): Refusal => new Refusal('too_large', `The request's body has more than ${most} bytes (${limit}).`);
  const declared = request.headers.get('content-length');
  if (Number(declared) > most) throw tooLarge();
  // Node holds a request to its declared length, and reading it whole spares a stream.
  if (declared !== null) return Buffer.from(await request.arrayBuffer());
  const body = await bytesUpTo(request.body?.values({ preventCancel: true }), most);
  if (!body) throw tooLarge();
  return body;
}

/** The whole stream, or nothing as soon as it has more than `most` bytes. */
export async function bytesUpTo(stream: AsyncIterable<Uint8Array> | null | undefined, most: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The JSON object or list that the text holds, if it holds one. */
export function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
