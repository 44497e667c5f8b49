import * as z from 'zod';
import { type Attachment, safeName, safeType } from '../../core/files.ts';
import type { Content } from '../transport.ts';

// Client-server API, "m.room.message msgtypes", "Media captions" and "Sending encrypted attachments".

const MEDIA_TYPES = ['m.file', 'm.image', 'm.video', 'm.audio'];

const short = z.string().max(400);
const mediaSchema = z.object({
  filename: z.string().optional().catch(undefined),
  body: z.string().catch(''),
  url: short.optional().catch(undefined),
  file: z
    .object({ url: short, iv: short, key: z.object({ k: short }), hashes: z.object({ sha256: short }) })
    .optional()
    .catch(undefined),
  info: z
    .object({ mimetype: short.optional().catch(undefined), size: z.int().min(0).optional().catch(undefined) })
    .optional()
    .catch(undefined),
});

export const isMedia = ({ msgtype }: Content): boolean => MEDIA_TYPES.includes(msgtype as string);

/** Otherwise a file's `body` is its name. */
export const hasCaption = ({ filename, body }: Content): boolean =>
  typeof filename === 'string' && !!filename && filename !== body;

export const isVoice = (content: Content): boolean =>
  content.msgtype === 'm.audio' && ('org.matrix.msc3245.voice' in content || 'm.voice' in content);

export function attachmentIn(content: Content): Attachment | undefined {
  if (!isMedia(content)) return undefined;
  const { filename, body, url: plain, file, info } = mediaSchema.parse(content);
  const url = file?.url ?? plain;
  const cipher = file && { key: file.key.k, iv: file.iv, sha256: file.hashes.sha256 };
  return url ? { name: safeName(filename || body), type: safeType(info?.mimetype), size: info?.size, url, cipher } : undefined;
}
