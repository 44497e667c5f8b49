import { type NewFile, safeName, safeType } from '../../core/files.ts';
import { type JsonObject, objectOf, textOf } from '../json.ts';

/** Each is stored, and in chat is a message of its own. */
const MOST_FILES = 20;
const ENDINGS: Record<string, string> = { jpeg: 'jpg', mpeg: 'mp3', 'svg+xml': 'svg', 'octet-stream': 'bin', plain: 'txt' };

/** A tool's content blocks with their images, sounds and other files taken out. Each leaves a few words on what it was. */
export function withoutFiles(blocks: readonly JsonObject[]): { content: JsonObject[]; files: NewFile[] } {
  const files: NewFile[] = [];
  const content = blocks.map((block): JsonObject => {
    const resource = objectOf(block.resource);
    const base64 = block.type === 'image' || block.type === 'audio' ? block.data : resource.blob;
    if (typeof base64 !== 'string') return block;
    if (files.length === MOST_FILES) return { type: block.type, withheld: `One answer may have ${MOST_FILES} files.` };
    const type = safeType(textOf(block.mimeType ?? resource.mimeType));
    // The egress has put a placeholder where a secret was, and the file is no longer whole.
    if (/[^\w+/=\s-]/.test(base64)) return { type: block.type, withheld: 'It holds a secret, or is no base64.' };
    const subtype = /\/([^;]*)/.exec(type)?.[1] ?? '';
    const own = /[^/:?#]+\.\w{1,5}$/.exec(textOf(resource.uri).slice(-200))?.[0];
    const name = safeName(
      own ?? `${block.type}-${files.length + 1}.${Object.hasOwn(ENDINGS, subtype) ? ENDINGS[subtype] : subtype}`,
    );
    files.push({ name, type, bytes: Buffer.from(base64, 'base64') });
    return { type: block.type, file: name };
  });
  return { content, files };
}
