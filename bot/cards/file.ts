import type { Attachment } from '../../core/files.ts';

/** Clients show these in the timeline. Any other type, SVG too, is offered as a download. */
const SHOWN = /^image\/(png|jpeg|gif|webp)$/;

/** The content of the message for a file that has been uploaded. */
export function fileContent({ name, type, size, url, cipher }: Attachment): Record<string, unknown> {
  const [mimetype = type] = type.split(';');
  const about = { msgtype: SHOWN.test(mimetype) ? 'm.image' : 'm.file', body: name, filename: name, info: { mimetype, size } };
  if (!cipher) return { ...about, url };
  const key = { kty: 'oct', key_ops: ['encrypt', 'decrypt'], alg: 'A256CTR', k: cipher.key, ext: true };
  return { ...about, file: { v: 'v2', url, key, iv: cipher.iv, hashes: { sha256: cipher.sha256 } } };
}
