import { Refusal } from './refusal.ts';
import { clipped } from './text/plain.ts';

const KB = 1024;
const MB = 1024 * KB;

export const MOST_FILE_BYTES = 25 * MB;
/** So much as base64 in lines of 76 characters, and what stands round it. It is also the most that Gmail takes. */
export const MOST_ENCODED_BYTES = 35 * MB;

const UNKNOWN_TYPE = 'application/octet-stream';
const LONGEST_NAME = 200;

/** A file, whose bytes are in SQL. This is what passes through parameters, approvals, the journal and cards. */
export interface FileRef {
  /** SHA-256 of the bytes. */
  digest: string;
  name: string;
  /** Its media type. */
  type: string;
  size: number;
}

/** A file that is still to be stored. Its name and type are as somebody else gave them. */
export interface NewFile {
  name: string;
  type?: string;
  bytes: Uint8Array;
}

/** A file in the homeserver's content repository. */
export interface Attachment {
  name: string;
  type: string;
  /** As its sender says. */
  size?: number;
  /** `mxc://…` */
  url: string;
  /** In an encrypted room. `sha256` is the ciphertext's. */
  cipher?: { key: string; iv: string; sha256: string };
}

/** One stretch of a request's body. `base64` is in lines of 76 characters with CRLF between them, as a mail has it. */
export type BodyPart = string | { file: FileRef; as?: 'base64' };

/** What an action gives for a `media` parameter, or for a body that is sent as it is. */
export interface Composed {
  content_type: string;
  parts: BodyPart[];
}

/** A successful answer is a file, and no JSON to be read. */
export interface Download {
  name: string;
  /** The answer's own, if absent. */
  type?: string;
  /** The answer is a JSON object that has the bytes under this name, in base64 or base64url. */
  field?: string;
}

/** The largest file that can go somewhere, and what sets that limit: "this homeserver". */
export interface FileLimit {
  bytes: number;
  of: string;
}

/** "640 bytes", "12 KB", "25.1 MB". It rounds up, so that a size past a limit never reads as that limit. */
export function sizeLabel(bytes: number): string {
  if (bytes < KB) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  return bytes < MB ? `${Math.ceil(bytes / KB)} KB` : `${Math.ceil((bytes * 10) / MB) / 10} MB`;
}

/** As a card shows it. */
export const fileLabel = ({ name, size }: Pick<FileRef, 'name' | 'size'>): string => `${name} (${sizeLabel(size)})`;

/** Why a file of that size cannot be moved, as a plain sentence. Nothing, if it can. */
export function tooLarge(name: string, size: number, limit?: FileLimit): string | undefined {
  const most = Math.min(MOST_FILE_BYTES, limit?.bytes ?? Infinity);
  if (size <= most) return undefined;
  const taker = limit && most < MOST_FILE_BYTES ? `${limit.of} takes` : 'I move';
  return `“${name}” has ${sizeLabel(size)}, and ${taker} files of up to ${sizeLabel(most)}.`;
}

/** One line with no folders in it, and nothing that turns the direction of its text. A long one keeps its ending. */
export function safeName(name: string): string {
  const line = name
    .toWellFormed()
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '')
    .replace(/[/\\]/g, '_')
    .trim();
  const ending = line.length > LONGEST_NAME ? (/\.\w{1,10}$/.exec(line.slice(-11))?.[0] ?? '') : '';
  return clipped(line, LONGEST_NAME) + ending || 'file';
}

/** A media type that can stand in a header. Of its parameters, only the charset stays. */
export function safeType(type = ''): string {
  const [, essence] = /^\s*([\w.+-]{1,100}\/[\w.+-]{1,100})\s*(?:;|$)/.exec(type) ?? [];
  const charset = charsetOf(type);
  return essence ? essence.toLowerCase() + (charset ? `; charset=${charset}` : '') : UNKNOWN_TYPE;
}

const charsetOf = (type: string): string | undefined => /;\s*charset="?([\w.:-]{1,40})/i.exec(type)?.[1]?.toLowerCase();

export const filesIn = (parts: readonly BodyPart[]): FileRef[] =>
  parts.flatMap((part) => (typeof part === 'string' ? [] : part.file));

/** The text that the bytes hold, in their own encoding, else UTF-8, else Latin-1. Nothing, if they are no text. */
export function textIn(bytes: Uint8Array, type: string): string | undefined {
  const marked = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : bytes[0] === 0xfe && bytes[1] === 0xff && 'utf-16be';
  for (const encoding of [marked || charsetOf(type) || 'utf-8', 'utf-8', 'windows-1252']) {
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      return /[^\P{Cc}\t\n\f\r\x80-\x9f]/u.test(text) || text.startsWith('%PDF-') ? undefined : text;
    } catch {
      // No such encoding, or not this one.
    }
  }
  return undefined;
}

export function fileGone({ name }: FileRef): Refusal {
  return new Refusal('unavailable', `I no longer have the file “${name}”, so nothing was done. Please ask again.`);
}

/** For a file whose size was not known beforehand. */
export function fileTooLarge(): Refusal {
  return new Refusal('too_large', `That file has more than ${sizeLabel(MOST_FILE_BYTES)}, which is the most that I move.`);
}
