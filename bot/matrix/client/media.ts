import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { type Attachment, fileTooLarge, MOST_FILE_BYTES, type NewFile, safeType } from '../../../core/files.ts';
import { Refusal } from '../../../core/refusal.ts';
import { ifStatus, isRefused, type MediaCall, path } from './homeserver.ts';
import type { Session } from './session.ts';

// Client-server API, "Content repository" and "Sending encrypted attachments".

type MediaApi = Pick<Session, 'media'>;

const MXC = /^mxc:\/\/((?:[a-z\d][a-z\d.-]*|\[[\da-f:.]+\])(?::\d{1,5})?)\/([\w-]+)$/i;
const CIPHER = 'aes-256-ctr';

const unpadded = (bytes: Buffer): string => bytes.toString('base64').replace(/=+$/, '');

/** With `encrypted`, the homeserver learns neither the name nor the type. */
export async function uploadMedia(api: MediaApi, file: NewFile, encrypted: boolean, timeout: number): Promise<Attachment> {
  const { name, bytes } = file;
  const type = safeType(file.type);
  // The counter, which is the second half of the IV, starts at zero.
  const [key, iv] = [randomBytes(32), Buffer.concat([randomBytes(8), Buffer.alloc(8)])];
  const body = encrypted ? createCipheriv(CIPHER, key, iv).update(bytes) : bytes;
  const call = encrypted ? { type: 'application/octet-stream' } : { type, query: { filename: name } };
  const { content_uri: url } = JSON.parse(String(await api.media('/media/v3/upload', { ...call, body, timeout })));
  if (typeof url !== 'string') throw new Error('The homeserver gave the upload no address.');
  const cipher = { key: key.toString('base64url'), iv: unpadded(iv), sha256: unpadded(hash('sha256', body, 'buffer')) };
  return { name, type, size: bytes.length, url, cipher: encrypted ? cipher : undefined };
}

/** Throws a `Refusal` for a file that is too large, has gone, or is not the one that was sent. */
export async function downloadMedia(api: MediaApi, { name, url, cipher }: Attachment, timeout: number): Promise<Buffer> {
  const [, server, id] = MXC.exec(url) ?? [];
  if (!server || !id) throw new Refusal('invalid', `“${name}” is not stored in Matrix, so I can’t fetch it.`);
  const bytes = await authenticated(api, path`/download/${server}/${id}`, { most: MOST_FILE_BYTES, timeout }).catch(
    (error: unknown) => {
      throw isRefused(error, 404)
        ? new Refusal('unavailable', `The homeserver no longer has “${name}”. Please send it again.`)
        : error;
    },
  );
  if (!bytes) throw fileTooLarge();
  if (!cipher) return bytes;
  const [key, iv] = [Buffer.from(cipher.key, 'base64url'), Buffer.from(cipher.iv, 'base64')];
  if (key.length !== 32 || iv.length !== 16 || !hash('sha256', bytes, 'buffer').equals(Buffer.from(cipher.sha256, 'base64')))
    throw new Refusal('invalid', `What the homeserver has as “${name}” is not the file that was sent. Please send it again.`);
  return createDecipheriv(CIPHER, key, iv).update(bytes);
}

/** Nothing, if the homeserver names no limit. */
export async function fetchUploadLimit(api: MediaApi): Promise<number | undefined> {
  const config = await authenticated(api, '/config').catch(ifStatus(404, 405));
  const size = config && JSON.parse(String(config))['m.upload.size'];
  return Number.isSafeInteger(size) ? size : undefined;
}

/** A homeserver from before version 1.11 of the specification has these endpoints only in their old place. */
function authenticated(api: MediaApi, endpoint: string, call?: MediaCall): Promise<Buffer | undefined> {
  return api.media(`/client/v1/media${endpoint}`, call).catch((error: unknown) => {
    if (!isRefused(error, 400, 404, 405) || error.answer.errcode !== 'M_UNRECOGNIZED') throw error;
    return api.media(`/media/v3${endpoint}`, call);
  });
}
