import { type BodyPart, type FileRef, filesIn, MOST_FILE_BYTES, type NewFile, sizeLabel } from '../../../core/files.ts';
import type { ServiceRequest } from '../../../core/http.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Files, Holder } from '../../../store/files.ts';
import type { Order } from '../call.ts';

const LINE = 76;
const LINE_BYTES = (LINE / 4) * 3;
const BLOCK = LINE_BYTES * 1000;

/** The request with the order's download. It refuses files that could not be sent, before a card is approved in vain. */
export function requestWithFiles(request: ServiceRequest, { action, download }: Order): ServiceRequest {
  if (request.parts && !action) throw new Refusal('invalid', 'A file is given as text or as base64, and not in parts.');
  const size = filesIn(request.parts ?? []).reduce((sum, file) => sum + file.size, 0);
  if (size <= MOST_FILE_BYTES) return download ? { ...request, download } : request;
  const most = sizeLabel(MOST_FILE_BYTES);
  throw new Refusal('too_large', `Those files have ${sizeLabel(size)} together, and I send up to ${most} at a time.`);
}

/**
 * Stores the files of an answer. A transfer has its turn and was admitted before it was sent, but nobody knows beforehand that an MCP
 * tool will answer with files. That call has been made by now, so past the quota its `data` comes without them.
 */
export async function keptFiles(
  files: Files,
  holder: Holder,
  { parts, download }: ServiceRequest,
  received: readonly NewFile[],
  data: unknown,
): Promise<{ files?: FileRef[]; data: unknown }> {
  const keep = async (): Promise<{ files: FileRef[]; data: unknown }> => ({
    files: await Promise.all(received.map((file) => files.keep(holder, file))),
    data,
  });
  if (parts || download) return keep();
  return files.inTurn(holder.workspace, async () => {
    try {
      await files.admit(holder.workspace);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { data: { note: `The call was made, but its files were not kept. ${error.message}`, result: data } };
    }
    return keep();
  });
}

/** The body with each file's bytes in its place, in pieces that are never joined here. */
export async function composedBody(files: Files, workspace: string, parts: readonly BodyPart[]): Promise<Uint8Array[]> {
  const pieces: Uint8Array[] = [];
  for (const part of parts) {
    if (typeof part === 'string') pieces.push(Buffer.from(part));
    else {
      const bytes = await files.read(workspace, part.file);
      pieces.push(part.as === 'base64' ? base64Lines(bytes) : bytes);
    }
  }
  return pieces;
}

/** RFC 2045, 6.8. The last line has no line break. */
function base64Lines(bytes: Buffer): Buffer {
  const lines = Buffer.alloc(Math.ceil(bytes.length / LINE_BYTES) * (LINE + 2));
  let written = 0;
  for (let at = 0; at < bytes.length; at += BLOCK) {
    written += lines.write(bytes.toString('base64', at, at + BLOCK).replace(/.{1,76}/g, '$&\r\n'), written, 'latin1');
  }
  return lines.subarray(0, Math.max(written - 2, 0));
}
